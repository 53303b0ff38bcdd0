// Integrating over selected faces what varies along them.
#pragma once

#include "solver/model/formula.h"
#include "solver/model/model.h"

// FS_FACE_RULE_POINTS points for each face.
typedef struct {
    const fs_selection *selection;
    size_t count;
    fs_vector3 *positions;
    fs_vector3 *areas;  // outward, as long as the point's share of the exposed area
    fs_vector3 *forces; // start zeroed, for the caller to fill
} fs_face_points;

fs_status fs_find_face_points(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                              fs_face_points *points, fs_error *error);

// Where the formula is rough within a face, the values are those of the quadratic that does the
// same work there.
fs_status fs_evaluate_on_faces(const fs_mesh *mesh, const fs_formula *formula,
                               const fs_face_points *points, double values[], fs_error *error);

// Adds the points' forces to the load case, through the shape functions.
void fs_apply_face_points(const fs_face_points *points, fs_model *model);
