// The error that jumps between elements cannot show. Where one element spans a wall there is no
// jump, and rows of like quadratic elements err alike on both sides of a node. In both cases the
// recovered field is out of balance: its divergence is not zero, or not uniform like a body force.
#pragma once

#include "solver/results/results.h"

// What would restore the balance between two opposite faces of an element: a traction on planes
// parallel to them, with s from -1 to 1, of linear s + quadratic (3 s^2 - 1) / 2. A heat flux has
// only the x component.
typedef struct {
    fs_vector3 normal, linear, quadratic;
} fs_imbalance;

enum { FS_MAX_IMBALANCES = FS_MAX_SIDES / 2 };

// `recovered` has, for each stress point, a stress (width 6) or a heat flux (3). Returns how many
// it found; tetrahedra and pyramids have no opposite faces.
int fs_find_imbalances(const fs_model *model, const fs_stress_points *points, int width,
                       const double recovered[], fs_index element, fs_imbalance found[]);

// The stress that has this traction, and nothing within the plane.
static inline fs_stress fs_stress_of_traction(fs_vector3 traction, fs_vector3 n)
{
    const fs_vector3 a = fs_add_scaled(traction, -fs_dot(traction, n) / 2, n);
    return (fs_stress){{2 * n.x * a.x, 2 * n.y * a.y, 2 * n.z * a.z, n.x * a.y + n.y * a.x,
                        n.y * a.z + n.z * a.y, n.x * a.z + n.z * a.x}};
}
