// What the reports say of a prepared mesh. Each fs_tabulate_* adds its cells to a row.
#pragma once

#include "base/printable.h"
#include "mesh/features.h"
#include "mesh/quality.h"
#include "solver/results/frame/table.h"

static const char *const FS_GROUP_MEMBERS[] = {"node", "edge", "face", "element"}; // by dimension

typedef struct {
    int32_t number;
    fs_index element_count;
} fs_material_count;

fs_label fs_face_at_label(const fs_smooth_face *face);    // "face_at = (1, 2, 3);"
fs_label fs_face_shape_label(const fs_smooth_face *face); // "flat, facing +z"

// "area 5, from (0, 0, 0) to (1, 5, 0)"
fs_text fs_extent_text(int dimension, const fs_extent *extent);

// Counts and size. The summary also quotes the row's `dofs` and `mass`, if it gets them.
void fs_tabulate_mesh(fs_row *row, const fs_mesh *mesh, double volume);

void fs_tabulate_quality(fs_row *row, const fs_mesh *mesh, const fs_quality *quality);
void fs_tabulate_groups(fs_row *row, const fs_mesh *mesh, const fs_features *features);
void fs_tabulate_material_numbers(fs_row *row, int count, const fs_material_count numbers[]);
void fs_tabulate_faces(fs_row *row, const fs_features *features);
