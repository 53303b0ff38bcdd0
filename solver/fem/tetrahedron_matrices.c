#include "solver/fem/tetrahedron_matrices.h"

#include "base/simd.h"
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
        fs_multiply_triangles(count, data, NULL, values, results);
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
