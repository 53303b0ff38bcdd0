// A step of an analysis: a model under one set of supports and loads. Each load case is one.
#pragma once

#include "base/numeric/block_matrix.h"
#include "solver/model/model.h"

// Constrained directions without a reaction: one that only anchors a free body, and one that
// follows other nodes. Those come last at their node.
enum { FS_NO_SUPPORT = -1, FS_DEPENDENT = -2 };

// Along each of its orthonormal constrained directions, a node's displacement is a value plus what
// the multi-point constraints add. This is the constraint map u = T v + g, with T = (I + mpc) F, F
// = I - sum of d d' and g = sum of value * d.
typedef struct {
    fs_index node;
    int count;
    fs_vector3 directions[3];
    double values[3];
    int supports[3]; // the support that each direction's reaction counts for, or one of the above
} fs_constrained_node;

// The loads of a step: a list, and its sum.
typedef struct {
    const char *name; // of the load case
    int load_count;
    struct fs_applied_load *loads; // as in solver/model/applied_load.h

    fs_vector3 *forces; // consistent, for all nodes: constrained ones and reference points too
    double *temperature_rises;   // at each element's Gauss points, or NULL
    fs_bolt_state *bolts;        // NULL if there are none
    fs_vector3 *initial_forces;  // of the initial strain that those two cause, or NULL
    double initial_force_size;   // the sum of their magnitudes: reactions are accurate beside this
    fs_body_motion acceleration; // under inertia relief; `forces` include the inertia
    fs_resultant *section_loads; // for each section, as in solver/loads/section_loads.h; or NULL
    fs_vector3 *joint_loads;     // as in solver/constraints/joints/shared_nodes.h; or NULL

    // Like the rises, which these include. NULL without them, or unless a material depends on it.
    double *temperatures;
    const bool *removed; // for each element, or NULL: it bears nothing, and comes back unstrained
    const struct fs_deformation *deformation; // of a nonlinear solution under these loads, or NULL
} fs_load_case;

// Starts zeroed; release its pool when done, after a failure too.
typedef struct fs_step {
    fs_pool pool;
    const fs_model *model;
    double solver_tolerance;

    int support_count;
    const char **support_names; // distinct: the keys of the reactions
    fs_index constrained_count;
    fs_constrained_node *constrained; // by ascending node
    fs_index curved_support_count;
    const struct fs_curved_support *curved_supports; // where supports and foundations are curved

    // These three are square over all nodes, with 3 x 3 blocks; `values` is NULL if there are none.
    // Steps that point to the same values and constrain the same directions share a solver's
    // set-up.
    //
    // Row i of `mpc` gives the dependent directions of node i from free directions of others.
    // `support_mpc` gives them from the supported directions: the prescribed values include what it
    // gives, and its transpose passes forces on to the supports. `springs` is a symmetric stiffness
    // beside the elements'.
    fs_block_matrix mpc, support_mpc, springs;
    fs_index spring_count;
    const struct fs_spring *spring_elements;

    const struct fs_contacts *contacts; // NULL without any, or supports that only push
    bool keeps_free_motions; // those that a state of contact leaves, since they have mass

    const fs_free_body *free_body;              // NULL without inertia relief
    const struct fs_free_motions *free_motions; // that anchors fix and no load drives; or NULL

    fs_load_case load_case;
    // Or NULL. A step with a deformation, on whose tangent this one is a small disturbance.
    const struct fs_step *base;

    uint8_t *singularities;       // the model's, and those of the supports and loads
    fs_selection_log *selections; // of the supports, or of the loads
} fs_step;
