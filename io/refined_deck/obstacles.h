// What keeps a deck from being refined.
#pragma once

#include "io/case/case.h"

// Rejects a deck, as read, that would become another model on a finer mesh.
fs_status fs_check_deck_for_refinement(const fs_case *input, fs_error *error);
