// Whether a part turns enough, and in such a way, that linear theory may fail. It takes no solve,
// and only a sample of the elements.
#pragma once

#include "solver/model/step.h"

typedef struct {
    double rotation;      // the root mean square, in radians
    double strain;        // its mean size where the energy is
    double shear_energy;  // of the strain H'H / 2 that linear theory drops, were it not relaxed
    double share_of_peak; // the highest stress of that strain, over the highest linear one

    double stress_work; // the energy that the stress stiffness adds to the displacement
    // Turning stretches a slender part that is supported at places far apart, as a tie rod or a
    // cover is, or that bends into a dome. One that is supported at one place and bends as a beam
    // only draws its end in. This is about the most that stretching can change the stress,
    // relative, and then the same for large strain.
    double stretching, straining;
} fs_turning_survey;

fs_turning_survey fs_survey_turning(const fs_step *step, const fs_vector3 displacements[]);
