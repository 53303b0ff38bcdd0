// The library's solver for a field on a mesh's nodes, with its news and failures in the words of
// the physics.
#pragma once

#include "solver/fem/cluster.h"
#include "solver/model/step.h"

typedef struct {
    const char *unknowns, *gradients;
    const char *rounding_cause, *rounding_remedy, *stall_causes, *not_positive_definite;
    fs_status (*reject_magnitudes)(const fs_model *model, fs_error *error);
    // For an unknown that only rounding holds in place.
    void (*explain_loose)(const fs_step *step, size_t unknown, fs_error *error);
} fs_physics_wording;

typedef struct {
    int unknowns_per_node;
    // `step` may be the first member of the field's own model. All goes into the pool.
    fs_status (*make_operator)(fs_pool *pool, const fs_step *step, fs_rank rank, fs_operator *made,
                               fs_error *error);
    fs_physics_wording wording;
} fs_physics;

// Keeps its set-up from one load case to the next, as long as they have the same mesh, materials,
// constrained directions, multi-point constraints and springs. Those must live until it is
// released. Starts zeroed but for the first six members.
typedef struct {
    fs_solver_choice choice;
    fs_device *device;
    fs_progress *progress;
    fs_warnings *warnings;
    double aim; // if not 0, solves go on past their tolerance towards this error, while that helps
    const fs_cluster *cluster; // or NULL
    fs_pool pool;
    const fs_physics *physics; // NULL without a set-up
    fs_operator matrix;
    fs_linear_solver *linear;
} fs_solver;

// Replaces the set-up.
fs_status fs_solver_set_up(fs_solver *solver, const fs_physics *physics, const fs_step *step,
                           fs_error *error);

// To the model's tolerance, else FS_NO_ANSWER.
fs_status fs_solver_solve_loads(fs_solver *solver, const fs_step *step, int count, fs_load loads[],
                                fs_error *error);

// The same to another tolerance, and without a warning where rounding leaves a little more.
fs_status fs_solver_solve_to(fs_solver *solver, const fs_step *step, double tolerance, int count,
                             fs_load loads[], fs_error *error);

// y = K x, of the elements alone.
void fs_solver_multiply_elements(const fs_solver *solver, size_t size, const double *x, double *y);

// Whether the latest solve took a factor of the whole matrix.
bool fs_solver_has_factored(const fs_solver *solver);

// Words a failure of the linear solver, and passes on its status.
fs_status fs_solver_explain(const fs_solver *solver, const fs_step *step, fs_status status,
                            fs_error *error);

// Frees the set-up; the solver can be used again.
void fs_solver_release(fs_solver *solver);
