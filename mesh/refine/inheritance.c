#include "mesh/refine/inheritance.h"

#include "mesh/refine/ancestry.h"
#include "mesh/select/cad_edge.h"
#include "mesh/select/marks.h"
#include "mesh/topology.h"

#include <stdlib.h>

typedef struct {
    const fs_mesh *first;
    fs_mesh *fine;
    fs_lists parts;  // of each of the first mesh's elements
    fs_index *heirs; // for each of its nodes: the same one in the fine mesh
} estate;

// An element of the first mesh that has the member of a group of edges, faces or elements.
static fs_index holder_of(const fs_mesh *first, int dimension, const fs_index member[])
{
    if (dimension == 3)
        return *member;
    const fs_index *element = first->corner_elements.items + first->corner_elements.start[*member];
    while (fs_corner_position(first, *element, member[1]) < 0 ||
           fs_corner_position(first, *element, member[dimension]) < 0)
        element++;
    return *element;
}

static int compare_edges(const void *left, const void *right)
{
    const fs_index *a = left, *b = right;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

// Several parts meet at each piece of an edge.
static void drop_repeated_edges(fs_group *group)
{
    fs_index(*edges)[2] = (fs_index(*)[2])group->members, kept = 0;
    qsort(edges, (size_t)group->count, sizeof *edges, compare_edges);
    for (fs_index k = 0; k < group->count; k++)
        if (kept == 0 || compare_edges(edges[kept - 1], edges[k]) != 0) {
            edges[kept][0] = edges[k][0];
            edges[kept++][1] = edges[k][1];
        }
    group->count = kept;
}

// Only counts, unless the heir has room for its members.
static void divide_members(const estate *e, const fs_group *group, fs_group *heir)
{
    const int width = fs_group_width(heir);
    heir->count = 0;
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index *member = group->members + fs_group_width(group) * (size_t)k,
                       holder = holder_of(e->first, group->dimension, member);
        for (fs_index p = e->parts.start[holder]; p < e->parts.start[holder + 1]; p++) {
            fs_index found[4] = {e->parts.items[p]};
            if (group->dimension < 3 && !fs_find_piece(e->fine, *found, width, member, found))
                continue;
            fs_indices_sort(found, width);
            for (int a = 0; heir->members && a < width; a++)
                heir->members[width * (size_t)heir->count + a] = found[a];
            heir->count++;
        }
    }
}

// A set of nodes stands for the edges, faces and elements of which it has all nodes.
static bool is_covered(const fs_mesh *first, const bool is_member[], fs_first_place place)
{
    for (int a = 0; a < place.count; a++)
        if (!is_member[place.corners[a]])
            return false;
    for (int a = 0; !first->has_added_nodes && a < place.count; a++)
        for (int b = 0; b < a; b++)
            if (!is_member[fs_middle_node(first, place.corners[a], place.corners[b])])
                return false;
    return true;
}

static fs_status inherit_nodes(const estate *e, const fs_group *group, fs_group *heir,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const bool spreads = group->is_node_set && group->count > 1;
    bool *is_member = FS_NEW(&scratch, bool, spreads ? e->first->node_count : 0),
         *is_heir = FS_NEW(&scratch, bool, spreads ? e->fine->node_count : 0);
    heir->members = FS_NEW(&e->fine->pool, fs_index, group->count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(&e->fine->pool, error);
    for (fs_index k = 0; k < group->count; k++) {
        heir->members[k] = e->heirs[group->members[k]];
        if (spreads)
            is_member[group->members[k]] = is_heir[heir->members[k]] = true;
    }
    if (!spreads)
        return FS_OK;
#pragma omp parallel for
    for (fs_index node = 0; node < e->fine->node_count; node++)
        is_heir[node] |= is_covered(e->first, is_member, fs_first_place_of(e->fine, node));
    return fs_list_flags(&e->fine->pool, is_heir, e->fine->node_count, &heir->members, &heir->count,
                         error);
}

static fs_status inherit_group(const estate *e, const fs_group *group, fs_group *heir,
                               fs_error *error)
{
    *heir = *group;
    heir->members = NULL;
    heir->has_quadrilaterals = false;
    if (group->dimension == 0)
        return inherit_nodes(e, group, heir, error);
    divide_members(e, group, heir);
    heir->members = FS_NEW(&e->fine->pool, fs_index, fs_group_width(heir) * (size_t)heir->count);
    FS_CHECK_MEMORY(&e->fine->pool, error);
    divide_members(e, group, heir);
    if (group->dimension == 1)
        drop_repeated_edges(heir);
    return FS_OK;
}

static void find_heirs(const estate *e)
{
#pragma omp parallel for
    for (fs_index node = 0; node < e->fine->node_count; node++) {
        const fs_first_place place = fs_first_place_of(e->fine, node);
        if (place.count == 1)
            e->heirs[place.corners[0]] = node;
        else if (place.count == 2 && place.weights[0] == 0.5)
            e->heirs[fs_middle_node(e->first, place.corners[0], place.corners[1])] = node;
    }
}

bool fs_edge_is_inside_face(const fs_first_mesh *first, const fs_first_place *edge,
                            int32_t cad_face)
{
    if (cad_face == 0)
        return fs_is_inside_cad_face(first->mesh, edge->corners[0], edge->corners[1]);
    const fs_lists *around = &first->corner_patches;
    for (fs_index k = around->start[*edge->corners]; k < around->start[*edge->corners + 1]; k++)
        if (first->patches[around->items[k]].cad_face != cad_face &&
            fs_place_is_within(edge, 3, first->patch_corners.items + 3 * (size_t)around->items[k]))
            return false;
    return true;
}

// A curve or a face that has no corner of the first mesh inside it gets a number of its own.
static int32_t site_at(const fs_first_mesh *first, const fs_first_place *place)
{
    const int32_t *sites = first->mesh->cad_sites;
    if (place->count == 1)
        return sites[*place->corners];
    double weights[3];
    const fs_surface_patch *patch = fs_patch_at(first, place, weights);
    if (!patch)
        return 0;
    int32_t least = 0, largest = 0;
    for (int a = 0; a < place->count; a++) {
        least = FS_MIN(least, sites[place->corners[a]]);
        largest = FS_MAX(largest, sites[place->corners[a]]);
    }
    if (place->count == 2 && !fs_edge_is_inside_face(first, place, patch->cad_face))
        return largest > 0
                   ? largest
                   : INT32_MAX - fs_middle_node(first->mesh, place->corners[0], place->corners[1]);
    return patch->cad_face ? -patch->cad_face : least < 0 ? least : -INT32_MAX;
}

static fs_status inherit_numbers(const fs_mesh *first, fs_mesh *fine, fs_error *error)
{
    if (first->material_numbers)
        fine->material_numbers = FS_NEW(&fine->pool, int32_t, fine->element_count);
    if (first->cad_sites)
        fine->cad_sites = FS_NEW(&fine->pool, int32_t, fine->corner_count);
    FS_CHECK_MEMORY(&fine->pool, error);
    for (fs_index part = 0; first->material_numbers && part < fine->element_count; part++)
        fine->material_numbers[part] = first->material_numbers[fine->first_elements[part]];
#pragma omp parallel for
    for (fs_index corner = 0; corner < (fine->cad_sites ? fine->corner_count : 0); corner++)
        fine->cad_sites[corner] = site_at(fine->first, &fine->first_places[corner]);
    return FS_OK;
}

fs_status fs_inherit(fs_mesh *fine, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *first = fine->first->mesh;
    fine->path = first->path;
    fine->format = first->format;
    fine->is_of_cad_file = first->is_of_cad_file;
    fine->groups = FS_NEW(&fine->pool, fs_group, first->group_count);
    FS_CHECK_MEMORY(&fine->pool, error);
    estate e = {first, fine, .heirs = FS_NEW(&scratch, fs_index, first->node_count)};
    FS_TRY(fs_list_parts(&scratch, fine, &e.parts, error));
    FS_CHECK_MEMORY(&scratch, error);
    find_heirs(&e);
    for (; fine->group_count < first->group_count; fine->group_count++)
        FS_TRY(inherit_group(&e, &first->groups[fine->group_count],
                             &fine->groups[fine->group_count], error));
    return inherit_numbers(first, fine, error);
}

// Each side of a tetrahedron lies opposite the corner of its number.
fs_face fs_first_face_of(const fs_mesh *fine, fs_face face)
{
    const fs_index parent = fine->first_elements[face.element];
    fs_index corners[FS_MAX_FACE_CORNERS];
    unsigned sides = 15;
    for (int k = fs_face_corners(fine, face, corners); k-- > 0;) {
        const fs_first_place *place = &fine->first_places[corners[k]];
        for (int a = 0; a < place->count; a++)
            sides &= ~(1U << fs_corner_position(fine->first->mesh, parent, place->corners[a]));
    }
    return (fs_face){parent, __builtin_ctz(sides)};
}
