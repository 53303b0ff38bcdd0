// A model where large displacement has taken it.
#pragma once

#include "solver/model/deformation.h"

// Moves the nodes, the reference points and the point masses. The relations stay as they were.
fs_status fs_deform_model(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                          fs_model **shape, fs_error *error);

// Where a point goes that is carried by the nodes of a distribution, or by its reference point.
fs_vector3 fs_carried_point(const fs_model *model, const fs_deformation *deformation,
                            const fs_load_distribution *distribution, fs_vector3 point);
