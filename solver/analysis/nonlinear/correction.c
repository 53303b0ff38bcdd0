#include "solver/analysis/nonlinear/correction.h"

#include "base/blocks.h"
#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/nonlinear/tangent_product.h"
#include "solver/constraints/free_motions.h"
#include "solver/constraints/relation_forces.h"
#include "solver/fem/element_tangent.h"
#include "solver/fem/initial_strain.h"
#include "solver/loads/free_body.h"
#include "solver/loads/moved_loads.h"
#include "solver/results/results.h"

#include <string.h>

// Of one solve in float.
static const double DEEPEST_SOLVE = 1e-3, ROUGHEST_SOLVE = 0.2;
// Loads whose change moves the part by less than this share of a step are left to the next step.
static const double SLIGHT_EFFECT = 0.02;
// Gaps below this share of the displacement are rounding.
static const double ROUNDED_GAP = 1e-14;
// A bolt meets no resistance while its joint is open. It is given this share of its cut's
// stiffness.
static const double OPEN_JOINT = 1e-4;
enum { MOST_DIRECTIONS = 30 };

static const fs_model *model_of(const fs_linearisation *linear)
{
    return linear->ramp->step->model;
}

static size_t unknowns_of(const fs_linearisation *linear)
{
    return 3 * (size_t)fs_model_node_count(model_of(linear));
}

static double dot(const fs_linearisation *linear, const fs_vector3 a[], const fs_vector3 b[])
{
    return fs_sum_of_products(unknowns_of(linear), &a->x, &b->x);
}

static void add_scaled(const fs_linearisation *linear, fs_vector3 sum[], double factor,
                       const fs_vector3 term[])
{
    fs_combine(unknowns_of(linear), &sum->x, 1, &sum->x, factor, &term->x);
}

// By Cauchy and Schwarz these are at least as stiff as the control.
static fs_status make_control_springs(fs_linearisation *linear, fs_error *error)
{
    const fs_index count = fs_model_node_count(model_of(linear));
    const fs_vector3 *f = linear->control.forces;
    fs_index *rows = FS_NEW(&linear->pool, fs_index, count);
    fs_block_matrix all;
    FS_TRY(fs_block_matrix_identity(&linear->pool, count, 3, &all, error));
    double total = 0;
    for (fs_index node = 0; node < count; node++)
        total += fs_length(f[node]);
    for (fs_index node = 0; node < count; node++) {
        rows[node] = fs_length(f[node]) > 0 ? node : -1;
        memset(fs_block(&all, node), 0, 9 * sizeof(double));
        if (rows[node] >= 0)
            fs_block_add_outer(fs_block(&all, node), fs_unit(f[node]),
                               fs_scale(linear->control.stiffness * total, f[node]));
    }
    return fs_block_matrix_take_rows(&linear->pool, &all, rows, count, &linear->control_springs,
                                     error);
}

static fs_status linearise_bolt(fs_linearisation *linear, const fs_step *loaded, int index,
                                fs_bolt_state unit[], fs_error *error)
{
    const fs_model *model = loaded->model;
    const fs_bolt *bolt = &model->bolts[index];
    fs_bolt_tangent *tangent = &linear->bolts[linear->bolt_count++];
    *tangent = (fs_bolt_tangent){
        index, .forces = FS_NEW(&linear->pool, fs_nodal_force,
                                (size_t)bolt->cut_count * model->mesh->nodes_per_element)};
    FS_CHECK_MEMORY(&linear->pool, error);
    unit[index] = (fs_bolt_state){.shortening = 1, loaded->load_case.bolts[index].turning};
    const fs_trial trial = fs_trial_at(loaded);
    for (const fs_index *cut = bolt->cut_elements; cut < bolt->cut_elements + bolt->cut_count;
         cut++) {
        fs_nonlinear_element deformed;
        fs_vector3 jump[FS_MAX_NODES_PER_ELEMENT], forces[FS_MAX_NODES_PER_ELEMENT];
        fs_strain strains[FS_MAX_RULE_POINTS] = {0};
        fs_stress stresses[FS_MAX_RULE_POINTS];
        fs_deform_element(&trial, *cut, &deformed);
        fs_gather_displacements(model, NULL, unit, *cut, jump);
        fs_disturb_element(&deformed, jump, strains, stresses);
        fs_integrate_stress(&deformed.solid.at, stresses, forces);
        for (int a = 0; a < deformed.solid.at.count; a++) {
            tangent->stiffness += fs_dot(forces[a], jump[a]);
            tangent->forces[tangent->count++] =
                (fs_nodal_force){fs_element_nodes(model->mesh, *cut)[a], forces[a]};
        }
    }
    tangent->stiffness *= 1 + (loaded->contacts ? OPEN_JOINT : 0);
    return FS_OK;
}

static fs_status linearise_bolts(fs_linearisation *linear, const fs_step *loaded, fs_error *error)
{
    const int count = loaded->model->bolt_count;
    fs_bolt_state *unit = FS_NEW(&linear->pool, fs_bolt_state, count);
    linear->bolts = FS_NEW(&linear->pool, fs_bolt_tangent, count);
    FS_CHECK_MEMORY(&linear->pool, error);
    for (int i = 0; i < count; i++)
        if (loaded->load_case.bolts[i].is_tightened)
            FS_TRY(linearise_bolt(linear, loaded, i, unit, error));
    return FS_OK;
}

static fs_status linearise_loads(fs_linearisation *linear, fs_loading_state *state,
                                 const fs_iterate *iterate, fs_error *error)
{
    fs_pool *pool = &linear->pool;
    fs_deformation *deformation = &state->deformation;
    fs_load_case moved;
    FS_TRY(fs_list_ramped_loads(pool, linear->ramp, deformation, iterate->factor,
                                FS_DEAD_LOADS | FS_MOVING_LOADS, &moved, error));
    return fs_find_load_tangent(pool, state, &(fs_state){iterate->displacements, iterate->forces},
                                &moved, &linear->loads, error);
}

fs_status fs_linearise(fs_linearisation *linear, fs_loading_state *state, const fs_iterate *iterate,
                       fs_load_control control, bool is_stored, fs_error *error)
{
    fs_pool_release(&linear->pool);
    *linear = (fs_linearisation){linear->solver,
                                 linear->ramp,
                                 linear->loose,
                                 .control = control,
                                 .iterations = linear->iterations,
                                 .smallest_eigenvalue = linear->smallest_eigenvalue};
    linear->is_definite =
        iterate->sums.energy == 0 && iterate->sums.most_plastic_strain == 0 && !iterate->contact;
    state->deformation.load_stiffness = (fs_block_matrix){0};
    if (state->deformation.is_large)
        FS_TRY(linearise_loads(linear, state, iterate, error));
    FS_TRY(linearise_bolts(linear, &state->loaded, error));
    if (iterate->contact)
        FS_TRY(fs_linearise_contact(&linear->pool, &state->turned.step, linear->loose,
                                    &state->deformation, &linear->contact, error));
    fs_step linearised = state->turned.step;
    linearised.base = &state->loaded;
    linearised.springs = state->loaded.springs;
    if (control.stiffness > 0) {
        FS_TRY(make_control_springs(linear, error));
        FS_TRY(fs_add_any_matrix(&linear->pool, &linearised.springs, 1, &linear->control_springs,
                                 error));
    }
    return fs_renew_elasticity(linear->solver, &linearised, is_stored && !state->turned.has_turned,
                               error);
}

void fs_find_residual(const fs_loading_state *state, const fs_iterate *iterate,
                      fs_vector3 residual[])
{
    const fs_step step = fs_step_of_state(state);
    fs_find_unbalanced_forces(&step, &(fs_state){iterate->displacements, iterate->forces},
                              residual);
}

// The part's answer to the rest of a product is judged by its answer to the loads.
static fs_status judge_rest(fs_newton_problem *p, const fs_vector3 x[], fs_error *error)
{
    const size_t size = unknowns_of(p->linear);
    if (p->is_outer || fs_largest_magnitude(size, &p->rest->x) == 0)
        return FS_OK;
    FS_TRY(fs_reduce_forces(p->linear->solver->linear, &p->rest->x, error));
    p->is_outer = fs_sum_of_magnitudes(size, &p->rest->x) *
                      fs_largest_magnitude(size, &p->iterate->displacements->x) >
                  SLIGHT_EFFECT * fs_largest_magnitude(size, &x->x) *
                      fs_sum_of_magnitudes(size, &p->state->loaded.load_case.forces->x);
    return FS_OK;
}

fs_status fs_solve_linearised(fs_linearisation *linear, double target, fs_vector3 vector[],
                              fs_error *error)
{
    fs_solver *solver = linear->solver;
    fs_correction_request rough = {target, !linear->is_definite, linear->smallest_eigenvalue};
    const fs_status status = fs_find_correction(solver->linear, &rough, &vector->x, error);
    linear->smallest_eigenvalue = rough.smallest_eigenvalue;
    linear->iterations += fs_linear_solver_report(solver->linear).iterations;
    if (status == FS_NO_ANSWER && !linear->is_definite)
        return status;
    return fs_agree(solver->cluster, fs_solver_explain(solver, linear->ramp->step, status, error),
                    error);
}

// Each direction does no work on the products of later ones, so the residual stays square to all of
// them. For a symmetric tangent these are conjugate gradients.
static fs_status iterate_outside(fs_newton_problem *p, double target, double negligible,
                                 fs_vector3 residual[], fs_vector3 x[], fs_vector3 product[],
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_linearisation *linear = p->linear;
    fs_vector3 *directions[MOST_DIRECTIONS], *products[MOST_DIRECTIONS];
    double curvatures[MOST_DIRECTIONS], inner = target;
    for (int j = 0; j < MOST_DIRECTIONS; j++) {
        fs_vector3 *z = directions[j] = FS_NEW(&scratch, double, unknowns_of(linear)),
                   *y = products[j] = FS_NEW(&scratch, double, unknowns_of(linear));
        FS_CHECK_MEMORY(&scratch, error);
        inner = fmin(fmax(inner, DEEPEST_SOLVE), ROUGHEST_SOLVE);
        add_scaled(linear, z, 1, residual);
        FS_TRY(fs_solve_linearised(linear, inner, z, error));
        if (fs_largest_magnitude(unknowns_of(linear), &z->x) == 0)
            break;
        FS_TRY(fs_multiply_tangent(p, z, y, error));
        if (j == 0)
            FS_TRY(judge_rest(p, z, error));
        for (int i = 0; i < j; i++) {
            const double overlap = dot(linear, directions[i], y) / curvatures[i];
            add_scaled(linear, z, -overlap, directions[i]);
            add_scaled(linear, y, -overlap, products[i]);
        }
        const double descent = dot(linear, z, residual),
                     curvature = curvatures[j] = dot(linear, z, y);
        if (!(curvature > 0))
            return j > 0 && !p->is_outer ? FS_OK : FS_NO_ANSWER;
        add_scaled(linear, x, descent / curvature, z);
        add_scaled(linear, product, descent / curvature, y);
        add_scaled(linear, residual, -descent / curvature, y);
        const double gain = descent * descent / curvature,
                     left = p->is_outer ? gain : inner * inner * gain;
        negligible = j == 0 ? fmax(negligible, 1e-14 * gain) : negligible;
        const double allowed = fmax(target * target * fabs(dot(linear, x, product)), negligible);
        if (left <= 1.01 * allowed)
            break;
        inner = p->is_outer ? ROUGHEST_SOLVE / 2 : sqrt(allowed / left);
    }
    return FS_OK;
}

static double missing_force(const fs_newton_problem *p, int bolt)
{
    return fs_wanted_bolt_force(p->linear->ramp, bolt, p->iterate->factor) -
           fs_bolt_force_with_mismatch(&p->state->loaded, bolt);
}

// The motions that contact leaves free are balanced by inertia, and left out of the answer.
static fs_status solve_held(fs_newton_problem *p, double target, double negligible,
                            fs_vector3 residual[], fs_vector3 x[], fs_vector3 product[],
                            fs_error *error)
{
    const fs_free_linkage *unresisted = &p->linear->contact.unresisted;
    const fs_model *shape = p->state->turned.step.model;
    fs_balance_linkage(shape, unresisted, residual);
    FS_TRY(iterate_outside(p, target, negligible, residual, x, product, error));
    fs_remove_linkage_motions(shape, unresisted, x);
    return FS_OK;
}

static fs_status solve_for_tractions(void *context, double target, fs_vector3 vector[],
                                     fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_newton_problem *p = context;
    const size_t size = unknowns_of(p->linear);
    fs_vector3 *residual = FS_NEW(&scratch, double, size),
               *product = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    memcpy(residual, vector, size * sizeof(double));
    memset(vector, 0, size * sizeof(double));
    return solve_held(p, target, 0, residual, vector, product, error);
}

fs_status fs_find_newton_step(fs_linearisation *linear, const fs_loading_state *state,
                              const fs_iterate *iterate, double target, double negligible,
                              fs_path_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t size = unknowns_of(linear);
    fs_vector3 *x = step->displacements, *residual = FS_NEW(&scratch, double, size),
               *product = FS_NEW(&scratch, double, size);
    double *missing = FS_NEW(&scratch, double, linear->bolt_count);
    fs_newton_problem p = {linear, state, iterate,
                           linear->control.stiffness > 0 || linear->bolt_count > 0,
                           FS_NEW(&scratch, double, size)};
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_residual(state, iterate, residual);
    if (iterate->mismatch_forces)
        add_scaled(linear, residual, -1, iterate->mismatch_forces);
    for (int b = 0; b < linear->bolt_count; b++) {
        missing[b] = missing_force(&p, linear->bolts[b].bolt);
        fs_add_bolt_forces(&linear->bolts[b], -missing[b] / linear->bolts[b].stiffness, residual);
    }
    memset(x, 0, size * sizeof(double));
    const fs_turned_step *turned = &state->turned;
    if (turned->largest_gap >
        ROUNDED_GAP * fs_largest_magnitude(size, &iterate->displacements->x)) {
        FS_TRY(fs_close_gaps(&turned->supported, turned->relation_gaps, x, error));
        FS_TRY(fs_multiply_tangent(&p, x, product, error));
        add_scaled(linear, residual, -1, product);
    }
    FS_TRY(solve_held(&p, target, negligible, residual, x, product, error));
    if (iterate->contact) {
        step->multipliers = (fs_multiplier_search){
            solve_for_tractions, &p, size, target, negligible, fabs(dot(linear, x, product))};
        FS_TRY(
            fs_find_multipliers(&linear->contact, iterate->contact, &step->multipliers, x, error));
    }
    for (int b = 0; b < linear->bolt_count; b++)
        step->bolts[linear->bolts[b].bolt].shortening =
            (missing[b] - fs_bolt_work(&linear->bolts[b], x)) / linear->bolts[b].stiffness;
    for (int round = 0; turned->step.free_body && round < 3; round++)
        fs_remove_rigid_motion(&turned->step, x);
    fs_remove_free_motions(&turned->step, x);
    step->factor = linear->control.stiffness > 0
                       ? -linear->control.stiffness * dot(linear, linear->control.forces, x)
                       : 0;
    return FS_OK;
}
