// Makes a new first mesh from an old one, by cutting edges at any point and by moving corners.
#pragma once

#include "mesh/refine/ancestry.h"

// Where a place lies: on the true surface, or else in the curved element.
fs_vector3 fs_position_of_place(const fs_first_mesh *first, const fs_first_place *place);

typedef struct {
    double *cuts;       // for each edge: the share of the way from its lower end, or 0 for no cut
    fs_vector3 *shifts; // for each corner; along the surface, if it lies on that
} fs_recut_plan;

static inline double fs_tetrahedron_volume(const fs_vector3 x[4])
{
    return fs_dot(fs_subtract(x[1], x[0]),
                  fs_cross(fs_subtract(x[2], x[0]), fs_subtract(x[3], x[0]))) /
           6;
}

// Whether the patches at a corner tell where the surface runs, as far as the shift goes.
bool fs_surface_reaches(const fs_first_mesh *first, fs_index corner, fs_vector3 shift);

// Flags each element that the plan would cut into a part too thin for its curvature.
fs_status fs_find_flattened(const fs_first_mesh *first, const fs_recut_plan *plan, bool is_parent[],
                            fs_error *error);

// Fills a zeroed mesh, prepared and with patches of its own. It borrows only the old one's names.
fs_status fs_recut(const fs_first_mesh *first, const fs_recut_plan *plan, fs_mesh *cut,
                   fs_error *error);
