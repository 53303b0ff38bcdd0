// Long relations as the solver takes them.
//
// Without them a part may be free to move, and multigrid and factors need a definite matrix. So
// they see weak penalty springs on each condition's nodes. They resist whatever the condition does,
// by Cauchy's inequality, and never enters the equations that are solved.
#pragma once

#include "solver/model/long_relations.h"
#include "sparse/algebra.h"

// Shares of a penalty spring. A stiff one slows the search for a slender part's soft motions; a
// weak one lets the part's rigid motion drown its strains in rounding.
#define FS_BED_IN_FLOAT 1e-4
#define FS_BED_IN_DOUBLE 1e-9

// A row for each condition, over all unknowns.
fs_status fs_condition_rows(fs_pool *pool, const fs_model *model, const fs_long_relations *apart,
                            fs_csr *rows, fs_error *error);

// Diagonal blocks, which add up to about the stiffness with which the part resists a punch over
// each condition's nodes.
fs_status fs_make_penalty_springs(fs_pool *pool, const fs_step *step,
                                  const fs_long_relations *apart, fs_block_matrix *penalty_springs,
                                  fs_error *error);
