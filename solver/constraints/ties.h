// Ties glue outer faces whose meshes need not match.
#pragma once

#include "solver/constraints/equations.h"

// How far a tie without `within` reaches: over faceting and what a CAD export loses, or as far as
// the program that a deck was written for.
typedef enum { FS_REACH_OVER_FLAWS, FS_REACH_AS_CALCULIX, FS_REACH_AS_ABAQUS } fs_default_reach;

typedef struct fs_tie_entry {
    fs_entry entry;
    fs_region other_side; // without places, the entry's region has both sides, on different bodies
    double within;        // the widest gap, or 0
    fs_default_reach default_reach;
    bool has_name;      // that the user gave it, or its group
    double conductance; // heat flux for each degree; 0 if perfect
    // It stands for `bonded`, and has no places. It takes all faces that touch, if there are any,
    // but for those of contacts and of earlier ties.
    bool is_bond;
} fs_tie_entry;

static inline bool fs_tie_is_of_deck(const fs_tie_entry *tie)
{
    return tie->default_reach != FS_REACH_OVER_FLAWS;
}

// How the input gives `within`.
static inline const char *fs_reach_key(const fs_tie_entry *tie)
{
    return fs_tie_is_of_deck(tie) ? "POSITION TOLERANCE" : "`within`";
}

// Adds the relations of all ties, their joints, and their summaries to the model's selections.
// Then joins the elements that do not conform.
fs_status fs_apply_ties(const fs_description *description, fs_model *model, fs_equations *equations,
                        fs_warnings *warnings, fs_error *error);
