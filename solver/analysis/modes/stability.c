#include "solver/analysis/modes/stability.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/modes/point_peaks.h"

// A further test looks for factors below this share of the one that has been found.
static const double NOTABLY_LOWER = 0.999;

void fs_merge_stability(fs_pool *shapes, fs_stability *all, fs_stability found)
{
    const bool has_stalled = all->outcome == FS_UNTESTED || found.outcome == FS_UNTESTED;
    found.iterations += all->iterations;
    if (found.shape) {
        fs_release(shapes, all->shape);
        *all = found;
    }
    all->iterations = found.iterations;
    if (all->shape && all->factor <= 1)
        all->outcome = FS_BUCKLES;
    else if (has_stalled)
        all->outcome = FS_UNTESTED;
}

static fs_status take_buckling(const fs_mode_request *request, double factor,
                               const fs_vector3 motion[], fs_stability *stability, fs_error *error)
{
    const fs_step *step = request->step;
    const fs_model *model = step->model;
    const size_t size = 3 * (size_t)fs_model_node_count(model);
    fs_vector3 *shape = FS_NEW(request->shapes, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(request->shapes, error);
    fs_combine(size, &shape->x, 1, &motion->x, 0, &motion->x);
    fs_remove_unsupported_motions(step, shape);
    fs_combine(size, &shape->x, 1 / fs_largest_displacement(model->mesh, shape), &shape->x, 0,
               &shape->x);
    fs_merge_stability(request->shapes, stability,
                       (fs_stability){FS_BUCKLES, .factor = factor, shape,
                                      fs_place_of_largest(model->mesh, shape), model->family});
    return FS_OK;
}

// Leaves the stability as it is, unless the part buckles below the threshold or that stays open.
static fs_status test_below(fs_tangent *t, double threshold, fs_stability *stability,
                            fs_error *error)
{
    bool buckles;
    FS_TRY(fs_tangent_bear_preloads(t, &buckles, error));
    if (buckles)
        return take_buckling(t->request, 0, t->motion, stability, error);
    fs_ascent ascent;
    FS_TRY(
        fs_tangent_ascend(t, (fs_load_level){1, 0}, (fs_load_level){1, threshold}, &ascent, error));
    if (ascent.outcome == FS_STABLE)
        return FS_OK;

    FS_SCRATCH(scratch);
    fs_eigenpairs pairs;
    const fs_status status = fs_find_lowest_factors(
        t, &scratch, 1, ascent.outcome == FS_BUCKLES ? t->motion : NULL, &pairs, error);
    if (status != FS_OK && status != FS_NO_ANSWER)
        return status;
    const bool is_found = status == FS_OK && pairs.count > 0;
    if (is_found && 1 / pairs.values[0] < threshold)
        return take_buckling(t->request, 1 / pairs.values[0], pairs.vectors[0], stability, error);
    if (!is_found)
        fs_merge_stability(t->request->shapes, stability, (fs_stability){FS_UNTESTED});
    return FS_OK;
}

static fs_status test_blunted(fs_solver *solver, const fs_mode_request *request, double threshold,
                              fs_stability *stability, bool *is_blunted, fs_error *error)
{
    const fs_analysis *analysis = request->analysis;
    fs_tangent t __attribute__((cleanup(fs_tangent_release))) = {solver, request,
                                                                 analysis->follows_pressure};
    FS_TRY(fs_tangent_create(&t, false, error));
    FS_TRY(
        fs_blunt_point_peaks(&t.load.always.stress, 1, request->own, threshold, is_blunted, error));
    FS_TRY(fs_blunt_point_peaks(&t.preload.always.stress, request->preload_count, request->preloads,
                                1, &(bool){false}, error));
    FS_TRY(test_below(&t, threshold, stability, error));
    if (stability->shape)
        threshold = NOTABLY_LOWER * stability->factor;
    if (fs_tangent_has_pressure(&t) && !t.pressure_follows && fs_leaves_pressure_open(analysis) &&
        threshold > 0) {
        t.pressure_follows = true;
        FS_TRY(test_below(&t, threshold, stability, error));
    }
    stability->iterations += t.iterations;
    return FS_OK;
}

// Blunting raises true factors a little too. Below one that has been found, less of it is needed.
fs_status fs_test_stability(fs_solver *solver, const fs_mode_request *request, double threshold,
                            fs_stability *stability, fs_error *error)
{
    bool is_blunted = false;
    *stability = (fs_stability){FS_STABLE};
    FS_TRY(test_blunted(solver, request, threshold, stability, &is_blunted, error));
    if (!is_blunted || stability->factor == 0)
        return FS_OK;
    return test_blunted(solver, request, NOTABLY_LOWER * stability->factor, stability, &is_blunted,
                        error);
}
