#include "solver/analysis/heat/solve.h"

#include "base/numeric/host_vector.h"
#include "solver/fem/heat.h"
#include "solver/loads/heat/crossings.h"
#include "solver/loads/heat/films.h"
#include "solver/model/constrained_node.h"

// A fixed temperature supplies what its nodes take beyond their inflows, and its share of that of
// the nodes that are tied to them.
static void add_fixed_flows(const fs_thermal_model *model, const fs_load *solved,
                            fs_heat_flow flows[])
{
    const fs_step *step = &model->step;
    const fs_block_matrix *support_mpc = &model->support_mpc;
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++) {
        const double flow = solved->product[constrained->node] - solved->load[constrained->node];
        if (constrained->supports[0] >= 0)
            flows[model->flow_of_entries[constrained->supports[0]]].value += flow;
        if (!support_mpc->values)
            continue;
        for (fs_index k = support_mpc->pattern.start[constrained->node];
             k < support_mpc->pattern.start[constrained->node + 1]; k++) {
            const int entry = fs_find_constrained(step->constrained, step->constrained_count,
                                                  support_mpc->pattern.items[k])
                                  ->supports[0];
            flows[model->flow_of_entries[entry]].value += support_mpc->values[k] * flow;
        }
    }
}

static fs_status balance(fs_pool *pool, const fs_thermal_model *model, const fs_load *solved,
                         fs_heat_results *results, fs_error *error)
{
    results->flow_count = model->flow_count;
    results->flows = FS_NEW(pool, fs_heat_flow, model->flow_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < model->flow_count; i++)
        results->flows[i] = model->flows[i];
    add_fixed_flows(model, solved, results->flows);
    fs_add_film_flows(model, solved->solution, results->flows);
    for (int i = 0; i < model->flow_count; i++)
        if (!isfinite(results->flows[i].value))
            return fs_reject_thermal_magnitudes(&model->part, error);
    return FS_OK;
}

// Each pass starts from the one before. Only firm crossings need more than one.
static fs_status solve_in_passes(fs_solver *solver, fs_pool *pool, const fs_thermal_model *model,
                                 double inflows[], fs_load *rises, fs_state *solved,
                                 fs_error *error)
{
    enum { FIRM_PASSES = 3 };
    FS_SCRATCH(scratch);
    double *offsets = FS_NEW(&scratch, double, model->crossings.count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int pass = 0, iterations = 0; pass < (model->has_firm_crossings ? FIRM_PASSES : 1);
         pass++) {
        if (pass > 0)
            fs_correct_crossings(model, rises->solution, offsets, inflows);
        FS_TRY(fs_solver_solve_loads(solver, &model->step, 1, rises, error));
        FS_TRY(fs_describe_solve(pool, solver, solved, error));
        solved->iterations = iterations += solved->iterations;
    }
    return FS_OK;
}

static fs_status solve(fs_solver *solver, fs_pool *pool, const fs_thermal_model *model,
                       const fs_stress_points *points, fs_heat_results *results, fs_error *error)
{
    const size_t size = (size_t)model->part.mesh->node_count;
    FS_TRY(fs_set_up_heat(solver, model, error));
    FS_SCRATCH(scratch);
    double *inflows = FS_NEW(&scratch, double, size);
    fs_load rises = {inflows, FS_NEW(&scratch, double, size), FS_NEW(&scratch, double, size)};
    FS_CHECK_MEMORY(&scratch, error);
    fs_combine(size, rises.solution, 1, model->prescribed, 0, model->prescribed);
    fs_combine(size, inflows, 1, model->inflows, 0, model->inflows);
    FS_TRY(solve_in_passes(solver, pool, model, inflows, &rises, &results->solve, error));
    FS_TRY(balance(pool, model, &rises, results, error));
    fs_progress_begin(solver->progress, FS_PHASE_RECOVER);
    return fs_recover_heat(pool, model, points, rises.solution, results, error);
}

fs_status fs_solve_heat(fs_solver *solver, fs_pool *pool, const fs_thermal_model *model,
                        const fs_stress_points *points, fs_heat_results *results, fs_error *error)
{
    const fs_status status = solve(solver, pool, model, points, results, error);
    fs_solver_release(solver);
    return status;
}
