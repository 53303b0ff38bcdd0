// Places where refinement does not help. The error of a stress falls fourfold as elements are
// halved, unless the stress is singular there, or jumps as at the edge of a load.
#pragma once

#include "solver/analysis/refinement/demands.h"

typedef enum { FS_CONVERGING, FS_STALLED_BOUNDED, FS_STALLED_GROWING } fs_stall;

// The worst corner in one element of the first mesh.
typedef struct {
    double size, error, stress; // 0 if there is none
} fs_stall_sample;

typedef struct fs_stall_record {
    fs_stall_sample at_last_gain, now;
    double last_stress; // in the pass before
    bool is_unresolved; // a notch there is still too small for its elements
    uint8_t stall;
} fs_stall_record;

// A result's records, one for each element of the first mesh, ready for a new pass.
fs_status fs_begin_stall_records(fs_demands *demands, int result, fs_stall_record **records,
                                 fs_error *error);

// Of a corner whose error is too large.
void fs_sample_for_stalls(const fs_demands *demands, fs_stall_record records[], fs_index corner,
                          fs_stall_sample sample, bool is_unresolved);

void fs_find_stalls(const fs_demands *demands, fs_stall_record records[]);

// The gravest in the elements at a corner, unless they are larger than those that stalled.
fs_stall fs_stall_at(const fs_demands *demands, const fs_stall_record records[], fs_index corner);
