#include "solver/analysis/run/assessment.h"

#include "solver/analysis/modes/cut_planes.h"
#include "solver/analysis/modes/families.h"
#include "solver/analysis/refinement/collapse_demands.h"
#include "solver/analysis/refinement/contact_demands.h"
#include "solver/analysis/refinement/energy_demands.h"
#include "solver/analysis/refinement/formula_demands.h"
#include "solver/analysis/refinement/guessed_surface.h"
#include "solver/analysis/refinement/stress_demands.h"
#include "solver/analysis/run/nonlinear_result.h"
#include "solver/analysis/stability/displacement_error.h"
#include "solver/results/verdict/doubted_results.h"
#include "solver/results/verdict/excess_stiffness.h"
#include "solver/results/verdict/linear_elements.h"
#include "solver/results/verdict/path_ends.h"
#include "solver/results/verdict/readings.h"

#include <string.h>

// A part that bears a tenth of its buckling load or less bends at most a tenth further than linear
// theory says, and design codes let that go.
static const double SAFE_FACTOR = 10;

// As a share of the highest stress earlier in a sequence.
static const double LARGEST_NOISE = 1e-3;

static fs_energy_question question_of(const fs_study_run *run, int result)
{
    return (fs_energy_question){run->demands, result, &run->study.steps[result], &run->checks};
}

// Room for each corner's part of an error, if the mesh is being refined.
static double *new_terms(fs_pool *pool, const fs_study_run *run)
{
    return run->demands ? FS_NEW(pool, double, run->mesh->corner_count) : NULL;
}

fs_status fs_assess_modes(fs_study_run *run, int result, const fs_mode_request *request)
{
    FS_SCRATCH(scratch);
    double *terms = new_terms(&scratch, run);
    FS_CHECK_MEMORY(&scratch, run->error);
    fs_modes *modes = &run->solutions[result].modes;
    const bool is_modal = request->analysis->kind == FS_MODAL,
               is_preloaded = request->preload_count > 0 || (is_modal && request->own);
    for (fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++) {
        double excess = 0;
        if (mode->value > 0)
            FS_TRY(fs_estimate_excess_stiffness(request->step, &run->points, mode->shape,
                                                is_preloaded ? mode->stiffness : 0, &excess, terms,
                                                run->error));
        mode->error = is_modal ? 1 - sqrt(1 - excess) : excess;
        if (terms && mode->value > 0)
            FS_TRY(fs_demand_for_mode(question_of(run, result), modes, mode, terms, run->error));
    }
    fs_read_modes(&run->checks, result, modes);
    const fs_questioned about = {result, request->step, run->warnings};
    const fs_mode *lowest = fs_lowest_mode(modes);
    const bool is_judged = fs_is_judged(&run->checks, result, FS_OF_MODES);
    if (is_judged && modes->count > 0 && isinf(fs_lowest_mode_value(modes)))
        FS_TRY(fs_doubt_rigid_modes(about, run->error));
    if (is_judged && lowest) {
        FS_TRY(fs_question_taper(about, run->error));
        FS_TRY(fs_question_spans_of_mode(about, lowest, run->error));
    }
    // A static result stands only if the part does not buckle first.
    const bool may_buckle = !is_modal && lowest &&
                            fs_is_judged(&run->checks, result, FS_OF_STATICS) &&
                            lowest->value < fs_most_stiffening(request->step->model);
    if (lowest && (is_judged || may_buckle))
        FS_TRY(fs_question_scatter_of_mode(about, &run->points, lowest->shape,
                                           FS_OF_MODES | (may_buckle ? FS_OF_STATICS : 0),
                                           run->error));
    if (!is_modal && modes->count > 0)
        run->checks.stability[result] = (fs_found_stability){
            true, modes->items->value, modes->items->error,
            run->mesh->positions[fs_furthest_node(run->mesh, modes->items->shape)]};
    return fs_question_lowest_mode(about, modes, run->error);
}

static fs_status take_stability(fs_study_run *run, const fs_mode_request *request,
                                const fs_stability *tested, fs_found_stability *found)
{
    if (tested->has_swaying_rim)
        FS_TRY(fs_doubt_swaying_rim(request, tested->rim_position, run->warnings, run->error));
    if (tested->outcome == FS_UNTESTED)
        return fs_raise_doubt(run->warnings,
                              (fs_doubt){"stability_unknown", request->result, FS_OF_STATICS,
                                         run->mesh->positions[fs_furthest_node(
                                             run->mesh, request->own->equilibrium->displacements)],
                                         "Find the factor with analysis = \"buckling\"."},
                              run->error,
                              "the test of whether the part buckles under its loads did not end");
    if (tested->outcome != FS_BUCKLES)
        return FS_OK;
    *found = (fs_found_stability){true, tested->factor, .position = tested->position};
    FS_TRY(
        fs_question_scatter_of_mode((fs_questioned){request->result, request->step, run->warnings},
                                    &run->points, tested->shape, FS_OF_STATICS, run->error));
    FS_SCRATCH(scratch);
    double *terms = new_terms(&scratch, run);
    FS_CHECK_MEMORY(&scratch, run->error);
    FS_TRY(fs_estimate_excess_stiffness(request->step, &run->points, tested->shape, 0,
                                        &found->error, terms, run->error));
    return terms ? fs_demand_for_stability(question_of(run, request->result), found, terms,
                                           run->error)
                 : FS_OK;
}

static fs_status test_stability(fs_study_run *run, fs_solver *solver, int result,
                                const fs_mode_request *request)
{
    fs_stability tested;
    FS_TRY(fs_test_whole_stability(solver, request,
                                   fmax(SAFE_FACTOR, fs_most_stiffening(request->step->model)),
                                   &tested, run->error));
    return take_stability(run, request, &tested, &run->checks.stability[result]);
}

// Symmetric loads bend nothing across a cut, so only the mesh's error needs a margin here.
static fs_status question_cuts(fs_study_run *run, fs_solver *solver, const fs_mode_request *request)
{
    fs_stability tested;
    fs_found_stability found = {0};
    const char *support = NULL;
    FS_TRY(fs_test_across_cuts(solver, request, fs_most_stiffening(request->step->model), &tested,
                               &support, run->error));
    FS_TRY(take_stability(run, request, &tested, &found));
    if (!found.buckles || found.factor * (1 - found.error) > 1)
        return FS_OK;
    const char *caveat = found.factor <= 1 ? ""
                                           : fs_format(&run->warnings->pool,
                                                       "; the mesh is too stiff in that shape, and "
                                                       "the true factor may be as low as %.2g",
                                                       found.factor * (1 - found.error));
    FS_CHECK_MEMORY(&run->warnings->pool, run->error);
    return fs_raise_doubt(
        run->warnings,
        (fs_doubt){"buckles_across_cut", request->result, FS_OF_STATICS, found.position,
                   FS_REMEDY_FOR_CUTS},
        run->error,
        "if support \"%s\" stands for a plane of symmetry, the whole part buckles "
        "across it at %.3g times the loads of \"%s\"%s",
        support, found.factor, request->step->load_case.name, caveat);
}

// Of the largest under a check, or without one of all.
static fs_status estimate_displacement_error(fs_study_run *run, fs_solver *solver, int result,
                                             const fs_check *check, double *relative)
{
    FS_SCRATCH(scratch);
    fs_displacement_error found = {.terms = new_terms(&scratch, run)};
    FS_CHECK_MEMORY(&scratch, run->error);
    FS_TRY(fs_estimate_displacement_error(
        solver, &run->study.steps[result], &run->points, &run->solutions[result].equilibrium,
        check ? check->applies : NULL, run->demands ? 0 : fs_check_bound(check), &found,
        run->error));
    *relative = found.relative;
    return found.terms && found.relative > 0
               ? fs_demand_for_displacement(question_of(run, result), check, found.largest,
                                            found.relative, found.terms, run->error)
               : FS_OK;
}

static fs_status estimate_displacement_errors(fs_study_run *run, fs_solver *solver, int result)
{
    fs_solution *solution = &run->solutions[result];
    if (run->demands && run->model.probe_count > 0)
        FS_TRY(estimate_displacement_error(run, solver, result, NULL, &(double){0}));
    if (!fs_is_judged(&run->checks, result, 1 << FS_DISPLACEMENT))
        return FS_OK;
    solution->displacement_errors = FS_NEW(&solution->pool, double, run->checks.count);
    FS_CHECK_MEMORY(&solution->pool, run->error);
    for (int i = 0; i < run->checks.count; i++) {
        const fs_check *check = &run->checks.items[i];
        if (check->quantity == FS_DISPLACEMENT && fs_check_concerns(&run->checks, check, result))
            FS_TRY(estimate_displacement_error(run, solver, result, check,
                                               &solution->displacement_errors[i]));
    }
    return FS_OK;
}

fs_status fs_assess_equilibrium(fs_study_run *run, fs_solver *solver, int result,
                                const fs_mode_request *request)
{
    const fs_questioned about = {result, request->step, run->warnings};
    const bool is_judged = fs_is_judged(&run->checks, result, FS_OF_STATICS);
    // The load of a buckling analysis may have any size, and a preload is a given.
    if (!request->own || (fs_has_modes(request->analysis) && !is_judged))
        return FS_OK;
    if (!run->solutions[result].nonlinear)
        FS_TRY(estimate_displacement_errors(run, solver, result));
    // Under large displacement nothing is left out, and the path has tested the stability.
    if (fs_pass_is_superseded(run->demands) || request->own->tangent)
        return FS_OK;
    if (is_judged && request->preload_count > 0)
        FS_TRY(fs_doubt_preload(about, request->own->equilibrium,
                                fs_result_name(run->cases, request->preloads->result), run->error));
    if (is_judged && request->analysis->kind != FS_BUCKLING)
        FS_TRY(test_stability(run, solver, result, request));
    const fs_found_stability *stability = &run->checks.stability[result];
    if (stability->buckles && stability->factor <= 1)
        return fs_doubt_unstable(about, stability, run->error);

    fs_solution *solution = &run->solutions[result];
    const bool decides = is_judged && !fs_is_ingredient(run->cases, result),
               is_amplified = stability->buckles && stability->factor < SAFE_FACTOR;
    FS_TRY(fs_estimate_second_order(solver, &solution->pool, request->own,
                                    is_amplified ? stability->factor : INFINITY, !decides,
                                    &solution->second_order, run->error));
    return is_judged ? question_cuts(run, solver, request) : FS_OK;
}

void fs_discount_released_stress(fs_study_run *run, int result)
{
    double earlier = 0;
    for (const fs_analysis *analysis = fs_result_analysis(run->cases, result);
         analysis->loading.continues; analysis = fs_result_analysis(run->cases, analysis->preload))
        earlier = fmax(earlier, run->solutions[analysis->preload].results.max_von_mises.value);
    fs_results *results = &run->solutions[result].results;
    const double noise = fmin(100 * run->study.steps[result].solver_tolerance, LARGEST_NOISE);
    if (!(results->max_von_mises.value < noise * earlier))
        return;
    results->mesh_error = 0;
    results->hot_spot_count = 0;
    memset(results->element_errors, 0, (size_t)run->mesh->element_count * sizeof(double));
}

fs_status fs_demand_for_fields(fs_study_run *run, int result)
{
    fs_solution *solution = &run->solutions[result];
    const fs_energy_question about = question_of(run, result);
    if (result < run->cases->case_count)
        FS_TRY(fs_demand_for_formulas(run->demands, &run->cases->cases[result].description,
                                      run->error));
    if (solution->results.heat)
        FS_TRY(fs_demand_for_heat(about, &solution->results, run->error));
    const fs_analysis *analysis = fs_result_analysis(run->cases, result);
    if (analysis->loading.seeks_collapse &&
        fs_path_is_complete(analysis, solution->equilibrium.path)) {
        FS_TRY(fs_demand_for_collapse(about, &solution->results, run->warnings, run->error));
        // The part is not meant to serve in that state, unless a limit says so.
        if (!fs_is_judged(&run->checks, result, FS_OF_STATICS & ~(1U << FS_COLLAPSE_FACTOR)))
            return FS_OK;
    }
    if (solution->results.contact)
        FS_TRY(fs_demand_for_overlaps(run->demands, about.step, run->error));
    if (solution->results.mesh_error == 0) // nothing is stressed
        return FS_OK;
    FS_TRY(fs_demand_for_mesh_error(about, &solution->results, run->error));
    // The load of a buckling analysis may have any size, and a preload is a given.
    if (fs_has_modes(analysis) && !fs_is_judged(&run->checks, result, FS_OF_STATICS))
        return FS_OK;
    const fs_stress_question question = {run->demands, result, about.step, about.checks,
                                         run->warnings};
    FS_TRY(fs_demand_for_stress(&question, &solution->results, run->error));
    return fs_question_surface(&question, &solution->results, run->error);
}

// The mesh is too stiff in the shape into which the part buckles, which its stresses do not show.
static fs_status assess_bifurcation(fs_study_run *run, int result)
{
    fs_solution *solution = &run->solutions[result];
    const fs_vector3 *shape = solution->nonlinear->end.findings.softest;
    double excess = 0;
    if (shape)
        FS_TRY(fs_estimate_excess_stiffness(fs_linear_step(run, result), &run->points, shape, 0,
                                            &excess, NULL, run->error));
    solution->results.collapse_error = fmax(solution->results.collapse_error, excess);
    return FS_OK;
}

fs_status fs_assess_fields(fs_study_run *run, int result)
{
    fs_solution *solution = &run->solutions[result];
    if (fs_pass_is_superseded(run->demands))
        return FS_OK;
    const fs_questioned about = {result, &run->study.steps[result], run->warnings};
    const bool is_ingredient = fs_is_ingredient(run->cases, result);
    if (solution->nonlinear && solution->equilibrium.path->end == FS_AT_BIFURCATION)
        FS_TRY(assess_bifurcation(run, result));
    FS_TRY(fs_read_fields(&run->checks, result, about.step, &solution->results,
                          is_ingredient ? &(fs_second_order){0} : &solution->second_order,
                          solution->displacement_errors, run->error));
    FS_RELEASE(&solution->pool, solution->second_order.displacement_errors);
    FS_RELEASE(&solution->pool, solution->second_order.stress_errors);
    if (fs_result_analysis(run->cases, result)->kind != FS_STATIC &&
        !fs_is_judged(&run->checks, result, FS_OF_STATICS))
        return FS_OK;
    FS_TRY(fs_question_linearity(
        about, &solution->results, &solution->second_order,
        !is_ingredient && fs_is_judged(&run->checks, result, FS_OF_STATICS), run->error));
    FS_TRY(fs_question_locking(about, &solution->results, run->error));
    if (fs_is_judged(&run->checks, result, FS_OF_STATICS)) {
        FS_TRY(fs_question_taper(about, run->error));
        FS_TRY(fs_question_scatter(about, &solution->results, run->error));
        FS_TRY(fs_question_spans(about, &solution->results, run->error));
    }
    // Where limits bound the stress, they tell whether its error matters.
    if (fs_is_judged(&run->checks, result, FS_OF_STRESS))
        return FS_OK;
    return fs_question_peaks(about, &solution->results, run->error);
}
