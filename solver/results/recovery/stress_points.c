// Stress jumps between materials, so a node has a point for each material that meets there. The
// node's own point belongs to the first of them in the model's order.
#include "solver/results/recovery/steps.h"

static fs_index point_of(const fs_lists *node_materials, fs_index node, fs_index material)
{
    const fs_index first = node_materials->start[node];
    fs_index k = first;
    while (node_materials->items[k] != material)
        k++;
    // Of the k items before this one, node + 1 are the nodes' own points.
    return k == first ? node : node_materials->count + k - (node + 1);
}

fs_status fs_find_stress_points(fs_pool *pool, const fs_model *model, fs_stress_points *points,
                                fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    *points = (fs_stress_points){mesh->node_count, .element_points = mesh->element_nodes};
    if (model->material_count == 1)
        return FS_OK;

    FS_SCRATCH(scratch);
    fs_index *materials = FS_NEW(&scratch, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        materials[element] = model->element_materials[element];
    fs_lists node_materials;
    FS_TRY(fs_mesh_labels_at_nodes(&scratch, mesh, materials, &node_materials, error));

    const fs_index *start = node_materials.start, count = start[mesh->node_count];
    const size_t row = (size_t)mesh->nodes_per_element;
    fs_index *extra_nodes = FS_NEW(pool, fs_index, count - mesh->node_count);
    fs_index *element_points = FS_NEW(pool, fs_index, row * (size_t)mesh->element_count);
    uint16_t *point_materials = FS_NEW(pool, uint16_t, count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        point_materials[node] = (uint16_t)node_materials.items[start[node]];
        for (fs_index k = start[node] + 1; k < start[node + 1]; k++) {
            const fs_index extra = k - (node + 1);
            extra_nodes[extra] = node;
            point_materials[mesh->node_count + extra] = (uint16_t)node_materials.items[k];
        }
    }
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (size_t place = row * element; place < row * (element + 1); place++)
            element_points[place] =
                mesh->element_nodes[place] < 0
                    ? -1
                    : point_of(&node_materials, mesh->element_nodes[place], materials[element]);
    *points = (fs_stress_points){count, extra_nodes, element_points, point_materials};
    return FS_OK;
}
