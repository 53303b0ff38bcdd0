// The traction at a point of contact, by the augmented Lagrangian of Alart and Curnier.
//
// With a multiplier m, the gap g and the slip s since the increment began, the trial traction is
// m - k (g n + s). The traction is its projection onto what the law admits: no tension, and no more
// shear than friction bears. The law holds exactly, whatever k is, once traction and m agree.
#pragma once

#include "solver/constraints/contact/pairing.h"

typedef struct {
    fs_vector3 multiplier;
    fs_vector3 slip, first_shear; // since the increment began, and then
    double gap;
    fs_vector3 plane[3]; // projects onto the directions in which friction acts
    double softness;     // as in fs_point_geometry
    // A step that turns slender parts opens a gap by its error of second order. With this, only a
    // multiplier that pulls releases a point, and the traction may pull until the next step.
    bool stays_closed;
    bool is_held; // by supports on both sides, along the normal
} fs_contact_trial;

typedef struct {
    fs_contact_status status;
    fs_vector3 traction;
    // Its derivative by the trial traction is the symmetric matrix, and `drag` times the normal.
    fs_vector3 symmetric[3], drag;
} fs_contact_response;

// The exact derivative has no stiffness along the slip, and throws Newton's steps from one side of
// the cone to the other. So it keeps as much as the multiplier is short of the cone in that
// direction (Hueber, Stadler and Wohlmuth). At the solution that is none.
fs_contact_response fs_apply_contact_law(const fs_contact_law *law, fs_vector3 normal,
                                         const fs_point_geometry *geometry,
                                         const fs_contact_trial *trial);
