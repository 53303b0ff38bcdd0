// The error of an iterate, judged from the sizes of its corrections.
//
// If they shrink by a ratio below one half, the error is ratio / (1 - ratio) times the last. A
// stalled loop takes small steps too, so anything else counts as no knowledge at all.
#pragma once

#include <stdbool.h>

enum { FS_MAXIMUM_NORM, FS_ENERGY_NORM, FS_NORM_COUNT };

// Rounding the exact solution to double can itself leave more energy than the tolerance allows, in
// a slender part with flat elements. No solver can mend that, and this many times more is accepted.
enum { FS_ROUNDING_ALLOWANCE = 5 };

typedef struct {
    double target;        // given: the relative error in the energy norm to reach
    double current_error; // given: of the whole solution, relative
    double error;         // returned: estimated like the target, or 0 if unknown
    bool reached;
    // Returned: the largest entry of a soft motion of unit energy norm, or 0 if the corrector
    // resolves every mode alike. An error with little energy can still be large in a soft
    // appendage.
    double flexibility;
} fs_correction;

// Absolute sizes in one norm.
typedef struct {
    double solution, rounding; // given: the iterate, and what storing it in double changes
    double correction;         // given: the latest
    double previous_correction, error;
} fs_norm;

// Starts as fs_error_estimate_begin leaves it.
typedef struct {
    double tolerance;
    bool unloaded; // so the solution may be a rigid motion, whose energy is rounding alone
    fs_norm norms[FS_NORM_COUNT];
    double least_energy_error; // given: a lower bound from the residual
    int corrections;
    double last_ratio, last_inner_error;

    double error; // relative; infinite if unknown
    bool contracting, accepted;
    bool lost_in_rounding; // further corrections cannot help
} fs_error_estimate;

fs_error_estimate fs_error_estimate_begin(double tolerance, bool unloaded);
void fs_error_estimate_update(fs_error_estimate *estimate, const fs_correction *correction);

// Whether the residual is no more than what storing the solution in double leaves.
bool fs_residual_is_rounding(const fs_error_estimate *estimate);

// What remains to be gained, split evenly over as few corrections as float allows.
fs_correction fs_plan_correction(const fs_error_estimate *estimate);
