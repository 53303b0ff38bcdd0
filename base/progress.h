// The phases of a job: their times, and word of them to whoever watches.
#pragma once

typedef enum {
    FS_PHASE_READ,
    FS_PHASE_RENUMBER,
    FS_PHASE_ASSEMBLE,
    FS_PHASE_SETUP,
    FS_PHASE_SOLVE,
    FS_PHASE_RECOVER,
    FS_PHASE_WRITE,
    FS_PHASE_REFINE,
    FS_PHASE_COUNT
} fs_phase;

// Starts zeroed but for the listener, which may be NULL.
typedef struct {
    // Called as a phase begins, with 0 iterations, and after each iteration of the solve.
    void (*listener)(void *context, fs_phase phase, int iterations, double estimated_error);
    void *context;
    // Of a nonlinear solve: the last that has converged, and the factor of its load. Otherwise 0.
    int increment;
    double load_factor;
    double seconds[FS_PHASE_COUNT];
    fs_phase phase;
    double phase_began; // 0 while no phase runs
} fs_progress;

// The report's key for the phase.
const char *fs_phase_name(fs_phase phase);

// Ends the running phase and begins another. A phase may be entered several times.
void fs_progress_begin(fs_progress *progress, fs_phase phase);
void fs_progress_end(fs_progress *progress);
void fs_progress_iterate(const fs_progress *progress, int iterations, double estimated_error);
