// The faces of a mesh of 10-node tetrahedra that must keep their shape, and how they hang together.
#pragma once

#include "mesh/surface/quadric.h"

typedef struct {
    fs_face face;
    fs_index nodes[6];  // node 3 + k lies on edge k, from corner k to the next
    fs_index across[3]; // the facet into which it runs on smoothly over each edge, or -1
    fs_vector3 normal;  // of the corners' plane; an inner facet's may point to either side
    double size;        // the longest edge
    uint64_t groups;    // a hash of the groups of faces that it is in
    bool is_inner;
    // It lies between sets of elements that were picked from the mesh, and stands for no surface.
    bool is_jagged;
    const fs_revolved *surface;    // that it lies on, or NULL
    const fs_quadric *quadrics[3]; // or else one for each corner, unless it is jagged
} fs_hull_facet;

typedef struct {
    const fs_mesh *mesh;
    fs_index count;
    fs_hull_facet *facets;
    fs_lists edge_facets; // for each edge of the mesh
    int true_nodes;       // of a facet's, so many lie on the true surface: 3 or 6
    double rounding;      // how far the file's digits may have moved a node
} fs_hull;

fs_status fs_find_hull(fs_pool *pool, const fs_mesh *mesh, fs_hull *hull, fs_error *error);

// How far a node may lie off a surface that the facet is part of.
static inline double fs_facet_tolerance(const fs_hull *hull, const fs_hull_facet *facet)
{
    return fmin(1e-5 * facet->size + hull->rounding, 2e-3 * facet->size);
}

static inline fs_vector3 fs_facet_position(const fs_hull *hull, const fs_hull_facet *facet,
                                           int node)
{
    return hull->mesh->positions[facet->nodes[node]];
}

// Of the edge that has this node in its middle.
static inline const fs_index *fs_facets_at_edge(const fs_hull *hull, fs_index middle, int *count)
{
    const fs_index *start = hull->edge_facets.start + (middle - hull->mesh->corner_count);
    *count = start[1] - start[0];
    return hull->edge_facets.items + *start;
}

// Which of the facet's corners a node is; -1 if none.
static inline int fs_facet_corner_position(const fs_hull_facet *facet, fs_index node)
{
    return (facet->nodes[0] == node) + 2 * (facet->nodes[1] == node) +
           3 * (facet->nodes[2] == node) - 1;
}

enum { FS_MOST_NEAR_FACETS = 96 };

// Some facets that hang together, and their nodes on the true surface, each once.
typedef struct {
    int count, node_count;
    fs_index facets[FS_MOST_NEAR_FACETS], nodes[6 * FS_MOST_NEAR_FACETS];
    fs_vector3 points[6 * FS_MOST_NEAR_FACETS];
} fs_vicinity;

void fs_begin_vicinity(const fs_hull *hull, fs_index facet, fs_vicinity *near);

// Does nothing if the facet is listed, or if there is no room.
void fs_add_to_vicinity(const fs_hull *hull, fs_index facet, fs_vicinity *near);

// Adds the nearest facets that lie on no known surface yet, until it has so many nodes. It stays
// within a face of the geometry, where the file tells those.
void fs_widen_vicinity(const fs_hull *hull, int node_count, fs_vicinity *near);
