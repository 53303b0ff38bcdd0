// Whether a deck's mesh is refined: by its own *REFINE MESH, or by the keys of a case file.
#pragma once

#include "io/case/case.h"

// Those keys are the only ones that can be set for a deck.
fs_status fs_check_deck_overrides(const fs_case *input, fs_error *error);

// Once the deck has been read. If only the deck asks, and cannot be refined, that raises a doubt.
fs_status fs_choose_deck_refinement(fs_case *input, fs_warnings *warnings, fs_error *error);
