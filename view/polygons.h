// The faces of a figure's skin, clipped by its cutting plane, and what that plane cuts from its
// elements: polygons that are flat in their reference element.
#pragma once

#include "view/figure.h"

typedef struct {
    double point[FS_MAX_CORNERS];
    fs_line_kind line; // to the next vertex
} fs_vertex;

typedef struct {
    fs_face face; // side -1 lies inside the element
    int count;
    fs_vertex vertices[FS_MAX_EDGES];
} fs_polygon;

// A plane can meet a warped element more than once.
enum { FS_MOST_POLYGONS = FS_MAX_EDGES / 3 };

// Each returns the count of polygons.
int fs_clip_skin_face(const fs_figure *figure, fs_index index, fs_polygon *polygon);
int fs_cut_through_element(const fs_figure *figure, fs_index element,
                           fs_polygon polygons[FS_MOST_POLYGONS]);
