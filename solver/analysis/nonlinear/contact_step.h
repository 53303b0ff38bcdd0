// Newton's step for the multipliers of contact.
//
// The set-up has only the points' symmetric stiffness. A further traction y at each point makes up
// the rest: the change of the multipliers, and the pull of friction that follows the pressure. A
// small Krylov iteration finds the y that the law agrees with, at one rough solve for each round.
#pragma once

#include "solver/constraints/contact/loose_bodies.h"

// What the set-up holds of contact.
typedef struct {
    fs_index point_count;
    fs_contact_response *responses;
    fs_free_linkage unresisted; // springs anchor these
} fs_contact_tangent;

// The step is on the deformed shape. Sets the deformation's contact stiffness.
fs_status fs_linearise_contact(fs_pool *pool, const fs_step *turned, const fs_loose_bodies *loose,
                               fs_deformation *deformation, fs_contact_tangent *tangent,
                               fs_error *error);

// Whether it will serve for the points as they are now, on the same pairing.
bool fs_contact_tangent_holds(const fs_contact_tangent *tangent, const fs_contact_iterate *contact);

typedef struct {
    // Replaces forces by the set-up's answer to them.
    fs_status (*solve)(void *context, double target, fs_vector3 vector[], fs_error *error);
    void *context;
    size_t size;               // of a vector
    double target, negligible; // as for the step
    double energy;             // twice that of the step so far; it becomes that of all

    // Set: the work of the points in the step is the first, plus the second times its length.
    double work, work_rate;
} fs_multiplier_search;

// Given the answer to the residual, completes the step, and sets the contact's directions.
fs_status fs_find_multipliers(const fs_contact_tangent *tangent, fs_contact_iterate *contact,
                              fs_multiplier_search *search, fs_vector3 step[], fs_error *error);

// The share of a step after which faces could have passed through each other; it may exceed 1.
fs_status fs_longest_contact_step(const fs_contact_iterate *contact, const fs_vector3 step[],
                                  double *length, fs_error *error);

// The share of a step at which points that change their status stop it.
fs_status fs_cautious_contact_step(const fs_contact_iterate *contact, const fs_vector3 step[],
                                   double energy, double *length, fs_error *error);
