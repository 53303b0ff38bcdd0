// No refinement makes a peak surer than the surface that it sits on.
#pragma once

#include "solver/analysis/refinement/stress_demands.h"

// Where the highest regular peak lies on a surface that the mesh leaves open, widens its error bar;
// beyond the accuracy, with a doubt.
fs_status fs_question_surface(const fs_stress_question *question, fs_results *results,
                              fs_error *error);
