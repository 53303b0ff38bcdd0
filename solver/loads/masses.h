// Point masses and densities, on which gravity, an acceleration or a spin acts.
#pragma once

#include "solver/model/description.h"

// Finds the nodes that each point mass is distributed to, and adds it to the model's mass.
fs_status fs_place_masses(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error);

// `cause` reads like "gravity".
fs_status fs_require_density(const fs_material_entry *material, const char *cause,
                             fs_location where, fs_error *error);

// Sets a flag for each point mass: whether the load's elements have all the nodes that carry it.
// `part` need not list them if they are all.
fs_status fs_find_loaded_masses(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                                const fs_selection *part, bool **is_loaded, fs_warnings *warnings,
                                fs_error *error);

// For whatever depends on the mass: a doubt if the mesh's file has point masses and the case none.
fs_status fs_question_unread_masses(const fs_model *model, fs_warnings *warnings, fs_error *error);
