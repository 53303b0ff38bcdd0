// A pressure p exerts -p t1 x t2 on a face with the tangents t1 and t2. Moving node b by u changes
// that by -p a(b) x u, with a(b) = t1 dN_b/d2 - t2 dN_b/d1.
#include "solver/analysis/modes/pressure_stiffness.h"

#include "base/blocks.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/analysis/modes/rim_stiffness.h"
#include "solver/fem/face_points.h"

#include <stdlib.h>

// The block of nodes a and b is the cross product with axes[a][b].
typedef struct {
    fs_vector3 axes[FS_MAX_FACE_NODES][FS_MAX_FACE_NODES];
} face_matrix;

static void integrate_face(const fs_mesh *mesh, const fs_pressed_face *face, face_matrix *matrix)
{
    const fs_element_type *type = fs_side_of(mesh, face->face)->type;
    for (int q = 0; q < type->precise.count; q++) {
        const fs_quadrature_point *at = &type->precise.points[q];
        const double weight = at->weight * type->measure * face->pressures[q];
        fs_vector3 tangents[2];
        fs_face_map_at(mesh, face->face, at->point, tangents);
        for (int b = 0; b < type->node_count; b++) {
            const fs_vector3 slope = at->basis.slopes[b],
                             axis = fs_add_scaled(fs_scale(slope.y, tangents[0]), -slope.x,
                                                  tangents[1]);
            for (int a = 0; a < type->node_count; a++) {
                const double half = weight * at->basis.values[a] / 2;
                matrix->axes[a][b] = fs_add_scaled(matrix->axes[a][b], half, axis);
                matrix->axes[b][a] = fs_add_scaled(matrix->axes[b][a], -half, axis);
            }
        }
    }
}

static void add_to_row(const face_matrix *face, const fs_index nodes[], int count, int a,
                       fs_block_matrix *matrix)
{
    for (int b = 0; b < count; b++) {
        double *block = fs_block(matrix, fs_block_position(&matrix->pattern, nodes[a], nodes[b]));
        for (int axis = 0; axis < 3; axis++)
            fs_block_add_outer(block, fs_cross(face->axes[a][b], fs_axis(axis)), fs_axis(axis));
    }
}

static fs_status assemble(fs_pool *pool, const fs_model *model, fs_pressed_faces pressed,
                          fs_capped_edges capped, fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index face_count = (fs_index)pressed.count, node_count = fs_model_node_count(model);
    face_matrix *faces = FS_NEW(&scratch, face_matrix, face_count);
    const fs_lists nodes = {face_count, FS_NEW(&scratch, fs_index, face_count + 1),
                            FS_NEW(&scratch, fs_index, FS_MAX_FACE_NODES * (size_t)face_count)};
    FS_CHECK_MEMORY(&scratch, error);
    fs_index *start = nodes.start;
    for (fs_index i = 0; i < face_count; i++)
        start[i + 1] =
            start[i] + fs_face_nodes(model->mesh, pressed.items[i].face, nodes.items + start[i]);
#pragma omp parallel for
    for (fs_index i = 0; i < face_count; i++)
        integrate_face(model->mesh, &pressed.items[i], &faces[i]);

    fs_lists at_nodes;
    fs_index *positions;
    *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, &positions, error));
    FS_TRY(fs_lists_compose(pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = at_nodes.start[node]; k < at_nodes.start[node + 1]; k++) {
            const fs_index i = at_nodes.items[k];
            add_to_row(&faces[i], nodes.items + start[i], start[i + 1] - start[i],
                       positions[k] - start[i], matrix);
        }
    fs_add_cap_stiffness(capped, matrix);
    return FS_OK;
}

fs_status fs_list_pressed_faces(fs_pool *pool, const fs_mesh *mesh, const fs_applied_load *load,
                                double factor, fs_pressed_faces *list, fs_error *error)
{
    const fs_surface_load *surface = &load->surface;
    if (load->kind != FS_SURFACE_LOAD || (surface->pressure == 0 && !surface->pressures))
        return FS_OK;
    const size_t stride = fs_face_point_stride(mesh, &load->selection);
    for (fs_index i = 0; i < load->selection.face_count; i++) {
        fs_pressed_face face = {load->selection.faces[i]};
        const double share = factor * fs_exposed_share(&load->selection, face.face);
        for (int q = 0; q < fs_face_quadrature(mesh, face.face).count; q++)
            face.pressures[q] =
                share *
                (surface->pressure + (surface->pressures ? surface->pressures[stride * i + q] : 0));
        FS_APPEND(pool, error, *list, face);
    }
    return FS_OK;
}

static int compare_faces(const void *left, const void *right)
{
    const fs_face a = ((const fs_pressed_face *)left)->face,
                  b = ((const fs_pressed_face *)right)->face;
    return a.element != b.element ? a.element - b.element : a.side - b.side;
}

static void sum_on_each_face(fs_pressed_faces *list)
{
    qsort(list->items, list->count, sizeof *list->items, compare_faces);
    size_t last = 0;
    for (size_t i = 1; i < list->count; i++)
        if (compare_faces(&list->items[last], &list->items[i]) != 0)
            list->items[++last] = list->items[i];
        else
            for (int q = 0; q < FS_MAX_FACE_RULE_POINTS; q++)
                list->items[last].pressures[q] += list->items[i].pressures[q];
    list->count = last + 1;
}

fs_status fs_add_pressure_stiffness(fs_pool *pool, const fs_step *step, fs_pressed_faces pressed,
                                    fs_capped_edges *all_capped, fs_block_matrix *matrix,
                                    fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_capped_edges capped = {0};
    if (pressed.count > 0)
        sum_on_each_face(&pressed);
    if (pressed.count > 0 && all_capped)
        FS_TRY(fs_cap_free_rims(&scratch, step, &pressed, &capped, error));
    for (size_t i = 0; i < capped.count; i++)
        FS_APPEND(pool, error, *all_capped, capped.items[i]);
    if (pressed.count == 0)
        return FS_OK;
    if (!matrix->values)
        return assemble(pool, step->model, pressed, capped, matrix, error);
    fs_block_matrix own;
    const fs_block_matrix earlier = *matrix;
    FS_TRY(assemble(&scratch, step->model, pressed, capped, &own, error));
    FS_TRY(fs_block_matrix_add(pool, &earlier, 1, &own, matrix, error));
    fs_release(pool, earlier.values);
    fs_release(pool, earlier.pattern.start);
    fs_release(pool, earlier.pattern.items);
    return FS_OK;
}
