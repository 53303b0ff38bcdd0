#include "mesh/select/patch.h"

#include "mesh/measure.h"
#include "mesh/select/edge_kind.h"
#include "mesh/topology.h"

#include <stdlib.h>

static int compare_keys(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static fs_facet describe_facet(const fs_mesh *mesh, const fs_id_map *positions, fs_face face)
{
    fs_facet facet = {face, .normal = fs_middle_normal(mesh, face),
                      .area = fs_face_area(mesh, face)};
    facet.corner_count = fs_side_of(mesh, face)->corner_count;
    facet.node_count = fs_face_nodes(mesh, face, facet.nodes);
    for (int k = 0; k < facet.corner_count; k++) {
        const fs_index a = facet.nodes[k], b = fs_facet_corner(&facet, k + 1);
        const fs_face next = fs_outer_face_across(mesh, face, a, b);
        facet.across[k] = fs_meet_smoothly(mesh, face, next, a, b)
                              ? fs_id_map_find(positions, fs_face_key(next))
                              : -1;
        if (fs_has_curved_edges(mesh, face.element)) {
            const fs_vector3 normal = fs_face_normal_at_node(mesh, face, k);
            facet.bend = fmax(facet.bend, fs_angle_between(normal, facet.normal));
        }
    }
    return facet;
}

fs_status fs_patch_build(fs_pool *pool, const fs_mesh *mesh, const fs_face faces[], fs_index count,
                         fs_patch *patch, fs_error *error)
{
    int64_t *keys = FS_NEW(pool, int64_t, count);
    *patch = (fs_patch){mesh, count, FS_NEW(pool, fs_facet, count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        keys[i] = fs_face_key(faces[i]);
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    fs_id_map positions;
    FS_TRY(fs_id_map_build(pool, keys, count, &positions, error));
#pragma omp parallel for if (count > 256)
    for (fs_index i = 0; i < count; i++)
        patch->facets[i] = describe_facet(mesh, &positions, fs_face_with_key(keys[i]));
    return FS_OK;
}

fs_status fs_patch_divide(fs_pool *pool, const fs_patch *patch, fs_facet_link *links,
                          const void *context, fs_patch_parts *parts, fs_error *error)
{
    fs_index *start = FS_NEW(pool, fs_index, patch->count + 1),
             *items = FS_NEW(pool, fs_index, patch->count),
             *part_of = FS_NEW(pool, fs_index, patch->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < patch->count; i++)
        part_of[i] = -1;
    fs_index count = 0, end = 0;
    for (fs_index seed = 0; seed < patch->count; seed++) {
        if (part_of[seed] >= 0)
            continue;
        part_of[items[end++] = seed] = count;
        for (fs_index k = start[count]; k < end; k++)
            for (int edge = 0; edge < patch->facets[items[k]].corner_count; edge++) {
                const fs_index next = patch->facets[items[k]].across[edge];
                if (next >= 0 && part_of[next] < 0 && links(patch, context, items[k], edge))
                    part_of[items[end++] = next] = count;
            }
        start[++count] = end;
    }
    *parts = (fs_patch_parts){{count, start, items}, part_of};
    return FS_OK;
}

static bool have_equal_labels(const fs_patch *patch, const void *context, fs_index facet, int edge)
{
    const fs_index *labels = context;
    return labels[facet] == labels[patch->facets[facet].across[edge]];
}

fs_status fs_patch_divide_by(fs_pool *pool, const fs_patch *patch, const fs_index labels[],
                             fs_patch_parts *parts, fs_error *error)
{
    return fs_patch_divide(pool, patch, have_equal_labels, labels, parts, error);
}

double fs_part_bend(const fs_patch *patch, const fs_patch_parts *parts, fs_index part)
{
    const fs_lists *lists = &parts->facets;
    const fs_vector3 normal = patch->facets[lists->items[lists->start[part]]].normal;
    double bend = 0;
    for (fs_index k = lists->start[part]; k < lists->start[part + 1]; k++) {
        const fs_facet *facet = &patch->facets[lists->items[k]];
        bend = fmax(bend, fmax(facet->bend, fs_angle_between(facet->normal, normal)));
    }
    return bend;
}
