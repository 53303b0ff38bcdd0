// A pressure p exerts -p t1 x t2 on a face with the tangents t1 and t2. Moving node b by u changes
// that by -p a(b) x u, with a(b) = t1 dN_b/d2 - t2 dN_b/d1.
#include "solver/analysis/modes/pressure_stiffness.h"

#include "base/blocks.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/tied_faces.h"
#include "solver/loads/kinds.h"
#include "solver/loads/point_values.h"

#include <stdlib.h>

typedef struct {
    fs_selection faces;
    double *pressures; // at each face's points
} pressed_faces;

// The block of nodes a and b is the cross product with axes[a][b].
typedef struct {
    fs_vector3 axes[6][6];
} face_matrix;

fs_status fs_select_pressed_faces(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                                  fs_selection *faces, fs_warnings *warnings, fs_error *error)
{
    FS_TRY(fs_select(pool, model->mesh, &load->entry.region, FS_SELECT_NODES_EDGES_FACES, faces,
                     warnings, error));
    fs_keep_exposed_faces(model, &load->entry.region, faces);
    return FS_OK;
}

static fs_status find_selected(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                               pressed_faces *pressed, fs_warnings *warnings, fs_error *error)
{
    fs_face_points points;
    FS_TRY(fs_select_pressed_faces(pool, model, load, &pressed->faces, warnings, error));
    FS_TRY(fs_find_face_points(pool, model->mesh, &pressed->faces, &points, error));
    pressed->pressures = FS_NEW(pool, double, points.count);
    FS_CHECK_MEMORY(pool, error);
    return fs_evaluate_on_faces(model->mesh, &load->values[0], &points, pressed->pressures, error);
}

static fs_status find_listed(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                             pressed_faces *pressed, fs_error *error)
{
    fs_face_points points;
    FS_TRY(fs_load_listed_faces(pool, mesh, load, &pressed->faces, &points, error));
    pressed->pressures = FS_NEW(pool, double, points.count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t k = 0; k < points.count; k++)
        if (fs_length(load->faces[k / FS_FACE_RULE_POINTS].direction) == 0)
            pressed->pressures[k] = -fs_dot(points.forces[k], points.areas[k]) /
                                    fs_dot(points.areas[k], points.areas[k]);
    return FS_OK;
}

// dN/dL of a face's node, for one of the barycentric coordinates.
static double shape_slope(int node_count, int node, const double point[3], int coordinate)
{
    if (node < 3)
        return coordinate != node ? 0 : node_count == 3 ? 1 : 4 * point[node] - 1;
    const int from = node - 3, to = (node + 1) % 3;
    return coordinate == from ? 4 * point[to] : coordinate == to ? 4 * point[from] : 0;
}

static void integrate_face(const fs_mesh *mesh, fs_face face, int count, const double pressures[],
                           face_matrix *matrix)
{
    for (int q = 0; q < FS_FACE_RULE_POINTS; q++) {
        double point[3];
        fs_vector3 tangents[2];
        const double weight = fs_face_rule(q, point) / 2 * pressures[q];
        fs_face_map_at(mesh, face, point, tangents);
        for (int b = 0; b < count; b++) {
            const double base = shape_slope(count, b, point, 0);
            const fs_vector3 axis =
                fs_add_scaled(fs_scale(shape_slope(count, b, point, 2) - base, tangents[0]),
                              base - shape_slope(count, b, point, 1), tangents[1]);
            for (int a = 0; a < count; a++) {
                const double half = weight * fs_face_shape_value(count, a, point) / 2;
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
    const int count = model->mesh->nodes_per_element == 4 ? 3 : 6;
    face_matrix *faces = FS_NEW(&scratch, face_matrix, face_count);
    fs_lists nodes = {face_count, .items = FS_NEW(&scratch, fs_index, (size_t)count * face_count),
                      .length = count};
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index i = 0; i < face_count; i++) {
        const fs_pressed_face *face = &pressed.items[i];
        fs_face_nodes(model->mesh, face->face, nodes.items + (size_t)count * i);
        integrate_face(model->mesh, face->face, count, face->pressures, &faces[i]);
    }

    fs_lists at_nodes;
    fs_index *positions;
    *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, &positions, error));
    FS_TRY(fs_lists_compose(pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = at_nodes.start[node]; k < at_nodes.start[node + 1]; k++)
            add_to_row(&faces[at_nodes.items[k]], nodes.items + (size_t)count * at_nodes.items[k],
                       count, positions[k] % count, matrix);
    fs_add_cap_stiffness(model->mesh, capped, matrix);
    return FS_OK;
}

fs_status fs_list_pressed_faces(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                                double factor, fs_pressed_faces *list, fs_warnings *warnings,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    pressed_faces pressed;
    if (load->kind == FS_LOAD_PRESSURE)
        FS_TRY(find_selected(&scratch, model, load, &pressed, warnings, error));
    else if (load->kind == FS_LOAD_LISTED_FACES)
        FS_TRY(find_listed(&scratch, model->mesh, load, &pressed, error));
    else
        return FS_OK;
    for (fs_index i = 0; i < pressed.faces.face_count; i++) {
        fs_pressed_face face = {pressed.faces.faces[i]};
        const double share = factor * fs_exposed_share(&pressed.faces, face.face);
        for (int q = 0; q < FS_FACE_RULE_POINTS; q++)
            face.pressures[q] = share * pressed.pressures[(size_t)i * FS_FACE_RULE_POINTS + q];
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
            for (int q = 0; q < FS_FACE_RULE_POINTS; q++)
                list->items[last].pressures[q] += list->items[i].pressures[q];
    list->count = last + 1;
}

fs_status fs_add_pressure_stiffness(fs_pool *pool, const fs_model *model, fs_pressed_faces pressed,
                                    bool caps_rims, fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_capped_edges capped = {0};
    if (pressed.count > 0)
        sum_on_each_face(&pressed);
    if (pressed.count > 0 && caps_rims)
        FS_TRY(fs_cap_free_rims(&scratch, model, &pressed, &capped, error));
    if (pressed.count == 0)
        return FS_OK;
    if (!matrix->values)
        return assemble(pool, model, pressed, capped, matrix, error);
    fs_block_matrix own;
    const fs_block_matrix earlier = *matrix;
    FS_TRY(assemble(&scratch, model, pressed, capped, &own, error));
    FS_TRY(fs_block_matrix_add(pool, &earlier, 1, &own, matrix, error));
    fs_release(pool, earlier.values);
    fs_release(pool, earlier.pattern.start);
    fs_release(pool, earlier.pattern.items);
    return FS_OK;
}
