#include "solver/fem/field_solver.h"

#include "base/numeric/host_vector.h"
#include "solver/fem/memory_need.h"

#include <omp.h>
#include <string.h>

static void hear_progress(void *context, fs_stage stage, int iterations, double error)
{
    static const fs_phase PHASES[] = {[FS_ASSEMBLING] = FS_PHASE_ASSEMBLE,
                                      [FS_SETTING_UP] = FS_PHASE_SETUP,
                                      [FS_SOLVING] = FS_PHASE_SOLVE};
    const fs_solver *solver = context;
    if (iterations == 0)
        fs_progress_begin(solver->progress, PHASES[stage]);
    else
        fs_progress_iterate(solver->progress, iterations, error);
}

static void hear_warning(void *context, const char *text)
{
    fs_warn(((const fs_solver *)context)->warnings, (fs_location){0}, "%s", text);
}

static fs_status make_linear_solver(fs_solver *solver, const fs_model *model, fs_error *error)
{
    const fs_cluster *cluster = solver->cluster;
    if (!cluster)
        return fs_operator_solver_new(solver->device, &solver->matrix, solver->choice,
                                      &solver->linear, error);
    const fs_solver_choice chosen =
        cluster->choose(solver->choice, fs_has_room_for_factor(cluster, model->mesh,
                                                               solver->physics->unknowns_per_node));
    FS_TRY(fs_distributed_solver_new(solver->device, &solver->matrix, chosen,
                                     &cluster->distribution, &solver->linear, error));
    return cluster->set_up(&solver->matrix, chosen, solver->progress, error);
}

fs_status fs_solver_set_up(fs_solver *solver, const fs_physics *physics, const fs_step *step,
                           fs_error *error)
{
    fs_solver_release(solver);
    fs_progress_begin(solver->progress, FS_PHASE_ASSEMBLE);
    fs_device_listen(solver->device, (fs_listener){hear_progress, hear_warning, solver});
    solver->physics = physics;
    const int threads = omp_get_max_threads();
    omp_set_num_threads(fs_device_expect(
        solver->device, solver->choice, step->model->mesh->node_count, physics->unknowns_per_node));
    fs_status status = physics->make_operator(&solver->pool, step, fs_own_rank(solver->cluster),
                                              &solver->matrix, error);
    omp_set_num_threads(threads);
    if (status == FS_OK)
        status = make_linear_solver(solver, step->model, error);
    return fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error);
}

fs_status fs_solver_solve_to(fs_solver *solver, const fs_step *step, double tolerance, int count,
                             fs_load loads[], fs_error *error)
{
    for (int c = 0; c < count; c++)
        if (loads[c].aim == 0 || (solver->aim > 0 && solver->aim < loads[c].aim))
            loads[c].aim = solver->aim;
    const fs_status status = fs_solve_loads(solver->linear, tolerance, count, loads, error);
    return fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error);
}

fs_status fs_solver_solve_loads(fs_solver *solver, const fs_step *step, int count, fs_load loads[],
                                fs_error *error)
{
    FS_TRY(fs_solver_solve_to(solver, step, step->solver_tolerance, count, loads, error));
    const fs_physics_wording *wording = &solver->physics->wording;
    for (int c = 0; c < count; c++)
        if (loads[c].error > step->solver_tolerance)
            fs_warn(solver->warnings, (fs_location){step->model->path},
                    "rounding the exact %s to 16 digits leaves an error of %.1e in the %s, "
                    "a little above solver_tolerance",
                    wording->unknowns, loads[c].error, wording->gradients);
    return FS_OK;
}

void fs_solver_multiply_elements(const fs_solver *solver, size_t size, const double *x, double *y)
{
    fs_elements_multiply(solver->matrix.set_count, solver->matrix.sets, x, y);
    if (solver->cluster)
        solver->cluster->distribution.sum(solver->cluster->distribution.context, y, size);
    fs_combine(size, y, 1 / solver->matrix.scale, y, 0, y);
}

bool fs_solver_has_factored(const fs_solver *solver)
{
    return strcmp(fs_linear_solver_report(solver->linear).method, "cg") != 0;
}

static const char *stall_remedy(const fs_solver *solver)
{
    if (solver->cluster && !fs_solver_has_factored(solver))
        return "So can PETSc's options, if you gave any. Ease one of them, or use --solver direct.";
    return solver->cluster || solver->choice != FS_SOLVER_ITERATIVE || !FESOLVE_DIRECT
               ? "Ease one of them, or raise solver_tolerance."
               : "Use --solver auto, which can fall back on the direct solver.";
}

static void explain_stall(const fs_solver *solver, const fs_step *step, double reached,
                          fs_error *error)
{
    fs_error_set(error, (fs_location){step->model->path},
                 "the solver stalled short of the tolerance %g", step->solver_tolerance);
    if (reached < 1)
        fs_error_append(error, ", at an error of %.1e", reached);
    fs_error_append(error, "\n%s do this. %s", solver->physics->wording.stall_causes,
                    stall_remedy(solver));
}

fs_status fs_solver_explain(const fs_solver *solver, const fs_step *step, fs_status status,
                            fs_error *error)
{
    if (status == FS_OK)
        return FS_OK;
    const fs_physics_wording *wording = &solver->physics->wording;
    const fs_failure failure = fs_linear_solver_failure(solver->linear);
    const fs_location where = {step->model->path};
    const fs_error plain = *error;
    switch (failure.cause) {
    case FS_OUT_OF_RANGE:
        return wording->reject_magnitudes(step->model, error);
    case FS_STALLED:
        explain_stall(solver, step, failure.error, error);
        break;
    case FS_LOST_IN_ROUNDING:
        fs_error_set(
            error, where,
            "%s that rounding leaves an error of %.1e, above the tolerance %g\n%s, or raise "
            "solver_tolerance.",
            wording->rounding_cause, failure.error, step->solver_tolerance,
            wording->rounding_remedy);
        break;
    case FS_LOOSE_UNKNOWN:
        wording->explain_loose(step, failure.unknown, error);
        break;
    case FS_NOT_DEFINITE:
        fs_error_set(error, where, "%s", wording->not_positive_definite);
        break;
    case FS_FACTOR_TOO_LARGE:
        fs_error_set(error, where, "%s", plain.message);
        break;
    case FS_UNSTABLE:
    case FS_OTHER_CAUSE:
        break;
    }
    return status;
}

void fs_solver_release(fs_solver *solver)
{
    if (!solver->physics)
        return;
    fs_linear_solver_free(solver->linear);
    fs_device_listen(solver->device, (fs_listener){0});
    fs_pool_release(&solver->pool);
    solver->linear = NULL;
    solver->physics = NULL;
}
