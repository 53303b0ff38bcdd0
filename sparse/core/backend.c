#include "sparse/core/backend.h"

#include "sparse/gl/open.h"

static int open_gpu(void *context)
{
    fs_backend *backend = context;
    return (int)fs_gl_open((fs_gl_options){.takes_any_device = backend->choice == FS_BACKEND_GL},
                           &backend->gpu, &backend->failure);
}

bool fs_backend_wants_gpu(fs_backend *backend, size_t unknowns)
{
    const bool wanted =
        backend->choice == FS_BACKEND_GL ||
        (backend->choice == FS_BACKEND_AUTO && unknowns >= FS_FEWEST_UNKNOWNS_FOR_GPU);
    if (wanted && backend->state == FS_GPU_UNTRIED &&
        thrd_create(&backend->starter, open_gpu, backend) == thrd_success)
        backend->state = FS_GPU_STARTING;
    return wanted;
}

void fs_backend_wait(fs_backend *backend)
{
    if (backend->state != FS_GPU_STARTING)
        return;
    thrd_join(backend->starter, NULL);
    backend->state = FS_GPU_TRIED;
}

fs_status fs_backend_gpu(fs_backend *backend, fs_device **gpu, fs_error *error)
{
    fs_backend_wait(backend);
    if (backend->state == FS_GPU_UNTRIED)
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
    fs_backend_wait(backend);
    fs_device_close(backend->gpu);
    backend->gpu = NULL;
    backend->state = FS_GPU_UNTRIED;
}
