// Pairs up the faces of the elements, and refuses meshes in which they do not pair up.
#include "mesh/label.h"
#include "mesh/nonconforming.h"
#include "mesh/prepare/star.h"
#include "mesh/prepare/steps.h"
#include "mesh/quality.h"
#include "mesh/topology.h"

#include <inttypes.h>

// What each corner of a type needs to know of the faces at it.
typedef struct {
    // The sides whose other corners are all in a set of lower corners.
    uint8_t sides_below[FS_MAX_CORNERS][1 << FS_MAX_CORNERS];
    // The next corner of a side, anticlockwise, and the one before.
    uint8_t beside[FS_MAX_CORNERS][FS_MAX_SIDES][2];
} corner_tables;

static void tabulate(const fs_element_type *type, corner_tables *tables)
{
    for (int s = 0; s < type->side_count; s++) {
        const fs_element_side *side = &type->sides[s];
        for (int i = 0, count = side->corner_count; i < count; i++) {
            const int a = side->nodes[i];
            tables->beside[a][s][0] = (uint8_t)side->nodes[(i + 1) % count];
            tables->beside[a][s][1] = (uint8_t)side->nodes[(i + count - 1) % count];
            for (unsigned lower = 0; lower < 1U << type->corner_count; lower++)
                if ((side->corner_bits & ~lower) == 1U << a)
                    tables->sides_below[a][lower] |= (uint8_t)(1U << s);
        }
    }
}

// Faces go by fs_face_key.
enum { NO_FACE = INT32_MAX };

// Pairs the faces whose highest corner is the given one. Returns a face at fault, or NO_FACE.
static fs_index pair_faces(fs_mesh *mesh, const corner_tables types[], fs_star_table table,
                           fs_index corner)
{
    const fs_lists *stars = &mesh->corner_elements;
    fs_index *across = (fs_index *)mesh->neighbours;
    for (fs_index k = stars->start[corner], end = stars->start[corner + 1]; k < end; k++) {
        const fs_index element = stars->items[k], *corners = fs_element_nodes(mesh, element);
        const fs_element_type *type = fs_element_type_of(mesh, element);
        const corner_tables *known = &types[type->id];
        const fs_corner_view view = fs_view_from_corner(corners, type->corner_count, corner);
        for (unsigned sides = known->sides_below[view.own][view.lower]; sides; sides &= sides - 1) {
            const int side = __builtin_ctz(sides);
            const fs_index b = corners[known->beside[view.own][side][0]];
            const fs_index c = corners[known->beside[view.own][side][1]];
            const fs_index face = FS_MAX_SIDES * element + side, winding = b < c;
            // A triangle never pairs with the quadrilateral that it is half of.
            const uint64_t key = (uint64_t)type->sides[side].corner_count << 63 |
                                 (uint64_t)FS_MAX(b, c) << 32 | (uint64_t)FS_MIN(b, c);
            fs_index *first = fs_star_value(table, corner, key);
            if (*first < 0) {
                *first = 2 * face + winding;
                across[face] = -1;
                continue;
            }
            // Elements on opposite sides of a face wind it in opposite ways. The handedness of an
            // invalid element means nothing; the quality check reports it.
            const fs_index other = *first >> 1;
            if (across[other] >= 0 ||
                ((*first & 1) == winding && fs_element_is_valid(mesh, element) &&
                 fs_element_is_valid(mesh, other / FS_MAX_SIDES)))
                return face;
            across[other] = element;
            across[face] = other / FS_MAX_SIDES;
        }
    }
    return NO_FACE;
}

static bool have_same_corners(const fs_mesh *mesh, fs_index first, fs_index second)
{
    for (int a = 0; a < fs_element_type_of(mesh, second)->corner_count; a++)
        if (fs_corner_position(mesh, first, fs_element_nodes(mesh, second)[a]) < 0)
            return false;
    return true;
}

static fs_status reject_face(const fs_mesh *mesh, fs_face face, fs_error *error)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face sharing[3];
    fs_face_nodes(mesh, face, nodes);
    const int count = fs_find_faces(mesh, nodes, sharing, 3);
    const fs_location where = fs_mesh_location(mesh);
    for (int i = 1; i < count; i++)
        for (int j = 0; j < i; j++)
            if (have_same_corners(mesh, sharing[i].element, sharing[j].element))
                return FS_REJECT(error, where,
                                 "%s is a duplicate of element %" PRId64 "\n"
                                 "Remove duplicate elements: their stiffness would count twice.",
                                 fs_element_label(mesh, sharing[i].element).text,
                                 mesh->element_ids[sharing[j].element]);
    if (count > 2)
        return FS_REJECT(
            error, where,
            "%s shares one face with both elements %" PRId64 " and %" PRId64 ", so they overlap\n"
            "Unite or fragment the volumes that overlap, and mesh the part again.",
            fs_element_label(mesh, sharing[2].element).text, mesh->element_ids[sharing[0].element],
            mesh->element_ids[sharing[1].element]);
    return FS_REJECT(error, where,
                     "%s and element %" PRId64 " overlap: they lie on the same side of the face "
                     "that they share\nOne of them is turned inside out. Mesh the part again.",
                     fs_element_label(mesh, sharing[1].element).text,
                     mesh->element_ids[sharing[0].element]);
}

static fs_status close_split_faces(fs_mesh *mesh, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_split_faces found;
    FS_TRY(fs_find_split_faces(&scratch, mesh, &found, error));
    for (fs_index k = 0; k < found.count; k++)
        for (int i = 0; i < 3; i++) {
            const fs_face face = i < 2 ? found.items[k].triangles[i] : found.items[k].quadrilateral;
            mesh->neighbours[face.element][face.side] = face.element;
        }
    return FS_OK;
}

fs_status fs_find_neighbours(fs_mesh *mesh, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_star_table tables;
    FS_TRY(fs_star_tables_create(&scratch, mesh, &tables, error));
    mesh->neighbours = FS_NEW(&mesh->pool, fs_index[FS_MAX_SIDES], mesh->element_count);
    corner_tables *types = FS_NEW(&scratch, corner_tables, FS_SOLID_TYPE_COUNT);
    FS_CHECK_MEMORY(&mesh->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    for (int b = 0; b < mesh->block_count; b++)
        tabulate(mesh->blocks[b].type, &types[mesh->blocks[b].type->id]);

#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            mesh->neighbours[element][side] = element;
    fs_index at_fault = NO_FACE;
#pragma omp parallel for reduction(min : at_fault)
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        const fs_index face = pair_faces(mesh, types, fs_star_table_of_thread(tables), corner);
        at_fault = FS_MIN(at_fault, face);
    }
    if (at_fault != NO_FACE)
        return reject_face(mesh, fs_face_with_key(at_fault), error);
    return close_split_faces(mesh, error);
}
