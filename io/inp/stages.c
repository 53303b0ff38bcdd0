// The solver goes straight from one load case to the next. So a nonlinear step is divided where its
// way turns, in the space of its amplitudes' factors, and where results are wanted.
#include "io/inp/reader.h"

#include <stdlib.h>

typedef FS_GROWING(const fs_inp_amplitude *) amplitude_list;

static fs_status list_amplitudes(fs_inp_reader *reader, fs_pool *pool, amplitude_list *amplitudes)
{
    const fs_inp_amplitude *latest = NULL;
    for (fs_inp_list list = 0; list < FS_INP_LIST_COUNT; list++) {
        const fs_inp_records *records = &reader->history.lists[list];
        for (size_t i = 0; i < records->count; i++) {
            const fs_inp_amplitude *amplitude = records->items[i].amplitude;
            if (!amplitude || amplitude == latest)
                continue;
            latest = amplitude;
            size_t known = 0;
            while (known < amplitudes->count && amplitudes->items[known] != amplitude)
                known++;
            FS_TRY(fs_inp_spend(&reader->mesh, known / 16, reader->step.card->where));
            if (known == amplitudes->count)
                FS_APPEND(pool, reader->error, *amplitudes, amplitude);
        }
    }
    return FS_OK;
}

static int compare_times(const void *first, const void *second)
{
    const fs_inp_moment *a = first, *b = second;
    return (a->time > b->time) - (a->time < b->time);
}

// Each time comes twice, before and after a jump there.
static fs_status list_moments(fs_inp_reader *reader, fs_pool *pool, amplitude_list amplitudes,
                              fs_inp_moments *moments)
{
    const double period = reader->step.clock.period;
    fs_inp_moments times = {0};
    FS_APPEND(pool, reader->error, times, (fs_inp_moment){0});
    FS_APPEND(pool, reader->error, times, (fs_inp_moment){period});
    for (size_t i = 0; i < amplitudes.count; i++)
        FS_TRY(fs_inp_list_corners(reader, pool, amplitudes.items[i], false, &times));
    if (reader->requests.time_points)
        FS_TRY(fs_inp_list_corners(reader, pool, reader->requests.time_points, true, &times));
    qsort(times.items, times.count, sizeof *times.items, compare_times);
    for (size_t i = 0; i < times.count; i++) {
        const fs_inp_moment moment = times.items[i];
        if (i > 0 && i + 1 < times.count &&
            moment.time - times.items[i - 1].time < FS_INP_SAME_TIME * period) {
            moments->items[moments->count - 1].is_time_point |= moment.is_time_point;
            continue;
        }
        FS_APPEND(pool, reader->error, *moments, (fs_inp_moment){moment.time, true});
        FS_APPEND(pool, reader->error, *moments, moment);
    }
    return FS_OK;
}

// A point for each moment. The first is the state that the last step left.
typedef struct {
    size_t width;
    double *points;
} load_way;

enum { TIME, RAMP, JUMP, FIRST_FACTOR };

static void place_point(const fs_inp_clock *clock, amplitude_list amplitudes,
                        fs_inp_changes changes, fs_inp_moment moment, double point[])
{
    const bool is_start = moment.time == 0 && moment.is_before;
    moment.is_before &= !is_start;
    point[RAMP] = changes.ramps && !is_start ? fs_inp_ramp_at(clock, moment.time) : 0;
    point[JUMP] = is_start && changes.jumps && changes.starts_loaded;
    if (is_start && changes.jumps && !changes.starts_loaded)
        return;
    for (size_t i = 0; i < amplitudes.count; i++)
        point[FIRST_FACTOR + i] = fs_inp_amplitude_at(amplitudes.items[i], clock, moment);
}

static void normalise(load_way way, size_t count)
{
    for (size_t k = 0; k < way.width; k++) {
        double largest = 0;
        for (size_t i = 0; i < count; i++)
            largest = fmax(largest, fabs(way.points[i * way.width + k]));
        for (size_t i = 0; largest > 0 && i < count; i++)
            way.points[i * way.width + k] /= largest;
    }
}

// At a point between one at `from` and the one that follows it.
static bool turns(load_way way, size_t from, size_t at)
{
    const double *a = way.points + from * way.width, *b = way.points + at * way.width,
                 *c = b + way.width;
    double product = 0, behind = 0, ahead = 0;
    for (size_t k = 0; k < way.width; k++) {
        product += (b[k] - a[k]) * (c[k] - b[k]);
        behind += (b[k] - a[k]) * (b[k] - a[k]);
        ahead += (c[k] - b[k]) * (c[k] - b[k]);
    }
    return fmin(behind, ahead) > 1e-14 && product < (1 - 1e-10) * sqrt(behind * ahead);
}

static fs_status trace_way(fs_inp_reader *reader, fs_pool *pool, bool is_timed,
                           fs_inp_moments *moments, load_way *way)
{
    amplitude_list amplitudes = {0};
    fs_inp_changes changes = {0};
    for (fs_inp_list list = 0; list < FS_INP_LIST_COUNT; list++)
        FS_TRY(fs_inp_survey_changes(reader, list, &changes));
    FS_TRY(list_amplitudes(reader, pool, &amplitudes));
    FS_TRY(list_moments(reader, pool, amplitudes, moments));
    way->width = FIRST_FACTOR + amplitudes.count;
    FS_TRY(fs_inp_spend(&reader->mesh, moments->count * way->width, reader->step.card->where));
    way->points = FS_NEW(pool, double, moments->count * way->width);
    FS_CHECK_MEMORY(pool, reader->error);
    for (size_t i = 0; i < moments->count; i++) {
        double *point = way->points + i * way->width;
        point[TIME] = is_timed ? moments->items[i].time : 0;
        place_point(&reader->step.clock, amplitudes, changes, moments->items[i], point);
    }
    normalise(*way, moments->count);
    return FS_OK;
}

// The way matters if the part remembers it, and its timing if increments are written.
fs_status fs_inp_find_stages(fs_inp_reader *reader, fs_pool *pool, fs_inp_moments *ends)
{
    FS_SCRATCH(scratch);
    const fs_inp_step *step = &reader->step;
    const bool shows_increments = step->frequency > 0,
               is_timed = reader->input->honours_requests && !step->conducts,
               follows_turns = reader->has_history || shows_increments;
    fs_inp_moments moments = {0};
    load_way way;
    if (step->is_incremental && reader->has_timing)
        FS_TRY(trace_way(reader, &scratch, is_timed, &moments, &way));
    for (size_t from = 0, at = 1; at + 1 < moments.count; at++) {
        if (!(moments.items[at].is_time_point && is_timed) &&
            !(follows_turns && turns(way, from, at)))
            continue;
        FS_APPEND(pool, reader->error, *ends, moments.items[at]);
        from = at;
    }
    if (step->conducts && ends->count > 0 && reader->has_history)
        return FS_REJECT(reader->error, step->procedure->where,
                         "the loads of this %s do not rise in proportion, which is not supported "
                         "with plasticity or contact\nDivide it into steps without amplitudes.",
                         step->procedure->text);
    if (step->conducts)
        ends->count = 0;
    FS_APPEND(pool, reader->error, *ends, (fs_inp_moment){step->clock.period});
    return FS_OK;
}
