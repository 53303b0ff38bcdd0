// Where a closed contact is singular: a sharp edge presses on a surface that runs on beyond it, or
// friction holds it on the ground. Edges that end flush, and those of a round contact, are regular.
#pragma once

#include "solver/results/contact/local_means.h"

// Those of an earlier state.
void fs_clear_contact_rims(const fs_step *step);

// Marks both sides of the surveyed run in the step's `singularities`.
void fs_mark_contact_rims(const fs_contact_survey *survey);

// On a rim, or in an outer face that touches one.
bool fs_is_beside_contact_rim(const fs_step *step, fs_index node);

// Whether a stress point lies in the open part of a bore that is pulled, as beside a pin in its
// lug. That stress is the bore's own, even if it rises on towards a rim.
bool fs_is_in_open_bore(const fs_step *step, const fs_results *results, fs_index point);
