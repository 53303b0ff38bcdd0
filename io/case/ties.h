// The list `ties` of a case file.
#pragma once

#include "io/case/entries.h"

fs_status fs_read_ties(const fs_settings *from, fs_setting *root, fs_description *description);
