// The names of the face groups, written on the part.
#pragma once

#include "view/figure.h"

// Each stands where its group shows widest. Those that find no room appear as one zooms in.
void fs_name_faces(const fs_canvas *canvas, const fs_figure *figure);
