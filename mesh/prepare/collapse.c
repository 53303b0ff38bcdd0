// Meshers write wedges, pyramids and tetrahedra as hexahedra whose corners repeat. Each becomes the
// shape that it is: the one whose edges are those that have not shrunk to a point.
#include "mesh/label.h"
#include "mesh/prepare/steps.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const fs_element_type *type;
    const fs_index *nodes;
} given_element;

static bool is_among(fs_index node, const fs_index nodes[], int count)
{
    bool found = false;
    for (int a = 0; a < count; a++)
        found |= nodes[a] == node;
    return found;
}

static int repeated_corner(const fs_index nodes[], int count)
{
    for (int a = 1; a < count; a++)
        if (is_among(nodes[a], nodes, a))
            return a;
    return -1;
}

int fs_drop_repeated_corners(fs_index corners[], int count)
{
    int kept = 0;
    for (int a = 0; a < count; a++)
        if (!is_among(corners[a], corners, kept))
            corners[kept++] = corners[a];
    return kept;
}

static int edge_joining(given_element given, fs_index first, fs_index second)
{
    for (int edge = 0; edge < given.type->edge_count; edge++) {
        const fs_index a = given.nodes[given.type->edges[edge][0]],
                       b = given.nodes[given.type->edges[edge][1]];
        if ((a == first && b == second) || (a == second && b == first))
            return edge;
    }
    return -1;
}

// Tries each of the given nodes as the next corner, and goes on where all its edges exist.
static bool place_corners(given_element given, const fs_element_type *shape, int next,
                          fs_index nodes[])
{
    if (next == shape->corner_count)
        return true;
    for (int a = 0; a < given.type->corner_count; a++) {
        nodes[next] = given.nodes[a];
        bool fits = !is_among(nodes[next], nodes, next);
        for (int b = 0; b < next && fits; b++)
            fits = fs_edge_between(shape, b, next) < 0 ||
                   edge_joining(given, nodes[b], nodes[next]) >= 0;
        if (fits && place_corners(given, shape, next + 1, nodes))
            return true;
    }
    return false;
}

// Returns the new type, or NULL if the element is no known shape.
static const fs_element_type *collapse(given_element given, fs_index nodes[])
{
    fs_index corners[FS_MAX_CORNERS];
    memcpy(corners, given.nodes, (size_t)given.type->corner_count * sizeof *corners);
    const int count = fs_drop_repeated_corners(corners, given.type->corner_count);
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++) {
        const fs_element_type *shape = fs_type((fs_type_id)id);
        if (shape->corner_count != count || fs_is_quadratic(shape) != fs_is_quadratic(given.type) ||
            !place_corners(given, shape, 0, nodes))
            continue;
        for (int a = count; a < shape->node_count; a++) {
            const int *ends = shape->edges[a - count];
            nodes[a] = given.nodes[given.type->corner_count +
                                   edge_joining(given, nodes[ends[0]], nodes[ends[1]])];
        }
        return shape;
    }
    return NULL;
}

static fs_status collapse_element(fs_mesh *mesh, fs_index element, fs_error *error)
{
    const given_element given = {fs_element_type_of(mesh, element),
                                 fs_element_nodes(mesh, element)};
    const int repeated = repeated_corner(given.nodes, given.type->corner_count);
    if (repeated < 0)
        return FS_OK;
    fs_index nodes[FS_MAX_NODES_PER_ELEMENT] = {0};
    const fs_element_type *shape = collapse(given, nodes);
    if (!shape)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "%s %s: it names node %" PRId64 " twice\n"
                         "Remove the element, or mesh the part again.",
                         fs_element_label(mesh, element).text,
                         fs_is_tetrahedron(given.type)
                             ? "is flat"
                             : "has collapsed, but into no wedge, pyramid or tetrahedron",
                         mesh->node_ids[given.nodes[repeated]]);
    mesh->element_types[element] = (uint8_t)shape->id;
    for (int a = 0; a < mesh->nodes_per_element; a++)
        mesh->element_nodes[(size_t)element * mesh->nodes_per_element + a] =
            a < shape->node_count ? nodes[a] : -1;
    return FS_OK;
}

fs_status fs_collapse_elements(fs_mesh *mesh, fs_error *error)
{
    fs_index first = mesh->element_count;
#pragma omp parallel for reduction(min : first)
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (repeated_corner(fs_element_nodes(mesh, element),
                            fs_element_type_of(mesh, element)->corner_count) >= 0)
            first = FS_MIN(first, element);
    if (first < mesh->element_count && !mesh->element_types) {
        mesh->element_types = FS_NEW(&mesh->pool, uint8_t, mesh->element_count);
        FS_CHECK_MEMORY(&mesh->pool, error);
        memset(mesh->element_types, (int)mesh->element_type, (size_t)mesh->element_count);
    }
    for (fs_index element = first; element < mesh->element_count; element++)
        FS_TRY(collapse_element(mesh, element, error));
    return FS_OK;
}
