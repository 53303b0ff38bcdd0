// Let phi be 1 at a bolt's nodes ahead of its plane and 0 at the others. The displacement
// u + d phi axis strains only the cut elements more than u does, and strains them as u would if the
// bolt were cut there and shortened by d. So the initial strain is -d sym(grad phi axis'), and the
// force that does work on d is the axial force.
#include "solver/fem/initial_strain.h"

#include "solver/fem/element_stress.h"
#include "solver/fem/gather.h"
#include "solver/fem/nonlinear_element.h"

// The bolt whose plane cuts the element, or -1.
static int cutting_bolt(const fs_step *step, fs_index element)
{
    return step->load_case.bolts ? step->model->element_cuts[element] - 1 : -1;
}

void fs_gather_displacements(const fs_model *model, const fs_vector3 displacements[],
                             const fs_bolt_state bolts[], fs_index element, fs_vector3 relative[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const int count = fs_element_type_of(mesh, element)->node_count,
              index = bolts ? model->element_cuts[element] - 1 : -1;
    for (int a = 0; a < count; a++)
        relative[a] = displacements ? fs_subtract(displacements[nodes[a]], displacements[nodes[0]])
                                    : (fs_vector3){0};
    for (int a = 1; index >= 0 && a < count; a++) {
        const fs_bolt *bolt = &model->bolts[index];
        const int phi =
            fs_is_ahead_of_cut(mesh, bolt, nodes[a]) - fs_is_ahead_of_cut(mesh, bolt, nodes[0]);
        relative[a] = fs_add_scaled(relative[a], phi * bolts[index].shortening,
                                    fs_add(bolt->axis, bolts[index].turning));
    }
}

static bool is_strained(const fs_step *step, fs_index element)
{
    return step->load_case.temperature_rises || cutting_bolt(step, element) >= 0;
}

static bool element_forces(const void *context, fs_index element, fs_vector3 forces[])
{
    const fs_step *step = context;
    if (!is_strained(step, element))
        return false;
    fs_element_forces_of(step, NULL, element, forces);
    for (int a = 0; a < fs_element_type_of(step->model->mesh, element)->node_count; a++)
        forces[a] = fs_scale(-1, forces[a]);
    return true;
}

fs_status fs_find_initial_forces(fs_pool *pool, fs_step *step, fs_error *error)
{
    step->load_case.initial_forces = FS_NEW(pool, fs_vector3, fs_model_node_count(step->model));
    FS_CHECK_MEMORY(pool, error);
    fs_gather_element_forces(step->model->mesh, element_forces, step,
                             step->load_case.initial_forces);
    return FS_OK;
}

static double element_energy(const fs_step *step, fs_index element)
{
    fs_solid_element solid;
    fs_solid_state state;
    fs_sample_solid(step, NULL, element, &solid, &state);
    return fs_solid_energy(&solid, &state);
}

double fs_initial_energy(const fs_step *step)
{
    enum { CHUNKS = 256 };
    double sums[CHUNKS], energy = 0;
    const fs_index count = step->model->mesh->element_count, size = count / CHUNKS + 1;
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        double sum = 0;
        for (fs_index element = chunk * size; element < FS_MIN((chunk + 1) * size, count);
             element++)
            sum += is_strained(step, element) ? element_energy(step, element) : 0;
        sums[chunk] = sum;
    }
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        energy += sums[chunk];
    return energy;
}

static double axial_force(const fs_step *step, int bolt, const fs_vector3 displacements[],
                          bool has_mismatch)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_bolt *cut = &step->model->bolts[bolt];
    const fs_vector3 axis = fs_add(cut->axis, step->load_case.bolts[bolt].turning);
    double force = 0;
    for (fs_index i = 0; i < cut->cut_count; i++) {
        const fs_index element = cut->cut_elements[i];
        fs_vector3 forces[FS_MAX_NODES_PER_ELEMENT];
        fs_vector3 of_mismatch[FS_MAX_NODES_PER_ELEMENT] = {0};
        if (has_mismatch) {
            const fs_trial trial = fs_trial_at(step);
            fs_nonlinear_element deformed;
            fs_deform_element(&trial, element, &deformed);
            fs_deformed_forces(&deformed, forces, of_mismatch);
        } else {
            fs_element_forces_of(step, displacements, element, forces);
        }
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
            if (fs_is_ahead_of_cut(mesh, cut, fs_element_nodes(mesh, element)[a]))
                force += fs_dot(fs_add(forces[a], of_mismatch[a]), axis);
    }
    return force;
}

double fs_bolt_force(const fs_step *step, int bolt, const fs_vector3 displacements[])
{
    return axial_force(step, bolt, displacements, false);
}

double fs_bolt_force_with_mismatch(const fs_step *step, int bolt)
{
    return axial_force(step, bolt, NULL, true);
}

// The axis goes where the mean deformation gradient of the cut elements takes it.
fs_vector3 fs_bolt_turning(const fs_model *model, int bolt, const fs_vector3 displacements[],
                           const fs_bolt_state bolts[])
{
    const fs_bolt *cut = &model->bolts[bolt];
    fs_vector3 sum = {0};
    for (fs_index i = 0; i < cut->cut_count; i++) {
        fs_gauss_gradients at;
        fs_vector3 u[FS_MAX_NODES_PER_ELEMENT];
        fs_find_gauss_gradients(model->mesh, cut->cut_elements[i], &at);
        fs_gather_displacements(model, displacements, bolts, cut->cut_elements[i], u);
        sum = fs_add_scaled(sum, fs_gauss_volume(&at), cut->axis);
        for (int k = 0; k < at.count * at.table->count; k++) {
            const int a = k % at.count, q = k / at.count;
            sum = fs_add_scaled(
                sum, FS_AT_POINT(at.volumes, q) * fs_dot(fs_gradient_at(&at, a, q), cut->axis),
                u[a]);
        }
    }
    return fs_subtract(fs_unit(sum), cut->axis);
}
