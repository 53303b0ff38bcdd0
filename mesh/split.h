// Opens a prepared mesh along inner faces, by giving each side nodes of its own.
#pragma once

#include "mesh/select.h"

typedef struct {
    bool *is_cut;   // at fs_face_key; a face is cut from both of its sides
    bool *is_loose; // for each corner: it may be doubled
} fs_mesh_cuts;

// At a loose corner, each set of elements that uncut faces join gets a node. So the corners on the
// front of a cut stay shared. Groups and patches that lie in a cut come to lie on both sides.
//
// Fills a zeroed mesh, which has the elements in the same order, and has yet to be prepared. It
// borrows from the whole one.
fs_status fs_split_mesh(const fs_mesh *whole, fs_mesh_cuts cuts, fs_mesh *split, fs_error *error);

// Whether two outer faces that share an edge lie on each other, so that the edge is a cut's front.
bool fs_meet_in_crack(const fs_mesh *mesh, fs_face face, fs_face next);
