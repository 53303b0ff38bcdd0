// Where the material has gone, and how it has turned, under large displacement.
#pragma once

#include "solver/model/joints.h"
#include "solver/model/state.h"

static inline bool fs_has_large_displacement(const fs_step *step)
{
    return step->load_case.deformation && step->load_case.deformation->is_large;
}

// Where a point that has this displacement bears its loads: under small displacement, where it was.
static inline fs_vector3 fs_loaded_position(const fs_step *step, fs_vector3 position,
                                            fs_vector3 displacement)
{
    return fs_has_large_displacement(step) ? fs_add(position, displacement) : position;
}

// One of the model's sections, with its centroid and normal where large displacement or an
// imperfection has taken its material.
fs_section fs_loaded_section(const fs_step *step, int index);

// These need large displacement.
fs_vector3 fs_moved_centroid(const fs_step *step, const fs_joint *joint);
fs_rotation fs_turn_of_facet(const fs_step *step, const fs_facet *facet);
fs_rotation fs_turn_of_joint(const fs_step *step, const fs_joint *joint);
