// The heat problems of a study. Load cases with the same thermal entries share one, solved once,
// unless their statics decides where contact is closed.
#pragma once

#include "solver/analysis/heat/solve.h"
#include "solver/model/study_description.h"

typedef struct {
    fs_pool pool;           // of the results
    fs_thermal_model model; // to bound memory, only the first problem keeps it until its solve
    int users;              // the load cases that have yet to finish
    bool follows_contact;   // of its only load case
    bool is_built, is_solved;
    fs_heat_results results;
} fs_heat_problem;

// Starts zeroed; call fs_heat_study_release when done, after a failure too.
typedef struct {
    fs_pool pool;
    int count;
    fs_heat_problem *problems, **of_cases; // the latter are NULL for a case without one
} fs_heat_study;

// Checks the problem of a load case, if it has one, and lists its selections in `common`. The cases
// come in their order.
fs_status fs_add_heat_case(fs_heat_study *heat, const fs_study_description *study, int load_case,
                           fs_model *common, fs_warnings *warnings, fs_error *error);

// NULL for a result without one, such as a combination.
fs_heat_problem *fs_heat_problem_of(const fs_heat_study *heat, const fs_study_description *study,
                                    int result);

// Does nothing if it is solved already. Contact is as in `earlier`, or without that as at rest.
fs_status fs_solve_heat_problem(fs_solver *solver, fs_heat_problem *problem, const fs_model *common,
                                const fs_stress_points *points,
                                const struct fs_contact_state *earlier, fs_error *error);

// The largest change in a temperature, and the range of the temperatures.
typedef struct {
    double degrees, range;
    fs_index node;
} fs_heat_change;

// A solved problem with another state of contact. The results are in the pool.
fs_status fs_solve_heat_again(fs_solver *solver, const fs_heat_problem *problem,
                              const fs_model *common, const fs_stress_points *points,
                              const struct fs_contact_state *contact, fs_pool *pool,
                              fs_heat_results *results, fs_heat_change *change, fs_error *error);

// They must be in the problem's pool.
void fs_replace_heat_results(fs_heat_problem *problem, const fs_heat_results *results);

// A load case is done with the fields; after the last one they are freed.
void fs_leave_heat_problem(fs_heat_problem *problem);

void fs_heat_study_release(fs_heat_study *heat);
