// Motions that strain nothing and that no support prevents.
#pragma once

#include "solver/model.h"

// FS_NO_ANSWER if there is one, with a message that names the body and the motion. Otherwise
// warns of bodies that are each held, but touch without being joined.
fs_status fs_check_mechanisms(const fs_model *model, fs_warnings *warnings, fs_error *error);
