// The part that two outer faces have in common, seen along the normal of the dependent one.
#pragma once

#include "solver/constraints/mortar/tie_face.h"

// In the dependent face's mean plane.
typedef struct {
    double x, y;
} fs_plane_point;

static inline double fs_plane_cross(fs_plane_point a, fs_plane_point b)
{
    return a.x * b.y - a.y * b.x;
}

static inline fs_plane_point fs_plane_difference(fs_plane_point a, fs_plane_point b)
{
    return (fs_plane_point){a.x - b.x, a.y - b.y};
}

// A face is one cell, or if it is divided, four of its own shape. The image of
// a cell in the plane is corners[0] + u along_u + v along_v + u v twist, for u and v from 0 to 1.
typedef struct {
    int corner_count;
    fs_plane_point corners[FS_MAX_FACE_CORNERS], along_u, along_v, twist;
    double area;         // of the image; negative for a master's
    const int *vertices; // which of its face's nodes its corners are; NULL for a whole face
} fs_cell_image;

enum { FS_MAX_CELLS = 4 };

// The convex polygon that a dependent cell and a master cell share. It has at most eight vertices
// but for rounding, by which each of four cuts may add half as many again.
typedef struct {
    const fs_cell_image *cells[2];
    int count;
    fs_plane_point vertices[20];
} fs_segment;

typedef struct {
    int count;
    fs_segment items[FS_MAX_CELLS * FS_MAX_CELLS];
    fs_cell_image cells[2][FS_MAX_CELLS];
} fs_segments;

// There are none unless the faces look towards each other.
void fs_clip_faces(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *master,
                   fs_segments *segments);

// Of the triangle of vertices 0, `last` - 1 and `last`.
static inline double fs_fan_area(const fs_segment *segment, int last)
{
    const fs_plane_point *v = segment->vertices;
    return fabs(fs_plane_cross(fs_plane_difference(v[last - 1], v[0]),
                               fs_plane_difference(v[last], v[0]))) /
           2;
}

// Finds the point of the face that has this image. Returns the share of the reference face for each
// unit of area in the plane there.
double fs_point_in_face(const fs_cell_image *cell, fs_plane_point image,
                        double point[FS_MAX_FACE_CORNERS]);

// One place as a point of both faces.
typedef struct {
    double dependent[FS_MAX_FACE_CORNERS], master[FS_MAX_FACE_CORNERS];
} fs_shared_point;

typedef struct {
    const fs_tie_face *dependent, *master;
    double area;      // 0 if they do not overlap
    double gap;       // the largest over that area; penetration counts alike
    double mean_gap;  // negative for a penetration
    double shares[2]; // of the dependent face, and of the master
    fs_shared_point centre;
} fs_overlap;

// The same with the faces' roles exchanged.
fs_overlap fs_reversed_overlap(fs_overlap overlap);

fs_overlap fs_overlap_of(const fs_mesh *mesh, const fs_tie_face *dependent,
                         const fs_tie_face *master);
