// Doubts about the joints that one static result relies on.
#pragma once

#include "solver/model/study_description.h"
#include "solver/results/results.h"

// Raises "open_joint", "slipping_joint", "bonded_pin", and "unjoined" for a
// gap that closes.
fs_status fs_question_joint_results(const fs_study_description *study, int result,
                                    const fs_step *step, const fs_results *results,
                                    fs_warnings *warnings, fs_error *error);
