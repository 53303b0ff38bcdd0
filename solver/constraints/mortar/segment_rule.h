// Quadrature over what two faces have in common, one triangle of a segment at a time.
#pragma once

#include "solver/constraints/mortar/segments.h"

enum {
    FS_MOST_LINE_POINTS = 12,
    FS_MAX_SEGMENT_POINTS = FS_MOST_LINE_POINTS * FS_MOST_LINE_POINTS
};

typedef struct {
    fs_shared_point at;
    double area;      // its weight, in the plane
    double shares[2]; // the same as a share of the dependent and of the master reference face
} fs_segment_point;

// The points in the triangle of vertices 0, `last` - 1 and `last`. Returns their number. On flat
// faces with straight edges, they integrate products of two shape functions to about 1e-10.
int fs_segment_rule(const fs_overlap *overlap, const fs_segment *segment, int last,
                    fs_segment_point points[FS_MAX_SEGMENT_POINTS]);
