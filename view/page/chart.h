// What the drawings on a page share: a plot with labelled axes, and curves in it.
#pragma once

#include "view/canvas.h"
#include "view/page/html.h"

typedef struct {
    fs_html *html;
    fs_box plot;
    double x[2], y[2]; // what its left and right edges stand for, and its bottom and top
} fs_chart;

fs_spot fs_chart_spot(const fs_chart *chart, double x, double y);

// Begins the drawing, which "</svg>" ends.
void fs_begin_chart(const fs_chart *chart, const char *label, int width, int height);

// A level has a line across the plot.
void fs_label_level(const fs_chart *chart, double y, const char *label);
void fs_label_abscissa(const fs_chart *chart, double x, const char *label);
// Some round values, along a plain axis.
void fs_label_round_levels(const fs_chart *chart);
void fs_label_round_abscissae(const fs_chart *chart);
void fs_put_axes(const fs_chart *chart, const char *x_title, const char *y_title);

void fs_put_curve(const fs_chart *chart, const char *colour, int count, const double x[],
                  const double y[]);
