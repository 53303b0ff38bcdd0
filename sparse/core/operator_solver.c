// The linear solver and the eigensolver for a caller's operator. They work in units, powers of two,
// that keep every square within the range of double.
#include "base/numeric/noise.h"
#include "sparse/core/device.h"
#include "sparse/core/loose.h"
#include "sparse/core/operator.h"
#include "sparse/core/operator_check.h"
#include "sparse/krylov/definiteness.h"
#include "sparse/multigrid/setup.h"

#include <float.h>
#include <math.h>

// Solving more deeply saves hardly a step of the eigensolver.
static const double INNER_ERROR = 0.2;

// A search needs four times as many vectors, and their products with each other.
enum { MOST_EIGENPAIRS = 10000 };

static fs_status take_operator(fs_linear_solver *s, const fs_operator *matrix, fs_error *error)
{
    fs_operator_forms *forms = FS_NEW(&s->pool, fs_operator_forms, 1);
    FS_CHECK_MEMORY(&s->pool, error);
    FS_TRY(fs_operator_forms_create(&s->pool, matrix, s->distribution, forms, &s->failure, error));
    s->matrix = &forms->base;
    return FS_OK;
}

static fs_status make_solver(fs_device *device, const fs_operator *given, fs_solver_choice choice,
                             const fs_distribution *distribution, fs_linear_solver **solver,
                             fs_error *error)
{
    *solver = NULL;
    const fs_operator in_sets = fs_operator_in_sets(given), *matrix = &in_sets;
    FS_TRY(fs_check_operator(matrix, !distribution && device->backend.choice != FS_BACKEND_CPU,
                             error));
    const fs_layout *layout = matrix->sets->layout;
    const fs_index nodes = layout->row_count;
    fs_operator_size size = {
        nodes, matrix->coarse_node_count > 0 ? matrix->coarse_node_count : nodes, layout->width};
    for (int s = 0; s < matrix->set_count; s++) {
        const fs_lists *rows = &matrix->sets[s].layout->rows;
        size.assembled_entries += pow(layout->width * rows->length, 2) * rows->count;
    }
    // Like a factor, a distributed solver has no use for our GPU.
    FS_TRY(fs_setup_begin(device, distribution ? FS_SOLVER_DIRECT : choice, size,
                          fs_setup_unknowns(nodes, layout->width), nodes, solver, error));
    if (distribution) {
        (*solver)->distribution = distribution;
        (*solver)->choice = choice;
        (*solver)->next_method = choice == FS_SOLVER_DIRECT ? FS_WHOLE_FACTOR : FS_DISTRIBUTED;
    }
    const int threads = fs_setup_enter(*solver);
    return fs_setup_leave(threads, take_operator(*solver, matrix, error));
}

fs_status fs_operator_solver_new(fs_device *device, const fs_operator *matrix,
                                 fs_solver_choice choice, fs_linear_solver **solver,
                                 fs_error *error)
{
    return make_solver(device, matrix, choice, NULL, solver, error);
}

fs_status fs_distributed_solver_new(fs_device *device, const fs_operator *own,
                                    fs_solver_choice choice, const fs_distribution *distribution,
                                    fs_linear_solver **solver, fs_error *error)
{
    *solver = NULL;
    if (!distribution || !distribution->sum || !distribution->solve ||
        (!distribution->factor && choice != FS_SOLVER_ITERATIVE))
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the distribution lacks a function\nSet sum, solve and factor.");
    return make_solver(device, own, choice, distribution, solver, error);
}

static const fs_operator_forms *forms_of(const fs_linear_solver *s)
{
    return (const fs_operator_forms *)s->matrix;
}

static const fs_operator *operator_of(const fs_linear_solver *s)
{
    return &forms_of(s)->given;
}

static int columns_of(const fs_linear_solver *s)
{
    return forms_of(s)->columns;
}

static fs_status refuse_solver(fs_error *error)
{
    return FS_FAIL(error, FS_BAD_INPUT,
                   "this is no operator's solver\nMake one with fs_operator_solver_new.");
}

static fs_status check_call(fs_linear_solver *s, double tolerance, bool has_arguments,
                            fs_error *error)
{
    if (!s || s->stored || !s->matrix)
        return refuse_solver(error);
    s->failure = (fs_failure){.error = INFINITY};
    if (s->lacks_values)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the solver's latest refresh failed\nRefresh it with other values.");
    if (!has_arguments)
        return FS_FAIL(error, FS_BAD_INPUT, "a count is out of range, or an argument is NULL");
    FS_TRY(fs_check_tolerance(tolerance, error));
    forms_of(s)->reply->status = FS_OK;
    fs_device_submit(s->owner, false);
    return fs_device_status(s->owner, error);
}

// After a failure the solver has no diagonal, and takes no call but this one.
fs_status fs_operator_solver_refresh(fs_linear_solver *solver, const double *const data[],
                                     fs_error *error)
{
    if (!solver)
        return refuse_solver(error);
    solver->lacks_values = false;
    FS_TRY(check_call(solver, FS_LOOSEST_TOLERANCE, true, error));
    const int threads = fs_setup_enter(solver);
    fs_setup_refresh(solver);
    const fs_status status = fs_operator_forms_refresh((fs_operator_forms *)solver->matrix, data,
                                                       &solver->failure, error);
    solver->lacks_values = status != FS_OK;
    return fs_setup_leave(threads, status);
}

// To the choice of methods, a callback that fails is one more way to stall.
static fs_status blame_callback(fs_linear_solver *s, fs_status status, fs_error *error)
{
    const fs_callback_reply *reply = forms_of(s)->reply;
    if (s->failure.cause != FS_STALLED || reply->status == FS_OK)
        return status;
    s->failure.cause = FS_OTHER_CAUSE;
    *error = reply->error;
    return reply->status;
}

// Gives T'f in `work`, and the size up to which its entries are rounding.
static double reduce_load(const fs_system *system, const double *load, double *work)
{
    fs_combine(system->size, work, 1, load, 0, load);
    system->reduce(system->context, work);
    return 16 * DBL_EPSILON * fs_largest_magnitude(system->size, load);
}

static fs_status check_idle(fs_linear_solver *s, const double *load, double *work, fs_error *error)
{
    const fs_system *system = &s->matrix->equations;
    const bool *is_idle = forms_of(s)->is_idle;
    if (!is_idle)
        return FS_OK;
    const double rounding = reduce_load(system, load, work);
    for (size_t i = 0; i < system->size; i++)
        if (is_idle[i] && fabs(work[i]) > rounding)
            return fs_refuse_loose(i, &s->failure, error);
    return FS_OK;
}

// No guess comes relatively near a solution of zero. So where nothing loads the free directions,
// and g = u - T u is next to nothing, the solve starts from g. It always does under conditions: a
// guess may meet a long one by moving a single node very far, and g spreads that over them all.
static void drop_hopeless_guess(const fs_system *system, const fs_load *given, double *work)
{
    const size_t size = system->size;
    const double guess = fs_largest_magnitude(size, given->solution);
    if (guess == 0)
        return;
    const double rounding = reduce_load(system, given->load, work);
    if (fs_largest_magnitude(size, work) > rounding && !system->conditions)
        return;
    fs_combine(size, work, 1, given->solution, 0, given->solution);
    system->expand(system->context, work);
    fs_combine(size, work, 1, given->solution, -1, work);
    if (fs_largest_magnitude(size, work) <= 1e-8 * guess || system->conditions)
        fs_combine(size, given->solution, 1, work, 0, work);
}

static fs_status find_unit(fs_linear_solver *s, const fs_load *given, double *unit, fs_error *error)
{
    const size_t size = s->matrix->equations.size;
    const double largest_load = fs_largest_magnitude(size, given->load),
                 largest = fmax(operator_of(s)->scale * largest_load,
                                fs_largest_magnitude(size, given->solution));
    if (!isnormal(largest) && (largest != 0 || largest_load != 0))
        return fs_refuse_range("a load or its held values are", &s->failure, error);
    *unit = largest > 0 ? ldexp(1, ilogb(largest)) : 1;
    return FS_OK;
}

// The two factors, each in range, may together not be.
static bool rescale(size_t size, double *target, const double *x, double first, double second)
{
    bool finite = true;
#pragma omp parallel for reduction(&& : finite) if (size > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++) {
        target[i] = x[i] * first * second;
        finite = finite && isfinite(target[i]);
    }
    return finite;
}

// Counts in `done` the loads before the one that fails.
static fs_status solve_together(fs_linear_solver *s, double tolerance, int count, fs_load loads[],
                                int *done, fs_error *error)
{
    const size_t size = s->matrix->equations.size;
    const double scale = operator_of(s)->scale;
    FS_SCRATCH(scratch);
    fs_refinement refinements[FS_COLUMNS];
    double units[FS_COLUMNS];
    for (int c = 0; c < count; c++) {
        double *load = FS_NEW(&scratch, double, size),
               *product = loads[c].product ? loads[c].product : FS_NEW(&scratch, double, size);
        FS_CHECK_MEMORY(&scratch, error);
        *done = c;
        drop_hopeless_guess(&s->matrix->equations, &loads[c], load);
        FS_TRY(find_unit(s, &loads[c], &units[c], error));
        FS_TRY(check_idle(s, loads[c].load, load, error));
        rescale(size, load, loads[c].load, scale, 1 / units[c]);
        refinements[c] =
            (fs_refinement){loads[c].solution, product, load, loads[c].aim, .error = INFINITY};
    }
    for (int c = 0; c < count; c++)
        rescale(size, loads[c].solution, loads[c].solution, 1 / units[c], 1);
    *done = 0;
    const int earlier_iterations = s->iterations;
    const double earlier_error = s->error;
    fs_setup_begin_case(s);
    fs_status status = fs_converge(s, tolerance, count, refinements, error);
    s->iterations += earlier_iterations;
    s->error = fmax(s->error, earlier_error);
    for (int c = 0; c < count; c++) {
        double *product = refinements[c].product;
        const bool finite = rescale(size, loads[c].solution, loads[c].solution, units[c], 1) &&
                            rescale(size, product, product, units[c] / scale, 1);
        loads[c].error = refinements[c].error;
        if (status == FS_OK && !finite)
            status = fs_refuse_range("the solution's entries are", &s->failure, error);
        if (*done == c && refinements[c].converged && finite)
            ++*done;
    }
    return status;
}

static fs_status solve_loads(fs_linear_solver *s, double tolerance, int count, fs_load loads[],
                             fs_error *error)
{
    s->iterations = 0;
    s->error = 0;
    for (int first = 0; first < count; first += columns_of(s)) {
        int done = 0;
        const fs_status status = solve_together(s, tolerance, FS_MIN(columns_of(s), count - first),
                                                loads + first, &done, error);
        if (status != FS_OK) {
            s->failure.load = FS_MIN(first + done, count - 1);
            return blame_callback(s, status, error);
        }
    }
    return FS_OK;
}

static bool is_result(const double *array, const fs_load *load)
{
    return array && (array == load->solution || array == load->product);
}

// Loads that may be solved at once must not write what another reads or writes.
static fs_status check_arrays(int count, const fs_load loads[], fs_error *error)
{
    for (int c = 0; c < count; c++) {
        const fs_load *own = &loads[c];
        bool clashes = own->solution == own->load || own->solution == own->product;
        for (int k = FS_MAX(c - FS_COLUMNS + 1, 0); k < c; k++)
            clashes |= is_result(own->load, &loads[k]) || is_result(own->solution, &loads[k]) ||
                       is_result(own->product, &loads[k]) || is_result(loads[k].load, own);
        if (clashes)
            return FS_FAIL(error, FS_BAD_INPUT,
                           "load %d shares an array that is written\nGive each solution and each "
                           "product an array of its own.",
                           c);
    }
    return FS_OK;
}

fs_status fs_solve_loads(fs_linear_solver *solver, double tolerance, int count, fs_load loads[],
                         fs_error *error)
{
    bool complete = count == 0 || (count > 0 && loads);
    for (int c = 0; loads && c < count; c++) {
        complete &= loads[c].load && loads[c].solution;
        loads[c].error = INFINITY;
    }
    FS_TRY(check_call(solver, tolerance, complete, error));
    FS_TRY(check_arrays(count, loads, error));
    const int threads = fs_setup_enter(solver);
    return fs_setup_leave(threads, solve_loads(solver, tolerance, count, loads, error));
}

static fs_status find_correction(fs_linear_solver *s, fs_correction_request *rough, double *vector,
                                 fs_error *error)
{
    const fs_system *system = &s->matrix->equations;
    system->reduce(system->context, vector);
    const double largest = fs_largest_magnitude(system->size, vector);
    s->iterations = 0;
    if (largest == 0)
        return FS_OK;
    if (!isnormal(largest))
        return fs_refuse_range("the residual's entries are", &s->failure, error);
    const double unit = ldexp(1, ilogb(largest));
    rescale(system->size, vector, vector, 1 / unit, 1);
    FS_TRY(fs_converge_roughly(s, rough, vector, error));
    system->expand(system->context, vector);
    rescale(system->size, vector, vector, unit, operator_of(s)->scale);
    return FS_OK;
}

fs_status fs_find_correction(fs_linear_solver *solver, fs_correction_request *rough, double *vector,
                             fs_error *error)
{
    FS_TRY(check_call(solver, FS_LOOSEST_TOLERANCE,
                      vector && rough && rough->target > 0 && rough->target < 1, error));
    const int threads = fs_setup_enter(solver);
    const fs_status status = find_correction(solver, rough, vector, error);
    return fs_setup_leave(threads, blame_callback(solver, status, error));
}

fs_status fs_reduce_forces(fs_linear_solver *solver, double *forces, fs_error *error)
{
    FS_TRY(check_call(solver, FS_LOOSEST_TOLERANCE, forces, error));
    solver->matrix->equations.reduce(solver->matrix->equations.context, forces);
    return FS_OK;
}

// The pencil is factor * M x = mu' scale * (A + C) x, with mu' about 1 or less.
typedef struct {
    const fs_eigenproblem *problem;
    const fs_system *system;
    double scale, factor;
    double *correction;
} scaled_problem;

static void multiply(void *context, const double *x, double *mx, double *bx)
{
    const scaled_problem *p = context;
    const fs_system *system = p->system;
    system->multiply(system->context, x, bx);
    p->problem->multiply(p->problem->context, x, mx, p->correction);
    fs_combine(system->size, mx, p->factor, mx, 0, mx);
    if (p->problem->has_correction)
        fs_combine(system->size, bx, 1, bx, p->scale, p->correction);
}

// It brings the entries of M to about 1, as those of the operator are.
static fs_status choose_factor(scaled_problem *p, fs_failure *failure, fs_error *error)
{
    const size_t size = p->system->size;
    FS_SCRATCH(scratch);
    double *x = FS_NEW(&scratch, double, size), *mx = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        x[i] = fs_noise(i);
    p->problem->multiply(p->problem->context, x, mx, p->correction);
    const double largest = fs_largest_magnitude(size, mx);
    p->factor = isnormal(largest) ? ldexp(1, -ilogb(largest)) : 1;
    return largest == 0 || isnormal(largest)
               ? FS_OK
               : fs_refuse_range("the entries of M are", failure, error);
}

static fs_status find_pairs(fs_linear_solver *s, const fs_eigenproblem *problem, double tolerance,
                            fs_spectrum *spectrum, fs_error *error)
{
    const fs_system *system = &s->matrix->equations;
    FS_SCRATCH(scratch);
    scaled_problem p = {problem, system, operator_of(s)->scale,
                        .correction = FS_NEW(&scratch, double, system->size)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(choose_factor(&p, &s->failure, error));
    const fs_pencil pencil = {system,         multiply,      &p,
                              problem->count, tolerance,     problem->range,
                              INNER_ERROR,    columns_of(s), problem->early_range,
                              problem->guess};
    FS_TRY(fs_converge_spectrum(s, &pencil, spectrum, error));
    if (spectrum->b_is_indefinite) {
        s->failure.cause = FS_UNSTABLE;
        return FS_FAIL(error, FS_NO_ANSWER,
                       "A + C is not positive definite\nLower the correction.");
    }
    for (int j = 0; j < spectrum->count; j++) {
        rescale(system->size, spectrum->vectors[j], spectrum->vectors[j], sqrt(p.scale), 1);
        spectrum->values[j] *= p.scale / p.factor;
    }
    return FS_OK;
}

fs_status fs_find_eigenpairs(fs_linear_solver *solver, const fs_eigenproblem *problem,
                             double tolerance, double values[], double *const vectors[], int *found,
                             fs_error *error)
{
    bool complete = problem && problem->multiply && problem->count > 0 &&
                    problem->count <= MOST_EIGENPAIRS && values && vectors;
    for (int j = 0; complete && j < problem->count; j++)
        complete = vectors[j];
    if (found)
        *found = 0;
    FS_TRY(check_call(solver, tolerance, complete, error));
    fs_spectrum spectrum = {.vectors = vectors};
    spectrum.values = values;
    const int threads = fs_setup_enter(solver);
    const fs_status status = find_pairs(solver, problem, tolerance, &spectrum, error);
    if (found && status == FS_OK)
        *found = spectrum.count;
    return fs_setup_leave(threads, blame_callback(solver, status, error));
}

fs_status fs_test_definiteness(fs_linear_solver *solver, fs_definiteness_test *test,
                               fs_error *error)
{
    FS_TRY(check_call(solver, FS_LOOSEST_TOLERANCE, test && test->multiply && test->vector, error));
    const int threads = fs_setup_enter(solver);
    const fs_status status = fs_judge_definiteness(solver, operator_of(solver)->scale, test, error);
    return fs_setup_leave(threads, blame_callback(solver, status, error));
}
