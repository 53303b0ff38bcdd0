#include "tests/unit/support/batches.h"

static void place_nodes(const fs_element_type *type, int shape, uint64_t *seed, fs_vector3 x[])
{
    const fs_vector3 *noise =
        (const fs_vector3 *)random_numbers(seed, 3 * (size_t)FS_MAX_NODES_PER_ELEMENT);
    for (int a = 0; a < type->node_count; a++) {
        const fs_vector3 c = type->coordinates[a];
        if (a < type->corner_count)
            x[a] = (fs_vector3){1.5 * c.x + 0.3 * c.y, c.y - 0.2 * c.z, 0.2 * c.x + 0.8 * c.z};
        else {
            const int *ends = type->edges[a - type->corner_count];
            x[a] = fs_scale(0.5, fs_add(x[ends[0]], x[ends[1]]));
        }
        if (shape >= (a < type->corner_count ? WARPED : CURVED))
            x[a] = fs_add_scaled(x[a], a < type->corner_count ? 0.12 : 0.02, noise[a]);
    }
}

fs_model *make_element_batch(const fs_element_type *type, int shape, fs_material materials[],
                             int material_count, int first, int count)
{
    uint64_t seed = 5;
    const int n = type->node_count;
    fs_mesh *mesh = FS_NEW(&test_pool, fs_mesh, 1);
    *mesh = (fs_mesh){.node_count = FS_BATCH * n,
                      .positions = FS_NEW(&test_pool, fs_vector3, FS_BATCH * n),
                      .element_count = FS_BATCH,
                      .element_type = type->id,
                      .nodes_per_element = n,
                      .element_nodes = FS_NEW(&test_pool, fs_index, FS_BATCH * n),
                      .block_count = 1,
                      .blocks = {{type, 0, FS_BATCH}},
                      .curved = FS_NEW(&test_pool, bool, FS_BATCH),
                      .neighbours = FS_NEW(&test_pool, fs_index[FS_MAX_SIDES], FS_BATCH)};
    fs_model *model = FS_NEW(&test_pool, fs_model, 1);
    *model = (fs_model){.mesh = mesh,
                        .volume = FS_BATCH,
                        .material_count = material_count,
                        .materials = materials,
                        .element_materials = FS_NEW(&test_pool, uint16_t, FS_BATCH)};
    memset(mesh->neighbours, -1, FS_BATCH * sizeof *mesh->neighbours);
    for (int e = 0; e < FS_BATCH; e++) {
        const int own = e / count % 2 == 0 ? shape : AFFINE;
        place_nodes(type, own, &seed, mesh->positions + (size_t)e * n);
        mesh->curved[e] =
            fs_is_tetrahedron(type) ? own == CURVED && fs_is_quadratic(type) : own != AFFINE;
        model->element_materials[e] = (uint16_t)(first + e % count);
        for (int a = 0; a < n; a++)
            mesh->element_nodes[e * n + a] = e * n + a;
    }
    return model;
}

double *apply_kernel(const fs_terms *terms, fs_double_kernel *kernel, const double *x)
{
    const fs_elements *elements = &terms->terms->elements;
    const int n = terms->terms->block.type->node_count, w = terms->width,
              count = elements->data_start[1];
    _Alignas(64) double values[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT] = {0},
                        results[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT];
    _Alignas(64) float rounded[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT] = {0},
                       rough[FS_MAX_NODES_PER_ELEMENT][FS_BATCH][FS_SLOT];
    float *data = FS_NEW(&test_pool, float, count *FS_BATCH);
    double *y = FS_NEW(&test_pool, double, FS_BATCH *n *w);
    for (int k = 0; k < count * FS_BATCH; k++)
        data[k] = (float)elements->data[k];
    for (int k = 0; k < FS_BATCH * n * w; k++)
        rounded[k / w % n][k / w / n][k % w] = (float)(values[k / w % n][k / w / n][k % w] = x[k]);
    if (kernel)
        kernel(elements->data, count, values, results);
    else
        elements->in_float(data, count, rounded, rough);
    for (int k = 0; k < FS_BATCH * n * w; k++)
        y[k] =
            (kernel ? results[k / w % n][k / w / n][k % w] : rough[k / w % n][k / w / n][k % w]) /
            terms->scale;
    return y;
}
