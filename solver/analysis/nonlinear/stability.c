#include "solver/analysis/nonlinear/stability.h"

#include "base/numeric/noise.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/family.h"
#include "solver/analysis/nonlinear/tangent_product.h"
#include "solver/constraints/mechanism.h"
#include "solver/model/mirrors.h"
#include "solver/results/results.h"

#include <string.h>

static const double TEST_SOLVE = 1e-3;

typedef struct {
    const fs_linearisation *linear;
    double factor;
    fs_error ignored; // a product without memory only leaves the test undecided
} symmetric_rest;

static void multiply_symmetric(void *context, const double *vector, double *product)
{
    symmetric_rest *rest = context;
    const fs_linearisation *linear = rest->linear;
    const fs_vector3 *x = (const fs_vector3 *)vector;
    fs_vector3 *y = (fs_vector3 *)product;
    memset(y, 0, 3 * (size_t)fs_model_node_count(linear->ramp->step->model) * sizeof(double));
    fs_add_lever_forces(&linear->loads.of_joints, x, y);
    fs_add_lever_forces(&linear->loads.of_loads, x, y);
    fs_add_control_forces(linear, linear->control.forces, x, y);
    fs_add_ramped_spin(linear->ramp, rest->factor, x, y, &rest->ignored);
}

// Conjugate gradients under a random load converge only if the matrix resists every motion. A
// motion that can buckle has at least the share of one unknown in that load, and usually far more.
static fs_status test_tangent(fs_linearisation *linear, const fs_step *step, double factor,
                              bool *is_stable, fs_vector3 *softest, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t size = 3 * (size_t)fs_model_node_count(linear->ramp->step->model);
    const fs_mesh *mesh = step->model->mesh;
    double *motion = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < size; i++)
        motion[i] = fs_noise(i);
    fs_status status = fs_solve_linearised(linear, TEST_SOLVE, (fs_vector3 *)motion, error);
    *is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    const fs_vector3 position = mesh->positions[fs_furthest_node(mesh, (fs_vector3 *)motion)];
    if (linear->loads.of_joints.levers.count + linear->loads.of_loads.levers.count > 0 ||
        linear->control.stiffness > 0 || linear->ramp->layout.step) {
        memset(motion, 0, size * sizeof *motion);
        fs_definiteness_test test = {multiply_symmetric, &(symmetric_rest){linear, factor},
                                     .vector = motion};
        status = fs_test_definiteness(linear->solver->linear, &test, error);
        FS_TRY(fs_agree(linear->solver->cluster,
                        fs_solver_explain(linear->solver, step, status, error), error));
        *is_stable = test.outcome != FS_INDEFINITE;
    }
    if (*is_stable)
        *softest = position;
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
    newton->linear.control.stiffness = 0;
    return test_tangent(&newton->linear, &family.step, newton->current.factor, is_stable,
                        &(fs_vector3){0}, error);
}

fs_status fs_test_equilibrium(fs_newton *newton, const fs_description *description, bool *is_stable,
                              fs_vector3 *softest, fs_error *error)
{
    const fs_step *step = newton->ramp.step;
    const unsigned families = fs_family_count(step->model);
    const fs_status status = fs_linearise_exactly(newton, error);
    *is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    FS_TRY(test_tangent(&newton->linear, step, newton->current.factor, is_stable, softest, error));
    newton->state.deformation.load_stiffness = newton->linear.loads.whole;
    for (unsigned which = 1; which < families && *is_stable; which++)
        FS_TRY(test_family(newton, description, which, is_stable, error));
    return FS_OK;
}
