#include "app/calculix_files.h"

#include "base/numeric/host_vector.h"
#include "io/calculix/contact.h"
#include "io/calculix/dat.h"
#include "io/calculix/section.h"
#include "io/calculix/sta.h"
#include "solver/loads/kinds.h"
#include "solver/results/recovery/steps.h"

#include <string.h>

static fs_status check_id(int64_t id, const char *kind, fs_location where, fs_error *error)
{
    if (id < (int64_t)pow(10, FS_CCX_ID_WIDTH))
        return FS_OK;
    return FS_REJECT(error, where,
                     "%s %lld has more than the %d digits that CalculiX's result files hold\n"
                     "Renumber the mesh, or solve the deck with fesolve, which writes VTU.",
                     kind, (long long)id, FS_CCX_ID_WIDTH);
}

static bool is_met(const fs_output_request *request, const char *key)
{
    if (request->card == FS_CONTACT_FILE || request->card == FS_CONTACT_PRINT)
        return fs_ccx_find_contact_variable(request, key) != FS_CCX_NO_CONTACT_VARIABLE;
    return request->card == FS_SECTION_PRINT
               ? fs_ccx_is_section_variable(key)
               : fs_ccx_find_variable(request->card, key) != FS_CCX_VARIABLE_COUNT;
}

static fs_status check_request(fs_job *job, const fs_step_requests *step,
                               const fs_output_request *request)
{
    for (int i = 0; i < request->variable_count; i++) {
        const char *key = request->variables[i];
        // NOE only turns off CalculiX's estimate of the error.
        if (!is_met(request, key) && strcmp(key, "NOE") != 0)
            fs_warn(&job->warnings, request->where, "the request for %s is skipped", key);
        if (strcmp(key, "ELSE") == 0 && !fs_ccx_obeys_hooke(step, &job->run.model))
            fs_warn(&job->warnings, request->where,
                    "the request for ELSE is skipped in nonlinear steps");
    }
    if (request->id_count == 0)
        return FS_OK;
    return check_id(request->ids[request->id_count - 1],
                    request->card == FS_ELEMENT_PRINT ? "element" : "node", request->where,
                    &job->error);
}

static fs_status check_deck(fs_job *job)
{
    const fs_location deck = {job->input.path};
    const fs_step_requests *steps = job->input.deck_requests.steps;
    if (!steps)
        return FS_REJECT(&job->error, deck,
                         "fesolve-ccx takes only .inp decks\nSolve this file with fesolve.");
    if (job->options->cases.count > 0)
        return FS_REJECT(&job->error, deck, "fesolve-ccx solves every step\nLeave out --case.");
    FS_TRY(check_id(job->mesh.node_map.largest, "node", deck, &job->error));
    const fs_deck_requests *requests = &job->input.deck_requests;
    if (requests->split_node_count > 0)
        FS_TRY(check_id(requests->split_nodes[requests->split_node_count - 1].copy, "node", deck,
                        &job->error));
    FS_TRY(check_id(job->mesh.element_map.largest, "element", deck, &job->error));
    for (int step = 0; step < job->input.study.case_count; step++)
        for (int i = 0; i < steps[step].request_count; i++)
            FS_TRY(check_request(job, &steps[step], &steps[step].requests[i]));
    return FS_OK;
}

fs_status fs_begin_calculix_files(fs_calculix_files *files)
{
    fs_job *job = files->job;
    if (!job->outputs.wanted[FS_OUTPUT_FRD])
        return FS_OK;
    FS_TRY(check_deck(job));
    for (int step = 0; step < job->input.study.case_count; step++)
        job->run.study.order[step] = step;
    fs_progress_begin(&job->progress, FS_PHASE_WRITE);
    files->is_open = true;
    files->frd.output = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_FRD);
    files->dat = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_DAT);
    files->sta = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_STA);
    FS_TRY(fs_sta_begin(&files->sta, &job->error));
    return fs_frd_begin(&files->frd, &job->input.deck_requests, &job->run.model, &job->error);
}

// Modes take no time, yet CalculiX prints natural ones a unit of it later.
static fs_ccx_frame frame_of(const fs_job *job, int step)
{
    const fs_step_requests *stage = &job->input.deck_requests.steps[step];
    const fs_analysis_kind kind = job->input.study.cases[step].analysis.kind;
    return (fs_ccx_frame){.deck = &job->input.deck_requests,
                          .stage = stage,
                          .increment = 1,
                          .analysis = kind,
                          .time = stage->step_start + stage->start + (kind == FS_MODAL),
                          .description = &job->input.study.cases[step].description,
                          .model = job->run.study.steps[step].model,
                          .step = &job->run.study.steps[step],
                          .points = &job->run.points};
}

static fs_status draft_frame(fs_calculix_files *files, const fs_ccx_frame *frame)
{
    FS_TRY(fs_frd_add_frame(&files->frd, frame, &files->job->error));
    return fs_dat_add_frame(&files->dat, frame, &files->job->error);
}

// Those that the step solves for, or else those that it prescribes. Within a step, the rises of the
// last one's load and of its own add up.
static fs_status find_temperatures(fs_pool *pool, fs_ccx_frame *frame, fs_error *error)
{
    const fs_mesh *mesh = frame->model->mesh;
    const fs_load_case *loads = &frame->step->load_case;
    frame->temperatures = frame->heat ? frame->heat->solve.temperatures : NULL;
    if (frame->description->thermal_count > 0)
        return FS_OK;
    double *temperatures = NULL;
    for (int i = 0; i < loads->load_count; i++) {
        const fs_applied_load *load = &loads->loads[i];
        if (load->kind != FS_THERMAL_LOAD || !load->thermal.nodal_rises)
            continue;
        const bool is_first = !temperatures;
        if (is_first) {
            frame->temperatures = temperatures = FS_NEW(pool, double, mesh->node_count);
            FS_CHECK_MEMORY(pool, error);
            fs_spread_temperatures(mesh, load->thermal.listed, temperatures);
        }
        fs_combine((size_t)mesh->node_count, temperatures, 1, temperatures,
                   load->amplitude - is_first, load->thermal.nodal_rises);
    }
    return FS_OK;
}

// NULL where CalculiX takes the step in one increment.
static const fs_load_path *path_of(const fs_step_requests *stage, const fs_results *results)
{
    return stage->has_increments ? results->equilibrium->path : NULL;
}

// Those of a jump of the loads do not count.
static int count_increments(const fs_step_requests *stage, const fs_load_path *path)
{
    return stage->duration == 0 ? 0 : path ? path->increment_count : 1;
}

fs_status fs_draft_calculix_increment(fs_calculix_files *files, const fs_result_frame *result)
{
    FS_SCRATCH(scratch);
    const fs_results *results = result->results;
    fs_ccx_frame frame = frame_of(files->job, result->index);
    const fs_load_path *path = path_of(frame.stage, results);
    frame.increment = FS_MAX(files->earlier_increments + count_increments(frame.stage, path), 1);
    frame.time +=
        frame.stage->duration * (!path ? 1
                                 : path->increment_count > 0
                                     ? path->increments[path->increment_count - 1].load_factor
                                     : 0);
    frame.step = result->step;
    frame.results = results->has_only_heat ? NULL : results;
    frame.heat = results->heat;
    FS_TRY(find_temperatures(&scratch, &frame, &files->job->error));
    return draft_frame(files, &frame);
}

bool fs_calculix_wants_increment(const fs_calculix_files *files, int step, int number)
{
    if (!files->is_open || files->has_failed)
        return false;
    const fs_step_requests *stage = &files->job->input.deck_requests.steps[step];
    return stage->frequency > 0 && stage->duration > 0 &&
           (files->earlier_increments + number) % stage->frequency == 0;
}

fs_status fs_draft_calculix_step(fs_calculix_files *files, const fs_result_frame *result)
{
    const fs_case *input = &files->job->input;
    if (!files->is_open || files->has_failed ||
        fs_has_modes(&input->study.cases[result->index].analysis))
        return FS_OK;
    const fs_step_requests *stage = &input->deck_requests.steps[result->index];
    const fs_load_path *path = path_of(stage, result->results);
    const int count = count_increments(stage, path);
    files->has_failed = path && path->end != FS_LOAD_REACHED;
    if (stage->ends_step || stage->ends_at_time_point || files->has_failed ||
        fs_calculix_wants_increment(files, result->index, count))
        FS_TRY(fs_draft_calculix_increment(files, result));
    if (count > 0)
        FS_TRY(fs_sta_add_stage(&files->sta, stage, files->earlier_increments, path,
                                &files->job->error));
    files->earlier_increments = stage->ends_step ? 0 : files->earlier_increments + count;
    return FS_OK;
}

static fs_status draft_with_stresses(fs_calculix_files *files, fs_ccx_frame frame,
                                     const fs_state *equilibrium)
{
    FS_SCRATCH(scratch);
    fs_results results = {.equilibrium = equilibrium, .points = *frame.points};
    FS_TRY(fs_recover_stresses(&scratch, frame.step, NULL, &results, &files->job->error));
    frame.results = &results;
    return draft_frame(files, &frame);
}

fs_status fs_draft_calculix_modes(fs_calculix_files *files, int step, const fs_solution *solution)
{
    if (!files->is_open || files->has_failed)
        return FS_OK;
    fs_ccx_frame frame = frame_of(files->job, step);
    if (frame.analysis == FS_BUCKLING)
        FS_TRY(draft_with_stresses(files, frame, &solution->equilibrium));
    FS_TRY(
        fs_dat_add_mode_tables(&files->dat, frame.analysis, &solution->modes, &files->job->error));
    fs_step unloaded = *frame.step; // a mode has no thermal strain
    unloaded.load_case = (fs_load_case){0};
    frame.step = &unloaded;
    for (int i = 0; i < solution->modes.count; i++) {
        frame.mode = &solution->modes.items[i];
        FS_TRY(draft_with_stresses(files, frame, &(fs_state){frame.mode->shape}));
    }
    return FS_OK;
}

fs_status fs_end_calculix_files(fs_calculix_files *files, fs_status status)
{
    if (!files->is_open)
        return status;
    fs_job *job = files->job;
    if (status == FS_OK)
        status = fs_frd_end(&files->frd, &job->error);
    fs_pool_release(&files->frd.pool);
    fs_output *drafts[] = {&files->frd.output, &files->dat, &files->sta};
    for (int i = 0; i < 3; i++) {
        fs_error later;
        const fs_status closed = fs_outputs_end_draft(&job->outputs, FS_OUTPUT_FRD + i, drafts[i],
                                                      status == FS_OK ? &job->error : &later);
        status = status == FS_OK ? closed : status;
    }
    return status;
}
