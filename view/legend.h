// What the colours of a figure stand for.
#pragma once

#include "view/figure.h"

// A colour bar for a field, or else the scene's keys. `scale` is that of the lettering.
void fs_draw_legend(const fs_canvas *canvas, const fs_figure *figure, fs_box box, double scale);

// A value of the figure's field with its unit.
fs_text fs_value_text(const fs_figure *figure, double value);
