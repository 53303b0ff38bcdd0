#include "view/window.h"

#include "base/opengl/context.h"
#include "view/png_file.h"

#include <GL/glew.h>

#include <GL/freeglut.h>
#include <stdlib.h>
#include <string.h>

enum { MILLISECONDS_PER_FRAME = 16, LONGEST_CLICK = 3 }; // the click in pixels

// freeglut's callbacks take no context.
static struct {
    fs_viewer *viewer;
    fs_window_listener listener;
    fs_renderer renderer;
    fs_pool pool;
    fs_status status;
    fs_error *error;
    bool awaits_frame;

    bool pans, has_dragged;
    fs_spot pointer;
} window;

static const char WITHOUT_WINDOW[] = "Add --png FILE.png to draw a picture without a display.";

static void announce(void)
{
    if (*window.viewer->notice.text)
        window.listener.hear(window.listener.context, window.viewer->notice.text);
    glutPostRedisplay();
}

static bool draw(void)
{
    if (window.status == FS_OK)
        window.status = fs_viewer_draw(window.viewer, &window.renderer, fs_seconds(), window.error);
    if (window.status != FS_OK)
        glutLeaveMainLoop();
    return window.status == FS_OK;
}

static void on_timer(int unused)
{
    (void)unused;
    window.awaits_frame = false;
    glutPostRedisplay();
}

static void on_display(void)
{
    const fs_canvas *canvas = &window.viewer->canvas;
    if (window.viewer->is_animated && !window.awaits_frame) {
        window.awaits_frame = true;
        glutTimerFunc(MILLISECONDS_PER_FRAME, on_timer, 0);
    }
    if (!draw())
        return;
    fs_viewer_draw_help(window.viewer);
    glWindowPos2i(0, canvas->height);
    glPixelZoom(1, -1);
    glDrawPixels(canvas->width, canvas->height, GL_RGBA, GL_UNSIGNED_BYTE, canvas->pixels);
    glutSwapBuffers();
}

static void on_reshape(int width, int height)
{
    fs_pool_release(&window.pool);
    window.status = fs_canvas_create(&window.pool, FS_MAX(width, 32), FS_MAX(height, 32),
                                     &window.viewer->canvas, window.error);
    window.viewer->is_fitted = false;
}

// In the current folder, under a name that is free.
static void save_picture(void)
{
    fs_viewer *viewer = window.viewer;
    char path[64];
    int number = 1;
    do
        snprintf(path, sizeof path, "fesolve-%d.png", number++);
    while (fs_file_exists(path));
    fs_error error;
    if (!draw())
        return;
    const bool saved = fs_save_png(&viewer->canvas, path, &error) == FS_OK;
    snprintf(viewer->notice.text, sizeof viewer->notice.text, "%s%s", saved ? "Saved " : "",
             saved ? path : error.message);
}

static void on_key(unsigned char key, int x, int y)
{
    (void)x, (void)y;
    fs_viewer_press(window.viewer, key);
    if (key == 's')
        save_picture();
    if (window.viewer->has_ended)
        glutLeaveMainLoop();
    announce();
}

static void on_special_key(int key, int x, int y)
{
    static const struct {
        int special;
        unsigned char plain;
    } SAME[] = {{GLUT_KEY_RIGHT, 'n'}, {GLUT_KEY_LEFT, 'p'}, {GLUT_KEY_DOWN, 'f'},
                {GLUT_KEY_UP, 'F'},    {GLUT_KEY_HOME, '0'}, {GLUT_KEY_F1, 'h'}};
    for (size_t i = 0; i < sizeof SAME / sizeof *SAME; i++)
        if (key == SAME[i].special)
            on_key(SAME[i].plain, x, y);
}

static void on_button(int button, int state, int x, int y)
{
    const fs_spot spot = {x + 0.5, y + 0.5};
    if (state == GLUT_DOWN) {
        window.pans = button != GLUT_LEFT_BUTTON || (glutGetModifiers() & GLUT_ACTIVE_SHIFT);
        window.has_dragged = false;
        window.pointer = spot;
    } else if (!window.pans && !window.has_dragged) {
        fs_viewer_click(window.viewer, spot);
        announce();
    }
}

static void on_drag(int x, int y)
{
    const double dx = x + 0.5 - window.pointer.x, dy = y + 0.5 - window.pointer.y;
    if (!window.has_dragged && hypot(dx, dy) <= LONGEST_CLICK)
        return;
    if (!window.has_dragged && !window.pans)
        fs_viewer_grab(window.viewer, window.pointer);
    window.has_dragged = true;
    window.pointer = (fs_spot){x + 0.5, y + 0.5};
    (window.pans ? fs_viewer_pan : fs_viewer_orbit)(window.viewer, dx, dy);
    glutPostRedisplay();
}

static void on_wheel(int wheel, int direction, int x, int y)
{
    if (wheel == 0)
        fs_viewer_zoom(window.viewer, (fs_spot){x + 0.5, y + 0.5}, direction);
    glutPostRedisplay();
}

static fs_status use_freeglut(void (*work)(void *context), fs_error *error)
{
    char reason[FS_GL_NAME_SIZE];
    if (fs_freeglut_attempt(work, NULL, reason))
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED, "fesolve: no window can be opened: %s\n%s",
                   getenv("DISPLAY") ? reason : "there is no display", WITHOUT_WINDOW);
}

fs_status fs_connect_to_display(fs_error *error)
{
    return use_freeglut(NULL, error);
}

static fs_status open_and_run(void)
{
    glutSetOption(GLUT_ACTION_ON_WINDOW_CLOSE, GLUT_ACTION_GLUTMAINLOOP_RETURNS);
    glutInitDisplayMode(GLUT_RGB | GLUT_DOUBLE);
    glutInitWindowSize(window.viewer->canvas.width, window.viewer->canvas.height);
    glutCreateWindow(fs_printable(window.viewer->figure.scene->title).text);
    if (glewInit() != GLEW_OK || !GLEW_VERSION_3_3)
        return FS_FAIL(window.error, FS_MACHINE_FAILED,
                       "fesolve: the display does not offer OpenGL 3.3\n%s", WITHOUT_WINDOW);
    FS_TRY(fs_renderer_start(&window.renderer, window.error));
    glutDisplayFunc(on_display);
    glutReshapeFunc(on_reshape);
    glutKeyboardFunc(on_key);
    glutSpecialFunc(on_special_key);
    glutMouseFunc(on_button);
    glutMotionFunc(on_drag);
    glutMouseWheelFunc(on_wheel);
    glutMainLoop();
    fs_pool_release(&window.pool);
    return window.status;
}

static void run(void *unused)
{
    (void)unused;
    window.status = open_and_run();
}

fs_status fs_run_window(fs_viewer *viewer, fs_window_listener listener, fs_error *error)
{
    window.viewer = viewer;
    window.listener = listener;
    window.error = error;
    FS_TRY(use_freeglut(run, error));
    return window.status;
}
