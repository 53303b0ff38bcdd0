// Doubts about modes that hang on something which the input does not say.
#pragma once

#include "solver/analysis/modes/tangent.h"

// The first value under the tangent as it now is: 0 if the preloads buckle the part, and infinite
// if there is none.
typedef fs_status fs_first_value_finder(fs_tangent *tangent, void *context, double *value,
                                        fs_error *error);

// Which forces make the moments on reference points. It leaves the tangent with the other ones.
fs_status fs_question_couples(fs_tangent *tangent, const fs_modes *modes,
                              fs_first_value_finder *find, void *context, fs_error *error);
