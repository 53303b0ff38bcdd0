#include "solver/constraints/mortar/projection.h"

#include "base/simd.h"
#include "mesh/measure.h"
#include "solver/constraints/mortar/segment_rule.h"

// M moves this far towards D, which has the same row sums, so that a sliver's stays definite.
static const double LUMPING = 1e-13;

// With every beta 1, these are the shape functions. Places beyond the nodes are zero.
FS_SPECIALISED void evaluate_basis(int corner_count, int node_count, const double betas[],
                                   const double point[], double values[FS_MAX_FACE_NODES])
{
    FS_UNROLL
    for (int a = 0; a < FS_MAX_FACE_NODES; a++)
        values[a] = a < corner_count ? point[a] : 0;
    FS_UNROLL
    for (int edge = 0; edge < FS_MAX_FACE_CORNERS; edge++) {
        if (corner_count + edge >= node_count)
            break;
        const double value = betas[edge] * fs_edge_function(corner_count, edge, point);
        values[corner_count + edge] = value;
        values[edge] -= value / 2;
        values[fs_next_corner(corner_count, edge)] -= value / 2;
    }
}

// For each point in turn.
typedef double basis_table[FS_MAX_SEGMENT_POINTS][FS_MAX_FACE_NODES];

// block += sum of area * left right'
FS_SPECIALISED void add_products(int rows, int count, const fs_segment_point points[],
                                 basis_table left, basis_table right, fs_mortar_block *block)
{
    for (int a = 0; a < rows; a++) {
        double sums[FS_MAX_FACE_NODES] = {0};
        for (int q = 0; q < count; q++) {
            const double factor = points[q].area * left[q][a];
#pragma omp simd
            for (int b = 0; b < FS_MAX_FACE_NODES; b++)
                sums[b] += factor * right[q][b];
        }
        for (int b = 0; b < FS_MAX_FACE_NODES; b++)
            block->values[a][b] += sums[b];
    }
}

FS_SPECIALISED void evaluate_on_face(const fs_tie_face *face, const double betas[],
                                     const double point[], double values[FS_MAX_FACE_NODES])
{
    if (face->node_count == 6) // the commonest, unrolled
        evaluate_basis(3, 6, betas, point, values);
    else
        evaluate_basis(face->corner_count, face->node_count, betas, point, values);
}

FS_SIMD_CLONES static void add_triangle(const fs_mesh *mesh, const fs_overlap *overlap,
                                        const fs_segment *segment, int last, const double betas[],
                                        fs_mortar_block *mass, fs_mortar_block *mixed)
{
    static const double ONES[FS_MAX_FACE_CORNERS] = {1, 1, 1, 1};
    const fs_tie_face *face = overlap->dependent;
    fs_segment_point points[FS_MAX_SEGMENT_POINTS];
    basis_table own, shapes;
    const int count = fs_segment_rule(overlap, segment, last, points);
    for (int q = 0; q < count; q++) {
        fs_segment_point *point = &points[q];
        if (face->curved || face->warped)
            point->area =
                point->shares[0] * fs_length(fs_face_normal(mesh, face->face, point->at.dependent));
        evaluate_on_face(face, betas, point->at.dependent, own[q]);
        evaluate_on_face(overlap->master, ONES, point->at.master, shapes[q]);
    }
    add_products(face->node_count, count, points, own, own, mass);
    add_products(face->node_count, count, points, own, shapes, mixed);
}

// M = L U in place, keeping the reciprocals of the pivots.
static void factorise(int count, fs_mortar_block *mass)
{
    double(*m)[FS_MAX_FACE_NODES] = mass->values;
    for (int k = 0; k < count; k++) {
        m[k][k] = m[k][k] > 0 ? 1 / m[k][k] : 0;
        for (int a = k + 1; a < count; a++) {
            m[a][k] *= m[k][k];
            for (int b = k + 1; b < count; b++)
                m[a][b] -= m[a][k] * m[k][b];
        }
    }
}

// block = D M^-1 block
static void make_dual(int count, const fs_mortar_block *factors, const double covered[],
                      fs_mortar_block *block)
{
    double(*rows)[FS_MAX_FACE_NODES] = block->values;
    for (int a = 1; a < count; a++)
        for (int k = 0; k < a; k++)
            for (int b = 0; b < FS_MAX_FACE_NODES; b++)
                rows[a][b] -= factors->values[a][k] * rows[k][b];
    for (int a = count - 1; a >= 0; a--) {
        for (int k = a + 1; k < count; k++)
            for (int b = 0; b < FS_MAX_FACE_NODES; b++)
                rows[a][b] -= factors->values[a][k] * rows[k][b];
        for (int b = 0; b < FS_MAX_FACE_NODES; b++)
            rows[a][b] *= factors->values[a][a];
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < FS_MAX_FACE_NODES; b++)
            rows[a][b] *= covered[a];
}

void fs_project_face(const fs_mesh *mesh, const fs_overlap overlaps[], fs_index count,
                     const double betas[], double covered[], fs_mortar_block blocks[])
{
    const fs_tie_face *face = overlaps[0].dependent;
    fs_mortar_block mass = {0};
    for (fs_index i = 0; i < count; i++) {
        fs_segments segments;
        fs_clip_faces(mesh, face, overlaps[i].master, &segments);
        for (int s = 0; s < segments.count; s++)
            for (int last = 2; last < segments.items[s].count; last++)
                add_triangle(mesh, &overlaps[i], &segments.items[s], last, betas, &mass,
                             &blocks[i]);
    }
    for (int a = 0; a < face->node_count; a++) {
        covered[a] = 0;
        for (int b = 0; b < face->node_count; b++) {
            covered[a] += mass.values[a][b];
            mass.values[a][b] *= 1 - LUMPING;
        }
        mass.values[a][a] += LUMPING * covered[a];
    }
    factorise(face->node_count, &mass);
    for (fs_index i = 0; i < count; i++)
        make_dual(face->node_count, &mass, covered, &blocks[i]);
}
