// A formula's values at quadrature points. In a face or an element where it is rough, they are
// those of the smooth function that does the same work there.
#pragma once

#include "solver/fem/face_points.h"
#include "solver/loads/rough_cells.h"

fs_status fs_evaluate_on_faces(const fs_mesh *mesh, const fs_formula *formula,
                               const fs_face_points *points, double values[], fs_error *error);

// The Gauss points of element i of the list lie at fs_most_gauss_points(mesh) * i + q.
fs_status fs_evaluate_at_gauss_points(fs_cells elements, const fs_formula *formula, double values[],
                                      fs_error *error);
