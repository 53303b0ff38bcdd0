// Makes the mesh's groups of the spans of cells that the file has tagged.
#include "mesh/read/builder.h"

#include <inttypes.h>
#include <stdlib.h>

// A tag that has cells. Tags of one name and dimension end in one group.
typedef struct {
    const char *name;
    int dimension;
    bool named_by_file;
    fs_index entry; // where its key first stands in the catalogue
} used_tag;

// The keys of the names, then those of the spans.
typedef struct {
    fs_index name_count, span_count;
    int64_t *keys;
    fs_id_map map;
    fs_index *groups; // for the first entry of each key
    bool *used;       // likewise
    FS_GROWING(used_tag) tags;
} catalogue;

static fs_status add_spans_of_row_tags(fs_builder *builder)
{
    const fs_cells *cells = &builder->cells;
    const fs_index count = builder->cell_rows.count;
    for (fs_index first = 0, end = 0; first < count; first = end) {
        const int32_t tag = cells->tags[first];
        const fs_shape shape = cells->shapes[first];
        while (end < count && cells->tags[end] == tag && cells->shapes[end] == shape)
            end++;
        if (tag != 0)
            FS_APPEND(builder->scratch, builder->error, builder->group_spans,
                      (fs_cell_span){fs_tag_key(fs_shape_dimension(shape), (uint32_t)tag), first,
                                     end - first});
    }
    return FS_OK;
}

fs_status fs_builder_reject_group_count(const fs_builder *builder)
{
    return FS_REJECT(builder->error, ((fs_location){builder->mesh->path, 0}),
                     "the mesh has too many groups; the limit is %d\nUnite or remove some.",
                     FS_MAX_GROUPS);
}

static fs_status list_keys(const fs_builder *builder, catalogue *list)
{
    if (builder->group_names.count + builder->group_spans.count > INT32_MAX)
        return fs_builder_reject_group_count(builder);
    list->name_count = (fs_index)builder->group_names.count;
    list->span_count = (fs_index)builder->group_spans.count;
    const fs_index count = list->name_count + list->span_count;
    list->keys = FS_NEW(builder->scratch, int64_t, count);
    list->groups = FS_NEW(builder->scratch, fs_index, count);
    list->used = FS_NEW(builder->scratch, bool, count);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    for (fs_index i = 0; i < list->name_count; i++)
        list->keys[i] = builder->group_names.items[i].key;
    for (fs_index i = 0; i < list->span_count; i++)
        list->keys[list->name_count + i] = builder->group_spans.items[i].key;
    return fs_id_map_build(builder->scratch, list->keys, count, &list->map, builder->error);
}

static fs_status list_used_tags(const fs_builder *builder, catalogue *list)
{
    fs_pool *pool = &builder->mesh->pool;
    for (fs_index span = 0; span < list->span_count; span++) {
        const int64_t key = builder->group_spans.items[span].key;
        const fs_index entry = fs_id_map_find(&list->map, key);
        if (list->used[entry])
            continue;
        if (list->tags.count == FS_MAX_GROUPS)
            return fs_builder_reject_group_count(builder);
        list->used[entry] = true;
        const bool named = entry < list->name_count;
        const char *name = named ? builder->group_names.items[entry].name
                                 : fs_format(pool, "%" PRId32, (int32_t)fs_key_tag(key));
        FS_APPEND(builder->scratch, builder->error, list->tags,
                  (used_tag){name, fs_key_dimension(key), named, entry});
    }
    FS_CHECK_MEMORY(pool, builder->error);
    return FS_OK;
}

static void warn_of_empty_groups(const fs_builder *builder, const catalogue *list)
{
    const char *example = NULL;
    int count = 0;
    for (fs_index i = list->name_count - 1; i >= 0; i--) {
        if (!list->used[fs_id_map_find(&list->map, list->keys[i])]) {
            example = builder->group_names.items[i].name;
            count++;
        }
    }
    if (example && builder->empty_group_remedy)
        fs_warn(builder->warnings, (fs_location){builder->mesh->path, 0},
                "the file names groups that have no elements (%d, such as \"%s\")\n%s", count,
                example, builder->empty_group_remedy);
}

static int compare_tags(const void *first, const void *second)
{
    const used_tag *a = first, *b = second;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : a->dimension - b->dimension;
}

// Surface 1 and volume 1 have nothing in common. Under one name, a support meant for the surface
// would hold the whole body.
static fs_status tell_numbers_apart(const fs_builder *builder, used_tag tags[], size_t count)
{
    static const char *const KINDS[] = {"point", "curve", "surface", "volume"};
    fs_pool *pool = &builder->mesh->pool;
    qsort(tags, count, sizeof *tags, compare_tags);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(tags[end].name, tags[first].name) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++)
            if (!tags[i].named_by_file)
                tags[i].name = fs_format(pool, "%s %s", KINDS[tags[i].dimension], tags[i].name);
    }
    FS_CHECK_MEMORY(pool, builder->error);
    qsort(tags, count, sizeof *tags, compare_tags);
    return FS_OK;
}

// Gives the mesh its groups, still empty, and lists the spans of each.
static fs_status name_groups(const fs_builder *builder, catalogue *list, fs_lists *group_spans)
{
    fs_mesh *mesh = builder->mesh;
    used_tag *tags = list->tags.items;
    if (list->tags.count > 0)
        FS_TRY(tell_numbers_apart(builder, tags, list->tags.count));
    mesh->groups = FS_NEW(&mesh->pool, fs_group, list->tags.count + 1);
    fs_lists span_groups = {.count = list->span_count, .length = 1};
    span_groups.items = FS_NEW(builder->scratch, fs_index, list->span_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    for (size_t i = 0; i < list->tags.count; i++) {
        if (i == 0 || compare_tags(&tags[i - 1], &tags[i]) != 0)
            mesh->groups[mesh->group_count++] =
                (fs_group){.name = tags[i].name, .dimension = tags[i].dimension};
        list->groups[tags[i].entry] = mesh->group_count - 1;
    }
    for (fs_index span = 0; span < list->span_count; span++)
        span_groups.items[span] =
            list->groups[fs_id_map_find(&list->map, builder->group_spans.items[span].key)];
    return fs_lists_transpose(builder->scratch, &span_groups, mesh->group_count, group_spans, NULL,
                              builder->error);
}

static fs_status make_room_for_members(const fs_builder *builder, fs_group *group, size_t count)
{
    const size_t width = (size_t)fs_group_width(group);
    group->members = FS_NEW(&builder->mesh->pool, fs_index, count * width);
    FS_CHECK_MEMORY(&builder->mesh->pool, builder->error);
    return FS_OK;
}

// The face of a hexahedron that has collapsed into an edge or a point.
static bool has_no_area(const fs_cells *cells, fs_index cell)
{
    const fs_index *nodes = cells->nodes[cell];
    return cells->shapes[cell] == FS_QUADRANGLE && (nodes[0] == nodes[1] || nodes[1] == nodes[2] ||
                                                    nodes[2] == nodes[3] || nodes[3] == nodes[0]);
}

static void add_member(fs_group *group, const fs_cells *cells, fs_index cell)
{
    if (group->dimension == 3) {
        group->members[group->count++] = cells->elements[cell];
    } else if (!has_no_area(cells, cell)) {
        const int width = fs_group_width(group), corners = fs_kept_node_count(cells->shapes[cell]);
        fs_index *member = group->members + (size_t)group->count++ * (size_t)width;
        for (int a = 0; a < width; a++)
            member[a] = a < corners ? cells->nodes[cell][a] : -1;
    }
}

// For each node and each original cell, the last group that it joined, counted from 1.
typedef struct {
    fs_index *nodes, *cells;
} last_groups;

static void add_span(fs_group *group, int number, const fs_cells *cells, fs_cell_span span,
                     last_groups joined)
{
    for (fs_index i = span.first; i < span.first + span.count; i++) {
        if (group->dimension == 0) {
            const fs_index node = span.of_nodes ? i : cells->nodes[i][0];
            if (joined.nodes[node] != number)
                group->members[group->count++] = node;
            joined.nodes[node] = number;
        } else {
            const fs_index original = cells->originals[i];
            if (joined.cells[original] != number)
                add_member(group, cells, original);
            joined.cells[original] = number;
        }
    }
}

static fs_status fill_group(const fs_builder *builder, const fs_lists *group_spans, int index,
                            last_groups joined)
{
    const fs_cell_span *spans = builder->group_spans.items;
    const fs_index begin = group_spans->start[index], end = group_spans->start[index + 1];
    fs_group group = builder->mesh->groups[index];
    size_t room = 0;
    for (fs_index k = begin; k < end; k++) {
        const fs_cell_span span = spans[group_spans->items[k]];
        room += (size_t)span.count;
        if (group.dimension == 2 &&
            memchr(builder->cells.shapes + span.first, FS_QUADRANGLE, (size_t)span.count))
            group.has_quadrilaterals = true;
    }
    FS_TRY(make_room_for_members(builder, &group, room));
    // A name's groups follow each other by dimension.
    group.is_node_set = index + 1 == builder->mesh->group_count ||
                        strcmp(group.name, builder->mesh->groups[index + 1].name) != 0;
    for (fs_index k = begin; k < end; k++) {
        add_span(&group, index + 1, &builder->cells, spans[group_spans->items[k]], joined);
        group.is_node_set &= spans[group_spans->items[k]].of_nodes ||
                             (builder->points_are_nodes && group.dimension == 0);
    }
    builder->mesh->groups[index] = group;
    return FS_OK;
}

static fs_status take_material_number(const fs_builder *builder, const fs_group *group)
{
    static const char PREFIX[] = "material ";
    fs_mesh *mesh = builder->mesh;
    if (group->dimension != 3 || strncmp(group->name, PREFIX, strlen(PREFIX)) != 0)
        return FS_OK;
    char *end;
    const long long number = strtoll(group->name + strlen(PREFIX), &end, 10);
    if (*end || number == 0 || number != (int32_t)number)
        return FS_OK;
    if (!mesh->material_numbers)
        mesh->material_numbers = FS_NEW(&mesh->pool, int32_t, mesh->element_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    for (fs_index i = 0; i < group->count; i++)
        mesh->material_numbers[group->members[i]] = (int32_t)number;
    return FS_OK;
}

static bool is_loose_face(const fs_cells *cells, const fs_index *joined, fs_index cell)
{
    return fs_shape_dimension(cells->shapes[cell]) == 2 && cells->originals[cell] == cell &&
           !joined[cell];
}

// Faces of no group are kept in one without a name, for fs_mesh_prepare to look for shells.
static fs_status group_loose_faces(const fs_builder *builder, const fs_index *joined)
{
    const fs_cells *cells = &builder->cells;
    size_t count = 0;
    bool has_quadrilaterals = false;
    for (fs_index cell = 0; cell < cells->count; cell++) {
        if (is_loose_face(cells, joined, cell)) {
            count++;
            has_quadrilaterals |= cells->shapes[cell] == FS_QUADRANGLE;
        }
    }
    if (count == 0)
        return FS_OK;
    fs_group *group = &builder->mesh->groups[builder->mesh->group_count++];
    *group = (fs_group){.dimension = 2, .has_quadrilaterals = has_quadrilaterals};
    FS_TRY(make_room_for_members(builder, group, count));
    for (fs_index cell = 0; cell < cells->count && (size_t)group->count < count; cell++)
        if (is_loose_face(cells, joined, cell))
            add_member(group, cells, cell);
    return FS_OK;
}

fs_status fs_builder_collect_groups(fs_builder *builder)
{
    catalogue list = {0};
    fs_lists group_spans;
    FS_TRY(add_spans_of_row_tags(builder));
    FS_TRY(list_keys(builder, &list));
    FS_TRY(list_used_tags(builder, &list));
    warn_of_empty_groups(builder, &list);
    FS_TRY(name_groups(builder, &list, &group_spans));
    const last_groups joined = {FS_NEW(builder->scratch, fs_index, builder->mesh->node_count),
                                FS_NEW(builder->scratch, fs_index, builder->cell_rows.count)};
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    for (int group = 0; group < builder->mesh->group_count; group++) {
        FS_TRY(fill_group(builder, &group_spans, group, joined));
        if (builder->names_are_materials)
            FS_TRY(take_material_number(builder, &builder->mesh->groups[group]));
    }
    return group_loose_faces(builder, joined.cells);
}
