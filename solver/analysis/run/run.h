// A study from its description and its mesh to its results. These calls neither print nor touch a
// file: each result goes to a sink as a frame, and what the reports need of it stays in the run.
#pragma once

#include "solver/analysis/heat/study.h"
#include "solver/analysis/nonlinear/load_path.h"
#include "solver/analysis/refinement/demands.h"
#include "solver/analysis/stability/second_order.h"
#include "solver/analysis/study.h"
#include "solver/results/frame/frame.h"
#include "solver/results/verdict/limits.h"

typedef struct {
    fs_pool fields;
    fs_end_state first_end, end; // the first, if its path has a stage before its own
    fs_step linear_step;
    fs_state linear_state;
} fs_nonlinear_solution;

// A load case or combination. Its arrays over nodes, points and elements are gone once the sink is
// done with its frame.
typedef struct {
    fs_pool pool;
    fs_state equilibrium;
    fs_nonlinear_solution *nonlinear; // or NULL
    bool lacks_linear_solution;
    fs_results results;
    fs_modes modes;
    fs_second_order second_order;
    double *displacement_errors;  // as fs_read_fields takes them
    fs_row *values, *mode_values; // of its frames; NULL where it has none
} fs_solution;

// Starts zeroed but for the members above `pool`, all of which must outlive it. Call
// fs_release_study_run when done, after a failure too.
typedef struct {
    const fs_description *description; // what all load cases share
    const fs_study_description *cases;
    const fs_mesh *mesh; // prepared
    fs_device *device;
    fs_progress *progress;
    fs_warnings *warnings;
    fs_error *error;
    fs_solver_choice solver;
    const fs_cluster *cluster;     // or NULL
    bool anchors_unloaded_motions; // as decks need; otherwise any mechanism is refused
    fs_demands *demands; // of a pass of refinement, or NULL. Once that is superseded, the sink
                         // gets nothing more.

    fs_pool pool;
    fs_model model; // what all load cases share
    fs_study study;
    fs_heat_study heat;
    fs_stress_points points;
    fs_checks checks;
    int solution_count;
    fs_solution *solutions;   // one for each of the study's models
    fs_row **envelope_values; // likewise for each envelope
} fs_study_run;

// Any of the calls may be NULL. One that fails leaves its message in the run's error.
typedef struct {
    void *context;

    // Takes the frame of a result or an envelope, or those of all modes of a result. It may go on
    // reading their fields in the background while the next result is found. `await` then waits
    // for that, and the fields are dropped before any further frame comes.
    fs_status (*take)(void *context, int count, const fs_result_frame frames[]);
    fs_status (*await)(void *context);

    // A load case is about to get its loads; and it is solved, with its loads complete.
    void (*begin_case)(void *context, int load_case);
    void (*end_case)(void *context, int load_case);
    // A result's modes are found, however few, and their frames follow.
    fs_status (*end_modes)(void *context, int result);
    // The iterations from now on belong to `count` results. The subject is "static", "modes" or
    // "heat".
    void (*begin_solve)(void *context, int first_result, int count, const char *subject);
    // Of a nonlinear solve: the increment with this number, from 1, has converged, and is not the
    // last. If the sink wants it, it gets the frame, and is done with that when it returns.
    bool (*wants_increment)(void *context, int result, int number);
    fs_status (*take_increment)(void *context, const fs_result_frame *frame);
    // The solver still has the operator with which it has just solved this static case.
    fs_status (*take_operator)(void *context, const fs_solver *solver, int load_case);
} fs_sink;

// The four steps below, in their order.
fs_status fs_run_study(fs_study_run *run, const fs_sink *sink);

// Builds the model of each load case, and finds where the limits apply.
fs_status fs_prepare_study(fs_study_run *run);

// Refuses a load case without a unique answer.
fs_status fs_check_study(fs_study_run *run);

fs_status fs_solve_study(fs_study_run *run, const fs_sink *sink);

// Decides the limits. FS_NO_ANSWER if a load is not borne, although all results are there; or else
// FS_LIMIT_EXCEEDED unless all limits pass.
fs_status fs_judge_study(fs_study_run *run);

// Adds to the run's error which load case it concerns.
void fs_name_failed_case(const fs_study_run *run, int load_case);

static inline int64_t fs_study_unknowns(const fs_study_run *run)
{
    return (fs_study_is_thermal(run->cases) ? 1 : 3) * (int64_t)run->mesh->node_count;
}

void fs_release_study_run(fs_study_run *run);
