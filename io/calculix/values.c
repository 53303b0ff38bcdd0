// CalculiX's variables, with the meaning that it gives them.
#include "io/calculix/frame.h"
#include "mesh/element/map.h"
#include "mesh/measure.h"
#include "solver/constraints/springs.h"
#include "solver/fem/element_flux.h"
#include "solver/fem/element_stress.h"
#include "solver/fem/extrapolation.h"
#include "solver/fem/gather.h"
#include "solver/material/response.h"
#include "solver/model/references.h"
#include "solver/results/contact/results.h"
#include "solver/results/recovery/nodal_average.h"
#include "solver/results/recovery/steps.h"

#include <string.h>

static fs_vector3 vector_in_axes(const fs_vector3 axes[3], fs_vector3 vector)
{
    return (fs_vector3){fs_dot(axes[0], vector), fs_dot(axes[1], vector), fs_dot(axes[2], vector)};
}

static fs_stress tensor_as_asked(const fs_ccx_frame *frame, int material, bool is_global,
                                 fs_vector3 position, fs_stress tensor)
{
    const fs_orthotropy *orientation = frame->deck->section_axes[material].axes;
    if (is_global || !orientation)
        return tensor;
    fs_vector3 axes[3];
    fs_material_axes(orientation, position, axes);
    fs_vector3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = vector_in_axes(axes, fs_traction(&tensor, axes[i]));
    return (fs_stress){{rows[0].x, rows[1].y, rows[2].z, rows[0].y, rows[1].z, rows[0].z}};
}

static fs_stress vector_as_asked(const fs_ccx_frame *frame, int material, bool is_global,
                                 fs_vector3 position, fs_vector3 vector)
{
    const fs_orthotropy *orientation = frame->deck->section_axes[material].axes;
    if (orientation && !is_global) {
        fs_vector3 axes[3];
        fs_material_axes(orientation, position, axes);
        vector = vector_in_axes(axes, vector);
    }
    return (fs_stress){{vector.x, vector.y, vector.z}};
}

// At the Gauss points: the total strain, less that of free expansion if it is the mechanical one.
static void find_strains(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                         bool is_mechanical, fs_gauss_values *found)
{
    const fs_model *model = step->model;
    const fs_load_case *loads = &step->load_case;
    const fs_quadrature_point *points = fs_element_type_of(model->mesh, element)->gauss.points;
    fs_gauss_values_of(step, displacements, element, found);
    for (int q = 0; is_mechanical && loads->temperature_rises && q < found->count; q++) {
        const size_t at = (size_t)fs_most_gauss_points(model->mesh) * (size_t)element + q;
        fs_material_room room;
        const fs_material *material = fs_material_at(
            &model->materials[model->element_materials[element]],
            fs_element_position(model->mesh, element, points[q].basis.values), &room);
        const fs_strain thermal =
            fs_free_expansion(material, loads->temperatures ? loads->temperatures[at] : 0,
                              loads->temperature_rises[at]);
        fs_stress_accumulate(&found->strains[q], -1, &thermal);
    }
}

static fs_element_sample sample_mechanical_strain(const fs_step *step, const void *displacements,
                                                  fs_index element, fs_element_room *room)
{
    fs_solid_element solid;
    fs_gauss_values found;
    fs_open_solid_element(step->model, element, &solid);
    find_strains(step, displacements, element, true, &found);
    for (int q = found.count; q < solid.at.table->count; q++)
        found.strains[q] = found.strains[0];
    double *at_nodes = (double *)room->tensor.at_nodes;
    return (fs_element_sample){at_nodes,
                               fs_extrapolate(step->model, element, &solid.at, FS_STRESS_COMPONENTS,
                                              (double *)found.strains, at_nodes)};
}

static fs_stress value_at_point(const fs_ccx_frame *frame, fs_ccx_variable variable, bool is_global,
                                const fs_stress tensors[], fs_index point)
{
    const fs_mesh *mesh = frame->model->mesh;
    const int index = fs_point_material(frame->points, point);
    const fs_vector3 position = mesh->positions[fs_point_node(mesh, frame->points, point)];
    if (variable == FS_CCX_HEAT_FLUX)
        return vector_as_asked(frame, index, is_global, position, frame->heat->fluxes[point]);
    if (variable == FS_CCX_PLASTIC_STRAIN)
        return (fs_stress){{frame->results->plastic_strains[point]}};
    return tensor_as_asked(frame, index, is_global, position,
                           tensors ? tensors[point] : frame->results->stresses[point]);
}

static int count_elements_at(const fs_mesh *mesh, const fs_stress_points *points, fs_index point)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, fs_point_node(mesh, points, point));
    int count = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        count += fs_place_in_element(mesh, fs_element_points(mesh, points, around->items[k]),
                                     point) >= 0;
    return count;
}

// Those that the results lack. Their stress is cut off at the strength, and CalculiX's is not: the
// integral over a yielded section would then fall short of its moment.
static fs_status recover_tensors(fs_pool *pool, const fs_ccx_frame *frame, fs_ccx_variable variable,
                                 fs_stress **tensors, fs_error *error)
{
    if (variable != FS_CCX_STRAIN && variable != FS_CCX_MECHANICAL_STRAIN &&
        !(variable == FS_CCX_STRESS && frame->results->plastic_strains))
        return FS_OK;
    const fs_vector3 *displacements = frame->results->equilibrium->displacements;
    fs_element_field field = variable == FS_CCX_STRESS
                                 ? fs_stress_field(frame->step, displacements)
                                 : fs_strain_field(frame->step, displacements);
    if (variable == FS_CCX_MECHANICAL_STRAIN)
        field.sample = sample_mechanical_strain;
    *tensors = FS_NEW(pool, fs_stress, frame->points->count);
    FS_CHECK_MEMORY(pool, error);
    return fs_average_at_points(field, frame->points, NULL, (double *)*tensors, error);
}

// A node has one value, which between materials is the mean over all its elements.
static fs_status average_at_nodes(const fs_ccx_frame *frame, fs_ccx_variable variable,
                                  bool is_global, double values[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = frame->model->mesh;
    const size_t size = (size_t)FS_CCX_NAMES[variable].component_count;
    int *counted = FS_NEW(&scratch, int, mesh->node_count);
    fs_stress *tensors = NULL;
    FS_TRY(recover_tensors(&scratch, frame, variable, &tensors, error));
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_stress value = value_at_point(frame, variable, is_global, tensors, node);
        memcpy(values + size * node, value.values, size * sizeof *values);
    }
    for (fs_index point = mesh->node_count; point < frame->points->count; point++) {
        const fs_index node = fs_point_node(mesh, frame->points, point);
        const fs_stress value = value_at_point(frame, variable, is_global, tensors, point);
        const int count = count_elements_at(mesh, frame->points, point);
        if (counted[node] == 0)
            counted[node] = count_elements_at(mesh, frame->points, node);
        counted[node] += count;
        for (size_t i = 0; i < size; i++)
            values[size * node + i] +=
                (value.values[i] - values[size * node + i]) * count / counted[node];
    }
    return FS_OK;
}

static void pass_to_reference_points(const fs_step *step, const fs_block_matrix *mpc,
                                     fs_vector3 forces[])
{
    const fs_lists *pattern = &mpc->pattern;
    for (fs_index i = 0; mpc->values && i < step->constrained_count; i++) {
        const fs_index node = step->constrained[i].node;
        for (fs_index k = pattern->start[node]; k < pattern->start[node + 1]; k++)
            if (node < step->model->mesh->node_count &&
                pattern->items[k] >= step->model->mesh->node_count)
                forces[pattern->items[k]] =
                    fs_add(forces[pattern->items[k]],
                           fs_block_transpose_times(fs_block(mpc, k), forces[node]));
    }
}

static bool forces_of(const void *context, fs_index element, fs_vector3 forces[])
{
    const fs_ccx_frame *frame = context;
    fs_element_forces_of(frame->step, frame->results->equilibrium->displacements, element, forces);
    return true;
}

// The forces that elements, springs and contacts take from a node are its reaction and its load
// together. A reference point has the sum over the nodes that follow it.
static void find_external_forces(const fs_ccx_frame *frame, fs_vector3 forces[])
{
    const fs_step *step = frame->step;
    const fs_state *equilibrium = frame->results->equilibrium;
    if (equilibrium->internal_forces)
        memcpy(forces, equilibrium->internal_forces,
               (size_t)fs_model_node_count(step->model) * sizeof *forces);
    else
        fs_gather_element_forces(step->model->mesh, forces_of, frame, forces);
    for (fs_index i = 0; i < step->spring_count; i++) {
        const fs_spring *spring = &step->spring_elements[i];
        for (int a = 0; a < spring->node_count; a++)
            forces[spring->nodes[a]] =
                fs_add(forces[spring->nodes[a]],
                       fs_spring_force_at(spring, a, equilibrium->displacements));
    }
    const fs_contact_state *contact = fs_contact_state_of(step);
    for (fs_index node = 0; contact && node < fs_model_node_count(step->model); node++)
        forces[node] = fs_subtract(forces[node], contact->forces[node]);
    pass_to_reference_points(step, &step->mpc, forces);
    pass_to_reference_points(step, &step->support_mpc, forces);
}

// The two faces of a bolt's cut overlap by its shortening. The model's node lies on one of them.
static void part_cut_faces(const fs_ccx_frame *frame, fs_vector3 displacements[])
{
    const fs_step *step = frame->step;
    const fs_model *model = step->model;
    for (size_t i = 0; i < frame->deck->split_node_count; i++) {
        const fs_split_node *split = &frame->deck->split_nodes[i];
        const fs_bolt *bolt = &model->bolts[split->bolt];
        const fs_index node = fs_id_map_find(&model->mesh->node_map, split->node),
                       copy = fs_model_node_count(model) + (fs_index)i;
        const double shortening =
            step->load_case.bolts ? step->load_case.bolts[split->bolt].shortening : 0;
        const bool is_ahead = fs_is_ahead_of_cut(model->mesh, bolt, node);
        displacements[copy] = displacements[node];
        fs_vector3 *across = &displacements[is_ahead == split->copy_is_ahead ? node : copy];
        *across = fs_add_scaled(*across, is_ahead ? shortening : -shortening, bolt->axis);
    }
}

static void find_vectors(const fs_ccx_frame *frame, fs_ccx_variable variable, bool is_global,
                         fs_vector3 vectors[])
{
    const fs_model *model = frame->model;
    const fs_state *equilibrium = frame->results->equilibrium;
    if (variable == FS_CCX_FORCE)
        find_external_forces(frame, vectors);
    else
        memcpy(vectors, equilibrium->displacements,
               (size_t)fs_model_node_count(model) * sizeof *vectors);
    if (variable == FS_CCX_DISPLACEMENT)
        part_cut_faces(frame, vectors);
    for (int i = 0; i < model->reference_count; i++) {
        fs_vector3 *turning = &vectors[fs_reference_node(model, i) + 1];
        const double length = model->references[i].length;
        *turning = fs_scale(variable == FS_CCX_FORCE ? length : 1 / length, *turning);
    }
    for (size_t i = 0; !is_global && i < frame->deck->node_axes_count; i++) {
        const fs_index node = fs_ccx_find_node(frame, frame->deck->node_axes[i].node);
        if (node >= 0)
            vectors[node] = vector_in_axes(frame->deck->node_axes[i].axes, vectors[node]);
    }
}

// The heat that the element takes from its nodes, as forces along x.
static bool heat_flows_of(const void *context, fs_index element, fs_vector3 flows[])
{
    const fs_ccx_frame *frame = context;
    double values[FS_MAX_NODES_PER_ELEMENT] = {0};
    fs_element_heat_flows_of(frame->model, frame->temperatures, element, values);
    for (int a = 0; a < fs_element_type_of(frame->model->mesh, element)->node_count; a++)
        flows[a].x = values[a];
    return true;
}

static fs_status find_heat_flows(const fs_ccx_frame *frame, double values[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = frame->model->mesh;
    fs_vector3 *flows = FS_NEW(&scratch, fs_vector3, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_gather_element_forces(mesh, heat_flows_of, frame, flows);
    for (fs_index node = 0; node < mesh->node_count; node++)
        values[node] = flows[node].x;
    return FS_OK;
}

fs_status fs_ccx_nodal_values(fs_pool *pool, const fs_ccx_frame *frame, fs_ccx_variable variable,
                              bool is_global, double **values, fs_error *error)
{
    const fs_mesh *mesh = frame->model->mesh;
    const size_t size = (size_t)FS_CCX_NAMES[variable].component_count,
                 first_copy = (size_t)fs_model_node_count(frame->model);
    *values = FS_NEW(pool, double, size *(first_copy + frame->deck->split_node_count));
    FS_CHECK_MEMORY(pool, error);
    if (variable == FS_CCX_HEAT_FLOW)
        return find_heat_flows(frame, *values, error);
    if (variable == FS_CCX_DISPLACEMENT || variable == FS_CCX_FORCE) {
        find_vectors(frame, variable, is_global, (fs_vector3 *)*values);
        return FS_OK;
    }
    if (variable == FS_CCX_TEMPERATURE)
        memcpy(*values, frame->temperatures, (size_t)mesh->node_count * sizeof **values);
    else
        FS_TRY(average_at_nodes(frame, variable, is_global, *values, error));
    for (size_t i = 0; i < frame->deck->split_node_count; i++) {
        const fs_index node = fs_id_map_find(&mesh->node_map, frame->deck->split_nodes[i].node);
        memcpy(*values + size * (first_copy + i), *values + size * node, size * sizeof **values);
    }
    return FS_OK;
}

// Twice the energy in a unit of volume.
static double work_of(const fs_stress *stress, fs_strain elastic)
{
    const fs_strain engineering = fs_scale_shear(2, elastic);
    double work = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        work += stress->values[i] * engineering.values[i];
    return work;
}

// The energy is what the element would have if it were all like the point.
static void sample_stresses(const fs_ccx_frame *frame, fs_ccx_variable variable, bool is_global,
                            fs_index element, fs_stress values[FS_MAX_RULE_POINTS])
{
    const fs_step *step = frame->step;
    const fs_model *model = step->model;
    const int index = model->element_materials[element];
    const fs_quadrature_point *points = fs_element_type_of(model->mesh, element)->gauss.points;
    fs_gauss_values found;
    find_strains(step, frame->results->equilibrium->displacements, element,
                 variable == FS_CCX_MECHANICAL_STRAIN || variable == FS_CCX_STRAIN_ENERGY, &found);
    for (int q = 0; q < found.count; q++) {
        if (variable == FS_CCX_STRAIN_ENERGY)
            values[q] = (fs_stress){{work_of(&found.stresses[q], found.strains[q]) / 2 *
                                     found.volumes[q] / points[q].weight}};
        else
            values[q] =
                tensor_as_asked(frame, index, is_global,
                                fs_element_position(model->mesh, element, points[q].basis.values),
                                variable == FS_CCX_STRESS ? found.stresses[q] : found.strains[q]);
    }
}

static void sample_plastic_strains(const fs_step *step, fs_index element,
                                   fs_stress values[FS_MAX_RULE_POINTS])
{
    double strains[FS_MAX_RULE_POINTS];
    fs_gauss_plastic_strains(step, element, strains);
    for (int q = 0; q < fs_element_type_of(step->model->mesh, element)->gauss.count; q++)
        values[q] = (fs_stress){{strains[q]}};
}

static void sample_fluxes(const fs_ccx_frame *frame, bool is_global, fs_index element,
                          fs_stress values[FS_MAX_RULE_POINTS])
{
    const fs_model *model = frame->model;
    const fs_quadrature_point *points = fs_element_type_of(model->mesh, element)->gauss.points;
    fs_gauss_fluxes found;
    fs_gauss_fluxes_in(model, frame->temperatures, element, &found);
    for (int q = 0; q < found.count; q++)
        values[q] = vector_as_asked(
            frame, model->element_materials[element], is_global,
            fs_element_position(model->mesh, element, points[q].basis.values), found.fluxes[q]);
}

int fs_ccx_element_values(const fs_ccx_frame *frame, fs_ccx_variable variable, bool is_global,
                          fs_index element, fs_stress values[FS_MAX_RULE_POINTS])
{
    const fs_mesh *mesh = frame->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    if (variable == FS_CCX_VOLUME) {
        values[0] = (fs_stress){{fs_element_volume(mesh, element)}};
        return 1;
    }
    if (variable == FS_CCX_HEAT_FLUX)
        sample_fluxes(frame, is_global, element, values);
    else if (variable == FS_CCX_PLASTIC_STRAIN)
        sample_plastic_strains(frame->step, element, values);
    else
        sample_stresses(frame, variable, is_global, element, values);
    // CalculiX gives a 4-node tetrahedron one point.
    if (FS_CCX_NAMES[variable].place == FS_AT_GAUSS_POINTS && type->id != FS_TET4)
        return type->gauss.count;
    fs_stress mean = {0};
    for (int q = 0; q < type->gauss.count; q++)
        fs_stress_accumulate(&mean, type->gauss.points[q].weight, &values[q]);
    values[0] = mean;
    return 1;
}
