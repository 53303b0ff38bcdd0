#include "solver/analysis/nonlinear/stability.h"

#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/family.h"
#include "solver/constraints/mechanism.h"
#include "solver/model/mirrors.h"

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
    return fs_test_tangent(&newton->linear, &family.step, newton->current.factor, is_stable,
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
    FS_TRY(
        fs_test_tangent(&newton->linear, step, newton->current.factor, is_stable, softest, error));
    newton->state.deformation.load_stiffness = newton->linear.loads.whole;
    for (unsigned which = 1; which < families && *is_stable; which++)
        FS_TRY(test_family(newton, description, which, is_stable, error));
    return FS_OK;
}
