// The error that jumps between elements cannot show. Where one element spans a wall there is no
// jump, and rows of like quadratic elements err alike on both sides of a node. In both cases the
// recovered field is out of balance: its divergence is not zero, or not uniform like a body force.
#pragma once

#include "solver/results/recovery/energy_norm.h"
#include "solver/results/recovery/nodal_average.h"

// What would restore the balance between a face of an element and its far side: a traction on
// planes parallel to the face, with s from -1 to 1, of linear s + quadratic (3 s^2 - 1) / 2. A heat
// flux has only the x component.
typedef struct {
    fs_vector3 normal, linear, quadratic;
} fs_imbalance;

// The field is a stress (width 6) or a heat flux (3): the element's `own` values at its nodes, and
// those that are `recovered` at its `places`. Returns how many it found, up to FS_MAX_SIDES.
// Tetrahedra have none, since their jumps show every error.
int fs_find_imbalances(const fs_model *model, fs_index element, int width, const double own[],
                       const double recovered[], const fs_index places[], fs_imbalance found[]);

// Recovers a field only where the above reads it. `*recovered` stays NULL if that is nowhere.
fs_status fs_recover_for_imbalances(fs_pool *pool, fs_element_field field,
                                    const fs_stress_points *points, const double **recovered,
                                    fs_error *error);

// The mean square of what they add to the stress, in the energy norm.
double fs_mean_square_of_imbalances(int count, const fs_imbalance found[],
                                    fs_compliance_roots roots);

// The stress that has this traction, and nothing within the plane.
static inline fs_stress fs_stress_of_traction(fs_vector3 traction, fs_vector3 n)
{
    const fs_vector3 a = fs_add_scaled(traction, -fs_dot(traction, n) / 2, n);
    return (fs_stress){{2 * n.x * a.x, 2 * n.y * a.y, 2 * n.z * a.z, n.x * a.y + n.y * a.x,
                        n.y * a.z + n.z * a.y, n.x * a.z + n.z * a.x}};
}
