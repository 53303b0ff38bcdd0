// The free motions of loose pieces that are pinned or bonded together.
#pragma once

#include "solver/kinematics/pieces.h"

// The work grows as the cube of this.
enum { FS_MAX_LINKAGE_PIECES = 100 };

// Moves a point x by slide + turn x (x - origin).
typedef struct {
    fs_vector3 turn, slide;
} fs_rigid_motion;

typedef struct {
    int motion_count; // of the whole linkage; if 0, the rest is unset
    fs_index piece;   // the one that moves most
    fs_vector3 origin;
    // Its independent motions: turns, then slides, along the axes where possible. The turn has unit
    // length, or is zero and the slide has.
    int piece_motion_count;
    fs_rigid_motion piece_motions[FS_RIGID_MOTIONS];
} fs_freedom;

// The motions of the members while all other pieces stand still.
fs_status fs_linkage_freedom(const fs_model *model, const fs_rigid_pieces *pieces,
                             const fs_index members[], int member_count, fs_freedom *freedom,
                             fs_error *error);
