// The lettering around and on a drawn figure: titles, legend, axes and marked values.
#pragma once

#include "view/figure.h"

// The factor on all sizes of text and margins.
double fs_lettering_scale(const fs_canvas *canvas);

// The room that is left for the part.
fs_box fs_stage_of(const fs_canvas *canvas);

void fs_annotate(const fs_canvas *canvas, const fs_figure *figure);
