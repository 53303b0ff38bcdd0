// What the reports say of the passes of refinement.
#pragma once

#include "solver/analysis/refinement/passes.h"

// The values of the latest pass that tell most, and returns how many. The highest stress, the
// lowest modes, the highest temperature and the largest displacement lead, over all results. The
// others follow by falling error, and the least known one is never left out of several.
int fs_find_leading_values(const fs_passes *passes, int most, const fs_settling_value *leading[]);

// "123.45 MPa +/- 1.2%"
fs_label fs_settling_label(const fs_settling_value *value, const fs_units *units);

// Adds `accuracy`, `accuracy_reached`, `converged` and `refinements`. For the page, `_histories`
// has a row for each leading value, with its course over the passes. The units may be NULL.
void fs_tabulate_passes(fs_row *row, const fs_passes *passes, const fs_units *units);
