// Where a device's solvers run: the choice between GPU and CPU, and the GPU's start in the
// background.
#pragma once

#include "base/error.h"
#include "sparse/algebra.h"

#include <threads.h>

typedef struct {
    fs_backend_choice choice;
    enum { FS_GPU_UNTRIED, FS_GPU_STARTING, FS_GPU_TRIED } state;
    thrd_t starter;
    fs_device *gpu; // NULL if the try failed
    int user_count; // solvers that keep arrays on it
    fs_error failure;
} fs_backend;

// Whether a solver of this size should try the GPU, which then starts in the background.
bool fs_backend_wants_gpu(fs_backend *backend, size_t unknowns);

// Until a start has ended. METIS must not run before: it shares rand() with the driver.
void fs_backend_wait(fs_backend *backend);

// The device stays the back end's.
fs_status fs_backend_gpu(fs_backend *backend, fs_device **gpu, fs_error *error);

// Closes the GPU. A later solver starts it afresh.
void fs_backend_release(fs_backend *backend);
