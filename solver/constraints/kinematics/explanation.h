// A mechanism in the user's words: which body, how it moves, and what to do.
#pragma once

#include "solver/constraints/kinematics/linkage.h"

// A model as rigid parts.
typedef struct {
    const fs_step *step;
    fs_rigid_parts parts;
} fs_kinematics;

// Sets the text to "`finding`: body 2 (...) can slide along (0, 1, 0)", and then says what the
// trouble may be: a body that it only touches, or a hinge. Otherwise it ends with the `remedy`;
// if that is NULL, it gives no advice at all.
// The mechanism is that of `dependent_count` parts, or of some of them if they are more than a
// linkage may have; with a count of 0 the text does not count its motions.
fs_status fs_explain_mechanism(const fs_kinematics *kinematics, const fs_mechanism *mechanism,
                               fs_index dependent_count, const char *finding, const char *remedy,
                               fs_error *text);

// For more linked parts than can be judged, of which `part` is one. Returns FS_NO_ANSWER, unless
// memory runs out.
fs_status fs_explain_linkage_limit(const fs_kinematics *kinematics, fs_index part,
                                   fs_index dependent_count, fs_error *error);
