// The part that two outer faces have in common, seen along the normal of one of them.
#pragma once

#include "mesh/select.h"

typedef struct {
    fs_face face;
    fs_index part; // faces of one part are never tied to each other
    int node_count;
    fs_index nodes[6];
    bool curved;
    fs_vector3 normal; // of the plane through the corners; outward, of unit length
    double area;       // between the corners
    double reach;      // the widest gap or penetration that is looked for
    double faceting;   // see faceting.h
} fs_tie_face;

// `within` is the reach, or 0 for one that suits the face's size.
fs_tie_face fs_tie_face_of(const fs_mesh *mesh, fs_face face, fs_index part, double within);

// One point in the barycentric coordinates of both faces.
typedef struct {
    double dependent[3], master[3];
} fs_shared_point;

// A convex polygon. It has at most six vertices but for rounding.
typedef struct {
    int count;
    fs_shared_point vertices[9];
} fs_segment;

// A curved face counts as four flat facets.
enum { FS_MAX_SEGMENTS = 16 };

// Returns the number of segments; 0 unless the faces look towards each other.
int fs_clip_faces(const fs_mesh *mesh, const fs_tie_face *dependent, const fs_tie_face *master,
                  fs_segment segments[FS_MAX_SEGMENTS]);

// The share of a face in the triangle between three of its points.
static inline double fs_triangle_share(const double a[3], const double b[3], const double c[3])
{
    return fabs((b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]));
}

// The share of the dependent face in the triangle of vertices 0, `last` - 1 and `last`.
static inline double fs_segment_share(const fs_segment *segment, int last)
{
    return fs_triangle_share(segment->vertices[0].dependent, segment->vertices[last - 1].dependent,
                             segment->vertices[last].dependent);
}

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
