// How far a mesh's faces may lie from the smooth surface that they stand for.
#pragma once

#include "solver/constraints/mortar/search.h"

// Sets the `faceting` of the faces whose overlaps have a gap. The overlaps point into `faces`.
fs_status fs_estimate_faceting(const fs_mesh *mesh, fs_tie_face faces[], fs_index count,
                               fs_overlaps overlaps, fs_error *error);

// The gap that a CAD export, or a file's few digits, may leave at a face that should touch another.
double fs_export_loss(const fs_mesh *mesh, const fs_tie_face *face);
