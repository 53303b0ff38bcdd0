#include "solver/analysis/run/study_tables.h"

#include <string.h>

// A result has a row for its statics or its heat, and one for its modes.
enum { ROWS_OF_RESULT = 2 };

static const fs_row *row_of(const fs_study_run *run, int result, int which)
{
    return which == 0 ? run->solutions[result].values : run->solutions[result].mode_values;
}

// An envelope lists values that a result keeps out of its own JSON, too.
static const char *listed_key(const fs_cell *cell)
{
    return cell->column.key + (*cell->column.key == '_');
}

typedef struct {
    const fs_cell *cell; // NULL if no result has it
    const fs_row *row;
    int result;
} found_value;

static found_value find_value(const fs_study_run *run, int result, const char *key)
{
    for (int which = 0; which < ROWS_OF_RESULT; which++) {
        const fs_row *row = row_of(run, result, which);
        for (const fs_cell *cell = row ? row->cells : NULL; cell; cell = cell->next)
            if (strcmp(listed_key(cell), key) == 0)
                return (found_value){cell, row, result};
    }
    return (found_value){.result = -1};
}

// Without a list, all results count; but a collapse only with its factor, since the part is not
// meant to serve in that state.
static bool counts(const fs_study_run *run, int result, const fs_cell *cell, const bool covers[])
{
    if (!cell || isinf(*cell->numbers))
        return false;
    return covers ? covers[result]
                  : !fs_result_analysis(run->cases, result)->loading.seeks_collapse ||
                        strcmp(listed_key(cell), fs_quantity_key(FS_COLLAPSE_FACTOR)) == 0;
}

static found_value find_extreme(const fs_study_run *run, const char *key, const bool covers[])
{
    found_value worst = {.result = -1};
    for (int result = 0; result < run->solution_count; result++) {
        const found_value own = find_value(run, result, key);
        if (counts(run, result, own.cell, covers) &&
            fs_is_worse(own.cell->column.severity, *own.cell->numbers, result,
                        worst.cell ? *worst.cell->numbers : 0, worst.result))
            worst = own;
    }
    return worst;
}

double fs_study_extreme(const fs_study_run *run, const char *key)
{
    const found_value worst = find_extreme(run, key, NULL);
    return worst.cell ? *worst.cell->numbers : NAN;
}

static void put_extreme(fs_row *row, const fs_study_run *run, found_value worst)
{
    fs_column column = worst.cell->column;
    column.key = listed_key(worst.cell);
    column.wording = column.wording && *column.wording ? column.wording : NULL;
    fs_put_copy(row, column, worst.cell);
    static const char *const PLACE[] = {"_at.node", "_at.position"};
    for (size_t i = 0; i < sizeof PLACE / sizeof *PLACE; i++) {
        const fs_cell *remark = fs_find_remark(worst.row, worst.cell, PLACE[i]);
        if (remark)
            fs_put_copy(row, remark->column, remark);
    }
    fs_put_text(row, FS_COLUMN(fs_derived_key(row, column.key, "_case")),
                fs_result_name(run->cases, worst.result));
}

static void mark_incomplete(fs_row *row, const fs_study_run *run, const bool covers[])
{
    for (int result = 0; result < run->solution_count; result++) {
        const fs_cell *complete = fs_find_cell(run->solutions[result].values, "complete");
        if (!complete || complete->flag || (covers && !covers[result]))
            continue;
        fs_put_flag(row, "complete", false);
        fs_put_text(row,
                    FS_COLUMN("_incomplete", "Incomplete",
                              .wording = "INCOMPLETE\t\"{}\" counts with its last equilibrium"),
                    fs_result_name(run->cases, result));
        return;
    }
}

static void put_extremes(fs_row *row, const fs_study_run *run, const bool covers[])
{
    mark_incomplete(row, run, covers);
    for (int i = 0; row && i < ROWS_OF_RESULT * run->solution_count; i++) {
        const int result = i % run->solution_count;
        const fs_row *own = row_of(run, result, i / run->solution_count);
        for (const fs_cell *cell = own ? own->cells : NULL; cell; cell = cell->next)
            if (cell->column.severity != 0 && counts(run, result, cell, covers) &&
                !fs_find_cell(row, listed_key(cell)))
                put_extreme(row, run, find_extreme(run, listed_key(cell), covers));
    }
}

void fs_tabulate_envelope(fs_row *row, const fs_study_run *run, int envelope)
{
    const fs_envelope_entry *entry = &run->cases->envelopes[envelope];
    const char *names[FS_MAX_LOAD_CASES + FS_MAX_COMBINATIONS];
    int count = 0;
    for (int result = 0; result < run->solution_count; result++)
        if (entry->covers[result])
            names[count++] = fs_result_name(run->cases, result);
    fs_put_text(row, FS_COLUMN("name", .wording = "\n\rEnvelope \"{}\""), entry->name);
    fs_put_texts(row, FS_COLUMN("cases", "Covers", .wording = ""), count, names);
    put_extremes(row, run, entry->covers);
}

// The frequencies and the buckling factors, each of the result whose first is lowest.
static void put_governing_modes(fs_row *row, const fs_study_run *run)
{
    for (fs_analysis_kind kind = FS_MODAL; kind <= FS_BUCKLING; kind++) {
        const fs_solution *governing = NULL;
        for (int i = 0; i < run->solution_count; i++)
            if (fs_result_analysis(run->cases, i)->kind == kind &&
                (!governing || fs_lowest_mode_value(&run->solutions[i].modes) <
                                   fs_lowest_mode_value(&governing->modes)))
                governing = &run->solutions[i];
        const char *key = kind == FS_MODAL ? "frequencies" : "buckling_factors";
        if (governing)
            fs_put_copy(row, FS_COLUMN(key), fs_find_cell(governing->mode_values, key));
    }
}

// For the page: a line for each result, with its extremes and its errors.
static void put_overview(fs_row *row, const fs_study_run *run)
{
    fs_table *overview = fs_put_table(row, FS_CELL_LIST, FS_COLUMN("_overview", "Results"));
    for (int result = 0; result < run->solution_count; result++) {
        fs_row *line = fs_add_row(overview, NULL);
        fs_put_text(line, FS_COLUMN("name", "Result"), fs_result_name(run->cases, result));
        fs_put_copy(line, FS_COLUMN("load_factor", "Ends at load factor"),
                    fs_find_cell(run->solutions[result].values, "load_factor"));
        for (int which = 0; which < ROWS_OF_RESULT; which++) {
            const fs_row *own = row_of(run, result, which);
            for (const fs_cell *cell = own ? own->cells : NULL; cell; cell = cell->next)
                if (cell->column.severity != 0 || strcmp(cell->column.key, "mesh_error") == 0 ||
                    strcmp(cell->column.key, "solver_error") == 0)
                    fs_put_copy(line, cell->column, cell);
        }
    }
}

const fs_table *fs_tabulate_results(fs_row *row, const fs_study_run *run)
{
    const fs_study_description *cases = run->cases;
    fs_table *results = fs_put_table(row, FS_CELL_CHAPTERS, FS_COLUMN("results", "Result"));
    for (int i = 0; i < run->solution_count; i++) {
        fs_row *result = fs_add_row(results, NULL);
        fs_put_text(result,
                    FS_COLUMN("name", .wording = !cases->lists_cases ? "\n"
                                                 : i < cases->case_count
                                                     ? "\n\rLoad case \"{}\""
                                                     : "\n\rCombination \"{}\""),
                    fs_result_name(cases, i));
        fs_include_part(result, "_values", run->solutions[i].values);
        fs_include_part(result, "_modes", run->solutions[i].mode_values);
    }
    put_governing_modes(row, run);
    if (run->solution_count > 1)
        put_overview(row, run);
    if (cases->envelope_count > 0) {
        fs_table *envelopes =
            fs_put_table(row, FS_CELL_CHAPTERS, FS_COLUMN("envelopes", "Envelope"));
        for (int i = 0; i < cases->envelope_count; i++)
            fs_include_part(fs_add_row(envelopes, NULL), "_values", run->envelope_values[i]);
    }
    if (cases->lists_cases || cases->envelope_count > 0) {
        fs_row *all = fs_add_row(fs_put_table(row, FS_CELL_CHAPTERS, FS_COLUMN("_all")), NULL);
        fs_put_wording(all, "\n\rAll results");
        put_extremes(all, run, NULL);
    }
    return results;
}
