// The outer faces beside an edge of the mesh, and around a corner.
#pragma once

#include "mesh/select.h"

#define FS_DEGREE (M_PI / 180)
// Just under 30 degrees, so that rounding does not decide about a chamfer of that angle.
#define FS_SHARP_ANGLE (29 * FS_DEGREE)
// Between the facets of a coarse bore: seven of them meet at 51 degrees, a hexagon's sides at 60.
#define FS_WIDEST_FACET_ANGLE (56 * FS_DEGREE)
// Faces whose normals differ by less than this lie in one plane.
#define FS_FLAT_ANGLE (1 * FS_DEGREE)

// One of the two faces at an edge, seen from that edge.
typedef struct {
    fs_face face;
    fs_vector3 normal;      // of unit length, at the middle of the edge
    fs_vector3 away;        // of unit length: in the face, square to the edge
    double width;           // along `away`, up to the apex
    fs_index ends[2], apex; // the edge's corners, and the corner farthest from it
} fs_edge_side;

fs_edge_side fs_edge_side_at(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b);

// To a node from the nearest point of the line through the edge.
fs_vector3 fs_offset_from_edge(const fs_mesh *mesh, const fs_index ends[2], fs_index node);

// Of unit length.
fs_vector3 fs_middle_normal(const fs_mesh *mesh, fs_face face);

// Steps to the next outer face at a corner. `*cursor` starts at 0.
bool fs_next_outer_face_at(const fs_mesh *mesh, fs_index corner, fs_index *cursor, fs_face *face);

// Whether all outer faces at a corner are within `angle` of `normal`.
bool fs_stays_within(const fs_mesh *mesh, fs_index corner, fs_vector3 normal, double angle);
