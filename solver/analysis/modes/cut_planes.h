// Planes at which the part may be cut, but whose antisymmetric modes cannot be found.
#pragma once

#include "solver/constraints/symmetry.h"
#include "solver/model/study_description.h"

#define FS_REMEDY_FOR_CUTS                                                                         \
    "If the part is cut there, model all of it, or use kind = \"symmetry\" in a case "             \
    "file. If the face truly slides on a wall, the results are right, and a stiff "                \
    "support of kind = \"foundation\" says so."

// Appends the faces that other supports fix as symmetry would, and that look like cuts. Each
// plane's point is the centre of its faces.
fs_status fs_find_cut_planes(fs_pool *pool, const fs_description *description, const fs_step *step,
                             fs_plane_list *cuts, fs_error *error);

// Raises a doubt about the result's modes for a plane of symmetry that is no mirror, and for a face
// or a reference point that other supports fix as symmetry would.
fs_status fs_question_cut_planes(const fs_description *description, const fs_step *step, int result,
                                 fs_warnings *warnings, fs_error *error);
