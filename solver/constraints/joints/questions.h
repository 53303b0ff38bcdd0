// Doubts about joints: where the model's bonds and gaps may not be the part's.
#pragma once

#include "solver/constraints/joints/joints.h"
#include "solver/model/study_description.h"

// Further doubts of one kind about one result would tell nothing new; the joints are all listed.
enum { FS_MOST_JOINT_DOUBTS = 10 };

// Those that hold whatever the loads: "unjoined" and "interference". Also warns of what ties leave
// loose. The model needs its ties and couplings.
fs_status fs_question_joints(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error);
