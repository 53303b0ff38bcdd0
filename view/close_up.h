// A figure of the stress around a hot spot, from a side where nothing hides it.
#pragma once

#include "view/figure.h"

// Updated and ready to be drawn: undeformed, with the mesh's edges, and with colours that end at
// the spot's value. The part is cut open if the spot cannot be seen from outside.
fs_status fs_compose_close_up(const fs_scene *scene, fs_index node, double von_mises,
                              const char *name, fs_figure *figure, fs_error *error);
