#include "solver/analysis/nonlinear/stability.h"

#include "base/numeric/noise.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/family.h"
#include "solver/analysis/nonlinear/tangent_product.h"
#include "solver/constraints/mechanism.h"
#include "solver/model/mirrors.h"
#include "solver/results/results.h"

static const double TEST_SOLVE = 1e-3;

// A product without memory only leaves the test undecided.
static void multiply_rest(void *context, const double *x, double *product)
{
    fs_newton_problem *p = context;
    p->rest = (fs_vector3 *)product;
    fs_multiply_rest(p, (const fs_vector3 *)x, &(fs_error){0});
}

static fs_status test_rest(fs_newton_problem p, const fs_step *step, bool *is_stable,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_solver *solver = p.linear->solver;
    fs_definiteness_test test = {
        multiply_rest, &p, .vector = FS_NEW(&scratch, fs_vector3, fs_model_node_count(step->model)),
        p.form == FS_FREE_RIM_FORM};
    FS_CHECK_MEMORY(&scratch, error);
    const fs_status status = fs_test_definiteness(solver->linear, &test, error);
    *is_stable = test.is_unsymmetric ? test.outcome == FS_DEFINITE : test.outcome != FS_INDEFINITE;
    return fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error);
}

// Conjugate gradients under a random load converge only if the matrix resists every motion. A
// motion that can buckle has at least the share of one unknown in that load, and usually far more.
// The solver is set up for the step's supports.
static fs_status test_tangent(fs_newton *newton, const fs_step *step, bool *is_stable,
                              fs_vector3 *softest, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_linearisation *linear = &newton->linear;
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    const fs_mesh *mesh = step->model->mesh;
    double *motion = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < size; i++)
        motion[i] = fs_noise(i);
    const fs_status status = fs_solve_linearised(linear, TEST_SOLVE, (fs_vector3 *)motion, error);
    *is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    fs_newton_problem p = {linear, &newton->state, &newton->current, .form = FS_SYMMETRIC_FORM,
                           step != newton->ramp.step};
    const fs_load_stiffness *loads = &linear->loads.loads;
    if (linear->loads.of_joints.levers.count + loads->levers.levers.count > 0 ||
        linear->control.stiffness > 0 || linear->ramp->layout.step || step->free_body ||
        step->free_motions)
        FS_TRY(test_rest(p, step, is_stable, error));
    p.form = FS_FREE_RIM_FORM;
    if (*is_stable && newton->state.deformation.steadies_rims && loads->capped.count > 0)
        FS_TRY(test_rest(p, step, is_stable, error));
    if (*is_stable)
        *softest = mesh->positions[fs_furthest_node(mesh, (fs_vector3 *)motion)];
    return FS_OK;
}

// A family that is free to move has anchors, and is left to the doubts of the linear test.
static fs_status test_family(fs_newton *newton, const fs_description *description, unsigned which,
                             bool *is_stable, fs_error *error)
{
    fs_solver *solver = newton->linear.solver;
    fs_step disturbed = *newton->ramp.step;
    disturbed.base = &newton->state.loaded;
    fs_family family __attribute__((cleanup(fs_leave_family))) = {solver, description};
    FS_TRY(fs_enter_family(&family, &(fs_mode_request){.step = &disturbed}, which, false, error));
    int free_motions = 0;
    FS_TRY(fs_count_mechanisms(&family.step, &free_motions, error));
    if (free_motions > 0)
        return FS_OK;
    const fs_status status = fs_set_up_elasticity(solver, &family.step, error);
    *is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    return test_tangent(newton, &family.step, is_stable, &(fs_vector3){0}, error);
}

static fs_status test_families(fs_newton *newton, const fs_description *description,
                               bool *is_stable, fs_vector3 *softest, fs_error *error)
{
    const fs_step *step = newton->ramp.step;
    const fs_status status = fs_linearise_exactly(newton, error);
    *is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    FS_TRY(test_tangent(newton, step, is_stable, softest, error));
    newton->state.deformation.load_stiffness = newton->linear.loads.whole;
    const fs_load_control control = newton->linear.control;
    newton->linear.control.stiffness = 0;
    for (unsigned which = 1; which < fs_family_count(step->model) && *is_stable; which++)
        FS_TRY(test_family(newton, description, which, is_stable, error));
    newton->linear.control = control;
    return FS_OK;
}

static void exchange_caps_and_springs(fs_newton *newton)
{
    newton->state.deformation.steadies_rims = newton->ramp.form.steadies_rims ^= true;
    newton->is_exact = false;
}

// Whichever of caps and springs leaves the part stable stays, for Newton's method too.
fs_status fs_test_equilibrium(fs_newton *newton, const fs_description *description, bool *is_stable,
                              fs_vector3 *softest, fs_error *error)
{
    FS_TRY(test_families(newton, description, is_stable, softest, error));
    if (*is_stable || newton->linear.loads.loads.capped.count == 0)
        return FS_OK;
    exchange_caps_and_springs(newton);
    FS_TRY(test_families(newton, description, is_stable, softest, error));
    if (!*is_stable)
        exchange_caps_and_springs(newton);
    return FS_OK;
}
