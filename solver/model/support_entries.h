// Supports as an input describes them.
#pragma once

#include "base/vector3.h"
#include "solver/model/listed_entries.h"

typedef enum {
    FS_SUPPORT_FIXED,
    FS_SUPPORT_SLIDING,
    FS_SUPPORT_SYMMETRY,
    FS_SUPPORT_CYLINDRICAL,
    FS_SUPPORT_SPRING,
    FS_SUPPORT_FOUNDATION,
    FS_SUPPORT_COMPRESSION,
    FS_SUPPORT_LISTED,
} fs_support_kind;

// Prescribes the displacement along each of its unit directions. A cylindrical support gives them
// in radial, tangential and axial components; a sliding one has only a value, along the normal.
typedef struct {
    fs_entry entry;
    int count;
    fs_vector3 directions[3];
    double values[3];
    fs_support_kind kind;

    // On a reference point: the axes about which it prescribes the rotation, in radians.
    bool fixes_rotation[3], names_rotation;
    fs_vector3 turn;

    fs_vector3 axis, on_axis; // of a cylindrical support; a zero axis is to be fitted

    fs_vector3 stiffness, rotational_stiffness;    // of a spring, in all
    double normal_stiffness, tangential_stiffness; // of a foundation, for each unit of area
    double friction;                               // of a support that only pushes

    // Of a listed support, which has no region. Rotations of the mesh's nodes are passed over, and
    // so are nodes that nothing uses.
    fs_nodal_values listed;
} fs_support_entry;
