#include "solver/constraints/springs.h"

#include "base/blocks.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/fem/distribution.h"
#include "solver/model/references.h"

enum { SMALLEST_THREADED = 256 };

static void integrate_face(const fs_mesh *mesh, fs_face face, double share, fs_spring *spring)
{
    const int count = spring->node_count = fs_face_nodes(mesh, face, spring->nodes);
    const fs_quadrature rule = fs_side_of(mesh, face)->type->precise;
    for (const fs_quadrature_point *at = rule.points; at < rule.points + rule.count; at++) {
        const double area = share * at->weight * fs_length(fs_face_normal(mesh, face, at->point));
        const double *values = at->basis.values;
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                spring->overlaps[a][b] += area * (values[a] * values[b]);
    }
}

static fs_status add_point_spring(fs_pool *pool, int support, fs_index node, fs_vector3 stiffness,
                                  fs_spring_list *springs, fs_error *error)
{
    FS_APPEND(pool, error, *springs,
              (fs_spring){support, 1, {node}, .overlaps = {{1}}, .along_axes = stiffness});
    return FS_OK;
}

static fs_status add_point_springs(fs_pool *pool, const fs_mesh *mesh, fs_vector3 stiffness,
                                   int index, const fs_selection *selection,
                                   fs_spring_list *springs, fs_error *error)
{
    fs_load_distribution distribution;
    FS_TRY(fs_share_selection(pool, mesh, selection, &distribution, error));
    for (const fs_share *share = distribution.shares;
         share < distribution.shares + distribution.share_count; share++)
        FS_TRY(add_point_spring(pool, index, share->node, fs_scale(share->weight, stiffness),
                                springs, error));
    return FS_OK;
}

fs_status fs_add_springs(fs_pool *pool, const fs_mesh *mesh, const fs_support_entry *support,
                         int index, const fs_selection *selection, const fs_face_normals normals[],
                         fs_spring_list *springs, fs_error *error)
{
    if (selection->face_count == 0)
        return add_point_springs(pool, mesh, support->stiffness, index, selection, springs, error);
    double area = 0;
    for (fs_index i = 0; i < selection->face_count; i++)
        area += fs_exposed_share(selection, selection->faces[i]) *
                fs_face_area(mesh, selection->faces[i]);
    // What all directions have in common needs no normals.
    const double common = fmin(support->normal_stiffness, support->tangential_stiffness);
    const fs_spring bed = {.support = index,
                           .along_axes = fs_add_scaled((fs_vector3){common, common, common},
                                                       1 / area, support->stiffness),
                           .normal = support->normal_stiffness - common,
                           .tangential = support->tangential_stiffness - common};
    for (fs_index i = 0; i < selection->face_count; i++)
        FS_APPEND(pool, error, *springs, bed);
    fs_spring *added = springs->items + springs->count - selection->face_count;
#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++) {
        integrate_face(mesh, selection->faces[i], fs_exposed_share(selection, selection->faces[i]),
                       &added[i]);
        for (int a = 0; normals && a < added[i].node_count; a++)
            added[i].normals[a] = normals[i].at_nodes[a];
    }
    return FS_OK;
}

fs_status fs_add_reference_springs(fs_pool *pool, const fs_model *model,
                                   const fs_support_entry *support, int index, int reference,
                                   fs_spring_list *springs, fs_error *error)
{
    const fs_index node = fs_reference_node(model, reference);
    const double length = model->references[reference].length;
    FS_TRY(add_point_spring(pool, index, node, support->stiffness, springs, error));
    return add_point_spring(pool, index, node + 1,
                            fs_scale(1 / (length * length), support->rotational_stiffness), springs,
                            error);
}

static void add_to_row(const fs_spring *spring, fs_index node, fs_block_matrix *matrix)
{
    int a = 0;
    while (spring->nodes[a] != node)
        a++;
    for (int b = 0; b < spring->node_count; b++)
        for (int axis = 0; axis < 3; axis++)
            fs_block_add_outer(
                fs_block(matrix, fs_block_position(&matrix->pattern, node, spring->nodes[b])),
                fs_spring_force(spring, a, b, fs_axis(axis)), fs_axis(axis));
}

fs_status fs_assemble_springs(const fs_spring_list *springs, fs_step *step, fs_error *error)
{
    if (springs->count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    const fs_index count = (fs_index)springs->count, node_count = fs_model_node_count(step->model);
    fs_spring *kept = FS_NEW(&step->pool, fs_spring, count);
    fs_lists nodes = {count, FS_NEW(&scratch, fs_index, count + 1)}, at_nodes;
    FS_CHECK_MEMORY(&step->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    step->spring_count = count;
    step->spring_elements = memcpy(kept, springs->items, springs->count * sizeof *kept);

    for (fs_index i = 0; i < count; i++)
        nodes.start[i + 1] = kept[i].node_count;
    FS_TRY(fs_lists_allocate_items(&scratch, &nodes, error));
    for (fs_index i = 0; i < count; i++)
        memcpy(nodes.items + nodes.start[i], kept[i].nodes, kept[i].node_count * sizeof(fs_index));
    fs_block_matrix *matrix = &step->springs;
    *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, NULL, error));
    FS_TRY(fs_lists_compose(&step->pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(&step->pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 1024) if (count > SMALLEST_THREADED)
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = at_nodes.start[node]; k < at_nodes.start[node + 1]; k++)
            add_to_row(&kept[at_nodes.items[k]], node, matrix);
    return FS_OK;
}
