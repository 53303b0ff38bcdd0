#include "solver/system/stiffness.h"

#include "base/simd.h"
#include "shaders/shaders.h"

#define real float
#define KERNEL_NAME linear_forces_in_float
#define PIECE_ROWS 4
#include "solver/system/elastic_kernel.h"
#define KERNEL_NAME quadratic_forces_in_float
#define PIECE_ROWS 10
#include "solver/system/elastic_kernel.h"
#undef real
#define real double
#define KERNEL_NAME linear_forces
#define PIECE_ROWS 4
#include "solver/system/elastic_kernel.h"
#define KERNEL_NAME quadratic_forces
#define PIECE_ROWS 10
#include "solver/system/elastic_kernel.h"
#undef real

static bool is_linear(const fs_stiffness *stiffness)
{
    return stiffness->elements.rows.length == 4;
}

// Stiffness is about modulus times length.
static double choose_scale(const fs_model *model)
{
    double stiffest = 0;
    for (int m = 0; m < model->material_count; m++)
        stiffest = FS_MAX(stiffest, model->materials[m].young);
    return ldexp(1, -ilogb(stiffest * cbrt(model->volume / model->mesh->element_count)));
}

static void store_element(const fs_stiffness *stiffness, fs_index element, int point_count,
                          double *data)
{
    const fs_model *model = stiffness->model;
    const fs_material *material = &model->materials[model->element_materials[element]];
    const double mu = fs_lame_mu(material),
                 weight = is_linear(stiffness) ? 1 : 1.0 / FS_GAUSS_POINTS;
    data[0] = fs_lame_lambda(material) / mu;
    for (int q = 0; q < point_count; q++) {
        const fs_element_map map = fs_element_map_at(model->mesh, element, FS_GAUSS_COORDINATES[q]);
        const double factor = sqrt(stiffness->scale * mu * weight * map.volume);
        for (int k = 0; k < 9; k++)
            data[(size_t)(1 + 9 * q + k) * FS_BATCH] =
                factor * fs_component(map.gradients[1 + k / 3], k % 3);
    }
}

fs_status fs_stiffness_create(fs_pool *pool, const fs_model *model, fs_stiffness *stiffness,
                              fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    *stiffness = (fs_stiffness){
        model,
        choose_scale(model),
        {{mesh->element_count, .items = mesh->element_nodes, .length = mesh->nodes_per_element},
         fs_model_node_count(model),
         3}};
    fs_pieces *elements = &stiffness->elements;
    const fs_index batches = fs_pieces_batch_count(elements);
    fs_index *start = elements->data_start = FS_NEW(pool, fs_index, batches + 1);
    FS_TRY(fs_pieces_assign_slots(pool, elements, error));

    for (fs_index batch = 0; batch < batches; batch++) {
        bool curved = false;
        for (fs_index e = batch * FS_BATCH; e < FS_MIN(mesh->element_count, (batch + 1) * FS_BATCH);
             e++)
            curved |= mesh->curved[e];
        start[batch + 1] = start[batch] + 1 + 9 * (curved ? FS_GAUSS_POINTS : 1);
    }
    stiffness->data = FS_NEW(pool, double, (size_t)start[batches] * FS_BATCH);
    stiffness->slots = FS_NEW(pool, double, fs_slot_numbers(elements));
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index batch = 0; batch < batches; batch++)
        for (fs_index e = batch * FS_BATCH; e < FS_MIN(mesh->element_count, (batch + 1) * FS_BATCH);
             e++)
            store_element(stiffness, e, (start[batch + 1] - start[batch]) / 9,
                          stiffness->data + (size_t)start[batch] * FS_BATCH + e % FS_BATCH);
    return FS_OK;
}

void fs_stiffness_multiply(const fs_stiffness *stiffness, const double *displacements,
                           double *forces)
{
    fs_pieces_multiply(&stiffness->elements,
                       is_linear(stiffness) ? linear_forces : quadratic_forces, stiffness->data,
                       displacements, stiffness->slots, forces);
}

fs_status fs_stiffness_in_float(fs_pool *pool, const fs_stiffness *stiffness, fs_matrix *matrix,
                                fs_error *error)
{
    const fs_piece_kernel kernel = {is_linear(stiffness) ? linear_forces_in_float
                                                         : quadratic_forces_in_float,
                                    fs_shader_elastic_forces, "shaders/elastic_forces.glsl"};
    return fs_matrix_from_pieces(pool, &stiffness->elements, stiffness->data, kernel, matrix,
                                 error);
}

// The diagonal blocks are summed like a product: a kernel gives three of each node's six entries.
// Those of one Gauss point are (lambda / mu + 1) g g' + (g . g) I.
FS_SPECIALISED void diagonal_entries(int node_count, bool shear, const double *restrict data,
                                     int data_count, double results[restrict][FS_BATCH][FS_SLOT])
{
    const int points = node_count == 4 ? 1 : FS_GAUSS_POINTS;
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        fs_vector3 sums[FS_MAX_ELEMENT_NODES];
        FS_UNROLL
        for (int q = 0; q < points; q++) {
            const fs_element_map map = fs_weighted_gradients(data + lane, data_count, q);
            FS_UNROLL
            for (int a = 0; a < node_count; a++) {
                const fs_vector3 g =
                    fs_shape_gradient(node_count, a, FS_GAUSS_COORDINATES[q], &map);
                const fs_vector3 term = shear ? (fs_vector3){g.x * g.y, g.y * g.z, g.z * g.x}
                                              : (fs_vector3){g.x * g.x, g.y * g.y, g.z * g.z};
                sums[a] = q == 0 ? term : fs_add(sums[a], term);
            }
        }
        FS_UNROLL
        for (int a = 0; a < node_count; a++) {
            const double isotropic = shear ? 0 : sums[a].x + sums[a].y + sums[a].z,
                         factor = data[lane] + 1;
            results[a][lane][0] = factor * sums[a].x + isotropic;
            results[a][lane][1] = factor * sums[a].y + isotropic;
            results[a][lane][2] = factor * sums[a].z + isotropic;
            results[a][lane][3] = 0;
        }
    }
}

#define DIAGONAL_KERNEL(name, node_count, shear)                                                   \
    FS_SIMD_CLONES static void name(const double *data, int data_count,                            \
                                    double values[][FS_BATCH][FS_SLOT],                            \
                                    double results[][FS_BATCH][FS_SLOT])                           \
    {                                                                                              \
        (void)values;                                                                              \
        diagonal_entries(node_count, shear, data, data_count, results);                            \
    }
DIAGONAL_KERNEL(linear_normal_entries, 4, false)
DIAGONAL_KERNEL(linear_shear_entries, 4, true)
DIAGONAL_KERNEL(quadratic_normal_entries, 10, false)
DIAGONAL_KERNEL(quadratic_shear_entries, 10, true)

fs_status fs_stiffness_diagonal(fs_pool *pool, const fs_stiffness *stiffness, double **blocks,
                                fs_error *error)
{
    const size_t node_count = (size_t)stiffness->elements.row_count;
    FS_SCRATCH(scratch);
    double *normal = FS_NEW(&scratch, double, 3 * node_count),
           *shear = FS_NEW(&scratch, double, 3 * node_count);
    double *diagonal = *blocks = FS_NEW(pool, double, 9 * node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    const bool linear = is_linear(stiffness);
    fs_pieces_multiply(&stiffness->elements,
                       linear ? linear_normal_entries : quadratic_normal_entries, stiffness->data,
                       NULL, stiffness->slots, normal);
    fs_pieces_multiply(&stiffness->elements,
                       linear ? linear_shear_entries : quadratic_shear_entries, stiffness->data,
                       NULL, stiffness->slots, shear);
#pragma omp parallel for
    for (size_t node = 0; node < node_count; node++)
        for (size_t i = 0; i < 3; i++) {
            double *block = diagonal + 9 * node;
            const size_t j = (i + 1) % 3;
            block[3 * i + i] = normal[3 * node + i];
            block[3 * i + j] = block[3 * j + i] = shear[3 * node + i];
        }
    return FS_OK;
}
