#include "solver/analysis/modes/stability.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/modes/point_peaks.h"
#include "solver/model/doubts.h"

// A further test looks for factors below this share of the one that has been found.
static const double NOTABLY_LOWER = 0.999;

// The true stiffness of free rims matters where it raises the factor by this ratio. That factor is
// then found by so many halvings.
static const double NOTABLY_HIGHER = 1.02;
enum { HALVINGS = 8 };

void fs_merge_stability(fs_pool *shapes, fs_stability *all, fs_stability found)
{
    const bool has_stalled = all->outcome == FS_UNTESTED || found.outcome == FS_UNTESTED;
    found.iterations += all->iterations;
    if (all->has_swaying_rim) {
        found.has_swaying_rim = true;
        found.rim_position = all->rim_position;
    }
    if (found.shape) {
        fs_release(shapes, all->shape);
        *all = found;
    }
    all->iterations = found.iterations;
    all->has_swaying_rim = found.has_swaying_rim;
    all->rim_position = found.rim_position;
    if (all->shape && all->factor <= 1)
        all->outcome = FS_BUCKLES;
    else if (has_stalled)
        all->outcome = FS_UNTESTED;
}

fs_status fs_find_free_rims(const fs_loaded_state *state, bool *is_found, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_load_stiffness stiffness = {&(fs_element_layout){state->step}, &scratch};
    FS_TRY(fs_add_load_stiffness(&stiffness, state, FS_BY_PRESSURE, 1, error));
    *is_found = stiffness.capped.count > 0;
    return FS_OK;
}

fs_status fs_doubt_swaying_rim(const fs_mode_request *request, fs_vector3 position,
                               fs_warnings *warnings, fs_error *error)
{
    const fs_doubt doubt = {
        "open_end", request->result, FS_OF_MECHANICS, position,
        "If a cap closes the end, add the cap or its thrust. Otherwise guide the end, or lower the "
        "pressure; analysis = \"buckling\" gives the factor with a piston."};
    return fs_raise_doubt(
        warnings, doubt, error,
        "the pressure of \"%s\" buckles the part if a piston or bellows seals its "
        "open end, and can make it flutter if that end is free",
        request->step->load_case.name);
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

// The factor that has been found with caps rises as far as the part is stable both with free rims,
// and with steadied ones; see solver/analysis/modes/pressure_rims.h.
static fs_status question_caps(fs_tangent *t, double threshold, fs_stability *found,
                               fs_error *error)
{
    fs_stability_outcome outcome;
    fs_tangent_set_rims(t, FS_WITH_SPRINGS);
    FS_TRY(fs_tangent_test_free_rims(t, (fs_load_level){1, NOTABLY_HIGHER * found->factor},
                                     &outcome, error));
    if (outcome == FS_BUCKLES)
        return FS_OK;
    fs_stability steadied = {FS_STABLE};
    FS_TRY(test_below(t, threshold, &steadied, error));
    fs_release(t->request->shapes, steadied.shape);
    double upper = steadied.shape ? steadied.factor : threshold;
    if (steadied.outcome == FS_UNTESTED || upper <= found->factor)
        return FS_OK;
    FS_TRY(fs_tangent_stiffen(t, (fs_load_level){1, upper}, error));
    outcome = FS_BUCKLES;
    if (!steadied.shape)
        FS_TRY(fs_tangent_test_free_rims(t, (fs_load_level){1, upper}, &outcome, error));
    if (outcome == FS_STABLE) {
        fs_release(t->request->shapes, found->shape);
        *found = steadied;
    }
    for (int k = 0; found->shape && k < HALVINGS; k++) {
        const double middle = (found->factor + upper) / 2;
        FS_TRY(fs_tangent_test_free_rims(t, (fs_load_level){1, middle}, &outcome, error));
        *(outcome == FS_STABLE ? &found->factor : &upper) = middle;
    }
    return FS_OK;
}

// Nothing tells whether a piston seals a rim that sways. So its caps stand while the part bears its
// loads with them, and beyond that it is in doubt.
static fs_status test_with_rims(fs_tangent *t, double threshold, fs_stability *stability,
                                fs_error *error)
{
    fs_stability found = {FS_STABLE};
    FS_TRY(test_below(t, threshold, &found, error));
    if (found.shape && t->pressure_follows && t->preload.capped.count + t->load.capped.count > 0) {
        const bool sways = fs_rims_sway(fs_tangent_rim_work(t, found.factor, found.shape));
        const fs_vector3 position = found.position;
        if (!sways || found.factor <= 1) {
            FS_TRY(question_caps(t, threshold, &found, error));
            found.has_swaying_rim = sways && (!found.shape || found.factor > 1);
            found.rim_position = position;
        }
    }
    fs_merge_stability(t->request->shapes, stability, found);
    return FS_OK;
}

static fs_status test_blunted(fs_solver *solver, const fs_mode_request *request, double threshold,
                              fs_stability *stability, bool *is_blunted, fs_error *error)
{
    const fs_analysis *analysis = request->analysis;
    fs_tangent t __attribute__((cleanup(fs_tangent_release))) = {solver, request,
                                                                 analysis->follows_pressure};
    FS_TRY(fs_tangent_create(&t, false, error));
    FS_TRY(fs_blunt_point_peaks(&t.load.stress, 1, request->own, threshold, is_blunted, error));
    FS_TRY(fs_blunt_point_peaks(&t.preload.stress, request->preload_count, request->preloads, 1,
                                &(bool){false}, error));
    FS_TRY(test_with_rims(&t, threshold, stability, error));
    if (stability->shape)
        threshold = NOTABLY_LOWER * stability->factor;
    if (fs_tangent_has_pressure(&t) && !t.pressure_follows && fs_leaves_pressure_open(analysis) &&
        threshold > 0) {
        t.pressure_follows = true;
        FS_TRY(test_with_rims(&t, threshold, stability, error));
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
