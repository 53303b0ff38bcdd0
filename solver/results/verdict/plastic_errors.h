// The errors that the mesh leaves once the material has yielded.
#pragma once

#include "solver/results/results.h"

// By how many times the largest displacement grows faster than the load at the
// end of the path. At least 1; the path may be NULL.
double fs_displacement_sensitivity(const fs_load_path *path);

// The relative error that the stiffness of the whole mesh leaves in every plastic strain.
double fs_shared_plastic_strain_error(const fs_results *results);

// For each stress point, with that. `stress_errors` are those of its von Mises stress.
fs_status fs_find_plastic_strain_errors(const fs_step *step, const fs_results *results,
                                        const double stress_errors[], double errors[],
                                        fs_error *error);

// Beyond this a hinge lies within one element, and the error may outgrow its estimate.
static const double FS_UNRESOLVED_COLLAPSE = 1.0 / 6;

// The share of a collapse factor that the mesh may have added. `terms` is NULL, or starts zeroed
// and gets each element's part of that.
double fs_collapse_error(const fs_step *step, const fs_results *results, double terms[]);
