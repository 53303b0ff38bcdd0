#include "sparse/gl/context.h"

#include <EGL/eglext.h>
#include <stdio.h>
#include <string.h>

static int list_devices(EGLDeviceEXT devices[FS_MAX_GL_DEVICES])
{
    const PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLint count = 0;
    return query && query(FS_MAX_GL_DEVICES, devices, &count) ? count : 0;
}

// Known without loading the driver, which for a software renderer takes longer than a small job.
static bool declares_software(EGLDeviceEXT device)
{
    const PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    return extensions && strstr(extensions, "EGL_MESA_device_software");
}

static void describe(fs_gl_description *description)
{
    snprintf(description->renderer, FS_GL_NAME_SIZE, "%s", (const char *)glGetString(GL_RENDERER));
    snprintf(description->version, FS_GL_NAME_SIZE, "%s", (const char *)glGetString(GL_VERSION));
    // Mesa may fall back to software on a device that has no driver of its own.
    description->software |= strstr(description->renderer, "llvmpipe") != NULL;
    glGetInteger64v(GL_MAX_TEXTURE_BUFFER_SIZE, &description->texels_per_texture);
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &description->bytes_per_storage_buffer);
}

// Returns NULL, or the reason why the device is of no use.
static const char *create_context(EGLDeviceEXT device, fs_gl_context *context)
{
    context->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(context->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return "its driver does not start";
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                             4,
                             EGL_CONTEXT_MINOR_VERSION,
                             5,
                             EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                             EGL_LOSE_CONTEXT_ON_RESET,
                             EGL_NONE};
    context->context =
        eglCreateContext(context->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (context->context == EGL_NO_CONTEXT)
        return "it does not offer OpenGL 4.5";
    fs_gl_context_enter(context);
    // GLEW looks for an X display only after it has loaded OpenGL's functions.
    const GLenum loaded = glewInit();
    if (loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY)
        return "GLEW cannot load its functions";
    if (GLEW_ARB_parallel_shader_compile)
        glMaxShaderCompilerThreadsARB(UINT32_MAX);
    describe(&context->description);
    return NULL;
}

static bool open_device(EGLDeviceEXT device, fs_gl_context *context)
{
    *context =
        (fs_gl_context){.description = {"unnamed device", .software = declares_software(device)}};
    const char *reason = create_context(device, context);
    if (reason) {
        snprintf(context->description.unusable_because, FS_GL_NAME_SIZE, "%s", reason);
        fs_gl_context_close(context);
    }
    return !reason;
}

fs_status fs_gl_context_open(bool allow_software, fs_gl_context *context, fs_error *error)
{
    EGLDeviceEXT devices[FS_MAX_GL_DEVICES];
    const int count = list_devices(devices);
    for (int software = 0; software <= allow_software; software++)
        for (int i = 0; i < count; i++) {
            if ((!software && declares_software(devices[i])) || !open_device(devices[i], context))
                continue;
            if (software || !context->description.software)
                return FS_OK;
            fs_gl_context_close(context);
        }
    return FS_FAIL(
        error, FS_MACHINE_FAILED,
        "%s\nInstall the GPU's driver or use --backend cpu; `fesolve devices` says more.",
        count == 0 ? "EGL finds no OpenGL device" : "no GPU here offers OpenGL 4.5");
}

int fs_gl_survey(fs_gl_description descriptions[FS_MAX_GL_DEVICES])
{
    EGLDeviceEXT devices[FS_MAX_GL_DEVICES];
    const int count = list_devices(devices);
    for (int i = 0; i < count; i++) {
        fs_gl_context context;
        if (open_device(devices[i], &context))
            fs_gl_context_close(&context);
        descriptions[i] = context.description;
    }
    return count;
}

void fs_gl_context_enter(const fs_gl_context *context)
{
    if (eglGetCurrentContext() == context->context)
        return;
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->context);
}

void fs_gl_context_leave(const fs_gl_context *context)
{
    eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

// The display stays initialised: it belongs to the process, and other contexts may be using it.
void fs_gl_context_close(const fs_gl_context *context)
{
    if (context->context == EGL_NO_CONTEXT)
        return;
    fs_gl_context_leave(context);
    eglDestroyContext(context->display, context->context);
}

fs_status fs_gl_check(fs_error *error)
{
    const GLenum code = glGetError();
    if (code == GL_NO_ERROR)
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED, "the GPU %s (OpenGL error 0x%x)\nUse --backend cpu.",
                   code == GL_OUT_OF_MEMORY  ? "is out of memory"
                   : code == GL_CONTEXT_LOST ? "was reset or lost"
                                             : "refused a command",
                   code);
}
