// The points of a step's contacts, with their tractions at some displacements.
#pragma once

#include "solver/constraints/contact/law.h"
#include "solver/model/state.h"

// A deformation's contact state is the first member of one of these.
typedef struct fs_contact_iterate {
    fs_pairing pairing;
    fs_pool pool;
    const fs_contacts *contacts;
    // For each point:
    fs_contact_trial *trials;
    fs_contact_response *responses;
    fs_vector3 *directions; // in which the next step takes its multiplier
    fs_vector3 *approaches; // the part of its slip that came before it closed
    double violation;       // the sum of area * (traction - multiplier)^2 / k, which is an energy
} fs_contact_iterate;

static inline const fs_contact_iterate *fs_contact_of(const fs_deformation *deformation)
{
    return (const fs_contact_iterate *)deformation->contact;
}

// Without points or forces. It lasts as long as the pool.
fs_status fs_new_contact_iterate(fs_pool *pool, const fs_step *step, fs_contact_iterate **iterate,
                                 fs_error *error);

// The copy keeps its own step's contacts, and leaves out the points of those that it lacks.
fs_status fs_copy_contact_iterate(const fs_model *model, const fs_contact_iterate *from,
                                  fs_contact_iterate *to, fs_error *error);

typedef struct {
    const fs_step *step; // with the deformation at which the tractions are wanted
    const fs_contact_iterate *start;
    const fs_vector3 *first_displacements; // these two as the increment began
    const fs_contact_iterate *from;        // the multipliers are its own, moved by `length`
    double length;
    double eased_share; // of the overlap at rest, that does not count yet
    bool is_last;       // of its increment
} fs_traction_request;

fs_status fs_find_tractions(const fs_traction_request *request, fs_contact_iterate *to,
                            fs_error *error);

// The iterate ends an increment. The directions become the change of the tractions in it.
void fs_settle_tractions(const fs_contact_iterate *start, fs_contact_iterate *end);

fs_index fs_count_closed_points(const fs_contact_iterate *iterate);

// Since the increment began.
double fs_largest_slip(const fs_contact_iterate *iterate);

// What a point would bear after a further relative motion.
fs_contact_response fs_respond_after(const fs_contact_iterate *iterate, fs_index point,
                                     fs_vector3 motion, fs_vector3 multiplier_change);

// Sets each point's relative motion under the displacements.
void fs_find_relative_motions(const fs_contact_state *state, const fs_vector3 displacements[],
                              fs_vector3 motions[]);

// Adds the nodal forces of a traction at each point.
void fs_add_traction_forces(const fs_contact_state *state, const fs_vector3 tractions[],
                            fs_vector3 forces[]);
