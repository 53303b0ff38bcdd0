// Stress jumps between materials, so a node has a point for each material that meets there. The
// node's own point belongs to the first of them in the model's order.
#include "solver/recovery/steps.h"

enum { NO_MATERIAL = FS_MAX_MATERIALS + 1 };

// The first material at the node that comes after the given one.
static int next_material(const fs_model *model, fs_index node, int after)
{
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    int next = NO_MATERIAL;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const int material = model->element_materials[around->items[k]];
        if (material > after && material < next &&
            fs_place_in_element(mesh, fs_element_nodes(mesh, around->items[k]), node) >= 0)
            next = material;
    }
    return next;
}

static fs_index count_extra_points(const fs_model *model, fs_index node)
{
    fs_index count = -1;
    for (int m = next_material(model, node, -1); m != NO_MATERIAL;
         m = next_material(model, node, m))
        count++;
    return count;
}

static void assign_point(const fs_model *model, fs_index node, int material, fs_index point,
                         fs_index element_points[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k];
        const int place = fs_place_in_element(mesh, fs_element_nodes(mesh, element), node);
        if (place >= 0 && model->element_materials[element] == material)
            element_points[(size_t)element * (size_t)mesh->nodes_per_element + place] = point;
    }
}

// List i has an item for each extra point of node i.
static fs_status list_extra_points(fs_pool *pool, const fs_model *model, fs_lists *extra,
                                   fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    fs_index *counts = extra->start + 1;
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        counts[corner] = count_extra_points(model, corner);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = mesh->corner_count; node < mesh->node_count; node++) {
        const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
        if (counts[ends[0]] > 0 && counts[ends[1]] > 0)
            counts[node] = count_extra_points(model, node);
    }
    return fs_lists_allocate_items(pool, extra, error);
}

fs_status fs_find_stress_points(fs_pool *pool, const fs_model *model, fs_stress_points *points,
                                fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    *points = (fs_stress_points){mesh->node_count, .element_points = mesh->element_nodes};
    if (model->material_count == 1)
        return FS_OK;

    FS_SCRATCH(scratch);
    const size_t place_count = (size_t)mesh->element_count * (size_t)mesh->nodes_per_element;
    fs_lists extra = {mesh->node_count, .start = FS_NEW(&scratch, fs_index, mesh->node_count + 1)};
    fs_index *element_points = FS_NEW(pool, fs_index, place_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(list_extra_points(pool, model, &extra, error));

#pragma omp parallel for
    for (size_t place = 0; place < place_count; place++)
        element_points[place] = mesh->element_nodes[place];
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < mesh->node_count; node++) {
        if (extra.start[node] == extra.start[node + 1])
            continue;
        int material = next_material(model, node, -1);
        for (fs_index k = extra.start[node]; k < extra.start[node + 1]; k++) {
            material = next_material(model, node, material);
            extra.items[k] = node;
            assign_point(model, node, material, mesh->node_count + k, element_points);
        }
    }
    *points = (fs_stress_points){mesh->node_count + extra.start[mesh->node_count], extra.items,
                                 element_points};
    return FS_OK;
}
