#include "app/device_list.h"

#include "base/opengl/choice.h"
#include "base/platform.h"
#include "base/printable.h"
#include "io/report/summary.h"
#include "sparse/algebra.h"

#include <string.h>

// In WSL 2 Mesa offers a single GPU: the one with this in its name, or else the integrated one.
static void prefer_adapter_in_wsl(const char *name)
{
    const bool is_number = !name || name[strspn(name, "0123456789")] == '\0';
    fs_set_default_variable("MESA_D3D12_DEFAULT_ADAPTER_NAME", is_number ? "NVIDIA" : name);
}

fs_status fs_select_device(const char *name, fs_error *error)
{
    if (name)
        fs_set_variable(FS_DEVICE_VARIABLE, name);
    prefer_adapter_in_wsl(fs_gl_named_device());
    if (!name)
        return FS_OK;
    fs_gl_description devices[FS_MAX_GL_DEVICES];
    const int count = fs_gl_survey(devices);
    if (fs_gl_choose(devices, count, (fs_gl_wish){.name = name}) >= 0)
        return FS_OK;
    fs_error_set(error, (fs_location){"fesolve"}, "--device \"%s\" names no usable device\n%s",
                 name,
                 count > 0 ? "Give the number of one of these, or a part of its name:"
                           : "OpenGL finds none. Install the GPU's driver, or leave out --device.");
    for (int i = 0; i < count; i++)
        fs_error_append(error, "\n  %d: %s%s%s", i + 1, devices[i].renderer,
                        *devices[i].unusable_because ? ", not usable: " : "",
                        devices[i].unusable_because);
    return FS_BAD_INPUT;
}

static void print_device(FILE *out, int number, const fs_gl_description *device)
{
    static const char *const KINDS[] = {[FS_GL_SOFTWARE] = "in software",
                                        [FS_GL_INTEGRATED] = "in hardware, integrated or virtual",
                                        [FS_GL_DISCRETE] = "in hardware, discrete"};
    fprintf(out, "Device %d: %s\n", number, fs_printable(device->renderer).text);
    if (*device->unusable_because) {
        fs_print_line(out, "Not usable", "%s\n", fs_printable(device->unusable_because).text);
        return;
    }
    fs_print_line(out, "OpenGL", "%s, %s\n", fs_printable(device->version).text,
                  KINDS[device->kind]);
    if (device->kind == FS_GL_DISCRETE && device->memory_bytes > 0)
        fs_print_line(out, "Memory", "%.1f GB\n", 1e-9 * (double)device->memory_bytes);
    fs_print_line(out, "Limits", "%s a texture, %s a storage buffer\n",
                  fs_count_label(device->texels_per_texture, "texel").text,
                  fs_count_label(device->bytes_per_storage_buffer, "byte").text);
}

void fs_list_devices(FILE *out)
{
    fs_gl_description devices[FS_MAX_GL_DEVICES];
    const int count = fs_gl_survey(devices);
    for (int i = 0; i < count; i++)
        print_device(out, i + 1, &devices[i]);
    fputs(count > 0 ? "\n" : "OpenGL finds no device.\n\n", out);

    const char *name = fs_gl_named_device();
    const int automatic = fs_gl_choose(devices, count, (fs_gl_wish){FS_GL_DISCRETE, name}),
              demanded = fs_gl_choose(devices, count, (fs_gl_wish){FS_GL_SOFTWARE, name});
    if (automatic >= 0)
        fprintf(out,
                "--backend auto takes device %d from %s up. A smaller job stays on the CPU,\n"
                "which is done before the GPU has started.\n",
                automatic + 1, fs_count_label(FS_FEWEST_UNKNOWNS_FOR_GPU, "unknown").text);
    else if (demanded >= 0 && devices[demanded].kind == FS_GL_INTEGRATED)
        fputs("--backend auto takes the CPU: an integrated GPU shares its memory, and is often no\n"
              "faster. Time a large job with --backend gl to find out.\n",
              out);
    else
        fprintf(out, "--backend auto takes the CPU: there is no usable GPU%s.\n",
                demanded >= 0 ? ", and OpenGL in software is slower" : "");
    if (demanded >= 0)
        fprintf(out, "--backend gl takes device %d.\n", demanded + 1);
    else if (name)
        fprintf(out, "--backend gl fails: " FS_DEVICE_VARIABLE " names no usable device.\n");
    else
        fputs("--backend gl fails: it needs a driver for OpenGL 4.5, with EGL or a display.\n",
              out);
}
