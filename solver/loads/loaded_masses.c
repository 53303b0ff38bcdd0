#include "solver/loads/loaded_masses.h"

#include "mesh/label.h"
#include "solver/constraints/equations.h"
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

static unsigned place_of(const fs_model *model, const fs_carrier *carrier, const uint8_t places[])
{
    unsigned place =
        carrier->reference >= 0 ? places[fs_reference_node(model, carrier->reference)] : 0;
    for (fs_index i = 0; i < carrier->share_count; i++)
        place |= places[carrier->shares[i].node];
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
        const unsigned place = place_of(model, &mass->carrier, places);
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
