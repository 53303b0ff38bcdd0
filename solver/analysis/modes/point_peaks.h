// The stress under a force on a point or a line grows without bound as the mesh is refined, until
// single elements seem to buckle there. No part does.
#pragma once

#include "solver/analysis/modes/load_stiffness.h"

// Scales down the stress stiffness of the states in the elements at point loads and point supports,
// where the factor would take their stress near the modulus. They keep at least the stress of the
// elements around them. `is_blunted` is set if there are any.
fs_status fs_blunt_point_peaks(fs_stress_stiffness *stress, int count,
                               const fs_loaded_state states[], double factor, bool *is_blunted,
                               fs_error *error);
