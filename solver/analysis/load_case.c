#include "solver/analysis/load_case.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/tightening.h"
#include "solver/constraints/free_motions.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/fem/initial_strain.h"
#include "solver/loads/free_body.h"
#include "solver/loads/sum.h"
#include "solver/loads/temperature_rises.h"

static size_t unknowns_of(const fs_model *model)
{
    return 3 * (size_t)fs_model_node_count(model);
}

static double dot(const fs_model *model, const fs_vector3 *a, const fs_vector3 *b)
{
    return fs_sum_of_products(unknowns_of(model), &a->x, &b->x);
}

// The integral of (e - e0) : C : (e - e0) / 2 is u'K u / 2 - u'f0 + the integral of e0 : C : e0
// / 2.
static double strain_energy_of(const fs_step *step, const fs_state *solved)
{
    const fs_vector3 *initial = step->load_case.initial_forces;
    double energy = dot(step->model, solved->displacements, solved->internal_forces) / 2;
    if (initial)
        energy += fs_initial_energy(step) - dot(step->model, solved->displacements, initial) / 2;
    return FS_MAX(energy, 0);
}

// Finds the loads that depend on other solutions.
static fs_status prepare(fs_solver *solver, fs_pool *pool, fs_step *step, int *iterations,
                         fs_error *error)
{
    fs_balance_free_motions(step, step->load_case.forces);
    if (!fs_has_initial_strain(step))
        return FS_OK;
    FS_TRY(fs_tighten_bolts(solver, pool, step, iterations, error));
    return fs_find_initial_forces(pool, step, error);
}

static void complete(fs_step *step, fs_state *equilibrium)
{
    if (fs_has_initial_strain(step)) {
        step->load_case.initial_force_size =
            fs_sum_of_magnitudes(unknowns_of(step->model), &step->load_case.initial_forces->x);
        equilibrium->strain_energy = strain_energy_of(step, equilibrium);
    }
    for (int i = 0; step->load_case.bolts && i < step->model->bolt_count; i++)
        step->load_case.bolts[i].force = fs_bolt_force(step, i, equilibrium->displacements);
    fs_remove_free_motions(step, equilibrium->displacements);
    if (step->free_body)
        fs_remove_rigid_motion(step, equilibrium->displacements);
}

fs_status fs_solve_load_cases(fs_solver *solver, int count, fs_case_solve cases[], fs_error *error)
{
    int iterations[FS_COLUMNS] = {0};
    for (int c = 0; c < count; c++)
        FS_TRY(fs_blame_case(&cases[c],
                             prepare(solver, cases[c].pool, cases[c].step, &iterations[c], error)));
    FS_TRY(fs_solver_solve_together(solver, count, cases, error));
    for (int c = 0; c < count; c++) {
        cases[c].equilibrium->iterations += iterations[c];
        complete(cases[c].step, cases[c].equilibrium);
    }
    return FS_OK;
}

// Returns sum + factor * term, in the place of the sum. NULL stands for zeros.
static void *add_array(fs_pool *pool, size_t size, void *sum, double factor, const void *term)
{
    if (term && !sum)
        sum = FS_NEW(pool, double, size);
    if (term && sum)
        fs_combine(size, sum, 1, sum, factor, term);
    return sum;
}

fs_status fs_add_loads(fs_pool *pool, double factor, const fs_step *step, fs_load_case *sum,
                       fs_error *error)
{
    const fs_model *model = step->model;
    const fs_load_case *term = &step->load_case;
    const size_t unknowns = unknowns_of(model);
    sum->forces = add_array(pool, unknowns, sum->forces, factor, term->forces);
    sum->initial_forces =
        add_array(pool, unknowns, sum->initial_forces, factor, term->initial_forces);
    FS_TRY(fs_add_factored_temperatures(pool, factor, step, sum, error));
    sum->section_loads =
        add_array(pool, model->requests.section_count * sizeof(fs_resultant) / sizeof(double),
                  sum->section_loads, factor, term->section_loads);
    sum->joint_loads = add_array(pool, 3 * (size_t)fs_joint_load_count(model), sum->joint_loads,
                                 factor, term->joint_loads);
    sum->initial_force_size += fabs(factor) * term->initial_force_size;
    if (term->bolts && !sum->bolts)
        sum->bolts = FS_NEW(pool, fs_bolt_state, model->bolt_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; term->bolts && i < model->bolt_count; i++) {
        sum->bolts[i].force += factor * term->bolts[i].force;
        sum->bolts[i].shortening += factor * term->bolts[i].shortening;
    }
    sum->acceleration = (fs_body_motion){
        fs_add_scaled(sum->acceleration.linear, factor, term->acceleration.linear),
        fs_add_scaled(sum->acceleration.angular, factor, term->acceleration.angular)};
    return fs_list_factored_loads(pool, factor, term, sum, error);
}

static fs_solution_norms norms_of(const fs_step *step, const fs_state *solved)
{
    const fs_model *model = step->model;
    const fs_vector3 *initial = step->load_case.initial_forces;
    const double work = dot(model, solved->displacements, solved->internal_forces) +
                        (initial ? dot(model, solved->displacements, initial) : 0);
    return (fs_solution_norms){fs_largest_magnitude(unknowns_of(model), &solved->displacements->x),
                               sqrt(FS_MAX(work, 0))};
}

// At most 1, where the terms cancel.
static double relative_error(double bound, double norm)
{
    return bound > 0 ? bound / FS_MAX(norm, bound) : 0;
}

fs_status fs_add_load_case(fs_pool *pool, double factor, const fs_step *term,
                           const fs_state *solved_term, fs_step *sum, fs_state *solved_sum,
                           fs_error *error)
{
    solved_sum->displacements = add_array(pool, unknowns_of(term->model), solved_sum->displacements,
                                          factor, solved_term->displacements);
    solved_sum->internal_forces =
        add_array(pool, unknowns_of(term->model), solved_sum->internal_forces, factor,
                  solved_term->internal_forces);
    FS_TRY(fs_add_loads(pool, factor, term, &sum->load_case, error));
    solved_sum->backend = solved_term->backend;
    solved_sum->device = solved_term->device;
    solved_sum->solver = solved_term->solver;
    solved_sum->gpu_bytes = FS_MAX(solved_sum->gpu_bytes, solved_term->gpu_bytes);
    solved_sum->strain_energy = strain_energy_of(sum, solved_sum);

    // The terms' errors add at worst, by the triangle inequality.
    const fs_solution_norms of_term = norms_of(term, solved_term),
                            of_sum = norms_of(sum, solved_sum);
    fs_solution_norms *bound = &solved_sum->error_bound;
    bound->displacement += fabs(factor) * solved_term->solver_error * of_term.displacement;
    bound->energy += fabs(factor) * solved_term->solver_error * of_term.energy;
    solved_sum->solver_error = FS_MAX(relative_error(bound->displacement, of_sum.displacement),
                                      relative_error(bound->energy, of_sum.energy));
    return FS_OK;
}
