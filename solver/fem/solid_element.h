// The formulation of a solid element: from nodal displacements to stress, nodal forces and
// stiffness. Beyond the plain isoparametric element it has
//
// - incompatible modes (Wilson and Taylor) in the 8-node hexahedra that must not lock in bending;
// - a projection of the dilatation on a few pressure functions, for rubber;
// - a stiffness against hourglass modes, where reduced integration would leave them free.
#pragma once

#include "solver/fem/gauss_gradients.h"
#include "solver/fem/hourglass.h"
#include "solver/material/law.h"

enum { FS_MAX_PRESSURES = 4 };

typedef struct {
    // Of the element's functions, and after them those of the incompatible modes.
    fs_gauss_gradients at;
    int mode_count;
    bool has_assumed_strain;

    bool has_turning_axes; // else all points have the first material
    const fs_material *materials[FS_MAX_RULE_POINTS];
    fs_material_room rooms[FS_MAX_RULE_POINTS];

    int pressure_count;
    fs_four pressures[FS_MAX_PRESSURES][FS_MAX_GROUPS]; // orthonormal over the volume

    fs_hourglass_control hourglass;
} fs_solid_element;

static inline bool fs_has_incompatible_modes(const fs_element_type *type)
{
    return type->id == FS_HEX8_INCOMPATIBLE || type->id == FS_HEX8_REDUCED;
}

// A constant; and linear functions too in the hexahedra whose dilatation can follow them.
static inline int fs_pressure_count(const fs_element_type *type)
{
    return type->linear == FS_HEX8_INCOMPATIBLE && type->id != FS_HEX8 ? FS_MAX_PRESSURES : 1;
}

// The strain of such an element is its mean, plus what the hourglass modes of the rest would give
// in the parallelepiped that has the map of its centre (Belytschko and Bindeman). Further modes
// relax the bilinear part of its stress (Pian and Tong), so that thin plates do not lock either.
// Its stiffness has a closed form. Decks get Taylor's element instead, which on parallelepipeds is
// CalculiX's; on other shapes CalculiX's fails the patch test.
static inline bool fs_has_assumed_strain(const fs_model *model, const fs_element_type *type)
{
    return type->id == FS_HEX8_REDUCED ||
           (type->id == FS_HEX8_INCOMPATIBLE && !model->trusts_slivers);
}

// The material at the element's centre.
const fs_material *fs_centre_material(const fs_model *model, fs_index element,
                                      fs_material_room *room);

const fs_material *fs_gauss_material(const fs_model *model, fs_index element,
                                     const fs_gauss_table *table, int point,
                                     fs_material_room *room);

void fs_open_solid_element(const fs_model *model, fs_index element, fs_solid_element *solid);

static inline const fs_material *fs_solid_material(const fs_solid_element *solid, int point)
{
    return solid->materials[solid->has_turning_axes ? point : 0];
}

typedef struct {
    fs_vector3 displacements[FS_MAX_NODES_PER_ELEMENT]; // relative to node 0
    fs_material_point points[FS_MAX_RULE_POINTS];
    fs_stress stresses[FS_MAX_RULE_POINTS];
} fs_solid_state;

// From the displacements and the points' temperatures. The incompatible modes take the amplitudes
// that leave no force on them. `added` is a further strain at each point, or NULL.
void fs_find_solid_stress(const fs_solid_element *solid, const fs_strain added[],
                          fs_solid_state *state);

// The stresses in groups, times the points' volumes.
FS_SPECIALISED void fs_weigh_stresses(const fs_gauss_gradients *at, const fs_stress stresses[],
                                      fs_four weighted[][FS_STRESS_COMPONENTS])
{
    for (int g = 0; g < at->table->groups; g++) {
        const int q = g * FS_GROUP, last = at->table->count - 1;
        const double *a = stresses[q].values, *b = stresses[FS_MIN(q + 1, last)].values,
                     *c = stresses[FS_MIN(q + 2, last)].values,
                     *d = stresses[FS_MIN(q + 3, last)].values;
        FS_UNROLL
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            weighted[g][k] = at->volumes[g] * (fs_four){a[k], b[k], c[k], d[k]};
    }
}

double fs_solid_energy(const fs_solid_element *solid, const fs_solid_state *state);

// The integral of stress . grad N.
void fs_integrate_stress(const fs_gauss_gradients *at, const fs_stress stresses[],
                         fs_vector3 forces[]);

// The residual: that, and the forces against hourglass modes.
void fs_solid_forces(const fs_solid_element *solid, const fs_solid_state *state,
                     fs_vector3 forces[]);

// Its derivative, with three rows and columns for each node, for an element that has neither
// assumed strain nor hourglass control.
void fs_solid_matrix(const fs_solid_element *solid, double matrix[]);
