#include "app/table.h"

#include "base/csv.h"
#include "base/whole_file.h"
#include "solver/analysis/run/study_tables.h"
#include "solver/model/doubts.h"
#include "solver/results/verdict/decision.h"

#include <string.h>

static fs_batch_row empty_row(const fs_task *task, fs_status status, const char *message)
{
    fs_batch_row row = {task, status, .unknowns = NAN, .seconds = NAN, .message = message};
    for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++)
        row.extremes[quantity] = NAN;
    return row;
}

fs_status fs_batch_table_begin(fs_pool *pool, const fs_batch *batch, fs_batch_table *table,
                               fs_error *error)
{
    *table = (fs_batch_table){batch->count, FS_NEW(pool, fs_batch_row, batch->count)};
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < batch->count; i++)
        table->rows[i] = empty_row(&batch->tasks[i], FS_MACHINE_FAILED,
                                   "the batch did not finish: it is still going, or was stopped");
    return FS_OK;
}

// Only then does the table have a column for it.
static bool has(const fs_batch_table *table, fs_quantity quantity)
{
    for (const fs_batch_row *row = table->rows; row < table->rows + table->count; row++)
        if (!isnan(row->extremes[quantity]))
            return true;
    return false;
}

static bool has_modes(const fs_batch_table *table)
{
    return has(table, FS_FREQUENCY) || has(table, FS_BUCKLING_FACTOR);
}

fs_batch_row fs_batch_row_of(fs_pool *pool, const fs_job *job)
{
    const char *message = job->status == FS_OK ? "" : job->error.message;
    const char *first_line = fs_format(pool, "%.*s", (int)strcspn(message, "\n"), message);
    fs_batch_row row = empty_row(job->task, job->status, first_line ? first_line : "out of memory");
    row.seconds = fs_seconds() - job->began;
    if (job->stage >= FS_JOB_HAS_MODEL)
        row.unknowns = (double)fs_study_unknowns(&job->run);
    if (job->outputs.published[FS_OUTPUT_PAGE])
        row.page = fs_format(pool, "%s", job->outputs.paths[FS_OUTPUT_PAGE]);
    if (!fs_job_is_solved(job))
        return row;
    row.units = job->run.model.units;
    // A part that does not bear its loads has no extremes to compare.
    for (fs_quantity quantity = 0; job->status != FS_NO_ANSWER && quantity < FS_QUANTITY_COUNT;
         quantity++)
        row.extremes[quantity] = fs_study_extreme(&job->run, fs_quantity_key(quantity));
    row.verdict = job->run.checks.verdict;
    row.doubt_count = fs_doubts_of(&job->warnings).count;
    return row;
}

// On the screen a sweep of one case needs only the variants' names.
static const char *name_in(const fs_batch_table *table, const fs_task *task)
{
    const bool is_one_case = table->rows[0].task->path == table->rows[table->count - 1].task->path;
    return task->variant && is_one_case ? task->variant->name : task->title;
}

static int character_count(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

static void print_number(FILE *out, int width, int digits, double value)
{
    if (isnan(value))
        fprintf(out, "  %*s", width, "-");
    else
        fprintf(out, "  %*.*g", width, digits, value);
}

fs_label fs_batch_table_tally(const fs_batch_table *table)
{
    int solved = 0, verdicts[FS_FAILS + 1] = {0};
    for (const fs_batch_row *row = table->rows; row < table->rows + table->count; row++) {
        solved += row->status == FS_OK || row->status == FS_LIMIT_EXCEEDED;
        verdicts[row->verdict] += row->status == FS_LIMIT_EXCEEDED;
    }
    char failed[48] = "", undecided[48] = "";
    if (verdicts[FS_FAILS] > 0)
        snprintf(failed, sizeof failed, ", %d of them beyond a limit", verdicts[FS_FAILS]);
    if (verdicts[FS_UNDECIDED] > 0)
        snprintf(undecided, sizeof undecided, ", %d undecided", verdicts[FS_UNDECIDED]);
    fs_label tally;
    snprintf(tally.text, sizeof tally.text, "%d of %d solved%s%s.", solved, table->count, failed,
             undecided);
    return tally;
}

void fs_batch_table_print(FILE *out, const fs_batch_table *table)
{
    int width = (int)strlen("Name");
    for (int i = 0; i < table->count; i++) {
        const int own = character_count(fs_printable(name_in(table, table->rows[i].task)).text);
        width = FS_MAX(width, own);
    }
    const bool shows_modes = has_modes(table);
    const bool has_heat = has(table, FS_TEMPERATURE), yields = has(table, FS_PLASTIC_STRAIN),
               collapses = has(table, FS_COLLAPSE_FACTOR);
    fprintf(
        out,
        "\n%-*s  Status  Unknowns  Displacement  von Mises   Safety%s%s%s%s     Limits  Doubts  "
        "Seconds\n",
        width, "Name", has_heat ? "  Temperature" : "", shows_modes ? "  Frequency   Buckling" : "",
        yields ? "  Plastic strain" : "", collapses ? "  Collapse" : "");
    for (const fs_batch_row *row = table->rows; row < table->rows + table->count; row++) {
        const fs_text name = fs_printable(name_in(table, row->task));
        fprintf(out, "%s%*s  %6d", name.text, width - character_count(name.text), "", row->status);
        print_number(out, 8, 10, row->unknowns);
        print_number(out, 12, 4, row->extremes[FS_DISPLACEMENT]);
        print_number(out, 9, 4, row->extremes[FS_VON_MISES]);
        print_number(out, 7, 3, row->extremes[FS_SAFETY_FACTOR]);
        if (has_heat)
            print_number(out, 11, 6, row->extremes[FS_TEMPERATURE]);
        if (shows_modes) {
            print_number(out, 9, 4, row->extremes[FS_FREQUENCY]);
            print_number(out, 9, 4, row->extremes[FS_BUCKLING_FACTOR]);
        }
        if (yields)
            print_number(out, 14, 4, row->extremes[FS_PLASTIC_STRAIN]);
        if (collapses)
            print_number(out, 8, 4, row->extremes[FS_COLLAPSE_FACTOR]);
        fprintf(out, "  %9s  %6d  %7.3f%s%s\n", row->verdict ? fs_verdict_name(row->verdict) : "-",
                row->doubt_count, row->seconds, *row->message ? "  " : "",
                fs_printable(row->message).text);
    }
    fprintf(out, "%s\n", fs_batch_table_tally(table).text);
}

static bool has_doubts(const fs_batch_table *table)
{
    for (int i = 0; i < table->count; i++)
        if (table->rows[i].doubt_count > 0)
            return true;
    return false;
}

static fs_status write_rows(const void *context, fs_output *output, fs_error *error)
{
    (void)error;
    const fs_batch_table *table = context;
    static const char *const headings[] = {"name",
                                           "input",
                                           "status",
                                           "dofs",
                                           "max_displacement",
                                           "max_von_mises",
                                           "min_safety_factor",
                                           "limits",
                                           "seconds",
                                           "message",
                                           "min_frequency",
                                           "min_buckling_factor"};
    const bool shows_modes = has_modes(table);
    fs_csv csv = {.output = output};
    for (size_t i = 0; i < sizeof headings / sizeof *headings - (shows_modes ? 0 : 2); i++)
        fs_csv_text(&csv, headings[i]);
    static const fs_quantity RARER[] = {FS_TEMPERATURE, FS_PLASTIC_STRAIN, FS_COLLAPSE_FACTOR,
                                        FS_CONTACT_PRESSURE};
    fs_quantity further[sizeof RARER / sizeof *RARER];
    int further_count = 0;
    for (size_t i = 0; i < sizeof RARER / sizeof *RARER; i++)
        if (has(table, RARER[i]))
            fs_csv_text(&csv, fs_quantity_key(further[further_count++] = RARER[i]));
    const bool shows_doubts = has_doubts(table);
    if (shows_doubts)
        fs_csv_text(&csv, "doubts");
    fs_csv_end_row(&csv);
    for (const fs_batch_row *row = table->rows; row < table->rows + table->count; row++) {
        const fs_task *task = row->task;
        fs_csv_text(&csv, task->variant ? task->variant->name : fs_file_name(task->path));
        fs_csv_text(&csv, task->path);
        fs_csv_number(&csv, row->status);
        fs_csv_number(&csv, row->unknowns);
        fs_csv_number(&csv, row->extremes[FS_DISPLACEMENT]);
        fs_csv_number(&csv, row->extremes[FS_VON_MISES]);
        fs_csv_number(&csv, row->extremes[FS_SAFETY_FACTOR]);
        fs_csv_text(&csv, fs_verdict_name(row->verdict));
        fs_csv_number(&csv, round(1e3 * row->seconds) / 1e3);
        fs_csv_text(&csv, row->message);
        if (shows_modes) {
            fs_csv_number(&csv, row->extremes[FS_FREQUENCY]);
            fs_csv_number(&csv, row->extremes[FS_BUCKLING_FACTOR]);
        }
        for (int i = 0; i < further_count; i++)
            fs_csv_number(&csv, row->extremes[further[i]]);
        if (shows_doubts)
            fs_csv_number(&csv, row->doubt_count);
        fs_csv_end_row(&csv);
    }
    fs_csv_flush(&csv);
    return FS_OK;
}

fs_status fs_batch_table_write(const fs_batch_table *table, const char *path, fs_error *error)
{
    return fs_write_whole_file(path, write_rows, table, error);
}
