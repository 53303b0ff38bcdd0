// A description's entries on a refined mesh. Each function replaces some of its lists by copies.
#pragma once

#include "io/refined_deck/lineage.h"
#include "solver/model/description.h"

// What all load cases share: materials, ties, bolts, couplings and equations.
fs_status fs_carry_part(const fs_lineage *lineage, fs_description *description);

fs_status fs_carry_supports(const fs_lineage *lineage, fs_description *description);
fs_status fs_carry_loads(const fs_lineage *lineage, fs_description *description);
fs_status fs_carry_thermal(const fs_lineage *lineage, fs_description *description);
