// The errors that the mesh leaves once the material has yielded.
#pragma once

#include "solver/results/results.h"

// By how many times the largest displacement grows faster than the load at the
// end of the path. At least 1; the path may be NULL.
double fs_displacement_sensitivity(const fs_load_path *path);

// For each stress point. `stress_errors` are those of its von Mises stress.
fs_status fs_find_plastic_strain_errors(const fs_step *step, const fs_results *results,
                                        const double stress_errors[], double errors[],
                                        fs_error *error);

// The share of a collapse factor that the mesh may have added.
double fs_collapse_error(const fs_step *step, const fs_results *results);
