// A deck is an input that holds its own mesh.
#pragma once

#include "io/case/case.h"

// Reads input->path, in one pass, into:
// - `mesh`, as fs_mesh_read would leave it, with the nodes that no tetrahedron uses;
// - `description`: materials, ties and discrete parts, and the supports that all steps share;
// - `study`: a case for each step. Its description is a copy of the common one, with loads, and
//   with its own supports after the common ones;
// - `files`: the deck, then what it includes, as far as that is known if it fails.
// The path, the order and the tolerance are set already.
typedef fs_status fs_deck_reader(fs_case *input, fs_warnings *warnings, fs_error *error);

// By the path's extension. NULL for anything but a deck.
fs_deck_reader *fs_find_deck_reader(const char *path);

// The part of fs_case_read that concerns decks.
fs_status fs_deck_read(const char *path, fs_case *input, fs_warnings *warnings, fs_error *error);
