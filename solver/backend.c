#include "solver/backend.h"

#include "sparse/gl/open.h"

#include <omp.h>

static int open_gpu(void *context)
{
    fs_backend *backend = context;
    return (int)fs_gl_open((fs_gl_options){.allow_software = backend->choice == FS_BACKEND_GL},
                           &backend->gpu, &backend->failure);
}

static void start(fs_backend *backend)
{
    if (thrd_create(&backend->starter, open_gpu, backend) != thrd_success)
        return;
    backend->state = FS_GPU_STARTING;
    // OpenMP's threads spin at barriers; one that shares its core with the starter holds up them
    // all.
    backend->thread_count = omp_get_max_threads();
    if (backend->thread_count >= FS_MAX(omp_get_num_procs(), 4))
        omp_set_num_threads(backend->thread_count - 1);
}

static void await_start(fs_backend *backend)
{
    thrd_join(backend->starter, NULL);
    omp_set_num_threads(backend->thread_count);
}

bool fs_backend_wants_gpu(fs_backend *backend, size_t unknowns)
{
    const bool wanted =
        backend->choice == FS_BACKEND_GL ||
        (backend->choice == FS_BACKEND_AUTO && unknowns >= FS_FEWEST_UNKNOWNS_FOR_GPU);
    if (wanted && backend->state == FS_GPU_UNTRIED)
        start(backend);
    return wanted;
}

fs_status fs_backend_gpu(fs_backend *backend, fs_device **gpu, fs_error *error)
{
    if (backend->state == FS_GPU_STARTING)
        await_start(backend);
    else if (backend->state == FS_GPU_UNTRIED)
        open_gpu(backend);
    backend->state = FS_GPU_TRIED;
    *gpu = backend->gpu;
    if (*gpu)
        return FS_OK;
    *error = backend->failure;
    return FS_MACHINE_FAILED;
}

void fs_backend_release(fs_backend *backend)
{
    if (backend->state == FS_GPU_STARTING)
        await_start(backend);
    fs_device_close(backend->gpu);
    backend->gpu = NULL;
    backend->state = FS_GPU_UNTRIED;
}
