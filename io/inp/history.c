#include "io/inp/reader.h"

#include <stdlib.h>

fs_status fs_inp_begin_recording(fs_inp_reader *reader, const fs_inp_placed *placed,
                                 fs_inp_list first, fs_inp_list last, fs_inp_recorder *recorder)
{
    fs_inp_history *history = &reader->history;
    const bool is_new = fs_inp_is(fs_inp_option(placed->card, "OP"), "NEW");
    for (fs_inp_list list = first; list <= last; list++) {
        if (is_new && !history->is_opened[list])
            history->lists[list] = (fs_inp_records){0};
        history->is_opened[list] = true;
    }
    *recorder =
        (fs_inp_recorder){reader, placed, .rows = fs_inp_rows_of(placed->card, reader->error)};
    return fs_inp_find_amplitude(reader, placed->card, &recorder->amplitude);
}

fs_status fs_inp_label_of(const fs_inp_recorder *recorder, const fs_inp_members *members,
                          int *label)
{
    fs_inp_reader *reader = recorder->reader;
    fs_inp_history *history = &reader->history;
    const fs_inp_card *card = recorder->placed->card;
    const char *name = members->set ? members->set->name : card->keyword;
    char key[2 * sizeof(fs_inp_word)];
    snprintf(key, sizeof key, "%s,%s", card->keyword, name);
    if (members->set && members->count == 0)
        fs_warn(reader->warnings, recorder->rows.where, "%s acts on \"%s\", which is empty",
                card->text, name);
    int *number = fs_inp_find_name(&history->label_numbers, key);
    if (!number && members->set && history->labels.count >= FS_INP_MOST_LABELS)
        return fs_inp_label_of(recorder, &(fs_inp_members){0}, label);
    if (!number) {
        number = FS_NEW(reader->scratch, int, 1);
        FS_TRY(
            fs_inp_add_name(reader->scratch, &history->label_numbers, key, number, reader->error));
        *number = (int)history->labels.count;
        FS_APPEND(reader->scratch, reader->error, history->labels,
                  (fs_entry){recorder->rows.where, fs_format(reader->kept, "%s", name)});
        FS_CHECK_MEMORY(reader->kept, reader->error);
    }
    *label = *number;
    return FS_OK;
}

fs_status fs_inp_add_record(const fs_inp_recorder *recorder, fs_inp_list list, fs_inp_record record)
{
    fs_inp_reader *reader = recorder->reader;
    record.step = reader->step.number;
    record.order = reader->history.next_order++;
    record.amplitude = recorder->amplitude;
    FS_APPEND(reader->scratch, reader->error, reader->history.lists[list], record);
    return FS_OK;
}

fs_status fs_inp_check_repeats(const fs_inp_recorder *recorder, const fs_inp_members *members)
{
    if (!members->set || !members->set->has_repeats || recorder->reader->is_for_abaqus)
        return FS_OK;
    return FS_REJECT(recorder->reader->error, recorder->rows.where,
                     "\"%s\" lists a member twice, which CalculiX loads twice and Abaqus once\n"
                     "List each member once.",
                     members->set->name);
}

static int compare_targets(const void *first, const void *second)
{
    const fs_inp_record *a = first, *b = second;
    const int by_key = fs_inp_compare_keys(a, b);
    return by_key ? by_key : (a->order > b->order) - (a->order < b->order);
}

static int compare_labels(const void *first, const void *second)
{
    const fs_inp_record *a = first, *b = second;
    return a->label != b->label ? a->label - b->label : compare_targets(a, b);
}

// Long lists mostly come in order.
static void sort(const fs_inp_records *records, int (*compare)(const void *, const void *))
{
    size_t sorted = 1;
    while (sorted < records->count &&
           compare(&records->items[sorted - 1], &records->items[sorted]) < 0)
        sorted++;
    if (sorted < records->count)
        qsort(records->items, records->count, sizeof *records->items, compare);
}

// A later step replaces an earlier one. Within a step, loads all stay; of other values the last
// holds, under the first one's label.
static void settle(fs_inp_records *records, bool adds_up)
{
    sort(records, compare_targets);
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        fs_inp_record record = records->items[i];
        while (kept > 0 && fs_inp_compare_keys(&records->items[kept - 1], &record) == 0 &&
               (!adds_up || records->items[kept - 1].step != record.step)) {
            const fs_inp_record *replaced = &records->items[--kept];
            if (replaced->step == record.step || replaced->values[0] == record.values[0])
                record.label = replaced->label;
        }
        records->items[kept++] = record;
    }
    records->count = kept;
}

fs_status fs_inp_values_at(fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                           fs_inp_moment moment, fs_inp_records *values)
{
    fs_inp_records *records = &reader->history.lists[list];
    settle(records, list >= FS_INP_FIRST_SUM);
    FS_TRY(fs_inp_spend(&reader->mesh, records->count, reader->step.card->where));
    *values = (fs_inp_records){FS_NEW(pool, fs_inp_record, records->count), records->count};
    FS_CHECK_MEMORY(pool, reader->error);
    const int scaled =
        list == FS_INP_FILMS || list == FS_INP_SURFACE_FILMS ? 1 : FS_MAX_FACE_CORNERS;
    for (size_t i = 0; i < records->count; i++) {
        fs_inp_record *value = &values->items[i];
        *value = records->items[i];
        for (int k = 0; value->amplitude && k < scaled; k++)
            value->values[k] *= fs_inp_amplitude_at(value->amplitude, &reader->step.clock, moment);
        if (!isfinite(value->values[0] + value->values[1] + value->values[2] + value->values[3]))
            return FS_REJECT(reader->error, fs_inp_label_at(reader, value).where,
                             "a value is too large to compute with\nCheck it and its amplitude.");
    }
    return FS_OK;
}

// A value that follows the step's time keeps its last one in later steps.
static void keep_last_values(const fs_inp_records *values, const fs_inp_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        if (records->items[i].amplitude && !fs_inp_outlasts_step(records->items[i].amplitude)) {
            records->items[i] = values->items[i];
            records->items[i].amplitude = NULL;
        }
}

fs_status fs_inp_evaluate(fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                          fs_inp_records *values)
{
    FS_TRY(fs_inp_values_at(reader, pool, list, reader->step.clock.stage_end, values));
    if (reader->step.clock.is_inner_stage)
        FS_TRY(fs_inp_ramp(reader, pool, list, values));
    else
        keep_last_values(values, &reader->history.lists[list]);
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (!fs_inp_has_lapsed(reader, list, &values->items[i]))
            values->items[kept++] = values->items[i];
    values->count = kept;
    sort(values, compare_labels);
    return FS_OK;
}

size_t fs_inp_run_length(const fs_inp_records *records, size_t first)
{
    size_t end = first + 1;
    while (end < records->count && records->items[end].label == records->items[first].label)
        end++;
    return end - first;
}
