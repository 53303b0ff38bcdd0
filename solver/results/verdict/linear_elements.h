// Where linear elements miss bending, and the error bars do not see how much.
#pragma once

#include "solver/results/verdict/doubted_results.h"

// "locking": linear wedges and pyramids resist bending by a false stress.
fs_status fs_question_shear_locking(fs_questioned about, const fs_results *results,
                                    fs_error *error);

// "spanned_member": one linear element is as long as a member whose bending moment varies.
fs_status fs_question_spans(fs_questioned about, const fs_results *results, fs_error *error);

// The same in the lowest mode, whose shape must live.
fs_status fs_question_spans_of_mode(fs_questioned about, const fs_modes *modes, fs_error *error);
