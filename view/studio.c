// All calls to OpenGL run on a thread of their own, and leave the solver's context current in ours.
#include "view/studio.h"

#include "base/opengl/context.h"
#include "view/annotation.h"

#include <string.h>

struct fs_studio_context {
    fs_gl_context gl;
};

typedef struct {
    fs_studio *studio;
    fs_figure *figure;
    const fs_canvas *canvas;
    fs_error *error;
    fs_status status;
} sitting;

static void open_context(fs_studio *studio)
{
    fs_error *failure = &studio->failure;
    struct fs_studio_context *context = FS_NEW(&studio->pool, struct fs_studio_context, 1);
    if (!context) {
        (void)FS_OUT_OF_MEMORY(failure);
    } else if (fs_gl_context_open(FS_GL_SOFTWARE, &context->gl, failure) != FS_OK) {
        failure->message[strcspn(failure->message, "\n")] = '\0';
        fs_error_append(failure, "\nPictures need an OpenGL driver. Mesa's works without a GPU: "
                                 "install libegl-mesa0 and libgl1-mesa-dri.");
    } else if (fs_renderer_start(&studio->renderer, failure) != FS_OK) {
        fs_gl_context_close(&context->gl);
    } else {
        fs_gl_context_leave(&context->gl);
        studio->context = context;
    }
}

static void start(void *studio)
{
#pragma omp critical(users_of_rand) // a driver that starts, and METIS
    open_context(studio);
}

void fs_studio_prepare(fs_studio *studio)
{
    if (studio->is_started)
        return;
    studio->is_started = true;
    studio->background = (fs_background){start, studio};
    fs_background_start(&studio->background);
}

void fs_studio_await(fs_studio *studio)
{
    fs_background_wait(&studio->background);
}

static void run_aside(fs_studio *studio, void (*work)(void *), void *context)
{
    studio->background = (fs_background){work, context};
    fs_background_start(&studio->background);
    fs_studio_await(studio);
}

static void render(void *context)
{
    sitting *s = context;
    fs_gl_context_enter(&s->studio->context->gl);
    s->status = fs_render(&s->studio->renderer, s->figure, s->canvas, s->error);
    fs_gl_context_leave(&s->studio->context->gl);
}

fs_status fs_studio_draw(fs_studio *studio, fs_figure *figure, const fs_canvas *canvas,
                         fs_error *error)
{
    fs_studio_prepare(studio);
    fs_figure_fit(figure, fs_stage_of(canvas));
    fs_studio_await(studio);
    if (!studio->context) {
        *error = studio->failure;
        return FS_MACHINE_FAILED;
    }
    sitting s = {studio, figure, canvas, error};
    run_aside(studio, render, &s);
    FS_TRY(s.status);
    fs_annotate(canvas, figure);
    return FS_OK;
}

static void close_context(void *context)
{
    fs_gl_context_close(&((struct fs_studio_context *)context)->gl);
}

void fs_studio_release(fs_studio *studio)
{
    fs_studio_await(studio);
    if (studio->context)
        run_aside(studio, close_context, studio->context);
    fs_pool_release(&studio->pool);
    studio->context = NULL;
    studio->is_started = false;
}
