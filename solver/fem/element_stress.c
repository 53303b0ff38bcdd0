#include "solver/fem/element_stress.h"

#include "solver/fem/element_tangent.h"
#include "solver/fem/extrapolation.h"
#include "solver/fem/initial_strain.h"
#include "solver/fem/tetrahedron_stress.h"

#include <string.h>

static void gather(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                   fs_solid_state *state)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_gather_displacements(step->model, displacements, step->load_case.bolts, element,
                            state->displacements);
    const double *rises = step->load_case.temperature_rises;
    if (rises)
        rises += (size_t)fs_most_gauss_points(mesh) * (size_t)element;
    for (int q = 0, count = fs_gauss_table_of(type)->count; q < count; q++)
        state->points[q].temperature_rise = rises ? rises[FS_MIN(q, type->gauss.count - 1)] : 0;
}

static void set_strain(fs_material_point *point, const fs_strain *strain)
{
    for (int k = 0; k < 9; k++)
        point->gradient[k / 3][k % 3] = strain->values[FS_VOIGT[k / 3][k % 3]];
}

static fs_stress cauchy_stress(const fs_nonlinear_element *deformed, int point,
                               const fs_stress *kirchhoff)
{
    fs_stress stress = {0};
    fs_stress_accumulate(&stress, deformed->is_large ? 1 / deformed->volume_ratios[point] : 1,
                         kirchhoff);
    return stress;
}

// The state has converged, so its elements are sound.
static void deform(const fs_step *step, fs_index element, fs_nonlinear_element *deformed)
{
    const fs_trial trial = fs_trial_at(step);
    fs_deform_element(&trial, element, deformed);
}

static void sample_deformed(const fs_step *step, fs_index element, bool needs_strain,
                            fs_solid_element *solid, fs_solid_state *state)
{
    fs_nonlinear_element deformed;
    deform(step, element, &deformed);
    fs_open_solid_element(step->model, element, solid);
    for (int q = 0; q < solid->at.table->count; q++) {
        const fs_strain strain = needs_strain ? fs_reported_strain(&deformed, q) : (fs_strain){0};
        set_strain(&state->points[q], &strain);
        state->stresses[q] = cauchy_stress(&deformed, q, &deformed.state.stresses[q]);
    }
}

// The element is that of the base's shape.
static void sample_disturbed(const fs_step *step, const fs_vector3 displacements[],
                             fs_index element, fs_solid_element *solid, fs_solid_state *state)
{
    fs_nonlinear_element deformed;
    deform(step->base, element, &deformed);
    fs_open_solid_element(step->model, element, solid);
    solid->at = deformed.solid.at;
    gather(step, displacements, element, state);
    const int count = solid->at.table->count;
    fs_strain strains[FS_MAX_RULE_POINTS] = {0}, thermal[FS_MAX_RULE_POINTS];
    for (int q = 0; q < count; q++) {
        thermal[q] = fs_thermal_strain(fs_solid_material(solid, q));
        fs_stress_accumulate(&strains[q], -state->points[q].temperature_rise, &thermal[q]);
    }
    fs_disturb_element(&deformed, state->displacements, strains, state->stresses);
    for (int q = 0; q < count; q++) {
        fs_stress_accumulate(&strains[q], state->points[q].temperature_rise, &thermal[q]);
        set_strain(&state->points[q], &strains[q]);
        state->stresses[q] = cauchy_stress(&deformed, q, &state->stresses[q]);
        FS_AT_POINT(solid->at.volumes, q) *= deformed.is_large ? deformed.volume_ratios[q] : 1;
    }
}

static void sample(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                   bool needs_strain, fs_solid_element *solid, fs_solid_state *state)
{
    if (step->load_case.deformation) {
        sample_deformed(step, element, needs_strain, solid, state);
    } else if (step->base) {
        sample_disturbed(step, displacements, element, solid, state);
    } else {
        fs_open_solid_element(step->model, element, solid);
        gather(step, displacements, element, state);
        fs_find_solid_stress(solid, NULL, state);
    }
}

void fs_sample_solid(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                     fs_solid_element *solid, fs_solid_state *state)
{
    sample(step, displacements, element, true, solid, state);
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
    fs_gather_displacements(model, displacements, NULL, element, state.displacements);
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
    if (step->load_case.deformation) {
        fs_nonlinear_element deformed;
        deform(step, element, &deformed);
        fs_deformed_forces(&deformed, forces, NULL);
        return;
    }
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
    sample(step, displacements, element, is_strain, &solid, &state);
    for (int q = 0; is_strain && q < solid.at.table->count; q++)
        state.stresses[q] = fs_small_strain(&state.points[q]);
    field->volume = fs_gauss_volume(&solid.at);
    const int curved_count = step->model->mesh->curved[element] ? solid.at.table->count : 0;
    fs_stress given[sizeof state.stresses / sizeof *state.stresses];
    memcpy(given, state.stresses, (size_t)curved_count * sizeof *given);
    field->reliability = fs_extrapolate(step->model, element, &solid.at, FS_STRESS_COMPONENTS,
                                        (double *)state.stresses, (double *)field->at_nodes);
    double squared = 0;
    for (int q = 0; field->reliability < 1 && q < curved_count; q++) {
        fs_stress_accumulate(&given[q], -1, &state.stresses[q]);
        squared = fmax(squared, fs_squared_von_mises(&given[q], 1));
    }
    field->flattened = sqrt(5 * squared); // a corner lies sqrt(5) times as far out as its point
}

void fs_element_stress_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *stress)
{
    if (!displacements || step->load_case.deformation || step->base ||
        !fs_find_plain_tetrahedron_stress(step, displacements, element, stress))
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
