#include "solver/loads/body.h"

#include "base/numeric/symmetric.h"
#include "mesh/element/point_map.h"
#include "mesh/measure.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/fem/distribution.h"
#include "solver/fem/gather.h"
#include "solver/loads/section_loads.h"
#include "solver/model/material_motion.h"

typedef struct {
    const fs_model *model;
    const fs_force_field *field;
    const bool *is_loaded; // for each element; NULL stands for all
    double amplitude;
    bool varies;
    // For the mesh's types: the mean of each shape function times each corner's weight.
    double means[FS_SOLID_TYPE_COUNT][FS_MAX_NODES_PER_ELEMENT][FS_MAX_CORNERS];
    double shares[FS_SOLID_TYPE_COUNT][FS_MAX_NODES_PER_ELEMENT]; // the means of the functions
} body_load;

fs_vector3 fs_field_at(const fs_force_field *field, fs_vector3 position)
{
    return fs_add(field->uniform,
                  fs_rows_times(field->gradient, fs_subtract(position, field->origin)));
}

static fs_vector3 force_in(const body_load *load, fs_index element, fs_vector3 position)
{
    return load->field->in_elements ? load->field->in_elements[element]
                                    : fs_field_at(load->field, position);
}

// The field is linear in position, so under an affine map the corners' values interpolate it.
static void integrate_affine(const body_load *load, fs_index element, double density,
                             fs_vector3 forces[])
{
    const fs_mesh *mesh = load->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const double mass = density * fs_corner_volume(mesh, element);
    for (int c = 0; c < (load->varies ? type->corner_count : 1); c++) {
        const fs_vector3 force = fs_scale(mass, force_in(load, element, mesh->positions[nodes[c]]));
        for (int a = 0; a < type->node_count; a++)
            forces[a] = fs_add_scaled(
                forces[a], load->varies ? load->means[type->id][a][c] : load->shares[type->id][a],
                force);
    }
}

// The Gauss rule of a linear shape gives the exact resultant, and under a uniform field exact nodal
// forces. With straight edges the corners alone give the map.
static void integrate_curved(const body_load *load, fs_index element, double density,
                             fs_vector3 forces[])
{
    const fs_mesh *mesh = load->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element), *shape = fs_type(type->linear);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_quadrature rule = shape->gauss, of_shape = rule;
    if (fs_is_quadratic(type)) {
        shape = fs_has_curved_edges(mesh, element) ? type : shape;
        // At more points than its stiffness has, a load would drive modes that barely resist it.
        const bool is_reduced = type->id == FS_HEX20_REDUCED;
        rule = is_reduced ? type->gauss : type->precise;
        of_shape = is_reduced ? shape->gauss : shape->precise;
    }
    const fs_vector3 origin = mesh->positions[nodes[0]];
    fs_vector3 x[FS_MAX_NODES_PER_ELEMENT];
    for (int a = 1; a < shape->node_count; a++)
        x[a] = fs_subtract(mesh->positions[nodes[a]], origin);
    for (int q = 0; q < rule.count; q++) {
        const fs_point_map map = fs_map_offsets(shape->node_count, x, &of_shape.points[q].basis);
        const fs_vector3 force =
            fs_scale(density * rule.points[q].weight * type->measure * fs_jacobian_of(&map),
                     force_in(load, element, fs_add(origin, map.position)));
        for (int a = 0; a < type->node_count; a++)
            forces[a] = fs_add_scaled(forces[a], rule.points[q].basis.values[a], force);
    }
}

static bool element_forces(const void *context, fs_index element, fs_vector3 forces[])
{
    const body_load *load = context;
    const fs_model *model = load->model;
    if (load->is_loaded && !load->is_loaded[element])
        return false;
    const double density = load->field->is_per_volume
                               ? 1
                               : model->materials[model->element_materials[element]].density;
    if (model->mesh->curved[element])
        integrate_curved(load, element, load->amplitude * density, forces);
    else
        integrate_affine(load, element, load->amplitude * density, forces);
    return true;
}

static body_load body_load_of(const fs_model *model, const fs_force_field *field,
                              const bool is_loaded[], double amplitude)
{
    body_load load = {model, field, is_loaded, amplitude, fs_field_varies(field)};
    for (int b = 0; b < model->mesh->block_count; b++) {
        const fs_element_type *type = model->mesh->blocks[b].type;
        for (int q = 0; q < type->precise.count; q++)
            for (int a = 0; a < type->node_count; a++) {
                const fs_quadrature_point *at = &type->precise.points[q];
                load.shares[type->id][a] += at->weight * at->basis.values[a];
                for (int c = 0; c < type->corner_count; c++)
                    load.means[type->id][a][c] += at->weight * at->basis.values[a] * at->point[c];
            }
    }
    return load;
}

static void count_in_sections(fs_step *step, const body_load *load)
{
    const fs_model *model = step->model;
    fs_sum_on_shared_nodes(model, element_forces, load, step->load_case.joint_loads);
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section section = fs_loaded_section(step, i);
        for (fs_index k = 0; k < section.element_count; k++) {
            fs_vector3 forces[FS_MAX_NODES_PER_ELEMENT] = {0};
            if (element_forces(load, section.elements[k], forces))
                fs_add_lacking_body_force(section.mesh, &section, section.elements[k], forces,
                                          &step->load_case.section_loads[i]);
        }
    }
}

void fs_count_field_in_sections(fs_step *step, const fs_force_field *field)
{
    const body_load load = body_load_of(step->model, field, NULL, 1);
    count_in_sections(step, &load);
}

static void add_forces(const body_load *load, const bool loaded_masses[], fs_vector3 forces[])
{
    const fs_model *model = load->model;
    fs_gather_chosen_forces(model->mesh, load->is_loaded, element_forces, load, forces);
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *mass = &model->point_masses[i];
        if (!loaded_masses || loaded_masses[i])
            fs_carry(
                model, &mass->distribution, mass->position,
                fs_scale(load->amplitude * mass->mass, fs_field_at(load->field, mass->position)),
                (fs_vector3){0}, forces);
    }
}

void fs_add_field_forces(const fs_model *model, const fs_force_field *field, fs_vector3 forces[])
{
    const body_load load = body_load_of(model, field, NULL, 1);
    add_forces(&load, NULL, forces);
}

fs_status fs_add_body_load(const fs_model *model, const fs_applied_load *applied,
                           fs_vector3 forces[], fs_step *counted, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_selection *part = &applied->selection;
    model = applied->shape ? applied->shape : model;
    bool *is_loaded = part->element_count < model->mesh->element_count
                          ? FS_NEW(&scratch, bool, model->mesh->element_count)
                          : NULL;
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; is_loaded && i < part->element_count; i++)
        is_loaded[part->elements[i]] = true;
    const body_load load = body_load_of(model, &applied->body.field, is_loaded, applied->amplitude);
    add_forces(&load, applied->body.loaded_masses, forces);
    if (counted)
        count_in_sections(counted, &load);
    return FS_OK;
}
