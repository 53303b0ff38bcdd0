// The steps of fs_build_model, in their order.
#pragma once

#include "solver/model/description.h"

// The three stages. A study builds the part once, the supports once and for each load case that has
// its own, and the loads for each case. Each works on a shallow copy of the model before it, so it
// must leave the arrays of earlier stages as they are, but for the singularities.
fs_status fs_build_part(const fs_description *description, const fs_mesh *mesh, fs_model *model,
                        fs_warnings *warnings, fs_error *error);
fs_status fs_build_supports(const fs_description *description, fs_model *model,
                            fs_warnings *warnings, fs_error *error);
fs_status fs_build_loads(const fs_description *description, fs_model *model, fs_warnings *warnings,
                         fs_error *error);

fs_status fs_list_selection(fs_model *model, fs_selection_summary selection, fs_error *error);
fs_status fs_summarise_selection(fs_model *model, const char *role, const char *name,
                                 const fs_selection *selection, fs_error *error);

// Selects an entry's region and appends its summary to the model's.
fs_status fs_select_entry(fs_pool *pool, fs_model *model, const char *role, const fs_entry *entry,
                          fs_selection_kind kind, fs_selection *selection, fs_warnings *warnings,
                          fs_error *error);

// Gives each element exactly one material, and finds the volume and the mass.
fs_status fs_assign_materials(const fs_description *description, fs_model *model,
                              fs_warnings *warnings, fs_error *error);

// Makes the reference points, and adds their relations to the model's equations.
fs_status fs_apply_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error);

fs_status fs_apply_supports(const fs_description *description, fs_model *model,
                            fs_warnings *warnings, fs_error *error);

fs_status fs_apply_loads(const fs_description *description, fs_model *model, fs_warnings *warnings,
                         fs_error *error);

fs_status fs_place_probes(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error);

// A node keeps the first reason that it is given.
static inline void fs_mark_singularity(fs_model *model, fs_index node, fs_singularity reason)
{
    if (model->singularities[node] == FS_SMOOTH)
        model->singularities[node] = (uint8_t)reason;
}
