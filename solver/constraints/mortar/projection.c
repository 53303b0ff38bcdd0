#include "solver/constraints/mortar/projection.h"

#include "base/simd.h"
#include "mesh/measure.h"

// M moves this far towards D, which has the same row sums, so that a sliver's stays definite.
static const double LUMPING = 1e-13;

// The symmetric rule of six points on a triangle, exact to degree 4.
static const double RULE_COORDINATES[2] = {0.44594849091596489, 0.091576213509770743};
static const double RULE_WEIGHTS[2] = {0.22338158967801147, 0.10995174365532187};

FS_SPECIALISED void add_point(int count, const fs_shared_point *point, double weight,
                              fs_mortar_block *restrict mass, fs_mortar_block *restrict mixed)
{
    const double *l = point->dependent, *m = point->master;
    double bernstein[6], shapes[6];
    FS_UNROLL
    for (int a = 0; a < 3; a++) {
        bernstein[a] = count == 3 ? l[a] : l[a] * l[a];
        bernstein[3 + a] = 2 * l[a] * l[(a + 1) % 3];
        shapes[a] = count == 3 ? m[a] : m[a] * (2 * m[a] - 1);
        shapes[3 + a] = 4 * m[a] * m[(a + 1) % 3];
    }
    FS_UNROLL
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            mass->values[a][b] += weight * bernstein[a] * bernstein[b];
            mixed->values[a][b] += weight * bernstein[a] * shapes[b];
        }
}

FS_SIMD_CLONES static void add_triangle(const fs_mesh *mesh, const fs_tie_face *face,
                                        const fs_segment *segment, int last, fs_mortar_block *mass,
                                        fs_mortar_block *mixed)
{
    const fs_shared_point *corners[3] = {&segment->vertices[0], &segment->vertices[last - 1],
                                         &segment->vertices[last]};
    const double share = fs_segment_share(segment, last);
    for (int q = 0; q < 6; q++) {
        const double c = RULE_COORDINATES[q / 3];
        const fs_shared_point *near = corners[q % 3], *left = corners[(q + 1) % 3],
                              *right = corners[(q + 2) % 3];
        fs_shared_point point;
        for (int i = 0; i < 3; i++) {
            point.dependent[i] =
                (1 - 2 * c) * near->dependent[i] + c * (left->dependent[i] + right->dependent[i]);
            point.master[i] =
                (1 - 2 * c) * near->master[i] + c * (left->master[i] + right->master[i]);
        }
        const double area = face->curved
                                ? fs_length(fs_face_normal(mesh, face->face, point.dependent))
                                : face->area;
        if (face->node_count == 3)
            add_point(3, &point, RULE_WEIGHTS[q / 3] * share * area, mass, mixed);
        else
            add_point(6, &point, RULE_WEIGHTS[q / 3] * share * area, mass, mixed);
    }
}

// M = L U in place, keeping the reciprocals of the pivots.
static void factorise(int count, fs_mortar_block *mass)
{
    double(*m)[6] = mass->values;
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
static void make_dual(int count, const fs_mortar_block *factors, const double covered[6],
                      fs_mortar_block *block)
{
    double(*rows)[6] = block->values;
    for (int a = 1; a < count; a++)
        for (int k = 0; k < a; k++)
            for (int b = 0; b < 6; b++)
                rows[a][b] -= factors->values[a][k] * rows[k][b];
    for (int a = count - 1; a >= 0; a--) {
        for (int k = a + 1; k < count; k++)
            for (int b = 0; b < 6; b++)
                rows[a][b] -= factors->values[a][k] * rows[k][b];
        for (int b = 0; b < 6; b++)
            rows[a][b] *= factors->values[a][a];
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < 6; b++)
            rows[a][b] *= covered[a];
}

void fs_project_face(const fs_mesh *mesh, const fs_overlap overlaps[], fs_index count,
                     double covered[6], fs_mortar_block blocks[])
{
    const fs_tie_face *face = overlaps[0].dependent;
    fs_mortar_block mass = {0};
    for (fs_index i = 0; i < count; i++) {
        fs_segment segments[FS_MAX_SEGMENTS];
        const int segment_count = fs_clip_faces(mesh, face, overlaps[i].master, segments);
        for (int s = 0; s < segment_count; s++)
            for (int last = 2; last < segments[s].count; last++)
                add_triangle(mesh, face, &segments[s], last, &mass, &blocks[i]);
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
