// The lists `ties` and `contacts` of a case file.
#pragma once

#include "io/case/entries.h"

fs_status fs_read_joints(const fs_settings *from, fs_setting *root, fs_description *description);

// Of a contact or a support. Leaves the value as it is if the group has no `friction`.
fs_status fs_read_friction(const fs_settings *from, fs_setting *group, double *friction);
