#include "solver/equilibrium.h"

#include "solver/system/setup.h"

#include <omp.h>
#include <stdlib.h>

// Below this many nodes each, further threads only wait for each other.
enum { NODES_PER_THREAD = 1500 };

static fs_status report_rounding(const fs_static_system *system, fs_error *error)
{
    const fs_model *model = system->model;
    fs_error_set(
        error, (fs_location){model->path},
        "the part moves so much more than it strains that rounding leaves an error of %.1e, "
        "above the tolerance %g\nRemove a rigid motion from the supports, stiffen very soft "
        "or slender pieces, or raise solver_tolerance.",
        system->refinement.error, model->solver_tolerance);
    return FS_NO_ANSWER;
}

static fs_status report_stall(const fs_static_system *system, bool may_factor_whole,
                              fs_error *error)
{
    const fs_model *model = system->model;
    fs_error_set(error, (fs_location){model->path}, "the solver stalled short of the tolerance %g",
                 model->solver_tolerance);
    if (system->refinement.error < 1)
        fs_error_append(error, ", at an error of %.1e", system->refinement.error);
    fs_error_append(
        error,
        "\nVery slender or soft pieces, a Poisson's ratio near 0.5 and flat elements do this. %s",
        may_factor_whole || !FESOLVE_DIRECT
            ? "Ease one of them, or raise solver_tolerance."
            : "Use --solver auto, which can fall back on the direct solver.");
    return FS_NO_ANSWER;
}

static fs_status converge(fs_setup *setup, fs_static_system *system, fs_error *error)
{
    const fs_model *model = system->model;
    while (!system->refinement.converged) {
        if (system->refinement.lost_in_rounding)
            return report_rounding(system, error);
        if (setup->next_method == FS_NO_METHOD)
            return report_stall(system, setup->strategy.may_factor_whole, error);
        FS_TRY(fs_setup_run(setup, system, error));
    }
    if (system->refinement.error > model->solver_tolerance)
        fs_warn(
            setup->solver->warnings, (fs_location){model->path},
            "rounding the exact displacements to 16 digits leaves an error of %.1e in the strains, "
            "a little above solver_tolerance",
            system->refinement.error);
    return FS_OK;
}

static fs_status solve(fs_solver *solver, fs_pool *pool, const fs_model *model,
                       fs_equilibrium *equilibrium, fs_error *error)
{
    if (solver->setup && !fs_setup_serves(solver->setup, model))
        fs_solver_release(solver);
    if (!solver->setup) {
        solver->setup = calloc(1, sizeof *solver->setup);
        if (!solver->setup)
            return FS_OUT_OF_MEMORY(error);
        FS_TRY(fs_setup_create(solver, model, solver->setup, error));
    }
    fs_setup *setup = solver->setup;

    fs_setup_begin_case(setup);

    FS_SCRATCH(scratch);
    fs_static_system system;
    FS_TRY(fs_static_system_create(pool, &scratch, &setup->matrix, model, &system, error));
    FS_TRY(converge(setup, &system, error));
    *equilibrium =
        (fs_equilibrium){.iterations = setup->iterations,
                         .backend = setup->device == setup->cpu ? "cpu" : "gl",
                         .device = fs_format(pool, "%s", fs_device_name(setup->device)),
                         .gpu_bytes = fs_device_bytes(setup->device),
                         .solver = setup->method == FS_WHOLE_FACTOR ? "direct" : "iterative"};
    FS_CHECK_MEMORY(pool, error);
    return fs_static_system_extract(&system, equilibrium, error);
}

fs_status fs_solver_solve(fs_solver *solver, fs_pool *pool, const fs_model *model,
                          fs_equilibrium *equilibrium, fs_error *error)
{
    const int threads = omp_get_max_threads();
    omp_set_num_threads(FS_MIN(threads, 1 + model->mesh->node_count / NODES_PER_THREAD));
    const fs_status status = solve(solver, pool, model, equilibrium, error);
    if (status != FS_OK)
        fs_solver_release(solver);
    omp_set_num_threads(threads);
    return status;
}

void fs_solver_release(fs_solver *solver)
{
    if (solver->setup)
        fs_setup_release(solver->setup);
    free(solver->setup);
    solver->setup = NULL;
}

fs_status fs_solve_equilibrium(fs_pool *pool, const fs_model *model, fs_solver_choice choice,
                               fs_backend *backend, fs_progress *progress,
                               fs_equilibrium *equilibrium, fs_warnings *warnings, fs_error *error)
{
    fs_solver solver = {choice, backend, progress, warnings};
    const fs_status status = fs_solver_solve(&solver, pool, model, equilibrium, error);
    fs_solver_release(&solver);
    return status;
}
