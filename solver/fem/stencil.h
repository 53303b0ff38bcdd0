// The weights with which one node follows coarse ones. They sum to 1.
//
// The plain mean of its neighbours would strain a curved mesh that merely turns, and lock slender
// round parts. So for displacements the weights reproduce every linear field.
#pragma once

#include "solver/fem/coarse_nodes.h"

enum { FS_MOST_SOURCES = 12 };

typedef struct {
    int count;
    fs_index corners[FS_MOST_SOURCES];
    double weights[FS_MOST_SOURCES];
} fs_stencil;

// The mean of its edge's ends, unless it lies off their chord and `is_linear` asks for more.
void fs_mid_edge_stencil(const fs_mesh *mesh, fs_index node, bool is_linear, fs_stencil *stencil);

// For a corner that is not kept. False if no small weights will do.
bool fs_corner_stencil(const fs_mesh *mesh, const fs_coarse_nodes *nodes, fs_index corner,
                       bool is_linear, fs_stencil *stencil);
