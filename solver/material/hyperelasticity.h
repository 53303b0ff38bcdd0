// The energies of rubber and foam, as functions of the principal logarithmic strains.
#pragma once

#include "solver/material/response.h"

// Sets the stress, moduli and energy along the principal axes.
void fs_stretch(fs_law_kind kind, const fs_law_constants *constants, const double strains[3],
                fs_response *response);
