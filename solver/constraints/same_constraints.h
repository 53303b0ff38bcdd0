// Whether two load cases have one stiffness, however their supports were written.
#pragma once

#include "solver/model/model.h"

// The same nodes are held in the same directions, with the same constraint matrix and springs. The
// constrained values may differ.
bool fs_same_constraints(const fs_model *a, const fs_model *b);

// Gives a model with the same constraints the leader's constraint matrix and springs, and restates
// its held values along the leader's directions.
void fs_share_constraints(const fs_model *leader, fs_model *model);
