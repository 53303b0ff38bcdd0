#include "view/viewer.h"

#include "view/annotation.h"
#include "view/marks.h"

#include <ctype.h>
#include <string.h>

enum { ESCAPE = 27, CUT_POSITIONS = 50 };
static const double SECONDS_PER_CYCLE = 1.5;

static int cycled(int index, int change, int count)
{
    return (index + change + count) % count;
}

// The field and component stay, if the next step has them.
static fs_status change_step(fs_viewer *viewer, int change, fs_error *error)
{
    fs_figure *figure = &viewer->figure;
    const fs_text name =
        figure->colouring.field ? fs_colouring_name(figure->colouring) : (fs_text){""};
    const bool was_mode = figure->scene->is_mode,
               is_undeformed = figure->displacement && figure->magnification == 0;
    const fs_scene *scene;
    viewer->step = cycled(viewer->step, change, viewer->steps->count);
    FS_TRY(viewer->steps->load(viewer->steps->context, viewer->step, &scene, error));
    fs_figure_show(figure, scene);
    fs_colouring same;
    if (was_mode == scene->is_mode && fs_find_colouring(scene, name.text, &same, error) == FS_OK)
        figure->colouring = same;
    if (is_undeformed)
        figure->magnification = 0;
    return FS_OK;
}

static void change_field(fs_figure *figure, int change)
{
    const fs_grid *grid = figure->scene->grid;
    const int index = (int)(figure->colouring.field - grid->fields);
    figure->colouring =
        fs_first_colouring_of(&grid->fields[cycled(index, change, grid->field_count)]);
}

static void change_component(fs_colouring *colouring, int change)
{
    const int first = fs_first_colouring_of(colouring->field).component;
    colouring->component = first + cycled(colouring->component - first, change,
                                          colouring->field->component_count - first);
}

static bool change_colouring(fs_figure *figure, int key)
{
    if (!figure->colouring.field || !strchr("fFcC[]r", key))
        return false;
    figure->has_own_range = key == '[' || key == ']';
    if (tolower(key) == 'f')
        change_field(figure, islower(key) ? 1 : -1);
    if (tolower(key) == 'c')
        change_component(&figure->colouring, islower(key) ? 1 : -1);
    if (figure->has_own_range)
        figure->range[1] =
            figure->range[0] + (key == '[' ? 0.8 : 1.25) * (figure->range[1] - figure->range[0]);
    return true;
}

static bool change_cut(fs_figure *figure, int key)
{
    fs_cutting_plane *cut = &figure->cut;
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const double lower = fs_component(mesh->lower, cut->axis),
                 upper = fs_component(mesh->upper, cut->axis),
                 stride = (upper - lower) / CUT_POSITIONS;
    if (key == 'k' && cut->is_on && cut->axis == 2)
        cut->is_on = false;
    else if (key == 'k')
        *cut = fs_middle_cut(figure, cut->is_on ? cut->axis + 1 : 0);
    else if (key == 'K')
        cut->side = -cut->side;
    else if (key == ',' || key == '.')
        cut->position = fmin(fmax(cut->position + (key == '.' ? stride : -stride), lower + stride),
                             upper - stride);
    else
        return false;
    return true;
}

static void change_look(fs_viewer *viewer, int key)
{
    fs_figure *figure = &viewer->figure;
    viewer->shows_help = key == 'h' && !viewer->shows_help;
    viewer->is_animated ^= key == 'a';
    figure->shows_edges ^= key == 'e';
    figure->shows_marks ^= key == 'm';
    figure->shows_outline ^= key == 'u';
    if (key == 'd')
        figure->magnification = figure->magnification == 0 ? fs_usual_magnification(figure) : 0;
    if (key == '1')
        figure->magnification = 1;
    if (key == '+' || key == '=' || key == '-')
        figure->magnification *= key == '-' ? 0.5 : 2;
    if (strchr("xyzXYZ", key))
        fs_camera_look_from(&figure->camera,
                            fs_scale(islower(key) ? 1 : -1, fs_axis(tolower(key) - 'x')));
    if (key == 'i')
        fs_camera_look_from(&figure->camera, FS_USUAL_EYE);
    viewer->is_fitted &= !strchr("xyzXYZi0", key);
}

void fs_viewer_press(fs_viewer *viewer, int key)
{
    fs_figure *figure = &viewer->figure;
    fs_error error;
    fs_status status = FS_OK;
    if (key <= 0 || key > '~')
        return;
    viewer->notice.text[0] = '\0';
    viewer->has_ended = key == 'q' || (key == ESCAPE && !viewer->shows_help);
    change_look(viewer, key);
    const bool steps = (key == 'n' || key == 'p') && viewer->steps->count > 1;
    if (steps)
        status = change_step(viewer, key == 'n' ? 1 : -1, &error);
    if (status == FS_OK && (steps || change_colouring(figure, key) || change_cut(figure, key))) {
        viewer->has_reading = false;
        status = fs_figure_update(figure, &error);
    }
    if (status != FS_OK)
        viewer->notice = fs_valid_utf8(error.message);
}

void fs_viewer_click(fs_viewer *viewer, fs_spot spot)
{
    viewer->has_reading = fs_figure_read(&viewer->figure, spot, &viewer->reading);
    viewer->notice =
        viewer->has_reading ? fs_reading_text(&viewer->figure, &viewer->reading) : (fs_text){""};
}

void fs_viewer_grab(fs_viewer *viewer, fs_spot spot)
{
    fs_reading grabbed;
    if (!fs_figure_read(&viewer->figure, spot, &grabbed)) {
        fs_camera_pivot_on(&viewer->figure.camera, GLM_VEC3_ZERO);
        return;
    }
    glm_vec3_muladds(grabbed.motion, fs_figure_amplitude(&viewer->figure), grabbed.place);
    fs_camera_pivot_on(&viewer->figure.camera, grabbed.place);
}

void fs_viewer_orbit(fs_viewer *viewer, double dx, double dy)
{
    fs_camera *camera = &viewer->figure.camera;
    const double radians_per_pixel = 1.5 * M_PI / viewer->canvas.height;
    camera->azimuth -= (float)(copysign(radians_per_pixel, cosf(camera->elevation) + 1e-3) * dx);
    camera->elevation += (float)(radians_per_pixel * dy);
}

void fs_viewer_pan(fs_viewer *viewer, double dx, double dy)
{
    viewer->figure.camera.centre.x += dx;
    viewer->figure.camera.centre.y += dy;
}

void fs_viewer_zoom(fs_viewer *viewer, fs_spot spot, int notches)
{
    fs_camera_zoom(&viewer->figure.camera, spot, powf(1.2F, (float)notches));
}

fs_status fs_viewer_draw(fs_viewer *viewer, fs_renderer *renderer, double seconds, fs_error *error)
{
    fs_figure *figure = &viewer->figure;
    figure->swing = 1;
    if (!viewer->is_fitted)
        fs_figure_fit(figure, fs_stage_of(&viewer->canvas));
    viewer->is_fitted = true;
    // A mode swings both ways, and a load comes and goes.
    const double wave = cos(2 * M_PI * seconds / SECONDS_PER_CYCLE);
    if (viewer->is_animated)
        figure->swing = figure->scene->is_mode ? wave : (1 + wave) / 2;
    FS_TRY(fs_render(renderer, figure, &viewer->canvas, error));
    fs_annotate(&viewer->canvas, figure);
    if (viewer->has_reading)
        fs_mark_reading(&viewer->canvas, figure, &viewer->reading);
    return FS_OK;
}
