#include "solver/fem/term_sets.h"

#include <string.h>

static void free_layout(void *layout)
{
    fs_layout_free(layout);
}

fs_status fs_lay_out_block(fs_pool *pool, const fs_model *model, fs_element_block block, int width,
                           fs_layout **layout, fs_error *error)
{
    const size_t length = (size_t)block.type->node_count;
    const fs_index *nodes = fs_element_nodes(model->mesh, block.first);
    if (block.type->node_count < model->mesh->nodes_per_element) {
        fs_index *packed = FS_NEW(pool, fs_index, length * block.count);
        FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
        for (fs_index e = 0; e < block.count; e++)
            memcpy(packed + e * length, fs_element_nodes(model->mesh, block.first + e),
                   length * sizeof *packed);
        nodes = packed;
    }
    FS_TRY(fs_layout_new(block.count, (int)length, nodes, fs_model_node_count(model), width, layout,
                         error));
    fs_on_release(pool, free_layout, *layout);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_lay_out_terms(fs_pool *pool, const fs_terms *terms, fs_term_sets *sets,
                           fs_error *error)
{
    sets->count = terms->count;
    for (int t = 0; t < terms->count; t++) {
        sets->sets[t] = terms->terms[t].elements;
        FS_TRY(fs_lay_out_block(pool, terms->step->model, terms->terms[t].block, terms->width,
                                &sets->sets[t].layout, error));
    }
    return FS_OK;
}

// The entries are summed like a product, by kernels that give one of each row of a node's block.
fs_status fs_sum_diagonal_blocks(const fs_terms *terms, const fs_term_sets *sets, double *blocks,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t width = (size_t)terms->width,
                 nodes = (size_t)fs_model_node_count(terms->step->model);
    double *entries = FS_NEW(&scratch, double, width *nodes);
    FS_CHECK_MEMORY(&scratch, error);
    fs_term_sets summed = *sets;
    for (size_t step = 0; step < FS_MIN(width, 2); step++) {
        for (int t = 0; t < terms->count; t++)
            summed.sets[t].in_double =
                step == 0 ? terms->terms[t].diagonal : terms->terms[t].beside_diagonal;
        fs_elements_multiply(summed.count, summed.sets, NULL, entries);
#pragma omp parallel for
        for (size_t node = 0; node < nodes; node++)
            for (size_t i = 0; i < width; i++) {
                const size_t j = i + step < width ? i + step : 0;
                double *block = blocks + node * width * width;
                block[i * width + j] = block[j * width + i] = entries[node * width + i];
            }
    }
    return FS_OK;
}
