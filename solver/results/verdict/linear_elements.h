// Where linear elements miss bending, and the error bars do not see how much.
#pragma once

#include "solver/results/verdict/doubted_results.h"

// "locking": linear elements resist by a false stress, of shear or of pressure.
fs_status fs_question_scatter(fs_questioned about, const fs_results *results, fs_error *error);

// The same in a mode, on which limits on these quantities depend.
fs_status fs_question_scatter_of_mode(fs_questioned about, const fs_stress_points *points,
                                      const fs_vector3 shape[], unsigned quantities,
                                      fs_error *error);

// "locking", for all results: linear hexahedra are tapered, and long for the wall's thickness.
fs_status fs_question_taper(fs_questioned about, fs_error *error);

// "spanned_member": one linear element is as long as a member whose bending moment varies.
fs_status fs_question_spans(fs_questioned about, const fs_results *results, fs_error *error);

// The same in a mode, whose shape must live.
fs_status fs_question_spans_of_mode(fs_questioned about, const fs_mode *mode, fs_error *error);
