#include "solver/fem/interpolation.h"

#include "mesh/element/tetrahedron.h"

// Beyond this, extrapolating to a curved node would do more harm than a false strain under
// rotation.
static const double LARGEST_EXTRAPOLATION = 2;

typedef struct {
    int count;
    fs_index corners[4];
    double weights[4];
} stencil;

// The barycentric coordinates of a mid-edge node's offset from its chord, in the straight
// tetrahedron of an element's corners. Returns the sum of their magnitudes.
static double offset_coordinates(const fs_mesh *mesh, fs_index element, fs_vector3 offset,
                                 double coordinates[4])
{
    const fs_index *corners = fs_element_nodes(mesh, element);
    fs_vector3 edges[3];
    for (int k = 0; k < 3; k++)
        edges[k] = fs_subtract(mesh->positions[corners[k + 1]], mesh->positions[corners[0]]);
    const double determinant = fs_dot(edges[0], fs_cross(edges[1], edges[2]));
    coordinates[0] = 0;
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        coordinates[k + 1] =
            fs_dot(offset, fs_cross(edges[(k + 1) % 3], edges[(k + 2) % 3])) / determinant;
        coordinates[0] -= coordinates[k + 1];
        sum += fabs(coordinates[k + 1]);
    }
    return sum + fabs(coordinates[0]);
}

// The mean of an edge's ends would strain a curved element that merely turns, and lock slender
// round parts. So a node off its chord takes the linear field of the best-placed element at its
// edge.
static stencil middle_stencil(const fs_mesh *mesh, fs_index node, bool may_extrapolate)
{
    const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
    stencil best = {2, {ends[0], ends[1]}, {0.5, 0.5}};
    if (!may_extrapolate)
        return best;
    const fs_vector3 start = mesh->positions[ends[0]];
    const fs_vector3 offset = fs_add_scaled(fs_subtract(mesh->positions[node], start), -0.5,
                                            fs_subtract(mesh->positions[ends[1]], start));

    const stencil mean = best;
    double least = LARGEST_EXTRAPOLATION;
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[ends[0]]; k < around->start[ends[0] + 1]; k++) {
        const fs_index element = around->items[k], *nodes = fs_element_nodes(mesh, element);
        bool has_node = false;
        for (int a = 4; a < FS_MAX_ELEMENT_NODES; a++)
            has_node |= nodes[a] == node;
        if (!has_node)
            continue;
        double coordinates[4];
        const double size = offset_coordinates(mesh, element, offset, coordinates);
        if (!mesh->curved[element] || size < 1e-5)
            return mean;
        if (!(size < least))
            continue;
        least = size;
        best.count = 4;
        for (int a = 0; a < 4; a++) {
            best.corners[a] = nodes[a];
            best.weights[a] =
                coordinates[a] + (nodes[a] == ends[0] || nodes[a] == ends[1] ? 0.5 : 0);
        }
    }
    return best;
}

static stencil node_stencil(const fs_mesh *mesh, const bool *may_extrapolate, fs_index node)
{
    if (node < mesh->corner_count)
        return (stencil){1, {node}, {1}};
    if (node < mesh->node_count)
        return middle_stencil(mesh, node, may_extrapolate[node]);
    const fs_index own = node - mesh->node_count + mesh->corner_count;
    const bool is_rotation = (node - mesh->node_count) % 2 == 1;
    return is_rotation ? (stencil){2, {own - 1, own}, {-1, 1}} : (stencil){1, {own}, {1}};
}

fs_status fs_interpolate_from_corners(fs_pool *pool, const fs_model *model,
                                      const bool *follows_ends, fs_block_matrix *interpolation,
                                      fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index node_count = fs_model_node_count(model);
    FS_SCRATCH(scratch);
    bool *may_extrapolate = FS_NEW(&scratch, bool, mesh->node_count);
    *interpolation = (fs_block_matrix){
        {node_count, FS_NEW(pool, fs_index, node_count + 1)}, fs_corner_level_count(model), 1, 1};
    fs_lists *pattern = &interpolation->pattern;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index e = 0; e < mesh->element_count; e++)
        for (int a = 4; a < FS_MAX_ELEMENT_NODES && mesh->curved[e]; a++) {
            const fs_index node = fs_element_nodes(mesh, e)[a];
            may_extrapolate[node] = !follows_ends[node];
        }

#pragma omp parallel for
    for (fs_index node = 0; node < node_count; node++)
        pattern->start[node + 1] = node_stencil(mesh, may_extrapolate, node).count;
    FS_TRY(fs_lists_allocate_items(pool, pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, interpolation, error));
#pragma omp parallel for
    for (fs_index node = 0; node < node_count; node++) {
        const stencil s = node_stencil(mesh, may_extrapolate, node);
        for (int a = 0; a < s.count; a++) {
            fs_index position = pattern->start[node];
            for (int b = 0; b < s.count; b++)
                position += s.corners[b] < s.corners[a];
            pattern->items[position] = s.corners[a];
            interpolation->values[position] = s.weights[a];
        }
    }
    return FS_OK;
}
