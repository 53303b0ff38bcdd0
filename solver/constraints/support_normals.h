// The normals of the faces that a support selects.
#pragma once

#include "mesh/surface/normals.h"
#include "solver/model/description.h"

// Starts zeroed but for the first three members.
typedef struct {
    fs_pool *pool;
    const fs_description *description;
    const fs_model *model;

    // Of all supports that let faces slide; found when they are first needed.
    fs_selection sliding;
    fs_face_normals *normals;
} fs_normal_finder;

// One for each face, which must be an outer one. Averaged normals leave free the motion that all
// the sliding faces of their body allow, in whichever supports those are listed.
fs_status fs_find_support_normals(fs_pool *pool, fs_normal_finder *finder,
                                  const fs_support_entry *support, const fs_selection *selection,
                                  fs_face_normals **normals, fs_warnings *warnings,
                                  fs_error *error);
