// The choice between GPU and CPU, and the GPU's start in the background.
#pragma once

#include "base/error.h"
#include "sparse/gl/survey.h"

typedef enum { FS_BACKEND_AUTO, FS_BACKEND_GL, FS_BACKEND_CPU } fs_backend_choice;

// Below this, `auto` stays on the CPU, which is done before a GPU has started.
enum { FS_FEWEST_UNKNOWNS_FOR_GPU = 300000 };

// Starts zeroed but for the choice. One serves any number of jobs, from one thread.
typedef struct {
    fs_backend_choice choice;
    struct fs_gpu_start *gpu;
} fs_backend;

// Starts the GPU in the background if a mesh file of this size is likely to use it.
void fs_backend_anticipate(fs_backend *backend, size_t mesh_file_bytes);

void fs_backend_release(fs_backend *backend);
