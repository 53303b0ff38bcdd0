// Loads become consistent nodal forces: f_a is the integral of N_a times the load's density.
#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "mesh/tetrahedron.h"
#include "solver/model/steps.h"

enum { SMALLEST_THREADED = 1024, CORNERS_IN_BLOCK = 512 };

static void add_force(fs_model *model, fs_index node, double factor, fs_vector3 force)
{
    model->load_case.forces[node] = fs_add_scaled(model->load_case.forces[node], factor, force);
}

typedef struct {
    int count;
    fs_vector3 forces[6];
} face_forces;

// Applies the traction t - p n. Faces are integrated side by side, then added up in their order.
static fs_status load_faces(fs_model *model, const fs_selection *selection, fs_vector3 traction,
                            double pressure, fs_error *error)
{
    FS_SCRATCH(scratch);
    face_forces *loads = FS_NEW(&scratch, face_forces, selection->face_count);
    FS_CHECK_MEMORY(&scratch, error);

#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++) {
        double areas[6];
        fs_vector3 normals[6];
        loads[i].count = fs_face_node_shares(model->mesh, selection->faces[i], areas, normals);
        for (int a = 0; a < loads[i].count; a++)
            loads[i].forces[a] = fs_add_scaled(fs_scale(areas[a], traction), -pressure, normals[a]);
    }
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        const fs_index *nodes = fs_element_nodes(model->mesh, face.element);
        for (int a = 0; a < loads[i].count; a++)
            add_force(model, nodes[FS_FACE_NODES[face.side][a]], 1, loads[i].forces[a]);
    }
    return FS_OK;
}

static void spread_over_edges(fs_model *model, const fs_selection *selection, fs_vector3 force)
{
    double total_length = 0, lengths[3];
    for (fs_index i = 0; i < selection->edge_count; i++) {
        const int count = fs_edge_node_shares(model->mesh, selection->edges[i], lengths);
        for (int a = 0; a < count; a++)
            total_length += lengths[a];
    }
    for (fs_index i = 0; i < selection->edge_count; i++) {
        const fs_edge edge = selection->edges[i];
        const int count = fs_edge_node_shares(model->mesh, edge, lengths);
        for (int a = 0; a < count; a++)
            add_force(model, a < 2 ? edge.ends[a] : edge.middle, lengths[a] / total_length, force);
    }
}

static fs_status apply_force(fs_model *model, const fs_selection *selection, double area,
                             fs_vector3 force, fs_error *error)
{
    if (selection->face_count > 0)
        return load_faces(model, selection, fs_scale(1 / area, force), 0, error);
    spread_over_edges(model, selection, force);
    for (fs_index i = 0; i < selection->node_count; i++) {
        if (selection->edge_count == 0)
            add_force(model, selection->nodes[i], 1.0 / selection->node_count, force);
        if (fs_length(force) > 0)
            fs_mark_singularity(model, selection->nodes[i], FS_AT_POINT_LOAD);
    }
    return FS_OK;
}

// A face with solid on both sides has no side for a pressure to push on.
static fs_status keep_outer_faces(const fs_mesh *mesh, const fs_entry *entry,
                                  fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    fs_index outer_count = 0;
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        if (mesh->neighbours[face.element][face.side] < 0)
            selection->faces[outer_count++] = face;
    }
    if (outer_count == 0)
        return FS_REJECT(error, entry->where,
                         "the pressure of load \"%s\" has no outer face to act on: it selects %s\n"
                         "Select a surface of the part, or use `force`.",
                         entry->name,
                         selection->face_count > 0 ? "only faces inside the part"
                                                   : "only points or lines");
    if (outer_count < selection->face_count)
        fs_warn(warnings, entry->where,
                "%d of the %d faces of load \"%s\" lie inside the part and take no pressure",
                selection->face_count - outer_count, selection->face_count, entry->name);
    selection->face_count = outer_count;
    return FS_OK;
}

static bool has_corner_between(const fs_index nodes[], fs_index first, fs_index end)
{
    bool found = false;
    for (int a = 0; a < 4; a++)
        found |= nodes[a] >= first && nodes[a] < end;
    return found;
}

// A block of corners gathers the weight on them and on the mid-edge nodes whose edge starts at one,
// so that no two blocks write to one node. It takes each element once, at its first corner there.
static void gather_weight(fs_model *model, const bool *is_loaded, fs_index first,
                          fs_vector3 gravity)
{
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index end = FS_MIN(first + CORNERS_IN_BLOCK, mesh->corner_count);
    for (fs_index corner = first; corner < end; corner++)
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
            const fs_index element = around->items[k], *nodes = fs_element_nodes(mesh, element);
            if (!is_loaded[element] || has_corner_between(nodes, first, corner))
                continue;
            double volumes[FS_MAX_ELEMENT_NODES];
            fs_element_node_shares(mesh, element, volumes);
            const double density = model->materials[model->element_materials[element]].density;
            for (int a = 0; a < mesh->nodes_per_element; a++) {
                const fs_index owner = fs_node_corner(mesh, nodes[a]);
                if (owner >= first && owner < end)
                    add_force(model, nodes[a], density * volumes[a], gravity);
            }
        }
}

static fs_status apply_gravity(const fs_description *description, const fs_load_entry *load,
                               const fs_selection *selection, fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_loaded = FS_NEW(&scratch, bool, model->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);

    bool has_weight = false;
    for (fs_index i = 0; i < selection->element_count; i++) {
        const fs_index element = selection->elements[i];
        const fs_material_entry *material =
            &description->materials[model->element_materials[element]];
        if (!material->has_density)
            return FS_REJECT(error, load->entry.where,
                             "gravity acts on material \"%s\" (%s:%ld), which has no density\n"
                             "Give that material a `density`.",
                             material->entry.name, material->entry.where.file,
                             material->entry.where.line);
        has_weight |= material->density > 0;
        is_loaded[element] = true;
    }
    if (!has_weight)
        return FS_REJECT(error, load->entry.where,
                         "the gravity of load \"%s\" acts only on elements of density 0\n"
                         "Give their material a `density` above 0.",
                         load->entry.name);

#pragma omp parallel for schedule(dynamic) if (model->mesh->corner_count > SMALLEST_THREADED)
    for (fs_index first = 0; first < model->mesh->corner_count; first += CORNERS_IN_BLOCK)
        gather_weight(model, is_loaded, first, load->vector);
    return FS_OK;
}

static int dimension_of(const fs_selection *selection)
{
    return selection->face_count > 0 ? 2 : selection->edge_count > 0;
}

// A load goes to faces before edges before nodes, so a point listed beside a face gets none of it.
static fs_status question_mixed_places(const fs_mesh *mesh, const fs_entry *entry,
                                       const fs_selection *whole, fs_warnings *warnings,
                                       fs_error *error)
{
    static const char *const MEMBERS[3] = {"points", "lines", "faces"};
    const int count = entry->region.place_count;
    for (int p = 0; p < count && count > 1 && dimension_of(whole) > 0; p++) {
        FS_SCRATCH(scratch);
        fs_selection part;
        fs_warnings repeated = {0};
        const fs_status status =
            fs_select(&scratch, mesh, &(fs_region){1, &entry->region.places[p]},
                      FS_SELECT_NODES_EDGES_FACES, &part, &repeated, error);
        fs_pool_release(&repeated.pool);
        FS_TRY(status);
        if (dimension_of(&part) < dimension_of(whole)) {
            fs_warn(warnings, entry->where,
                    "load \"%s\" acts on its %s alone: item %d of its `on` has only %s, and takes "
                    "no share\nGive that item a load of its own.",
                    entry->name, MEMBERS[dimension_of(whole)], p + 1, MEMBERS[dimension_of(&part)]);
            break;
        }
    }
    return FS_OK;
}

static fs_status apply_load(const fs_description *description, const fs_load_entry *load,
                            fs_model *model, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_selection_kind kind =
        load->kind == FS_LOAD_GRAVITY ? FS_SELECT_ELEMENTS : FS_SELECT_NODES_EDGES_FACES;
    fs_selection selection;
    FS_TRY(
        fs_select_entry(&scratch, model, "load", &load->entry, kind, &selection, warnings, error));
    if (load->kind == FS_LOAD_GRAVITY)
        return apply_gravity(description, load, &selection, model, error);
    FS_TRY(question_mixed_places(model->mesh, &load->entry, &selection, warnings, error));
    if (load->kind == FS_LOAD_FORCE)
        return apply_force(model, &selection, model->selections[model->selection_count - 1].area,
                           load->vector, error);
    FS_TRY(keep_outer_faces(model->mesh, &load->entry, &selection, warnings, error));
    return load_faces(model, &selection, (fs_vector3){0}, load->pressure, error);
}

fs_status fs_apply_loads(const fs_description *description, fs_model *model, fs_warnings *warnings,
                         fs_error *error)
{
    model->load_case.name = "default";
    model->load_case.forces = FS_NEW(&model->pool, fs_vector3, model->mesh->node_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (int index = 0; index < description->load_count; index++)
        FS_TRY(apply_load(description, &description->loads[index], model, warnings, error));
    return FS_OK;
}
