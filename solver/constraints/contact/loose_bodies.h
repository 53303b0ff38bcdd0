// The bodies that only contact holds, and the motions that its closed points leave them.
#pragma once

#include "solver/constraints/contact/tractions.h"
#include "solver/constraints/free_motions.h"

typedef struct {
    fs_kinematics kinematics;
    fs_free_linkage linkage; // all motions that would be free without contact; there may be none
    int *members;            // for each node: the member that it moves with, or -1
} fs_loose_bodies;

// It borrows the step.
fs_status fs_find_loose_bodies(fs_pool *pool, const fs_step *step, fs_loose_bodies *loose,
                               fs_error *error);

// How each point moves with the six unknowns of each member, as blocks of 3 x 6.
fs_status fs_find_mobility(fs_pool *pool, const fs_model *shape, const fs_loose_bodies *loose,
                           const fs_contact_state *state, fs_block_matrix *mobility,
                           fs_error *error);

// The motions that these responses do not resist. It shares all but those with the loose linkage.
fs_status fs_find_unresisted_motions(fs_pool *pool, const fs_model *shape,
                                     const fs_loose_bodies *loose, const fs_pairing *pairing,
                                     const fs_contact_response responses[],
                                     fs_free_linkage *unresisted, fs_error *error);

// The same, with the mobility at hand. There must be loose bodies.
fs_status fs_find_unresisted_by_mobility(fs_pool *pool, const fs_loose_bodies *loose,
                                         const fs_pairing *pairing, const fs_block_matrix *mobility,
                                         const fs_contact_response responses[],
                                         fs_free_linkage *unresisted, fs_error *error);

// Adds one spring at a node for each motion. Under loads that do no work in these, they bear
// nothing.
fs_status fs_anchor_by_springs(fs_pool *pool, const fs_step *step, const fs_free_linkage *linkage,
                               fs_block_matrix *stiffness, fs_error *error);

// Warns of each body that these motions move.
fs_status fs_name_unresisted_motions(const fs_loose_bodies *loose,
                                     const fs_free_linkage *unresisted, fs_warnings *warnings,
                                     fs_error *error);
