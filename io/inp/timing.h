// The time within a step: amplitudes, and the stages into which their corners divide the step.
#pragma once

#include "io/inp/history.h"

// Times count as the same within this share of a step.
static const double FS_INP_SAME_TIME = 1e-9;

typedef struct {
    double time;        // of the step
    bool is_before;     // a jump at that time
    bool is_time_point; // results are wanted there
} fs_inp_moment;

typedef FS_GROWING(fs_inp_moment) fs_inp_moments;

typedef struct {
    double period, total_time;                 // the latter at the step's end
    double first_increment, largest_increment; // in time
    bool is_stepped;                           // loads without an amplitude jump at the start

    // The stage that is being described. That of a step without stages ends with it.
    double stage_start;
    fs_inp_moment stage_end;
    bool is_inner_stage; // not the last
} fs_inp_clock;

// Without an amplitude, a value goes this share of the way from what the last step left.
static inline double fs_inp_ramp_at(const fs_inp_clock *clock, double time)
{
    return clock->is_stepped ? 1 : time / clock->period;
}

double fs_inp_amplitude_at(const fs_inp_amplitude *amplitude, const fs_inp_clock *clock,
                           fs_inp_moment moment);
bool fs_inp_outlasts_step(const fs_inp_amplitude *amplitude);
