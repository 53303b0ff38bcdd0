// Overlaps that a solution has left. Contact holds in the mean around a node, so a ball or an edge
// sinks into coarse elements; and nothing parts faces that supports hold.
#pragma once

#include "solver/model/contacts.h"
#include "solver/model/doubts.h"
#include "solver/model/state.h"

// Sets a depth for each point of the step's contact state: 0 unless it matters, and a finer mesh
// would lessen it.
fs_status fs_find_hidden_overlaps(fs_pool *pool, const fs_step *step, double accuracy,
                                  double **depths, fs_error *error);

fs_status fs_doubt_overlaps(const fs_step *step, int result, double accuracy, fs_warnings *warnings,
                            fs_error *error);
