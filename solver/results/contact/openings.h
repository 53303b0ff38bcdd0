// How far faces that touched at rest have parted.
#pragma once

#include "solver/results/contact/results.h"

// Of a point of the contact's pairing at rest: 0 unless it touched then. Raises `openings` to that
// at its nodes on both sides.
double fs_add_opening(const fs_step *step, int contact, fs_index point, double openings[]);
