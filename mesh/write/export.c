#include "mesh/write/export.h"

#include "mesh/label.h"
#include "mesh/select/marks.h"
#include "mesh/topology.h"
#include "mesh/write/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const fs_mesh *prepared;
    fs_index *node_places, *element_places; // in the export, for each prepared one
    fs_export *export;
    fs_error *error;
} exporter;

static int64_t *copy_ids(fs_pool *pool, const int64_t ids[], fs_index count)
{
    int64_t *copy = FS_NEW(pool, int64_t, count);
    return copy ? memcpy(copy, ids, (size_t)count * sizeof *ids) : NULL;
}

// Keeps the file's ids that the prepared mesh still has, and notes where each went.
static fs_index find_places(int64_t ids[], fs_index count, const fs_id_map *map, fs_index places[])
{
    fs_index kept = 0;
    for (fs_index i = 0; i < count; i++) {
        const fs_index prepared = fs_id_map_find(map, ids[i]);
        if (prepared >= 0) {
            places[prepared] = kept;
            ids[kept++] = ids[i];
        }
    }
    return kept;
}

static fs_status copy_to_places(const exporter *job)
{
    const fs_mesh *from = job->prepared;
    fs_mesh *to = &job->export->mesh;
    const int size = to->nodes_per_element = from->nodes_per_element;
    to->positions = FS_NEW(&to->pool, fs_vector3, to->node_count);
    to->element_nodes = FS_NEW(&to->pool, fs_index, to->element_count * size);
    if (from->material_numbers)
        to->material_numbers = FS_NEW(&to->pool, int32_t, to->element_count);
    FS_CHECK_MEMORY(&to->pool, job->error);
#pragma omp parallel for
    for (fs_index node = 0; node < from->node_count; node++)
        to->positions[job->node_places[node]] = from->positions[node];
#pragma omp parallel for
    for (fs_index element = 0; element < from->element_count; element++) {
        const fs_index place = job->element_places[element];
        const fs_index *nodes = fs_element_nodes(from, element);
        for (int a = 0; a < size; a++)
            to->element_nodes[(size_t)place * size + a] =
                nodes[a] < 0 ? -1 : job->node_places[nodes[a]];
        if (from->material_numbers)
            to->material_numbers[place] = from->material_numbers[element];
    }
    return FS_OK;
}

// The members are the prepared mesh's, and live in the export's pool.
static void add_group(const exporter *job, fs_export_group group)
{
    const fs_index *places = group.dimension == 3 ? job->element_places : job->node_places;
    const size_t length = (size_t)group.count * (group.dimension == 3 ? 1 : group.width);
    for (size_t i = 0; i < length; i++)
        if (group.members[i] >= 0)
            group.members[i] = places[group.members[i]];
    if (group.dimension % 3 == 0)
        fs_indices_sort(group.members, group.count);
    if (group.count > 0)
        job->export->groups[job->export->group_count++] = group;
    job->export->member_count += group.count;
}

// Its faces, or without any its edges, with their mid-edge nodes.
static fs_status add_selection(const exporter *job, const char *name, const fs_selection *selection)
{
    fs_pool *pool = &job->export->mesh.pool;
    fs_export_group group = {name, 2, selection->face_count, FS_MAX_FACE_NODES};
    if (group.count == 0)
        group = (fs_export_group){name, 1, selection->edge_count, 3};
    group.members = FS_NEW(pool, fs_index, (size_t)group.count * group.width);
    FS_CHECK_MEMORY(pool, job->error);
    for (size_t i = 0; i < (size_t)group.count; i++) {
        fs_index *nodes = group.members + i * group.width;
        if (group.dimension == 2) {
            for (int a = fs_face_nodes(job->prepared, selection->faces[i], nodes); a < group.width;
                 a++)
                nodes[a] = -1;
        } else {
            memcpy(nodes, selection->edges[i].ends, sizeof selection->edges[i].ends);
            nodes[2] = selection->edges[i].middle;
        }
    }
    add_group(job, group);
    return FS_OK;
}

// No format that we write has sets of nodes, so one is written with all that it stands for.
static fs_status add_edges_and_faces(const exporter *job, const fs_group *group)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->prepared;
    fs_marks marks = fs_no_marks(&scratch, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, job->error);
    fs_selection selection = {0};
    FS_TRY(fs_mark_group(mesh, group, false, &marks, job->error));
    FS_CHECK_MEMORY(&scratch, job->error);
    FS_TRY(fs_list_marks(&scratch, mesh, &marks, &selection, job->error));
    FS_TRY(add_selection(job, group->name, &selection));
    if (!group->is_node_set || selection.face_count == 0 || mesh->corner_count < mesh->node_count)
        return FS_OK;
    FS_FOR_MARKED (element, &marks)
        fs_replace_marks(&marks, element,
                         fs_marks_at(&marks, element) & (fs_mark(FS_FIRST_FACE_MARK) - 1));
    selection = (fs_selection){0};
    FS_TRY(fs_list_marks(&scratch, mesh, &marks, &selection, job->error));
    return add_selection(job, group->name, &selection);
}

static int32_t material_of(const fs_mesh *mesh, const fs_group *group)
{
    if (!mesh->material_numbers || group->dimension != 3)
        return 0;
    const int32_t number = mesh->material_numbers[group->members[0]];
    char name[FS_NUMBER_WIDTH];
    snprintf(name, sizeof name, "%" PRId32, number);
    if (strcmp(name, group->name) != 0)
        return 0;
    fs_index in_group = 0, in_mesh = 0;
    for (fs_index i = 0; i < group->count; i++)
        in_group += mesh->material_numbers[group->members[i]] == number;
    for (fs_index element = 0; element < mesh->element_count; element++)
        in_mesh += mesh->material_numbers[element] == number;
    return in_group == group->count && in_mesh == group->count ? number : 0;
}

static fs_status export_group(const exporter *job, const fs_group *group)
{
    if (group->count == 0)
        return FS_OK;
    if (group->dimension % 3 == 0) {
        fs_pool *pool = &job->export->mesh.pool;
        fs_index *members = FS_NEW(pool, fs_index, group->count);
        FS_CHECK_MEMORY(pool, job->error);
        memcpy(members, group->members, (size_t)group->count * sizeof *members);
        add_group(job, (fs_export_group){group->name, group->dimension, group->count, 1, members,
                                         material_of(job->prepared, group)});
    }
    return group->dimension % 3 != 0 || group->is_node_set ? add_edges_and_faces(job, group)
                                                           : FS_OK;
}

// Returns the largest id.
static int64_t fit_ids(const fs_mesh *mesh, const char *kind, int64_t ids[], fs_index count,
                       fs_id_range allowed, fs_warnings *warnings)
{
    const fs_id_range range = fs_find_id_range(ids, count);
    if (range.least >= allowed.least && range.largest <= allowed.largest)
        return range.largest;
    fs_warn(warnings, fs_mesh_location(mesh),
            "the %s ids run from %" PRId64 " to %" PRId64 ", which the new format cannot hold, so "
            "they are counted from 1 in the file's order",
            kind, range.least, range.largest);
    for (fs_index i = 0; i < count; i++)
        ids[i] = i + 1;
    return count;
}

static fs_status begin_export(fs_pool *scratch, const fs_mesh *mesh, fs_export *export,
                              exporter *job, fs_error *error)
{
    enum { MOST_PARTS_OF_A_GROUP = 3 };
    fs_mesh *copy = &export->mesh;
    *copy = (fs_mesh){
        .path = mesh->path, .node_count = mesh->node_count, .element_count = mesh->element_count};
    copy->node_ids = copy_ids(&copy->pool, mesh->node_ids, mesh->node_count);
    copy->element_ids = copy_ids(&copy->pool, mesh->element_ids, mesh->element_count);
    export->groups =
        FS_NEW(&copy->pool, fs_export_group, MOST_PARTS_OF_A_GROUP * mesh->group_count);
    *job = (exporter){mesh, FS_NEW(scratch, fs_index, mesh->node_count),
                      FS_NEW(scratch, fs_index, mesh->element_count), export, error};
    FS_CHECK_MEMORY(&copy->pool, error);
    FS_CHECK_MEMORY(scratch, error);
    return FS_OK;
}

// Once the nodes and elements have their places.
static fs_status end_export(const exporter *job, fs_id_range allowed, fs_warnings *warnings)
{
    fs_export *export = job->export;
    fs_mesh *copy = &export->mesh;
    FS_TRY(copy_to_places(job));
    for (int i = 0; i < job->prepared->group_count; i++)
        FS_TRY(export_group(job, &job->prepared->groups[i]));
    fit_ids(copy, "node", copy->node_ids, copy->node_count, allowed, warnings);
    allowed.largest -= export->member_count;
    export->first_spare_id =
        1 + fit_ids(copy, "element", copy->element_ids, copy->element_count, allowed, warnings);
    return FS_OK;
}

fs_status fs_export_mesh(fs_mesh *mesh, fs_id_range allowed, fs_export *export,
                         fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_mesh *copy = &export->mesh;
    exporter job;
    FS_TRY(begin_export(&scratch, mesh, export, &job, error));
    FS_TRY(fs_mesh_prepare(mesh, FS_ORDER_AS_READ, warnings, error));
    FS_TRY(fs_mesh_map_ids(mesh, error));
    copy->node_count =
        find_places(copy->node_ids, copy->node_count, &mesh->node_map, job.node_places);
    find_places(copy->element_ids, copy->element_count, &mesh->element_map, job.element_places);
    export->mark = FS_EXPORT_MARK;
    return end_export(&job, allowed, warnings);
}

typedef struct {
    int32_t site;
    fs_index node;
} sited_node;

static int compare_sites(const void *left, const void *right)
{
    const sited_node *a = left, *b = right;
    return a->site != b->site ? (a->site > b->site) - (a->site < b->site) : a->node - b->node;
}

fs_status fs_export_final_mesh(const fs_mesh *prepared, fs_export *export, fs_warnings *warnings,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_mesh *copy = &export->mesh;
    exporter job;
    sited_node *order = FS_NEW(&scratch, sited_node, prepared->node_count);
    FS_TRY(begin_export(&scratch, prepared, export, &job, error));
    if (prepared->cad_sites)
        copy->cad_sites = FS_NEW(&copy->pool, int32_t, copy->node_count);
    FS_CHECK_MEMORY(&copy->pool, error);
    for (fs_index node = 0; node < copy->node_count; node++) {
        const bool has_site = prepared->cad_sites && node < prepared->corner_count;
        order[node] = (sited_node){has_site ? prepared->cad_sites[node] : 0, node};
    }
    qsort(order, (size_t)copy->node_count, sizeof *order, compare_sites);
    for (fs_index place = 0; place < copy->node_count; place++) {
        job.node_places[order[place].node] = place;
        copy->node_ids[place] = prepared->node_ids[order[place].node];
        if (copy->cad_sites)
            copy->cad_sites[place] = order[place].site;
    }
    for (fs_index element = 0; element < copy->element_count; element++)
        job.element_places[element] = element;
    copy->is_of_cad_file = prepared->is_of_cad_file;
    export->mark = FS_FINAL_MESH_MARK;
    return end_export(&job, (fs_id_range){1, FS_MAX_ID}, warnings);
}

char *fs_put_position(const fs_mesh *mesh, fs_index node, char *text)
{
    for (int axis = 0; axis < 3; axis++)
        text = fs_put_real(text, fs_component(mesh->positions[node], axis), FS_ROUND_TRIP_DIGITS);
    return text;
}

char *fs_put_cell(const fs_mesh *mesh, int64_t id, fs_cell_table table, fs_index row,
                  const fs_node_order *order, char *text)
{
    fs_index nodes[FS_MAX_NODES_PER_ELEMENT];
    const int count = fs_order_cell_nodes(table, row, order, nodes);
    text = fs_put_integer(text, id);
    for (int i = 0; i < count; i++)
        text = fs_put_integer(text, mesh->node_ids[nodes[i]]);
    return text;
}
