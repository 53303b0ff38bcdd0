// What all back ends have in common.
#include "sparse/core/device.h"

#include "sparse/cpu/open.h"
#include "sparse/gl/open.h"

#include <string.h>

fs_status fs_device_open(fs_backend_choice choice, fs_device **device, fs_error *error)
{
    if (choice == FS_BACKEND_CPU)
        return fs_cpu_open(device, error);
    const fs_status status =
        fs_gl_open((fs_gl_options){.takes_any_device = choice == FS_BACKEND_GL}, device, error);
    return status == FS_OK || choice == FS_BACKEND_GL ? status : fs_cpu_open(device, error);
}

fs_status fs_device_open_for_solvers(fs_backend_choice choice, fs_device **device, fs_error *error)
{
    FS_TRY(fs_cpu_open(device, error));
    (*device)->backend.choice = choice;
    return FS_OK;
}

// The one that was started for the device's solvers, or NULL.
static fs_device *started_gpu(const fs_device *device)
{
    const fs_backend *backend = &device->backend;
    return backend->state == FS_GPU_TRIED && backend->gpu != device ? backend->gpu : NULL;
}

void fs_flush(fs_device *device)
{
    const fs_pass *pass = &device->queued;
    if (pass->rows > 0 && device->status == FS_OK) {
        device->status = device->run(device, pass, &device->error);
        device->pass_count++;
    }
    memset(&device->queued, 0, sizeof device->queued);
}

void fs_device_submit(fs_device *device, bool wait)
{
    fs_flush(device);
    if (device->status == FS_OK && device->submit)
        device->status = device->submit(device, wait, &device->error);
}

fs_status fs_device_status(const fs_device *device, fs_error *error)
{
    if (device->status != FS_OK)
        *error = device->error;
    return device->status;
}

void fs_device_fail(fs_device *device, fs_status status, const fs_error *error)
{
    if (status == FS_OK)
        return;
    fs_device_submit(device, false);
    if (device->status == FS_OK) {
        device->status = status;
        device->error = *error;
    }
}

bool fs_device_require(fs_device *device, bool condition, const char *otherwise)
{
    fs_error error;
    if (!condition)
        fs_device_fail(device, FS_FAIL(&error, FS_BAD_INPUT, "%s", otherwise), &error);
    return device->status == FS_OK;
}

bool fs_device_may_use(fs_device *device, const fs_array *array)
{
    return fs_device_require(device, !array->owner || array->owner == device,
                             "an operand was made on another device\n"
                             "Read its values there, and make a copy on this one.");
}

fs_status fs_device_finish(fs_device *device, fs_error *error)
{
    fs_device_submit(device, true);
    const fs_status status = fs_device_status(device, error);
    device->status = FS_OK;
    return status;
}

void fs_device_leave_thread(fs_device *device)
{
    if (started_gpu(device))
        device = started_gpu(device);
    if (device->leave_thread)
        device->leave_thread(device);
}

fs_status fs_read(fs_device *device, fs_array *array, fs_error *error)
{
    fs_flush(device);
    if (device->status == FS_OK && array->residence == FS_ON_DEVICE)
        device->status = device->download(device, array, &device->error);
    return fs_device_status(device, error);
}

float *fs_overwrite(fs_device *device, fs_array *array)
{
    fs_flush(device);
    array->residence = FS_ON_HOST;
    return array->host;
}

void fs_device_drop(fs_device *device, const fs_pool *pool)
{
    fs_device_submit(device, false);
    if (device->drop)
        device->drop(device, pool);
}

void fs_device_forget(fs_device *device)
{
    memset(&device->queued, 0, sizeof device->queued);
    device->status = FS_OK;
    if (device->drop)
        device->drop(device, NULL);
    memset(device->temporaries, 0, sizeof device->temporaries);
    for (int t = 0; t < FS_MAX_TERMS; t++)
        fs_pool_release(&device->temporary_pools[t]);
}

void fs_device_close(fs_device *device)
{
    if (!device)
        return;
    if (!device->submit) // a GPU is its own back end
        fs_backend_release(&device->backend);
    fs_device_forget(device);
    fs_free_operands(device);
    device->close(device);
}

const char *fs_device_name(const fs_device *device)
{
    return device->name;
}

size_t fs_device_bytes(const fs_device *device)
{
    if (started_gpu(device))
        device = started_gpu(device);
    return device->bytes_held ? device->bytes_held(device) : 0;
}

void fs_device_show_shaders(fs_device *device, void (*show)(void *context, const char *text),
                            void *context)
{
    device->shader_listener = (fs_shader_listener){show, context};
    if (started_gpu(device))
        started_gpu(device)->shader_listener = device->shader_listener;
}

void fs_device_listen(fs_device *device, fs_listener listener)
{
    device->listener = listener;
}

void fs_device_progress(const fs_device *device, fs_stage stage, int iterations, double error)
{
    if (device->listener.progress)
        device->listener.progress(device->listener.context, stage, iterations, error);
}
