// Makes the spring elements of elastic supports, and assembles them.
#pragma once

#include "base/blocks.h"
#include "mesh/surface/normals.h"
#include "solver/model/description.h"
#include "solver/model/springs.h"

// Only a foundation needs the normals.
fs_status fs_add_springs(fs_pool *pool, const fs_mesh *mesh, const fs_support_entry *support,
                         int index, const fs_selection *selection, const fs_face_normals normals[],
                         fs_spring_list *springs, fs_error *error);

fs_status fs_add_reference_springs(fs_pool *pool, const fs_model *model,
                                   const fs_support_entry *support, int index, int reference,
                                   fs_spring_list *springs, fs_error *error);

// Gives the model a copy of the list, and its matrix.
fs_status fs_assemble_springs(const fs_spring_list *springs, fs_step *step, fs_error *error);
