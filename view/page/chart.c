#include "view/page/chart.h"

#include "view/round_numbers.h"

fs_spot fs_chart_spot(const fs_chart *chart, double x, double y)
{
    const fs_box plot = chart->plot;
    return (fs_spot){
        plot.left + (plot.right - plot.left) * (x - chart->x[0]) / (chart->x[1] - chart->x[0]),
        plot.bottom + (plot.top - plot.bottom) * (y - chart->y[0]) / (chart->y[1] - chart->y[0])};
}

void fs_begin_chart(const fs_chart *chart, const char *label, int width, int height)
{
    fs_html_put(chart->html,
                "<svg role=\"img\" aria-label=\"%s\" width=\"%d\" viewBox=\"0 0 %d %d\">\n", label,
                width, width, height);
}

void fs_label_level(const fs_chart *chart, double y, const char *label)
{
    const fs_spot start = fs_chart_spot(chart, chart->x[0], y);
    fs_html_put(chart->html,
                "<path d=\"M%f %fH%f\" stroke=\"#dde1e7\"/>"
                "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">%s</text>\n",
                start.x, start.y, chart->plot.right, start.x - 8, start.y + 4, label);
}

void fs_label_abscissa(const fs_chart *chart, double x, const char *label)
{
    const fs_spot foot = fs_chart_spot(chart, x, chart->y[0]);
    fs_html_put(chart->html,
                "<path d=\"M%f %fv4\" stroke=\"#5b6675\"/>"
                "<text x=\"%f\" y=\"%f\" text-anchor=\"middle\">%s</text>\n",
                foot.x, foot.y, foot.x, foot.y + 18, label);
}

static void label_round_values(const fs_chart *chart, const double range[2], double least_count,
                               void (*label)(const fs_chart *, double, const char *))
{
    const double span = range[1] - range[0], step = fs_round_down(span / least_count),
                 size = fmax(fabs(range[0]), fabs(range[1]));
    const int digits = (int)fmin(fmax(2 + log10(size / step), 4), 12);
    for (int i = 0; i < span / step; i++) {
        const double value = step * (ceil(range[0] / step) + i);
        if (value <= range[1])
            label(chart, value, fs_precise_numeral(fs_without_noise(value, step), digits).text);
    }
}

void fs_label_round_levels(const fs_chart *chart)
{
    label_round_values(chart, chart->y, 3.5, fs_label_level);
}

void fs_label_round_abscissae(const fs_chart *chart)
{
    label_round_values(chart, chart->x, 2.5, fs_label_abscissa);
}

void fs_put_axes(const fs_chart *chart, const char *x_title, const char *y_title)
{
    const fs_box plot = chart->plot;
    fs_html_put(chart->html,
                "<path d=\"M%f %fV%fH%f\" fill=\"none\" stroke=\"#5b6675\"/>\n"
                "<text x=\"%f\" y=\"%f\" text-anchor=\"middle\">%s</text>\n"
                "<text transform=\"translate(14 %f) rotate(-90)\" text-anchor=\"middle\">"
                "%s</text>\n",
                plot.left, plot.top, plot.bottom, plot.right, (plot.left + plot.right) / 2,
                plot.bottom + 40, x_title, (plot.top + plot.bottom) / 2, y_title);
}

void fs_put_curve(const fs_chart *chart, const char *colour, int count, const double x[],
                  const double y[])
{
    fs_html_put(chart->html, "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%m\" points=\"",
                colour);
    for (int i = 0; i < count; i++) {
        const fs_spot spot = fs_chart_spot(chart, x[i], y[i]);
        fs_html_put(chart->html, "%f,%f ", spot.x, spot.y);
    }
    fs_html_put(chart->html, "\"/>\n");
}
