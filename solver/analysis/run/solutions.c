// A study's load cases and combinations, each from its solve to its frames.
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/load_case.h"
#include "solver/analysis/modes/families.h"
#include "solver/analysis/modes/preloads.h"
#include "solver/analysis/run/assessment.h"
#include "solver/analysis/run/heated_contact.h"
#include "solver/analysis/run/study_tables.h"
#include "solver/analysis/run/theory.h"
#include "solver/loads/bolts.h"
#include "solver/loads/sum.h"
#include "solver/loads/temperature_rises.h"
#include "solver/results/frame/envelope.h"
#include "solver/results/frame/tabulation.h"
#include "solver/results/joints/result_doubts.h"

// What lasts from one result to the next.
typedef struct {
    fs_study_run *run;
    const fs_sink *sink;
    fs_solver solver;
    bool *is_term;              // for each result: a combination needs it, or it is a preload
    int written;                // the result whose fields the sink may still be reading, or -1
    fs_result_frame frame;      // of that result
    fs_pool fields;             // those that were computed for that frame
    fs_result_frame *envelopes; // without fields in a study of one result
} sequence;

// Frees the arrays over nodes. What a report needs stays.
static void release_solved_case(fs_study_run *run, int result)
{
    fs_step *step = &run->study.steps[result];
    fs_solution *solution = &run->solutions[result];
    fs_pool *loads = result < run->cases->case_count ? &step->pool : &solution->pool;
    fs_drop_nonlinear_solution(run, result);
    fs_release_loads(&step->load_case);
    FS_RELEASE(loads, step->load_case.forces);
    FS_RELEASE(loads, step->load_case.temperature_rises);
    FS_RELEASE(loads, step->load_case.temperatures);
    FS_RELEASE(&solution->pool, step->load_case.initial_forces);
    FS_RELEASE(&step->pool, step->singularities);
    FS_RELEASE(&solution->pool, solution->equilibrium.displacements);
    FS_RELEASE(&solution->pool, solution->equilibrium.internal_forces);
}

static void begin_solve(const sequence *steps, int first_result, int count, const char *subject)
{
    if (steps->sink->begin_solve)
        steps->sink->begin_solve(steps->sink->context, first_result, count, subject);
}

static bool is_wanted(const sequence *steps)
{
    return !fs_pass_is_superseded(steps->run->demands);
}

static void end_case(const sequence *steps, int result)
{
    if (result < steps->run->cases->case_count && steps->sink->end_case && is_wanted(steps))
        steps->sink->end_case(steps->sink->context, result);
}

static fs_status hand_over(const sequence *steps, int count, const fs_result_frame frames[])
{
    FS_CHECK_MEMORY(&steps->run->pool, steps->run->error); // of their values
    return steps->sink->take && is_wanted(steps)
               ? steps->sink->take(steps->sink->context, count, frames)
               : FS_OK;
}

static fs_status await_sink(const sequence *steps)
{
    return steps->sink->await ? steps->sink->await(steps->sink->context) : FS_OK;
}

// Waits until the sink is done with the last frames, and drops the fields of a result.
static fs_status drop_written(sequence *steps)
{
    fs_study_run *run = steps->run;
    fs_progress_begin(run->progress, FS_PHASE_WRITE);
    FS_TRY(await_sink(steps));
    fs_pool_release(&steps->fields);
    if (steps->written < 0)
        return FS_OK;
    fs_solution *solution = &run->solutions[steps->written];
    fs_release_fields(&solution->pool, &solution->results);
    fs_heat_problem *heat = fs_heat_problem_of(&run->heat, run->cases, steps->written);
    if (heat)
        fs_leave_heat_problem(heat);
    if (!steps->is_term[steps->written])
        release_solved_case(run, steps->written);
    steps->written = -1;
    return FS_OK;
}

static fs_result_frame frame_of(fs_study_run *run, fs_frame_kind kind, int result, fs_row *values)
{
    return (fs_result_frame){kind,
                             result,
                             fs_result_name(run->cases, result),
                             run->study.steps[result].model,
                             &run->study.steps[result],
                             &run->points,
                             values,
                             .analysis = fs_result_analysis(run->cases, result)};
}

static fs_status hand_over_result(sequence *steps, int result)
{
    fs_study_run *run = steps->run;
    fs_solution *solution = &run->solutions[result];
    FS_TRY(drop_written(steps));
    steps->written = result;
    if (!is_wanted(steps))
        return FS_OK;
    solution->values = fs_new_row(&run->pool);
    steps->frame = frame_of(run, FS_FRAME_OF_RESULT, result, solution->values);
    steps->frame.results = &solution->results;
    FS_TRY(fs_fill_result_frame(&steps->fields, &steps->frame, run->error));
    FS_TRY(hand_over(steps, 1, &steps->frame));
    for (int i = 0; run->solution_count > 1 && i < run->cases->envelope_count; i++)
        if (run->cases->envelopes[i].covers[result])
            FS_TRY(fs_widen_envelope(&run->pool, &steps->envelopes[i], &steps->frame, run->error));
    return FS_OK;
}

static fs_loaded_state state_of(const fs_study_run *run, int result)
{
    const fs_nonlinear_solution *nonlinear = run->solutions[result].nonlinear;
    return (fs_loaded_state){
        run->cases, result, &run->study.steps[result], &run->solutions[result].equilibrium,
        nonlinear && nonlinear->end.loading.deformation.is_large ? &nonlinear->end.tangent : NULL};
}

// The pool holds the request's states.
static fs_status request_modes(fs_pool *pool, fs_study_run *run, int result, fs_pool *shapes,
                               fs_mode_request *request)
{
    const fs_study_description *study = run->cases;
    const fs_analysis *analysis = fs_result_analysis(study, result);
    int preloads[FS_MAX_LOAD_CASES];
    const int count = fs_list_preloads(study, result, preloads);
    fs_loaded_state *states = FS_NEW(pool, fs_loaded_state, 1 + count);
    FS_CHECK_MEMORY(pool, run->error);
    states[0] = state_of(run, result);
    for (int i = 0; i < count; i++)
        states[1 + i] = state_of(run, preloads[i]);
    *request = (fs_mode_request){analysis,
                                 states->step,
                                 fs_result_location(study, result),
                                 fs_has_static_solution(analysis) ? states : NULL,
                                 shapes,
                                 count,
                                 .preloads = count > 0 ? states + 1 : NULL,
                                 .result = result};
    return FS_OK;
}

// The sink is done with them when this returns.
static fs_status hand_over_modes(sequence *steps, const fs_mode_request *request)
{
    fs_study_run *run = steps->run;
    fs_solution *solution = &run->solutions[request->result];
    const fs_modes *modes = &solution->modes;
    FS_SCRATCH(scratch);
    const char **preloads = FS_NEW(&scratch, const char *, request->preload_count);
    fs_result_frame *frames = FS_NEW(&scratch, fs_result_frame, modes->count);
    FS_CHECK_MEMORY(&scratch, run->error);
    for (int i = 0; i < request->preload_count; i++)
        preloads[i] = fs_result_name(run->cases, request->preloads[i].result);
    solution->mode_values = fs_new_row(&run->pool);
    const fs_table *table =
        fs_tabulate_modes(solution->mode_values, request->analysis, request->step->model, modes,
                          request->preload_count, preloads);
    FS_CHECK_MEMORY(&run->pool, run->error);
    fs_row *row = table->rows;
    for (int i = 0; i < modes->count; i++, row = row->next) {
        frames[i] = frame_of(run, FS_FRAME_OF_MODE, request->result, row);
        frames[i].mode = &modes->items[i];
        fs_add_mode_fields(&frames[i]);
    }
    FS_TRY(drop_written(steps));
    if (steps->sink->end_modes && is_wanted(steps))
        FS_TRY(steps->sink->end_modes(steps->sink->context, request->result));
    const fs_status taken = modes->count > 0 ? hand_over(steps, modes->count, frames) : FS_OK;
    const fs_status awaited = await_sink(steps);
    return taken == FS_OK ? awaited : taken;
}

// Finds the result's modes, if it has any.
static fs_status add_modes(sequence *steps, int result)
{
    fs_study_run *run = steps->run;
    const fs_analysis *analysis = fs_result_analysis(run->cases, result);
    if (!fs_has_modes(analysis))
        return FS_OK;
    fs_solution *solution = &run->solutions[result];
    FS_SCRATCH(shapes);
    FS_SCRATCH(scratch);
    fs_mode_request request;
    FS_TRY(request_modes(&scratch, run, result, &shapes, &request));
    fs_step disturbed = *fs_linear_step(run, result);
    disturbed.keeps_free_motions = disturbed.contacts && analysis->kind == FS_MODAL;
    if (solution->nonlinear)
        disturbed.base = request.step;
    if (disturbed.base)
        request.step = &disturbed;
    fs_progress_begin(run->progress, FS_PHASE_ASSEMBLE);
    begin_solve(steps, result, 1, "modes");
    FS_TRY(fs_find_modes(&steps->solver, &solution->pool, run->cases, &request, &solution->modes,
                         run->error));
    FS_TRY(fs_assess_modes(run, result, &request));
    FS_TRY(hand_over_modes(steps, &request));
    if (disturbed.base) // which the set-up borrows
        fs_solver_release(&steps->solver);
    if (!request.own) {
        solution->equilibrium = solution->modes.solve;
        solution->equilibrium.iterations = 0; // the modes count them
        release_solved_case(run, result);
    }
    return FS_OK;
}

// Replaces a linear solution by a nonlinear one, where that is needed.
static fs_status settle_theory(sequence *steps, int result)
{
    FS_SCRATCH(scratch);
    FS_SCRATCH(shapes);
    fs_study_run *run = steps->run;
    fs_mode_request request;
    FS_TRY(request_modes(&scratch, run, result, &shapes, &request));
    bool is_nonlinear = run->solutions[result].lacks_linear_solution;
    if (!is_nonlinear)
        FS_TRY(fs_judge_linear_theory(run, &steps->solver, &request, &is_nonlinear));
    if (!is_nonlinear)
        return FS_OK;
    FS_TRY(drop_written(steps));
    begin_solve(steps, result, 1, "static");
    const fs_status status =
        fs_solve_with_heated_contact(run, steps->sink, &steps->solver, &request);
    begin_solve(steps, result, 0, "static");
    if (status != FS_OK && result < run->cases->case_count)
        fs_name_failed_case(run, result);
    return status;
}

static fs_status assess(sequence *steps, int result)
{
    FS_SCRATCH(scratch);
    FS_SCRATCH(shapes);
    fs_mode_request request;
    FS_TRY(request_modes(&scratch, steps->run, result, &shapes, &request));
    return fs_assess_equilibrium(steps->run, &steps->solver, result, &request);
}

// Recovers a result's fields, and hands them to the sink. A pass of refinement assesses the result
// only now, when it knows whether those solves are worth their time.
static fs_status finish(sequence *steps, int result)
{
    fs_study_run *run = steps->run;
    const fs_step *step = &run->study.steps[result];
    fs_solution *solution = &run->solutions[result];
    if (fs_result_has_only_modes(run->cases, result)) {
        end_case(steps, result);
        return FS_OK;
    }
    fs_progress_begin(run->progress, FS_PHASE_RECOVER);
    if (!solution->results.has_only_heat)
        FS_TRY(fs_recover_results_at(&solution->pool, step, &solution->equilibrium, &run->points,
                                     &solution->results, run->error));
    fs_discount_released_stress(run, result);
    const fs_heat_problem *heat = fs_heat_problem_of(&run->heat, run->cases, result);
    if (heat)
        FS_TRY(fs_add_heat_results(&solution->pool, step->model, &heat->results, &solution->results,
                                   run->error));
    FS_TRY(fs_question_joint_results(run->cases, result, step, &solution->results, run->warnings,
                                     run->error));
    if (run->demands) {
        FS_TRY(fs_demand_for_fields(run, result));
        FS_TRY(assess(steps, result));
        fs_progress_begin(run->progress, FS_PHASE_RECOVER);
    }
    FS_TRY(fs_assess_fields(run, result));
    end_case(steps, result);
    return hand_over_result(steps, result);
}

// How many cases from this turn on are solved together. A block of columns costs about as much as
// this many single ones.
enum { SMALLEST_BLOCK = 3 };

static int block_at(const fs_study_run *run, int turn)
{
    const fs_study *study = &run->study;
    const int most =
        FS_MIN(run->cluster ? 1 : fs_columns_for(run->mesh), run->cases->case_count - turn);
    int count = 1;
    while (count < most && !fs_is_plainly_nonlinear(run, study->order[turn]) &&
           !run->cases->cases[study->order[turn + count]].analysis.has_preload &&
           !fs_is_plainly_nonlinear(run, study->order[turn + count]) &&
           run->cases->cases[study->order[turn]].analysis.kind == FS_STATIC &&
           run->cases->cases[study->order[turn + count]].analysis.kind == FS_STATIC &&
           study->leaders[study->order[turn + count]] == study->leaders[study->order[turn]])
        count++;
    return count < SMALLEST_BLOCK ? 1 : count;
}

// Modes, and the loads that may buckle the part, are disturbances of a nonlinear preload.
static void take_base(const fs_study_run *run, int preload, fs_step *step)
{
    const fs_step *earlier = &run->study.steps[preload];
    step->base = earlier->load_case.deformation ? earlier : earlier->base;
    if (step->base && step->base->model->mesh != step->model->mesh) // it has an imperfection
        step->model = step->base->model;
}

// Gives a case its loads. That solves its heat problem, which is all that a heat case has.
static fs_status prepare_case(sequence *steps, int index)
{
    fs_study_run *run = steps->run;
    const fs_load_case_entry *entry = &run->cases->cases[index];
    fs_heat_problem *heat = fs_heat_problem_of(&run->heat, run->cases, index);
    if (steps->sink->begin_case)
        steps->sink->begin_case(steps->sink->context, index);
    FS_TRY(fs_study_restore_loads(&run->study, index, run->warnings, run->error));
    if (entry->analysis.kind == FS_STATIC && entry->analysis.has_preload) {
        const int preload = entry->analysis.preload;
        fs_keep_shortenings(&run->study.steps[preload], &run->study.steps[index]);
        FS_TRY(fs_study_keep_displacements(
            &run->study, index, run->solutions[preload].equilibrium.displacements, run->error));
    }
    if (fs_has_modes(&entry->analysis) && entry->analysis.has_preload)
        take_base(run, entry->analysis.preload, &run->study.steps[index]);
    if (!heat)
        return FS_OK;
    begin_solve(steps, index, 1, "heat");
    const fs_deformation *earlier =
        entry->analysis.has_preload
            ? run->study.steps[entry->analysis.preload].load_case.deformation
            : NULL;
    const fs_status status = fs_solve_heat_problem(&steps->solver, heat, &run->model, &run->points,
                                                   earlier ? earlier->contact : NULL, run->error);
    if (status != FS_OK) {
        fs_name_failed_case(run, index);
        return status;
    }
    if (entry->analysis.kind != FS_HEAT)
        return fs_add_solved_rises(&run->study.steps[index], heat->results.solve.temperatures,
                                   run->error);
    fs_solution *solution = &run->solutions[index];
    solution->equilibrium = heat->results.solve;
    solution->results =
        (fs_results){entry->name, &solution->equilibrium, run->points, .has_only_heat = true};
    return FS_OK;
}

static fs_status solve_cases(sequence *steps, int count, const int indices[])
{
    fs_study_run *run = steps->run;
    fs_case_solve cases[FS_COLUMNS];
    fs_progress_begin(run->progress, FS_PHASE_ASSEMBLE);
    for (int c = 0; c < count; c++) {
        fs_solution *solution = &run->solutions[indices[c]];
        FS_TRY(prepare_case(steps, indices[c]));
        cases[c] =
            (fs_case_solve){&solution->pool, &run->study.steps[indices[c]], &solution->equilibrium};
    }
    run->solutions[indices[0]].lacks_linear_solution = fs_is_plainly_nonlinear(run, indices[0]);
    if (!fs_has_static_solution(&run->cases->cases[indices[0]].analysis) ||
        run->solutions[indices[0]].lacks_linear_solution)
        return FS_OK;
    begin_solve(steps, indices[0], count, "static");
    const fs_status status = fs_solve_load_cases(&steps->solver, count, cases, run->error);
    begin_solve(steps, indices[0], 0, "static"); // further solves only estimate errors
    for (int c = 0; c < count; c++)
        if (cases[c].failed)
            fs_name_failed_case(run, indices[c]);
    FS_TRY(status);
    for (int c = 0; steps->sink->take_operator && c < count; c++)
        FS_TRY(steps->sink->take_operator(steps->sink->context, &steps->solver, indices[c]));
    return FS_OK;
}

static fs_status combine(fs_study_run *run, int result, const fs_combination_entry *combination)
{
    fs_solution *sum = &run->solutions[result];
    fs_progress_begin(run->progress, FS_PHASE_RECOVER);
    fs_step *step = &run->study.steps[result];
    FS_TRY(fs_study_begin_combination(&run->study, combination, step, run->error));
    sum->lacks_linear_solution = fs_is_plainly_nonlinear(run, result);
    for (int i = 0; i < combination->term_count; i++) {
        const fs_factored_case term = combination->terms[i];
        const fs_step *loaded = fs_linear_step(run, term.load_case);
        FS_TRY(sum->lacks_linear_solution
                   ? fs_add_loads(&sum->pool, term.factor, loaded, &step->load_case, run->error)
                   : fs_add_load_case(&sum->pool, term.factor, loaded,
                                      fs_linear_state(run, term.load_case), step, &sum->equilibrium,
                                      run->error));
        step->base = step->base ? step->base : loaded->base;
    }
    return FS_OK;
}

static fs_status solve_all(sequence *steps)
{
    fs_study_run *run = steps->run;
    const fs_study_description *study = run->cases;
    for (int i = 0; i < study->combination_count; i++)
        for (int k = 0; k < study->combinations[i].term_count; k++)
            steps->is_term[study->combinations[i].terms[k].load_case] = true;
    for (int i = 0; i < study->case_count; i++)
        if (study->cases[i].analysis.has_preload)
            steps->is_term[study->cases[i].analysis.preload] = true;

    for (int turn = 0; turn < study->case_count;) {
        const int end = turn + block_at(run, turn);
        FS_TRY(solve_cases(steps, end - turn, run->study.order + turn));
        for (int solved = turn; solved < end; solved++)
            FS_TRY(settle_theory(steps, run->study.order[solved]));
        FS_TRY(add_modes(steps, run->study.order[turn]));
        for (int solved = turn; solved < end && !run->demands; solved++)
            FS_TRY(assess(steps, run->study.order[solved]));
        if (end == study->case_count && study->combination_count == 0 && !run->demands)
            fs_solver_release(&steps->solver);
        for (; turn < end; turn++)
            FS_TRY(finish(steps, run->study.order[turn]));
    }
    for (int i = 0; i < study->combination_count; i++) {
        FS_TRY(combine(run, study->case_count + i, &study->combinations[i]));
        FS_TRY(settle_theory(steps, study->case_count + i));
        FS_TRY(add_modes(steps, study->case_count + i));
        if (!run->demands)
            FS_TRY(assess(steps, study->case_count + i));
        FS_TRY(finish(steps, study->case_count + i));
    }
    for (int i = 0; i < study->envelope_count; i++) {
        FS_TRY(drop_written(steps));
        fs_tabulate_envelope(run->envelope_values[i], run, i);
        if (steps->envelopes[i].field_count > 0)
            FS_TRY(hand_over(steps, 1, &steps->envelopes[i]));
    }
    FS_CHECK_MEMORY(&run->pool, run->error);
    return drop_written(steps);
}

// Modes magnify the error of the stress that stiffens them: near buckling, and where a slender part
// is bent far more than it is pressed.
static double aim_of(const fs_study_run *run)
{
    for (int result = 0; result < fs_result_count(run->cases); result++) {
        const fs_analysis *analysis = fs_result_analysis(run->cases, result);
        if (fs_has_modes(analysis) && (fs_has_static_solution(analysis) || analysis->has_preload))
            return 1e-4 * run->model.solver_tolerance;
    }
    return 0;
}

fs_status fs_solve_study(fs_study_run *run, const fs_sink *sink)
{
    const int count = fs_result_count(run->cases), envelope_count = run->cases->envelope_count;
    sequence steps = {
        run,
        sink,
        {run->solver, run->device, run->progress, run->warnings, aim_of(run), run->cluster},
        .is_term = FS_NEW(&run->pool, bool, count),
        .written = -1,
        .envelopes = FS_NEW(&run->pool, fs_result_frame, envelope_count)};
    run->solutions = FS_NEW(&run->pool, fs_solution, count);
    run->envelope_values = FS_NEW(&run->pool, fs_row *, envelope_count);
    FS_CHECK_MEMORY(&run->pool, run->error);
    run->solution_count = count;
    for (int i = 0; i < envelope_count; i++) {
        run->envelope_values[i] = fs_new_row(&run->pool);
        steps.envelopes[i] = (fs_result_frame){FS_FRAME_OF_ENVELOPE,
                                               i,
                                               run->cases->envelopes[i].name,
                                               &run->model,
                                               NULL,
                                               &run->points,
                                               run->envelope_values[i]};
    }
    const fs_status status = solve_all(&steps);
    if (status != FS_OK) { // the first failure is the one to tell
        const fs_error first = *run->error;
        await_sink(&steps);
        *run->error = first;
    }
    fs_pool_release(&steps.fields);
    fs_solver_release(&steps.solver);
    return status;
}
