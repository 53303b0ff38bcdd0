#include "solver/fem/handover.h"

void fs_take_share(const fs_model *whole, fs_rank rank, fs_model_share *own)
{
    const fs_mesh *mesh = whole->mesh;
    const fs_element_run run = fs_elements_of_share(rank, mesh->element_count);
    own->mesh = (fs_mesh){.node_count = mesh->node_count,
                          .positions = mesh->positions,
                          .element_count = run.count,
                          .element_type = mesh->element_type,
                          .nodes_per_element = mesh->nodes_per_element,
                          .element_nodes =
                              mesh->element_nodes + (size_t)run.first * mesh->nodes_per_element,
                          .corner_count = mesh->corner_count,
                          .edge_ends = mesh->edge_ends,
                          .curved = mesh->curved + run.first,
                          .lower = mesh->lower,
                          .upper = mesh->upper};
    own->model = *whole;
    own->model.whole = whole;
    own->model.mesh = &own->mesh;
    own->model.element_materials += run.first;
    if (!fs_is_last_rank(rank))
        own->model.springs = (fs_block_matrix){0};
}

static void free_layout(void *layout)
{
    fs_piece_layout_free(layout);
}

fs_status fs_lay_out_elements(fs_pool *pool, const fs_mesh *mesh, fs_index node_count,
                              int unknowns_per_node, fs_piece_layout **layout, fs_error *error)
{
    FS_TRY(fs_piece_layout_new(mesh->element_count, mesh->nodes_per_element, mesh->element_nodes,
                               node_count, unknowns_per_node, layout, error));
    fs_on_release(pool, free_layout, *layout);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

double *fs_allocate_element_data(fs_pool *pool, const fs_model *model, fs_number_counts counts,
                                 fs_pieces *pieces)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index batches = (mesh->element_count + FS_BATCH - 1) / FS_BATCH;
    fs_index *start = FS_NEW(pool, fs_index, batches + 1);
    if (!start)
        return NULL;
    for (fs_index batch = 0; batch < batches; batch++) {
        bool curved = false, anisotropic = false;
        for (fs_index e = batch * FS_BATCH; e < FS_MIN(mesh->element_count, (batch + 1) * FS_BATCH);
             e++) {
            curved |= mesh->curved[e];
            anisotropic |=
                counts.moduli > 0 && model->materials[model->element_materials[e]].anisotropy;
        }
        start[batch + 1] = start[batch] + (curved ? counts.curved : counts.straight) +
                           (anisotropic ? counts.moduli : 0);
    }
    double *data = FS_NEW(pool, double, (size_t)start[batches] * FS_BATCH);
    pieces->data_start = start;
    pieces->data = data;
    return data;
}

fs_blocks fs_blocks_of(const fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    if (!matrix->values)
        return (fs_blocks){0};
    return (fs_blocks){
        {pattern->count, matrix->column_count, pattern->start, pattern->items, matrix->values},
        matrix->height};
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

void fs_assemble_in(fs_pool *pool, fs_assembly *assembly)
{
    assembly->release = release_pool;
    assembly->memory = pool;
}
