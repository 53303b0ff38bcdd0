// Runs the method that is predicted to be cheapest, and moves on to a more robust one when it
// proves slow or stalls. Each starts from the solution that the last one left.
#include "solver/equilibrium.h"

#include "solver/system/corner_level.h"
#include "solver/system/direct.h"
#include "solver/system/strategy.h"
#include "sparse/cpu/open.h"
#include "sparse/iterative.h"
#include "sparse/multigrid.h"

#include <omp.h>
#include <string.h>

typedef struct {
    fs_static_system system;
    fs_backend *backend;
    fs_progress *progress;
    fs_warnings *warnings;

    fs_strategy strategy;
    fs_method method, next_method;
    bool tried_ordering;
    fs_cholesky *corner_factor;
    fs_device *cpu, *device;
    size_t gpu_bytes;
    int thread_count;
    int earlier_iterations; // of the methods before this one
} solve;

// The driver has threads of its own. OpenMP's spin at barriers, so one that shares its core with
// the driver holds up them all.
static void use_gpu(solve *s, bool on_gpu)
{
    s->strategy.on_gpu = on_gpu;
    const bool crowded = on_gpu && s->thread_count >= FS_MAX(omp_get_num_procs(), 4);
    omp_set_num_threads(s->thread_count - crowded);
}

static fs_status order_corners(solve *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_corner_level corners;
    FS_TRY(fs_corner_level_create(&scratch, &s->system.stiffness, &corners, error));
    return fs_cholesky_analyse(&corners.matrix, &s->corner_factor, &s->strategy.corner_cost, error);
}

static void choose_next_method(solve *s, double remaining_iterations)
{
    // If ordering fails, the methods that need it are not on offer.
    if (!s->tried_ordering && fs_worth_ordering(&s->strategy, remaining_iterations)) {
        fs_error ignored;
        s->tried_ordering = true;
        s->strategy.knows_corner_cost = order_corners(s, &ignored) == FS_OK;
    }
    s->next_method = fs_next_method(&s->strategy, s->method, remaining_iterations);
}

static bool go_on(void *context, int iterations, double error)
{
    solve *s = context;
    fs_progress_iterate(s->progress, s->earlier_iterations + iterations, error);
    choose_next_method(
        s, fs_remaining_iterations(iterations, error, s->system.model->solver_tolerance));
    return s->next_method == s->method;
}

static fs_status build_multigrid(fs_pool *pool, solve *s, fs_matrix *stiffness,
                                 fs_multigrid *multigrid, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_corner_level corners;
    fs_progress_begin(s->progress, FS_PHASE_ASSEMBLE);
    FS_TRY(fs_stiffness_in_float(pool, &s->system.stiffness, stiffness, error));
    FS_TRY(fs_corner_level_create(&scratch, &s->system.stiffness, &corners, error));

    fs_progress_begin(s->progress, FS_PHASE_SETUP);
    if (corners.interpolation.values)
        FS_TRY(fs_multigrid_add_level(pool, multigrid, stiffness, s->system.diagonal,
                                      &corners.interpolation, error));
    if (s->method == FS_AGGREGATION)
        return fs_multigrid_end_by_aggregation(pool, multigrid, &corners.matrix,
                                               &corners.rigid_modes, error);
    FS_TRY(fs_cholesky_factor(s->corner_factor, false, error));
    return fs_multigrid_end_exactly(pool, multigrid, s->corner_factor, error);
}

static fs_status iterate_on_device(solve *s, fs_matrix *stiffness, fs_multigrid *multigrid,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_iteration iteration = {.device = s->device, .go_on = go_on, .context = s};
    FS_TRY(fs_cg_create(&scratch, stiffness, fs_multigrid_preconditioner(multigrid), &iteration.cg,
                        error));
    const fs_corrector corrector = fs_iterative_corrector(&iteration);
    const fs_status status = fs_static_system_refine(&s->system, &corrector, error);
    s->gpu_bytes = FS_MAX(s->gpu_bytes, fs_device_bytes(s->device));
    fs_device_forget(s->device);
    s->earlier_iterations += iteration.iterations;
    return status;
}

static fs_status choose_device(solve *s, fs_error *error)
{
    s->device = s->cpu;
    if (!s->strategy.on_gpu)
        return FS_OK;
    fs_device *gpu = NULL;
    const fs_status status = fs_backend_gpu(s->backend, &gpu, error);
    use_gpu(s, status == FS_OK);
    s->device = gpu ? gpu : s->cpu;
    return s->backend->choice == FS_BACKEND_GL ? status : FS_OK;
}

static fs_status iterate(solve *s, fs_error *error)
{
    FS_SCRATCH(pool);
    s->device = s->cpu;
    fs_matrix stiffness;
    fs_multigrid *multigrid = FS_NEW(&pool, fs_multigrid, 1);
    FS_CHECK_MEMORY(&pool, error);
    FS_TRY(build_multigrid(&pool, s, &stiffness, multigrid, error));
    FS_TRY(choose_device(s, error));
    fs_progress_begin(s->progress, FS_PHASE_SOLVE);
    return iterate_on_device(s, &stiffness, multigrid, error);
}

// Runs s->method and chooses the next, if the solution has not converged.
static fs_status run_method(solve *s, fs_error *error)
{
    s->next_method = s->method;
    if (s->method == FS_WHOLE_FACTOR) {
        s->device = s->cpu;
        use_gpu(s, false);
        s->next_method = FS_NO_METHOD;
        return fs_solve_directly(&s->system, s->progress, error);
    }

    const fs_status status = iterate(s, error);
    if (status == FS_MACHINE_FAILED && s->device != s->cpu &&
        s->backend->choice == FS_BACKEND_AUTO) {
        fs_warn(s->warnings, (fs_location){0}, "the CPU took over from the GPU: %.*s",
                (int)strcspn(error->message, "\n"), error->message);
        fs_backend_release(s->backend);
        use_gpu(s, false);
        s->device = s->cpu;
        return FS_OK;
    }
    // A coarse level that cannot be factored is one more way to stall.
    if (status != FS_OK && status != FS_NO_ANSWER)
        return status;
    const fs_refinement *reached = &s->system.refinement;
    if (!reached->converged && !reached->lost_in_rounding && s->next_method == s->method)
        choose_next_method(s, INFINITY);
    return FS_OK;
}

static fs_status report_rounding(const solve *s, fs_error *error)
{
    const fs_model *model = s->system.model;
    fs_error_set(
        error, (fs_location){model->path},
        "the part moves so much more than it strains that rounding leaves an error of %.1e, "
        "above the tolerance %g\nRemove a rigid motion from the supports, stiffen very soft "
        "or slender pieces, or raise solver_tolerance.",
        s->system.refinement.error, model->solver_tolerance);
    return FS_NO_ANSWER;
}

static fs_status report_stall(const solve *s, fs_error *error)
{
    const fs_model *model = s->system.model;
    fs_error_set(error, (fs_location){model->path}, "the solver stalled short of the tolerance %g",
                 model->solver_tolerance);
    if (s->system.refinement.error < 1)
        fs_error_append(error, ", at an error of %.1e", s->system.refinement.error);
    fs_error_append(
        error,
        "\nVery slender or soft pieces, a Poisson's ratio near 0.5 and flat elements do this. %s",
        s->strategy.may_factor_whole || !FESOLVE_DIRECT
            ? "Ease one of them, or raise solver_tolerance."
            : "Use --solver auto, which can fall back on the direct solver.");
    return FS_NO_ANSWER;
}

static fs_status run_methods(fs_pool *pool, fs_pool *scratch, const fs_model *model, solve *s,
                             fs_equilibrium *equilibrium, fs_error *error)
{
    FS_TRY(fs_cpu_open(&s->cpu, error));
    fs_progress_begin(s->progress, FS_PHASE_ASSEMBLE);
    FS_TRY(fs_static_system_create(scratch, model, &s->system, error));
    s->device = s->cpu;
    while (!s->system.refinement.converged) {
        if (s->system.refinement.lost_in_rounding)
            return report_rounding(s, error);
        if (s->next_method == FS_NO_METHOD)
            return report_stall(s, error);
        s->method = s->next_method;
        FS_TRY(run_method(s, error));
    }

    if (s->system.refinement.error > model->solver_tolerance)
        fs_warn(
            s->warnings, (fs_location){model->path},
            "rounding the exact displacements to 16 digits leaves an error of %.1e in the strains, "
            "a little above solver_tolerance",
            s->system.refinement.error);

    const fs_index node_count = model->mesh->node_count;
    *equilibrium =
        (fs_equilibrium){FS_NEW(pool, fs_vector3, node_count),
                         FS_NEW(pool, fs_vector3, node_count),
                         .iterations = s->earlier_iterations,
                         .backend = s->device == s->cpu ? "cpu" : "gl",
                         .device = fs_format(pool, "%s", fs_device_name(s->device)),
                         .gpu_bytes = s->gpu_bytes,
                         .solver = s->method == FS_WHOLE_FACTOR ? "direct" : "iterative"};
    FS_CHECK_MEMORY(pool, error);
    return fs_static_system_extract(&s->system, equilibrium, error);
}

fs_status fs_solve_equilibrium(fs_pool *pool, const fs_model *model, fs_solver_choice choice,
                               fs_backend *backend, fs_progress *progress,
                               fs_equilibrium *equilibrium, fs_warnings *warnings, fs_error *error)
{
    const size_t unknowns = 3 * (size_t)model->mesh->node_count;
    solve s = {.backend = backend,
               .progress = progress,
               .warnings = warnings,
               .thread_count = omp_get_max_threads(),
               .strategy = {model->mesh,
                            .may_factor_whole = FESOLVE_DIRECT && choice != FS_SOLVER_ITERATIVE}};
    use_gpu(&s, choice != FS_SOLVER_DIRECT && fs_backend_wants_gpu(backend, unknowns));
    // Whoever demands OpenGL wants to see it run.
    s.next_method = choice == FS_SOLVER_DIRECT         ? FS_WHOLE_FACTOR
                    : backend->choice == FS_BACKEND_GL ? FS_AGGREGATION
                                                       : fs_first_method(&s.strategy);

    FS_SCRATCH(scratch);
    const fs_status status = run_methods(pool, &scratch, model, &s, equilibrium, error);
    use_gpu(&s, false);
    fs_cholesky_release(s.corner_factor);
    fs_device_close(s.cpu);
    return status;
}

fs_status fs_solver_solve(fs_solver *solver, fs_pool *pool, const fs_model *model,
                          fs_equilibrium *equilibrium, fs_error *error)
{
    return fs_solve_equilibrium(pool, model, solver->choice, solver->backend, solver->progress,
                                equilibrium, solver->warnings, error);
}

void fs_solver_release(fs_solver *solver)
{
    solver->setup = NULL;
}
