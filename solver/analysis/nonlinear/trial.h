// Moves Newton's iterate along its step, and finds the forces there.
#pragma once

#include "solver/analysis/nonlinear/newton.h"

typedef struct {
    double length; // of the step
    bool is_extrapolated, stores_tangent, ends_increment, is_subdivided;
} fs_evaluation;

// The trial iterate is another, moved along the step.
fs_status fs_evaluate_trial(fs_newton *newton, const fs_iterate *from, double factor,
                            fs_evaluation how, fs_error *error);

// It becomes the current one.
void fs_take_trial(fs_newton *newton);

// The work that the residual does in the step, for the iterate that was evaluated last, at a length
// of that step. Contact counts as linear: the points that open or close are for the next step.
double fs_slope_of_step(fs_newton *newton, const fs_iterate *iterate, double length);

// Moves along the step, and by less where that overshoots or turns an element inside out. Sets the
// length, which is 0 if no part of the step is sound.
fs_status fs_search_line(fs_newton *newton, double first_slope, fs_evaluation how, double *length,
                         fs_error *error);

// Moves the current iterate's loose bodies until their contacts bear them.
fs_status fs_seat_loose_bodies(fs_newton *newton, bool lands_smoothly, fs_seating *seating,
                               fs_error *error);
