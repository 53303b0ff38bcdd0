#include "solver/fem/tetrahedron_matrices.h"

#include "mesh/element/tetrahedron.h"

static const int OPPOSITE_EDGES[6] = {5, 3, 4, 1, 2, 0};

// The entries of a straight element's matrix, over its mass.
typedef struct {
    double corner, two_corners;
    double corner_on_edge, corner_off_edge;
    double edge, meeting_edges, opposite_edges;
} mass_pattern;

// At a Gauss point, a corner's shape function is 0.1 or -0.1, and an edge's is one of these.
#define NEAR_EDGE (4 * FS_GAUSS_NEAR * FS_GAUSS_FAR)
#define FAR_EDGE (4 * FS_GAUSS_FAR * FS_GAUSS_FAR)

static const mass_pattern EXACT_LINEAR = {2.0 / 20, 1.0 / 20},
                          SAMPLED_LINEAR = {1.0 / 16, 1.0 / 16};
static const mass_pattern EXACT_QUADRATIC = {6.0 / 420,  1.0 / 420,  -4.0 / 420, -6.0 / 420,
                                             32.0 / 420, 16.0 / 420, 8.0 / 420};
static const mass_pattern SAMPLED_QUADRATIC = {0.01,
                                               0,
                                               -FAR_EDGE / 20,
                                               -NEAR_EDGE / 20,
                                               0.08 - NEAR_EDGE *FAR_EDGE,
                                               0.04,
                                               NEAR_EDGE *FAR_EDGE};

FS_SPECIALISED void straight_inertia(int count, mass_pattern m, double mass, const fs_slot u[],
                                     fs_slot forces[])
{
    const fs_slot corners = u[0] + u[1] + u[2] + u[3];
    fs_slot edges = {0};
    FS_UNROLL
    for (int a = 4; a < count; a++)
        edges += u[a];
    FS_UNROLL
    for (int a = 0; a < 4; a++)
        forces[a] = (m.corner - m.two_corners) * u[a] +
                    (m.two_corners * corners + m.corner_off_edge * edges);
    FS_UNROLL
    for (int edge = 0; edge < count - 4; edge++) {
        const int a = FS_EDGE_CORNERS[edge][0], b = FS_EDGE_CORNERS[edge][1];
        const double touching = m.corner_on_edge - m.corner_off_edge;
        forces[a] += touching * u[4 + edge];
        forces[b] += touching * u[4 + edge];
        forces[4 + edge] = (m.meeting_edges * edges + m.corner_off_edge * corners) +
                           touching * (u[a] + u[b]) + (m.edge - m.meeting_edges) * u[4 + edge] +
                           (m.opposite_edges - m.meeting_edges) * u[4 + OPPOSITE_EDGES[edge]];
    }
    FS_UNROLL
    for (int a = 0; a < count; a++)
        forces[a] *= mass;
}

FS_SPECIALISED void batch_inertia(int count, mass_pattern pattern, const double *data,
                                  int data_count, double values[][FS_BATCH][FS_SLOT],
                                  double results[][FS_BATCH][FS_SLOT])
{
    if (data_count > 1) {
        fs_multiply_triangles(count, data, NULL, false, values, results);
        return;
    }
    for (size_t lane = 0; lane < FS_BATCH; lane++) {
        fs_slot u[FS_MAX_ELEMENT_NODES], forces[FS_MAX_ELEMENT_NODES];
        FS_UNROLL
        for (int a = 0; a < count; a++)
            u[a] = *(fs_slot *)values[a][lane];
        straight_inertia(count, pattern, data[lane], u, forces);
        FS_UNROLL
        for (int a = 0; a < count; a++)
            *(fs_slot *)results[a][lane] = forces[a];
    }
}

#define MASS_KERNEL(name, count, pattern)                                                          \
    FS_SIMD_CLONES static void name(const double *data, int data_count,                            \
                                    double values[][FS_BATCH][FS_SLOT],                            \
                                    double results[][FS_BATCH][FS_SLOT])                           \
    {                                                                                              \
        batch_inertia(count, pattern, data, data_count, values, results);                          \
    }
MASS_KERNEL(exact_linear, 4, EXACT_LINEAR)
MASS_KERNEL(sampled_linear, 4, SAMPLED_LINEAR)
MASS_KERNEL(exact_quadratic, FS_MAX_ELEMENT_NODES, EXACT_QUADRATIC)
MASS_KERNEL(sampled_quadratic, FS_MAX_ELEMENT_NODES, SAMPLED_QUADRATIC)

fs_double_kernel *fs_tetrahedron_mass_kernel(const fs_element_type *type, bool is_sampled)
{
    static fs_double_kernel *const KERNELS[2][2] = {{exact_linear, exact_quadratic},
                                                    {sampled_linear, sampled_quadratic}};
    return KERNELS[is_sampled][fs_is_quadratic(type)];
}

// For each Gauss point an element has the symmetric matrix of
// weight * grad Lk . stress grad Ll, for k and l from 1 to 3. A linear element has their sum.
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

fs_matrix_storage fs_tetrahedron_stress_storage(const fs_element_type *type)
{
    const int count = fs_is_quadratic(type) ? ENTRIES * FS_GAUSS_POINTS : ENTRIES;
    return (fs_matrix_storage){count, count,
                               fs_is_quadratic(type) ? quadratic_forces : linear_forces};
}

void fs_add_tetrahedron_stress(const fs_gauss_gradients *at, const fs_stress stresses[],
                               double factor, double *numbers)
{
    for (size_t q = 0; q < FS_GAUSS_POINTS; q++) {
        double *matrix = numbers + (fs_is_quadratic(at->table->type) ? q * ENTRIES * FS_BATCH : 0);
        fs_vector3 gradients[3];
        for (int k = 0; k < 3; k++) {
            const fs_four *row = at->inverse[0][k];
            gradients[k] = (fs_vector3){row[0][q], row[1][q], row[2][q]};
            const fs_vector3 traction = fs_traction(&stresses[q], gradients[k]);
            for (int l = 0; l <= k; l++)
                matrix[ENTRY[k][l] * FS_BATCH] +=
                    factor * at->volumes[0][q] * fs_dot(traction, gradients[l]);
        }
    }
}
