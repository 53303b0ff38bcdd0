// What the solves with one operator share: the hierarchy or factor of the method in use. It starts
// with the method that is predicted to be cheapest, and moves on to a more robust one when that
// proves slow or stalls.
#pragma once

#include "sparse/core/device.h"
#include "sparse/core/strategy.h"
#include "sparse/direct/direct.h"
#include "sparse/eigen/eigen.h"
#include "sparse/krylov/iterative.h"
#include "sparse/multigrid/multigrid.h"

// Work that needs approximate solves with the operator.
typedef struct {
    fs_status (*run)(void *context, const fs_corrector *corrector, bool *stalled, fs_error *error);
    void *context;
    double tolerance;       // of those solves in all, to predict their cost
    bool reports_progress;  // so that the solves do not
    bool may_be_indefinite; // so a coarse level that cannot be factored is no stall
} fs_solver_task;

struct fs_linear_solver {
    fs_pool pool;
    fs_device *owner; // the caller's, with the back end and the listener
    fs_solver_choice choice;
    bool wants_gpu;
    bool lacks_values; // a refresh has failed
    const fs_forms *matrix;
    struct fs_stored_system *stored;     // if those are of a caller's matrix, not of an operator
    const fs_distribution *distribution; // or NULL
    double cpu_share;                    // of that matrix's rows

    fs_strategy strategy;
    fs_method method, next_method;
    bool tried_ordering, ordering_lacked_memory;
    fs_cholesky *corner_factor;
    fs_factored_system whole_factor;
    fs_pool method_pool;
    fs_iteration iteration;
    fs_multigrid *multigrid;             // of the iteration
    bool has_old_values;                 // so the iteration must be refreshed before it runs
    fs_responses *distributed_responses; // to the conditions, once they are found
    fs_device *cpu, *device;
    char gpu_name[sizeof((fs_device *)0)->name]; // which outlasts a GPU that fails

    fs_index size_in_nodes; // for the number of threads
    int thread_count;
    const fs_solver_task *task; // while it runs
    int iterations;             // of the current case, by the methods that have ended
    double error;               // of the current case
    fs_failure failure;
};

// Starts the GPU in the background if so many unknowns want it. Free the solver after a failure
// too.
fs_status fs_setup_begin(fs_device *device, fs_solver_choice choice, fs_operator_size size,
                         size_t unknowns, fs_index size_in_nodes, fs_linear_solver **solver,
                         fs_error *error);

// How many unknowns of elasticity are as much work as these.
size_t fs_setup_unknowns(fs_index node_count, int width);

// Each public call runs between these two, with as many threads as suit the solver. The first
// returns the caller's number, and the second the status.
int fs_setup_enter(fs_linear_solver *s);
fs_status fs_setup_leave(int threads, fs_status status);

// Before each solve whose iterations are counted apart.
void fs_setup_begin_case(fs_linear_solver *solver);

fs_method fs_setup_first_method(const fs_linear_solver *s);

// Drops all that was made of the operator, which has changed.
void fs_setup_restart(fs_linear_solver *s, fs_method first);

// The operator's values have changed, but not its pattern.
void fs_setup_refresh(fs_linear_solver *s);

// Between loads of one case that have nothing to do with each other.
void fs_setup_begin_loads(fs_linear_solver *solver);

// Runs the task with next_method. If it stalls or is slow, another one is chosen.
fs_status fs_setup_run(fs_linear_solver *s, const fs_solver_task *task, fs_error *error);

// Up to FS_COLUMNS loads, each with a first guess that meets the constraints. FS_NO_ANSWER if no
// method reaches the tolerance for one of them, which is then the first that has not converged.
fs_status fs_converge(fs_linear_solver *solver, double tolerance, int count,
                      fs_refinement refinements[], fs_error *error);

// One correction, for a residual whose largest entry is about 1; see fs_find_correction.
fs_status fs_converge_roughly(fs_linear_solver *solver, fs_correction_request *rough,
                              double *vector, fs_error *error);

// A case of its own, for a pencil whose B is near the matrix. FS_NO_ANSWER if no method reaches
// the tolerance.
fs_status fs_converge_spectrum(fs_linear_solver *solver, const fs_pencil *pencil,
                               fs_spectrum *spectrum, fs_error *error);

// FS_BAD_INPUT unless double can reach it, and it says something.
fs_status fs_check_tolerance(double tolerance, fs_error *error);
