#include "sparse/multigrid/setup.h"

#include "sparse/core/conditions.h"
#include "sparse/core/device.h"
#include "sparse/core/distributed.h"
#include "sparse/core/sharing.h"
#include "sparse/cpu/open.h"
#include "sparse/krylov/bicgstab.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

// Below this many nodes each, further threads only wait for each other.
enum { NODES_PER_THREAD = 1500 };

static int threads_for(fs_index node_count)
{
    return FS_MIN(omp_get_max_threads(), 1 + node_count / NODES_PER_THREAD);
}

// The driver has threads of its own. OpenMP's spin at barriers, so one that shares its core with
// the driver holds up them all.
static int beside_driver(int threads, bool on_gpu)
{
    return threads - (on_gpu && threads >= FS_MAX(omp_get_num_procs(), 4));
}

static void use_gpu(fs_linear_solver *s, bool on_gpu)
{
    s->strategy.on_gpu = on_gpu;
    omp_set_num_threads(beside_driver(s->thread_count, on_gpu));
}

// An unknown of a scalar field counts for a third: its blocks are smaller, its iterations fewer.
size_t fs_setup_unknowns(fs_index node_count, int width)
{
    return (size_t)FS_MAX(node_count, 0) * width * width / 3;
}

static bool start_gpu(fs_device *device, fs_solver_choice choice, size_t unknowns)
{
    return choice != FS_SOLVER_DIRECT && fs_backend_wants_gpu(&device->backend, unknowns);
}

int fs_device_expect(fs_device *device, fs_solver_choice solver, int32_t node_count, int width)
{
    return beside_driver(threads_for(FS_MAX(node_count, 0)),
                         start_gpu(device, solver, fs_setup_unknowns(node_count, width)));
}

fs_method fs_setup_first_method(const fs_linear_solver *s)
{
    if (s->choice == FS_SOLVER_DIRECT)
        return FS_WHOLE_FACTOR;
    // Whoever demands OpenGL wants to see it run.
    return s->wants_gpu ? FS_AGGREGATION : fs_first_method(&s->strategy);
}

fs_status fs_setup_begin(fs_device *device, fs_solver_choice choice, fs_operator_size size,
                         size_t unknowns, fs_index size_in_nodes, fs_linear_solver **solver,
                         fs_error *error)
{
    fs_linear_solver *s = *solver = calloc(1, sizeof *s);
    if (!s)
        return FS_OUT_OF_MEMORY(error);
    s->owner = device;
    s->choice = choice;
    s->size_in_nodes = size_in_nodes;
    s->wants_gpu = start_gpu(device, choice, unknowns);
    s->strategy = (fs_strategy){
        size, s->wants_gpu, .may_factor_whole = FESOLVE_DIRECT && choice != FS_SOLVER_ITERATIVE};
    s->method = FS_NO_METHOD;
    s->next_method = fs_setup_first_method(s);
    FS_TRY(fs_cpu_open(&s->cpu, error));
    s->device = s->cpu;
    return FS_OK;
}

int fs_setup_enter(fs_linear_solver *s)
{
    const int threads = omp_get_max_threads();
    s->thread_count = threads_for(s->size_in_nodes);
    s->failure = (fs_failure){.error = INFINITY};
    use_gpu(s, s->strategy.on_gpu);
    return threads;
}

fs_status fs_setup_leave(int threads, fs_status status)
{
    omp_set_num_threads(threads);
    return status;
}

static void begin_stage(const fs_linear_solver *s, fs_stage stage)
{
    fs_device_progress(s->owner, stage, 0, 0);
}

void fs_setup_begin_case(fs_linear_solver *solver)
{
    fs_setup_begin_loads(solver);
    solver->iterations = 0;
    solver->error = 0;
    if (solver->method != FS_NO_METHOD) {
        solver->next_method = solver->method;
        begin_stage(solver, FS_SOLVING);
    }
}

void fs_setup_begin_loads(fs_linear_solver *solver)
{
    solver->iterations += solver->iteration.iterations;
    solver->iteration.iterations = 0;
    fs_iteration_forget_directions(&solver->iteration);
}

static fs_status order_corners(fs_linear_solver *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_coarse_level corners;
    fs_backend_wait(&s->owner->backend);
    FS_TRY(s->matrix->on_corners(&scratch, s->matrix, &corners, error));
    s->strategy.size.corner_count = corners.matrix.pattern.count;
    fs_factor_cost *cost = &s->strategy.corner_cost;
    FS_TRY(fs_cholesky_analyse(&corners.matrix, &s->corner_factor, cost, error));
    if (s->matrix->equations.is_general) // L and U
        *cost = (fs_factor_cost){2 * cost->operations, 2 * cost->entries};
    return FS_OK;
}

static void choose_next_method(fs_linear_solver *s, double remaining_iterations)
{
    // If ordering fails, the methods that need it are not on offer.
    const bool may_factor = s->strategy.may_factor_whole || !s->stored;
    if (may_factor && !s->tried_ordering && fs_worth_ordering(&s->strategy, remaining_iterations)) {
        fs_error ignored;
        s->tried_ordering = true;
        const fs_status status = order_corners(s, &ignored);
        s->strategy.knows_corner_cost = status == FS_OK;
        s->ordering_lacked_memory = status == FS_MACHINE_FAILED;
    }
    s->next_method = fs_next_method(&s->strategy, s->method, remaining_iterations);
}

static bool report_iteration(void *context, int iterations, double error)
{
    const fs_linear_solver *s = context;
    if (!s->task->reports_progress)
        fs_device_progress(s->owner, FS_SOLVING, s->iterations + iterations, error);
    return true;
}

static bool go_on(void *context, int iterations, double error)
{
    fs_linear_solver *s = context;
    report_iteration(s, iterations, error);
    choose_next_method(s, fs_remaining_iterations(iterations, error, s->task->tolerance));
    return s->next_method == s->method;
}

static fs_status build_multigrid(fs_pool *pool, fs_linear_solver *s, fs_matrix *matrix,
                                 fs_multigrid *multigrid, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_coarse_level corners;
    if (s->method == FS_EXACT_CORNERS && !s->corner_factor) { // the values have changed
        s->tried_ordering = true;
        FS_TRY(order_corners(s, error));
        s->strategy.knows_corner_cost = true;
    }
    FS_TRY(s->matrix->on_corners(&scratch, s->matrix, &corners, error));

    begin_stage(s, FS_SETTING_UP);
    if (corners.interpolation.values)
        FS_TRY(fs_multigrid_add_level(pool, multigrid, matrix, s->matrix->diagonal,
                                      &corners.interpolation, error));
    if (s->method == FS_AGGREGATION) {
        FS_TRY(fs_multigrid_add_stored_level(pool, &scratch, multigrid, &corners, error));
        return fs_multigrid_end_by_aggregation(pool, multigrid, &corners.matrix,
                                               &corners.near_null_space, error);
    }
    FS_TRY(fs_cholesky_factor(s->corner_factor, false, error));
    return fs_multigrid_end_exactly(pool, multigrid, s->corner_factor, error);
}

static fs_status choose_device(fs_linear_solver *s, fs_error *error)
{
    if (!s->strategy.on_gpu)
        return FS_OK;
    fs_device *gpu = NULL;
    const fs_status status = fs_backend_gpu(&s->owner->backend, &gpu, error);
    const bool is_demanded = s->owner->backend.choice == FS_BACKEND_GL;
    use_gpu(s, gpu || is_demanded);
    if (gpu) {
        s->device = gpu;
        s->strategy.gpu_speed_up = gpu->speed_up;
        memcpy(s->gpu_name, gpu->name, sizeof s->gpu_name);
        gpu->shader_listener = s->owner->shader_listener;
        s->owner->backend.user_count++;
    }
    return is_demanded ? status : FS_OK;
}

// Multigrid on a stored matrix has its own copy, or one of its symmetric part.
static fs_status share_rows(fs_linear_solver *s, fs_multigrid *multigrid, fs_error *error)
{
    fs_matrix *matrix = s->iteration.matrix, *finest = &multigrid->levels[0].matrix;
    FS_TRY(fs_matrix_share(&s->method_pool, s->device, matrix, &s->cpu_share, error));
    if (multigrid->level_count == 0 || finest == matrix)
        return FS_OK;
    return fs_matrix_share(&s->method_pool, s->device, finest, &s->cpu_share, error);
}

static fs_status prepare_iteration(fs_linear_solver *s, fs_error *error)
{
    fs_pool *pool = &s->method_pool;
    begin_stage(s, FS_ASSEMBLING);
    fs_multigrid *multigrid = s->multigrid = FS_NEW(pool, fs_multigrid, 1);
    fs_matrix *matrix = NULL, *inverse_diagonal = FS_NEW(pool, fs_matrix, 1);
    FS_CHECK_MEMORY(pool, error);
    if (!s->stored)
        FS_TRY(s->matrix->in_float(pool, s->matrix, &matrix, error));
    FS_TRY(s->method == FS_JACOBI
               ? fs_matrix_from_inverses(pool, s->strategy.size.node_count,
                                         s->strategy.size.unknowns_per_node, s->matrix->diagonal,
                                         inverse_diagonal, error)
               : build_multigrid(pool, s, matrix, multigrid, error));
    if (!matrix && multigrid->level_count > 0 && !s->matrix->equations.is_general)
        matrix = &multigrid->levels[0].matrix;
    if (!matrix)
        FS_TRY(s->matrix->in_float(pool, s->matrix, &matrix, error));
    fs_preconditioner preconditioner = s->method == FS_JACOBI
                                           ? fs_jacobi_preconditioner(inverse_diagonal)
                                           : fs_multigrid_preconditioner(multigrid);
    FS_TRY(fs_precondition_under_conditions(pool, s->matrix->equations.conditions, &preconditioner,
                                            error));
    FS_TRY(choose_device(s, error));
    s->iteration =
        (fs_iteration){pool, matrix, preconditioner, s->device, .go_on = go_on, .context = s};
    return s->cpu_share != 0 ? share_rows(s, multigrid, error) : FS_OK;
}

// The device may hold other operands, which stay.
static void drop_iteration(fs_linear_solver *s)
{
    if (s->device != s->cpu)
        s->owner->backend.user_count--;
    if (s->device) {
        fs_device_drop(s->device, &s->method_pool);
        fs_device_drop(s->device, &s->pool);
    }
    s->device = s->cpu;
    s->iteration = (fs_iteration){0};
    s->has_old_values = false;
    s->distributed_responses = NULL;
    fs_pool_release(&s->method_pool);
}

// The levels are formed anew on the old aggregates, and their values go into the old arrays. If the
// caller's assembly has changed its pattern, the iteration is dropped.
static fs_status refresh_iteration(fs_linear_solver *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    begin_stage(s, FS_ASSEMBLING);
    fs_multigrid *fresh = FS_NEW(&scratch, fs_multigrid, 1);
    fs_matrix *matrix = NULL;
    FS_CHECK_MEMORY(&scratch, error);
    for (int depth = 0; depth < s->multigrid->level_count; depth++)
        fresh->levels[depth].aggregates = s->multigrid->levels[depth].aggregates;
    FS_TRY(s->matrix->in_float(&scratch, s->matrix, &matrix, error));
    FS_TRY(build_multigrid(&scratch, s, matrix, fresh, error));
    s->has_old_values = false;
    fs_iteration_forget_matrix(&s->iteration);
    fs_forget_responses(s->matrix->equations.conditions, s->iteration.preconditioner);
    if (!fs_matrix_take_values(s->device, s->iteration.matrix, matrix) ||
        !fs_multigrid_take_values(s->device, s->multigrid, fresh))
        drop_iteration(s);
    return FS_OK;
}

static fs_status run_task(fs_linear_solver *s, fs_corrector corrector, bool *stalled,
                          fs_error *error)
{
    begin_stage(s, FS_SOLVING);
    const fs_status status = s->task->run(s->task->context, &corrector, stalled, error);
    s->iterations += s->iteration.iterations;
    s->iteration.iterations = 0;
    return status;
}

static fs_status iterate(fs_linear_solver *s, bool *stalled, fs_error *error)
{
    if (s->has_old_values)
        FS_TRY(refresh_iteration(s, error));
    if (!s->iteration.matrix) {
        drop_iteration(s); // of a try that failed
        FS_TRY(prepare_iteration(s, error));
    }
    const fs_status status =
        run_task(s,
                 s->matrix->equations.is_general ? fs_bicgstab_corrector(&s->iteration)
                                                 : fs_iterative_corrector(&s->iteration),
                 stalled, error);
    fs_error reported; // the device is rid of its failure
    if (status == FS_MACHINE_FAILED)
        fs_device_finish(s->device, &reported);
    return status;
}

// The last solver to leave a GPU that has failed closes it.
static void take_over(fs_linear_solver *s, const fs_error *cause)
{
    const fs_listener *listener = &s->owner->listener;
    fs_error warning;
    fs_error_set(&warning, (fs_location){0}, "the CPU took over from the GPU: %.*s",
                 (int)strcspn(cause->message, "\n"), cause->message);
    if (listener->warning)
        listener->warning(listener->context, warning.message);
    drop_iteration(s);
    if (s->owner->backend.user_count == 0)
        fs_backend_release(&s->owner->backend);
    s->wants_gpu = false;
    use_gpu(s, false);
}

fs_status fs_setup_run(fs_linear_solver *s, const fs_solver_task *task, fs_error *error)
{
    if (s->next_method != s->method)
        drop_iteration(s);
    s->method = s->next_method;
    s->task = task;
    bool stalled = true;
    if (s->method == FS_WHOLE_FACTOR) {
        use_gpu(s, false);
        s->next_method = FS_NO_METHOD;
        if (!s->whole_factor.equations) {
            fs_factored_release(&s->whole_factor); // of a try that failed
            s->whole_factor.distribution = s->distribution;
            fs_backend_wait(&s->owner->backend);
            FS_TRY(fs_factor_whole(s->matrix, s->strategy.size, s->owner, &s->whole_factor,
                                   &s->failure, error));
        }
        return run_task(s, fs_direct_corrector(&s->whole_factor), &stalled, error);
    }
    if (s->method == FS_DISTRIBUTED) {
        s->next_method = s->choice == FS_SOLVER_AUTO ? FS_WHOLE_FACTOR : FS_NO_METHOD;
        s->iteration.pool = &s->method_pool;
        s->iteration.go_on = report_iteration;
        s->iteration.context = s;
        fs_distributed_iteration distributed = {s->distribution, &s->matrix->equations,
                                                &s->iteration, &s->distributed_responses};
        return run_task(s, fs_distributed_corrector(&distributed), &stalled, error);
    }

    const fs_status status = iterate(s, &stalled, error);
    if (status == FS_MACHINE_FAILED && s->device != s->cpu &&
        s->owner->backend.choice == FS_BACKEND_AUTO) {
        take_over(s, error);
        return FS_OK;
    }
    // A coarse level that cannot be factored is one more way to stall.
    if (status != FS_OK && (status != FS_NO_ANSWER || task->may_be_indefinite))
        return status;
    if (stalled && s->next_method == s->method)
        choose_next_method(s, INFINITY);
    return s->next_method == FS_NO_METHOD && s->ordering_lacked_memory ? FS_OUT_OF_MEMORY(error)
                                                                       : FS_OK;
}

void fs_setup_restart(fs_linear_solver *s, fs_method first)
{
    drop_iteration(s);
    fs_cholesky_release(s->corner_factor);
    fs_factored_release(&s->whole_factor);
    s->corner_factor = NULL;
    s->tried_ordering = s->strategy.knows_corner_cost = false;
    s->method = FS_NO_METHOD;
    s->next_method = first;
}

// A method that has proved the better one stays, but factors are made anew.
void fs_setup_refresh(fs_linear_solver *s)
{
    const bool keeps_levels = s->method == FS_AGGREGATION && s->iteration.matrix;
    if (!keeps_levels)
        drop_iteration(s);
    s->has_old_values = keeps_levels;
    fs_cholesky_release(s->corner_factor);
    fs_factored_release(&s->whole_factor);
    s->corner_factor = NULL;
    s->tried_ordering = s->strategy.knows_corner_cost = false;
}

fs_solve_report fs_linear_solver_report(const fs_linear_solver *s)
{
    static const char *const METHODS[2][2] = {{"cg", "bicgstab"}, {"cholesky", "lu"}};
    const bool direct = s->method == FS_WHOLE_FACTOR, on_cpu = s->device == s->cpu;
    return (fs_solve_report){s->iterations,
                             s->error,
                             METHODS[direct][s->matrix && s->matrix->equations.is_general],
                             direct                   ? "none"
                             : s->method == FS_JACOBI ? "jacobi"
                                                      : "multigrid",
                             on_cpu ? "cpu" : "gl",
                             on_cpu ? fs_device_name(s->cpu) : s->gpu_name,
                             fs_device_bytes(s->device),
                             on_cpu ? 0 : s->cpu_share,
                             s->strategy.size.unknowns_per_node};
}

fs_failure fs_linear_solver_failure(const fs_linear_solver *s)
{
    return s ? s->failure : (fs_failure){.error = INFINITY};
}

void fs_linear_solver_free(fs_linear_solver *s)
{
    if (!s)
        return;
    fs_setup_restart(s, FS_NO_METHOD);
    fs_device_close(s->cpu);
    fs_pool_release(&s->pool);
    free(s);
}
