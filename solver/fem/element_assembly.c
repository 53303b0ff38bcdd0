#include "solver/fem/element_assembly.h"

#include <lapack.h>
#include <string.h>

static void keep_positive_part(lapack_int order, double entries[])
{
    enum { MOST_ENTRIES = FS_MAX_NODES_PER_ELEMENT * FS_MAX_NODES_PER_ELEMENT };
    double vectors[MOST_ENTRIES], values[FS_MAX_NODES_PER_ELEMENT], work[MOST_ENTRIES];
    const lapack_int room = MOST_ENTRIES;
    lapack_int failure = 0;
    memcpy(vectors, entries, sizeof(double) * order * order);
    memset(entries, 0, sizeof(double) * order * order);
    LAPACK_dsyev("V", "U", &order, vectors, &order, values, work, &room, &failure);
    for (int k = 0; k < order && !failure; k++)
        for (int i = 0; i < order * order && values[k] > 0; i++)
            entries[i] +=
                values[k] * (vectors[k * order + i / order] * vectors[k * order + i % order]);
}

// The kernel's answers to a unit value at each node in turn. `entries` has a square for each of the
// batch's elements, `stride` apart.
static void probe_batch(const fs_elements *set, const fs_element_block *block, fs_index batch,
                        size_t stride, double entries[])
{
    const size_t nodes = (size_t)block->type->node_count;
    const int lanes = FS_MIN(FS_BATCH, block->count - batch * FS_BATCH);
    const fs_index *start = set->data_start + batch;
    for (size_t a = 0; a < nodes; a++) {
        _Alignas(64) double values[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT],
            results[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT];
        memset(values, 0, nodes * sizeof *values);
        for (int lane = 0; lane < FS_BATCH; lane++)
            values[a][lane][0] = 1;
        set->in_double(set->data + (size_t)start[0] * FS_BATCH, start[1] - start[0], values,
                       results);
        for (int lane = 0; lane < lanes; lane++)
            for (size_t b = 0; b < nodes; b++)
                entries[lane * stride + a * nodes + b] = results[b][lane][0];
    }
}

static void add_row(const fs_index nodes[], int count, fs_index row, double factor,
                    const double entries[], fs_block_matrix *matrix)
{
    for (int b = 0; b < count; b++) {
        double *block = fs_block(matrix, fs_block_position(&matrix->pattern, row, nodes[b]));
        for (size_t i = 0; i < 3; i++)
            block[4 * i] += factor * entries[b];
    }
}

static fs_status list_nodes(fs_pool *pool, const fs_mesh *mesh, fs_lists *nodes, fs_error *error)
{
    *nodes = (fs_lists){mesh->element_count, FS_NEW(pool, fs_index, mesh->element_count + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index e = 0; e < mesh->element_count; e++)
        nodes->start[e + 1] = fs_element_type_of(mesh, e)->node_count;
    FS_TRY(fs_lists_allocate_items(pool, nodes, error));
#pragma omp parallel for
    for (fs_index e = 0; e < mesh->element_count; e++)
        memcpy(nodes->items + nodes->start[e], fs_element_nodes(mesh, e),
               (size_t)(nodes->start[e + 1] - nodes->start[e]) * sizeof *nodes->items);
    return FS_OK;
}

fs_status fs_assemble_element_matrix(fs_pool *pool, const fs_model *model,
                                     const fs_element_matrix *elements, double factor,
                                     bool is_positive_part, fs_block_matrix *matrix,
                                     fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index node_count = fs_model_node_count(model);
    const size_t stride = (size_t)mesh->nodes_per_element * mesh->nodes_per_element;
    double *entries = FS_NEW(&scratch, double, mesh->element_count *stride);
    FS_CHECK_MEMORY(&scratch, error);
    for (int b = 0; b < mesh->block_count; b++) {
        const fs_element_block *block = &mesh->blocks[b];
#pragma omp parallel for
        for (fs_index first = 0; first < block->count; first += FS_BATCH)
            probe_batch(&elements->sets[b], block, first / FS_BATCH, stride,
                        entries + (block->first + first) * stride);
    }
    for (fs_index e = 0; is_positive_part && e < mesh->element_count; e++)
        keep_positive_part(fs_element_type_of(mesh, e)->node_count, entries + e * stride);

    fs_lists nodes, at_nodes;
    fs_index *positions;
    FS_TRY(list_nodes(&scratch, mesh, &nodes, error));
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, &positions, error));
    if (!matrix->values) {
        *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
        FS_TRY(fs_lists_compose(pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
        FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
    }
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = at_nodes.start[node]; k < at_nodes.start[node + 1]; k++) {
            const fs_index e = at_nodes.items[k], count = nodes.start[e + 1] - nodes.start[e];
            add_row(fs_element_nodes(mesh, e), count, node, factor,
                    entries + e * stride + (size_t)(positions[k] - nodes.start[e]) * count, matrix);
        }
    return FS_OK;
}
