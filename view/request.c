#include "view/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SIZE = 200, GREATEST_SIZE = 8192 };

static const fs_location PROGRAM = {"fesolve"};

// Whether the text is so many finite numbers with the separator between them.
static bool read_numbers(const char *text, char separator, int count, double numbers[])
{
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) ||
            tolower(*end) != (i + 1 < count ? separator : 0))
            return false;
        text = end + 1;
    }
    return true;
}

// Passes over an axis with an optional sign. The sign is 0 if there is none.
static bool read_axis(const char **text, int *axis, double *sign)
{
    *sign = (**text == '+') - (**text == '-');
    *text += *sign != 0;
    *axis = tolower(**text) - 'x';
    *text += **text != '\0';
    return *axis >= 0 && *axis < 3;
}

static bool read_eye(const char *text, fs_vector3 *eye)
{
    double numbers[3], sign;
    int axis;
    if (strcmp(text, "iso") == 0)
        *eye = FS_USUAL_EYE;
    else if (read_numbers(text, ',', 3, numbers))
        *eye = (fs_vector3){numbers[0], numbers[1], numbers[2]};
    else if (read_axis(&text, &axis, &sign) && !*text)
        *eye = fs_scale(sign < 0 ? -1 : 1, fs_axis(axis));
    else
        return false;
    return fs_length(*eye) > 0;
}

static bool read_cut(const char *text, fs_view_request *request)
{
    fs_cutting_plane *cut = &request->cut;
    cut->is_on = read_axis(&text, &cut->axis, &cut->side);
    request->has_cut_position = *text == '=';
    return cut->is_on && (*text == '=' ? read_numbers(text + 1, 0, 1, &cut->position) : !*text);
}

static bool read_size(const char *text, fs_view_request *request)
{
    double size[2];
    if (!read_numbers(text, 'x', 2, size) || fmin(size[0], size[1]) < LEAST_SIZE ||
        fmax(size[0], size[1]) > GREATEST_SIZE)
        return false;
    request->width = (int)size[0];
    request->height = (int)size[1];
    return true;
}

static fs_status require(bool is_sound, const char *option, const char *text, const char *remedy,
                         fs_error *error)
{
    return is_sound ? FS_OK
                    : FS_REJECT(error, PROGRAM, "%s cannot be \"%s\"\n%s", option, text, remedy);
}

fs_status fs_check_png_name(const char *option, const char *path, fs_error *error)
{
    const char *extension = strrchr(path, '.');
    return require(extension && strcasecmp(extension, ".png") == 0, option, path,
                   "Give a name that ends in .png.", error);
}

fs_status fs_read_view_option(fs_view_option option, const char *text, fs_view_request *request,
                              fs_error *error)
{
    request->is_given = true;
    switch (option) {
    case FS_VIEW_PNG:
        request->png = text;
        return fs_check_png_name("--png", text, error);
    case FS_VIEW_FIELD:
        request->field = text;
        break;
    case FS_VIEW_STEP:
        request->step = text;
        break;
    case FS_VIEW_FROM:
        return require(read_eye(text, &request->eye), "--from", text,
                       "Give x, y, z, -x, -y, -z, iso, or a direction such as 1,-2,1.", error);
    case FS_VIEW_CUT:
        return require(read_cut(text, request), "--cut", text,
                       "Give an axis, or an axis and a position such as y=12.5.", error);
    case FS_VIEW_RANGE:
        request->has_range = true;
        return require(read_numbers(text, ',', 2, request->range) &&
                           request->range[0] < request->range[1],
                       "--range", text, "Give the lower and the upper value, as in 0,235.", error);
    case FS_VIEW_SCALE:
        request->has_magnification = true;
        return require(read_numbers(text, 0, 1, &request->magnification), "--scale", text,
                       "Give a number: 1 is true to scale, and 0 undeformed.", error);
    case FS_VIEW_SIZE:
        return require(read_size(text, request), "--size", text,
                       "Give width and height from 200 to 8192 pixels, as in 1600x1000.", error);
    case FS_VIEW_EDGES:
        request->edges = true;
        break;
    }
    return FS_OK;
}

static fs_status place_cut(const fs_view_request *request, fs_figure *figure, fs_error *error)
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const int axis = request->cut.axis;
    const double lower = fs_component(mesh->lower, axis), upper = fs_component(mesh->upper, axis);
    fs_cutting_plane *cut = &figure->cut;
    *cut = fs_middle_cut(figure, axis);
    cut->position = request->has_cut_position ? request->cut.position : cut->position;
    cut->side = request->cut.side != 0 ? request->cut.side : cut->side;
    if (cut->position < lower || cut->position > upper)
        return FS_REJECT(error, (fs_location){figure->scene->title},
                         "the cut at %c = %g misses the part\nGive a position from %g to %g.",
                         "xyz"[axis], cut -> position, lower, upper);
    return FS_OK;
}

fs_status fs_compose_figure(const fs_view_request *request, const fs_scene *scene,
                            fs_figure *figure, fs_error *error)
{
    fs_figure_show(figure, scene);
    fs_camera_look_from(&figure->camera, fs_length(request->eye) > 0 ? request->eye : FS_USUAL_EYE);
    figure->shows_marks = !scene->is_mode;
    figure->shows_outline = scene->is_mode;
    figure->shows_edges = request->edges || !figure->colouring.field;
    if (request->field)
        FS_TRY(fs_find_colouring(scene, request->field, &figure->colouring, error));
    if (request->cut.is_on)
        FS_TRY(place_cut(request, figure, error));
    if (request->has_magnification)
        figure->magnification = request->magnification;
    figure->has_own_range = request->has_range;
    memcpy(figure->range, request->range, sizeof figure->range);
    return fs_figure_update(figure, error);
}

fs_status fs_create_requested_canvas(fs_pool *pool, const fs_view_request *request,
                                     fs_canvas *canvas, fs_error *error)
{
    return fs_canvas_create(pool, request->width ? request->width : FS_USUAL_WIDTH,
                            request->height ? request->height : FS_USUAL_HEIGHT, canvas, error);
}
