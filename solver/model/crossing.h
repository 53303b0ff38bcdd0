// Where heat crosses from one surface to another.
#pragma once

#include "solver/model/entry.h"

// The surface around one node. Its weights sum to 0, and give the mean jump of a field across it.
typedef struct {
    const fs_entry *entry; // the tie or contact
    double area;
    double conductance; // heat flux for each degree; 0 if perfect
    fs_index count;
    const fs_index *nodes; // distinct
    const double *weights;
} fs_crossing;
