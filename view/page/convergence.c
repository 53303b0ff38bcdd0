#include "view/page/convergence.h"

#include "view/page/chart.h"
#include "view/round_numbers.h"

#include <stdio.h>

static const fs_box PLOT = {70, 14, 620, 274};
static const double LEAST_ERROR = 1e-16;

static const char *const COLOURS[FS_MOST_CURVES] = {"#2b72d6", "#e03a2f", "#2ea043", "#f28c18",
                                                    "#8a55cf", "#19b3c9", "#d6409f", "#8a7a10",
                                                    "#1b4585", "#9c2222", "#1d6b33", "#5b6675"};

typedef struct {
    int iterations, lowest, highest; // the last two are powers of ten
} extent;

static extent find_extent(const fs_gallery *gallery)
{
    extent range = {2, -1, 0};
    for (const fs_curve *curve = gallery->curves; curve < gallery->curves + gallery->curve_count;
         curve++)
        for (int i = 0; i < curve->count; i++) {
            const double power = log10(fmax(curve->points[i].error, LEAST_ERROR));
            range.iterations = FS_MAX(range.iterations, curve->points[i].iterations);
            range.lowest = (int)fmin(range.lowest, floor(power));
            range.highest = (int)fmax(range.highest, ceil(power));
        }
    return range;
}

static void put_axes(const fs_chart *chart, extent range)
{
    for (int power = range.highest; power >= range.lowest;
         power -= 1 + (range.highest - range.lowest) / 11) {
        fs_numeral label = {"1"};
        if (power != 0)
            snprintf(label.text, sizeof label.text, "1e%d", power);
        fs_label_level(chart, power, label.text);
    }
    const int stride = (int)fs_round_down(fmax(range.iterations / 5.0, 1));
    for (int iterations = 0; iterations <= range.iterations; iterations += stride)
        fs_label_abscissa(chart, iterations, fs_numeral_of(iterations).text);
    fs_put_axes(chart, "Iterations", "Estimated relative error");
}

static void put_curve(const fs_chart *chart, const fs_gallery *gallery, int index)
{
    fs_html *html = chart->html;
    const fs_curve *curve = &gallery->curves[index];
    double iterations[FS_MOST_CURVE_POINTS], powers[FS_MOST_CURVE_POINTS];
    for (int i = 0; i < curve->count; i++) {
        iterations[i] = curve->points[i].iterations;
        powers[i] = log10(fmax(curve->points[i].error, LEAST_ERROR));
    }
    fs_put_curve(chart, COLOURS[index], curve->count, iterations, powers);
    if (gallery->curve_count == 1 && !gallery->names_steps)
        return;
    fs_html_put(html, "<text x=\"%f\" y=\"%f\" fill=\"%m\">━ ", PLOT.right + 20,
                PLOT.top + 10 + 20 * index, COLOURS[index]);
    if (gallery->names_steps)
        fs_html_put(html, curve->cases.count > 1 ? "%s and %d more: " : "%s: ", curve->cases.first,
                    curve->cases.count - 1);
    fs_html_put(html, "%s</text>\n", curve->cases.subject);
}

void fs_put_convergence(fs_html *html, const fs_gallery *gallery)
{
    if (gallery->curve_count == 0)
        return;
    const extent range = find_extent(gallery);
    const fs_chart chart = {html, PLOT, {0, range.iterations}, {range.lowest, range.highest}};
    fs_html_put(html, "<h3>Convergence</h3>\n");
    fs_begin_chart(&chart, "Convergence", 860, 320);
    put_axes(&chart, range);
    for (int i = 0; i < gallery->curve_count; i++)
        put_curve(&chart, gallery, i);
    fs_html_put(html, "</svg>\n");
    if (gallery->has_more_curves)
        fs_html_put(html, "<p><small>These are the first %d solves.</small></p>\n", FS_MOST_CURVES);
}
