// What an entry selects, and its count, size and bounds.
#include "mesh/measure.h"
#include "mesh/read/growing.h"
#include "solver/model/building.h"
#include "solver/model/covered_faces.h"

// Sums run over this many parts whatever the number of threads, so that they round alike.
enum { PARTS = 64, SMALLEST_THREADED = 2048 };

typedef struct {
    double area, volume;
    fs_vector3 lower, upper;
} extent;

static const extent NOTHING = {
    0, 0, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void enclose(extent *bounds, fs_vector3 lower, fs_vector3 upper)
{
    const fs_vector3 low = bounds->lower, high = bounds->upper;
    bounds->lower =
        (fs_vector3){FS_MIN(low.x, lower.x), FS_MIN(low.y, lower.y), FS_MIN(low.z, lower.z)};
    bounds->upper =
        (fs_vector3){FS_MAX(high.x, upper.x), FS_MAX(high.y, upper.y), FS_MAX(high.z, upper.z)};
}

static void enclose_nodes(extent *bounds, const fs_mesh *mesh, const fs_index *nodes,
                          fs_index count)
{
    for (fs_index i = 0; i < count; i++)
        enclose(bounds, mesh->positions[nodes[i]], mesh->positions[nodes[i]]);
}

static fs_index part_start(fs_index count, int part)
{
    return (fs_index)((int64_t)count * part / PARTS);
}

static extent measure_part(const fs_mesh *mesh, const fs_selection *selection, int part)
{
    extent found = NOTHING;
    const fs_index first_node = part_start(selection->node_count, part);
    const fs_index node_count = part_start(selection->node_count, part + 1) - first_node;
    if (node_count > 0)
        enclose_nodes(&found, mesh, selection->nodes + first_node, node_count);
    for (fs_index i = part_start(selection->face_count, part);
         i < part_start(selection->face_count, part + 1); i++)
        found.area += fs_exposed_share(selection, selection->faces[i]) *
                      fs_face_area(mesh, selection->faces[i]);
    for (fs_index i = part_start(selection->element_count, part);
         i < part_start(selection->element_count, part + 1); i++) {
        const fs_index element = selection->elements[i];
        found.volume += fs_element_volume(mesh, element);
        const fs_element_type *type = fs_element_type_of(mesh, element);
        enclose_nodes(&found, mesh, fs_element_nodes(mesh, element),
                      mesh->curved[element] ? type->node_count : type->corner_count);
    }
    return found;
}

static extent measure(const fs_mesh *mesh, const fs_selection *selection)
{
    extent parts[PARTS];
#pragma omp parallel for schedule(dynamic) if (selection->node_count + selection->element_count >  \
                                               SMALLEST_THREADED)
    for (int part = 0; part < PARTS; part++)
        parts[part] = measure_part(mesh, selection, part);

    extent whole = NOTHING;
    for (int part = 0; part < PARTS; part++) {
        whole.area += parts[part].area;
        whole.volume += parts[part].volume;
        enclose(&whole, parts[part].lower, parts[part].upper);
    }
    return whole;
}

static fs_status select_every_element(fs_pool *pool, const fs_mesh *mesh, fs_selection *selection,
                                      fs_error *error)
{
    fs_index *elements = FS_NEW(pool, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        elements[element] = element;
    *selection = (fs_selection){.element_count = mesh->element_count, .elements = elements};
    return FS_OK;
}

fs_status fs_new_selection_log(fs_pool *pool, fs_selection_log **log, fs_error *error)
{
    *log = FS_NEW(pool, fs_selection_log, 1);
    FS_CHECK_MEMORY(pool, error);
    (*log)->pool = pool;
    return FS_OK;
}

fs_status fs_list_selection(fs_selection_log *log, fs_selection_summary selection, fs_error *error)
{
    FS_APPEND(log->pool, error, *log, selection);
    return FS_OK;
}

fs_status fs_summarise_selection(const fs_mesh *mesh, fs_selection_log *log, const char *role,
                                 const char *name, const fs_selection *selection, fs_error *error)
{
    const extent found = measure(mesh, selection);
    const fs_selection_summary summary = {.role = role,
                                          .name = name,
                                          .node_count = selection->node_count,
                                          .edge_count = selection->edge_count,
                                          .face_count = selection->face_count,
                                          .element_count = selection->element_count,
                                          .area = found.area,
                                          .volume = found.volume,
                                          .lower = found.lower,
                                          .upper = found.upper};
    return fs_list_selection(log, summary, error);
}

fs_status fs_select_entry(fs_pool *pool, const fs_model *model, fs_selection_log *log,
                          const char *role, const fs_entry *entry, fs_selection_kind kind,
                          fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    if (entry->region.place_count == 0)
        FS_TRY(select_every_element(pool, model->mesh, selection, error));
    else
        FS_TRY(fs_select(pool, model->mesh, &entry->region, kind, selection, warnings, error));
    fs_leave_out_tied_faces(model, &entry->region, selection);
    return fs_summarise_selection(model->mesh, log, role, entry->name, selection, error);
}
