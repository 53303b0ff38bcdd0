// Whether two load cases have one stiffness, however their supports were written.
#pragma once

#include "solver/model/step.h"

// The same nodes are fixed in the same directions, with the same constraint matrix and springs. The
// constrained values may differ.
bool fs_same_constraints(const fs_step *a, const fs_step *b);

// Gives a model with the same constraints the leader's constraint matrix and springs, and restates
// its prescribed values along the leader's directions.
void fs_share_constraints(const fs_step *leader, fs_step *step);
