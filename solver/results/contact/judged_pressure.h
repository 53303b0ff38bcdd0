// The contact pressure that limits and refinement judge. At a sharp rim the pressure is unbounded,
// but its mean over a fixed distance is not. That mean stands for all that rises towards the rim,
// as the structural stress does.
#pragma once

#include "solver/results/contact/results.h"

// Each for all of the mesh's corners.
typedef struct {
    double *values, *errors;
    bool *is_at_rim;     // the pressure rises from there to one
    bool *is_unresolved; // it rises to a regular peak in a contact that is a few elements wide
} fs_judged_pressure;

fs_status fs_find_judged_pressure(fs_pool *pool, const fs_step *step,
                                  const fs_contact_results *contact, fs_judged_pressure *judged,
                                  fs_error *error);
