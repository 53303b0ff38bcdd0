#include "view/annotation.h"

#include "view/face_names.h"
#include "view/legend.h"
#include "view/lettering.h"
#include "view/marks.h"
#include "view/round_numbers.h"

#include <string.h>

// At a scale of 1.
enum { MARGIN = 26, HEAD = 84, FOOT = 44, LEGEND_WIDTH = 230, AXES_WIDTH = 110 };

double fs_lettering_scale(const fs_canvas *canvas)
{
    return fmin(canvas->width / 1200.0, canvas->height / 760.0);
}

fs_box fs_stage_of(const fs_canvas *canvas)
{
    const double scale = fs_lettering_scale(canvas);
    return (fs_box){AXES_WIDTH * scale, (HEAD + 20) * scale,
                    canvas->width - (LEGEND_WIDTH + 30) * scale,
                    canvas->height - (FOOT + 20) * scale};
}

static void add_clause(fs_text *text, const char *format, ...) FS_PRINTF(2);
static void add_clause(fs_text *text, const char *format, ...)
{
    size_t used = strlen(text->text);
    if (used > 0)
        used += (size_t)snprintf(text->text + used, sizeof text->text - used, "  ·  ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->text + used, sizeof text->text - used, format, arguments);
    va_end(arguments);
}

static void draw_head(const fs_canvas *canvas, const fs_figure *figure, double scale)
{
    const fs_scene *scene = figure->scene;
    const double left = MARGIN * scale, room = canvas->width - 2 * left;
    fs_text source = {""};
    add_clause(&source, "%.300s", scene->title);
    if (scene->step)
        add_clause(&source, "%.300s", scene->step);
    fs_canvas_fill(canvas, (fs_box){0, 0, canvas->width, HEAD * scale}, FS_VEIL);
    fs_letter(canvas, (fs_spot){left, 32 * scale}, (fs_pen){24 * scale, FS_INK, .room = room}, "%s",
              scene->is_mode && figure->colouring.component == FS_MAGNITUDE ? "Mode shape"
              : figure->colouring.field ? fs_colouring_title(figure->colouring).text
                                        : scene->subject);
    fs_letter(canvas, (fs_spot){left, 63 * scale}, (fs_pen){16 * scale, FS_FAINT_INK, .room = room},
              "%s", source.text);
}

static void draw_foot(const fs_canvas *canvas, const fs_figure *figure, double scale)
{
    const fs_scene *scene = figure->scene;
    const fs_mesh *mesh = scene->skin->mesh;
    const fs_vector3 size = fs_subtract(mesh->upper, mesh->lower);
    fs_text notes = {""};
    const char *blank = scene->length_unit ? " " : "", *unit = *blank ? scene->length_unit : "";
    if (figure->focus.radius > 0)
        add_clause(&notes, "the view is %s%s%s wide",
                   fs_numeral_of(canvas->width * fs_mesh_radius(mesh) / figure->camera.zoom).text,
                   blank, unit);
    else
        add_clause(&notes, "%s × %s × %s%s%s", fs_numeral_of(size.x).text,
                   fs_numeral_of(size.y).text, fs_numeral_of(size.z).text, blank, unit);
    add_clause(&notes, "%d elements", mesh->element_count);
    if (figure->cut.is_on)
        add_clause(&notes, "cut at %c = %s", "xyz"[figure->cut.axis],
                   fs_coordinate_numeral(figure->cut.position, fs_length(size)).text);
    if (figure->displacement && figure->magnification == 0)
        add_clause(&notes, "undeformed");
    else if (figure->displacement && scene->is_mode)
        add_clause(&notes, "amplitude arbitrary");
    else if (figure->displacement)
        add_clause(&notes, "deformation × %s", fs_numeral_of(figure->magnification).text);
    fs_canvas_fill(
        canvas, (fs_box){0, canvas->height - FOOT * scale, canvas->width, canvas->height}, FS_VEIL);
    fs_letter(canvas, (fs_spot){MARGIN * scale, canvas->height - 24 * scale},
              (fs_pen){15 * scale, FS_FAINT_INK}, "%s", notes.text);
}

static void draw_axes(const fs_canvas *canvas, const fs_camera *camera, double scale)
{
    const fs_colour colours[3] = {fs_rgb(0xc62f2f), fs_rgb(0x238b3b), fs_rgb(0x2a5fd0)};
    const fs_spot origin = {62 * scale, canvas->height - (FOOT + 52) * scale};
    mat4 rotation;
    fs_camera_rotation(camera, rotation);
    for (int axis = 0; axis < 3; axis++) {
        const double dx = rotation[axis][0], dy = -rotation[axis][1], length = hypot(dx, dy);
        if (length < 0.1)
            continue;
        const double label = (36 + 12 / length) * scale;
        fs_canvas_line(canvas, origin,
                       (fs_spot){origin.x + 36 * scale * dx, origin.y + 36 * scale * dy},
                       2.4 * scale, colours[axis]);
        fs_letter(canvas, (fs_spot){origin.x + label * dx, origin.y + label * dy},
                  (fs_pen){16 * scale, colours[axis], FS_ALIGN_CENTRE}, "%c", "XYZ"[axis]);
    }
}

void fs_annotate(const fs_canvas *canvas, const fs_figure *figure)
{
    const double scale = fs_lettering_scale(canvas);
    const fs_box column = {canvas->width - LEGEND_WIDTH * scale, HEAD * scale, canvas->width,
                           canvas->height - FOOT * scale};
    fs_canvas_fill(canvas, column, FS_VEIL);
    draw_head(canvas, figure, scale);
    draw_foot(canvas, figure, scale);
    if (figure->focus.radius > 0) // the part fills the view, and would swallow the axes
        fs_canvas_fill(canvas, (fs_box){0, column.bottom - 112 * scale, 124 * scale, column.bottom},
                       FS_VEIL);
    draw_axes(canvas, &figure->camera, scale);
    fs_draw_legend(
        canvas, figure,
        (fs_box){column.left + 8 * scale, column.top, column.right - 8 * scale, column.bottom},
        scale);
    if (figure->focus.radius > 0)
        fs_mark_focus(canvas, figure);
    if (figure->shows_marks && figure->scene->face_groups)
        fs_name_faces(canvas, figure);
    if (figure->shows_marks && figure->colouring.field && !isnan(figure->extremes[0].value) &&
        !fs_is_numbering(figure->colouring))
        fs_mark_extremes(canvas, figure);
}
