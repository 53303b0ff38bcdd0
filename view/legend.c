#include "view/legend.h"

#include "view/lettering.h"
#include "view/round_numbers.h"

static const char *unit_of(const fs_figure *figure)
{
    return figure->scene->is_mode ? NULL : figure->colouring.field->unit;
}

// With the digits that it takes to tell the values of a narrow range apart.
static fs_numeral numeral_in(const fs_figure *figure, double value)
{
    const double size = fmax(fabs(figure->range[0]), fabs(figure->range[1]));
    const double digits = 3 + ceil(log10(size / (figure->range[1] - figure->range[0])));
    return fs_precise_numeral(fs_without_noise(value, size), (int)fmin(fmax(digits, 4), 12));
}

fs_text fs_value_text(const fs_figure *figure, double value)
{
    const char *unit = unit_of(figure);
    fs_text text;
    snprintf(text.text, sizeof text.text, "%s%s%s", numeral_in(figure, value).text, unit ? " " : "",
             unit ? unit : "");
    return text;
}

static void draw_tick(const fs_canvas *canvas, fs_box bar, double y, double scale,
                      const char *prefix, const char *numeral)
{
    fs_canvas_fill(canvas, (fs_box){bar.right, y - 0.5, bar.right + 6 * scale, y + 0.5}, FS_INK);
    fs_letter(canvas, (fs_spot){bar.right + 11 * scale, y}, (fs_pen){16 * scale, FS_INK}, "%s%s",
              prefix, numeral);
}

// The ends, and round values between them.
static void draw_ticks(const fs_canvas *canvas, const fs_figure *figure, fs_box bar, double scale)
{
    const double least = figure->range[0], greatest = figure->range[1], span = greatest - least;
    draw_tick(canvas, bar, bar.top - 0.5, scale, figure->extremes[1].value > greatest ? "≥ " : "",
              numeral_in(figure, greatest).text);
    draw_tick(canvas, bar, bar.bottom + 0.5, scale, figure->extremes[0].value < least ? "≤ " : "",
              numeral_in(figure, least).text);
    const double step = fmax(fs_round_down(span / 5), fs_is_numbering(figure->colouring));
    for (int i = 0; i < span / step + 1; i++) {
        const double value = step * (ceil(least / step) + i);
        const double y = bar.bottom + (bar.top - bar.bottom) * (value - least) / span;
        if (y > bar.top + 19 * scale && y < bar.bottom - 19 * scale)
            draw_tick(canvas, bar, y, scale, "", numeral_in(figure, value).text);
    }
}

static void draw_colour_bar(const fs_canvas *canvas, const fs_figure *figure, fs_box box,
                            double scale)
{
    const double left = round(box.left + 40 * scale), top = round(box.top + 44 * scale);
    const fs_box bar = {left, top, left + round(26 * scale),
                        round(fmin(box.bottom - 10 * scale, top + 520 * scale))};
    if (!isfinite(figure->range[1] - figure->range[0]) || bar.bottom <= bar.top)
        return;
    if (unit_of(figure))
        fs_letter(canvas, (fs_spot){left, box.top + 14 * scale}, (fs_pen){18 * scale, FS_INK}, "%s",
                  unit_of(figure));
    for (int y = (int)bar.top; y < bar.bottom; y++)
        fs_canvas_fill(canvas, (fs_box){bar.left, y, bar.right, y + 1},
                       fs_map_colour((bar.bottom - y - 0.5) / (bar.bottom - bar.top)));
    fs_canvas_frame(canvas, bar, FS_INK);
    draw_ticks(canvas, figure, bar, scale);
}

static void draw_keys(const fs_canvas *canvas, const fs_scene *scene, fs_box box, double scale)
{
    const double x = box.left + 26 * scale, room = box.right - x;
    const fs_pen name = {16 * scale, FS_INK, .room = room},
                 detail = {13 * scale, FS_FAINT_INK, .room = room};
    const bool has_details = 44 * scale * (scene->key_count + 1) < box.bottom - box.top;
    double y = box.top + 14 * scale;
    if (scene->names_faces) {
        fs_letter(canvas, (fs_spot){box.left, y}, detail, "Besides the named faces:");
        y += 28 * scale;
    }
    int shown = 0;
    for (; shown < scene->key_count && y < box.bottom - 40 * scale; shown++) {
        const fs_key *key = &scene->keys[shown];
        const fs_box swatch = {box.left, y - 8 * scale, box.left + 16 * scale, y + 8 * scale};
        fs_canvas_fill(canvas, swatch, key->colour);
        fs_canvas_frame(canvas, swatch, FS_INK);
        fs_letter(canvas, (fs_spot){x, y}, name, "%s", key->name);
        if (has_details)
            fs_letter(canvas, (fs_spot){x, y + 18 * scale}, detail, "%s", key->detail);
        y += (has_details ? 44 : 24) * scale;
    }
    if (shown < scene->key_count || scene->leaves_keys_out)
        fs_letter(canvas, (fs_spot){x, y}, detail, "and more");
}

void fs_draw_legend(const fs_canvas *canvas, const fs_figure *figure, fs_box box, double scale)
{
    if (figure->colouring.field)
        draw_colour_bar(canvas, figure, box, scale);
    else
        draw_keys(canvas, figure->scene, box, scale);
}
