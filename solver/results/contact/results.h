// What an engineer reads from the contacts of a solved step.
#pragma once

#include "base/blocks.h"
#include "mesh/read/growing.h"
#include "solver/model/contacts.h"
#include "solver/results/results.h"

// The values of the field `contact_status`.
typedef enum { FS_NODE_NOT_IN_CONTACT, FS_NODE_OPEN, FS_NODE_SLIPS, FS_NODE_STICKS } fs_node_status;

// What one contact does between two bodies, or what a support that only pushes does.
typedef struct {
    const char *name;
    int contact;
    fs_index joint;     // among the model's; -1 for a support, or bodies that only the loads join
    int support;        // or -1
    fs_index bodies[2]; // in the order of the sides; negative where there is none

    fs_vector3 centroid;    // the joint's; or without one, that of the closed area
    fs_resultant resultant; // what the second side exerts on the first, about that
    double closed_area;
    fs_peak max_pressure;
    double max_slip, max_opening;
} fs_contact_result;

typedef struct fs_contact_results {
    FS_GROWING(fs_contact_result) list; // the model's contact joints come first, in their order
    size_t latest;                      // that was looked for
    fs_peak max_pressure;
    fs_vector3 *joint_loads; // as in solver/constraints/joints/shared_nodes.h

    // For each of the mesh's nodes. The gap is NAN, and the rest 0, where nothing lies opposite.
    double *pressures, *gaps, *slips, *statuses;
    double *openings;         // the gap, where the faces touched at rest
    double *pressure_scatter; // of the points' pressures about their local mean
} fs_contact_results;

static inline const fs_contact_state *fs_contact_state_of(const fs_step *step)
{
    return step->load_case.deformation ? step->load_case.deformation->contact : NULL;
}

// What a point exerts on the node of entry k in its row.
static inline fs_vector3 fs_contact_force_at(const fs_contact_state *state, fs_index point,
                                             fs_index k)
{
    const fs_contact_point *at = &state->points[point];
    return fs_block_transpose_times(fs_block(&state->motion, k),
                                    fs_scale(at->area, fs_contact_traction(at)));
}

// That node's part in the mean over the dependent side (0) or the master (1).
static inline double fs_contact_weight(const fs_contact_state *state, int side, fs_index k)
{
    return (side ? state->weights.values[k] : 0) - state->dependent_weights.values[k];
}

// Sets the results' `contact`, if the step has any, and marks singular rims in the step.
fs_status fs_recover_contact(fs_pool *pool, const fs_step *step, fs_results *results,
                             fs_error *error);

void fs_release_contact_fields(fs_pool *pool, fs_contact_results *contact);
