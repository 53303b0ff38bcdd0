// Moves the bodies that only contact holds along their loads, until they touch and are borne.
#pragma once

#include "solver/constraints/contact/loose_bodies.h"

typedef struct {
    bool has_moved;
    // Or NULL: a body whose load nothing would ever stop. It stays where it is.
    const char *leaving_body;
    bool slides; // or else it lifts off
    fs_vector3 position;
} fs_seating;

// The step is on the deformed shape, and has the loads. The residual has the contacts' forces. Adds
// the rigid motion to `displacements`, and what open points travel to their approaches. Friction
// may jam a body askew as it lands; `lands_smoothly` lets it settle first.
fs_status fs_seat_bodies(const fs_step *step, const fs_loose_bodies *loose,
                         const fs_contact_state *start, const fs_vector3 residual[],
                         bool lands_smoothly, fs_contact_iterate *contact,
                         fs_vector3 displacements[], fs_seating *seating, fs_error *error);

// Names a node's body, if only contact holds it and friction has given way all round. No
// motion need then be free: a taper's grip falls as it is drawn.
void fs_find_slipping_body(const fs_step *step, const fs_loose_bodies *loose,
                           const fs_contact_state *state, fs_index node, fs_seating *seating);
