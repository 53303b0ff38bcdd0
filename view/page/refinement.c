#include "view/page/refinement.h"

#include "solver/analysis/refinement/passes.h"
#include "view/page/chart.h"
#include "view/round_numbers.h"

#include <stdio.h>

enum { WIDTH = 480, HEIGHT = 280 };
static const fs_box PLOT = {84, 10, WIDTH - 24, HEIGHT - 48};
static const char COLOUR[] = "#2b72d6";

typedef struct {
    int count;
    double powers[FS_MOST_PASSES]; // of ten: the unknowns
    const double *values, *bars;
    double band; // half its height, about the last value
} history;

static history read_history(const fs_row *row)
{
    const fs_cell *unknowns = fs_find_cell(row, "unknowns");
    history read = {unknowns->count, .values = fs_find_cell(row, "values")->numbers,
                    fs_find_cell(row, "bars")->numbers, fs_number_in(row, "band")};
    for (int i = 0; i < read.count; i++)
        read.powers[i] = log10(unknowns->numbers[i]);
    return read;
}

// Early error bars may run off the plot, since they would leave the band no height.
static fs_chart fit_chart(fs_html *html, const history *of)
{
    const int last = of->count - 1;
    const double reach = fmax(4 * of->band, of->bars[last]);
    double low = of->values[last] - of->band, high = of->values[last] + of->band;
    for (int i = 0; i < of->count; i++) {
        low = fmin(low, of->values[i] - fmin(of->bars[i], reach));
        high = fmax(high, of->values[i] + fmin(of->bars[i], reach));
    }
    const double margin = high > low ? (high - low) / 12 : 1,
                 side = fmax(0.03, (of->powers[last] - of->powers[0]) / 12);
    return (fs_chart){
        html, PLOT, {of->powers[0] - side, of->powers[last] + side}, {low - margin, high + margin}};
}

// Round counts, each at least a seventh of the axis beyond the one before.
static void label_unknowns(const fs_chart *chart)
{
    const double spacing = (chart->x[1] - chart->x[0]) / 7;
    for (double x = chart->x[0]; x <= chart->x[1];) {
        const double least = pow(10, x), step = fs_round_down(least * fmin(4 * spacing, 1)),
                     count = step * ceil(least / step);
        const int thousands = (count >= 1e3) + (count >= 1e6);
        fs_numeral label;
        snprintf(label.text, sizeof label.text, "%g%s", count / pow(1e3, thousands),
                 (const char *[]){"", "k", "M"}[thousands]);
        if (log10(count) <= chart->x[1])
            fs_label_abscissa(chart, log10(count), label.text);
        x = log10(count) + spacing;
    }
}

static void put_band(const fs_chart *chart, const history *of)
{
    const double last = of->values[of->count - 1];
    fs_html_put(chart->html, "<path class=\"band\" d=\"M%f %fH%fV%fH%fZ\" fill=\"#d3edda\"/>\n",
                PLOT.left, fs_chart_spot(chart, 0, last + of->band).y, PLOT.right,
                fs_chart_spot(chart, 0, last - of->band).y, PLOT.left);
}

// An end that is off the plot has no cap.
static void put_point(const fs_chart *chart, double x, double value, double bar)
{
    const fs_spot at = fs_chart_spot(chart, x, value);
    fs_html_put(chart->html, "<path class=\"bar\" stroke=\"%m\" d=\"", COLOUR);
    for (int side = -1; side <= 1; side += 2) {
        const double end = value + side * bar, shown = fmin(fmax(end, chart->y[0]), chart->y[1]);
        fs_html_put(chart->html, "M%f %fV%f%m", at.x, at.y, fs_chart_spot(chart, x, shown).y,
                    shown == end ? "m-4 0h8" : "");
    }
    fs_html_put(chart->html, "\"/><circle cx=\"%f\" cy=\"%f\" r=\"3.5\" fill=\"%m\"/>\n", at.x,
                at.y, COLOUR);
}

static void put_history(fs_page *page, const fs_row *row)
{
    fs_html *html = &page->html;
    const history course = read_history(row);
    const fs_chart chart = fit_chart(html, &course);
    const fs_label unit = fs_unit_of(page->units, fs_find_cell(row, "values")->column.measure);
    fs_html_put(html, "<figure>\n<figcaption><b>%s</b>", fs_text_in(row, "name"));
    if (fs_text_in(row, "case"))
        fs_html_put(html, " in “%s”", fs_text_in(row, "case"));
    fs_html_put(html, ": %n%m%s ±&nbsp;%f%%</figcaption>\n", course.values[course.count - 1],
                *unit.text ? " " : "", unit.text, 100 * fs_number_in(row, "error"));
    fs_begin_chart(&chart, fs_text_in(row, "name"), WIDTH, HEIGHT);
    put_band(&chart, &course);
    fs_label_round_levels(&chart);
    label_unknowns(&chart);
    fs_put_axes(&chart, "Unknowns", unit.text);
    fs_put_curve(&chart, COLOUR, course.count, course.powers, course.values);
    for (int i = 0; i < course.count; i++)
        put_point(&chart, course.powers[i], course.values[i], course.bars[i]);
    fs_html_put(html, "</svg>\n</figure>\n");
}

void fs_put_refinement(fs_page *page, const fs_row *report)
{
    const fs_table *histories = fs_find_cell(report, "_histories");
    if (!histories)
        return;
    fs_html *html = &page->html;
    fs_html_put(html, "<h2>Refinement</h2>\n<p>An accuracy of %s.</p>\n<div class=\"charts\">\n",
                fs_text_in(report, "_accuracy"));
    for (const fs_row *row = histories->rows; row; row = row->next)
        put_history(page, row);
    fs_html_put(html, "</div>\n<p><small>Each point is a pass, with its error bar. The green band "
                      "is the accuracy asked for, about the last value. Singular spots are left "
                      "out.");
    const int count = (int)fs_number_in(report, "_value_count");
    if (count > histories->count)
        fs_html_put(html,
                    " Of %d values, these %d govern or are the least certain; the JSON report has "
                    "them all.",
                    count, histories->count);
    fs_html_put(html, "</small></p>\n");
    fs_show_table(page, fs_find_cell(report, "refinements"));
}
