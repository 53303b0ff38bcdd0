// Newton's method on one increment of the load.
#pragma once

#include "solver/analysis/nonlinear/correction.h"
#include "solver/constraints/contact/seating.h"

// Starts zeroed, and must stay where it is. Call fs_end_newton when done, after a failure too.
typedef struct {
    fs_pool pool;
    fs_ramp ramp;
    fs_linearisation linear;
    fs_iterate start, current, trial; // the first has converged; the others borrow its history
    double *spare_history;
    fs_path_step step, last_increment;
    fs_vector3 *residual;
    fs_loose_bodies loose;
    fs_vector3 *seated; // the rigid motion of those in this attempt; NULL without contact
    double most_energy, most_displacement; // so far: errors are relative to these

    // Of the iterate that was evaluated last.
    fs_pool state_pool;
    fs_loading_state state;
    fs_index unsound; // an element, or -1
    bool is_stored;   // the solver's terms have its tangent
    bool is_exact;    // the set-up has the stress stiffness, of an iterate near this one
} fs_newton;

fs_status fs_begin_newton(fs_newton *newton, fs_solver *solver, const fs_step *earlier,
                          const fs_step *step, bool is_large, fs_error *error);
void fs_end_newton(fs_newton *newton);

typedef struct {
    double factor_step;
    double extrapolation; // the guess is this multiple of the last increment
    fs_load_control control;
    double tolerance;
    double most_share;   // of the displacement so far, that it may add however small its guess
    bool is_subdivided;  // the history that it leaves; see fs_strained_point
    bool lands_smoothly; // as in fs_seat_bodies
} fs_attempt;

typedef struct {
    enum { FS_CONVERGED, FS_DIVERGED, FS_OUTGROWN, FS_SOFTENING, FS_BODY_LEFT } kind;
    int iterations;
    double error;
    double deviation;    // from the guess, relative to that
    double softening;    // of the first step from rest: its share of its own buckling load
    bool was_indefinite; // a tangent on the way
    fs_seating seating;  // the latest
} fs_attempt_outcome;

// From the start. If it converges, the current iterate and the state are those of its end.
fs_status fs_attempt_increment(fs_newton *newton, const fs_attempt *attempt,
                               fs_attempt_outcome *outcome, fs_error *error);

// The converged attempt becomes the start.
void fs_accept_increment(fs_newton *newton);

// Sets the solver up for the whole tangent at the end of a converged attempt, unless it is.
fs_status fs_linearise_exactly(fs_newton *newton, fs_error *error);
