// Guesses from the geometry alone what the joints of an assembly are, for a first case file.
#pragma once

#include "solver/model/joints.h"

typedef enum {
    FS_LOOKS_APART,   // a gap parts the bodies
    FS_LOOKS_BONDED,  // they touch or overlap, and are none of the following
    FS_LOOKS_PINNED,  // one lies in a bore of the other, and is no bolt
    FS_LOOKS_CLAMPED, // a bolt presses them together
} fs_joint_look;

static inline bool fs_looks_like_contact(fs_joint_look look)
{
    return look == FS_LOOKS_PINNED || look == FS_LOOKS_CLAMPED;
}

typedef struct {
    const fs_joint *joint; // of the pair's, the one with shared nodes if there is one
    fs_joint_look look;
} fs_joint_guess;

// Starts zeroed; release the model's pool when done, after a failure too.
typedef struct {
    fs_model model; // with only the mesh and its joints
    fs_index count;
    fs_joint_guess *items; // one for each pair of bodies
    fs_index *wholes;      // for each body: the first of those that bonds make one piece with it
} fs_joint_guesses;

fs_status fs_guess_joints(const fs_mesh *mesh, fs_joint_guesses *guesses, fs_error *error);
