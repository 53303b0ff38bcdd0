// NAME.CASE.vtu: a file for each result and envelope of a job that has several results.
#pragma once

#include "solver/model/study_description.h"
#include "solver/program/outputs.h"

// With several results, these and NAME.pvd take the place of NAME.vtu. Touches no file.
fs_status fs_name_case_files(fs_pool *pool, const fs_study_description *study, fs_outputs *outputs,
                             fs_error *error);

// Lists those that earlier runs left. Call it before this run's files are published.
fs_status fs_find_earlier_case_files(fs_pool *pool, fs_outputs *outputs, fs_error *error);

// Whether an earlier file is still there and not this run's.
bool fs_case_file_is_stale(const fs_case_files *files, int earlier);

// ParaView's list of the results' files.
fs_status fs_write_collection(const fs_study_description *study, const fs_case_files *files,
                              fs_output *output, fs_error *error);
