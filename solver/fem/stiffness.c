#include "solver/fem/stiffness.h"

#include "base/simd.h"
#include "shaders/shaders.h"
#include "solver/material/elasticity.h"

#define ANISOTROPIC false
#define real float
#define KERNEL_NAME linear_forces_in_float
#define PIECE_ROWS 4
#include "solver/fem/elastic_kernel.h"
#define KERNEL_NAME quadratic_forces_in_float
#define PIECE_ROWS 10
#include "solver/fem/elastic_kernel.h"
#undef real
#define real double
#define KERNEL_NAME linear_forces
#define PIECE_ROWS 4
#include "solver/fem/elastic_kernel.h"
#define KERNEL_NAME quadratic_forces
#define PIECE_ROWS 10
#include "solver/fem/elastic_kernel.h"
#undef real
#undef ANISOTROPIC

#define ANISOTROPIC true
#define real float
#define KERNEL_NAME anisotropic_linear_forces_in_float
#define PIECE_ROWS 4
#include "solver/fem/elastic_kernel.h"
#define KERNEL_NAME anisotropic_quadratic_forces_in_float
#define PIECE_ROWS 10
#include "solver/fem/elastic_kernel.h"
#undef real
#define real double
#define KERNEL_NAME anisotropic_linear_forces
#define PIECE_ROWS 4
#include "solver/fem/elastic_kernel.h"
#define KERNEL_NAME anisotropic_quadratic_forces
#define PIECE_ROWS 10
#include "solver/fem/elastic_kernel.h"
#undef real
#undef ANISOTROPIC

// In a model with an anisotropic material, each batch takes the kernel that its data ask for.
#define MIXED(name) (fs_data_have_moduli(data_count) ? anisotropic_##name : (name))
#define MIXED_KERNEL(name, real)                                                                   \
    static void mixed_##name(const real *data, int data_count, real values[][FS_BATCH][FS_SLOT],   \
                             real results[][FS_BATCH][FS_SLOT])                                    \
    {                                                                                              \
        MIXED(name)(data, data_count, values, results);                                            \
    }
#define MIXED_LANES_KERNEL(name)                                                                   \
    static void mixed_##name(const float *data, int data_count, float lanes[][FS_SLOT][FS_BATCH])  \
    {                                                                                              \
        MIXED(name)(data, data_count, lanes);                                                      \
    }
MIXED_KERNEL(linear_forces_in_float, float)
MIXED_KERNEL(quadratic_forces_in_float, float)
MIXED_KERNEL(linear_forces, double)
MIXED_KERNEL(quadratic_forces, double)
MIXED_LANES_KERNEL(linear_forces_in_float_in_lanes)
MIXED_LANES_KERNEL(quadratic_forces_in_float_in_lanes)

static bool is_linear(const fs_stiffness *stiffness)
{
    return stiffness->model->mesh->nodes_per_element == 4;
}

// Stiffness is about modulus times length.
static double choose_scale(const fs_model *model)
{
    double stiffest = 0;
    for (int m = 0; m < model->material_count; m++)
        stiffest = FS_MAX(stiffest, model->materials[m].young);
    return ldexp(1, -ilogb(stiffest * fs_mean_element_size(model)));
}

// Column j of Hooke's matrix is the stress of a unit engineering strain.
static void store_moduli(const fs_material *material, double mu, double *moduli)
{
    for (int j = 0; j < FS_STRESS_COMPONENTS; j++) {
        fs_strain strain = {0};
        strain.values[j] = j < 3 ? 1 : 0.5;
        const fs_stress stress = fs_stress_from_strain(material, &strain);
        for (int i = j; i < FS_STRESS_COMPONENTS; i++)
            moduli[(size_t)(i * (i + 1) / 2 + j) * FS_BATCH] = stress.values[i] / mu;
    }
}

void fs_add_anisotropic_block(const double *data, int count, fs_vector3 a, fs_vector3 b,
                              double block[9])
{
    static const int VOIGT[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
    const double *moduli = data + (size_t)(count - FS_MODULI) * FS_BATCH;
    FS_UNROLL
    for (int entry = 0; entry < 9; entry++) {
        double sum = 0; // of C(ik, jl) a(k) b(l)
        FS_UNROLL
        for (int term = 0; term < 9; term++) {
            const int ik = VOIGT[entry / 3][term / 3], jl = VOIGT[entry % 3][term % 3];
            const size_t row = (size_t)FS_MAX(ik, jl), column = (size_t)FS_MIN(ik, jl);
            sum += moduli[(row * (row + 1) / 2 + column) * FS_BATCH] *
                   (fs_component(a, term / 3) * fs_component(b, term % 3));
        }
        block[entry] += sum;
    }
}

static void store_element(const fs_stiffness *stiffness, fs_index element, int count, double *data)
{
    const fs_model *model = stiffness->model;
    const fs_material *material = &model->materials[model->element_materials[element]];
    const double mu = fs_lame_mu(material),
                 weight = is_linear(stiffness) ? 1 : 1.0 / FS_GAUSS_POINTS;
    data[0] = fs_lame_lambda(material) / mu;
    if (fs_data_have_moduli(count)) {
        count -= FS_MODULI;
        store_moduli(material, mu, data + (size_t)count * FS_BATCH);
    }
    for (int q = 0; q < count / 9; q++) {
        const fs_element_map map = fs_element_map_at(model->mesh, element, FS_GAUSS_COORDINATES[q]);
        const double factor = sqrt(stiffness->scale * mu * weight * map.volume);
        for (int k = 0; k < 9; k++)
            data[(size_t)(1 + 9 * q + k) * FS_BATCH] =
                factor * fs_component(map.gradients[1 + k / 3], k % 3);
    }
}

static void choose_kernels(fs_pool *pool, fs_stiffness *stiffness)
{
    static fs_double_kernel *const IN_DOUBLE[2][2] = {
        {quadratic_forces, linear_forces}, {mixed_quadratic_forces, mixed_linear_forces}};
    static fs_float_kernel *const IN_FLOAT[2][2] = {
        {quadratic_forces_in_float, linear_forces_in_float},
        {mixed_quadratic_forces_in_float, mixed_linear_forces_in_float}};
    const bool mixed = stiffness->has_anisotropy, linear = is_linear(stiffness);
    fs_pieces *elements = &stiffness->elements;
    elements->in_double = IN_DOUBLE[mixed][linear];
    elements->in_float = IN_FLOAT[mixed][linear];
    elements->in_lanes =
        linear ? mixed_linear_forces_in_float_in_lanes : mixed_quadratic_forces_in_float_in_lanes;
    elements->glsl = fs_format(pool, "#define ANISOTROPIC %s\n%s",
                               mixed ? "(data_count % 9 != 1)" : "false", fs_shader_elastic_forces);
}

fs_status fs_stiffness_create(fs_pool *pool, const fs_model *model, fs_stiffness *stiffness,
                              fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    *stiffness = (fs_stiffness){model, choose_scale(model)};
    for (int m = 0; m < model->material_count; m++)
        stiffness->has_anisotropy |= model->materials[m].anisotropy != NULL;
    choose_kernels(pool, stiffness);
    FS_TRY(fs_lay_out_elements(pool, mesh, fs_model_node_count(model), 3,
                               &stiffness->elements.layout, error));

    const fs_number_counts counts = {1 + 9, 1 + 9 * FS_GAUSS_POINTS,
                                     stiffness->has_anisotropy ? FS_MODULI : 0};
    double *data = fs_allocate_element_data(pool, model, counts, &stiffness->elements);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index e = 0; e < mesh->element_count; e++)
        store_element(stiffness, e, fs_element_data_count(&stiffness->elements, e),
                      data + fs_element_offset(&stiffness->elements, e));
    return FS_OK;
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

static void anisotropic_diagonal_entries(int node_count, bool shear, const double *data,
                                         int data_count, double results[][FS_BATCH][FS_SLOT])
{
    for (size_t lane = 0; lane < FS_BATCH; lane++)
        for (int a = 0; a < node_count; a++) {
            double block[9] = {0};
            for (int q = 0; q < (node_count == 4 ? 1 : FS_GAUSS_POINTS); q++) {
                const fs_element_map map = fs_weighted_gradients(data + lane, data_count, q);
                const fs_vector3 g =
                    fs_shape_gradient(node_count, a, FS_GAUSS_COORDINATES[q], &map);
                fs_add_anisotropic_block(data + lane, data_count, g, g, block);
            }
            for (int i = 0; i < FS_SLOT; i++)
                results[a][lane][i] = i < 3 ? block[3 * i + (i + shear) % 3] : 0;
        }
}

#define DIAGONAL_KERNEL(name, node_count, shear)                                                   \
    FS_SIMD_CLONES static void name(const double *data, int data_count,                            \
                                    double values[][FS_BATCH][FS_SLOT],                            \
                                    double results[][FS_BATCH][FS_SLOT])                           \
    {                                                                                              \
        (void)values;                                                                              \
        if (fs_data_have_moduli(data_count))                                                       \
            anisotropic_diagonal_entries(node_count, shear, data, data_count, results);            \
        else                                                                                       \
            diagonal_entries(node_count, shear, data, data_count, results);                        \
    }
DIAGONAL_KERNEL(linear_normal_entries, 4, false)
DIAGONAL_KERNEL(linear_shear_entries, 4, true)
DIAGONAL_KERNEL(quadratic_normal_entries, 10, false)
DIAGONAL_KERNEL(quadratic_shear_entries, 10, true)

fs_status fs_stiffness_diagonal(const fs_stiffness *stiffness, double *blocks, fs_error *error)
{
    const size_t node_count = (size_t)fs_model_node_count(stiffness->model);
    FS_SCRATCH(scratch);
    double *normal = FS_NEW(&scratch, double, 3 * node_count),
           *shear = FS_NEW(&scratch, double, 3 * node_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_pieces entries = stiffness->elements;
    entries.in_double = is_linear(stiffness) ? linear_normal_entries : quadratic_normal_entries;
    fs_pieces_multiply(&entries, NULL, normal);
    entries.in_double = is_linear(stiffness) ? linear_shear_entries : quadratic_shear_entries;
    fs_pieces_multiply(&entries, NULL, shear);
#pragma omp parallel for
    for (size_t node = 0; node < node_count; node++)
        for (size_t i = 0; i < 3; i++) {
            double *block = blocks + 9 * node;
            const size_t j = (i + 1) % 3;
            block[3 * i + i] = normal[3 * node + i];
            block[3 * i + j] = block[3 * j + i] = shear[3 * node + i];
        }
    return FS_OK;
}
