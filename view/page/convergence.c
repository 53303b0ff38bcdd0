#include "view/page/convergence.h"

#include "view/round_numbers.h"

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

static fs_spot spot_of(extent range, int iterations, double power)
{
    return (fs_spot){PLOT.left + (PLOT.right - PLOT.left) * iterations / range.iterations,
                     PLOT.top + (PLOT.bottom - PLOT.top) * (range.highest - power) /
                                    (range.highest - range.lowest)};
}

static void put_axes(fs_html *html, extent range)
{
    for (int power = range.highest; power >= range.lowest;
         power -= 1 + (range.highest - range.lowest) / 11) {
        const double y = spot_of(range, 0, power).y;
        fs_html_put(html,
                    "<path d=\"M%f %fH%f\" stroke=\"#dde1e7\"/>"
                    "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">%m%d</text>\n",
                    PLOT.left, y, PLOT.right, PLOT.left - 8, y + 4, power ? "1e" : "",
                    power ? power : 1);
    }
    const int stride = (int)fs_round_down(fmax(range.iterations / 5.0, 1));
    for (int iterations = 0; iterations <= range.iterations; iterations += stride)
        fs_html_put(html, "<text x=\"%f\" y=\"%f\" text-anchor=\"middle\">%d</text>\n",
                    spot_of(range, iterations, 0).x, PLOT.bottom + 18, iterations);
    fs_html_put(html,
                "<path d=\"M%f %fV%fH%f\" fill=\"none\" stroke=\"#5b6675\"/>\n"
                "<text x=\"%f\" y=\"%f\" text-anchor=\"middle\">Iterations</text>\n"
                "<text transform=\"translate(14 %f) rotate(-90)\" text-anchor=\"middle\">"
                "Estimated relative error</text>\n",
                PLOT.left, PLOT.top, PLOT.bottom, PLOT.right, (PLOT.left + PLOT.right) / 2,
                PLOT.bottom + 40, (PLOT.top + PLOT.bottom) / 2);
}

static void put_curve(fs_html *html, extent range, const fs_gallery *gallery, int index)
{
    const fs_curve *curve = &gallery->curves[index];
    fs_html_put(html, "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%m\" points=\"",
                COLOURS[index]);
    for (int i = 0; i < curve->count; i++) {
        const fs_spot spot = spot_of(range, curve->points[i].iterations,
                                     log10(fmax(curve->points[i].error, LEAST_ERROR)));
        fs_html_put(html, "%f,%f ", spot.x, spot.y);
    }
    fs_html_put(html, "\"/>\n");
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
    fs_html_put(html, "<h3>Convergence</h3>\n<svg role=\"img\" aria-label=\"Convergence\" "
                      "width=\"860\" viewBox=\"0 0 860 320\">\n");
    put_axes(html, range);
    for (int i = 0; i < gallery->curve_count; i++)
        put_curve(html, range, gallery, i);
    fs_html_put(html, "</svg>\n");
    if (gallery->has_more_curves)
        fs_html_put(html, "<p><small>These are the first %d solves.</small></p>\n", FS_MOST_CURVES);
}
