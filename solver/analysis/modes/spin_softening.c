#include "solver/analysis/modes/spin_softening.h"

#include "solver/fem/mass.h"

// The sine between axes that count as parallel.
static const double PARALLEL = 1e-12;

// Spins about parallel axes share one matrix, however many loads and load cases they come from.
typedef struct fs_spin_axis {
    fs_vector3 direction;
    fs_mass softening; // each element's mass times its sum of -w^2
    struct fs_spin_axis *next;
} spin_axis;

// rows += factor * (I - axis axis')
static void add_across(fs_vector3 rows[3], double factor, fs_vector3 axis)
{
    for (int i = 0; i < 3; i++)
        rows[i] = fs_add_scaled(rows[i], factor, fs_axis(i));
    fs_add_dyad(rows, -factor, axis, axis);
}

static fs_status find_axis(fs_pool *pool, const fs_element_layout *layout, fs_vector3 direction,
                           fs_spin_softening *softening, spin_axis **found, fs_error *error)
{
    for (*found = softening->axes; *found; *found = (*found)->next)
        if (fs_length(fs_cross((*found)->direction, direction)) < PARALLEL)
            return FS_OK;
    spin_axis *axis = *found = FS_NEW(pool, spin_axis, 1);
    if (!softening->axes) {
        softening->work = FS_NEW(pool, fs_vector3, fs_model_node_count(layout->step->model));
        softening->of_point_masses =
            FS_NEW(pool, fs_vector3[3], layout->step->model->point_mass_count);
    }
    FS_CHECK_MEMORY(pool, error);
    *axis = (spin_axis){direction, .next = softening->axes};
    softening->axes = axis;
    return fs_mass_create(pool, layout, &(fs_selection){0}, &axis->softening, error);
}

static fs_status add_listed_masses(const fs_applied_load *load, double factor,
                                   fs_node_stiffness *stiffness, fs_error *error)
{
    fs_vector3 of_unit_mass[3] = {{0}};
    add_across(of_unit_mass, factor, load->spin_axis);
    for (size_t i = 0; i < load->nodal.count; i++)
        FS_TRY(fs_add_node_block(stiffness, load->nodal.items[i].node, load->nodal.items[i].mass,
                                 of_unit_mass, error));
    return FS_OK;
}

fs_status fs_add_spin_softening(fs_pool *pool, const fs_element_layout *layout,
                                const fs_applied_load *load, double factor,
                                fs_spin_softening *softening, fs_error *error)
{
    const double weight = -factor * load->spin_square;
    if (weight == 0)
        return FS_OK;
    softening->of_listed_masses.pool = pool;
    if (load->kind == FS_NODAL_LOAD)
        return add_listed_masses(load, weight, &softening->of_listed_masses, error);

    spin_axis *axis;
    FS_TRY(find_axis(pool, layout, load->spin_axis, softening, &axis, error));
    const bool is_whole = load->selection.element_count == layout->step->model->mesh->element_count;
    fs_mass_add(&axis->softening, layout, is_whole ? NULL : &load->selection, weight,
                load->body.field.is_per_volume);
    for (int i = 0; i < layout->step->model->point_mass_count; i++)
        add_across(softening->of_point_masses[i], load->body.loaded_masses[i] * weight,
                   axis->direction);
    return FS_OK;
}

void fs_add_spin_forces(const fs_spin_softening *softening, const double *x, fs_vector3 forces[])
{
    fs_vector3 *work = softening->work;
    for (const spin_axis *axis = softening->axes; axis; axis = axis->next) {
        fs_element_matrix_multiply(&axis->softening.elements, x, &work->x);
#pragma omp parallel for
        for (fs_index node = 0; node < axis->softening.step->model->mesh->node_count; node++)
            forces[node] = fs_add_scaled(fs_add(forces[node], work[node]),
                                         -fs_dot(axis->direction, work[node]), axis->direction);
    }
    if (softening->axes)
        fs_add_point_mass_forces(softening->axes->softening.step->model,
                                 *softening->of_point_masses, (const fs_vector3 *)x, forces);
    fs_add_node_forces(&softening->of_listed_masses, (const fs_vector3 *)x, forces);
}
