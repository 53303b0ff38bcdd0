// Each row gathers from the elements that touch it, so no two threads write one block.
#include "solver/fem/assembly.h"

#include <omp.h>

// Four corners, and two more for each curved edge.
enum { MOST_FUNCTIONS = 16 };

typedef struct {
    const fs_stiffness *stiffness;
    const fs_block_matrix *interpolation; // or NULL
    const bool *chosen;                   // or NULL
    fs_lists element_rows, row_elements;
    fs_block_matrix *matrix;
} assembly;

// block += ratio * a b' + b a' + (a . b) I, where the material is isotropic
FS_SPECIALISED void add_block(double *block, const double *data, int count, fs_vector3 a,
                              fs_vector3 b)
{
    if (fs_data_have_moduli(count)) {
        fs_add_anisotropic_block(data, count, a, b, block);
        return;
    }
    const double ratio = data[0];
    const double u[3] = {a.x, a.y, a.z}, v[3] = {b.x, b.y, b.z}, dot = fs_dot(a, b);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            block[3 * i + j] += ratio * u[i] * v[j] + v[i] * u[j] + (i == j ? dot : 0);
}

// The gradients of the element's basis functions, in the order of element_rows.
FS_SPECIALISED void basis_gradients(const assembly *job, fs_index element,
                                    const fs_element_map *map, int point,
                                    fs_vector3 gradients[MOST_FUNCTIONS])
{
    const fs_mesh *mesh = job->stiffness->model->mesh;
    const fs_block_matrix *p = job->interpolation;
    if (!p) {
        fs_shape_gradients(mesh->nodes_per_element, FS_GAUSS_COORDINATES[point], map, gradients);
        return;
    }
    const fs_index first = job->element_rows.start[element];
    for (fs_index k = first; k < job->element_rows.start[element + 1]; k++)
        gradients[k - first] = (fs_vector3){0};
    for (int a = 0; a < FS_MAX_ELEMENT_NODES; a++) {
        const fs_vector3 gradient =
            fs_shape_gradient(FS_MAX_ELEMENT_NODES, a, FS_GAUSS_COORDINATES[point], map);
        const fs_index node = fs_element_nodes(mesh, element)[a];
        for (fs_index k = p->pattern.start[node]; k < p->pattern.start[node + 1]; k++) {
            fs_vector3 *sum = gradients;
            for (const fs_index *row = job->element_rows.items + first; *row != p->pattern.items[k];
                 row++)
                sum++;
            *sum = fs_add_scaled(*sum, p->values[k], gradient);
        }
    }
}

FS_SIMD_CLONES static void assemble_row(const assembly *job, fs_index row, fs_index *positions)
{
    const fs_mesh *mesh = job->stiffness->model->mesh;
    const fs_lists *pattern = &job->matrix->pattern;
    for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
        positions[pattern->items[k]] = k;

    const int points = mesh->nodes_per_element == 4 ? 1 : FS_GAUSS_POINTS;
    for (fs_index k = job->row_elements.start[row]; k < job->row_elements.start[row + 1]; k++) {
        const fs_index element = job->row_elements.items[k];
        const fs_index first = fs_list_start(&job->element_rows, element);
        const fs_index count = fs_list_start(&job->element_rows, element + 1) - first;
        const fs_index *rows = job->element_rows.items + first;
        int own = 0, data_count = 0;
        for (int a = 0; a < count; a++)
            own += rows[a] == row ? a : 0;
        const double *data = fs_element_data(job->stiffness, element, &data_count);

        if (job->interpolation && !mesh->curved[element]) {
            // The basis is the barycentric coordinates, whose gradients all points share.
            const fs_element_map map = fs_weighted_gradients(data, data_count, 0);
            const fs_vector3 gradient = fs_scale(points, map.gradients[own]);
            for (int a = 0; a < 4; a++)
                add_block(job->matrix->values + 9 * (size_t)positions[rows[a]], data, data_count,
                          gradient, map.gradients[a]);
            continue;
        }
        for (int q = 0; q < points; q++) {
            const fs_element_map map = fs_weighted_gradients(data, data_count, q);
            fs_vector3 gradients[MOST_FUNCTIONS] = {{0}};
            basis_gradients(job, element, &map, q, gradients);
            for (int a = 0; a < count; a++)
                add_block(job->matrix->values + 9 * (size_t)positions[rows[a]], data, data_count,
                          gradients[own], gradients[a]);
        }
    }
}

static fs_status assemble(fs_pool *pool, assembly *job, fs_index row_count, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix *matrix = job->matrix;
    *matrix = (fs_block_matrix){.column_count = row_count, .height = 3, .width = 3};
    const size_t stride = (size_t)row_count + 16;
    fs_index *positions = FS_NEW(&scratch, fs_index, omp_get_max_threads() * stride);
    FS_TRY(fs_lists_transpose(&scratch, &job->element_rows, row_count, &job->row_elements, NULL,
                              error));
    FS_TRY(fs_lists_compose(pool, &job->row_elements, &job->element_rows, row_count,
                            &matrix->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for schedule(dynamic, 128)
    for (fs_index row = 0; row < row_count; row++)
        assemble_row(job, row, positions + omp_get_thread_num() * stride);
    return FS_OK;
}

// An element's nodes; or the corners that they interpolate from, its own four first.
static fs_index list_rows(const assembly *job, fs_index element, fs_index rows[MOST_FUNCTIONS])
{
    const fs_mesh *mesh = job->stiffness->model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    if (job->chosen && !job->chosen[element])
        return 0;
    fs_index count = 0;
    for (; count < (job->interpolation ? 4 : mesh->nodes_per_element); count++)
        rows[count] = nodes[count];
    if (!job->interpolation || !mesh->curved[element])
        return count;

    const fs_lists *sources = &job->interpolation->pattern;
    for (int a = 4; a < FS_MAX_ELEMENT_NODES; a++)
        for (fs_index k = sources->start[nodes[a]]; k < sources->start[nodes[a] + 1]; k++) {
            fs_index at = 0;
            while (at < count && rows[at] != sources->items[k])
                at++;
            if (at == count)
                rows[count++] = sources->items[k];
        }
    return count;
}

fs_status fs_assemble_on_corners(fs_pool *pool, const fs_stiffness *stiffness,
                                 const fs_block_matrix *interpolation, const bool *chosen,
                                 fs_block_matrix *matrix, fs_error *error)
{
    const fs_index count = stiffness->model->mesh->element_count;
    FS_SCRATCH(scratch);
    assembly job = {.stiffness = stiffness,
                    .interpolation = interpolation,
                    .chosen = chosen,
                    .element_rows = {count, FS_NEW(&scratch, fs_index, count + 1)},
                    .matrix = matrix};
    fs_lists *rows = &job.element_rows;
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index e = 0; e < count; e++)
        rows->start[e + 1] = list_rows(&job, e, (fs_index[MOST_FUNCTIONS]){0});
    FS_TRY(fs_lists_allocate_items(&scratch, rows, error));
#pragma omp parallel for
    for (fs_index e = 0; e < count; e++)
        list_rows(&job, e, rows->items + rows->start[e]);
    return assemble(
        pool, &job,
        interpolation ? interpolation->column_count : fs_model_node_count(stiffness->model), error);
}

fs_status fs_assemble(fs_pool *pool, const fs_stiffness *stiffness, const bool *chosen,
                      fs_block_matrix *matrix, fs_error *error)
{
    return fs_assemble_on_corners(pool, stiffness, NULL, chosen, matrix, error);
}
