// Marks the curved elements, and makes all right-handed.
#include "mesh/element/tetrahedron.h"
#include "mesh/measure.h"
#include "mesh/prepare/steps.h"

static bool is_curved(const fs_mesh *mesh, const fs_index nodes[10])
{
    const double rounding = 2 * fs_position_rounding(mesh->positions[nodes[0]]);
    for (int edge = 0; edge < 6; edge++) {
        const fs_index a = nodes[FS_EDGE_CORNERS[edge][0]], b = nodes[FS_EDGE_CORNERS[edge][1]];
        const fs_vector3 chord = fs_subtract(mesh->positions[b], mesh->positions[a]);
        const fs_vector3 bulge = fs_edge_bulge(mesh, a, b, nodes[4 + edge]);
        if (fs_dot(bulge, bulge) > 1e-18 * fs_dot(chord, chord) + rounding * rounding)
            return true;
    }
    return false;
}

// A thin curved element can be sound although its corners alone are inside out. So the Gauss points
// decide where they agree.
static bool is_left_handed(const fs_mesh *mesh, fs_index element)
{
    if (mesh->curved[element]) {
        int negative = 0;
        for (int q = 0; q < FS_GAUSS_POINTS; q++)
            negative += fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[q]).volume < 0;
        if (negative == 0 || negative == FS_GAUSS_POINTS)
            return negative > 0;
    }
    return fs_corner_volume(mesh, element) < 0;
}

// Exchanges corners 1 and 2, and the edges that go with them.
static void mirror(fs_index nodes[], int node_count)
{
    static const int PAIRS[3][2] = {{1, 2}, {4, 6}, {8, 9}};
    for (int k = 0; k < 3 && PAIRS[k][0] < node_count; k++) {
        const fs_index first = nodes[PAIRS[k][0]];
        nodes[PAIRS[k][0]] = nodes[PAIRS[k][1]];
        nodes[PAIRS[k][1]] = first;
    }
}

fs_status fs_orient_elements(fs_mesh *mesh, bool may_be_curved, fs_error *error)
{
    mesh->curved = FS_NEW(&mesh->pool, bool, mesh->element_count);
    FS_CHECK_MEMORY(&mesh->pool, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        fs_index *nodes = mesh->element_nodes + (size_t)element * (size_t)mesh->nodes_per_element;
        mesh->curved[element] = may_be_curved && is_curved(mesh, nodes);
        if (is_left_handed(mesh, element))
            mirror(nodes, mesh->nodes_per_element);
    }
    return FS_OK;
}
