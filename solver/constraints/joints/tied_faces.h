// The faces that ties cover. Like those between shared nodes, they lie inside the part.
#pragma once

#include "solver/constraints/joints/joints.h"
#include "solver/constraints/mortar/search.h"
#include "solver/loads/face_points.h"

// Adds the joints of an interface, and what it covers.
fs_status fs_add_tied_joints(fs_model *model, const struct fs_tie_entry *tie, fs_overlaps overlaps,
                             fs_tied_interface interface, fs_error *error);

// After the last tie. Also marks the nodes on the ties' rims as singular.
void fs_settle_tied_faces(fs_model *model);

// Drops the faces that ties cover, and weighs those that they cover in part. It keeps them if the
// region names them as faces, or has no others.
void fs_leave_out_tied_faces(const fs_model *model, const fs_region *region,
                             fs_selection *selection);

// Keeps only what a pressure or a film can reach. A deck's list of faces stands as it is.
void fs_keep_exposed_faces(const fs_model *model, const fs_region *region, fs_selection *selection);

// The points of a partly covered face spread its exposed area over all of it. This moves their
// forces to where it is.
void fs_shift_to_exposed_parts(const fs_model *model, fs_face_points *points);
