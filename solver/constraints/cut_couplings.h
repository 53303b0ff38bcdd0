// A coupling that a mirror cuts is a share of one coupling of the whole part.
#pragma once

#include "solver/constraints/prescriptions.h"
#include "solver/model/state.h"

// Gives the model equations of its own, in which the couplings suit its mirrors and its family.
fs_status fs_renew_couplings(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error);

// Holds the points of rigid couplings that reach a mirror, as their other share would. The
// reactions count for the mirror's support.
fs_status fs_fix_cut_couplings(fs_prescriptions *prescribed, fs_error *error);

// Adds what distributing couplings pass through a mirror to the reactions of the mirror's support.
fs_status fs_add_cut_reactions(const fs_step *step, const fs_state *solved,
                               fs_resultant reactions[], fs_error *error);
