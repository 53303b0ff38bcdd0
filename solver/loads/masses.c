#include "solver/loads/masses.h"

#include "mesh/label.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/equations.h"
#include "solver/fem/distribution.h"
#include "solver/model/building.h"
#include "solver/model/doubts.h"
#include "solver/model/references.h"

// Where nodes lie: a set of these.
enum { INSIDE = 1, OUTSIDE = 2 };

// A reference point lies where its coupled nodes do.
static void place_references(const fs_model *model, uint8_t places[])
{
    const fs_index first = model->mesh->node_count;
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        for (fs_index j = 0; j < relation->master_count; j++) {
            const fs_index lower = FS_MIN(relation->node, relation->masters[j]),
                           higher = FS_MAX(relation->node, relation->masters[j]);
            if (lower < first && higher >= first)
                places[higher] |= places[lower];
        }
    }
}

static unsigned place_of(const fs_model *model, const fs_load_distribution *distribution,
                         const uint8_t places[])
{
    unsigned place = distribution->reference >= 0
                         ? places[fs_reference_node(model, distribution->reference)]
                         : 0;
    for (fs_index i = 0; i < distribution->share_count; i++)
        place |= places[distribution->shares[i].node];
    return place;
}

fs_status fs_find_loaded_masses(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                                const fs_selection *part, bool **is_loaded, fs_warnings *warnings,
                                fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    *is_loaded = FS_NEW(pool, bool, model->point_mass_count);
    FS_CHECK_MEMORY(pool, error);
    if (model->point_mass_count == 0 || load->spares_masses)
        return FS_OK;
    if (part->element_count == mesh->element_count) {
        memset(*is_loaded, true, (size_t)model->point_mass_count);
        return FS_OK;
    }

    FS_SCRATCH(scratch);
    uint8_t *places = FS_NEW(&scratch, uint8_t, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    memset(places, OUTSIDE, (size_t)mesh->node_count);
    for (fs_index i = 0; i < part->element_count; i++)
        for (int a = 0; a < fs_element_type_of(mesh, part->elements[i])->node_count; a++)
            places[fs_element_nodes(mesh, part->elements[i])[a]] = INSIDE;
    place_references(model, places);
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *mass = &model->point_masses[i];
        const unsigned place = place_of(model, &mass->distribution, places);
        (*is_loaded)[i] = place == INSIDE;
        if (place == (INSIDE | OUTSIDE))
            FS_TRY(fs_raise_doubt(
                warnings,
                (fs_doubt){"load_left_out", FS_ALL_RESULTS, FS_OF_MECHANICS, mass->position,
                           "Let the load select all that carries the mass, or none of it."},
                error,
                "load \"%s\" leaves out the point mass at %s, which other elements carry too",
                load->entry.name, fs_position_label(mass->position).text));
    }
    return FS_OK;
}

fs_status fs_question_unread_masses(const fs_model *model, fs_warnings *warnings, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    if (!mesh->lacks_masses || model->point_mass_count > 0)
        return FS_OK;
    return fs_raise_doubt(warnings,
                          (fs_doubt){"load_left_out", FS_ALL_RESULTS, FS_OF_MECHANICS,
                                     fs_scale(0.5, fs_add(mesh->lower, mesh->upper)),
                                     "Give them as `masses`, or run that file itself as a deck. To "
                                     "do without them, take its mesh with `fesolve convert`."},
                          error, "only the mesh is taken from %s, so its point masses are left out",
                          mesh->path);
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

static fs_status place_mass(const fs_mass_entry *entry, fs_model *model, fs_point_mass *mass,
                            fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    if (!fs_distributes_to_reference(model, &entry->entry, &mass->distribution)) {
        fs_selection selection;
        FS_TRY(fs_select_entry(&scratch, model, model->selections, "mass", &entry->entry,
                               FS_SELECT_NODES_EDGES_FACES, &selection, warnings, error));
        FS_TRY(fs_question_mixed_places(model->mesh, "mass", &entry->entry, &selection, warnings,
                                        error));
        FS_TRY(
            fs_share_selection(&model->pool, model->mesh, &selection, &mass->distribution, error));
        fs_mirror_distribution(model, entry->has_point ? &entry->point : NULL, &mass->distribution);
    }
    mass->mass = entry->mass;
    mass->position = entry->has_point ? entry->point : mass->distribution.centre;
    for (int axis = 0; axis < 3; axis++)
        if (!fs_can_carry(&mass->distribution, mass->position, fs_axis(axis), (fs_vector3){0}))
            return FS_REJECT(error, entry->entry.where,
                             "mass \"%s\" lies off the point or straight line that carries it, "
                             "near %s\nSelect faces to carry it, or leave out `at`.",
                             entry->entry.name, fs_position_label(mass->distribution.centre).text);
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
                                            &mass->distribution, error);
}

fs_status fs_place_masses(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error)
{
    const fs_discrete_parts *parts = &description->discrete;
    model->point_mass_count = description->mass_count + (int)parts->mass_count;
    model->point_masses = FS_NEW(&model->pool, fs_point_mass, model->point_mass_count);
    FS_CHECK_MEMORY(&model->pool, error);
    model->mass = model->element_mass;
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
    return FS_OK;
}
