#include "solver/analysis/equilibrium.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"

#include <string.h>

fs_status fs_describe_solve(fs_pool *pool, const fs_solver *solver, fs_state *solve,
                            fs_error *error)
{
    const fs_solve_report report = fs_linear_solver_report(solver->linear);
    const fs_cluster *cluster = solver->cluster;

    *solve = (fs_state){.iterations = report.iterations,
                        .solver_error = report.error,
                        .backend = cluster ? "petsc" : report.backend,
                        .device = fs_format(pool, "%s", cluster ? cluster->name : report.device),
                        .gpu_bytes = report.gpu_bytes,
                        .solver = fs_solver_has_factored(solver) ? "direct" : "iterative"};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// The solution starts as the prescribed displacements, and becomes the result.
static fs_status pose(fs_pool *scratch, const fs_case_solve *solve, fs_load *load, fs_error *error)
{
    const fs_step *step = solve->step;
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    const fs_vector3 *initial = step->load_case.initial_forces;
    double *sum = initial ? FS_NEW(scratch, double, size) : NULL;
    *load = (fs_load){initial ? sum : &step->load_case.forces->x, FS_NEW(solve->pool, double, size),
                      FS_NEW(solve->pool, double, size)};
    FS_CHECK_MEMORY(scratch, error);
    FS_CHECK_MEMORY(solve->pool, error);
    if (initial)
        fs_combine(size, sum, 1, &step->load_case.forces->x, 1, &initial->x);
    fs_prescribe((fs_constraints){step->constrained_count, step->constrained}, load->solution);
    return FS_OK;
}

// A long relation's force is read off one of its nodes, which magnifies that node's residual by
// their number. With the residual taken into the internal forces, every node gives the best fit.
static fs_status absorb_residual(const fs_solver *solver, const fs_step *step, fs_state *solved,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_vector3 *residual = FS_NEW(&scratch, fs_vector3, fs_model_node_count(step->model));
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_unbalanced_forces(step, solved, residual);
    FS_TRY(fs_reduce_forces(solver->linear, &residual->x, error));
    double *forces = &solved->internal_forces->x;
    fs_combine(3 * (size_t)fs_model_node_count(step->model), forces, 1, forces, 1, &residual->x);
    return FS_OK;
}

static fs_status take_result(const fs_solver *solver, const fs_case_solve *solve,
                             const fs_load *load, fs_error *error)
{
    const fs_step *step = solve->step;
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    double *forces = load->product;
    if (step->springs.values)
        fs_solver_multiply_elements(solver, size, load->solution, forces);
    fs_state *equilibrium = solve->equilibrium;
    FS_TRY(fs_describe_solve(solve->pool, solver, equilibrium, error));
    equilibrium->strain_energy = fabs(fs_sum_of_products(size, load->solution, forces)) / 2;
    if (step->load_case.initial_forces)
        fs_combine(size, forces, 1, forces, -1, &step->load_case.initial_forces->x);
    equilibrium->displacements = (fs_vector3 *)load->solution;
    equilibrium->internal_forces = (fs_vector3 *)forces;
    equilibrium->solver_error = load->error;
    if (solver->matrix.conditions.rows > 0)
        FS_TRY(absorb_residual(solver, step, equilibrium, error));
    return isfinite(equilibrium->strain_energy) ? FS_OK : fs_reject_magnitudes(step->model, error);
}

// The error is relative to the energy of elements and springs together, which on soft springs says
// little of the strains. This is the elements' share of that norm. A part that only rides on its
// springs is judged by what its forces would strain one element.
static fs_status find_share_of_strains(const fs_solver *solver, const fs_case_solve *solve,
                                       const fs_load *load, double *share, fs_error *error)
{
    const size_t size = 3 * (size_t)fs_model_node_count(solve->step->model);
    FS_SCRATCH(scratch);
    double *forces = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    fs_block_matrix_accumulate(&solve->step->springs, 1, load->solution, forces);
    const double in_springs = fs_sum_of_products(size, load->solution, forces),
                 in_elements =
                     fmax(2 * solve->equilibrium->strain_energy,
                          solver->matrix.scale * fs_sum_of_products(size, forces, forces));
    *share = in_springs > in_elements ? sqrt(in_elements / in_springs) : 1;
    return FS_OK;
}

// Strains may be this many times the tolerance off without a warning, and this much at the most.
static const double STRAIN_ALLOWANCE = 5, LARGEST_STRAIN_ERROR = 1e-3;

static fs_status solve_for_strains(fs_solver *solver, const fs_case_solve *solve, fs_load *load,
                                   double share, fs_error *error)
{
    const fs_step *step = solve->step;
    const double largest = fmax(LARGEST_STRAIN_ERROR, STRAIN_ALLOWANCE * step->solver_tolerance),
                 tolerance = fmin(step->solver_tolerance, largest * share / 2);
    const int iterations = solve->equilibrium->iterations;
    load->aim = step->solver_tolerance * share;
    memset(load->solution, 0, fs_model_node_count(step->model) * sizeof(fs_vector3));
    fs_prescribe((fs_constraints){step->constrained_count, step->constrained}, load->solution);
    FS_TRY(
        fs_solver_solve_to(solver, step, fmax(tolerance, FS_TIGHTEST_TOLERANCE), 1, load, error));
    FS_TRY(take_result(solver, solve, load, error));
    FS_TRY(find_share_of_strains(solver, solve, load, &share, error));
    solve->equilibrium->iterations += iterations;
    solve->equilibrium->solver_error /= share;
    return solve->equilibrium->solver_error <= largest ? FS_OK : FS_NO_ANSWER;
}

// Solves again, more deeply, where the springs could hide an error in the strains.
static fs_status resolve_strains(fs_solver *solver, const fs_case_solve *solve, fs_load *load,
                                 fs_error *error)
{
    const fs_step *step = solve->step;
    const fs_model *model = step->model;
    const double allowed = STRAIN_ALLOWANCE * step->solver_tolerance;
    double share = 1;
    if (step->springs.values)
        FS_TRY(find_share_of_strains(solver, solve, load, &share, error));
    if (load->error <= allowed * share)
        return FS_OK;
    const double motion = fs_largest_magnitude(3 * (size_t)model->mesh->node_count, load->solution);
    const fs_status status = solve_for_strains(solver, solve, load, share, error);
    if (status == FS_NO_ANSWER)
        fs_error_set(
            error, (fs_location){model->path},
            "the part moves so far on its springs, by %.1e, that the solver cannot resolve its "
            "strains\n"
            "Stiffen the springs, balance the loads, or use inertia_relief in their place.",
            motion);
    else if (status == FS_OK && solve->equilibrium->solver_error > allowed)
        fs_warn(solver->warnings, (fs_location){model->path},
                "the part moves so far on its springs that an error of %.1e is left in the strains",
                solve->equilibrium->solver_error);
    return status;
}

static fs_status solve(fs_solver *solver, int count, fs_case_solve cases[], fs_error *error)
{
    FS_TRY(fs_blame_case(cases, fs_set_up_elasticity(solver, cases->step, error)));
    FS_SCRATCH(scratch);
    fs_load loads[FS_COLUMNS] = {{0}};
    for (int c = 0; c < count; c++)
        FS_TRY(fs_blame_case(&cases[c], pose(&scratch, &cases[c], &loads[c], error)));
    const fs_status status = fs_solver_solve_loads(solver, cases->step, count, loads, error);
    FS_TRY(fs_blame_case(&cases[fs_linear_solver_failure(solver->linear).load], status));
    for (int c = 0; c < count; c++)
        FS_TRY(fs_blame_case(&cases[c], take_result(solver, &cases[c], &loads[c], error)));
    for (int c = 0; c < count; c++)
        FS_TRY(fs_blame_case(&cases[c], resolve_strains(solver, &cases[c], &loads[c], error)));
    return FS_OK;
}

fs_status fs_solver_solve_together(fs_solver *solver, int count, fs_case_solve cases[],
                                   fs_error *error)
{
    const fs_status status = solve(solver, count, cases, error);
    if (status != FS_OK)
        fs_solver_release(solver);
    return status;
}

fs_status fs_solver_solve(fs_solver *solver, fs_pool *pool, const fs_step *step,
                          fs_state *equilibrium, fs_error *error)
{
    fs_step copy = *step;
    return fs_solver_solve_together(solver, 1, &(fs_case_solve){pool, &copy, equilibrium}, error);
}
