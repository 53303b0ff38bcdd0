#include "solver/analysis/modes/band.h"
#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/modes/questions.h"
#include "solver/analysis/modes/rim_search.h"
#include "solver/analysis/modes/shapes.h"
#include "solver/constraints/free_motions.h"
#include "solver/fem/initial_strain.h"
#include "solver/model/doubts.h"

// About where metals yield.
static const double LARGE_STRAIN = 0.005;

static const double LARGE_RATIO = 10;

// By how much of the first factor following pressure must lower it, to be taken and to raise a
// doubt.
static const double LEAST_SHARE_OF_FOLLOWING = 1e-3, NOTABLE_SHARE_OF_FOLLOWING = 0.01;

typedef struct {
    fs_tangent *tangent;
    fs_pool *pool;
    bool has_run_out; // of positive factors
} buckling;

// Free expansion and load cases that cancel leave only the solver's error as stress, and a rigid
// motion only rounding.
static fs_status require_stress(const fs_mode_request *request, fs_error *error)
{
    const fs_step *step = request->step;
    const fs_model *model = step->model;
    const fs_state *solved = request->own->equilibrium;
    const double of_expansion = FS_MAX(10 * pow(step->solver_tolerance, 2), 1e-13) *
                                (fs_has_initial_strain(step) ? fs_initial_energy(step) : 0),
                 of_terms = 10 * pow(solved->error_bound.energy, 2),
                 rounded_strain = 1e-12 *
                                  fs_largest_displacement(model->mesh, solved->displacements) /
                                  cbrt(model->volume / model->mesh->element_count);
    if (solved->strain_energy > of_expansion + of_terms &&
        fs_mean_strain_of(request->own).size > rounded_strain)
        return FS_OK;
    return FS_REJECT(
        error, request->where,
        "the loads of \"%s\" cause no stress, so no multiple of them buckles the part\n"
        "Give a load that is not zero and that acts off the supports.",
        step->load_case.name);
}

static fs_status find_symmetric_pairs(void *context, fs_pool *pool, int count, fs_eigenpairs *pairs,
                                      fs_error *error)
{
    fs_tangent *t = context;
    *pairs = (fs_eigenpairs){0};
    FS_TRY(fs_tangent_bear_preloads(t, &pairs->is_unstable, error));
    return pairs->is_unstable ? FS_OK : fs_find_lowest_factors(t, pool, count, NULL, pairs, error);
}

static fs_status find_pairs(fs_tangent *t, fs_pool *pool, int count, fs_eigenpairs *pairs,
                            fs_error *error)
{
    return fs_search_factors(t, &(fs_mode_search){find_symmetric_pairs, t}, pool, count, pairs,
                             error);
}

static double first_factor_of(const fs_eigenpairs *pairs)
{
    return pairs->is_unstable ? 0 : pairs->count > 0 ? 1 / pairs->values[0] : INFINITY;
}

static fs_status find_first_factor(fs_tangent *t, void *context, double *factor, fs_error *error)
{
    (void)context;
    FS_SCRATCH(scratch);
    fs_eigenpairs pairs;
    FS_TRY(find_pairs(t, &scratch, 1, &pairs, error));
    *factor = first_factor_of(&pairs);
    return FS_OK;
}

// Lets the pressure follow, unless the part is then stable at that factor. The mode that it brings
// down need not be the first.
static fs_status follow_if_below(fs_tangent *t, double factor, fs_error *error)
{
    t->pressure_follows = true;
    if (isinf(factor))
        return FS_OK;
    bool buckles;
    FS_TRY(fs_tangent_bear_preloads(t, &buckles, error));
    fs_ascent ascent = {FS_BUCKLES};
    if (!buckles)
        FS_TRY(fs_tangent_ascend(t, (fs_load_level){1, 0}, (fs_load_level){1, factor}, &ascent,
                                 error));
    t->pressure_follows = ascent.outcome != FS_STABLE;
    return t->pressure_follows ? FS_OK : fs_tangent_bear_preloads(t, &buckles, error);
}

// By following, pressure on the free end of a column would raise its factor. That is not taken.
static fs_status find_modes(void *context, int count, fs_modes *modes, fs_error *error)
{
    buckling *b = context;
    fs_tangent *t = b->tangent;
    const fs_mode_request *request = t->request;
    fs_eigenpairs pairs;
    FS_TRY(find_pairs(t, request->shapes, count, &pairs, error));
    if (request->analysis->follows_if_lower && fs_tangent_has_pressure(t) && !t->pressure_follows &&
        !pairs.is_unstable) {
        const double fixed = first_factor_of(&pairs);
        FS_TRY(follow_if_below(t, (1 - LEAST_SHARE_OF_FOLLOWING) * fixed, error));
        if (t->pressure_follows)
            FS_TRY(find_pairs(t, request->shapes, count, &pairs, error));
        if (first_factor_of(&pairs) > fixed) { // only caps were lower
            t->pressure_follows = false;
            FS_TRY(find_pairs(t, request->shapes, count, &pairs, error));
        }
    }
    fs_progress_begin(t->solver->progress, FS_PHASE_RECOVER);
    FS_TRY(fs_take_modes(b->pool, request, &pairs, modes, error));
    b->has_run_out = pairs.count < count;
    for (int i = 0; i < modes->count; i++) {
        fs_mode *mode = &modes->items[i];
        fs_remove_free_motions(request->step, mode->shape);
        mode->value = 1 / pairs.values[i];
        fs_scale_mode(request->step->model,
                      1 / fs_largest_displacement(request->step->model->mesh, mode->shape), mode);
    }
    return FS_OK;
}

// A pulled part has positive factors too, since a support presses it somewhere. They are far larger
// than that of the reversed load, which takes a search of its own.
static fs_status question_direction(const buckling *b, fs_modes *modes, fs_error *error)
{
    const fs_mode_request *request = b->tangent->request;
    const fs_mean_strain strain = fs_mean_strain_of(request->own);
    const double first = fs_lowest_mode_value(modes);
    const bool yields_first = first * strain.size > LARGE_STRAIN;
    const bool is_doubtful = first > LARGE_RATIO && (yields_first || fs_mainly_stretches(strain));
    if (!b->has_run_out && !is_doubtful)
        return FS_OK;
    FS_TRY(fs_find_reversed_factor(b->tangent, &modes->reversed_factor, error));
    if (modes->count > 0 && is_doubtful && modes->reversed_factor < 0 &&
        -modes->reversed_factor < first / LARGE_RATIO)
        fs_warn(
            b->tangent->solver->warnings, request->where,
            "%sthe reversed load of \"%s\" buckles the part, at a factor of %.6g; the first "
            "positive factor is %.0f times as large%s\nIf the load should press, check its sign.",
            yields_first ? "only " : "", request->step->load_case.name, modes->reversed_factor,
            -first / modes->reversed_factor, yields_first ? ", and beyond small strains" : "");
    return FS_OK;
}

// A deck for CalculiX has no way to say that its pressure follows.
static fs_status question_pressure(fs_tangent *t, const fs_modes *modes, fs_error *error)
{
    const fs_mode_request *request = t->request;
    if (!fs_tangent_has_pressure(t) || t->pressure_follows || request->analysis->follows_if_lower ||
        !fs_leaves_pressure_open(request->analysis))
        return FS_OK;
    const double first = fs_lowest_mode_value(modes),
                 notable = (1 - NOTABLE_SHARE_OF_FOLLOWING) * first;
    FS_TRY(follow_if_below(t, notable, error));
    double other = INFINITY;
    if (t->pressure_follows)
        FS_TRY(find_first_factor(t, NULL, &other, error));
    t->pressure_follows = false;
    if (other >= notable)
        return FS_OK;
    const fs_doubt doubt = {"following_pressure", request->result, 1 << FS_BUCKLING_FACTOR,
                            fs_place_of_largest(request->step->model->mesh, t->motion),
                            "If a fluid exerts the pressure, take the lower factor. A case file "
                            "gives it, with its modes."};
    return fs_raise_doubt(
        t->solver->warnings, doubt, error,
        "pressure keeps its direction in \"%s\", as in CalculiX; one that follows "
        "the surface lowers the first buckling factor to %.4g",
        request->step->load_case.name, other);
}

fs_status fs_find_buckling_modes(fs_solver *solver, fs_pool *pool, const fs_mode_request *request,
                                 fs_modes *modes, fs_error *error)
{
    fs_tangent t __attribute__((cleanup(fs_tangent_release))) = {
        solver, request, request->analysis->follows_pressure};
    buckling b = {&t, pool};
    FS_TRY(require_stress(request, error));
    FS_TRY(fs_tangent_create(&t, false, error));
    FS_TRY(fs_search_band(request, find_modes, &b, modes, error));
    modes->pressure_follows = t.pressure_follows;
    FS_TRY(question_direction(&b, modes, error));
    FS_TRY(question_pressure(&t, modes, error));
    FS_TRY(fs_question_couples(&t, modes, find_first_factor, NULL, error));
    modes->solve.iterations = t.iterations;
    if (!request->step->model->symmetry)
        FS_TRY(fs_question_modes(request, modes, solver->warnings, error));
    fs_keep_band(request, modes, solver->warnings);
    return fs_finish_shapes(pool, request->step->model, modes, error);
}
