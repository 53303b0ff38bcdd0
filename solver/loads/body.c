#include "solver/loads/body.h"

#include "base/numeric/symmetric.h"
#include "mesh/element/map.h"
#include "mesh/label.h"
#include "mesh/measure.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/fem/distribution.h"
#include "solver/fem/gather.h"
#include "solver/loads/kinds.h"
#include "solver/loads/loaded_masses.h"
#include "solver/loads/section_loads.h"
#include "solver/model/references.h"
#include "solver/model/steps.h"

typedef struct {
    const fs_model *model;
    const fs_force_field *field;
    const bool *is_loaded;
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

// The Gauss rule of a linear shape is exact for a uniform field.
static void integrate_curved(const body_load *load, fs_index element, double density,
                             fs_vector3 forces[])
{
    const fs_mesh *mesh = load->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_quadrature rule =
        load->varies || fs_is_quadratic(type) ? type->precise : fs_type(type->linear)->gauss;
    for (const fs_quadrature_point *at = rule.points; at < rule.points + rule.count; at++) {
        const double *values = at->basis.values;
        const fs_vector3 position =
            load->varies ? fs_element_position(mesh, element, values) : (fs_vector3){0};
        const fs_vector3 force =
            fs_scale(density * at->weight * fs_element_map_from(mesh, element, &at->basis).volume,
                     force_in(load, element, position));
        for (int a = 0; a < type->node_count; a++)
            forces[a] = fs_add_scaled(forces[a], values[a], force);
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
        integrate_curved(load, element, density, forces);
    else
        integrate_affine(load, element, density, forces);
    return true;
}

static body_load body_load_of(const fs_model *model, const fs_force_field *field,
                              const bool is_loaded[])
{
    body_load load = {model, field, is_loaded};
    for (int i = 0; i < 3; i++)
        load.varies |= fs_length(field->gradient[i]) > 0;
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

void fs_count_body_load_in_sections(fs_model *model, const fs_force_field *field,
                                    const bool is_loaded[])
{
    const body_load load = body_load_of(model, field, is_loaded);
    fs_sum_on_shared_nodes(model, element_forces, &load, model->load_case.joint_loads);
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section *section = &model->requests.sections[i];
        for (fs_index k = 0; k < section->element_count; k++) {
            fs_vector3 forces[FS_MAX_NODES_PER_ELEMENT] = {0};
            if (element_forces(&load, section->elements[k], forces))
                fs_add_lacking_body_force(model->mesh, section, section->elements[k], forces,
                                          &model->load_case.section_loads[i]);
        }
    }
}

static void load_mass(const fs_model *model, const fs_force_field *field, const fs_point_mass *mass,
                      fs_vector3 forces[])
{
    fs_carry(model, &mass->carrier, mass->position,
             fs_scale(mass->mass, fs_field_at(field, mass->position)), (fs_vector3){0}, forces);
}

void fs_add_body_forces(const fs_model *model, const fs_force_field *field, const bool is_loaded[],
                        fs_vector3 forces[])
{
    const body_load load = body_load_of(model, field, is_loaded);
    fs_gather_chosen_forces(model->mesh, is_loaded, element_forces, &load, forces);
    for (int i = 0; !is_loaded && i < model->point_mass_count; i++)
        load_mass(model, field, &model->point_masses[i], forces);
}

// A part's inertia opposes its acceleration. In a spin w it pulls outwards by (w.w) r - (w.r) w,
// and against an angular acceleration a by r x a.
fs_force_field fs_force_field_of(const fs_load_entry *load)
{
    if (load->kind != FS_LOAD_SPIN)
        return (fs_force_field){fs_scale(load->kind == FS_LOAD_GRAVITY ? 1 : -1, load->vector)};
    fs_force_field field = {.origin = load->point};
    const double sign = load->pulls_inwards ? -1 : 1;
    for (int i = 0; i < 3; i++)
        field.gradient[i] = fs_add_scaled(fs_cross(load->angular_acceleration, fs_axis(i)),
                                          sign * fs_dot(load->vector, load->vector), fs_axis(i));
    fs_add_dyad(field.gradient, -sign, load->vector, load->vector);
    return field;
}

fs_status fs_select_loaded_elements(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                                    fs_selection *part, fs_warnings *warnings, fs_error *error)
{
    const fs_region *region = &load->entry.region;
    *part = (fs_selection){.element_count = mesh->element_count};
    return region->place_count > 0
               ? fs_select(pool, mesh, region, FS_SELECT_ELEMENTS, part, warnings, error)
               : FS_OK;
}

fs_status fs_require_density(const fs_material_entry *material, const char *cause,
                             fs_location where, fs_error *error)
{
    if (material->has_density)
        return FS_OK;
    return FS_REJECT(error, where,
                     "%s acts on material \"%s\" (%s:%ld), which has no density\n"
                     "Give that material a `density`.",
                     cause, material->entry.name, material->entry.where.file,
                     material->entry.where.line);
}

// The vectors of an element that is listed twice add up.
static fs_status spread_listed(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                               fs_force_field *field, fs_error *error)
{
    const fs_id_lists *ids = load->entry.region.places->ids;
    fs_vector3 *sums = FS_NEW(pool, fs_vector3, mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t i = 0; i < ids->element_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, ids->elements[i]);
        if (element >= 0)
            sums[element] = fs_add(sums[element], load->listed_vectors[i]);
    }
    field->in_elements = sums;
    return FS_OK;
}

fs_status fs_apply_body_load(const fs_description *description, const fs_load_entry *load,
                             fs_model *model, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *cause = load->kind == FS_LOAD_GRAVITY ? "gravity"
                        : load->kind == FS_LOAD_SPIN  ? "spin"
                                                      : "acceleration";
    fs_selection selection;
    bool *is_loaded = FS_NEW(&scratch, bool, model->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_select_entry(&scratch, model, "load", &load->entry, FS_SELECT_ELEMENTS, &selection,
                           warnings, error));

    FS_TRY(fs_question_unread_masses(model, warnings, error));
    bool *is_loaded_mass, has_mass = false;
    FS_TRY(
        fs_find_loaded_masses(&scratch, model, load, &selection, &is_loaded_mass, warnings, error));
    for (int i = 0; i < model->point_mass_count; i++)
        has_mass |= is_loaded_mass[i];
    for (fs_index i = 0; i < selection.element_count; i++) {
        const fs_index element = selection.elements[i];
        const fs_material_entry *material =
            &description->materials[model->element_materials[element]];
        if (!load->is_per_volume)
            FS_TRY(fs_require_density(material, cause, load->entry.where, error));
        has_mass |= material->density > 0 || load->is_per_volume;
        is_loaded[element] = true;
    }
    if (!has_mass)
        return FS_REJECT(error, load->entry.where,
                         "the %s of load \"%s\" acts only on elements of density 0\n"
                         "Give their material a `density` above 0.",
                         cause, load->entry.name);

    fs_force_field field = fs_force_field_of(load);
    field.is_per_volume = load->is_per_volume;
    if (load->listed_vectors)
        FS_TRY(spread_listed(&scratch, model->mesh, load, &field, error));
    fs_add_body_forces(model, &field, is_loaded, model->load_case.forces);
    fs_count_body_load_in_sections(model, &field, is_loaded);
    for (int i = 0; i < model->point_mass_count; i++)
        if (is_loaded_mass[i]) {
            load_mass(model, &field, &model->point_masses[i], model->load_case.forces);
            fs_mark_carrier(&model->point_masses[i].carrier, model);
        }
    return FS_OK;
}

static fs_status place_mass(const fs_mass_entry *entry, fs_model *model, fs_point_mass *mass,
                            fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    if (!fs_carrier_is_reference(model, &entry->entry, &mass->carrier)) {
        fs_selection selection;
        FS_TRY(fs_select_entry(&scratch, model, "mass", &entry->entry, FS_SELECT_NODES_EDGES_FACES,
                               &selection, warnings, error));
        FS_TRY(fs_question_mixed_places(model->mesh, "mass", &entry->entry, &selection, warnings,
                                        error));
        FS_TRY(fs_share_selection(&model->pool, model->mesh, &selection, &mass->carrier, error));
        fs_continue_carrier(model, entry->has_point ? &entry->point : NULL, &mass->carrier);
    }
    mass->mass = entry->mass;
    mass->position = entry->has_point ? entry->point : mass->carrier.centre;
    for (int axis = 0; axis < 3; axis++)
        if (!fs_can_carry(&mass->carrier, mass->position, fs_axis(axis), (fs_vector3){0}))
            return FS_REJECT(error, entry->entry.where,
                             "mass \"%s\" lies off the point or straight line that carries it, "
                             "near %s\nSelect faces to carry it, or leave out `at`.",
                             entry->entry.name, fs_position_label(mass->carrier.centre).text);
    return FS_OK;
}

static fs_status place_nodal_mass(const fs_nodal_mass *given, fs_model *model, fs_point_mass *mass,
                                  fs_error *error)
{
    fs_index node;
    FS_TRY(fs_require_deck_node(model, given->entry, given->node, fs_length(given->offset) > 0,
                                &node, error));
    const fs_index beyond = node - model->mesh->node_count;
    const fs_vector3 position = fs_model_position(model, node);
    *mass = (fs_point_mass){
        given->mass, fs_add(position, given->offset), {position, .reference = beyond / 2}};
    return beyond >= 0 ? FS_OK
                       : fs_share_selection(&model->pool, model->mesh,
                                            &(fs_selection){.node_count = 1, .nodes = &node},
                                            &mass->carrier, error);
}

fs_status fs_place_masses(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error)
{
    const fs_discrete_parts *parts = &description->discrete;
    model->point_mass_count = description->mass_count + (int)parts->mass_count;
    model->point_masses = FS_NEW(&model->pool, fs_point_mass, model->point_mass_count);
    FS_CHECK_MEMORY(&model->pool, error);
    bool mass_is_known = true;
    for (int i = 0; i < description->material_count; i++)
        mass_is_known &= description->materials[i].has_density;
    for (int i = 0; i < model->point_mass_count; i++) {
        fs_point_mass *mass = &model->point_masses[i];
        FS_TRY(i < description->mass_count
                   ? place_mass(&description->masses[i], model, mass, warnings, error)
                   : place_nodal_mass(&parts->masses[i - description->mass_count], model, mass,
                                      error));
        model->mass += mass_is_known ? mass->mass : 0;
    }
    return description->inertia_relief ? fs_question_unread_masses(model, warnings, error) : FS_OK;
}
