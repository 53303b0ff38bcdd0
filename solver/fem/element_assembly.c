#include "solver/fem/element_assembly.h"

#include <lapack.h>
#include <string.h>

// The kernel's answers to a unit value at each node in turn. `entries` has a square for each
// element.
static void probe_batch(const fs_mesh *mesh, const fs_pieces *pieces, fs_index first,
                        double entries[])
{
    const size_t nodes = (size_t)mesh->nodes_per_element;
    const int lanes = FS_MIN(FS_BATCH, mesh->element_count - first);
    for (size_t a = 0; a < nodes; a++) {
        _Alignas(64) double values[FS_MAX_PIECE_NODES][FS_BATCH][FS_SLOT] = {0},
                            results[FS_MAX_PIECE_NODES][FS_BATCH][FS_SLOT];
        for (int lane = 0; lane < FS_BATCH; lane++)
            values[a][lane][0] = 1;
        pieces->in_double(pieces->data + fs_element_offset(pieces, first),
                          fs_element_data_count(pieces, first), values, results);
        for (int lane = 0; lane < lanes; lane++)
            for (size_t b = 0; b < nodes; b++)
                entries[((size_t)(first + lane) * nodes + a) * nodes + b] = results[b][lane][0];
    }
}

static void keep_positive_part(lapack_int order, double entries[])
{
    enum { MOST_ENTRIES = FS_MAX_PIECE_NODES * FS_MAX_PIECE_NODES };
    double vectors[MOST_ENTRIES], values[FS_MAX_PIECE_NODES], work[MOST_ENTRIES];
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

static void add_row(const fs_index nodes[], int count, fs_index row, double factor,
                    const double entries[], fs_block_matrix *matrix)
{
    for (int b = 0; b < count; b++) {
        double *block = fs_block(matrix, fs_block_position(&matrix->pattern, row, nodes[b]));
        for (size_t i = 0; i < 3; i++)
            block[4 * i] += factor * entries[b];
    }
}

fs_status fs_assemble_element_matrix(fs_pool *pool, const fs_model *model,
                                     const fs_element_matrix *elements, double factor,
                                     bool is_positive_part, fs_block_matrix *matrix,
                                     fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index node_count = fs_model_node_count(model);
    const int count = mesh->nodes_per_element;
    double *entries = FS_NEW(&scratch, double, (size_t)mesh->element_count *count *count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index first = 0; first < mesh->element_count; first += FS_BATCH)
        probe_batch(mesh, &elements->pieces, first, entries);
    for (size_t element = 0; is_positive_part && element < (size_t)mesh->element_count; element++)
        keep_positive_part(count, entries + element * count * count);

    const fs_lists nodes = {mesh->element_count, .items = mesh->element_nodes, .length = count};
    fs_lists at_nodes;
    fs_index *positions;
    FS_TRY(fs_lists_transpose(&scratch, &nodes, node_count, &at_nodes, &positions, error));
    if (!matrix->values) {
        *matrix = (fs_block_matrix){.column_count = node_count, .height = 3, .width = 3};
        FS_TRY(fs_lists_compose(pool, &at_nodes, &nodes, node_count, &matrix->pattern, error));
        FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
    }
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < node_count; node++)
        for (fs_index k = at_nodes.start[node]; k < at_nodes.start[node + 1]; k++)
            add_row(fs_element_nodes(mesh, at_nodes.items[k]), count, node, factor,
                    entries + (size_t)positions[k] * count, matrix);
    return FS_OK;
}
