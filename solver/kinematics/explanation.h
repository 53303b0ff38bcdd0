// A mechanism in the user's words: which body, how it moves, and what to do.
#pragma once

#include "solver/kinematics/linkage.h"

// Leaves the message and returns FS_NO_ANSWER, unless memory runs out. The freedom is that of
// `linked_count` pieces, or of some of them if they are more than a linkage may have.
fs_status fs_explain_mechanism(const fs_model *model, const fs_bodies *bodies,
                               const fs_rigid_pieces *pieces, const fs_freedom *freedom,
                               fs_index linked_count, fs_error *error);

// The same for more linked pieces than can be judged, of which `piece` is one.
fs_status fs_explain_linkage_limit(const fs_model *model, const fs_bodies *bodies,
                                   const fs_rigid_pieces *pieces, fs_index piece,
                                   fs_index linked_count, fs_error *error);
