#include "view/marks.h"

#include "view/annotation.h"
#include "view/keys.h"
#include "view/legend.h"
#include "view/lettering.h"
#include "view/round_numbers.h"

#include <inttypes.h>
#include <string.h>

// The share of a box that is not blank, from a grid of samples.
static double share_in_use(const fs_canvas *canvas, fs_box box)
{
    enum { COLUMNS = 24, ROWS = 6 };
    int used = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            const int x = (int)(box.left + (box.right - box.left) * column / (COLUMNS - 1)),
                      y = (int)(box.top + (box.bottom - box.top) * row / (ROWS - 1));
            used += x < 0 || y < 0 || x >= canvas->width || y >= canvas->height ||
                    memcmp(&canvas->pixels[y * canvas->width + x], &(fs_colour[]){FS_PAPER},
                           sizeof(fs_colour)) != 0;
        }
    return (double)used / (COLUMNS * ROWS);
}

static fs_spot nearest_in(fs_box box, fs_spot at)
{
    return (fs_spot){fmin(fmax(at.x, box.left), box.right), fmin(fmax(at.y, box.top), box.bottom)};
}

// What the line from a point to its label passes over, at most.
static fs_box leader_box(fs_box label, fs_spot at)
{
    const fs_spot end = nearest_in(label, at);
    return (fs_box){fmin(at.x, end.x), fmin(at.y, end.y), fmax(at.x, end.x), fmax(at.y, end.y)};
}

// The nearest blank room beside a point; or, where the part fills the view, just beside it.
static fs_box place_label(const fs_canvas *canvas, fs_spot at, double width, fs_box taken)
{
    enum { DIRECTIONS = 12, REACHES = 9 };
    const double scale = fs_lettering_scale(canvas), height = 26 * scale;
    const fs_box stage = fs_stage_of(canvas),
                 room = {8 * scale, stage.top - 20 * scale, stage.right + 60 * scale,
                         stage.bottom + 20 * scale};
    fs_box best = {0};
    double least_cost = INFINITY;
    for (int reach = 1; reach <= REACHES; reach++)
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            const double angle = -2 * M_PI * (direction + 1.5) / DIRECTIONS;
            const double x = at.x + (30 * scale * reach + width / 2) * cos(angle) - width / 2,
                         y = at.y + (30 * scale * reach + height / 2) * sin(angle) - height / 2;
            const double left = round(fmax(fmin(x, room.right - width), room.left)),
                         top = round(fmax(fmin(y, room.bottom - height), room.top));
            const fs_box label = {left, top, left + width, top + height},
                         clear = fs_grown_box(label, 8 * scale);
            const double used = share_in_use(canvas, clear);
            const bool is_barred =
                fs_boxes_overlap(clear, taken) || fs_boxes_overlap(leader_box(label, at), taken) ||
                fs_boxes_overlap(fs_grown_box(label, 16 * scale), (fs_box){at.x, at.y, at.x, at.y});
            const double cost = reach + (used > 0) * REACHES + 2 * used + 100 * is_barred;
            if (cost < least_cost)
                least_cost = cost, best = label;
        }
    return best;
}

// A dot with a line to a label, which keeps off the box that is taken. Returns the label's box.
static fs_box draw_mark(const fs_canvas *canvas, fs_spot at, fs_box taken, fs_colour colour,
                        const char *text)
{
    const double scale = fs_lettering_scale(canvas), size = 15 * scale;
    if (at.x < 0 || at.y < 0 || at.x > canvas->width || at.y > canvas->height)
        return taken;
    const fs_box label = place_label(canvas, at, fs_text_width(size, text) + 16 * scale, taken);
    const fs_spot middle = {(label.left + label.right) / 2, (label.top + label.bottom) / 2};
    const fs_spot nearest = nearest_in(label, at);
    fs_canvas_line(canvas, at, nearest, 3.4 * scale, FS_VEIL);
    fs_canvas_line(canvas, at, nearest, 1.4 * scale, colour);
    fs_canvas_fill(canvas, label, FS_PAPER);
    fs_canvas_frame(canvas, label, colour);
    fs_letter(canvas, middle, (fs_pen){size, FS_INK, FS_ALIGN_CENTRE}, "%s", text);
    fs_canvas_line(canvas, at, at, 11 * scale, FS_PAPER);
    fs_canvas_line(canvas, at, at, 7.5 * scale, colour);
    return label;
}

// A point on an edge or a steep face counts as seen if a pixel beside it shows nothing far in
// front.
static bool is_hidden(const fs_figure *figure, const vec3 pixel)
{
    const float tolerance = 0.01F + 6 / figure->camera.zoom;
    for (int side = -1; side <= 1; side += 2) {
        fs_reading front;
        if (!fs_figure_read(figure, (fs_spot){pixel[0] + 1.5 * side, pixel[1] + 0.7 * side},
                            &front) ||
            front.depth < pixel[2] + tolerance)
            return false;
    }
    return true;
}

void fs_mark_extremes(const fs_canvas *canvas, const fs_figure *figure)
{
    mat4 projection;
    fs_camera_projection(&figure->camera, projection);
    fs_box taken = {0};
    const int critical = !fs_is_safety_factor(figure->colouring);
    for (int turn = 0; turn < 2; turn++) {
        const int i = critical ^ turn;
        vec3 pixel;
        const bool is_there = fs_figure_place(figure, figure->extremes[i], pixel);
        glm_mat4_mulv3(projection, pixel, 1, pixel);
        const char *remark = !is_there                  ? " (cut away)"
                             : is_hidden(figure, pixel) ? " (hidden)"
                                                        : "";
        char text[160];
        snprintf(text, sizeof text, "%s %.80s%s", i == 0 ? "Min" : "Max",
                 fs_value_text(figure, figure->extremes[i].value).text, remark);
        const fs_spot at = {pixel[0], pixel[1]};
        taken = draw_mark(canvas, at, taken, i == critical ? fs_rgb(0xd62828) : FS_FAINT_INK, text);
        if (*remark) // a ring, so that it is not taken for a point of what lies in front
            fs_canvas_line(canvas, at, at, 4.5 * fs_lettering_scale(canvas), FS_PAPER);
    }
}

void fs_mark_focus(const fs_canvas *canvas, const fs_figure *figure)
{
    char text[160];
    snprintf(text, sizeof text, "%.40s: %.80s", figure->focus.name,
             fs_value_text(figure, figure->focus.at.value).text);
    draw_mark(canvas, figure->camera.centre, (fs_box){0}, fs_rgb(0xd62828), text);
}

fs_text fs_reading_text(const fs_figure *figure, const fs_reading *reading)
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const double resolution =
        pow(10, floor(log10(fs_mesh_radius(mesh) / figure->camera.zoom))); // below a pixel
    fs_numeral at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = fs_precise_numeral(
            resolution * round(fs_component(reading->position, axis) / resolution), 12);
    const fs_text what = isnan(reading->value) ? fs_face_name(figure->scene, reading->face)
                                               : fs_value_text(figure, reading->value);
    fs_text text;
    snprintf(text.text, sizeof text.text, "%.300s%s(%s, %s, %s), element %" PRId64, what.text,
             *what.text ? " at " : "", at[0].text, at[1].text, at[2].text,
             mesh->element_ids[reading->face.element]);
    return text;
}

void fs_mark_reading(const fs_canvas *canvas, const fs_figure *figure, const fs_reading *reading)
{
    mat4 projection;
    fs_camera_projection(&figure->camera, projection);
    vec3 pixel;
    for (int axis = 0; axis < 3; axis++)
        pixel[axis] = reading->place[axis] + fs_figure_amplitude(figure) * reading->motion[axis];
    glm_mat4_mulv3(projection, pixel, 1, pixel);
    draw_mark(canvas, (fs_spot){pixel[0], pixel[1]}, (fs_box){0}, FS_INK,
              fs_reading_text(figure, reading).text);
}
