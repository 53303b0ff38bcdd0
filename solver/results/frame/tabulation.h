// What goes into the tables. Each call adds its cells to a row, in the order of the summary.
#pragma once

#include "solver/model/study_description.h"
#include "solver/results/frame/frame.h"
#include "solver/results/verdict/limits.h"

// Gives the frame of a result all its fields and values. The pool owns the computed fields.
fs_status fs_fill_result_frame(fs_pool *pool, fs_result_frame *frame, fs_error *error);

// Parts of that. Without results, they give the geometry alone.
void fs_tabulate_requests(fs_row *row, const fs_model *model, const fs_results *results);
void fs_tabulate_joints(fs_row *row, const fs_model *model, const fs_results *results);

// Further parts. The second takes NULL for a linear solution.
void fs_tabulate_path_end(fs_row *row, const fs_analysis *analysis, const fs_load_path *path,
                          double collapse_error);
void fs_tabulate_increments(fs_row *row, const fs_analysis *analysis, const fs_step *step,
                            const fs_load_path *path);

// What each entry selects, the joints, and where the probes, sections and paths lie.
void fs_tabulate_model(fs_row *row, const fs_model *model);

// Returns the table with a row for each mode. The preloads are the names of load cases.
fs_table *fs_tabulate_modes(fs_row *row, const fs_analysis *analysis, const fs_model *model,
                            const fs_modes *modes, int preload_count, const char *const preloads[]);

void fs_tabulate_doubts(fs_row *row, const fs_study_description *study,
                        const fs_warnings *warnings);

// Nothing without limits.
void fs_tabulate_verdict(fs_row *row, const fs_model *model, const fs_checks *checks);
