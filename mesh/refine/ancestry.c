#include "mesh/refine/ancestry.h"

#include "mesh/refine/rebuild/rebuild.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/edge_side.h"
#include "mesh/split.h"
#include "mesh/topology.h"

// The stress at a shallower kink, such as a draft leaves, grows by under 3% as elements are halved.
static const double LEAST_KINK = 4 * FS_DEGREE;

void fs_add_place(fs_first_place *sum, double factor, const fs_first_place *place)
{
    for (int i = 0; factor != 0 && i < place->count; i++) {
        int at = 0;
        while (at < sum->count && sum->corners[at] < place->corners[i])
            at++;
        if (at == sum->count || sum->corners[at] != place->corners[i]) {
            for (int k = sum->count++; k > at; k--) {
                sum->corners[k] = sum->corners[k - 1];
                sum->weights[k] = sum->weights[k - 1];
            }
            sum->corners[at] = place->corners[i];
            sum->weights[at] = 0;
        }
        sum->weights[at] += factor * place->weights[i];
    }
}

static fs_first_place place_of_corner(const fs_mesh *mesh, fs_index corner)
{
    return mesh->first ? mesh->first_places[corner] : (fs_first_place){1, {corner}, {1}};
}

static fs_first_place place_between(const fs_mesh *mesh, fs_index a, fs_index b)
{
    const fs_first_place ends[2] = {place_of_corner(mesh, a), place_of_corner(mesh, b)};
    fs_first_place middle = {0};
    fs_add_place(&middle, 0.5, &ends[0]);
    fs_add_place(&middle, 0.5, &ends[1]);
    return middle;
}

fs_first_place fs_first_place_of(const fs_mesh *mesh, fs_index node)
{
    if (node < mesh->corner_count)
        return place_of_corner(mesh, node);
    const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
    return place_between(mesh, ends[0], ends[1]);
}

bool fs_place_is_within(const fs_first_place *place, int count, const fs_index corners[])
{
    int found = 0;
    for (int i = 0; i < place->count; i++)
        for (int k = 0; k < count; k++)
            found += place->corners[i] == corners[k];
    return found == place->count;
}

fs_status fs_list_parts(fs_pool *pool, const fs_mesh *fine, fs_lists *parts, fs_error *error)
{
    return fs_lists_transpose(
        pool, &(fs_lists){fine->element_count, .items = fine->first_elements, .length = 1},
        fine->first->mesh->element_count, parts, NULL, error);
}

bool fs_find_piece(const fs_mesh *fine, fs_index part, int count, const fs_index corners[],
                   fs_index piece[4])
{
    int found = 0;
    for (int a = 0; a < 4; a++) {
        const fs_index corner = fs_element_nodes(fine, part)[a];
        if (fs_place_is_within(&fine->first_places[corner], count, corners))
            piece[found++] = corner;
    }
    return found == count;
}

static void find_weights(const fs_first_place *place, const fs_index corners[3], double weights[3])
{
    for (int a = 0; a < 3; a++) {
        weights[a] = 0;
        for (int i = 0; i < place->count; i++)
            weights[a] += place->corners[i] == corners[a] ? place->weights[i] : 0;
    }
}

static const fs_index *corners_of(const fs_first_mesh *first, const fs_surface_patch *patch)
{
    return first->patch_corners.items + 3 * (patch - first->patches);
}

const fs_surface_patch *fs_patch_at(const fs_first_mesh *first, const fs_first_place *place,
                                    double weights[3])
{
    const fs_lists *around = &first->corner_patches;
    const fs_index corner = place->corners[0];
    for (fs_index k = around->start[corner]; place->count < 4 && k < around->start[corner + 1];
         k++) {
        const fs_surface_patch *patch = &first->patches[around->items[k]];
        if (fs_place_is_within(place, 3, corners_of(first, patch))) {
            find_weights(place, corners_of(first, patch), weights);
            return patch;
        }
    }
    return NULL;
}

fs_index fs_middle_node(const fs_mesh *mesh, fs_index a, fs_index b)
{
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[a]; k < around->start[a + 1]; k++) {
        const fs_index element = around->items[k];
        const int end = fs_corner_position(mesh, element, b);
        if (end >= 0)
            return fs_element_nodes(
                mesh, element)[4 + fs_edge_between(fs_type(FS_TET10),
                                                   fs_corner_position(mesh, element, a), end)];
    }
    return -1;
}

bool fs_lies_on_re_entrant_edge(const fs_mesh *mesh, fs_index a, fs_index b)
{
    const fs_mesh *first = mesh->first->mesh;
    const fs_first_place place = place_between(mesh, a, b);
    return place.count == 2 &&
           mesh->first->is_re_entrant[fs_middle_node(first, place.corners[0], place.corners[1]) -
                                      first->corner_count];
}

// The outward normal of the true surface under an outer face, in the middle of its edge a-b.
static fs_vector3 true_normal(const fs_first_mesh *first, fs_face face, fs_index a, fs_index b,
                              const fs_surface_patch **under)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    fs_face_corners(first->mesh, face, corners);
    const fs_first_place edge = place_between(first->mesh, a, b);
    double weights[3];
    const fs_surface_patch *patch =
        fs_patch_at(first, &(fs_first_place){3, {corners[0], corners[1], corners[2]}}, weights);
    const fs_index *own = corners_of(first, patch);
    find_weights(&edge, own, weights);
    *under = patch;
    const int start = (own[1] == corners[0]) + 2 * (own[2] == corners[0]);
    return fs_scale(own[(start + 1) % 3] == corners[1] ? 1 : -1, fs_patch_normal(patch, weights));
}

// The face runs from a to b, anticlockwise as seen from outside.
static bool is_hollow_kink(const fs_first_mesh *first, fs_face face, fs_index a, fs_index b)
{
    const fs_mesh *mesh = first->mesh;
    const fs_face next = fs_outer_face_across(mesh, face, a, b);
    if (fs_meet_in_crack(mesh, face, next))
        return true;
    const fs_surface_patch *under[2];
    const fs_vector3 own = true_normal(first, face, a, b, &under[0]),
                     other = true_normal(first, next, a, b, &under[1]),
                     along = fs_subtract(mesh->positions[b], mesh->positions[a]);
    if (fs_dot(own, other) > cos(LEAST_KINK) || fs_dot(other, fs_cross(own, along)) <= 0)
        return false;
    if (under[0]->cad_face)
        return under[0]->cad_face != under[1]->cad_face;
    return !(under[0]->is_guessed || under[1]->is_guessed) ||
           !fs_meet_smoothly(mesh, face, next, a, b);
}

static void find_re_entrant_edges(const fs_first_mesh *first)
{
    const fs_mesh *mesh = first->mesh;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_face face = {element, 0}; face.side < 4; face.side++) {
            fs_index nodes[FS_MAX_FACE_NODES];
            if (mesh->neighbours[element][face.side] >= 0)
                continue;
            fs_face_nodes(mesh, face, nodes);
            for (int k = 0; k < 3; k++)
                if (nodes[k] < nodes[(k + 1) % 3] &&
                    is_hollow_kink(first, face, nodes[k], nodes[(k + 1) % 3]))
                    first->is_re_entrant[nodes[3 + k] - mesh->corner_count] = true;
        }
}

fs_status fs_make_first_mesh(fs_pool *pool, const fs_mesh *mesh, fs_first_mesh *first,
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    *first = (fs_first_mesh){mesh, mesh->patches, {mesh->patch_count, .length = 3}};
    fs_lists *corners = &first->patch_corners;
    if (!mesh->patches)
        FS_TRY(fs_rebuild_surface(pool, mesh, &first->patches, &corners->count, error));
    fs_id_map ids;
    FS_TRY(fs_id_map_build(&scratch, mesh->node_ids, mesh->corner_count, &ids, error));
    corners->items = FS_NEW(pool, fs_index, 3 * (size_t)corners->count);
    first->is_re_entrant = FS_NEW(pool, bool, mesh->node_count - mesh->corner_count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t k = 0; k < 3 * (size_t)corners->count; k++)
        corners->items[k] = fs_id_map_find(&ids, first->patches[k / 3].corner_ids[k % 3]);
    FS_TRY(
        fs_lists_transpose(pool, corners, mesh->corner_count, &first->corner_patches, NULL, error));
    find_re_entrant_edges(first);
    return FS_OK;
}
