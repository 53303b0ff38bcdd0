#include "solver/fem/stress_stiffness.h"

#include "solver/fem/element_stress.h"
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
                                     fs_element_matrix *matrix, fs_error *error)
{
    return fs_element_matrix_create(pool, layout, storage_of, matrix, error);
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

void fs_stress_stiffness_add(fs_element_matrix *matrix, double factor, const fs_step *step,
                             const fs_vector3 displacements[])
{
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index element = 0; element < step->model->mesh->element_count; element++) {
        fs_solid_element solid;
        fs_solid_state state;
        fs_sample_solid(step, displacements, element, &solid, &state);
        int count = 0;
        (fs_is_tetrahedron(solid.at.table->type) ? fs_add_tetrahedron_stress : add_triangle)(
            &solid.at, state.stresses, factor, fs_element_numbers(matrix, element, &count));
    }
}
