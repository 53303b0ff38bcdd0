// The free motions of loose parts that are pinned or bonded together.
#pragma once

#include "solver/constraints/kinematics/rigid_parts.h"

// The work grows as the cube of this.
enum { FS_MAX_LINKAGE_PARTS = 100 };
// The bodies that only contact holds count as one linkage.
enum { FS_MAX_LOOSE_PARTS = 300, FS_MAX_LINKAGE_MOTIONS = FS_RIGID_MOTIONS * FS_MAX_LOOSE_PARTS };

// Moves a point x by slide + turn x (x - origin).
typedef struct {
    fs_vector3 turn, slide;
} fs_rigid_motion;

// A basis of the motions that strain no member and break no support. Each motion has the six
// unknowns of restraint.h for each member in turn.
typedef struct {
    int member_count, motion_count;
    fs_index *members;
    fs_vector3 *origins; // of the members
    double length;       // L, the unit of the slides
    double *motions;
} fs_mechanism;

static inline int fs_unknown_count(const fs_mechanism *mechanism)
{
    return FS_RIGID_MOTIONS * mechanism->member_count;
}

static inline double *fs_mechanism_motion(const fs_mechanism *mechanism, int motion)
{
    return mechanism->motions + motion * fs_unknown_count(mechanism);
}

// What a motion of the mechanism does to one member.
static inline fs_rigid_motion fs_member_motion(const fs_mechanism *mechanism, const double motion[],
                                               int member)
{
    const double *own = motion + FS_RIGID_MOTIONS * member;
    return (fs_rigid_motion){{own[0], own[1], own[2]},
                             fs_scale(mechanism->length, (fs_vector3){own[3], own[4], own[5]})};
}

// The motions of the members while all other parts stand still. There may be none.
fs_status fs_find_linkage_motions(fs_pool *pool, const fs_step *step, const fs_rigid_parts *parts,
                                  const fs_index members[], int member_count,
                                  fs_mechanism *mechanism, fs_error *error);

// The part that moves most in a mechanism: a solid one, unless only reference points move.
typedef struct {
    fs_index part;
    fs_vector3 origin;
    // Its independent motions: turns, then slides, along the axes where possible. The turn has unit
    // length, or is zero and the slide has.
    int part_motion_count;
    fs_rigid_motion part_motions[FS_RIGID_MOTIONS];
} fs_freedom;

fs_freedom fs_freest_part(const fs_rigid_parts *parts, const fs_mechanism *mechanism);
