#include "solver/fem/element_stress.h"

#include "solver/fem/extrapolation.h"
#include "solver/fem/initial_strain.h"
#include "solver/fem/tetrahedron_stress.h"
#include "solver/material/response.h"
#include "solver/model/deformation.h"

#include <string.h>

// Relative to node 0, so that a large rigid translation costs no digits.
static void gather_displacements(const fs_mesh *mesh, const fs_vector3 displacements[],
                                 fs_index element, int count, fs_vector3 relative[])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    for (int a = 0; a < count; a++)
        relative[a] = displacements ? fs_subtract(displacements[nodes[a]], displacements[nodes[0]])
                                    : (fs_vector3){0};
}

void fs_sample_solid(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                     fs_solid_element *solid, fs_solid_state *state)
{
    const fs_mesh *mesh = step->model->mesh;
    fs_open_solid_element(step->model, element, solid);
    gather_displacements(mesh, displacements, element, solid->at.count, state->displacements);
    if (step->load_case.bolts)
        fs_close_bolt_cut(step, element, state->displacements);
    const double *rises = step->load_case.temperature_rises;
    if (rises)
        rises += (size_t)fs_most_gauss_points(mesh) * (size_t)element;
    const int last = fs_element_type_of(mesh, element)->gauss.count - 1;
    for (int q = 0; q < solid->at.table->count; q++)
        state->points[q].temperature_rise = rises ? rises[FS_MIN(q, last)] : 0;
    fs_find_solid_stress(solid, NULL, state);
}

// An element with one Gauss point has the mean of the points that integrate it.
static void report(const fs_element_type *type, const fs_solid_element *solid,
                   const fs_solid_state *state, fs_gauss_values *values)
{
    const int count = solid->at.table->count;
    values->count = type->gauss.count;
    for (int q = 0; q < count; q++) {
        values->stresses[q] = state->stresses[q];
        values->strains[q] = fs_small_strain(&state->points[q]);
        values->volumes[q] = FS_AT_POINT(solid->at.volumes, q);
    }
    for (int q = values->count; q < count; q++) {
        values->volumes[0] += values->volumes[q];
        const double share = values->volumes[q] / values->volumes[0];
        values->stresses[0] = fs_stress_between(values->stresses, &values->stresses[q], share);
        values->strains[0] = fs_stress_between(values->strains, &values->strains[q], share);
    }
}

void fs_gauss_values_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                        fs_gauss_values *values)
{
    fs_solid_element solid;
    fs_solid_state state;
    fs_sample_solid(step, displacements, element, &solid, &state);
    report(fs_element_type_of(step->model->mesh, element), &solid, &state, values);
}

void fs_gauss_point_stresses(const fs_step *step, const fs_vector3 displacements[],
                             fs_index element, fs_stress stresses[])
{
    fs_gauss_values values;
    fs_gauss_values_of(step, displacements, element, &values);
    memcpy(stresses, values.stresses, values.count * sizeof *stresses);
}

void fs_gauss_values_with(const fs_model *model, const fs_vector3 displacements[],
                          const fs_strain added[], fs_index element, fs_gauss_values *values,
                          fs_vector3 forces[])
{
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    fs_solid_element solid;
    fs_solid_state state;
    fs_strain at_points[FS_MAX_RULE_POINTS];
    fs_open_solid_element(model, element, &solid);
    gather_displacements(model->mesh, displacements, element, solid.at.count, state.displacements);
    for (int q = 0; q < solid.at.table->count; q++) {
        state.points[q].temperature_rise = 0;
        at_points[q] = added[FS_MIN(q, type->gauss.count - 1)];
    }
    fs_find_solid_stress(&solid, at_points, &state);
    report(type, &solid, &state, values);
    if (forces)
        fs_solid_forces(&solid, &state, forces);
}

void fs_element_forces_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_vector3 forces[])
{
    fs_solid_element solid;
    fs_solid_state state;
    fs_sample_solid(step, displacements, element, &solid, &state);
    fs_solid_forces(&solid, &state, forces);
}

static void tensor_at_nodes(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                            bool is_strain, fs_element_stress *field)
{
    fs_solid_element solid;
    fs_solid_state state;
    fs_sample_solid(step, displacements, element, &solid, &state);
    for (int q = 0; is_strain && q < solid.at.table->count; q++)
        state.stresses[q] = fs_small_strain(&state.points[q]);
    field->volume = fs_gauss_volume(&solid.at);
    field->reliability = fs_extrapolate(step->model, element, &solid.at, FS_STRESS_COMPONENTS,
                                        (double *)state.stresses, (double *)field->at_nodes);
}

void fs_element_stress_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *stress)
{
    if (!displacements || !fs_find_plain_tetrahedron_stress(step, displacements, element, stress))
        tensor_at_nodes(step, displacements, element, false, stress);
}

void fs_element_strain_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *strain)
{
    tensor_at_nodes(step, displacements, element, true, strain);
}

void fs_gauss_plastic_strains(const fs_step *step, fs_index element, double strains[])
{
    const fs_deformation *deformation = step->load_case.deformation;
    const fs_model *model = step->model;
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    const int size = fs_history_size(model->materials[model->element_materials[element]].law);
    const int count = fs_gauss_table_of(type)->count;
    memset(strains, 0, type->gauss.count * sizeof *strains);
    for (int q = 0; deformation && size > 0 && q < count; q++)
        strains[q % type->gauss.count] +=
            deformation->history[deformation->history_width * element + (size_t)q * size] *
            type->gauss.count / count;
}
