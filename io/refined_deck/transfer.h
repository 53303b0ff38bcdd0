// A deck gives everything by id. Each pass of refinement gets the deck as if it had been written
// for that pass's mesh, derived from the deck as it was read.
#pragma once

#include "io/case/case.h"

// Starts zeroed. Release its pool when done, after a failure too.
typedef struct {
    fs_pool pool; // of the present pass's lists
    // As read; `cases` is NULL before the first pass.
    fs_description description;
    fs_load_case_entry *cases;
    fs_deck_requests requests;
} fs_deck_transfer;

// Lets a prepared, refined mesh be found by id, and replaces the input's descriptions and requests
// by those for it. The last pass's are released.
fs_status fs_transfer_deck(fs_deck_transfer *transfer, fs_case *input, fs_mesh *mesh,
                           fs_error *error);
