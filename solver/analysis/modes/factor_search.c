// A thin member in tension has negative factors far nearer to 0 than the positive ones, and these
// would hide among the many values near 0. So the problem is then shifted: with the stiffness at a
// factor s just below the first, its values are 1 / (factor - s), and none is below -1 / s.
#include "solver/analysis/modes/factor_search.h"

#include "base/numeric/host_vector.h"
#include "mesh/measure.h"

// Values that are this many times smaller than those of the other sign: a search turns to the
// shift, and gives up.
static const double RANGE_BEFORE_SHIFT = 100, RANGE = 1000, REVERSED_RANGE = 2;

// The first factor is bracketed to this ratio, and the shift is this share of the lower end.
static const double BRACKET = 2.5, SHARE_IN_SHIFT = 0.9;

// The search goes at least this far, however much the load strains the part.
static const double LEAST_TOP = 1000;

// Each step down in search of a stable level.
static const double STEP_OF_DESCENT = 16;

// The integral of the stress's trace is the sum of force . position.
fs_mean_strain fs_mean_strain_of(const fs_loaded_state *state)
{
    const fs_model *model = state->step->model;
    const fs_mesh *mesh = model->mesh;
    double stiffness = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        stiffness += model->materials[model->element_materials[element]].young *
                     fs_corner_volume(mesh, element);
    const double trace = fs_sum_of_products(
        3 * (size_t)mesh->node_count, &state->equilibrium->internal_forces->x, &mesh->positions->x);
    return (fs_mean_strain){sqrt(2 * state->equilibrium->strain_energy / stiffness),
                            trace / stiffness};
}

typedef struct {
    fs_tangent *tangent;
    double shift;
    bool is_reversed;
} pencil;

static size_t unknowns_of(const fs_tangent *t)
{
    return 3 * (size_t)fs_model_node_count(t->request->step->model);
}

static void multiply(void *context, const double *x, double *ax, double *cx)
{
    const pencil *p = context;
    fs_tangent_multiply(p->tangent, (fs_load_level){1, p->shift}, x, cx, ax);
    if (!p->is_reversed)
        fs_combine(unknowns_of(p->tangent), ax, -1, ax, 0, ax);
}

static void unshift(pencil p, fs_eigenpairs *pairs)
{
    for (int i = 0; i < pairs->count && p.shift > 0; i++) {
        const double unshifted = 1 + p.shift * pairs->values[i]; // x'(K + preloads) x
        double *x = &pairs->vectors[i]->x;
        pairs->values[i] /= unshifted;
        fs_combine(unknowns_of(p.tangent), x, 1 / sqrt(unshifted), x, 0, x);
    }
}

static fs_status find_pairs(pencil p, fs_pool *pool, fs_eigenproblem problem, fs_eigenpairs *pairs,
                            fs_error *error)
{
    fs_tangent *t = p.tangent;
    problem.multiply = multiply;
    problem.context = &p;
    problem.has_correction = fs_tangent_has_preload(t) || p.shift > 0;
    FS_TRY(fs_solver_find_eigenpairs(t->solver, pool, fs_tangent_model(t), &problem, pairs, error));
    t->iterations += pairs->solve.iterations;
    unshift(p, pairs);
    return FS_OK;
}

double fs_top_factor(const fs_tangent *t)
{
    return fmax(1 / fs_mean_strain_of(t->request->own).size, LEAST_TOP);
}

// Where the factors run out within the usual range, a slower search goes on to the top. If that one
// stalls, those of the first stand.
static fs_status find_all_pairs(pencil p, fs_pool *pool, fs_eigenproblem problem,
                                fs_eigenpairs *pairs, fs_error *error)
{
    problem.range = RANGE;
    FS_TRY(find_pairs(p, pool, problem, pairs, error));
    if (pairs->count == 0 || pairs->count == problem.count)
        return FS_OK;
    problem.range = fs_top_factor(p.tangent) * pairs->values[0];
    problem.early_range = 0;
    if (problem.range <= 2 * RANGE)
        return FS_OK;
    fs_eigenpairs further;
    const fs_status status = find_pairs(p, pool, problem, &further, error);
    if (status != FS_OK || further.count <= pairs->count)
        return status == FS_NO_ANSWER ? FS_OK : status;
    for (int i = 0; i < problem.count; i++)
        fs_release(pool, pairs->vectors[i]);
    *pairs = further;
    return FS_OK;
}

// Narrows the factors at which the part is stable and is not. The motion is from the latter.
static fs_status bracket(fs_tangent *t, double *lower, double upper, fs_vector3 motion[],
                         fs_error *error)
{
    for (fs_stability_outcome outcome = FS_BUCKLES;;) {
        if (outcome == FS_BUCKLES)
            fs_combine(unknowns_of(t), &motion->x, 1, &t->motion->x, 0, &t->motion->x);
        if (upper <= BRACKET * *lower)
            return FS_OK;
        const double middle = *lower > 0 ? sqrt(*lower) * sqrt(upper) : upper / STEP_OF_DESCENT;
        FS_TRY(fs_tangent_test(t, (fs_load_level){1, middle}, &outcome, error));
        if (outcome == FS_STABLE)
            *lower = middle;
        else if (outcome == FS_BUCKLES)
            upper = middle;
        else
            return FS_OK;
    }
}

static fs_status report_lost_search(const fs_mode_request *request, double stable, fs_error *error)
{
    fs_error_set(
        error, request->where,
        "the search for the first buckling factor of \"%s\" stalled; it is above %.3g\n"
        "Very slender or soft members, a Poisson's ratio near 0.5 and flat elements do this. "
        "Ease one of them.",
        request->step->load_case.name, stable);
    return FS_NO_ANSWER;
}

static fs_status find_shifted(fs_tangent *t, fs_pool *pool, int count, fs_eigenpairs *pairs,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    const double top = fs_top_factor(t);
    fs_ascent ascent;
    FS_TRY(fs_tangent_ascend(t, (fs_load_level){1, 0}, (fs_load_level){1, top}, &ascent, error));
    if (ascent.outcome == FS_STABLE)
        return FS_OK;
    double stable = ascent.stable * top;
    fs_vector3 *guess = FS_NEW(&scratch, fs_vector3, fs_model_node_count(t->request->step->model));
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(bracket(t, &stable, ascent.last * top, guess, error));
    if (stable == 0)
        return report_lost_search(t->request, stable, error);
    FS_TRY(fs_tangent_stiffen(t, (fs_load_level){1, stable}, error));
    fs_pool_release(pool);
    FS_TRY(find_all_pairs((pencil){t, SHARE_IN_SHIFT * stable}, pool,
                          (fs_eigenproblem){.count = count, .guess = &guess->x}, pairs, error));
    return pairs->count > 0 ? FS_OK : report_lost_search(t->request, stable, error);
}

fs_status fs_find_lowest_factors(fs_tangent *t, fs_pool *pool, int count, const fs_vector3 guess[],
                                 fs_eigenpairs *pairs, fs_error *error)
{
    FS_TRY(fs_tangent_rest(t, error));
    const fs_eigenproblem problem = {.count = count, RANGE_BEFORE_SHIFT, (const double *)guess};
    FS_TRY(find_all_pairs((pencil){t}, pool, problem, pairs, error));
    return pairs->count > 0 || pairs->is_unstable ? FS_OK
                                                  : find_shifted(t, pool, count, pairs, error);
}

fs_status fs_correct_factors(fs_tangent *t, fs_pool *pool, int count, double stable, double top,
                             fs_eigenpairs *pairs, fs_correction_outcome *outcome, fs_error *error)
{
    pencil p = {t, stable};
    FS_TRY(fs_tangent_stiffen(t, (fs_load_level){1, stable}, error));
    const fs_true_problem problem = {multiply, &p, fs_tangent_model(t), count, 1 / (top - stable)};
    FS_TRY(fs_correct_pairs(t, pool, &problem, pairs, outcome, error));
    unshift(p, pairs);
    return FS_OK;
}

fs_status fs_find_reversed_factor(fs_tangent *t, double *factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_eigenpairs pairs;
    FS_TRY(fs_tangent_rest(t, error));
    FS_TRY(find_pairs((pencil){t, .is_reversed = true}, &scratch,
                      (fs_eigenproblem){.range = REVERSED_RANGE, 1}, &pairs, error));
    *factor = pairs.count > 0 ? -1 / pairs.values[0] : 0;
    return FS_OK;
}
