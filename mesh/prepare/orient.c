// Marks the curved elements, and makes all right-handed.
#include "mesh/element/map.h"
#include "mesh/measure.h"
#include "mesh/prepare/steps.h"

#include <string.h>

// Whether the corners are no affine image of the reference element's, as a tetrahedron's always
// are.
static bool is_warped(const fs_mesh *mesh, fs_index element)
{
    // The map is affine if every quadrilateral is a parallelogram.
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 *x = mesh->positions;
    for (const fs_element_side *side = type->sides; side < type->sides + type->side_count; side++) {
        if (side->corner_count == 3)
            continue;
        const int *at = side->nodes;
        const fs_vector3 edge = fs_subtract(x[nodes[at[1]]], x[nodes[at[0]]]);
        if (fs_exceeds_rounding(fs_subtract(edge, fs_subtract(x[nodes[at[2]]], x[nodes[at[3]]])),
                                edge, x[nodes[0]]))
            return true;
    }
    return false;
}

// A thin curved element can be sound although its corners alone are inside out. So the Gauss points
// decide where they agree.
static bool is_left_handed(const fs_mesh *mesh, fs_index element, bool has_curved_edges)
{
    if (has_curved_edges) {
        const fs_quadrature rule = fs_type(fs_element_type_of(mesh, element)->linear)->gauss;
        int negative = 0;
        for (int q = 0; q < rule.count; q++)
            negative += fs_element_map_at(mesh, element, rule.points[q].point).volume < 0;
        if (negative == 0 || negative == rule.count)
            return negative > 0;
    }
    return fs_corner_volume(mesh, element) < 0;
}

static void mirror(const fs_element_type *type, fs_index nodes[])
{
    fs_index given[FS_MAX_NODES_PER_ELEMENT];
    memcpy(given, nodes, (size_t)type->node_count * sizeof *nodes);
    for (int a = 0; a < type->node_count; a++)
        nodes[a] = given[type->mirrored[a]];
}

fs_status fs_orient_elements(fs_mesh *mesh, bool may_have_curved_edges, fs_error *error)
{
    mesh->curved = FS_NEW(&mesh->pool, bool, mesh->element_count);
    FS_CHECK_MEMORY(&mesh->pool, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_element_type *type = fs_element_type_of(mesh, element);
        const bool has_curved_edges = may_have_curved_edges && fs_find_curved_edge(mesh, element);
        mesh->curved[element] =
            has_curved_edges || (!fs_is_tetrahedron(type) && is_warped(mesh, element));
        if (is_left_handed(mesh, element, has_curved_edges))
            mirror(type, mesh->element_nodes + (size_t)element * mesh->nodes_per_element);
    }
    return FS_OK;
}
