// NAME.CASE.vtu: a file for each result and envelope of a job that has several results, and for
// each mode.
#pragma once

#include "app/outputs.h"
#include "solver/model/study_description.h"
#include "solver/results/frame/table.h"

// With several results, these and NAME.pvd take the place of NAME.vtu. Touches no file.
fs_status fs_name_case_files(fs_pool *pool, const fs_study_description *study, fs_outputs *outputs,
                             fs_error *error);

// The index of a mode's file among them.
int fs_mode_file(const fs_study_description *study, int result, int number);

static inline bool fs_has_case_file(const fs_case_files *files, int index)
{
    return files->count > 0 && files->paths[index];
}

// Whether this run writes it.
static inline bool fs_case_file_is_new(const fs_case_files *files, int index)
{
    return files->is_new && files->is_begun[index];
}

// Adds the key "file" if so.
void fs_put_case_file(fs_row *row, const fs_case_files *files, int index);

// Lists those that earlier runs left. Call it before this run's files are published.
fs_status fs_find_earlier_case_files(fs_pool *pool, fs_outputs *outputs, fs_error *error);

// Whether an earlier file is still there and not this run's.
bool fs_case_file_is_stale(const fs_case_files *files, int earlier);

// ParaView's list of the results' files.
fs_status fs_write_collection(const fs_study_description *study, const fs_case_files *files,
                              fs_output *output, fs_error *error);
