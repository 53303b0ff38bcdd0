#include "solver/fem/stress_stiffness.h"

#include "solver/fem/element_stress.h"
#include "solver/fem/gather.h"
#include "solver/fem/tetrahedron_matrices.h"

// Differences, so that a large translation leaves no rounding in the forces.
static void triangle_forces(const double *data, int data_count, double values[][FS_BATCH][FS_SLOT],
                            double results[][FS_BATCH][FS_SLOT])
{
    fs_multiply_triangles((int)sqrt(2 * data_count), data, NULL, true, values, results);
}

static fs_matrix_storage storage_of(const fs_element_layout *layout, const fs_element_type *type)
{
    (void)layout;
    const int size = fs_triangle_size(type->node_count);
    return fs_is_tetrahedron(type) ? fs_tetrahedron_stress_storage(type)
                                   : (fs_matrix_storage){size, size, triangle_forces};
}

fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_stress_stiffness *stiffness, fs_error *error)
{
    const fs_model *model = layout->step->model;
    const fs_mesh *mesh = model->mesh;
    *stiffness = (fs_stress_stiffness){.model = model};
    bool has_rubber = false;
    for (int i = 0; i < model->material_count; i++)
        has_rubber |= fs_is_rubber(&model->materials[i]);
    for (int i = 0; i < mesh->block_count && has_rubber; i++)
        stiffness->point_count = FS_MAX(stiffness->point_count,
                                        FS_GROUP * fs_gauss_table_of(mesh->blocks[i].type)->groups);
    if (has_rubber)
        stiffness->rubber_mean_stress =
            FS_NEW(pool, double, (size_t)stiffness->point_count * mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    return fs_element_matrix_create(pool, layout, storage_of, &stiffness->matrix, error);
}

// NULL unless the element is of rubber.
static double *mean_stress_in(const fs_stress_stiffness *stiffness, fs_index element)
{
    const fs_model *model = stiffness->model;
    return fs_is_rubber(&model->materials[model->element_materials[element]])
               ? stiffness->rubber_mean_stress + (size_t)stiffness->point_count * element
               : NULL;
}

FS_SIMD_CLONES static void add_triangle(const fs_gauss_gradients *at, const fs_stress stresses[],
                                        double factor, double *entry)
{
    fs_four weighted[FS_MAX_GROUPS][FS_STRESS_COMPONENTS];
    fs_weigh_stresses(at, stresses, weighted);
    for (int a = 0; a < at->count; a++) {
        fs_four tractions[FS_MAX_GROUPS][3] = {0};
        for (int g = 0; g < at->table->groups; g++) {
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                tractions[g][k / 3] +=
                    weighted[g][FS_VOIGT[k / 3][k % 3]] * at->gradients[a][g][k % 3];
        }
        for (int b = 0; b <= a; b++, entry += FS_BATCH) {
            fs_four sum = {0};
            for (int g = 0; g < at->table->groups; g++) {
                const fs_four *t = tractions[g], *gradient = at->gradients[b][g];
                sum += t[0] * gradient[0] + t[1] * gradient[1] + t[2] * gradient[2];
            }
            *entry += factor * FS_SUM_OF_FOUR(sum);
        }
    }
}

void fs_stress_stiffness_add(fs_stress_stiffness *stiffness, double factor, const fs_step *step,
                             const fs_vector3 displacements[])
{
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index element = 0; element < step->model->mesh->element_count; element++) {
        fs_solid_element solid;
        fs_solid_state state;
        fs_sample_solid(step, displacements, element, &solid, &state);
        int count = 0;
        (fs_is_tetrahedron(solid.at.table->type) ? fs_add_tetrahedron_stress : add_triangle)(
            &solid.at, state.stresses, factor,
            fs_element_numbers(&stiffness->matrix, element, &count));
        double *mean = mean_stress_in(stiffness, element);
        for (int q = 0; mean && q < solid.at.table->count; q++) {
            const double *normal = state.stresses[q].values;
            mean[q] +=
                factor * FS_AT_POINT(solid.at.volumes, q) * (normal[0] + normal[1] + normal[2]) / 3;
        }
    }
}

void fs_stress_stiffness_scale(fs_stress_stiffness *stiffness, fs_index element, double factor)
{
    int count = 0;
    double *numbers = fs_element_numbers(&stiffness->matrix, element, &count),
           *mean = mean_stress_in(stiffness, element);
    for (size_t k = 0; k < (size_t)count; k++)
        numbers[k * FS_BATCH] *= factor;
    for (int q = 0; mean && q < stiffness->point_count; q++)
        mean[q] *= factor;
}

typedef struct {
    const fs_stress_stiffness *stiffness;
    const fs_vector3 *motion;
} moved_rubber;

// The forces of the stress p (tr H I - H - H'), for the motion's gradient H.
FS_SIMD_CLONES static bool rubber_forces(const void *context, fs_index element, fs_vector3 forces[])
{
    const moved_rubber *moved = context;
    const fs_four *mean = (const fs_four *)mean_stress_in(moved->stiffness, element);
    if (!mean)
        return false;
    const fs_mesh *mesh = moved->stiffness->model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_gauss_gradients at;
    fs_find_gauss_gradients(mesh, element, &at);
    for (int g = 0; g < at.table->groups; g++) {
        fs_four h[9], stress[9];
        fs_clear_fours(9, h);
        for (int a = 1; a < at.count; a++) {
            const fs_vector3 u = fs_subtract(moved->motion[nodes[a]], moved->motion[nodes[0]]);
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                h[k] += fs_component(u, k / 3) * at.gradients[a][g][k % 3];
        }
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            stress[k] = mean[g] *
                        ((double)(k % 4 == 0) * (h[0] + h[4] + h[8]) - h[k] - h[k % 3 * 3 + k / 3]);
        for (int a = 0; a < at.count; a++) {
            fs_four force[3];
            fs_clear_fours(3, force);
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                force[k / 3] += stress[k] * at.gradients[a][g][k % 3];
            forces[a] =
                fs_add(forces[a], (fs_vector3){FS_SUM_OF_FOUR(force[0]), FS_SUM_OF_FOUR(force[1]),
                                               FS_SUM_OF_FOUR(force[2])});
        }
    }
    return true;
}

void fs_stress_stiffness_multiply(const fs_stress_stiffness *stiffness, const double *x, double *y)
{
    fs_element_matrix_multiply(&stiffness->matrix, x, y);
    if (stiffness->rubber_mean_stress)
        fs_gather_element_forces(stiffness->model->mesh, rubber_forces,
                                 &(moved_rubber){stiffness, (const fs_vector3 *)x},
                                 (fs_vector3 *)y);
}
