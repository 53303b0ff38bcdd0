// The dual mortar integrals of one dependent face.
//
// On the dependent side, displacement is written in Bernstein's basis B: La for a 3-node face; La^2
// and 2 La Lb for a 6-node one. Unlike the shape functions these are nowhere negative, so their
// integrals D over any covered part are positive. The dual basis is D M^-1 B, with M the integral
// of B B' over that part. It sums to 1 there, which is what passes the patch test.
#pragma once

#include "solver/constraints/mortar/segments.h"

// Row a, column b: the integral of dual function a times the master face's shape function b.
typedef struct {
    double values[6][6];
} fs_mortar_block;

// Gives D, and a block for each of the face's overlaps. The blocks start zeroed.
void fs_project_face(const fs_mesh *mesh, const fs_overlap overlaps[], fs_index count,
                     double covered[6], fs_mortar_block blocks[]);
