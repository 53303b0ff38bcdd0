// The results that a job left, from its report, its .pvd file or one of its .vtu files.
#pragma once

#include "solver/model/step.h"
#include "view/steps.h"

typedef struct {
    fs_mesh mesh;
    fs_grid grid;
    fs_skin skin;
    fs_scene scene;
} fs_loaded_result;

// Starts zeroed but for the warnings; call fs_result_steps_release when done.
typedef struct {
    fs_warnings *warnings;
    fs_pool pool;
    const char *title, **paths, **captions;
    const fs_units *units; // or NULL
    bool *is_mode, *has_large_displacement;
    fs_steps steps;
    fs_loaded_result loaded[2]; // the one that is shown stays until the next has been read
    int shown;
} fs_result_steps;

// By its ending.
bool fs_is_result_file(const char *path);

// Names and units come from the job's report, if that lies beside the file and lists it.
fs_status fs_list_result_steps(const char *path, fs_result_steps *results, fs_error *error);
void fs_result_steps_release(fs_result_steps *results);
