// Where a refined mesh lies in the first one, from which it descends by bisections.
#pragma once

#include "mesh/mesh.h"
#include "mesh/refine/patch.h"

// A point of the first mesh: the weighted mean of one to four of its corners. So it is that corner,
// or lies inside that edge, face or element.
typedef struct fs_first_place {
    int count;
    fs_index corners[4]; // ascending
    double weights[4];
} fs_first_place;

typedef struct fs_first_mesh {
    const fs_mesh *mesh; // prepared, of 10-node tetrahedra

    // They cover the outer faces, and those inner ones that must keep their shape.
    const fs_surface_patch *patches;
    fs_lists patch_corners, corner_patches;

    bool *is_re_entrant; // for each edge: the true surface has a hollow kink there
} fs_first_mesh;

// Without patches of its own, the mesh gets those of a rebuilt surface.
fs_status fs_make_first_mesh(fs_pool *pool, const fs_mesh *mesh, fs_first_mesh *first,
                             fs_error *error);

// Both must lie in one element.
void fs_add_place(fs_first_place *sum, double factor, const fs_first_place *place);

// Of any node. The first mesh's own nodes have places too.
fs_first_place fs_first_place_of(const fs_mesh *mesh, fs_index node);

// Whether it lies on the corner, edge or face between these corners of the first mesh.
bool fs_place_is_within(const fs_first_place *place, int count, const fs_index corners[]);

// For each element of the first mesh: its parts in a refined one.
fs_status fs_list_parts(fs_pool *pool, const fs_mesh *fine, fs_lists *parts, fs_error *error);

// Whether a part has a piece of the edge, face or element between these corners of the first mesh.
bool fs_find_piece(const fs_mesh *fine, fs_index part, int count, const fs_index corners[],
                   fs_index piece[4]);

// The first patch that holds the place, and its coordinates in that; or NULL.
const fs_surface_patch *fs_patch_at(const fs_first_mesh *first, const fs_first_place *place,
                                    double weights[3]);

// The node on the edge between two corners of a prepared mesh of tetrahedra; -1 if there is none.
fs_index fs_middle_node(const fs_mesh *mesh, fs_index a, fs_index b);

// Of an edge of a refined mesh.
bool fs_lies_on_re_entrant_edge(const fs_mesh *mesh, fs_index a, fs_index b);
