#include "app/report.h"

#include "app/case_files.h"
#include "io/report/json.h"
#include "io/report/summary.h"
#include "solver/analysis/refinement/pass_tables.h"
#include "solver/analysis/run/study_tables.h"
#include "solver/results/frame/tabulation.h"

static void put_input(fs_row *row, const fs_job *job)
{
    FS_SCRATCH(scratch);
    const fs_task *task = job->task;
    const fs_writer writer = job->outputs.writer;
    fs_put_text(row, FS_COLUMN("input", "Input"), task->path);
    fs_put_text(row, FS_COLUMN(FS_INPUT_FROM_REPORT),
                writer.report ? fs_input_from_report(&scratch, writer) : NULL);
    fs_put_text(row, FS_COLUMN("variant", "Variant"), task->variant ? task->variant->name : NULL);
    if (task->overrides.count == 0)
        return;
    fs_table *list =
        fs_put_table(row, FS_CELL_LIST, FS_COLUMN("overrides", "Changed for this run"));
    for (int i = 0; i < task->overrides.count; i++) {
        fs_row *item = fs_add_row(list, NULL);
        fs_put_text(item, FS_COLUMN("path", "Key"), task->overrides.items[i].path);
        fs_put_text(item, FS_COLUMN("value", "Value"), task->overrides.items[i].value);
    }
}

static void put_model(fs_row *row, const fs_job *job)
{
    const fs_model *model = &job->run.model;
    fs_tabulate_mesh(row, &job->mesh, job->volume);
    if (job->stage >= FS_JOB_HAS_MODEL) {
        if (model->mass > 0)
            fs_put_number(row, FS_COLUMN("mass", "Mass", FS_AS_MASS), model->mass);
        fs_put_number(row, FS_COLUMN("dofs", "Unknowns", FS_AS_COUNT),
                      (double)fs_study_unknowns(&job->run));
        fs_put_text(row, FS_COLUMN("units", "Units"), model->units ? model->units->name : NULL);
    }
    fs_row *details = fs_put_part(row, "_details");
    fs_print_row_if(details, job->options->command != FS_COMMAND_SOLVE);
    fs_tabulate_quality(details, &job->mesh, &job->quality);
    if (job->stage >= FS_JOB_HAS_MODEL) {
        fs_tabulate_model(details, model);
        return;
    }
    fs_tabulate_groups(details, &job->mesh, &job->features);
    fs_tabulate_material_numbers(details, job->material_number_count, job->material_numbers);
    fs_tabulate_faces(details, &job->features);
}

static void put_method(fs_row *row, const fs_study_run *run)
{
    const fs_state *first = &run->solutions[0].equilibrium;
    int iterations = 0;
    size_t gpu_bytes = 0;
    for (const fs_solution *each = run->solutions; each < run->solutions + run->solution_count;
         each++) {
        iterations += each->equilibrium.iterations + each->modes.solve.iterations;
        gpu_bytes =
            FS_MAX(gpu_bytes, FS_MAX(each->equilibrium.gpu_bytes, each->modes.solve.gpu_bytes));
    }
    fs_put_text(row, FS_COLUMN("backend"), first->backend);
    fs_put_text(row,
                FS_COLUMN("solver", "Solver",
                          .wording = "Solver\t{}, {_iterations:=iteration}, on {device}"),
                first->solver);
    fs_put_text(row, FS_COLUMN("device", "Device"), first->device);
    fs_put_number(row, FS_COLUMN("_iterations"), iterations);
    if (run->cluster)
        fs_put_number(row, FS_COLUMN("ranks"), run->cluster->rank.count);
    if (gpu_bytes > 0)
        fs_put_number(row, FS_COLUMN("gpu_memory_bytes"), (double)gpu_bytes);
}

static void put_costs(fs_row *row, const fs_job *job)
{
    const double bytes = (double)fs_job_peak_memory(job);
    fs_put_number(
        row,
        FS_COLUMN("seconds.total", "Time", FS_AS_SECONDS,
                  "Time\t{:.3f}, with at most {_megabytes:.0f} MB of memory\n"
                  "read {seconds.read:1.3f}, renumber {seconds.renumber:1.3f}, "
                  "assemble {seconds.assemble:1.3f}, setup {seconds.setup:1.3f}\n"
                  "solve {seconds.solve:1.3f}, recover {seconds.recover:1.3f}, "
                  "write {seconds.write:1.3f}[{_is_refined}, refine {seconds.refine:1.3f}]"),
        fs_seconds() - job->began);
    for (fs_phase phase = 0; phase < FS_PHASE_COUNT; phase++)
        fs_put_number(row, FS_COLUMN(fs_derived_key(row, "seconds.", fs_phase_name(phase))),
                      job->progress.seconds[phase]);
    fs_put_flag(row, "_is_refined", job->input.study.refinement.is_on);
    fs_put_number(row, FS_COLUMN("peak_memory_bytes"), bytes);
    fs_put_number(row, FS_COLUMN("_megabytes"), bytes / 1e6);
}

// The table is made along with its first file.
static void put_file(fs_row *row, fs_table **table, fs_column column, const char *path)
{
    if (!*table)
        *table = fs_put_table(row, FS_CELL_LIST, column);
    fs_row *file = fs_add_row(*table, NULL);
    fs_put_text(file, FS_COLUMN(""), fs_file_name(path));
    fs_put_text(file, FS_COLUMN("_path"), path);
}

static bool is_input_mesh(const fs_job *job, const char *path)
{
    FS_SCRATCH(scratch);
    return job->input.mesh_path && fs_is_same_file(&scratch, job->input.mesh_path, path);
}

static void put_files(fs_row *row, const fs_job *job)
{
    const fs_outputs *outputs = &job->outputs;
    static const fs_column NEW = {"files", .heading = "Written\t", .wording = "{_path}"};
    static const fs_column STALE = {"stale_files", .heading = "From an earlier run\t",
                                    .wording = "{_path}"};
    const fs_case_files *cases = &outputs->cases;
    fs_table *files = fs_put_table(row, FS_CELL_LIST, NEW), *stale = NULL;
    for (int i = 0; i < cases->count; i++)
        if (fs_case_file_is_new(cases, i))
            put_file(row, &files, NEW, cases->paths[i]);
    for (int i = 0; i < cases->earlier_count; i++)
        if (fs_case_file_is_stale(cases, i))
            put_file(row, &stale, STALE, cases->earlier[i]);
    for (fs_output_kind kind = 0; kind < FS_OUTPUT_COUNT; kind++)
        if (kind == FS_OUTPUT_REPORT || fs_output_is_new(outputs, kind))
            put_file(row, &files, NEW, outputs->paths[kind]);
        else if (fs_output_is_stale(outputs, kind) &&
                 !(kind == FS_OUTPUT_MESH && is_input_mesh(job, outputs->paths[kind])))
            put_file(row, &stale, STALE, outputs->paths[kind]);
}

static void put_sparsity(fs_row *row, const fs_numbering_cost costs[])
{
    fs_table *table = fs_put_table(
        row, FS_CELL_NAMED_ROWS,
        FS_COLUMN("_sparsity", .heading = "Sparsity\t",
                  .wording = "{name}: bandwidth {bandwidth:.0f}, factor of {entries:.0f} entries, "
                             "fill {fill:.3g}"));
    for (int i = 0; i < FS_NUMBERINGS; i++) {
        fs_row *item = fs_add_row(table, costs[i].name);
        fs_put_number(item, FS_COLUMN("bandwidth"), costs[i].bandwidth);
        fs_put_number(item, FS_COLUMN("entries"), costs[i].factor_entries);
        fs_put_number(item, FS_COLUMN("fill"), costs[i].fill);
    }
}

fs_row *fs_tabulate_job(fs_pool *pool, const fs_job *job)
{
    const bool solves = job->options->command == FS_COMMAND_SOLVE,
               is_solved = fs_job_is_solved(job);
    fs_row *report = fs_new_row(pool);
    fs_put_number(report, FS_COLUMN("status"), job->status);
    fs_put_text(report, FS_COLUMN("message"), job->status == FS_OK ? "" : job->error.message);
    fs_put_texts(report, FS_COLUMN("warnings"), job->warnings.count, job->warnings.messages);
    fs_put_text(report, FS_COLUMN("version"), FESOLVE_VERSION);

    fs_row *model = fs_put_part(report, "_model");
    put_input(model, job);
    if (job->stage >= FS_JOB_HAS_MESH)
        put_model(model, job);
    if (is_solved && job->run.demands)
        fs_tabulate_passes(report, &job->passes, job->run.model.units);
    if (is_solved)
        fs_tabulate_results(report, &job->run);
    if (job->stage >= FS_JOB_HAS_MODEL) {
        fs_row *doubts = fs_put_part(report, "_doubts");
        fs_print_row_if(doubts, is_solved || !solves);
        fs_tabulate_doubts(doubts, &job->input.study, &job->warnings);
    }
    if (job->stage >= FS_JOB_HAS_MODEL && !solves && job->status == FS_OK)
        fs_put_wording(report, "\n\r  The case is ready to solve.");
    if (job->options->sparsity && job->status == FS_OK)
        put_sparsity(report, job->numberings);
    if (!solves)
        return report;

    if (is_solved)
        fs_tabulate_verdict(report, &job->run.model, &job->run.checks);
    fs_row *method = fs_put_part(report, "_method"), *files = fs_put_part(report, "_files");
    fs_print_row_if(method, is_solved);
    fs_print_row_if(files, job->outputs.published[FS_OUTPUT_REPORT]);
    if (is_solved)
        put_method(method, &job->run);
    put_costs(method, job);
    if (job->outputs.published[FS_OUTPUT_REPORT] || job->outputs.lock.path)
        put_files(files, job);
    return report;
}

fs_status fs_report_as_json(fs_pool *pool, const fs_job *job, const char **text, fs_error *error)
{
    FS_SCRATCH(tables);
    const fs_row *report = fs_tabulate_job(&tables, job);
    FS_CHECK_MEMORY(&tables, error);
    return fs_format_json(pool, report, text, error);
}

void fs_show_summary(fs_job *job)
{
    FS_SCRATCH(tables);
    const fs_row *report = fs_tabulate_job(&tables, job);
    if (!fs_pool_failed(&tables)) {
        fs_print_summary(job->display.out, report, job->run.model.units);
        return;
    }
    fs_warn(&job->warnings, (fs_location){0}, "there is no memory left for the summary");
    fs_display_warnings(&job->display, &job->warnings);
}
