#include "solver/analysis/refinement/pass_tables.h"

#include "base/printable.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COLUMNS = 2, COLUMN_WIDTH = 28, MOST_HISTORIES = 6 };

static const fs_pass *latest_pass(const fs_passes *passes)
{
    return &passes->passes[passes->demands.pass_number];
}

typedef struct {
    const fs_pass *pass;
    int count;
    const fs_settling_value **values;
} ranking;

static bool is_ranked(const ranking *list, const fs_settling_value *value)
{
    for (int i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return true;
    return false;
}

// Of those that are not ranked yet; or NULL.
static const fs_settling_value *least_known(const ranking *list)
{
    const fs_settling_value *worst = NULL;
    for (int i = 0; i < list->pass->value_count; i++) {
        const fs_settling_value *each = &list->pass->values[i];
        if ((!worst || each->error > worst->error) && !is_ranked(list, each))
            worst = each;
    }
    return worst;
}

typedef struct {
    int first_item, end_item;
    fs_measure measure;
    double sign; // 1 if the highest governs, -1 if the lowest
} headline;

static const fs_settling_value *governing_value(const fs_pass *pass, headline kind)
{
    const fs_settling_value *best = NULL;
    for (int i = 0; i < pass->value_count; i++) {
        const fs_settling_value *each = &pass->values[i];
        if (each->item >= kind.first_item && each->item < kind.end_item &&
            each->measure == kind.measure && (!best || kind.sign * (each->value - best->value) > 0))
            best = each;
    }
    return best;
}

int fs_find_leading_values(const fs_passes *passes, int most, const fs_settling_value *leading[])
{
    static const headline HEADLINES[] = {
        {FS_ITEM_COLLAPSE, FS_ITEM_COLLAPSE + 1, FS_AS_NUMBER, -1},
        {FS_ITEM_PEAK, FS_ITEM_PEAK + 1, FS_AS_STRESS, 1},
        {FS_ITEM_PRESSURE, FS_ITEM_PRESSURE + 1, FS_AS_STRESS, 1},
        {FS_ITEM_MODE, INT32_MAX, FS_AS_FREQUENCY, -1},
        {FS_ITEM_MODE, INT32_MAX, FS_AS_NUMBER, -1},
        {FS_ITEM_HOTTEST, FS_ITEM_HOTTEST + 1, FS_AS_TEMPERATURE, 1},
        {FS_ITEM_DISPLACEMENT, FS_ITEM_DISPLACEMENT + 1, FS_AS_LENGTH, 1}};
    ranking list = {latest_pass(passes), 0, leading};
    const fs_settling_value *worst = least_known(&list), *next;
    for (size_t i = 0; i < sizeof HEADLINES / sizeof *HEADLINES && list.count < most; i++)
        if ((next = governing_value(list.pass, HEADLINES[i])))
            leading[list.count++] = next;
    if (list.count == most && most > 1 && !is_ranked(&list, worst))
        list.count--;
    while (list.count < most && (next = least_known(&list)))
        leading[list.count++] = next;
    return list.count;
}

fs_label fs_settling_label(const fs_settling_value *value, const fs_units *units)
{
    const fs_label unit = fs_unit_of(units, value->measure);
    fs_label label;
    snprintf(label.text, sizeof label.text, "%.5g%s%.20s +/- %.1f%%", value->value,
             *unit.text ? " " : "", unit.text, fmin(100 * value->error, 999));
    return label;
}

// NULL if that pass did not have it.
static const fs_settling_value *value_in_pass(const fs_passes *passes,
                                              const fs_settling_value *value, int number)
{
    return fs_earlier_value(&passes->demands, value, passes->demands.pass_number - number);
}

static const char *listed_case(const fs_passes *passes, const fs_settling_value *value)
{
    return passes->study->lists_cases ? fs_result_name(passes->study, value->result) : NULL;
}

// Adds a column to a line of the summary: filled up with blanks, or cut between two characters.
static void add_column(fs_text *line, const char *format, ...) FS_PRINTF(2);
static void add_column(fs_text *line, const char *format, ...)
{
    fs_text words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    words = fs_printable(words.text);
    int width = 0, size = 0, kept = 0;
    for (; words.text[size] && width <= COLUMN_WIDTH; width++) {
        kept = width == COLUMN_WIDTH - 3 ? size : kept;
        size += fs_utf8_decode(words.text + size, &(uint32_t){0});
    }
    const bool is_cut = width > COLUMN_WIDTH;
    const size_t used = strlen(line->text);
    snprintf(line->text + used, sizeof line->text - used, "   %.*s%*s", is_cut ? kept : size,
             words.text, is_cut ? 3 : COLUMN_WIDTH - width, is_cut ? "..." : "");
}

static void put_columns(fs_row *row, const char *key, fs_text *line)
{
    for (size_t end = strlen(line->text); end > 0 && line->text[end - 1] == ' ';)
        line->text[--end] = '\0';
    fs_put_text(row, FS_COLUMN(key), *line->text ? line->text : NULL);
}

static void put_headings(fs_row *row, const fs_passes *passes)
{
    const fs_settling_value *leading[MOST_COLUMNS];
    fs_text names = {""}, cases = {""};
    for (int i = 0, count = fs_find_leading_values(passes, MOST_COLUMNS, leading); i < count; i++) {
        add_column(&names, "%s", leading[i]->name);
        if (listed_case(passes, leading[i]))
            add_column(&cases, "in \"%s\"", listed_case(passes, leading[i]));
    }
    put_columns(row, "_names", &names);
    put_columns(row, "_cases", &cases);
}

static void put_leading_values(fs_row *row, const fs_passes *passes, int number,
                               const fs_units *units)
{
    const fs_settling_value *leading[MOST_COLUMNS];
    fs_text line = {""};
    for (int i = 0, count = fs_find_leading_values(passes, MOST_COLUMNS, leading); i < count; i++) {
        const fs_settling_value *value = value_in_pass(passes, leading[i], number);
        add_column(&line, "%s", value ? fs_settling_label(value, units).text : "-");
    }
    put_columns(row, "_leading", &line);
}

static void put_pass(fs_row *row, const fs_passes *passes, int number, const fs_units *units)
{
    const fs_pass *pass = &passes->passes[number];
    fs_put_number(row, FS_COLUMN("_number", "Pass", FS_AS_COUNT), number + 1);
    fs_put_number(row, FS_COLUMN("dofs", "Unknowns", FS_AS_COUNT), (double)pass->unknowns);
    fs_put_number(row, FS_COLUMN("seconds", "Time", FS_AS_SECONDS), pass->seconds);
    if (number == 0)
        put_headings(row, passes);
    put_leading_values(row, passes, number, units);
    fs_table *values = fs_put_table(row, FS_CELL_LIST, FS_COLUMN("values"));
    for (int i = 0; i < pass->value_count; i++) {
        const fs_settling_value *each = &pass->values[i];
        fs_row *item = fs_add_row(values, NULL);
        fs_put_text(item, FS_COLUMN("name"), each->name);
        fs_put_text(item, FS_COLUMN("case"), fs_result_name(passes->study, each->result));
        fs_put_number(item, FS_COLUMN("value", .measure = each->measure), each->value);
        fs_put_number(item, FS_COLUMN("error", .measure = FS_AS_PERCENTAGE), each->error);
    }
}

static void put_history(fs_row *row, const fs_passes *passes, const fs_settling_value *last)
{
    double unknowns[FS_MOST_PASSES], values[FS_MOST_PASSES], bars[FS_MOST_PASSES];
    int count = 0;
    for (int number = 0; number <= passes->demands.pass_number; number++) {
        const fs_settling_value *value = value_in_pass(passes, last, number);
        if (!value)
            continue;
        unknowns[count] = (double)passes->passes[number].unknowns;
        values[count] = value->value;
        bars[count++] = value->error * value->scale;
    }
    fs_put_text(row, FS_COLUMN("name"), last->name);
    fs_put_text(row, FS_COLUMN("case"), listed_case(passes, last));
    fs_put_numbers(row, FS_COLUMN("unknowns"), count, unknowns);
    fs_put_numbers(row, FS_COLUMN("values", .measure = last->measure), count, values);
    fs_put_numbers(row, FS_COLUMN("bars"), count, bars);
    fs_put_number(row, FS_COLUMN("error"), last->error);
    fs_put_number(row, FS_COLUMN("band"), passes->demands.accuracy * last->scale);
}

static void put_accuracy(fs_row *row, const fs_passes *passes)
{
    const fs_demands *demands = &passes->demands;
    const fs_settling_value *worst = least_known(&(ranking){latest_pass(passes)});
    const bool is_reached = !demands->is_unmet && !demands->is_out_of_reach;
    FS_SCRATCH(scratch);
    const char *words = fs_format(&scratch, "%g%% is %s", 100 * demands->accuracy,
                                  is_reached ? "reached" : "NOT reached");
    if (words && worst)
        words = fs_format(&scratch, "%s: the largest error is %.1f%%, for %s", words,
                          100 * worst->error, worst->name);
    else if (words && is_reached)
        words = fs_format(&scratch, "%s over the whole part, which has no regular peak to settle",
                          words);
    if (words && worst && listed_case(passes, worst))
        words = fs_format(&scratch, "%s in \"%s\"", words, listed_case(passes, worst));
    if (words && worst && demands->is_unmet && worst->error <= demands->accuracy)
        words = fs_format(&scratch, "%s, but only a finer mesh can confirm that", words);
    fs_put_number(row, FS_COLUMN("accuracy"), demands->accuracy);
    if (worst)
        fs_put_number(row, FS_COLUMN("accuracy_reached"), worst->error);
    fs_put_flag(row, "converged", is_reached);
    fs_put_text(row, FS_COLUMN("_accuracy", NULL, FS_AS_PROSE, "Convergence\tAn accuracy of {}."),
                words);
}

void fs_tabulate_passes(fs_row *row, const fs_passes *passes, const fs_units *units)
{
    fs_table *table = fs_put_table(
        row, FS_CELL_LIST,
        FS_COLUMN("refinements", "Passes",
                  .heading = "Refinement\tUnknowns Seconds{_names}\n[                {_cases}\n]",
                  .wording = "  pass {_number}\t{dofs:8.0f}{seconds:8.2f}{_leading}"));
    for (int number = 0; number <= passes->demands.pass_number; number++)
        put_pass(fs_add_row(table, NULL), passes, number, units);
    put_accuracy(row, passes);

    const fs_settling_value *leading[MOST_HISTORIES];
    table = fs_put_table(row, FS_CELL_LIST, FS_COLUMN("_histories"));
    for (int i = 0, count = fs_find_leading_values(passes, MOST_HISTORIES, leading); i < count; i++)
        put_history(fs_add_row(table, NULL), passes, leading[i]);
    fs_put_number(row, FS_COLUMN("_value_count"), latest_pass(passes)->value_count);
}
