// The smooth faces of a mesh and the extents of its groups, as `info` shows them.
#pragma once

#include "io/report/json.h"
#include "mesh/features.h"
#include "mesh/label.h"

#include <stdio.h>

fs_label fs_face_at_label(const fs_smooth_face *face);    // "face_at = (1, 2, 3);"
fs_label fs_face_shape_label(const fs_smooth_face *face); // "flat, facing +z"

// "area 5, from (0, 0, 0) to (1, 5, 0)"
void fs_print_extent(FILE *out, int dimension, const fs_extent *extent);
void fs_print_smooth_faces(FILE *out, const fs_features *features);

void fs_report_bounds(cJSON *parent, fs_vector3 lower, fs_vector3 upper);
void fs_report_extent(cJSON *parent, int dimension, const fs_extent *extent);
void fs_report_smooth_faces(cJSON *report, const fs_features *features);
