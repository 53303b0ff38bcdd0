// The dual mortar integrals of one dependent face.
//
// The shape functions of quadratic faces are negative in places, so their integrals over a covered
// part may vanish. The dependent side is therefore written in a transformed basis B. With L the
// corners' weights and N the shape function of a mid-edge node, that node has B = beta N, and a
// corner has B = L - sum of beta N / 2 over its two edges. No B is negative if beta is at most 1/2
// on a triangle, which is Bernstein's basis, and at most 1/4 on a quadrilateral.
//
// So the integrals D of B over any covered part are positive. The dual basis is D M^-1 B, with M
// the integral of B B' over that part. It sums to 1 there, which is what passes the patch test.
#pragma once

#include "solver/constraints/mortar/segments.h"

static inline double fs_largest_beta(const fs_tie_face *face)
{
    return face->corner_count == 3 ? 0.5 : 0.25;
}

// Row a, column b: the integral of dual function a times the master face's shape function b.
typedef struct {
    double values[FS_MAX_FACE_NODES][FS_MAX_FACE_NODES];
} fs_mortar_block;

// Gives D, and a block for each of the face's overlaps. The blocks start zeroed. There is a beta
// for each edge.
void fs_project_face(const fs_mesh *mesh, const fs_overlap overlaps[], fs_index count,
                     const double betas[], double covered[], fs_mortar_block blocks[]);
