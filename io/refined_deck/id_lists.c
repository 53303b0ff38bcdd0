#include "io/refined_deck/id_lists.h"

#include "mesh/read/growing.h"
#include "mesh/select/ids.h"
#include "mesh/topology.h"

fs_status fs_carry_nodes(const fs_lineage *lineage, size_t *count, const int64_t **ids)
{
    FS_SCRATCH(scratch);
    if (*count == 0)
        return FS_OK;
    FS_GROWING(int64_t) list = {0};
    bool *is_member = FS_NEW(&scratch, bool, lineage->first->node_count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (const int64_t *id = *ids; id < *ids + *count; id++) {
        const fs_index node = fs_given_node(lineage, *id);
        if (node >= 0)
            is_member[node] = true;
        if (*id <= lineage->largest_given_node) // any other names no node, and must not begin to
            FS_APPEND(lineage->pool, lineage->error, list, *id);
    }
    for (fs_index node = 0; node < lineage->fine->node_count; node++)
        if (fs_lies_among(lineage, node, is_member))
            FS_APPEND(lineage->pool, lineage->error, list, lineage->fine->node_ids[node]);
    *count = list.count;
    *ids = list.items;
    return FS_OK;
}

fs_status fs_carry_elements(const fs_lineage *lineage, size_t *count, const int64_t **ids,
                            const size_t **origins)
{
    const fs_lists *parts = &lineage->parts;
    FS_GROWING(int64_t) list = {0};
    FS_GROWING(size_t) places = {0};
    for (size_t i = 0; i < *count; i++) {
        const fs_index element = fs_id_map_find(&lineage->first->element_map, (*ids)[i]);
        if (element < 0)
            continue;
        for (fs_index k = parts->start[element]; k < parts->start[element + 1]; k++) {
            FS_APPEND(lineage->pool, lineage->error, list,
                      lineage->fine->element_ids[parts->items[k]]);
            if (origins)
                FS_APPEND(lineage->pool, lineage->error, places, i);
        }
    }
    if (origins && *count > 0)
        *origins = places.items;
    *count = list.count;
    *ids = list.items;
    return FS_OK;
}

fs_status fs_carry_faces(const fs_lineage *lineage, size_t *count, const fs_face_id **faces,
                         const size_t **origins)
{
    const fs_lists *parts = &lineage->parts;
    const int64_t *ids = lineage->fine->node_ids;
    FS_GROWING(fs_face_id) list = {0};
    FS_GROWING(size_t) places = {0};
    for (size_t i = 0; i < *count; i++) {
        fs_face face;
        fs_index corners[FS_MAX_FACE_CORNERS], piece[4];
        if (!fs_find_face_by_id(lineage->first, (*faces)[i], &face))
            continue;
        fs_face_corners(lineage->first, face, corners);
        for (fs_index k = parts->start[face.element]; k < parts->start[face.element + 1]; k++) {
            if (!fs_find_piece(lineage->fine, parts->items[k], 3, corners, piece))
                continue;
            FS_APPEND(lineage->pool, lineage->error, list,
                      (fs_face_id){lineage->fine->element_ids[parts->items[k]],
                                   {ids[piece[0]], ids[piece[1]], ids[piece[2]], ids[piece[0]]}});
            if (origins)
                FS_APPEND(lineage->pool, lineage->error, places, i);
        }
    }
    if (origins && *count > 0)
        *origins = places.items;
    *count = list.count;
    *faces = list.items;
    return FS_OK;
}

fs_status fs_carry_region(const fs_lineage *lineage, fs_region *region, const size_t **origins)
{
    region->places = FS_COPY(lineage, region->places, region->place_count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (fs_place *place = region->places; place < region->places + region->place_count; place++) {
        if (!place->ids)
            continue;
        fs_id_lists *ids = FS_COPY(lineage, place->ids, 1);
        FS_CHECK_MEMORY(lineage->pool, lineage->error);
        FS_TRY(fs_carry_nodes(lineage, &ids->node_count, &ids->nodes));
        FS_TRY(fs_carry_elements(lineage, &ids->element_count, &ids->elements, origins));
        FS_TRY(fs_carry_faces(lineage, &ids->face_count, &ids->faces, origins));
        place->ids = ids;
    }
    return FS_OK;
}

// Differences from the first corner keep a uniform load exact.
static double load_at(const fs_lineage *lineage, const fs_face_load *load, int64_t id)
{
    const fs_index node = fs_id_map_find(&lineage->fine->node_map, id);
    const int64_t *corners = load->face.corners;
    double value = load->values[0];
    for (int a = 1; a < FS_MAX_FACE_CORNERS; a++) {
        bool is_repeated = false;
        for (int b = 0; b < a; b++)
            is_repeated |= corners[b] == corners[a];
        if (!is_repeated)
            value += fs_corner_weight(lineage, node, fs_given_node(lineage, corners[a])) *
                     (load->values[a] - load->values[0]);
    }
    return value;
}

fs_status fs_carry_face_loads(const fs_lineage *lineage, size_t *count, const fs_face_load **loads)
{
    FS_SCRATCH(scratch);
    fs_face_id *given = FS_NEW(&scratch, fs_face_id, *count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (size_t i = 0; i < *count; i++)
        given[i] = (*loads)[i].face;
    const fs_face_id *faces = given;
    const size_t *origins = NULL;
    FS_TRY(fs_carry_faces(lineage, count, &faces, &origins));
    fs_face_load *parts = FS_NEW(lineage->pool, fs_face_load, *count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (size_t i = 0; origins && i < *count; i++) {
        const fs_face_load *whole = &(*loads)[origins[i]];
        parts[i] = *whole;
        parts[i].face = faces[i];
        for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
            parts[i].values[a] = load_at(lineage, whole, faces[i].corners[a]);
    }
    *loads = parts;
    return FS_OK;
}
