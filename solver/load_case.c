#include "solver/load_case.h"

#include "sparse/host_vector.h"

fs_status fs_solve_load_case(fs_solver *solver, fs_pool *pool, fs_model *model,
                             fs_equilibrium *equilibrium, fs_error *error)
{
    return fs_solver_solve(solver, pool, model, equilibrium, error);
}

// sum += factor * term. Either may be NULL, which stands for zeros.
static void add_array(fs_pool *pool, size_t size, double factor, const double *term, double **sum)
{
    if (term && !*sum)
        *sum = FS_NEW(pool, double, size);
    if (term && *sum)
        fs_combine(size, *sum, 1, *sum, factor, term);
}

static void add_vectors(fs_pool *pool, const fs_model *model, double factor, const fs_vector3 *term,
                        fs_vector3 **sum)
{
    double *values = (double *)*sum;
    add_array(pool, 3 * (size_t)fs_model_node_count(model), factor, (const double *)term, &values);
    *sum = (fs_vector3 *)values;
}

static double dot(const fs_model *model, const fs_vector3 *a, const fs_vector3 *b)
{
    return fs_sum_of_products(3 * (size_t)fs_model_node_count(model), &a->x, &b->x);
}

static fs_solution_norms norms_of(const fs_model *model, const fs_equilibrium *solved)
{
    const double work = dot(model, solved->displacements, solved->internal_forces);
    return (fs_solution_norms){
        fs_largest_magnitude(3 * (size_t)fs_model_node_count(model), &solved->displacements->x),
        sqrt(FS_MAX(work, 0))};
}

// At most 1, where the terms cancel.
static double relative_error(double bound, double norm)
{
    return bound > 0 ? bound / FS_MAX(norm, bound) : 0;
}

fs_status fs_add_load_case(fs_pool *pool, double factor, const fs_model *term,
                           const fs_equilibrium *solved_term, fs_model *sum,
                           fs_equilibrium *solved_sum, fs_error *error)
{
    add_vectors(pool, term, factor, term->load_case.forces, &sum->load_case.forces);
    add_vectors(pool, term, factor, solved_term->displacements, &solved_sum->displacements);
    add_vectors(pool, term, factor, solved_term->internal_forces, &solved_sum->internal_forces);
    FS_CHECK_MEMORY(pool, error);
    solved_sum->backend = solved_term->backend;
    solved_sum->device = solved_term->device;
    solved_sum->solver = solved_term->solver;
    solved_sum->gpu_bytes = FS_MAX(solved_sum->gpu_bytes, solved_term->gpu_bytes);

    // The terms' errors add at worst, by the triangle inequality.
    const fs_solution_norms of_term = norms_of(term, solved_term),
                            of_sum = norms_of(sum, solved_sum);
    fs_solution_norms *bound = &sum->load_case.error_bound;
    bound->displacement += fabs(factor) * solved_term->solver_error * of_term.displacement;
    bound->energy += fabs(factor) * solved_term->solver_error * of_term.energy;
    solved_sum->solver_error = FS_MAX(relative_error(bound->displacement, of_sum.displacement),
                                      relative_error(bound->energy, of_sum.energy));
    solved_sum->strain_energy = of_sum.energy * of_sum.energy / 2;
    return FS_OK;
}
