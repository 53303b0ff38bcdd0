#include "view/lettering.h"

#include "base/printable.h"

#include <math.h>
#include <stb_truetype.h>
#include <stdio.h>

extern const char fs_font[];

enum { ELLIPSIS = 0x2026, MOST_CHARACTERS = 512 };
static const double CAPITAL_HEIGHT = 0.73; // in ems

typedef struct {
    stbtt_fontinfo font;
    float scale;
    int count, glyphs[MOST_CHARACTERS];
    double starts[MOST_CHARACTERS + 1]; // the last is the width
} text_line;

static void append(text_line *line, uint32_t character)
{
    const int i = line->count++, glyph = stbtt_FindGlyphIndex(&line->font, (int)character);
    int advance;
    stbtt_GetGlyphHMetrics(&line->font, glyph, &advance, NULL);
    if (i > 0)
        line->starts[i] += (double)line->scale *
                           stbtt_GetGlyphKernAdvance(&line->font, line->glyphs[i - 1], glyph);
    line->glyphs[i] = glyph;
    line->starts[i + 1] = line->starts[i] + (double)line->scale * advance;
}

static void typeset(double size, const char *text, double room, text_line *line)
{
    stbtt_InitFont(&line->font, (const unsigned char *)fs_font, 0);
    line->scale = stbtt_ScaleForMappingEmToPixels(&line->font, (float)size);
    line->count = 0;
    line->starts[0] = 0;
    const fs_text printable = fs_printable(text);
    for (const char *at = printable.text; *at && line->count < MOST_CHARACTERS;) {
        uint32_t character;
        at += fs_utf8_decode(at, &character);
        append(line, character);
    }
    if (room <= 0 || line->starts[line->count] <= room)
        return;
    do
        line->count--;
    while (line->count > 0 && line->starts[line->count] + size > room);
    append(line, ELLIPSIS);
}

double fs_text_width(double size, const char *text)
{
    text_line line;
    typeset(size, text, 0, &line);
    return line.starts[line.count];
}

static void draw_glyph(const fs_canvas *canvas, const text_line *line, int glyph, double x,
                       int baseline, fs_colour colour)
{
    int width, height, left, top;
    unsigned char *coverage =
        stbtt_GetGlyphBitmapSubpixel(&line->font, line->scale, line->scale, (float)(x - floor(x)),
                                     0, glyph, &width, &height, &left, &top);
    for (int i = 0; coverage && i < width * height; i++)
        fs_canvas_blend(canvas, (int)floor(x) + left + i % width, baseline + top + i / width,
                        colour, coverage[i] / 255.0);
    stbtt_FreeBitmap(coverage, NULL);
}

void fs_letter(const fs_canvas *canvas, fs_spot at, fs_pen pen, const char *format, ...)
{
    char text[2 * MOST_CHARACTERS];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    text_line line;
    typeset(pen.size, text, pen.room, &line);
    const double left = at.x - line.starts[line.count] * (int)pen.alignment / 2;
    const int baseline = (int)lround(at.y + CAPITAL_HEIGHT * pen.size / 2);
    for (int i = 0; i < line.count; i++)
        draw_glyph(canvas, &line, line.glyphs[i], left + line.starts[i], baseline, pen.colour);
}
