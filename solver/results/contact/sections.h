// Contact in a section's balance, as solver/results/recovery/section_ties.h has it for ties.
#pragma once

#include "solver/results/contact/results.h"

// Adds what the nodal forces of the cut elements lack, for each of the model's sections.
fs_status fs_add_contact_forces(const fs_step *step, const fs_section sections[],
                                fs_resultant sums[], fs_error *error);
