// The linear solver for a caller's matrix, of which nothing is known beforehand.
//
// A matrix that may be positive definite is first taken for one, and for a general one if that
// fails. A trial solve with a random load shows whether it is singular, which a consistent load
// would hide, and how much it magnifies rounding.
#include "base/numeric/noise.h"
#include "sparse/core/csr.h"
#include "sparse/core/device.h"
#include "sparse/core/stored_operator.h"
#include "sparse/multigrid/setup.h"

#include <float.h>
#include <math.h>

static const double USUAL_TOLERANCE = 1e-6, ROUGH_TOLERANCE = 1e-2;

// A random load has a part of about 0.6 that a singular matrix cannot balance. It is less than
// TRIAL_RESIDUAL for one matrix in 7000.
static const double TRIAL_RESIDUAL = 1e-4, TRIAL_TOLERANCE = 1e-3;
enum { MOST_ROUNDS = 6 };

// The load's part along the softest motion may be this many times less than usual.
static const double BAD_LUCK = 20;

// As much work as a node of a mesh is, for the number of threads.
enum { ENTRIES_PER_NODE = 30 };

typedef struct fs_stored_system {
    fs_stored_operator matrix;
    fs_solver_options options;
    double *load, *solution, *product; // scaled
    double magnification;              // the largest weighted entry that the random load gave
} stored_system;

static fs_status complete_options(const fs_csr *matrix, fs_solver_options *o, fs_error *error)
{
    FS_TRY(fs_csr_check(matrix, error));
    o->tolerance = o->tolerance == 0 ? USUAL_TOLERANCE : o->tolerance;
    if (matrix->rows != matrix->columns || matrix->rows == 0)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "the matrix has %d rows and %d columns\nGive a square one that is not empty.",
            matrix->rows, matrix->columns);
    o->block_size = o->block_size == 0 ? fs_csr_block_size(matrix) : o->block_size;
    FS_TRY(fs_check_tolerance(o->tolerance, error));
    if (o->block_size < 1 || o->block_size > FS_MAX_WIDTH || matrix->rows % o->block_size != 0)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the block size is %d\nGive one from 1 to %d that divides the %d rows.",
                       o->block_size, FS_MAX_WIDTH, matrix->rows);
    FS_TRY(fs_check_near_null_space(o->near_null_count, (size_t)matrix->rows, o->near_null_space,
                                    error));
    if (o->cpu_share != FS_MEASURED_SHARE && !(o->cpu_share >= 0 && o->cpu_share <= 1))
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the CPU's share of the rows is %g\nGive one from 0 to 1.", o->cpu_share);
    if (o->method == FS_METHOD_AUTO && o->preconditioner == FS_PRECONDITIONER_AUTO)
        return FS_OK;
    if (o->solver == FS_SOLVER_DIRECT)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "the direct solver takes no method or preconditioner\nLeave one of them out.");
    o->solver = FS_SOLVER_ITERATIVE;
    return FS_OK;
}

static fs_status take_as(fs_linear_solver *s, bool general, fs_error *error)
{
    stored_system *system = s->stored;
    const fs_preconditioner_choice asked = system->options.preconditioner;
    FS_TRY(fs_stored_operator_take_as(&s->pool, &system->matrix, general, error));
    s->strategy.on_gpu = s->wants_gpu;
    s->strategy.may_try_jacobi = general && asked == FS_PRECONDITIONER_AUTO;
    const bool jacobi = asked == FS_PRECONDITIONER_JACOBI ||
                        (s->strategy.may_try_jacobi && !fs_suits_multigrid(&system->matrix));
    const fs_method first = fs_setup_first_method(s);
    fs_setup_restart(s, first == FS_AGGREGATION && jacobi ? FS_JACOBI : first);
    return FS_OK;
}

// From a guess of zero.
static fs_status converge(fs_linear_solver *s, const double *load, double *solution,
                          double tolerance, fs_error *error)
{
    const size_t size = s->matrix->equations.size;
    fs_combine(size, solution, 0, load, 0, load);
    fs_refinement refinement = {solution, s->stored->product, load, .error = INFINITY};
    fs_setup_begin_case(s);
    return fs_converge(s, tolerance, 1, &refinement, error);
}

static fs_status explain_failure(const fs_linear_solver *s, bool is_singular, fs_error *error)
{
    if (is_singular || s->method == FS_WHOLE_FACTOR)
        return FS_FAIL(error, FS_NO_ANSWER,
                       "the matrix is singular, or too nearly so for the tolerance %g\n"
                       "Look for unknowns that nothing holds and for equations that repeat others, "
                       "or raise the tolerance.",
                       s->stored->options.tolerance);
    const fs_solve_report last = fs_linear_solver_report(s);
    return FS_FAIL(error, FS_NO_ANSWER,
                   "%s with %s does not converge: the matrix is singular, indefinite or too "
                   "ill-conditioned for it\n%s",
                   last.method, last.preconditioner,
                   !FESOLVE_DIRECT ? "Use a build with the direct solver."
                   : s->strategy.may_factor_whole
                       ? "A factor does not fit the memory. Give a block size and a near-null "
                         "space, or use a larger machine."
                       : "Leave the solver, method and preconditioner on auto, which can fall back "
                         "on a factor.");
}

// Solves for the random load in rounds, each for the residual of those before. Sizes are measured
// as if all rows had norm 1.
static fs_status run_trial(fs_linear_solver *s, bool *is_singular, fs_error *error)
{
    stored_system *system = s->stored;
    fs_system *equations = &system->matrix.base.equations;
    const size_t size = equations->size;
    const double *roots = system->matrix.roots;
    FS_SCRATCH(scratch);
    double *residual = FS_NEW(&scratch, double, size), *step = FS_NEW(&scratch, double, size),
           *sum = FS_NEW(&scratch, double, size), least_root = INFINITY;
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < size; i++) {
        residual[i] = fs_noise(i) * roots[i];
        least_root = FS_MIN(least_root, roots[i]);
    }
    for (int round = 0; round < MOST_ROUNDS; round++) {
        FS_TRY(converge(s, residual, step, TRIAL_TOLERANCE, error));
        double left = 0, moved = 0;
        for (size_t i = 0; i < size; i++) {
            residual[i] -= system->product[i];
            sum[i] += step[i];
            left += residual[i] * residual[i] / (roots[i] * roots[i]);
            moved += sum[i] * sum[i] * roots[i] * roots[i];
        }
        *is_singular = !(DBL_EPSILON * sqrt(moved) < TRIAL_TOLERANCE);
        if (*is_singular)
            break;
        if (sqrt(left) <= TRIAL_RESIDUAL) {
            system->magnification = fs_largest_weighted(size, equations->weights, sum);
            equations->flexibility = BAD_LUCK * system->magnification / least_root;
            return FS_OK;
        }
    }
    return FS_NO_ANSWER;
}

// The error that the residual's rounding leaves, whatever the corrections say. If the trial's bound
// is too large, a solve with such roundings as its load gives a sharper one.
static fs_status find_rounding(fs_linear_solver *s, double *relative, fs_error *error)
{
    const stored_system *system = s->stored;
    const fs_system *equations = &s->matrix->equations;
    const size_t size = equations->size;
    FS_SCRATCH(scratch);
    double *roundings = FS_NEW(&scratch, double, size), *effect = FS_NEW(&scratch, double, size),
           largest = 0;
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for reduction(max : largest)
    for (size_t i = 0; i < size; i++) {
        const double root = system->matrix.roots[i],
                     rounding = 2 * fabs(system->load[i]) + (double)(LDBL_EPSILON / DBL_EPSILON) *
                                                                root * root *
                                                                fabs(system->solution[i]);
        roundings[i] = fs_noise(i) * rounding;
        largest = FS_MAX(largest, rounding / root);
    }
    const double scale =
        DBL_EPSILON / fs_largest_weighted(size, equations->weights, system->solution);
    *relative = scale * largest * system->magnification;
    if (BAD_LUCK * *relative <= system->options.tolerance)
        return FS_OK;
    FS_TRY(converge(s, roundings, effect, ROUGH_TOLERANCE, error));
    *relative = BAD_LUCK * scale * fs_largest_weighted(size, equations->weights, effect);
    return FS_OK;
}

// Where unknowns differ vastly in scale, the large ones can mislead the estimate for the small. A
// fresh solve for the residual alone shows the error, and mends it.
static fs_status confirm(fs_linear_solver *s, int *iterations, double *relative, fs_error *error)
{
    const stored_system *system = s->stored;
    const fs_system *equations = &s->matrix->equations;
    const size_t size = equations->size;
    FS_SCRATCH(scratch);
    double *residual = FS_NEW(&scratch, double, size), *step = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    *relative = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && system->options.tolerance < *relative; round++) {
        equations->multiply(equations->context, system->solution, residual);
        fs_combine(size, residual, 1, system->load, -1, residual);
        fs_drop_rounding(size, system->load, residual);
        FS_TRY(converge(s, residual, step, ROUGH_TOLERANCE, error));
        fs_combine(size, system->solution, 1, system->solution, 1, step);
        *iterations += s->iterations;
        *relative = fs_largest_weighted(size, equations->weights, step) /
                    fs_largest_weighted(size, equations->weights, system->solution);
    }
    return FS_OK;
}

static fs_status run_load(fs_linear_solver *s, bool *is_singular, fs_error *error)
{
    const stored_system *system = s->stored;
    FS_TRY(converge(s, system->load, system->solution, system->options.tolerance, error));
    if (fs_largest_magnitude(s->matrix->equations.size, system->load) == 0)
        return FS_OK;
    int iterations = s->iterations;
    double estimated = s->error, rounding = 0;
    if (!system->matrix.scaling.is_uniform)
        FS_TRY(confirm(s, &iterations, &estimated, error));
    FS_TRY(find_rounding(s, &rounding, error));
    s->iterations = iterations;
    s->error = fmax(estimated, rounding);
    *is_singular = !(s->error <= system->options.tolerance);
    return *is_singular ? FS_NO_ANSWER : FS_OK;
}

typedef fs_status run_function(fs_linear_solver *s, bool *is_singular, fs_error *error);

static fs_status attempt(fs_linear_solver *s, run_function *run, fs_error *error)
{
    bool is_singular = false;
    fs_status status = run(s, &is_singular, error);
    if (status == FS_NO_ANSWER && !is_singular && !s->matrix->equations.is_general &&
        s->stored->options.method == FS_METHOD_AUTO) {
        FS_TRY(take_as(s, true, error));
        status = run(s, &is_singular, error);
    }
    return status == FS_NO_ANSWER ? explain_failure(s, is_singular, error) : status;
}

static fs_status set_up(fs_linear_solver *s, const fs_csr *matrix, const fs_solver_options *options,
                        fs_error *error)
{
    stored_system *system = s->stored = FS_NEW(&s->pool, stored_system, 1);
    FS_CHECK_MEMORY(&s->pool, error);
    *system = (stored_system){.options = *options,
                              .load = FS_NEW(&s->pool, double, matrix->rows),
                              .solution = FS_NEW(&s->pool, double, matrix->rows),
                              .product = FS_NEW(&s->pool, double, matrix->rows)};
    s->cpu_share = options->cpu_share;
    FS_TRY(fs_stored_operator_create(&s->pool, matrix, options, &system->matrix, error));
    s->matrix = &system->matrix.base;

    const bool may_be_definite = system->matrix.scaling.may_be_definite;
    if (options->method == FS_METHOD_CG && !may_be_definite)
        return FS_FAIL(error, FS_NO_ANSWER,
                       "cg needs a symmetric and definite matrix, which this is not\nLeave the "
                       "method on auto.");
    FS_TRY(take_as(s, !may_be_definite || options->method == FS_METHOD_BICGSTAB, error));
    return attempt(s, run_trial, error);
}

fs_status fs_linear_solver_new(fs_device *device, const fs_csr *matrix,
                               const fs_solver_options *options, fs_linear_solver **solver,
                               fs_error *error)
{
    *solver = NULL;
    fs_solver_options complete = options ? *options : (fs_solver_options){0};
    FS_TRY(complete_options(matrix, &complete, error));
    fs_device_submit(device, false);
    FS_TRY(fs_device_status(device, error));
    const fs_index nodes = matrix->rows / complete.block_size,
                   entries = matrix->row_start[matrix->rows];
    // A share of the rows asks for the GPU, whatever the size.
    fs_status status = fs_setup_begin(
        device, complete.solver, (fs_operator_size){nodes, nodes, complete.block_size, entries},
        complete.cpu_share != 0 ? SIZE_MAX : (size_t)matrix->rows, entries / ENTRIES_PER_NODE,
        solver, error);
    if (status == FS_OK) {
        const int threads = fs_setup_enter(*solver);
        status = fs_setup_leave(threads, set_up(*solver, matrix, &complete, error));
    }
    if (status != FS_OK) {
        fs_linear_solver_free(*solver);
        *solver = NULL;
    }
    return status;
}

static fs_status refuse_magnitudes(fs_error *error)
{
    return FS_FAIL(error, FS_BAD_INPUT,
                   "the right-hand side is not finite, or gives numbers too large or small to "
                   "compute with\nCheck its exponents.");
}

static fs_status solve(fs_linear_solver *s, const double *b, double *x, fs_error *error)
{
    const stored_system *system = s->stored;
    const fs_scaling *scaling = &system->matrix.scaling;
    const size_t size = s->matrix->equations.size;
    const double largest = fs_largest_weighted(size, scaling->rows, b);
    const bool is_zero = fs_largest_magnitude(size, b) == 0;
    if (!isnormal(largest) && !is_zero)
        return refuse_magnitudes(error);
    const double unit = is_zero ? 1 : ldexp(1, ilogb(largest));
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        system->load[i] = b[i] * scaling->rows[i] / unit;
    FS_TRY(attempt(s, run_load, error));
    if (!is_zero && !isnormal(fs_largest_weighted(size, scaling->columns, system->solution) * unit))
        return refuse_magnitudes(error);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        x[i] = system->solution[i] * scaling->columns[i] * unit;
    return FS_OK;
}

fs_status fs_linear_solve(fs_linear_solver *solver, const double *b, double *x, fs_error *error)
{
    if (!solver || !b || !x)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the solver, the right-hand side or the solution is NULL");
    if (!solver->stored)
        return FS_FAIL(error, FS_BAD_INPUT, "this is an operator's solver\nUse fs_solve_loads.");
    fs_device_submit(solver->owner, false);
    FS_TRY(fs_device_status(solver->owner, error));
    const int threads = fs_setup_enter(solver);
    return fs_setup_leave(threads, solve(solver, b, x, error));
}
