#include "solver/analysis/nonlinear/stability.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/noise.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/family.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/nonlinear/tangent_product.h"
#include "solver/constraints/mechanism.h"
#include "solver/model/mirrors.h"
#include "solver/results/results.h"

#include <string.h>

static const double TEST_SOLVE = 1e-3;

// A product without memory only leaves the test undecided.
static void multiply_rest(void *context, const double *x, double *product)
{
    fs_newton_problem *p = context;
    p->rest = (fs_vector3 *)product;
    fs_multiply_rest(p, (const fs_vector3 *)x, &(fs_error){0});
}

// One equilibrium's test, through all families.
typedef struct {
    fs_newton *newton;
    bool is_stable;
    fs_path_findings found;
    bool has_rest;   // the set-up leaves something out; all families then bear one random load
    double response; // to that load, in the softest motion
} examination;

// For a symmetric form, the motion becomes the answer to a random load, or one without resistance.
static fs_status test_rest(fs_newton_problem p, const fs_step *step, bool *is_stable,
                           fs_vector3 motion[], fs_error *error)
{
    fs_solver *solver = p.linear->solver;
    fs_definiteness_test test = {multiply_rest, &p, .vector = &motion->x,
                                 p.form == FS_FREE_RIM_FORM};
    memset(motion, 0, (size_t)fs_model_node_count(step->model) * sizeof *motion);
    const fs_status status = fs_test_definiteness(solver->linear, &test, error);
    *is_stable = test.is_unsymmetric ? test.outcome == FS_DEFINITE : test.outcome != FS_INDEFINITE;
    return fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error);
}

// The rims have springs in the set-up. The motion is room.
static fs_status test_rims(examination *e, fs_newton_problem p, const fs_step *step,
                           fs_vector3 motion[], fs_error *error)
{
    p.form = FS_FREE_RIM_FORM;
    FS_TRY(test_rest(p, step, &e->is_stable, motion, error));
    if (!e->is_stable || e->found.has_swaying_rim)
        return FS_OK;
    bool bears_caps;
    p.form = FS_CAPPED_FORM;
    FS_TRY(test_rest(p, step, &bears_caps, motion, error));
    fs_rim_work work = {0};
    fs_add_rim_work(step->model, p.linear->loads.loads.capped, 1, motion, &work);
    e->found.has_swaying_rim = !bears_caps && fs_rims_sway(work);
    e->found.rim_position = fs_place_of_largest(step->model->mesh, motion);
    return FS_OK;
}

// Conjugate gradients under a random load converge only if the matrix resists every motion. A
// motion that can buckle has at least the share of one unknown in that load, and usually far more.
// The solver is set up for the step's supports.
static fs_status test_tangent(examination *e, const fs_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_newton *newton = e->newton;
    fs_linearisation *linear = &newton->linear;
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    double *motion = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < size; i++)
        motion[i] = fs_noise(i);
    const fs_status status = fs_solve_linearised(linear, TEST_SOLVE, (fs_vector3 *)motion, error);
    e->is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;

    const fs_newton_problem p = {linear, &newton->state, &newton->current,
                                 .form = FS_SYMMETRIC_FORM, step != newton->ramp.step};
    const fs_load_stiffness *loads = &linear->loads.loads;
    e->has_rest |= linear->loads.of_joints.levers.count + loads->levers.levers.count > 0 ||
                   linear->control.stiffness > 0 || linear->ramp->layout.step || step->free_body ||
                   step->free_motions;
    if (e->has_rest)
        FS_TRY(test_rest(p, step, &e->is_stable, (fs_vector3 *)motion, error));
    const double response = fs_largest_magnitude(size, motion);
    if (response > e->response)
        memcpy(e->found.softest, motion, size * sizeof *motion);
    e->response = fmax(e->response, response);
    return e->is_stable && newton->state.deformation.steadies_rims && loads->capped.count > 0
               ? test_rims(e, p, step, (fs_vector3 *)motion, error)
               : FS_OK;
}

// A family that is free to move has anchors, and is left to the doubts of the linear test.
static fs_status test_family(examination *e, const fs_description *description, unsigned which,
                             fs_error *error)
{
    fs_solver *solver = e->newton->linear.solver;
    fs_step disturbed = *e->newton->ramp.step;
    disturbed.base = &e->newton->state.loaded;
    fs_family family __attribute__((cleanup(fs_leave_family))) = {solver, description};
    FS_TRY(fs_enter_family(&family, &(fs_mode_request){.step = &disturbed}, which, false, error));
    int free_motions = 0;
    FS_TRY(fs_count_mechanisms(&family.step, &free_motions, error));
    if (free_motions > 0)
        return FS_OK;
    const fs_status status = fs_set_up_elasticity(solver, &family.step, error);
    e->is_stable = status == FS_OK;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    return test_tangent(e, &family.step, error);
}

static fs_status test_families(fs_newton *newton, const fs_description *description,
                               bool *is_stable, fs_path_findings *findings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = newton->ramp.step;
    const size_t node_count = (size_t)fs_model_node_count(step->model);
    const fs_status status = fs_linearise_exactly(newton, error);
    *is_stable = false;
    if (status != FS_OK)
        return status == FS_NO_ANSWER ? FS_OK : status;
    examination e = {newton, .found = *findings};
    e.found.softest = FS_NEW(&scratch, fs_vector3, node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(test_tangent(&e, step, error));
    newton->state.deformation.load_stiffness = newton->linear.loads.whole;
    const fs_load_control control = newton->linear.control;
    newton->linear.control.stiffness = 0;
    for (unsigned which = 1; which < fs_family_count(step->model) && e.is_stable; which++)
        FS_TRY(test_family(&e, description, which, error));
    newton->linear.control = control;
    *is_stable = e.is_stable;
    if (!e.is_stable)
        return FS_OK;
    if (!findings->keeps_softest)
        memcpy(findings->softest, e.found.softest, node_count * sizeof(fs_vector3));
    findings->has_swaying_rim = e.found.has_swaying_rim;
    findings->rim_position = e.found.rim_position;
    return FS_OK;
}

static void exchange_caps_and_springs(fs_newton *newton)
{
    newton->state.deformation.steadies_rims = newton->ramp.form.steadies_rims ^= true;
    newton->is_exact = false;
}

// Whichever of caps and springs leaves the part stable stays, for Newton's method too.
fs_status fs_test_equilibrium(fs_newton *newton, const fs_description *description, bool *is_stable,
                              fs_path_findings *findings, fs_error *error)
{
    FS_TRY(test_families(newton, description, is_stable, findings, error));
    if (*is_stable || newton->linear.loads.loads.capped.count == 0)
        return FS_OK;
    exchange_caps_and_springs(newton);
    FS_TRY(test_families(newton, description, is_stable, findings, error));
    if (!*is_stable)
        exchange_caps_and_springs(newton);
    return FS_OK;
}
