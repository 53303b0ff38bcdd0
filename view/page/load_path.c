#include "view/page/load_path.h"

#include "base/printable.h"
#include "view/page/chart.h"
#include "view/round_numbers.h"

#include <string.h>

enum { WIDTH = 480, HEIGHT = 280, MOST_POINTS = 500, MOST_DOTS = 100 };
static const fs_box PLOT = {84, 10, WIDTH - 24, HEIGHT - 48};
static const char COLOUR[] = "#2b72d6";

// One number of each increment: under a key, or in the named row of a table there.
typedef struct {
    const char *title, *table, *name, *key;
    int component;
} series;

static const fs_cell *cell_of(const fs_row *increment, series of)
{
    if (!of.table)
        return fs_find_cell(increment, of.key);
    const fs_row *row = fs_find_cell(increment, of.table)->rows;
    while (strcmp(row->name, of.name) != 0)
        row = row->next;
    return fs_find_cell(row, of.key);
}

// Of the rows of a table, the one with the largest component at any increment. Without a name if
// all are 0.
static series find_largest(const fs_table *history, series among)
{
    double largest = 0;
    for (const fs_row *increment = history->rows; increment; increment = increment->next)
        for (const fs_row *row = fs_find_cell(increment, among.table)->rows; row; row = row->next)
            for (int i = 0; i < 3; i++) {
                const double size = fabs(fs_find_cell(row, among.key)->numbers[i]);
                if (size > largest) {
                    largest = size;
                    among.name = row->name;
                    among.component = i;
                }
            }
    return among;
}

typedef struct {
    series of;
    fs_label unit;
    int count;
    double values[MOST_POINTS + 1], range[2];
} axis;

// A long history is thinned out from its end. One that runs negative is turned over, so that the
// curve rises to the right.
static axis read_axis(const fs_page *page, const fs_row *result, series of, double *sign)
{
    const fs_table *history = fs_find_cell(result, "history");
    const int stride = (history->count + MOST_POINTS - 1) / MOST_POINTS;
    axis read = {of, fs_unit_of(page->units, cell_of(history->rows, of)->column.measure),
                 .count = fs_find_cell(result, "_starts_at_rest")->flag};
    double extreme = 0;
    int left = history->count;
    for (const fs_row *increment = history->rows; increment; increment = increment->next) {
        const double value = cell_of(increment, of)->numbers[of.component];
        extreme = fabs(value) > fabs(extreme) ? value : extreme;
        if (--left % stride == 0)
            read.values[read.count++] = value;
    }
    *sign = extreme < 0 ? -1 : 1;
    for (int i = 0; i < read.count; i++) {
        read.values[i] *= *sign;
        read.range[0] = fmin(read.range[0], 1.05 * read.values[i]);
        read.range[1] = fmax(read.range[1], 1.05 * read.values[i]);
    }
    read.range[1] = read.range[1] > read.range[0] ? read.range[1] : 1;
    return read;
}

static fs_text title_of(const axis *along, double sign)
{
    fs_text title;
    const char *comma = *along->unit.text ? ", " : "";
    if (along->of.table)
        snprintf(title.text, sizeof title.text, "%s “%.40s” along %s%c%s%s", along->of.title,
                 along->of.name, sign < 0 ? "−" : "", "xyz"[along->of.component], comma,
                 along -> unit.text);
    else
        snprintf(title.text, sizeof title.text, "%s%s%s", along->of.title, comma, along->unit.text);
    return title;
}

static void put_chart(fs_page *page, const fs_row *result, series across, series up)
{
    fs_html *html = &page->html;
    double x_sign, y_sign;
    const axis x = read_axis(page, result, across, &x_sign),
               y = read_axis(page, result, up, &y_sign);
    const fs_chart chart = {html, PLOT, {x.range[0], x.range[1]}, {y.range[0], y.range[1]}};
    fs_html_put(html, "<figure>\n");
    fs_begin_chart(&chart, "Load against displacement", WIDTH, HEIGHT);
    fs_label_round_levels(&chart);
    fs_label_round_abscissae(&chart);
    fs_put_axes(&chart, title_of(&x, x_sign).text, title_of(&y, y_sign).text);
    fs_put_curve(&chart, COLOUR, x.count, x.values, y.values);
    for (int i = x.count > MOST_DOTS ? x.count - 1 : 0; i < x.count; i++) {
        const fs_spot at = fs_chart_spot(&chart, x.values[i], y.values[i]);
        fs_html_put(html, "<circle cx=\"%f\" cy=\"%f\" r=\"%d\" fill=\"%m\"/>\n", at.x, at.y,
                    i + 1 == x.count ? 5 : 3, COLOUR);
    }
    fs_html_put(html, "</svg>\n</figure>\n");
}

// Where a support is moved, the load factor tells nothing of the force, but the reaction does.
void fs_put_load_path(fs_page *page, const fs_row *result)
{
    const fs_table *history = fs_find_cell(result, "history");
    if (!history || history->count == 0)
        return;
    const series probe = find_largest(history,
                                      (series){"Displacement of", "probes", .key = "displacement"}),
                 reaction = find_largest(history, (series){"Reaction", "reactions", .key = ""}),
                 travel =
                     probe.name ? probe : (series){"Peak displacement", .key = "max_displacement"};
    fs_html_put(&page->html, "<h3>Load against displacement</h3>\n<div class=\"charts\">\n");
    put_chart(page, result, travel, (series){"Load factor", .key = "load_factor"});
    if (reaction.name)
        put_chart(page, result, travel, reaction);
    fs_html_put(&page->html, "</div>\n");
}
