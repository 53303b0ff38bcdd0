// The bolts' forces are N = N0 + S d: N0 from the other loads, and S d from their shortenings d.
// S is symmetric and positive semi-definite, and each product with it is one solution of the model.
// Conjugate directions solve for d. A bolt mostly feels its own shortening, so S is close to its
// diagonal, and a few directions serve however many bolts there are. There are never more
// directions than bolts.
#include "solver/analysis/tightening.h"

#include "base/numeric/host_vector.h"
#include "solver/fem/initial_strain.h"

#include <string.h>

// A joint is slack if it resists with less than this share of the stiffness of the cut elements
// alone. The tolerance of the solutions keeps their error below that: it enters squared. It loosens
// as the forces that are missing shrink.
static const double SLACK = 1e-9, FIRST_TOLERANCE = 1e-7, LAST_TOLERANCE = 1e-5;

// So few bolts are shortened one by one, which is no slower.
enum { FEW_BOLTS = 4 };

typedef struct {
    fs_solver *solver;
    int count, iterations;
    int *bolts;         // the tightened ones
    double *missing;    // the forces that shortening has yet to add
    double *cut;        // each one's stiffness of its cut elements alone
    double *diagonal;   // of S, roughly
    double *directions; // one after another, with d'S d = 1
    double *products;   // S times each
} influences;

static fs_status solve_for_forces(influences *system, fs_step *step, double forces[],
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_state solved;
    FS_TRY(fs_find_initial_forces(&scratch, step, error));
    FS_TRY(fs_solver_solve(system->solver, &scratch, step, &solved, error));
    step->load_case.initial_forces = NULL;
    system->iterations += solved.iterations;
    for (int i = 0; i < system->count; i++)
        forces[i] = fs_bolt_force(step, system->bolts[i], solved.displacements);
    return FS_OK;
}

// The same step with nothing that loads or moves it.
static fs_status unload(fs_pool *pool, const fs_step *step, fs_step **unloaded, fs_error *error)
{
    fs_step *copy = FS_NEW(pool, fs_step, 1);
    fs_constrained_node *constrained = FS_NEW(pool, fs_constrained_node, step->constrained_count);
    const fs_load_case loads = {
        step->load_case.name, .forces = FS_NEW(pool, fs_vector3, fs_model_node_count(step->model)),
        .bolts = FS_NEW(pool, fs_bolt_state, step->model->bolt_count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < step->constrained_count; i++) {
        constrained[i] = step->constrained[i];
        memset(constrained[i].values, 0, sizeof constrained[i].values);
    }
    *copy = *step;
    copy->constrained = constrained;
    copy->load_case = loads;
    *unloaded = copy;
    return FS_OK;
}

static void find_cut_stiffnesses(influences *system, fs_step *unloaded)
{
    for (int i = 0; i < system->count; i++) {
        fs_bolt_state *state = &unloaded->load_case.bolts[system->bolts[i]];
        state->shortening = 1;
        system->cut[i] = fs_bolt_force(unloaded, system->bolts[i], NULL);
        state->shortening = 0;
    }
}

// The first direction shortens all bolts alike, and so shows how stiff each one's joint is.
static void choose_direction(const influences *system, int turn, double direction[])
{
    const size_t n = (size_t)system->count;
    for (size_t i = 0; i < n; i++)
        direction[i] = n <= FEW_BOLTS ? i == (size_t)turn
                       : turn == 0    ? 1 / system->cut[i]
                                      : system->missing[i] / system->diagonal[i];
    for (size_t k = 0; k < (size_t)turn; k++)
        fs_combine(n, direction, 1, direction,
                   -fs_sum_of_products(n, system->products + k * n, direction),
                   system->directions + k * n);
}

// Names the bolt that the direction shortens most; of few, the one that it brought in.
static fs_status refuse_slack(const influences *system, const fs_model *model, int turn,
                              const double direction[], fs_error *error)
{
    int slack = turn;
    for (int i = 0; i < system->count && system->count > FEW_BOLTS; i++)
        slack = fabs(direction[i]) > fabs(direction[slack]) ? i : slack;
    const fs_bolt *bolt = &model->bolts[system->bolts[slack]];
    fs_error_set(error, bolt->where,
                 "bolt \"%s\" cannot be tightened: nothing resists its shortening%s\n"
                 "Join its head and its nut to the parts that it clamps, join those to each "
                 "other, and put `at` between head and nut.",
                 bolt->name, turn > 0 ? ", or only other tightened bolts do" : "");
    return FS_NO_ANSWER;
}

static fs_status take_step(influences *system, int turn, fs_step *unloaded, fs_bolt_state states[],
                           fs_error *error)
{
    const size_t n = (size_t)system->count;
    double *direction = system->directions + turn * n, *product = system->products + turn * n;
    choose_direction(system, turn, direction);
    for (size_t i = 0; i < n; i++)
        unloaded->load_case.bolts[system->bolts[i]].shortening = direction[i];
    FS_TRY(solve_for_forces(system, unloaded, product, error));
    const double energy = fs_sum_of_products(n, direction, product);
    if (!(energy > SLACK * fs_weighted_squares(n, system->cut, direction)))
        return refuse_slack(system, unloaded->model, turn, direction, error);
    for (size_t i = 0; i < n && turn == 0; i++)
        system->diagonal[i] = system->cut[i] * fmax(fabs(product[i]), SLACK);

    fs_combine(n, direction, 1 / sqrt(energy), direction, 0, direction);
    fs_combine(n, product, 1 / sqrt(energy), product, 0, product);
    const double length = fs_sum_of_products(n, direction, system->missing);
    fs_combine(n, system->missing, 1, system->missing, -length, product);
    for (size_t i = 0; i < n; i++)
        states[system->bolts[i]].shortening += length * direction[i];
    return FS_OK;
}

// The largest force that is missing, relative to its pretension. A pretension counts as no less
// than a hundredth of the largest force.
static double shortfall(const influences *system, const fs_bolt_state states[], double largest)
{
    double worst = 0;
    for (int i = 0; i < system->count; i++)
        worst = fmax(worst, fabs(system->missing[i]) /
                                fmax(fabs(states[system->bolts[i]].force), largest / 100));
    return worst;
}

static fs_status find_shortenings(fs_pool *pool, influences *system, fs_step *step, fs_error *error)
{
    fs_bolt_state *states = step->load_case.bolts;
    fs_step *unloaded;
    FS_TRY(solve_for_forces(system, step, system->missing, error));
    for (int i = 0; i < system->count; i++)
        system->missing[i] = states[system->bolts[i]].force - system->missing[i];
    const double largest = fs_largest_magnitude((size_t)system->count, system->missing),
                 tightest = fmin(step->solver_tolerance, FIRST_TOLERANCE);
    FS_TRY(unload(pool, step, &unloaded, error));
    find_cut_stiffnesses(system, unloaded);
    for (int turn = 0; turn < system->count; turn++) {
        const double left = system->count > FEW_BOLTS ? shortfall(system, states, largest) : 1;
        if (left <= step->solver_tolerance)
            break;
        unloaded->solver_tolerance = fmin(tightest / fmin(left, 1), LAST_TOLERANCE);
        FS_TRY(take_step(system, turn, unloaded, states, error));
    }
    return FS_OK;
}

fs_status fs_tighten_bolts(fs_solver *solver, fs_pool *pool, fs_step *step, int *iterations,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    influences system = {solver, .bolts = FS_NEW(&scratch, int, step->model->bolt_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < step->model->bolt_count; i++)
        if (step->load_case.bolts[i].is_tightened)
            system.bolts[system.count++] = i;
    if (system.count == 0)
        return FS_OK;
    system.directions = FS_NEW(&scratch, double, system.count *system.count);
    system.products = FS_NEW(&scratch, double, system.count *system.count);
    system.cut = FS_NEW(&scratch, double, system.count);
    system.diagonal = FS_NEW(&scratch, double, system.count);
    system.missing = FS_NEW(&scratch, double, system.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(find_shortenings(pool, &system, step, error));
    *iterations = system.iterations;
    return FS_OK;
}
