// The values within a step. One with an amplitude follows that from the start, and any other goes
// linearly from what the last step left.
#include "io/inp/reader.h"

// The records of one target, in this step and at the end of the last. Either may have none.
typedef struct {
    fs_inp_list list;
    const fs_inp_record *now, *before;
    size_t now_count, before_count;
} target_records;

static size_t count_alike(const fs_inp_record *first, const fs_inp_records *records,
                          const fs_inp_record *key)
{
    size_t count = 0;
    while (first && first + count < records->items + records->count &&
           fs_inp_compare_keys(first + count, key) == 0)
        count++;
    return count;
}

// Goes on from `own`, which starts zeroed but for its list.
static bool next_target(const fs_inp_history *history, const fs_inp_records *now,
                        target_records *own)
{
    const fs_inp_records *before = &history->reached[own->list];
    own->now = own->now ? own->now + own->now_count : now->items;
    own->before = own->before ? own->before + own->before_count : before->items;
    const bool has_now = own->now && own->now < now->items + now->count,
               has_before = own->before && own->before < before->items + before->count;
    if (!has_now && !has_before)
        return false;
    const fs_inp_record *key =
        !has_before || (has_now && fs_inp_compare_keys(own->now, own->before) < 0) ? own->now
                                                                                   : own->before;
    own->now_count = count_alike(own->now, now, key);
    own->before_count = count_alike(own->before, before, key);
    return true;
}

static bool has_amplitude(const target_records *own)
{
    for (size_t i = 0; i < own->now_count; i++)
        if (own->now[i].amplitude)
            return true;
    return false;
}

// Where a node was free or FIXED, only the solution tells what a displacement starts from.
static bool starts_unknown(const fs_inp_reader *reader, const target_records *own)
{
    return own->list == FS_INP_DISPLACEMENTS && reader->step.earlier_static &&
           (own->before_count == 0 || own->before->kept_share > 0);
}

static double value_at_rest(const fs_inp_reader *reader, fs_inp_list list, fs_index target)
{
    return list == FS_INP_TEMPERATURES && reader->initial_at_nodes
               ? reader->initial_at_nodes[target]
               : 0;
}

static double sum_of(const fs_inp_reader *reader, const target_records *own,
                     const fs_inp_record records[], size_t count, int component)
{
    if (count == 0 && component == 0)
        return value_at_rest(reader, own->list, (own->now_count ? own->now : own->before)->target);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += records[i].values[component];
    return sum;
}

static bool changes(const fs_inp_reader *reader, const target_records *own)
{
    if (own->now_count > 0 && own->now->kept_share > 0)
        return false;
    if (starts_unknown(reader, own) || (own->list == FS_INP_DISPLACEMENTS && own->now_count == 0))
        return true;
    for (int k = 0; k < FS_MAX_FACE_CORNERS; k++) {
        const double now = sum_of(reader, own, own->now, own->now_count, k),
                     before = sum_of(reader, own, own->before, own->before_count, k);
        if (fabs(now - before) > 1e-9 * fabs(before))
            return true;
    }
    return own->now_count > 0 && own->before_count > 0 && own->now->values[0] != 0 &&
           own->now->body_load != own->before->body_load;
}

fs_status fs_inp_survey_changes(fs_inp_reader *reader, fs_inp_list list, fs_inp_changes *found)
{
    FS_SCRATCH(scratch);
    fs_inp_records first;
    FS_TRY(fs_inp_values_at(reader, &scratch, list, (fs_inp_moment){0}, &first));
    for (target_records own = {list}; next_target(&reader->history, &first, &own);) {
        if (!has_amplitude(&own)) {
            found->ramps |= changes(reader, &own);
            continue;
        }
        found->jumps |= changes(reader, &own);
        found->starts_loaded |= starts_unknown(reader, &own);
        for (int k = 0; k < FS_MAX_FACE_CORNERS; k++)
            found->starts_loaded |= sum_of(reader, &own, own.before, own.before_count, k) != 0;
        for (size_t i = 0; i < own.now_count; i++)
            found->ramps |= !own.now[i].amplitude;
    }
    return FS_OK;
}

static fs_status add_scaled(const fs_inp_reader *reader, fs_pool *pool, fs_inp_record record,
                            double factor, fs_inp_records *values)
{
    for (int k = 0; k < FS_MAX_FACE_CORNERS; k++)
        record.values[k] *= factor;
    FS_APPEND(pool, reader->error, *values, record);
    return FS_OK;
}

// Loads add up, so the old ones fade while the new ones grow.
static fs_status ramp_loads(const fs_inp_reader *reader, fs_pool *pool, const target_records *own,
                            double share, fs_inp_records *values)
{
    const bool fades = !has_amplitude(own) && changes(reader, own),
               grows = fades || has_amplitude(own);
    for (const fs_inp_record *now = own->now; now && now < own->now + own->now_count; now++)
        FS_TRY(add_scaled(reader, pool, *now, grows && !now->amplitude ? share : 1, values));
    for (size_t i = 0; fades && i < own->before_count; i++)
        FS_TRY(add_scaled(reader, pool, own->before[i], 1 - share, values));
    return FS_OK;
}

// A support that the step drops is gone from its first stage on.
static fs_status ramp_prescribed(const fs_inp_reader *reader, fs_pool *pool,
                                 const target_records *own, double share, fs_inp_records *values)
{
    if (own->now_count == 0 && own->list == FS_INP_DISPLACEMENTS)
        return FS_OK;
    const fs_inp_clock *clock = &reader->step.clock;
    fs_inp_record record = own->now_count > 0 ? *own->now : *own->before;
    const bool ramps = !has_amplitude(own) && changes(reader, own);
    if (ramps && starts_unknown(reader, own)) {
        record.kept_share = share < 1 ? (1 - share) / (1 - clock->stage_start / clock->period) : 0;
        record.values[0] *= 1 - record.kept_share;
    } else if (ramps) {
        record.values[0] = share * sum_of(reader, own, own->now, own->now_count, 0) +
                           (1 - share) * sum_of(reader, own, own->before, own->before_count, 0);
    }
    FS_APPEND(pool, reader->error, *values, record);
    return FS_OK;
}

fs_status fs_inp_ramp(const fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                      fs_inp_records *values)
{
    const fs_inp_clock *clock = &reader->step.clock;
    const double share = fs_inp_ramp_at(clock, clock->stage_end.time);
    const fs_inp_records given = *values;
    *values = (fs_inp_records){0};
    for (target_records own = {list}; next_target(&reader->history, &given, &own);)
        FS_TRY((list >= FS_INP_FIRST_SUM ? ramp_loads : ramp_prescribed)(reader, pool, &own, share,
                                                                         values));
    return FS_OK;
}

fs_status fs_inp_note_reached(fs_inp_reader *reader)
{
    for (fs_inp_list list = 0; list < FS_INP_LIST_COUNT; list++) {
        fs_inp_records *reached = &reader->history.reached[list];
        FS_RELEASE(reader->scratch, reached->items);
        FS_TRY(
            fs_inp_values_at(reader, reader->scratch, list, reader->step.clock.stage_end, reached));
    }
    return FS_OK;
}
