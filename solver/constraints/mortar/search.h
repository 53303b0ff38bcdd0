// Finding the faces that lie opposite each other.
#pragma once

#include "solver/constraints/mortar/segments.h"

typedef struct {
    fs_index count;
    fs_overlap *items;
} fs_overlaps;

static inline double fs_overlap_reach(const fs_overlap *overlap)
{
    return FS_MAX(overlap->dependent->reach, overlap->master->reach);
}

// The overlaps whose gap is within `reaches` times their reach, in the order of the faces. The face
// of the lower part stands as the dependent one. Faces should come in the mesh's order in each
// part.
fs_status fs_find_overlaps(fs_pool *pool, const fs_mesh *mesh, const fs_tie_face faces[],
                           fs_index count, double reaches, fs_overlaps *overlaps, fs_error *error);

typedef struct {
    double gap;      // between faces that lie opposite each other; infinite if none do
    double distance; // between corners
    bool penetrates; // the gap is an overlap
} fs_separation;

// How near different parts come, judged from a sample of the faces.
fs_separation fs_estimate_separation(const fs_mesh *mesh, const fs_tie_face faces[],
                                     fs_index count);
