#include "app/solutions.h"

#include "app/assessment.h"
#include "app/calculix_files.h"
#include "app/matrix_files.h"
#include "io/report/result_files.h"
#include "solver/analysis/load_case.h"
#include "solver/analysis/modes/families.h"
#include "solver/analysis/modes/preloads.h"
#include "solver/constraints/joints/questions.h"
#include "solver/loads/bolts.h"
#include "solver/loads/solved_temperatures.h"

// What lasts from one result to the next.
typedef struct {
    fs_job *job;
    fs_solver solver;
    fs_result_files files;
    fs_calculix_files calculix;
    fs_matrix_files matrices;
    bool *is_term;      // for each result: a combination needs it, or it is a preload
    int written;        // the result whose fields are being written, or -1
    int envelope_count; // of those that get files
    fs_envelope envelopes[FS_MAX_ENVELOPES];
} study_run;

// Frees the arrays over nodes. What a report needs stays.
static void release_solved_case(fs_job *job, int result)
{
    fs_model *model = &job->study.models[result];
    fs_solution *solution = &job->solutions[result];
    fs_pool *loads = result < job->input.study.case_count ? &model->pool : &solution->pool;
    FS_RELEASE(loads, model->load_case.forces);
    FS_RELEASE(loads, model->load_case.temperature_rises);
    FS_RELEASE(&solution->pool, model->load_case.initial_forces);
    FS_RELEASE(&model->pool, model->singularities);
    FS_RELEASE(&solution->pool, solution->equilibrium.displacements);
    FS_RELEASE(&solution->pool, solution->equilibrium.internal_forces);
}

// Waits until the last result is written, and drops its fields.
static fs_status drop_written(study_run *run)
{
    fs_job *job = run->job;
    fs_progress_begin(&job->progress, FS_PHASE_WRITE);
    FS_TRY(fs_await_result_files(&run->files, &job->error));
    if (run->written < 0)
        return FS_OK;
    fs_solution *solution = &job->solutions[run->written];
    fs_release_fields(&solution->pool, &solution->results);
    fs_heat_problem *heat = fs_heat_problem_of(&job->heat, &job->input.study, run->written);
    if (heat)
        fs_leave_heat_problem(heat);
    if (!run->is_term[run->written])
        release_solved_case(job, run->written);
    run->written = -1;
    return FS_OK;
}

// Recovers a result's fields, and starts to write them.
static fs_status finish(study_run *run, int result)
{
    fs_job *job = run->job;
    const fs_model *model = &job->study.models[result];
    fs_solution *solution = &job->solutions[result];
    if (result < job->input.study.case_count) {
        const fs_load_case_entry *entry = &job->input.study.cases[result];
        fs_progress_begin(&job->progress, FS_PHASE_WRITE);
        fs_gallery_add_conditions(&job->gallery, entry->name, &entry->description, model);
    }
    if (fs_result_has_only_modes(&job->input.study, result))
        return FS_OK;
    fs_progress_begin(&job->progress, FS_PHASE_RECOVER);
    if (!solution->results.has_only_heat)
        FS_TRY(fs_recover_results_at(&solution->pool, model, &solution->equilibrium, &job->points,
                                     &solution->results, &job->error));
    const fs_heat_problem *heat = fs_heat_problem_of(&job->heat, &job->input.study, result);
    if (heat)
        FS_TRY(fs_add_heat_results(&solution->pool, model, &heat->results, &solution->results,
                                   &job->error));
    FS_TRY(fs_question_joint_results(&job->input.study, result, model, &solution->results,
                                     &job->warnings, &job->error));
    FS_TRY(fs_assess_fields(job, result));
    for (int i = 0; i < run->envelope_count; i++)
        if (job->input.study.envelopes[i].covers[result])
            FS_TRY(fs_widen_envelope(&job->pool, &run->envelopes[i], result, &job->mesh,
                                     &solution->results, &job->error));
    FS_TRY(drop_written(run));
    run->written = result;
    FS_TRY(fs_draft_calculix_step(&run->calculix, result, &solution->results));
    return fs_draft_results(&run->files, result, model, &solution->results, &job->error);
}

static fs_loaded_state state_of(const fs_job *job, int result)
{
    return (fs_loaded_state){&job->input.study, result, &job->study.models[result],
                             &job->solutions[result].equilibrium};
}

// The pool holds the request's states.
static fs_status request_modes(fs_pool *pool, fs_job *job, int result, fs_pool *shapes,
                               fs_mode_request *request)
{
    const fs_study_description *study = &job->input.study;
    const fs_analysis *analysis = fs_result_analysis(study, result);
    int preloads[FS_MAX_LOAD_CASES];
    const int count = fs_list_preloads(study, result, preloads);
    fs_loaded_state *states = FS_NEW(pool, fs_loaded_state, 1 + count);
    FS_CHECK_MEMORY(pool, &job->error);
    states[0] = state_of(job, result);
    for (int i = 0; i < count; i++)
        states[1 + i] = state_of(job, preloads[i]);
    *request = (fs_mode_request){analysis,
                                 states->model,
                                 fs_result_location(study, result),
                                 fs_has_static_solution(analysis) ? states : NULL,
                                 shapes,
                                 count,
                                 .preloads = count > 0 ? states + 1 : NULL,
                                 .result = result};
    return FS_OK;
}

// Finds the result's modes and writes them, if it has any.
static fs_status add_modes(study_run *run, int result)
{
    fs_job *job = run->job;
    const fs_analysis *analysis = fs_result_analysis(&job->input.study, result);
    if (!fs_has_modes(analysis))
        return FS_OK;
    fs_solution *solution = &job->solutions[result];
    FS_SCRATCH(shapes);
    FS_SCRATCH(scratch);
    fs_mode_request request;
    FS_TRY(request_modes(&scratch, job, result, &shapes, &request));
    fs_progress_begin(&job->progress, FS_PHASE_ASSEMBLE);
    fs_gallery_begin_solve(
        &job->gallery, (fs_solved_cases){fs_result_name(&job->input.study, result), 1, "modes"});
    FS_TRY(fs_find_modes(&run->solver, &solution->pool, &job->input.study, &request,
                         &solution->modes, &job->error));
    FS_TRY(fs_assess_modes(job, result, &request));
    FS_TRY(drop_written(run));
    FS_TRY(fs_draft_calculix_modes(&run->calculix, result, solution));
    FS_TRY(fs_draft_modes(&run->files, result, request.model, &job->points, &solution->modes,
                          &job->error));
    if (!request.own) {
        solution->equilibrium = solution->modes.solve;
        solution->equilibrium.iterations = 0; // the modes count them
        release_solved_case(job, result);
    }
    return FS_OK;
}

static fs_status assess(study_run *run, int result)
{
    FS_SCRATCH(scratch);
    FS_SCRATCH(shapes);
    fs_mode_request request;
    FS_TRY(request_modes(&scratch, run->job, result, &shapes, &request));
    return fs_assess_equilibrium(run->job, &run->solver, result, &request);
}

// How many cases from this turn on are solved together. A block of columns costs about as much as
// this many single ones.
enum { SMALLEST_BLOCK = 3 };

static int block_at(const fs_job *job, int turn)
{
    const fs_study *study = &job->study;
    const int most = FS_MIN(job->options->cluster ? 1 : fs_columns_for(&job->mesh),
                            job->input.study.case_count - turn);
    int count = 1;
    while (count < most && job->input.study.cases[study->order[turn]].analysis.kind == FS_STATIC &&
           job->input.study.cases[study->order[turn + count]].analysis.kind == FS_STATIC &&
           !job->input.study.cases[study->order[turn + count]].analysis.has_preload &&
           study->leaders[study->order[turn + count]] == study->leaders[study->order[turn]])
        count++;
    return count < SMALLEST_BLOCK ? 1 : count;
}

// Gives a case its loads. That solves its heat problem, which is all that a heat case has.
static fs_status prepare_case(study_run *run, int index)
{
    fs_job *job = run->job;
    const fs_load_case_entry *entry = &job->input.study.cases[index];
    fs_heat_problem *heat = fs_heat_problem_of(&job->heat, &job->input.study, index);
    if (job->input.study.case_count > 1)
        fs_display_load_case(&job->display, entry->name);
    FS_TRY(fs_study_restore_loads(&job->study, index, &job->warnings, &job->error));
    if (entry->analysis.kind == FS_STATIC && entry->analysis.has_preload)
        fs_keep_shortenings(&job->study.models[entry->analysis.preload], &job->study.models[index]);
    if (!heat)
        return FS_OK;
    fs_gallery_begin_solve(&job->gallery, (fs_solved_cases){entry->name, 1, "heat"});
    const fs_status status =
        fs_solve_heat_problem(&run->solver, heat, &job->model, &job->points, &job->error);
    if (status != FS_OK) {
        fs_job_name_failed_case(job, index);
        return status;
    }
    if (entry->analysis.kind != FS_HEAT)
        return fs_add_solved_temperatures(&entry->description, heat->results.temperatures,
                                          &job->study.models[index], &job->warnings, &job->error);
    fs_solution *solution = &job->solutions[index];
    solution->equilibrium = heat->results.solve;
    solution->results =
        (fs_results){entry->name, &solution->equilibrium, job->points, .has_only_heat = true};
    return FS_OK;
}

static fs_status solve_cases(study_run *run, int count, const int indices[])
{
    fs_job *job = run->job;
    fs_case_solve cases[FS_COLUMNS];
    fs_progress_begin(&job->progress, FS_PHASE_ASSEMBLE);
    for (int c = 0; c < count; c++) {
        fs_solution *solution = &job->solutions[indices[c]];
        FS_TRY(prepare_case(run, indices[c]));
        cases[c] = (fs_case_solve){&solution->pool, &job->study.models[indices[c]],
                                   &solution->equilibrium};
    }
    if (!fs_has_static_solution(&job->input.study.cases[indices[0]].analysis))
        return FS_OK;
    fs_gallery_begin_solve(
        &job->gallery, (fs_solved_cases){job->input.study.cases[indices[0]].name, count, "static"});
    const fs_status status = fs_solve_load_cases(&run->solver, count, cases, &job->error);
    for (int c = 0; c < count; c++)
        if (cases[c].failed)
            fs_job_name_failed_case(job, indices[c]);
    FS_TRY(status);
    for (int c = 0; c < count; c++)
        FS_TRY(
            fs_draft_matrix_case(&run->matrices, fs_elastic_operator_of(&run->solver), indices[c]));
    return FS_OK;
}

static fs_status combine(fs_job *job, int result, const fs_combination_entry *combination)
{
    fs_solution *sum = &job->solutions[result];
    fs_progress_begin(&job->progress, FS_PHASE_RECOVER);
    FS_TRY(fs_study_begin_combination(&job->study, result, &job->error));
    for (int i = 0; i < combination->term_count; i++) {
        const fs_factored_case term = combination->terms[i];
        FS_TRY(fs_add_load_case(&sum->pool, term.factor, &job->study.models[term.load_case],
                                &job->solutions[term.load_case].equilibrium,
                                &job->study.models[result], &sum->equilibrium, &job->error));
    }
    return FS_OK;
}

static fs_status run_study(study_run *run)
{
    fs_job *job = run->job;
    const fs_study_description *study = &job->input.study;
    for (int i = 0; i < study->combination_count; i++)
        for (int k = 0; k < study->combinations[i].term_count; k++)
            run->is_term[study->combinations[i].terms[k].load_case] = true;
    for (int i = 0; i < study->case_count; i++)
        if (study->cases[i].analysis.has_preload)
            run->is_term[study->cases[i].analysis.preload] = true;

    FS_TRY(fs_begin_calculix_files(&run->calculix));
    for (int turn = 0; turn < study->case_count;) {
        const int end = turn + block_at(job, turn);
        FS_TRY(solve_cases(run, end - turn, job->study.order + turn));
        FS_TRY(add_modes(run, job->study.order[turn]));
        for (int solved = turn; solved < end; solved++)
            FS_TRY(assess(run, job->study.order[solved]));
        if (end == study->case_count && study->combination_count == 0)
            fs_solver_release(&run->solver);
        for (; turn < end; turn++)
            FS_TRY(finish(run, job->study.order[turn]));
    }
    for (int i = 0; i < study->combination_count; i++) {
        FS_TRY(combine(job, study->case_count + i, &study->combinations[i]));
        FS_TRY(add_modes(run, study->case_count + i));
        FS_TRY(assess(run, study->case_count + i));
        FS_TRY(finish(run, study->case_count + i));
    }
    for (int i = 0; i < run->envelope_count; i++) {
        FS_TRY(drop_written(run));
        if (run->envelopes[i].displacements)
            FS_TRY(fs_draft_envelope(&run->files, i, &job->model, &job->points, &run->envelopes[i],
                                     &job->error));
    }
    return drop_written(run);
}

// Modes magnify the error of the stress that stiffens them: near buckling, and where a slender part
// is bent far more than it is pressed.
static double aim_of(const fs_job *job)
{
    for (int result = 0; result < fs_result_count(&job->input.study); result++) {
        const fs_analysis *analysis = fs_result_analysis(&job->input.study, result);
        if (fs_has_modes(analysis) && (fs_has_static_solution(analysis) || analysis->has_preload))
            return 1e-4 * job->model.solver_tolerance;
    }
    return 0;
}

fs_status fs_job_find_solutions(fs_job *job)
{
    const int count = fs_result_count(&job->input.study);
    study_run run = {.job = job,
                     .solver = {job->options->solver, job->device, &job->progress, &job->warnings,
                                aim_of(job), job->options->cluster},
                     .files = {&job->outputs, &job->input.study, &job->gallery},
                     .calculix = {job},
                     .matrices = {job},
                     .is_term = FS_NEW(&job->pool, bool, count),
                     .written = -1,
                     .envelope_count = count > 1 ? job->input.study.envelope_count : 0};
    job->solutions = FS_NEW(&job->pool, fs_solution, count);
    FS_CHECK_MEMORY(&job->pool, &job->error);
    job->solution_count = count;
    const fs_status status =
        fs_end_calculix_files(&run.calculix, fs_end_matrix_files(&run.matrices, run_study(&run)));
    fs_solver_release(&run.solver);
    return fs_end_result_files(&run.files, status, &job->error);
}

fs_extreme fs_job_extreme(const fs_job *job, fs_quantity quantity, const bool covers[])
{
    fs_extreme extreme = {0};
    if (quantity == FS_SAFETY_FACTOR && !fs_has_yield_strength(&job->model))
        return extreme;
    for (int i = 0, governing = -1; i < job->solution_count; i++) {
        const fs_results *results = &job->solutions[i].results;
        const fs_peak lowest = {fs_lowest_mode_value(&job->solutions[i].modes)};
        const fs_peak peak = (const fs_peak[FS_QUANTITY_COUNT]){
            results->max_displacement,
            results->max_von_mises,
            results->min_safety_factor,
            results->heat ? results->heat->max_temperature : (fs_peak){0},
            lowest,
            lowest}[quantity];
        if ((!covers || covers[i]) && fs_result_has(&job->input.study, i, quantity) &&
            !isinf(peak.value) && fs_governs(quantity, peak.value, i, extreme.value, governing)) {
            extreme = (fs_extreme){peak.value, fs_result_name(&job->input.study, i), peak.node};
            governing = i;
        }
    }
    return extreme;
}

fs_job_digest fs_job_digest_of(const fs_job *job)
{
    return (fs_job_digest){
        fs_job_extreme(job, FS_DISPLACEMENT, NULL),  fs_job_extreme(job, FS_VON_MISES, NULL),
        fs_job_extreme(job, FS_SAFETY_FACTOR, NULL), fs_job_extreme(job, FS_TEMPERATURE, NULL),
        fs_job_extreme(job, FS_FREQUENCY, NULL),     fs_job_extreme(job, FS_BUCKLING_FACTOR, NULL)};
}
