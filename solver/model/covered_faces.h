// Outer faces that lie inside the part, wholly or partly, because another element covers them.
#pragma once

#include "solver/model/model.h"

// Drops the faces that ties cover, and weighs those that they cover in part. It keeps them if the
// region names them as faces, or has no others.
void fs_leave_out_tied_faces(const fs_model *model, const fs_region *region,
                             fs_selection *selection);

// Keeps only what a pressure or a film can reach. A deck's list of faces stands as it is.
void fs_keep_exposed_faces(const fs_model *model, const fs_region *region, fs_selection *selection);

// NULL unless the face is partly covered. Otherwise, at each point of its type's precise rule, the
// quadratic function that is nearest to 1 under the cover and 0 beside it. That has the same
// integral against each shape function, so a uniform pressure gets its exact nodal forces.
const double *fs_covered_shares(const fs_model *model, fs_face face);
