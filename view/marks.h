// Labelled points on a drawn figure.
#pragma once

#include "view/figure.h"

void fs_mark_extremes(const fs_canvas *canvas, const fs_figure *figure);
void fs_mark_focus(const fs_canvas *canvas, const fs_figure *figure);

// With its value or name, position and element.
void fs_mark_reading(const fs_canvas *canvas, const fs_figure *figure, const fs_reading *reading);
fs_text fs_reading_text(const fs_figure *figure, const fs_reading *reading);
