#include "app/session.h"

#include "app/case_files.h"
#include "app/clashes.h"
#include "app/convert.h"
#include "app/device_list.h"
#include "app/device_test.h"
#include "app/first_case.h"
#include "app/matrix_command.h"
#include "app/page_files.h"
#include "app/report.h"
#include "app/table.h"
#include "app/view_command.h"
#include "base/printable.h"
#include "solver/fem/memory_need.h"

#include <omp.h>
#include <string.h>

static fs_job *begin_job(fs_session *session, const fs_task *task, double began)
{
    const fs_options *options = &session->options;
    fs_job *job = &session->job;
    fs_job_release(job);
    *job = (fs_job){
        .task = task,
        .input = {.overrides = task->overrides, .honours_requests = options->as_calculix},
        .options = options,
        .device = session->device,
        .meshes = &session->meshes,
        .display = {session->out, session->err, options->as_calculix,
                    .shows_progress = options->command == FS_COMMAND_SOLVE && !options->quiet,
                    // mpiexec gives its ranks a terminal even when it writes to a file.
                    .is_terminal = !options->cluster && fs_is_terminal(session->out),
                    .progress = &job->progress},
        .progress = {fs_display_progress, &job->display},
        .gallery = {&session->studio, fs_task_name(task), options->png, options->html,
                    &job->warnings},
        .began = began};
    return job;
}

// A fault that shows in a line of the case may stem from a value that is not in that line.
static void name_overrides(fs_job *job)
{
    const fs_task *task = job->task;
    if ((job->status != FS_BAD_INPUT && job->status != FS_NO_ANSWER) ||
        strncmp(job->error.message, "--set ", strlen("--set ")) == 0)
        return;
    for (int i = 0; i < job->options->set_count; i++)
        fs_error_append(&job->error, "%s --set %s=%s", i == 0 ? "\nThe case was run with" : "",
                        task->overrides.items[i].path, task->overrides.items[i].value);
    if (task->variant)
        fs_error_append(&job->error, "\nThis concerns variant \"%s\" of %s.", task->variant->name,
                        job->options->sweep);
}

static void show_outcome(fs_job *job)
{
    fs_display_warnings(&job->display, &job->warnings);
    if (!job->options->quiet && !job->options->json)
        fs_show_summary(job);
    if (job->status != FS_OK)
        fs_display_error(&job->display, &job->error);
}

static fs_status inspect(fs_session *session)
{
    const fs_task task = fs_plain_task(&session->options, session->options.inputs[0]);
    fs_job *job = begin_job(session, &task, fs_seconds());
    job->status = job->options->command == FS_COMMAND_INFO ? fs_job_inspect_mesh(job)
                                                           : fs_job_check_case(job);
    if (job->status == FS_OK && job->options->sparsity)
        job->status = fs_job_draw_sparsity(job);
    name_overrides(job);
    if (job->options->json) {
        const char *text;
        if (fs_report_as_json(&session->pool, job, &text, &job->error) == FS_OK)
            fputs(text, session->out);
        else
            job->status = FS_MACHINE_FAILED;
    }
    show_outcome(job);
    return job->status;
}

static fs_status write_first_case(fs_session *session)
{
    const fs_task task = fs_plain_task(&session->options, session->options.inputs[0]);
    fs_job *job = begin_job(session, &task, fs_seconds());
    const fs_status status = fs_job_write_first_case(job);
    fs_display_warnings(&job->display, &job->warnings);
    if (status != FS_OK)
        fs_display_error(&job->display, &job->error);
    return status;
}

static fs_status view(fs_session *session)
{
    const fs_task task = fs_plain_task(&session->options, session->options.inputs[0]);
    fs_job *job = begin_job(session, &task, fs_seconds());
    job->status = fs_job_view(job);
    name_overrides(job);
    fs_display_warnings(&job->display, &job->warnings);
    if (job->status != FS_OK)
        fs_display_error(&job->display, &job->error);
    return job->status;
}

// Drafts the report, and gives it and all other drafts their real names.
static fs_status publish_with_report(fs_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *text;
    FS_TRY(fs_report_as_json(&scratch, job, &text, error));
    fs_output draft = fs_outputs_begin_draft(&job->outputs, FS_OUTPUT_REPORT);
    fs_output_write(&draft, text, strlen(text));
    FS_TRY(fs_outputs_end_draft(&job->outputs, FS_OUTPUT_REPORT, &draft, error));
    return fs_outputs_publish(&job->outputs, error);
}

// Leaves a report that holds if the job is killed. Where even that fails, the earlier one must go.
static fs_status mark_unfinished(fs_job *job, const fs_clash *clash)
{
    fs_outputs *outputs = &job->outputs;
    FS_TRY(fs_outputs_name(&job->pool, job->task, job->options, outputs, &job->error));
    if (job->options->as_calculix) { // front ends load these whatever the status
        fs_outputs_remove(outputs, FS_OUTPUT_FRD);
        fs_outputs_remove(outputs, FS_OUTPUT_STA);
        if (!clash->message) // the deck may include a file of that name
            fs_outputs_remove(outputs, FS_OUTPUT_DAT);
    }
    if (clash->forbids_report || !fs_leads(job->options->cluster))
        return FS_OK;
    job->status = FS_FAIL(&job->error, FS_MACHINE_FAILED,
                          "the run did not finish: it is still going, or was stopped\n"
                          "Result files of this name are from an earlier run.");
    fs_status status = fs_outputs_claim(outputs, &job->error);
    if (status == FS_OK)
        status = fs_find_earlier_case_files(&job->pool, outputs, &job->error);
    if (status == FS_OK)
        status = publish_with_report(job, &job->error);
    if (status != FS_OK && !outputs->lock.held_elsewhere)
        fs_outputs_remove(outputs, FS_OUTPUT_REPORT);
    return status;
}

static fs_status attempt(fs_job *job, const fs_clash *clash)
{
    const fs_status marked = mark_unfinished(job, clash);
    // A misspelt name is better reported as a case that is not there.
    if ((marked != FS_OK || clash->message) && job->outputs.paths[FS_OUTPUT_REPORT] &&
        !fs_file_exists(job->task->path))
        FS_TRY(fs_case_read(job->task->path, &job->input, &job->warnings, &job->error));
    FS_TRY(marked);
    if (clash->message)
        return FS_REJECT(&job->error, (fs_location){job->task->path},
                         "%s\nRename one of them, or send the results elsewhere with -o.",
                         clash->message);
    FS_TRY(fs_reserve_library_memory(&job->error));
    return fs_job_solve(job, fs_job_check_case(job));
}

static void conclude(fs_job *job)
{
    fs_outputs *outputs = &job->outputs;
    fs_error error;
    if (fs_job_is_solved(job)) {
        fs_status published = fs_draft_picture_and_page(job);
        if (published == FS_OK)
            published = publish_with_report(job, &job->error);
        if (published == FS_OK)
            return;
        job->status = published;
    }
    if (job->status != FS_OK && !outputs->drafted[FS_OUTPUT_BAD_ELEMENTS])
        fs_outputs_discard_drafts(outputs);
    if (fs_draft_page(job, &error) != FS_OK)
        fs_warn(&job->warnings, (fs_location){0}, "the page is out of date: %s", error.message);
    if (publish_with_report(job, &error) != FS_OK)
        fs_warn(&job->warnings, (fs_location){0}, "the report is incomplete: %s", error.message);
}

static fs_status solve(fs_job *job, const fs_clash *clash)
{
    if (!job->options->quiet)
        fprintf(job->display.out, "%s\n", fs_printable(job->task->title).text);
    job->status = fs_settle(job->options->cluster, attempt(job, clash), &job->error);
    name_overrides(job);
    fs_progress_end(&job->progress);
    if (job->outputs.published[FS_OUTPUT_REPORT])
        conclude(job);
    fs_outputs_release(&job->outputs);
    show_outcome(job);
    return job->status;
}

// If the batch is stopped, the jobs that it never reached must not look done.
static void mark_waiting_jobs(fs_session *session, const fs_batch *batch, const fs_clash clashes[])
{
    for (int i = 1; i < batch->count; i++) {
        fs_job *job = begin_job(session, &batch->tasks[i], fs_seconds());
        mark_unfinished(job, &clashes[i]); // a failure is met again in the job's turn
        fs_outputs_release(&job->outputs);
    }
}

// Refuses what concerns the whole batch, and leaves no earlier table to be taken for its result.
static fs_status plan(fs_session *session, fs_batch *batch, fs_clash **clashes, fs_error *error)
{
    const fs_options *options = &session->options;
    fs_error fault;
    FS_TRY(fs_batch_list_inputs(&session->pool, options, batch, error));
    fs_warnings warnings = {0};
    const fs_status expanded = fs_batch_expand(&session->pool, options, batch, &warnings, &fault);
    if (expanded == FS_OK)
        fs_display_warnings(&(fs_display){session->out, session->err}, &warnings);
    fs_pool_release(&warnings.pool);
    FS_TRY(fs_find_clashes(&session->pool, options, batch, &session->meshes, clashes, error));
    if ((*clashes)[batch->count].message)
        return FS_REJECT(error, (fs_location){"fesolve"},
                         "%s\nGive the batch's table another name with --table.",
                         (*clashes)[batch->count].message);
    if (batch->table_path)
        remove(batch->table_path);
    if (batch->index_path)
        remove(batch->index_path);
    if (expanded != FS_OK)
        *error = fault;
    return expanded;
}

static fs_status begin_batch(fs_session *session, fs_batch *batch, fs_clash **clashes,
                             fs_batch_table *table, fs_error *error)
{
    const fs_options *options = &session->options;
    if (options->folder)
        FS_TRY(fs_folder_create(options->folder, error));
    FS_TRY(plan(session, batch, clashes, error));
    FS_TRY(fs_batch_table_begin(&session->pool, batch, table, error));
    return options->table ? fs_batch_table_write(table, batch->table_path, error) : FS_OK;
}

// Sets `outcome` to the lowest status of the jobs that fail.
static fs_status solve_all(fs_session *session, fs_status *outcome, fs_error *error)
{
    const fs_options *options = &session->options;
    const double began = fs_seconds();
    fs_batch batch = {0};
    fs_clash *clashes = NULL;
    fs_batch_table table = {0};
    FS_TRY(
        fs_settle(options->cluster, begin_batch(session, &batch, &clashes, &table, error), error));
    mark_waiting_jobs(session, &batch, clashes);
    for (int i = 0; i < batch.count; i++) {
        if (i > 0 && !options->quiet)
            fputc('\n', session->out);
        session->meshes.next_path = i + 1 < batch.count ? batch.tasks[i + 1].mesh_path : NULL;
        fs_job *job = begin_job(session, &batch.tasks[i], batch.count == 1 ? began : fs_seconds());
        const fs_status status = solve(job, &clashes[i]);
        if (status != FS_OK && (*outcome == FS_OK || status < *outcome))
            *outcome = status;
        if (batch.table_path)
            table.rows[i] = fs_batch_row_of(&session->pool, job);
    }
    if (!batch.table_path)
        return FS_OK;
    if (!options->quiet)
        fs_batch_table_print(session->out, &table);
    FS_TRY(fs_check_owner(batch.table_path, (fs_writer){FS_BATCH_FILE}, error));
    FS_TRY(fs_batch_table_write(&table, batch.table_path, error));
    if (!options->quiet)
        fprintf(session->out, "The table is in %s\n", fs_printable(batch.table_path).text);
    if (!batch.index_path)
        return FS_OK;
    FS_TRY(fs_check_owner(batch.index_path, (fs_writer){FS_BATCH_FILE}, error));
    FS_TRY(fs_write_index_page(&table, batch.index_path, error));
    if (!options->quiet)
        fprintf(session->out, "The pages are listed in %s\n", fs_printable(batch.index_path).text);
    return FS_OK;
}

// Jobs show their own failures and leave their status in `outcome`.
static fs_status run_command(fs_session *session, fs_status *outcome, fs_error *error)
{
    const fs_options *options = &session->options;
    FS_TRY(fs_select_device(options->device, error));
    FS_TRY(fs_device_open_for_solvers(options->backend, &session->device, error));
    if (options->threads > 0)
        omp_set_num_threads(options->threads);
    const char *picture = options->sparsity ? options->sparsity : options->view.png;
    if (picture)
        FS_TRY(fs_check_owner(picture, (fs_writer){FS_COMMAND_FILE}, error));
    switch (options->command) {
    case FS_COMMAND_SOLVE:
        return solve_all(session, outcome, error); // its files count, whatever becomes of the log
    case FS_COMMAND_CHECK:
    case FS_COMMAND_INFO:
        *outcome = inspect(session);
        break;
    case FS_COMMAND_CONVERT:
        FS_TRY(fs_convert(options, session->out, session->err, error));
        break;
    case FS_COMMAND_MATRIX:
        FS_TRY(fs_solve_matrix(options, session->device, session->out, session->err, error));
        break;
    case FS_COMMAND_INIT:
        *outcome = write_first_case(session);
        break;
    case FS_COMMAND_VIEW:
        *outcome = view(session);
        break;
    case FS_COMMAND_DEVICES:
        fs_list_devices(session->out);
        if (options->tests_device)
            FS_TRY(fs_test_device(session->out, options, error));
        break;
    case FS_COMMAND_HELP:
        fputs(FS_HELP, session->out);
        break;
    case FS_COMMAND_VERSION:
        fputs("fesolve " FESOLVE_VERSION "\n", session->out);
        break;
    }
    if (fflush(session->out) != 0 || ferror(session->out))
        return FS_FAIL(error, FS_MACHINE_FAILED, "fesolve: the output could not be written");
    return FS_OK;
}

// Loading PETSc's hundred libraries would slow every small job, so that engine is a program of its
// own. Ranks that share a machine must not each start a thread for every core.
static fs_status hand_over_to_petsc(char *arguments[], bool as_calculix, fs_error *error)
{
    if (as_calculix)
        return FS_REJECT(error, (fs_location){"fesolve"},
                         "fesolve-ccx takes no --engine petsc\n"
                         "Solve the deck with fesolve --engine petsc JOB.inp.");
    fs_set_default_variable("OMP_NUM_THREADS", "1");
    fs_set_default_variable("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    fs_become_program_beside("fesolve-petsc", arguments);
    return FS_REJECT(error, (fs_location){"fesolve"},
                     "--engine petsc needs the program fesolve-petsc beside this one\n"
                     "Install PETSc (Debian: petsc-dev), and build with -DFESOLVE_PETSC=ON.");
}

static void join_cluster(fs_options *options, const fs_cluster *cluster)
{
    options->cluster = cluster;
    options->backend = FS_BACKEND_CPU;
    if (fs_leads(cluster))
        return;
    options->csv = options->png = options->html = false;
    options->table = NULL;
}

fs_status fs_session_run(fs_session *session, int count, char *arguments[])
{
    fs_error error;
    fs_status outcome = FS_OK;
    fs_status status =
        fs_options_parse(&session->pool, count, arguments, &session->options, &error);
    if (session->cluster)
        join_cluster(&session->options, session->cluster);
    else if (session->options.uses_petsc)
        status = hand_over_to_petsc(arguments, session->as_calculix, &error);
    session->options.as_calculix = session->as_calculix;
    session->meshes.deck.input.honours_requests = session->as_calculix;
    if (status == FS_OK)
        status = run_command(session, &outcome, &error);
    if (status != FS_OK)
        fs_display_error(&(fs_display){session->out, session->err, session->as_calculix}, &error);
    fflush(session->out);
    return status == FS_OK ? outcome : status;
}

void fs_session_release(fs_session *session)
{
    fs_job_release(&session->job);
    fs_supply_release(&session->meshes);
    fs_studio_release(&session->studio);
    fs_device_close(session->device);
    fs_pool_release(&session->pool);
}
