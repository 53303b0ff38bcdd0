#include "app/calculix_files.h"

#include "io/calculix/dat.h"
#include "io/calculix/section.h"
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

static fs_status check_request(fs_job *job, const fs_output_request *request)
{
    for (int i = 0; i < request->variable_count; i++) {
        const char *key = request->variables[i];
        // NOE only turns off CalculiX's estimate of the error.
        const bool is_met = request->card == FS_SECTION_PRINT
                                ? fs_ccx_is_section_variable(key)
                                : fs_ccx_find_variable(request->card, key) != FS_CCX_VARIABLE_COUNT;
        if (!is_met && strcmp(key, "NOE") != 0)
            fs_warn(&job->warnings, request->where, "the request for %s is skipped", key);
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
            FS_TRY(check_request(job, &steps[step].requests[i]));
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
    return fs_frd_begin(&files->frd, &job->input.deck_requests, &job->run.model, &job->error);
}

// Modes take no time, yet CalculiX prints natural ones a unit of it later.
static double time_at_end_of(const fs_case *input, int last)
{
    double time = input->study.cases[last].analysis.kind == FS_MODAL;
    for (int step = 0; step <= last; step++) {
        const fs_analysis_kind kind = input->study.cases[step].analysis.kind;
        if (kind == FS_STATIC || kind == FS_HEAT)
            time += input->deck_requests.steps[step].period;
    }
    return time;
}

static fs_ccx_frame frame_of(const fs_job *job, int step)
{
    return (fs_ccx_frame){.deck = &job->input.deck_requests,
                          .step_index = step,
                          .analysis = job->input.study.cases[step].analysis.kind,
                          .time = time_at_end_of(&job->input, step),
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

// Those that the step solves for, or else those that it prescribes.
static fs_status find_temperatures(fs_pool *pool, fs_ccx_frame *frame, fs_error *error)
{
    const fs_mesh *mesh = frame->model->mesh;
    frame->temperatures = frame->heat ? frame->heat->solve.temperatures : NULL;
    const fs_load_case *loads = &frame->step->load_case;
    for (int i = 0; !frame->temperatures && i < loads->load_count; i++) {
        const fs_applied_load *load = &loads->loads[i];
        if (load->kind != FS_THERMAL_LOAD || !load->thermal.nodal_rises)
            continue;
        double *temperatures = FS_NEW(pool, double, mesh->node_count);
        FS_CHECK_MEMORY(pool, error);
        fs_temperature_field field = *load->thermal.listed;
        field.elsewhere = isnan(field.elsewhere) ? 0 : field.elsewhere;
        fs_spread_temperatures(mesh, &field, temperatures);
        frame->temperatures = temperatures;
    }
    return FS_OK;
}

fs_status fs_draft_calculix_step(fs_calculix_files *files, int step, const fs_results *results)
{
    FS_SCRATCH(scratch);
    if (!files->is_open || fs_has_modes(&files->job->input.study.cases[step].analysis))
        return FS_OK;
    fs_ccx_frame frame = frame_of(files->job, step);
    frame.results = results->has_only_heat ? NULL : results;
    frame.heat = results->heat;
    FS_TRY(find_temperatures(&scratch, &frame, &files->job->error));
    return draft_frame(files, &frame);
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
    if (!files->is_open)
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
    fs_output *drafts[] = {&files->frd.output, &files->dat};
    for (int i = 0; i < 2; i++) {
        fs_error later;
        const fs_status closed = fs_outputs_end_draft(&job->outputs, FS_OUTPUT_FRD + i, drafts[i],
                                                      status == FS_OK ? &job->error : &later);
        status = status == FS_OK ? closed : status;
    }
    return status;
}
