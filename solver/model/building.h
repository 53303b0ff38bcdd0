// The stages that turn a description into a model and its steps.
#pragma once

#include "solver/model/description.h"

// A model that borrows all it can from another, to stand for a whole part with other mirrors.
fs_status fs_derive_model(const fs_model *origin, fs_model *derived, fs_error *error);

// Begins a step without supports and loads.
fs_status fs_begin_step(const fs_model *model, fs_step *step, fs_error *error);

// A step that borrows another's supports, to take loads of its own.
fs_status fs_derive_step(const fs_step *origin, fs_step *derived, fs_error *error);

fs_status fs_new_selection_log(fs_pool *pool, fs_selection_log **log, fs_error *error);
fs_status fs_list_selection(fs_selection_log *log, fs_selection_summary selection, fs_error *error);
fs_status fs_summarise_selection(const fs_mesh *mesh, fs_selection_log *log, const char *role,
                                 const char *name, const fs_selection *selection, fs_error *error);

static inline const fs_selection_summary *fs_latest_selection(const fs_selection_log *log)
{
    return &log->items[log->count - 1];
}

// Selects an entry's region and appends its summary to the log.
fs_status fs_select_entry(fs_pool *pool, const fs_model *model, fs_selection_log *log,
                          const char *role, const fs_entry *entry, fs_selection_kind kind,
                          fs_selection *selection, fs_warnings *warnings, fs_error *error);

// Gives each element exactly one material, and finds the volume and the mass.
fs_status fs_assign_materials(const fs_description *description, fs_model *model,
                              fs_warnings *warnings, fs_error *error);

// Makes the reference points, and adds their relations to the model's equations.
fs_status fs_apply_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error);

fs_status fs_apply_supports(const fs_description *description, fs_step *step, fs_warnings *warnings,
                            fs_error *error);

fs_status fs_place_probes(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error);

// A node keeps the first reason that it is given.
static inline void fs_mark_singularity(uint8_t singularities[], fs_index node,
                                       fs_singularity reason)
{
    if (singularities[node] == FS_SMOOTH)
        singularities[node] = (uint8_t)reason;
}
