#include "app/sink.h"

#include "app/calculix_files.h"
#include "app/matrix_files.h"
#include "app/result_files.h"
#include "io/report/csv.h"
#include "mesh/write/export.h"
#include "solver/analysis/run/nonlinear_result.h"
#include "solver/analysis/run/study_tables.h"

typedef struct {
    fs_job *job;
    fs_result_files fields;
    fs_calculix_files calculix;
    fs_matrix_files matrices;
} job_files;

static fs_status take(void *context, int count, const fs_result_frame frames[])
{
    job_files *files = context;
    if (frames->kind == FS_FRAME_OF_RESULT)
        FS_TRY(fs_draft_calculix_step(&files->calculix, frames));
    return fs_draft_frames(&files->fields, count, frames, &files->job->error);
}

static fs_status await(void *context)
{
    job_files *files = context;
    return fs_await_result_files(&files->fields, &files->job->error);
}

static void begin_case(void *context, int load_case)
{
    fs_job *job = ((job_files *)context)->job;
    if (job->input.study.case_count > 1)
        fs_display_load_case(&job->display, job->input.study.cases[load_case].name);
}

static void end_case(void *context, int load_case)
{
    fs_job *job = ((job_files *)context)->job;
    const fs_load_case_entry *entry = &job->input.study.cases[load_case];
    fs_progress_begin(&job->progress, FS_PHASE_WRITE);
    fs_gallery_add_conditions(&job->gallery, entry->name, &entry->description,
                              fs_linear_step(&job->run, load_case));
}

static fs_status end_modes(void *context, int result)
{
    job_files *files = context;
    return fs_draft_calculix_modes(&files->calculix, result, &files->job->run.solutions[result]);
}

static void begin_solve(void *context, int first_result, int count, const char *subject)
{
    fs_job *job = ((job_files *)context)->job;
    const char *name = fs_result_name(&job->input.study, first_result);
    fs_gallery_begin_solve(&job->gallery, (fs_solved_cases){name, count, subject});
}

static bool wants_increment(void *context, int result, int number)
{
    return fs_calculix_wants_increment(&((job_files *)context)->calculix, result, number);
}

static fs_status take_increment(void *context, const fs_result_frame *frame)
{
    return fs_draft_calculix_increment(&((job_files *)context)->calculix, frame);
}

static fs_status take_operator(void *context, const fs_solver *solver, int load_case)
{
    job_files *files = context;
    return fs_draft_matrix_case(&files->matrices, fs_elastic_operator_of(solver), load_case);
}

static fs_status draft_csv_files(fs_job *job)
{
    FS_SCRATCH(scratch);
    const fs_requests *requests = &job->run.model.requests;
    const fs_table *results = fs_tabulate_results(fs_new_row(&scratch), &job->run);
    FS_CHECK_MEMORY(&scratch, &job->error);
    const fs_csv_extras extras = {requests->cylinder.is_given, job->run.heat.count > 0,
                                  fs_asks_for_field(requests, "tresca"),
                                  fs_has_plastic_material(&job->run.model)};
    fs_output draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_CSV);
    fs_write_items_csv(results, extras, &draft);
    FS_TRY(fs_outputs_end_draft(&job->outputs, FS_OUTPUT_CSV, &draft, &job->error));
    if (fs_has_history(results)) {
        draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_HISTORY_CSV);
        fs_write_history_csv(&scratch, results, &draft);
        FS_TRY(fs_outputs_end_draft(&job->outputs, FS_OUTPUT_HISTORY_CSV, &draft, &job->error));
        FS_CHECK_MEMORY(&scratch, &job->error);
    }
    if (requests->path_count == 0)
        return FS_OK;
    draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_PATHS_CSV);
    fs_write_paths_csv(results, extras, &draft);
    return fs_outputs_end_draft(&job->outputs, FS_OUTPUT_PATHS_CSV, &draft, &job->error);
}

static fs_status draft_final_mesh(fs_job *job)
{
    fs_export export = {0};
    fs_status status = fs_export_final_mesh(&job->mesh, &export, &job->warnings, &job->error);
    if (status == FS_OK) {
        fs_output draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_MESH);
        const fs_status written = fs_export_gmsh(&export, &draft, &job->warnings, &job->error);
        status = fs_outputs_end_draft(&job->outputs, FS_OUTPUT_MESH, &draft, &job->error);
        status = status == FS_OK ? written : status;
    }
    fs_pool_release(&export.mesh.pool);
    return status;
}

fs_status fs_solve_into_files(fs_job *job)
{
    job_files files = {job, {&job->outputs, &job->input.study, &job->gallery}, {job}, {job}};
    const fs_sink sink = {&files,    take,        await,           begin_case,     end_case,
                          end_modes, begin_solve, wants_increment, take_increment, take_operator};
    fs_status status = fs_begin_calculix_files(&files.calculix);
    if (status == FS_OK)
        status = fs_solve_study(&job->run, &sink);
    status = fs_end_calculix_files(&files.calculix, fs_end_matrix_files(&files.matrices, status));
    FS_TRY(fs_end_result_files(&files.fields, status, &job->error));
    if (fs_pass_is_superseded(job->run.demands))
        return FS_OK;
    if (job->outputs.wanted[FS_OUTPUT_MESH])
        FS_TRY(draft_final_mesh(job));
    return job->options->csv ? draft_csv_files(job) : FS_OK;
}
