#include "solver/analysis/modes/tangent.h"

#include "base/blocks.h"
#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/nonlinear/load_tangent.h"
#include "solver/constraints/free_motions.h"
#include "solver/fem/element_assembly.h"
#include "solver/loads/free_body.h"
#include "solver/model/doubts.h"

#include <string.h>

// How many times stiffer than the set-up's matrix the tangent may be: for a test, at each step of
// an ascent, and for the search for modes.
static const double MOST_STIFFENING = 60, STEP_OF_ASCENT = 20, MOST_STIFFENING_FOR_MODES = 5;

// Levers can stiffen a few motions as much at any level, since they are not in the set-up.
enum { MOST_RETREATS = 3 };

// A set-up stays this far below its level, where the stiffness may be all but singular.
static const double SHARE_IN_SET_UP = 0.8;

// Closer to buckling than this, the search for modes can overlook a very small region.
static const double PRELOAD_MARGIN = 0.002;

static size_t unknowns_of(const fs_tangent *t)
{
    return 3 * (size_t)fs_model_node_count(t->request->step->model);
}

// Forces of fixed direction would wrinkle rubber at a pressure that no fluid makes it feel. They
// would also turn a ring inside out, if they stretch it; the first state with free rims tells.
static fs_status add_state(fs_tangent *t, fs_load_stiffness *stiffness,
                           const fs_loaded_state *state, fs_error *error)
{
    const fs_analysis *analysis = t->request->analysis;
    const size_t earlier_edges = t->load.capped.count + t->preload.capped.count;
    FS_TRY(fs_add_load_stiffness(stiffness, state, FS_BY_ALL, 1, error));
    if (state->tangent) {
        t->base = &state->tangent->loads;
        t->base_rims = t->base->capped;
    }
    t->pressure_follows |= fs_leaves_pressure_open(analysis) && stiffness->presses_rubber;
    if (analysis->follows_if_lower && earlier_edges == 0 && stiffness->capped.count > 0)
        t->pressure_follows |= fs_mainly_stretches(fs_mean_strain_of(state));
    return FS_OK;
}

fs_status fs_tangent_create(fs_tangent *t, bool own_is_preload, fs_error *error)
{
    const fs_mode_request *request = t->request;
    FS_TRY(fs_element_layout_create(&t->pool, request->step, &t->layout, error));
    t->layout.samples_mass = request->analysis->has_sampled_mass;
    t->preload = t->load =
        (fs_load_stiffness){&t->layout, &t->pool, request->analysis->leaves_rims_open};
    if (request->own)
        FS_TRY(add_state(t, own_is_preload ? &t->preload : &t->load, request->own, error));
    for (int i = 0; i < request->preload_count; i++)
        FS_TRY(add_state(t, &t->preload, &request->preloads[i], error));
    t->motion = FS_NEW(&t->pool, fs_vector3, fs_model_node_count(request->step->model));
    for (int i = 0; i < 2; i++)
        t->work[i] = FS_NEW(&t->pool, double, unknowns_of(t));
    FS_CHECK_MEMORY(&t->pool, error);
    return FS_OK;
}

// The solver's set-up borrows the springs.
static void relax(fs_tangent *t)
{
    if (t->added.values) {
        fs_solver_release(t->solver);
        t->motion_is_solution = false;
    }
    fs_pool_release(&t->set_up_pool);
    t->added = (fs_block_matrix){0};
}

void fs_tangent_release(fs_tangent *t)
{
    relax(t);
    fs_pool_release(&t->pool);
}

void fs_remove_unsupported_motions(const fs_step *step, fs_vector3 motion[])
{
    if (step->free_body)
        fs_remove_rigid_motion(step, motion);
    fs_remove_free_motions(step, motion);
}

void fs_balance_unsupported_motions(const fs_step *step, fs_vector3 forces[])
{
    fs_balance_free_motions(step, forces);
    if (step->free_body)
        fs_balance_by_inertia(step, forces);
}

// A free body's loads turn with its mean axes, so only motions without momentum count, and inertia
// balances their forces.
static void multiply_effects(const fs_tangent *t, const fs_load_stiffness *effects, const double *x,
                             double *y)
{
    const fs_step *step = t->request->step;
    if (step->free_body || step->free_motions) {
        fs_combine(unknowns_of(t), t->work[1], 1, x, 0, x);
        fs_remove_unsupported_motions(step, (fs_vector3 *)t->work[1]);
        x = t->work[1];
    }
    fs_load_stiffness_multiply(effects, t->pressure_follows, x, y);
    if (t->frees_rims)
        fs_add_free_rim_forces(effects->capped, (const fs_vector3 *)x, (fs_vector3 *)y);
    fs_balance_unsupported_motions(step, (fs_vector3 *)y);
}

void fs_tangent_multiply(const fs_tangent *t, fs_load_level level, const double *x, double *cx,
                         double *gx)
{
    const size_t size = unknowns_of(t);
    const bool has_preload = fs_tangent_has_preload(t);
    double *product = gx ? gx : t->work[0];
    if (has_preload)
        multiply_effects(t, &t->preload, x, cx);
    if (gx || level.load != 0)
        multiply_effects(t, &t->load, x, product);
    if (has_preload && (level.load != 0 || level.preload != 1))
        fs_combine(size, cx, level.preload, cx, level.load, level.load != 0 ? product : cx);
    else if (level.load != 0)
        fs_combine(size, cx, level.load, product, 0, product);
    if (t->frees_rims)
        fs_add_free_rim_forces(t->base_rims, (const fs_vector3 *)x, (fs_vector3 *)cx);
    if (t->added.values)
        fs_block_matrix_accumulate(&t->added, -1, x, cx);
}

static fs_status assemble(const fs_tangent *t, fs_pool *pool, fs_load_level level,
                          bool is_tension_alone, fs_block_matrix *added, fs_error *error)
{
    const fs_load_stiffness *effects[] = {&t->preload, &t->load};
    const double factors[] = {fs_tangent_has_preload(t) ? SHARE_IN_SET_UP * level.preload : 0,
                              SHARE_IN_SET_UP * level.load};
    *added = (fs_block_matrix){0};
    for (int i = 0; i < 2; i++)
        if (factors[i] != 0)
            FS_TRY(fs_assemble_element_matrix(pool, t->request->step->model,
                                              &effects[i]->stress.matrix, factors[i],
                                              is_tension_alone, added, error));
    for (int i = 0; i < 2 && !is_tension_alone; i++) {
        if (factors[i] != 0)
            fs_assemble_node_stiffness(&effects[i]->curved_supports, factors[i], added);
        if (factors[i] != 0 && t->pressure_follows && effects[i]->pressure.values)
            FS_TRY(
                fs_block_matrix_add(pool, added, factors[i], &effects[i]->pressure, added, error));
    }
    return FS_OK;
}

static fs_status judge(fs_tangent *t, fs_definiteness_test *test, fs_error *error)
{
    fs_solver *solver = t->solver;
    const fs_step *step = fs_tangent_model(t);
    FS_TRY(fs_set_up_elasticity(solver, step, error));
    const fs_status status = fs_test_definiteness(solver->linear, test, error);
    FS_TRY(fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error));
    t->iterations += fs_linear_solver_report(solver->linear).iterations;
    if (test->outcome == FS_UNPROVEN) // the solver may have run out of methods
        fs_solver_release(solver);
    return FS_OK;
}

typedef struct {
    const fs_tangent *tangent;
    fs_block_matrix added;
} next_set_up;

static void multiply_by_change(void *context, const double *x, double *cx)
{
    const next_set_up *next = context;
    memset(cx, 0, unknowns_of(next->tangent) * sizeof *cx);
    fs_block_matrix_accumulate(&next->added, 1, x, cx);
    if (next->tangent->added.values)
        fs_block_matrix_accumulate(&next->tangent->added, -1, x, cx);
}

// The set-up has no levers, no inertia and only part of the mean stress of rubber. Without those,
// the stress may buckle a stable part.
static fs_status test_set_up(fs_tangent *t, fs_load_level level, bool *is_definite, fs_error *error)
{
    const fs_step *step = t->request->step;
    const fs_load_stiffness *preload = &t->preload, *load = &t->load;
    *is_definite = !step->free_body && !step->free_motions && !preload->stress.has_rubber &&
                   !load->stress.has_rubber &&
                   preload->levers.levers.count + preload->couples.levers.count +
                           load->levers.levers.count + load->couples.levers.count ==
                       0;
    if (*is_definite)
        return FS_OK;
    FS_SCRATCH(scratch);
    next_set_up next = {t};
    fs_definiteness_test test = {multiply_by_change, &next,
                                 .vector = FS_NEW(&scratch, double, unknowns_of(t))};
    FS_CHECK_MEMORY(&scratch, error);
    // Beyond the level of the set-up, to leave that a margin.
    const double beyond = 1 / SHARE_IN_SET_UP;
    FS_TRY(assemble(t, &scratch, (fs_load_level){beyond * level.preload, beyond * level.load},
                    false, &next.added, error));
    FS_TRY(judge(t, &test, error));
    *is_definite = test.outcome == FS_DEFINITE;
    return FS_OK;
}

fs_status fs_tangent_stiffen(fs_tangent *t, fs_load_level level, fs_error *error)
{
    const fs_step *step = t->request->step;
    bool is_definite;
    FS_TRY(test_set_up(t, level, &is_definite, error));
    relax(t);
    fs_solver_release(t->solver);
    t->motion_is_solution = t->is_at_rest = false;
    FS_TRY(assemble(t, &t->set_up_pool, level, !is_definite, &t->added, error));
    t->stiffened = *step;
    t->stiffened.springs = t->added;
    if (!step->springs.values)
        return FS_OK;
    return fs_block_matrix_add(&t->set_up_pool, &step->springs, 1, &t->added, &t->stiffened.springs,
                               error);
}

typedef struct {
    const fs_tangent *tangent;
    fs_load_level level;
} tested_level;

static void multiply_at_level(void *context, const double *x, double *cx)
{
    const tested_level *tested = context;
    fs_tangent_multiply(tested->tangent, tested->level, x, cx, NULL);
}

static fs_status run_test(fs_tangent *t, fs_load_level level, double most_stiffening,
                          fs_stability_outcome *outcome, bool *is_too_stiff, fs_error *error)
{
    fs_definiteness_test test = {multiply_at_level, &(tested_level){t, level}, most_stiffening,
                                 &t->motion->x, t->frees_rims};
    if (!t->motion_is_solution)
        memset(t->motion, 0, unknowns_of(t) * sizeof(double));
    FS_TRY(judge(t, &test, error));
    t->stiffening = test.stiffening;
    t->motion_is_solution = test.outcome == FS_DEFINITE;
    *is_too_stiff = test.outcome == FS_TOO_STIFF;
    *outcome = test.outcome == FS_DEFINITE     ? FS_STABLE
               : test.outcome == FS_INDEFINITE ? FS_BUCKLES
                                               : FS_UNTESTED;
    return FS_OK;
}

fs_status fs_tangent_test(fs_tangent *t, fs_load_level level, fs_stability_outcome *outcome,
                          fs_error *error)
{
    bool is_too_stiff;
    return run_test(t, level, 0, outcome, &is_too_stiff, error);
}

void fs_tangent_set_rims(fs_tangent *t, fs_rim_form form)
{
    fs_set_rim_form(t->preload.capped, form, &t->preload.pressure);
    fs_set_rim_form(t->load.capped, form, &t->load.pressure);
}

fs_status fs_tangent_steady_base(fs_tangent *t, fs_block_matrix *springs, fs_error *error)
{
    if (t->base_rims.count == 0)
        return FS_OK;
    t->base_rims = (fs_capped_edges){0};
    for (size_t i = 0; i < t->base->capped.count; i++)
        FS_APPEND(&t->pool, error, t->base_rims, t->base->capped.items[i]);
    fs_block_matrix change = t->base->pressure;
    FS_TRY(fs_block_matrix_allocate(&t->pool, &change, error));
    fs_set_rim_form(t->base_rims, FS_WITH_SPRINGS, &change);
    return fs_add_any_matrix(&t->pool, springs, 1, &change, error);
}

fs_rim_work fs_tangent_rim_work(const fs_tangent *t, double factor, const fs_vector3 motion[])
{
    const fs_model *model = t->request->step->model;
    fs_rim_work work = {0};
    fs_add_rim_work(model, t->base_rims, 1, motion, &work);
    fs_add_rim_work(model, t->preload.capped, 1, motion, &work);
    fs_add_rim_work(model, t->load.capped, factor, motion, &work);
    return work;
}

fs_status fs_tangent_test_free_rims(fs_tangent *t, fs_load_level level,
                                    fs_stability_outcome *outcome, fs_error *error)
{
    t->frees_rims = true;
    t->motion_is_solution = false;
    const fs_status status = fs_tangent_test(t, level, outcome, error);
    t->frees_rims = t->motion_is_solution = false;
    return status;
}

static fs_load_level between(fs_load_level from, fs_load_level to, double share)
{
    return (fs_load_level){from.preload + share * (to.preload - from.preload),
                           from.load + share * (to.load - from.load)};
}

fs_status fs_tangent_ascend(fs_tangent *t, fs_load_level from, fs_load_level to, fs_ascent *ascent,
                            fs_error *error)
{
    *ascent = (fs_ascent){.last = 1};
    for (int retreats = 0;; retreats++) {
        bool is_too_stiff;
        FS_TRY(run_test(t, between(from, to, ascent->last),
                        retreats < MOST_RETREATS ? MOST_STIFFENING : 0, &ascent->outcome,
                        &is_too_stiff, error));
        if (!is_too_stiff)
            break;
        ascent->last *= STEP_OF_ASCENT / t->stiffening;
    }
    while (ascent->outcome == FS_STABLE) {
        ascent->stable = ascent->last;
        if (ascent->stable == 1)
            break;
        FS_TRY(fs_tangent_stiffen(t, between(from, to, ascent->stable), error));
        ascent->last = fmin(STEP_OF_ASCENT * ascent->stable, 1);
        FS_TRY(fs_tangent_test(t, between(from, to, ascent->last), &ascent->outcome, error));
    }
    return FS_OK;
}

static fs_status doubt_preloads(const fs_tangent *t, fs_vector3 position, fs_error *error)
{
    const fs_mode_request *request = t->request;
    return fs_raise_doubt(
        t->solver->warnings,
        (fs_doubt){"near_buckling", request->result, FS_OF_MODES, position,
                   "Lower the preload. So close to buckling, the least imperfection decides the "
                   "modes."},
        error, "the preload of \"%s\" is within %g%% of buckling the part",
        request->step->load_case.name, 100 * PRELOAD_MARGIN);
}

fs_status fs_tangent_bear_preloads(fs_tangent *t, bool *buckles, fs_error *error)
{
    const fs_load_level none = {0}, whole = {1}, raised = {1 + PRELOAD_MARGIN};
    *buckles = false;
    relax(t);
    if (!fs_tangent_has_preload(t))
        return FS_OK;
    fs_ascent ascent;
    FS_TRY(fs_tangent_ascend(t, none, raised, &ascent, error));
    if (ascent.outcome != FS_STABLE) {
        const fs_vector3 position = fs_place_of_largest(t->request->step->model->mesh, t->motion);
        if (ascent.last * raised.preload > 1)
            FS_TRY(fs_tangent_test(t, whole, &ascent.outcome, error));
        *buckles = ascent.outcome == FS_BUCKLES;
        if (*buckles)
            return FS_OK;
        FS_TRY(doubt_preloads(t, position, error));
    }
    t->rests_stiffened = ascent.outcome == FS_STABLE &&
                         (t->added.values || t->stiffening > MOST_STIFFENING_FOR_MODES);
    t->is_at_rest = !t->rests_stiffened;
    return fs_tangent_rest(t, error);
}

fs_status fs_tangent_rest(fs_tangent *t, fs_error *error)
{
    if (!t->is_at_rest && t->rests_stiffened)
        FS_TRY(fs_tangent_stiffen(t, (fs_load_level){1}, error));
    else if (!t->is_at_rest)
        relax(t);
    t->is_at_rest = true;
    return FS_OK;
}
