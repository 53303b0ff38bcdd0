// Runs a solver's methods in turn, until its problems are solved to their tolerance.
#include "sparse/multigrid/setup.h"

#include "base/numeric/host_vector.h"
#include "sparse/core/device.h"

#include <math.h>

fs_status fs_check_tolerance(double tolerance, fs_error *error)
{
    if (tolerance >= FS_TIGHTEST_TOLERANCE && tolerance <= FS_LOOSEST_TOLERANCE)
        return FS_OK;
    return FS_FAIL(error, FS_BAD_INPUT, "the tolerance is %g\nGive one from %g to %g.", tolerance,
                   FS_TIGHTEST_TOLERANCE, FS_LOOSEST_TOLERANCE);
}

static fs_status report_rounding(fs_linear_solver *solver, double tolerance, double reached,
                                 fs_error *error)
{
    solver->failure = (fs_failure){FS_LOST_IN_ROUNDING, reached};
    return FS_FAIL(error, FS_NO_ANSWER,
                   "rounding the solution leaves an error of %.1e, above the tolerance %g\n"
                   "Hold more unknowns, or raise the tolerance.",
                   reached, tolerance);
}

static fs_status report_stall(fs_linear_solver *solver, double tolerance, double reached,
                              fs_error *error)
{
    solver->failure = (fs_failure){FS_STALLED, reached};
    return FS_FAIL(
        error, FS_NO_ANSWER,
        "the solver stalled short of the tolerance %g\nCheck that the matrix is positive "
        "definite, that its kernels, diagonal and assembly agree, and that its scale brings its "
        "entries near 1.",
        tolerance);
}

typedef struct {
    const fs_system *system;
    double tolerance;
    int count;
    fs_refinement *refinements;
} linear_problems;

// NULL if all have converged.
static const fs_refinement *first_open(const linear_problems *problems)
{
    for (int c = 0; c < problems->count; c++)
        if (!problems->refinements[c].converged)
            return &problems->refinements[c];
    return NULL;
}

static fs_status refine(void *context, const fs_corrector *corrector, bool *stalled,
                        fs_error *error)
{
    const linear_problems *problems = context;
    FS_TRY(fs_refine(problems->system, corrector, problems->tolerance, problems->count,
                     problems->refinements, error));
    const fs_refinement *open = first_open(problems);
    *stalled = open && !open->lost_in_rounding;
    return FS_OK;
}

fs_status fs_converge(fs_linear_solver *solver, double tolerance, int count,
                      fs_refinement refinements[], fs_error *error)
{
    linear_problems problems = {&solver->matrix->equations, tolerance, count, refinements};
    for (const fs_refinement *open = first_open(&problems); open; open = first_open(&problems)) {
        if (open->lost_in_rounding)
            return report_rounding(solver, tolerance, open->error, error);
        if (solver->next_method == FS_NO_METHOD)
            return report_stall(solver, tolerance, open->error, error);
        FS_TRY(fs_setup_run(solver, &(fs_solver_task){refine, &problems, tolerance}, error));
    }
    for (int c = 0; c < count; c++)
        solver->error = fmax(solver->error, refinements[c].error);
    return FS_OK;
}

typedef struct {
    fs_linear_solver *solver;
    const double *residual;
    double *vector;
    fs_correction correction;
    double *smallest_eigenvalue;
} rough_problem;

// An earlier matrix's smallest eigenvalue counts as so many times larger.
static const double FORGETTING = 3;

// Conjugate gradients that end early, though no other method was chosen, have broken down.
static fs_status correct_once(void *context, const fs_corrector *corrector, bool *stalled,
                              fs_error *error)
{
    rough_problem *problem = context;
    fs_linear_solver *solver = problem->solver;
    fs_iteration *iteration = &solver->iteration;
    const double flexibility = iteration->flexibility;
    iteration->flexibility = 1; // no error is judged here, so it need not be probed
    fs_combine(solver->matrix->equations.size, problem->vector, 1, problem->residual, 0,
               problem->residual);
    iteration->expected_eigenvalue = FORGETTING * *problem->smallest_eigenvalue;
    const fs_status status =
        corrector->solve(corrector->context, 1, &problem->vector, &problem->correction, error);
    iteration->flexibility = flexibility;
    iteration->expected_eigenvalue = 0;
    if (iteration->single && problem->correction.reached)
        *problem->smallest_eigenvalue = iteration->single->smallest_eigenvalue;
    FS_TRY(status);
    *stalled = !problem->correction.reached;
    const bool has_broken_down = *stalled && iteration->iterations < FS_MAX_CG_STEPS &&
                                 (solver->next_method == solver->method || solver->distribution ||
                                  solver->method == FS_WHOLE_FACTOR);
    return has_broken_down && solver->task->may_be_indefinite ? FS_NO_ANSWER : FS_OK;
}

fs_status fs_converge_roughly(fs_linear_solver *solver, fs_correction_request *rough,
                              double *vector, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t size = solver->matrix->equations.size;
    double *residual = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    fs_combine(size, residual, 1, vector, 0, vector);
    const double target = rough->target;
    const bool may_be_indefinite = rough->may_be_indefinite;
    rough_problem problem = {solver, residual, vector, {target, 1}, &rough->smallest_eigenvalue};
    const fs_solver_task task = {correct_once, &problem, target,
                                 .may_be_indefinite = may_be_indefinite};
    fs_setup_begin_case(solver);
    while (!problem.correction.reached) {
        if (solver->next_method == FS_NO_METHOD)
            return report_stall(solver, target, INFINITY, error);
        const fs_status status = fs_setup_run(solver, &task, error);
        if (status == FS_NO_ANSWER && may_be_indefinite) {
            solver->failure = (fs_failure){FS_NOT_DEFINITE, INFINITY};
            return FS_FAIL(error, FS_NO_ANSWER, "the matrix is not positive definite");
        }
        FS_TRY(status);
    }
    return FS_OK;
}

typedef struct {
    fs_linear_solver *solver;
    const fs_pencil *pencil;
    fs_spectrum *spectrum;
    const fs_corrector *corrector;
} eigen_search;

// Each rough solve stands alone, also for the choice of method.
static fs_status solve_afresh(void *context, int count, double *const vectors[],
                              fs_correction corrections[], fs_error *error)
{
    const eigen_search *s = context;
    fs_setup_begin_loads(s->solver);
    return s->corrector->solve(s->corrector->context, count, vectors, corrections, error);
}

static void report_step(void *context, double error)
{
    const fs_linear_solver *solver = ((const eigen_search *)context)->solver;
    const int iterations = solver->iterations + solver->iteration.iterations;
    if (iterations > 0)
        fs_device_progress(solver->owner, FS_SOLVING, iterations, fmin(error, 1));
}

static fs_status search(void *context, const fs_corrector *corrector, bool *stalled,
                        fs_error *error)
{
    eigen_search *s = context;
    s->corrector = corrector;
    FS_TRY(fs_find_spectrum(s->pencil, &(fs_corrector){solve_afresh, s}, report_step, s->spectrum,
                            error));
    *stalled = !s->spectrum->converged;
    return FS_OK;
}

fs_status fs_converge_spectrum(fs_linear_solver *solver, const fs_pencil *pencil,
                               fs_spectrum *spectrum, fs_error *error)
{
    eigen_search s = {solver, pencil, spectrum};
    const fs_solver_task task = {search, &s, pencil->inner_error, .reports_progress = true};
    fs_setup_begin_case(solver);
    spectrum->converged = false;
    while (!spectrum->converged) {
        if (solver->next_method == FS_NO_METHOD)
            return report_stall(solver, pencil->tolerance, INFINITY, error);
        FS_TRY(fs_setup_run(solver, &task, error));
    }
    solver->error = spectrum->error;
    return FS_OK;
}
