// What the highest regular peak, the probes and the limits on stress ask of the mesh.
#pragma once

#include "solver/analysis/refinement/demands.h"
#include "solver/results/verdict/limits.h"

typedef struct {
    fs_demands *demands;
    int result;
    const fs_step *step;
    const fs_checks *checks;
    fs_warnings *warnings;
} fs_stress_question;

// Marks the hot spots that the passes have shown to be singular.
fs_status fs_demand_for_stress(const fs_stress_question *question, fs_results *results,
                               fs_error *error);
