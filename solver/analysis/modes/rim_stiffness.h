// What free rims add to the symmetric part of a pressure's stiffness; see
// solver/analysis/modes/pressure_rims.h.
#pragma once

#include "solver/analysis/modes/pressure_rims.h"

// Adds the caps' stiffness to a matrix that has blocks for the pressed faces.
void fs_add_cap_stiffness(fs_capped_edges capped, fs_block_matrix *matrix);

// Replaces what that matrix has of the rims.
void fs_set_rim_form(fs_capped_edges capped, fs_rim_form form, fs_block_matrix *matrix);

// forces += what the true stiffness has beyond that matrix, times x.
void fs_add_free_rim_forces(fs_capped_edges capped, const fs_vector3 x[], fs_vector3 forces[]);

// The same for the stiffness with caps.
void fs_add_capped_rim_forces(fs_capped_edges capped, const fs_vector3 x[], fs_vector3 forces[]);

// All are works of the pressure in a motion x.
typedef struct {
    double of_caps;  // x'C x, with their stiffness C
    double of_sway;  // the part of that which comes from each rim's translation
    double of_shape; // the like for all that is left of the rims' motion, and never negative
} fs_rim_work;

// Adds that for a motion of the model's family, with the factor on the pressure.
void fs_add_rim_work(const fs_model *model, fs_capped_edges capped, double factor,
                     const fs_vector3 x[], fs_rim_work *work);

// The end of a pipe moves sideways by more than its radius times its tilt, and a piston would drive
// it on. The rims of a ring mainly tilt or warp.
static inline bool fs_rims_sway(fs_rim_work work)
{
    return fabs(work.of_sway) > work.of_shape;
}
