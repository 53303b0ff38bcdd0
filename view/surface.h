// The patches of a figure: its skin, what the cutting plane lays open, and its glyphs.
#pragma once

#include "view/figure.h"

fs_status fs_build_surface(fs_figure *figure, fs_error *error);

// Positive where the part is cut away.
double fs_height_over_cut(const fs_cutting_plane *cut, fs_vector3 position);
