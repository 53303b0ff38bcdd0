// Ties, couplings and equations under finite rotations.
//
// A relation that stands for a rigid part holds in the frame that turns with that part. So its
// weights W become R W R', and they act on what the rotation R leaves of the displacements.
#pragma once

#include "solver/constraints/equations.h"
#include "solver/model/deformation.h"

bool fs_has_turning_relations(const fs_model *model);

// Sets each relation's gap: how far its node is from where the masters would have it. If `turned`
// is not NULL, it gets the relations for small further motions.
fs_status fs_turn_relations(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                            fs_equations *turned, fs_vector3 gaps[], fs_error *error);
