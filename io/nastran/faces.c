// The faces of solid elements, as PLOAD4 names them: by a corner G1 and a second grid.
#include "io/nastran/reader.h"
#include "mesh/measure.h"

// Indexed by the element's count of corners.
static const char *const SECOND_GRID[FS_MAX_CORNERS + 1] = {
    [4] = "as G4 the corner off it",
    [5] = "as G3 the opposite corner of the base, or for a triangle the other end of its base edge",
    [6] = "as G3 the corner diagonally opposite, or for a triangle none",
    [8] = "as G3 the corner diagonally opposite",
};

// Whether the second grid, which is -1 if blank, names a face whose corners start with G1.
static bool names_face(const fs_element_type *type, const fs_index nodes[],
                       const fs_index corners[], int count, fs_index second)
{
    if (count == FS_MAX_FACE_CORNERS)
        return second == corners[2] && second != corners[0];
    if (type->linear == FS_WEDGE6)
        return second < 0;
    if (type->linear == FS_PYRAMID5) {
        const fs_index apex = nodes[type->corner_count - 1];
        return second == (corners[1] == apex ? corners[2] : corners[2] == apex ? corners[1] : -2);
    }
    bool is_corner = false;
    for (int a = 0; a < type->corner_count; a++)
        is_corner |= nodes[a] == second;
    return is_corner && second != corners[0] && second != corners[1] && second != corners[2];
}

static int find_face(const fs_mesh *mesh, fs_index element, fs_index first, fs_index second,
                     fs_index corners[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const int sense = fs_corner_volume(mesh, element) < 0 ? -1 : 1;
    for (const fs_element_side *side = type->sides; side < type->sides + type->side_count; side++)
        for (int start = 0, count = side->corner_count; start < count; start++) {
            for (int a = 0; a < count; a++)
                corners[a] = nodes[side->nodes[(count + start + sense * a) % count]];
            if (corners[0] == first && names_face(type, nodes, corners, count, second))
                return count;
        }
    return 0;
}

int fs_bdf_take_face(const fs_bdf *deck, fs_card *card, int64_t element_id,
                     fs_index corners[FS_MAX_FACE_CORNERS])
{
    const fs_index element = fs_id_map_find(&deck->element_map, element_id);
    if (element < 0) {
        fs_card_fail(card, "loads element %" PRId64 ", which is no solid element\nCheck its EID.",
                     element_id);
        return 0;
    }
    const fs_index first = fs_bdf_take_grid(deck, card, "G1, a corner on the face");
    const int64_t second_id = fs_card_integer(card, "G3 or G4", 0);
    const fs_index second = second_id == 0 ? -1 : fs_bdf_find_grid(deck, card, second_id);
    const int count = find_face(deck->mesh, element, first, second, corners);
    const fs_element_type *type = fs_element_type_of(deck->mesh, element);
    if (count == 0)
        fs_card_fail(card,
                     "names no face of %s %" PRId64 "\nGive as G1 a corner on the face, and %s.",
                     type->name, element_id, SECOND_GRID[type->corner_count]);
    return count;
}
