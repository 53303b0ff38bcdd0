#include "solver/fem/element_layout.h"

#include "base/simd.h"
#include "solver/fem/term_sets.h"

fs_status fs_element_layout_create(fs_pool *pool, const fs_step *step, fs_element_layout *layout,
                                   fs_error *error)
{
    const fs_model *model = step->model;
    *layout = (fs_element_layout){step};
    for (int b = 0; b < model->mesh->block_count; b++)
        FS_TRY(fs_lay_out_block(pool, model, model->mesh->blocks[b], 3, &layout->blocks[b], error));
    return FS_OK;
}

fs_status fs_element_matrix_create(fs_pool *pool, const fs_element_layout *layout,
                                   fs_matrix_storage (*storage_of)(const fs_element_layout *layout,
                                                                   const fs_element_type *type),
                                   fs_element_matrix *matrix, fs_error *error)
{
    const fs_mesh *mesh = matrix->mesh = layout->step->model->mesh;
    for (int b = 0; b < mesh->block_count; b++) {
        const fs_element_block block = mesh->blocks[b];
        const fs_matrix_storage storage = storage_of(layout, block.type);
        const fs_index batches = (block.count + FS_BATCH - 1) / FS_BATCH;
        fs_index *start = FS_NEW(pool, fs_index, batches + 1);
        FS_CHECK_MEMORY(pool, error);
        for (fs_index batch = 0; batch < batches; batch++) {
            bool is_curved = false;
            for (fs_index e = batch * FS_BATCH; e < FS_MIN(block.count, (batch + 1) * FS_BATCH);
                 e++)
                is_curved |= mesh->curved[block.first + e];
            start[batch + 1] = start[batch] + (is_curved ? storage.curved : storage.affine);
        }
        matrix->data[b] = FS_NEW(pool, double, (size_t)start[batches] * FS_BATCH);
        FS_CHECK_MEMORY(pool, error);
        matrix->sets[b] = (fs_elements){layout->blocks[b], start, matrix->data[b], storage.kernel};
    }
    return FS_OK;
}

double *fs_element_numbers(const fs_element_matrix *matrix, fs_index element, int *count)
{
    const fs_element_block *blocks = matrix->mesh->blocks;
    int b = 0;
    while (element >= blocks[b].first + blocks[b].count)
        b++;
    element -= blocks[b].first;
    const fs_index *start = matrix->sets[b].data_start + element / FS_BATCH;
    *count = start[1] - start[0];
    return matrix->data[b] + (size_t)start[0] * FS_BATCH + element % FS_BATCH;
}

// Four lanes at a time, so that their sums need not wait for each other.
FS_SPECIALISED void multiply_lanes(int node_count, const double *triangles, size_t step,
                                   size_t lane_step, fs_slot u[][4], fs_slot forces[][4])
{
    for (int a = 0; a < node_count; a++) {
        fs_slot sums[4] = {0};
        size_t entry = (size_t)fs_triangle_size(a);
        for (int b = 0; b < node_count; b++) {
            FS_UNROLL
            for (size_t lane = 0; lane < 4; lane++)
                sums[lane] += triangles[entry * step + lane * lane_step] * u[b][lane];
            entry += b < a ? 1 : b + 1;
        }
        FS_UNROLL
        for (size_t lane = 0; lane < 4; lane++)
            forces[a][lane] = sums[lane];
    }
}

FS_SIMD_CLONES void fs_multiply_triangles(int node_count, const double *triangles,
                                          const double *factors, double values[][FS_BATCH][FS_SLOT],
                                          double results[][FS_BATCH][FS_SLOT])
{
    for (size_t first = 0; first < FS_BATCH; first += 4) {
        fs_slot u[FS_MAX_NODES_PER_ELEMENT][4], forces[FS_MAX_NODES_PER_ELEMENT][4];
        for (int k = 0; k < 4 * node_count; k++)
            u[k / 4][k % 4] = *(fs_slot *)values[k / 4][first + k % 4];
        if (factors)
            multiply_lanes(node_count, triangles, 1, 0, u, forces);
        else
            multiply_lanes(node_count, triangles + first, FS_BATCH, 1, u, forces);
        for (int k = 0; k < 4 * node_count; k++)
            *(fs_slot *)results[k / 4][first + k % 4] =
                (factors ? factors[first + k % 4] : 1) * forces[k / 4][k % 4];
    }
}
