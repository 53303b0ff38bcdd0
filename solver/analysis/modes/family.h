// The eigenproblem of one family of modes. Its constraints are the family's own; the stress in it
// is that of the static states, which are symmetric.
#pragma once

#include "solver/analysis/modes/analyses.h"

// Starts zeroed but for the first two members, and must stay where it is.
typedef struct {
    fs_solver *solver;
    const fs_description *description; // has the supports of the request's model
    fs_model model;
    fs_step step;
    fs_mode_request request;
} fs_family;

// Sets the family's request, from one for the symmetric model. A part that is supported against all
// symmetric motions may be free in another family. Loads then act on its deformation alone, and
// unless it is to vibrate, anchors hold it.
fs_status fs_enter_family(fs_family *family, const fs_mode_request *request, unsigned which,
                          bool vibrates, fs_error *error);

// Call it after a failure too.
void fs_leave_family(fs_family *family);
