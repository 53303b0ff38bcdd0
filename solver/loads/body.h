// The nodal forces of fields that act in proportion to mass.
#pragma once

#include "solver/model/applied_load.h"
#include "solver/model/step.h"

fs_vector3 fs_field_at(const fs_force_field *field, fs_vector3 position);

// Adds them, times the load's amplitude. If `counted` is not NULL, it is the same model, whose
// sections and joints then count the load.
fs_status fs_add_body_load(const fs_model *model, const fs_applied_load *applied,
                           fs_vector3 forces[], fs_step *counted, fs_error *error);

// The same two steps for a field on all elements and point masses.
void fs_add_field_forces(const fs_model *model, const fs_force_field *field, fs_vector3 forces[]);
void fs_count_field_in_sections(fs_step *step, const fs_force_field *field);
