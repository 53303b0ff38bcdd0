#include "solver/fem/conduction.h"

#include "base/simd.h"
#include "mesh/incidence.h"
#include "shaders/shaders.h"
#include "solver/fem/handover.h"

#include <string.h>

#define REAL(constant) ((real)(constant))
#define UNROLL FS_UNROLL
#define EXACT
#define DATA(k) data[(size_t)(k)*FS_BATCH + lane]

#define real float
#define KERNEL_NAME linear_flows_in_float
#define PIECE_ROWS 4
#include "solver/fem/conduction_kernel.h"
#define KERNEL_NAME quadratic_flows_in_float
#define PIECE_ROWS 10
#include "solver/fem/conduction_kernel.h"
#undef real
#define real double
#define KERNEL_NAME linear_flows
#define PIECE_ROWS 4
#include "solver/fem/conduction_kernel.h"
#define KERNEL_NAME quadratic_flows
#define PIECE_ROWS 10
#include "solver/fem/conduction_kernel.h"
#undef real

enum { POINT_DATA = 9 };

static bool is_linear(const fs_conduction *conduction)
{
    return conduction->mesh->nodes_per_element == 4;
}

// A conductance is about conductivity times length.
static double choose_scale(const fs_thermal_model *model)
{
    double best = 0;
    for (int m = 0; m < model->description->material_count; m++)
        best = FS_MAX(best, model->description->materials[m].conductivity);
    return exp2(-logb(best * fs_mean_element_size(&model->part)));
}

static void store_element(const fs_thermal_model *model, const fs_conduction *conduction,
                          fs_index element, double *data)
{
    data += fs_element_offset(&conduction->elements, element);
    const double weight = conduction->scale * fs_conductivity(model, element) /
                          (is_linear(conduction) ? 1 : FS_GAUSS_POINTS);
    for (int q = 0; q < fs_element_data_count(&conduction->elements, element) / POINT_DATA; q++) {
        const fs_element_map map =
            fs_element_map_at(conduction->mesh, element, FS_GAUSS_COORDINATES[q]);
        const double factor = sqrt(weight * map.volume);
        for (int k = 0; k < POINT_DATA; k++, data += FS_BATCH)
            *data = factor * fs_component(map.gradients[1 + k / 3], k % 3);
    }
}

fs_status fs_conduction_create(fs_pool *pool, const fs_thermal_model *model,
                               fs_conduction *conduction, fs_error *error)
{
    const fs_mesh *mesh = model->part.mesh;
    const bool linear = mesh->nodes_per_element == 4;
    *conduction =
        (fs_conduction){mesh,
                        choose_scale(model),
                        {.in_double = linear ? linear_flows : quadratic_flows,
                         .in_float = linear ? linear_flows_in_float : quadratic_flows_in_float,
                         .glsl = fs_shader_conducted_heat}};
    FS_TRY(
        fs_lay_out_elements(pool, mesh, mesh->node_count, 1, &conduction->elements.layout, error));
    double *data = fs_allocate_element_data(
        pool, &model->part, (fs_number_counts){POINT_DATA, POINT_DATA * FS_GAUSS_POINTS},
        &conduction->elements);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index element = 0; element < mesh->element_count; element++)
        store_element(model, conduction, element, data);
    return FS_OK;
}

// The weighted gradients of the shape functions of an element with so many nodes, at a Gauss point.
FS_SPECIALISED void weighted_gradients(const double *data, int data_count, int node_count,
                                       int point, fs_vector3 gradients[])
{
    fs_element_map map = {0};
    data += (size_t)(data_count > POINT_DATA ? point * POINT_DATA : 0) * FS_BATCH;
    for (size_t a = 0; a < 3; a++) {
        map.gradients[a + 1] = (fs_vector3){data[3 * a * FS_BATCH], data[(3 * a + 1) * FS_BATCH],
                                            data[(3 * a + 2) * FS_BATCH]};
        map.gradients[0] = fs_subtract(map.gradients[0], map.gradients[a + 1]);
    }
    FS_UNROLL
    for (int a = 0; a < node_count; a++)
        gradients[a] = fs_shape_gradient(node_count, a, FS_GAUSS_COORDINATES[point], &map);
}

// The diagonal is summed like a product.
FS_SPECIALISED void diagonal_entries(int node_count, const double *data, int data_count,
                                     double results[][FS_BATCH][FS_SLOT])
{
    memset(results, 0, (size_t)node_count * sizeof *results);
    for (int q = 0; q < (node_count == 4 ? 1 : FS_GAUSS_POINTS); q++)
        for (size_t lane = 0; lane < FS_BATCH; lane++) {
            fs_vector3 gradients[FS_MAX_ELEMENT_NODES];
            weighted_gradients(data + lane, data_count, node_count, q, gradients);
            FS_UNROLL
            for (int a = 0; a < node_count; a++)
                results[a][lane][0] += fs_dot(gradients[a], gradients[a]);
        }
}

#define DIAGONAL_KERNEL(name, node_count)                                                          \
    FS_SIMD_CLONES static void name(const double *data, int data_count,                            \
                                    double values[][FS_BATCH][FS_SLOT],                            \
                                    double results[][FS_BATCH][FS_SLOT])                           \
    {                                                                                              \
        (void)values;                                                                              \
        diagonal_entries(node_count, data, data_count, results);                                   \
    }
DIAGONAL_KERNEL(linear_diagonal, 4)
DIAGONAL_KERNEL(quadratic_diagonal, 10)

void fs_conduction_diagonal(const fs_conduction *conduction, double *diagonal)
{
    fs_pieces entries = conduction->elements;
    entries.in_double = is_linear(conduction) ? linear_diagonal : quadratic_diagonal;
    fs_pieces_multiply(&entries, NULL, diagonal);
}

// Adds what an element gives one row, for the shape functions of its first `node_count` nodes.
FS_SPECIALISED void add_to_row(const fs_conduction *conduction, fs_index element, int node_count,
                               fs_index row, fs_block_matrix *matrix)
{
    const fs_index *nodes = fs_element_nodes(conduction->mesh, element);
    const double *data =
        conduction->elements.data + fs_element_offset(&conduction->elements, element);
    const int own = fs_place_in_element(conduction->mesh, nodes, row),
              points = is_linear(conduction) ? 1 : FS_GAUSS_POINTS,
              distinct = node_count == 4 && !conduction->mesh->curved[element] ? 1 : points;
    double entries[FS_MAX_ELEMENT_NODES] = {0};
    for (int q = 0; q < distinct; q++) {
        fs_vector3 gradients[FS_MAX_ELEMENT_NODES];
        weighted_gradients(data, fs_element_data_count(&conduction->elements, element), node_count,
                           q, gradients);
        for (int a = 0; a < node_count; a++)
            entries[a] += fs_dot(gradients[own], gradients[a]);
    }
    for (int a = 0; a < node_count; a++)
        matrix->values[fs_block_position(&matrix->pattern, row, nodes[a])] +=
            entries[a] * points / distinct;
}

static fs_status list_rows(fs_pool *pool, const fs_mesh *mesh, int length, const bool *chosen,
                           fs_lists *rows, fs_error *error)
{
    *rows = (fs_lists){mesh->element_count, FS_NEW(pool, fs_index, mesh->element_count + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        rows->start[element + 1] = !chosen || chosen[element] ? length : 0;
    FS_TRY(fs_lists_allocate_items(pool, rows, error));
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_index k = rows->start[element]; k < rows->start[element + 1]; k++)
            rows->items[k] = fs_element_nodes(mesh, element)[k - rows->start[element]];
    return FS_OK;
}

// Each row gathers from its elements, so no two threads write one entry.
fs_status fs_conduction_assemble(fs_pool *pool, const fs_conduction *conduction, bool on_corners,
                                 const bool *chosen, fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = conduction->mesh;
    const int length = on_corners ? 4 : mesh->nodes_per_element;
    const fs_index count = on_corners ? mesh->corner_count : mesh->node_count;
    fs_lists rows, elements;
    *matrix = (fs_block_matrix){.column_count = count, .height = 1, .width = 1};
    FS_TRY(list_rows(&scratch, mesh, length, chosen, &rows, error));
    FS_TRY(fs_lists_transpose(&scratch, &rows, count, &elements, NULL, error));
    FS_TRY(fs_lists_compose(pool, &elements, &rows, count, &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 128)
    for (fs_index row = 0; row < count; row++)
        for (fs_index k = elements.start[row]; k < elements.start[row + 1]; k++)
            if (length == 4)
                add_to_row(conduction, elements.items[k], 4, row, matrix);
            else
                add_to_row(conduction, elements.items[k], FS_MAX_ELEMENT_NODES, row, matrix);
    return FS_OK;
}
