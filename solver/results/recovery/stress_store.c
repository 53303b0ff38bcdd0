#include "solver/results/recovery/stress_store.h"

#include <float.h>

static int width_of(const fs_element_block *block)
{
    return FS_STRESS_COMPONENTS * block->type->node_count;
}

fs_status fs_stress_store_create(fs_pool *pool, const fs_step *step,
                                 const fs_vector3 displacements[], fs_stress_store *store,
                                 fs_error *error)
{
    *store = (fs_stress_store){step, displacements};
    for (int b = 0; b < step->model->mesh->block_count; b++) {
        const fs_element_block *block = &step->model->mesh->blocks[b];
        if (fs_is_tetrahedron(block->type))
            continue;
        store->values[b] = FS_NEW(pool, float, (size_t)width_of(block) * (size_t)block->count);
        store->scales[b] = fs_allocate(pool, (size_t)block->count, sizeof **store->scales);
    }
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static int block_of(const fs_mesh *mesh, fs_index element)
{
    int b = 0;
    while (element >= mesh->blocks[b].first + mesh->blocks[b].count)
        b++;
    return b;
}

void fs_keep_stress(const fs_stress_store *store, fs_index element, const fs_element_stress *stress)
{
    const int b = block_of(store->step->model->mesh, element);
    if (!store->values[b])
        return;
    const fs_element_block *block = &store->step->model->mesh->blocks[b];
    const size_t width = (size_t)width_of(block), index = (size_t)(element - block->first);
    const double *values = (const double *)stress->at_nodes;
    double unit = DBL_MIN;
#pragma omp simd reduction(max : unit)
    for (size_t i = 0; i < width; i++)
        unit = FS_MAX(unit, fabs(values[i]));
    const double inverse = 1 / unit;
    float *kept = store->values[b] + width * index;
    for (size_t i = 0; i < width; i++)
        kept[i] = (float)(inverse * values[i]);
    store->scales[b][index].unit = unit;
    store->scales[b][index].volume = stress->volume;
}

void fs_recall_stress(const fs_stress_store *store, fs_index element, fs_element_stress *stress)
{
    const int b = block_of(store->step->model->mesh, element);
    if (!store->values[b]) {
        fs_element_stress_of(store->step, store->displacements, element, stress);
        return;
    }
    const fs_element_block *block = &store->step->model->mesh->blocks[b];
    const size_t width = (size_t)width_of(block), index = (size_t)(element - block->first);
    const float *kept = store->values[b] + width * index;
    const double unit = store->scales[b][index].unit;
    double *values = (double *)stress->at_nodes;
    for (size_t i = 0; i < width; i++)
        values[i] = unit * (double)kept[i];
    stress->volume = store->scales[b][index].volume;
}
