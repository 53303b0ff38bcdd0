#include "solver/system/system.h"

static void multiply(void *context, const double *x, double *y)
{
    const fs_static_system *system = context;
    fs_stiffness_multiply(&system->stiffness, x, y);
}

static void project(void *context, double *x)
{
    const fs_static_system *system = context;
    fs_constrain_vector(system->constraints, x);
}

static fs_status out_of_range(const fs_model *model, fs_error *error)
{
    return FS_REJECT(
        error, (fs_location){model->path},
        "the moduli, loads and lengths give numbers too large or small to compute with\n"
        "Check their exponents and units.");
}

fs_status fs_static_system_create(fs_pool *pool, const fs_model *model, fs_static_system *system,
                                  fs_error *error)
{
    const size_t size = 3 * (size_t)model->mesh->node_count;
    *system = (fs_static_system){
        model, .constraints = {model->held_count, model->held},
        .equations = {size, multiply, project, system}, .load = FS_NEW(pool, double, size),
        .refinement = {FS_NEW(pool, double, size), FS_NEW(pool, double, size), .error = INFINITY}};
    double *diagonal_entries = FS_NEW(pool, double, size);
    system->equations.diagonal = diagonal_entries;
    system->equations.force_components = 3;
    FS_TRY(fs_stiffness_create(pool, model, &system->stiffness, error));
    FS_TRY(fs_stiffness_diagonal(pool, &system->stiffness, &system->diagonal, error));
    const double stiffest = fs_largest_magnitude(3 * size, system->diagonal);
    fs_constrain_diagonal(system->constraints, system->diagonal);

    const double *forces = &model->load_case.forces->x;
    const double largest_force = fs_largest_magnitude(size, forces);
    double largest = system->stiffness.scale * largest_force;
    for (fs_index h = 0; h < model->held_count; h++)
        for (int d = 0; d < model->held[h].count; d++)
            largest = FS_MAX(largest, fabs(model->held[h].values[d]));
    if (!isnormal(stiffest) || !(isnormal(largest) || (largest == 0 && largest_force == 0)))
        return out_of_range(model, error);
    system->unit = largest > 0 ? ldexp(1, ilogb(largest)) : 1;

#pragma omp parallel for
    for (size_t i = 0; i < size; i++) {
        system->load[i] = forces[i] * system->stiffness.scale / system->unit;
        diagonal_entries[i] = fabs(system->diagonal[3 * i + i % 3]);
    }
    fs_prescribe(system->constraints, 1 / system->unit, system->refinement.solution);
    return FS_OK;
}

fs_status fs_static_system_refine(fs_static_system *system, const fs_corrector *corrector,
                                  fs_error *error)
{
    return fs_refine(&system->equations, corrector, system->load, system->model->solver_tolerance,
                     &system->refinement, error);
}

fs_status fs_static_system_extract(const fs_static_system *system, fs_equilibrium *equilibrium,
                                   fs_error *error)
{
    const fs_refinement *solved = &system->refinement;
    const double force_unit = system->unit / system->stiffness.scale;
    double *displacements = &equilibrium->displacements->x,
           *forces = &equilibrium->internal_forces->x;
    bool finite = true;
#pragma omp parallel for reduction(&& : finite)
    for (size_t i = 0; i < system->equations.size; i++) {
        displacements[i] = solved->solution[i] * system->unit;
        forces[i] = solved->product[i] * force_unit;
        finite = finite && isfinite(displacements[i]) && isfinite(forces[i]);
    }
    equilibrium->strain_energy = solved->energy / 2 * system->unit * force_unit;
    equilibrium->solver_error = solved->error;
    return finite && isfinite(equilibrium->strain_energy) ? FS_OK
                                                          : out_of_range(system->model, error);
}
