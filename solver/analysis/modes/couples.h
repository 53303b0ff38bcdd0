// Moments on reference points, as couples of forces that keep their directions.
#pragma once

#include "solver/analysis/modes/lever_stiffness.h"
#include "solver/constraints/relation_forces.h"
#include "solver/model/applied_load.h"

// Adds the load's moments, times the factor. `moments` has one for each reference point.
void fs_gather_applied_moments(const fs_model *model, const fs_applied_load *load, double factor,
                               fs_vector3 moments[]);

// The same for the reactions of supports.
void fs_gather_reaction_moments(const fs_step *step, const fs_relation_forces *forces,
                                double factor, fs_vector3 moments[]);

// Leaves out those that the supports keep from doing work.
fs_status fs_add_couples(fs_lever_stiffness *stiffness, const fs_step *step,
                         const fs_vector3 moments[], fs_error *error);

// A quarter turn of each about its axis, which keeps the moment and negates the stiffness.
void fs_turn_couples(fs_lever_stiffness *couples);
