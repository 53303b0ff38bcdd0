// Plans to halve the edges of a first mesh that are too long for a cut along a place.
#pragma once

#include "mesh/refine/imprint_step.h"

// Where a bound may run. `area` is that of the faces that the place selects, or 0 if its volume
// counts.
void fs_plan_halvings(fs_imprint_step *s, const fs_boundary *boundary, const fs_bound *bound,
                      double area);

// Drops the plan, and halves the flagged elements.
void fs_halve_instead(fs_imprint_step *s, const bool is_flagged[]);
