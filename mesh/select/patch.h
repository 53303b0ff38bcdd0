// The facets of a smooth face, as a graph that can be divided into parts.
#pragma once

#include "mesh/round_surface.h"
#include "mesh/select/edge_side.h"

// Normals that differ by less are those of one plane, in a file with six digits too.
#define FS_COPLANAR_ANGLE (0.2 * FS_DEGREE)

typedef struct {
    fs_face face;
    int corner_count, node_count;
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_index across[FS_MAX_FACE_CORNERS]; // the facet beyond the edge from corner k to k + 1; -1 at
                                          // a sharp edge
    fs_vector3 normal;                    // of unit length, in the middle
    double area;
    double bend; // the widest angle between that normal and those at the corners
} fs_facet;

// Counted round and round.
static inline fs_index fs_facet_corner(const fs_facet *facet, int place)
{
    return facet->nodes[place % facet->corner_count];
}

typedef struct {
    const fs_mesh *mesh;
    fs_index count;
    fs_facet *facets; // by ascending element and side, whichever face the spreading started from
} fs_patch;

// `faces` are those of fs_spread_over_smooth_face.
fs_status fs_patch_build(fs_pool *pool, const fs_mesh *mesh, const fs_face faces[], fs_index count,
                         fs_patch *patch, fs_error *error);

// A division of a patch into connected parts.
typedef struct {
    fs_lists facets; // of each part
    fs_index *part_of;
} fs_patch_parts;

// Whether a facet is of one part with its neighbour beyond an edge.
typedef bool fs_facet_link(const fs_patch *patch, const void *context, fs_index facet, int edge);

fs_status fs_patch_divide(fs_pool *pool, const fs_patch *patch, fs_facet_link *links,
                          const void *context, fs_patch_parts *parts, fs_error *error);

// Into the connected parts whose facets have equal labels.
fs_status fs_patch_divide_by(fs_pool *pool, const fs_patch *patch, const fs_index labels[],
                             fs_patch_parts *parts, fs_error *error);

// The widest angle between the normal of a part's first facet and any other on the part.
double fs_part_bend(const fs_patch *patch, const fs_patch_parts *parts, fs_index part);

static inline double fs_angle_between(fs_vector3 a, fs_vector3 b)
{
    return atan2(fs_length(fs_cross(a, b)), fs_dot(a, b));
}

static inline double fs_facet_edge_length(const fs_patch *patch, const fs_facet *facet, int edge)
{
    const fs_vector3 *x = patch->mesh->positions;
    return fs_length(fs_subtract(x[facet->nodes[edge]], x[fs_facet_corner(facet, edge + 1)]));
}

static inline double fs_distance_from(const fs_round_surface *surface, fs_vector3 position)
{
    return fabs(fs_length(fs_radius_to(surface, position)) - surface->radius);
}
