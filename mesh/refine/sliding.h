// A cut close to a corner would leave a sliver, so the corner moves to the cut instead.
#pragma once

#include "mesh/refine/imprint_step.h"

// Replaces planned cuts by shifts, where the geometry, earlier imprints and the elements allow it.
void fs_slide_corners(fs_imprint_step *s);
