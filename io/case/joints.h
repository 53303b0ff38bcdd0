// The lists `ties` and `contacts` of a case file.
#pragma once

#include "io/case/case.h"
#include "io/case/entries.h"

fs_status fs_read_joints(const fs_settings *from, fs_setting *root, fs_description *description);

// Where `bonded` has had to leave the solids of this mesh loose, a tie takes its place.
fs_status fs_bond_loose_solids(fs_case *input, const fs_mesh *mesh, fs_error *error);

// Of a contact or a support. Leaves the value as it is if the group has no `friction`.
fs_status fs_read_friction(const fs_settings *from, fs_setting *group, double *friction);
