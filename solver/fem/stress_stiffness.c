// For each Gauss point an element has the symmetric matrix of
// weight * grad Lk . stress grad Ll, for k and l from 1 to 3. A linear element has their sum.
#include "solver/fem/stress_stiffness.h"

#include "base/simd.h"
#include "mesh/element/tetrahedron.h"
#include "solver/fem/element_stress.h"

enum { ENTRIES = 6 };
static const size_t ENTRY[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};

// The node between two corners, or the corner itself.
static const int BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

// From du/dLa to the forces that do work on it.
FS_SPECIALISED void point_forces(const double *matrix, const fs_slot slopes[4], fs_slot forces[4])
{
    FS_UNROLL
    for (int k = 0; k < 3; k++)
        forces[k + 1] = matrix[ENTRY[k][0] * FS_BATCH] * (slopes[1] - slopes[0]) +
                        matrix[ENTRY[k][1] * FS_BATCH] * (slopes[2] - slopes[0]) +
                        matrix[ENTRY[k][2] * FS_BATCH] * (slopes[3] - slopes[0]);
    forces[0] = -(forces[1] + forces[2] + forces[3]);
}

FS_SIMD_CLONES static void linear_forces(const double *data, int data_count,
                                         double values[][FS_BATCH][FS_SLOT],
                                         double results[][FS_BATCH][FS_SLOT])
{
    (void)data_count;
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        fs_slot u[4], forces[4];
        for (int a = 0; a < 4; a++)
            u[a] = *(fs_slot *)values[a][lane];
        point_forces(data + lane, u, forces);
        for (int a = 0; a < 4; a++)
            *(fs_slot *)results[a][lane] = forces[a];
    }
}

// With U(a, b) the value between corners a and b, du/dLa = 4 sum of Lb U(a, b) - U(a, a). At Gauss
// point q every Lb is FAR, and Lq is greater by NEARER.
FS_SPECIALISED void element_forces(const double *data, const fs_slot u[], fs_slot forces[])
{
    const double far = 4 * FS_GAUSS_FAR, nearer = 4 * (FS_GAUSS_NEAR - FS_GAUSS_FAR);
    fs_slot common[4], at_points[FS_GAUSS_POINTS][4], totals[4];
    FS_UNROLL
    for (int a = 0; a < 4; a++) {
        const int *row = BETWEEN[a];
        common[a] = far * (u[row[0]] + u[row[1]] + u[row[2]] + u[row[3]]) - u[a];
    }
    FS_UNROLL
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        fs_slot slopes[4];
        FS_UNROLL
        for (int a = 0; a < 4; a++)
            slopes[a] = common[a] + nearer * u[BETWEEN[a][q]];
        point_forces(data + (size_t)q * ENTRIES * FS_BATCH, slopes, at_points[q]);
    }
    FS_UNROLL
    for (int a = 0; a < 4; a++) {
        totals[a] = at_points[0][a] + at_points[1][a] + at_points[2][a] + at_points[3][a];
        forces[a] = (far - 1) * totals[a] + nearer * at_points[a][a];
    }
    FS_UNROLL
    for (int edge = 0; edge < 6; edge++) {
        const int a = FS_EDGE_CORNERS[edge][0], b = FS_EDGE_CORNERS[edge][1];
        forces[4 + edge] =
            far * (totals[a] + totals[b]) + nearer * (at_points[a][b] + at_points[b][a]);
    }
}

FS_SIMD_CLONES static void quadratic_forces(const double *data, int data_count,
                                            double values[][FS_BATCH][FS_SLOT],
                                            double results[][FS_BATCH][FS_SLOT])
{
    (void)data_count;
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        // Differences, so that a large translation leaves no rounding in the forces.
        fs_slot u[FS_MAX_ELEMENT_NODES], forces[FS_MAX_ELEMENT_NODES];
        FS_UNROLL
        for (int a = 0; a < FS_MAX_ELEMENT_NODES; a++)
            u[a] = *(fs_slot *)values[a][lane] - *(fs_slot *)values[0][lane];
        element_forces(data + lane, u, forces);
        FS_UNROLL
        for (int a = 0; a < FS_MAX_ELEMENT_NODES; a++)
            *(fs_slot *)results[a][lane] = forces[a];
    }
}

fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_element_matrix *matrix, fs_error *error)
{
    const bool is_linear = layout->model->mesh->nodes_per_element == 4;
    const int count = is_linear ? ENTRIES : ENTRIES * FS_GAUSS_POINTS;
    return fs_element_matrix_create(pool, layout, count, count,
                                    is_linear ? linear_forces : quadratic_forces, matrix, error);
}

static void add_element(const fs_model *model, fs_index element, double factor,
                        const fs_vector3 displacements[], double *numbers)
{
    const fs_mesh *mesh = model->mesh;
    fs_stress stresses[FS_GAUSS_POINTS];
    fs_gauss_point_stresses(model, displacements, element, stresses);
    for (size_t q = 0; q < FS_GAUSS_POINTS; q++) {
        const fs_element_map map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[q]);
        double *matrix = numbers + (mesh->nodes_per_element == 4 ? 0 : q * ENTRIES * FS_BATCH);
        for (int k = 0; k < 3; k++) {
            const fs_vector3 traction = fs_traction(&stresses[q], map.gradients[k + 1]);
            for (int l = 0; l <= k; l++)
                matrix[ENTRY[k][l] * FS_BATCH] +=
                    factor * map.volume / FS_GAUSS_POINTS * fs_dot(traction, map.gradients[l + 1]);
        }
    }
}

void fs_stress_stiffness_add(fs_element_matrix *matrix, double factor, const fs_model *model,
                             const fs_vector3 displacements[])
{
#pragma omp parallel for schedule(static, FS_ELEMENTS_PER_TURN)
    for (fs_index element = 0; element < model->mesh->element_count; element++)
        add_element(model, element, factor, displacements, fs_element_numbers(matrix, element));
}
