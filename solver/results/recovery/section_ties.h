// Ties in a section's balance. The nodes of a tie's two sides lie at different heights, so the
// forces on those above the plane do not cancel: the tie carries the rest across it.
#pragma once

#include "solver/model/state.h"

// Adds what the nodal forces of the cut elements lack, for each of the model's sections.
fs_status fs_add_tie_forces(const fs_step *step, const fs_state *equilibrium,
                            const fs_section sections[], fs_resultant sums[], fs_error *error);
