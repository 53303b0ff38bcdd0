// *AMPLITUDE, a factor over time, and *TIME POINTS, which are such a table without factors.
#include "io/inp/reader.h"

// Straight pieces stay within 0.3% of a smooth step.
enum { SMOOTH_PIECES = 16 };

typedef struct {
    double time, factor;
} sample;

struct fs_inp_amplitude {
    bool follows_total_time, is_smooth;
    double delay;
    FS_GROWING(sample) samples;
};

static fs_status add_sample(fs_inp_reader *reader, sample given, fs_location where,
                            fs_inp_amplitude *amplitude)
{
    const size_t count = amplitude->samples.count;
    if (count > 0 && given.time < amplitude->samples.items[count - 1].time)
        return FS_REJECT(reader->error, where,
                         "time %g follows time %g\nList the times in rising order.", given.time,
                         amplitude->samples.items[count - 1].time);
    FS_APPEND(reader->scratch, reader->error, amplitude->samples, given);
    return FS_OK;
}

static fs_status define(fs_inp_reader *reader, const fs_inp_placed *placed, fs_inp_names *names,
                        fs_inp_amplitude **amplitude, fs_inp_rows *rows)
{
    *amplitude = FS_NEW(reader->scratch, fs_inp_amplitude, 1);
    FS_TRY(fs_inp_define(&reader->mesh, placed, names, *amplitude));
    (*amplitude)->follows_total_time = fs_inp_is(fs_inp_option(placed->card, "TIME"), "TOTALTIME");
    return fs_inp_first_row(placed->card, rows, reader->error);
}

fs_status fs_inp_read_amplitude(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_amplitude *amplitude;
    fs_inp_rows rows;
    double shift = 0;
    FS_TRY(define(reader, placed, &reader->amplitudes, &amplitude, &rows));
    amplitude->is_smooth = fs_inp_is(fs_inp_option(placed->card, "DEFINITION"), "SMOOTHSTEP");
    FS_TRY(fs_inp_real_option(placed->card, "SHIFTX", &amplitude->delay, reader->error));
    FS_TRY(fs_inp_real_option(placed->card, "SHIFTY", &shift, reader->error));
    while (fs_inp_has_more(&rows) || fs_inp_next_row(&rows)) {
        sample given;
        FS_TRY(fs_inp_take_real(&rows, "a time", &given.time));
        FS_TRY(fs_inp_take_real(&rows, "the amplitude at that time", &given.factor));
        given.factor += shift;
        FS_TRY(add_sample(reader, given, rows.where, amplitude));
    }
    return FS_OK;
}

// The first time, the last, and the interval.
static fs_status generate_times(fs_inp_reader *reader, fs_inp_rows *rows, fs_inp_amplitude *points)
{
    double first, last, interval;
    FS_TRY(fs_inp_take_real(rows, "the first time", &first));
    FS_TRY(fs_inp_take_real(rows, "the last time", &last));
    FS_TRY(fs_inp_take_real(rows, "an interval", &interval));
    const double count = ceil((last - first) / interval - FS_INP_SAME_TIME);
    if (!(interval > 0 && count >= 0 && count <= FS_MAX_INCREMENTS))
        return FS_REJECT(reader->error, rows->where,
                         "the line does not give from 1 to %d times\nGive the first time, the last "
                         "and the interval.",
                         FS_MAX_INCREMENTS);
    FS_TRY(fs_inp_spend(&reader->mesh, (size_t)count, rows->where));
    for (int k = 0; k <= count; k++)
        FS_TRY(add_sample(reader, (sample){fmin(first + k * interval, last)}, rows->where, points));
    return FS_OK;
}

fs_status fs_inp_read_time_points(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_amplitude *points;
    fs_inp_rows rows;
    if (!reader->input->honours_requests)
        return FS_OK;
    FS_TRY(define(reader, placed, &reader->time_points, &points, &rows));
    while (fs_inp_has_more(&rows) || fs_inp_next_row(&rows)) {
        sample given = {0};
        if (fs_inp_option(placed->card, "GENERATE")) {
            FS_TRY(generate_times(reader, &rows, points));
        } else {
            FS_TRY(fs_inp_take_real(&rows, "a time", &given.time));
            FS_TRY(add_sample(reader, given, rows.where, points));
        }
    }
    return FS_OK;
}

fs_status fs_inp_find_amplitude(fs_inp_reader *reader, const fs_inp_card *card,
                                const fs_inp_amplitude **amplitude)
{
    const char *name = fs_inp_option(card, "AMPLITUDE");
    *amplitude = name ? fs_inp_find_name(&reader->amplitudes, name) : NULL;
    if (name && !*amplitude)
        return fs_inp_reject_name(&reader->amplitudes, "amplitude", name, card->where,
                                  reader->error);
    double delay = 0;
    FS_TRY(fs_inp_real_option(card, "TIMEDELAY", &delay, reader->error));
    if (delay == 0)
        return FS_OK;
    if (!name)
        return FS_REJECT(reader->error, card->where,
                         "TIME DELAY has no amplitude to delay\nAdd AMPLITUDE.");
    fs_inp_amplitude *delayed = FS_NEW(reader->scratch, fs_inp_amplitude, 1);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    *delayed = **amplitude;
    delayed->delay += delay;
    *amplitude = delayed;
    return FS_OK;
}

// The time in the table at which the step begins.
static double origin_of(const fs_inp_amplitude *amplitude, const fs_inp_clock *clock)
{
    return (amplitude->follows_total_time ? clock->total_time - clock->period : 0) -
           amplitude->delay;
}

double fs_inp_amplitude_at(const fs_inp_amplitude *amplitude, const fs_inp_clock *clock,
                           fs_inp_moment moment)
{
    const double time = origin_of(amplitude, clock) + moment.time,
                 sought = time +
                          (moment.is_before ? -FS_INP_SAME_TIME : FS_INP_SAME_TIME) * clock->period;
    const sample *before = amplitude->samples.items, *end = before + amplitude->samples.count;
    for (size_t count = amplitude->samples.count; count > 1; count -= count / 2)
        before += before[count / 2].time <= sought ? count / 2 : 0;
    if (sought < before->time || before + 1 == end)
        return before->factor;
    double share = fmin(fmax((time - before->time) / (before[1].time - before->time), 0), 1);
    if (amplitude->is_smooth)
        share = share * share * share * (10 - 15 * share + 6 * share * share);
    return before->factor + share * (before[1].factor - before->factor);
}

bool fs_inp_outlasts_step(const fs_inp_amplitude *amplitude)
{
    return amplitude->follows_total_time;
}

fs_status fs_inp_list_corners(fs_inp_reader *reader, fs_pool *pool,
                              const fs_inp_amplitude *amplitude, bool are_time_points,
                              fs_inp_moments *moments)
{
    const fs_inp_clock *clock = &reader->step.clock;
    const sample *samples = amplitude->samples.items;
    const size_t pieces = amplitude->is_smooth ? SMOOTH_PIECES : 1,
                 count = (amplitude->samples.count - 1) * pieces + 1;
    FS_TRY(fs_inp_spend(&reader->mesh, count, reader->step.card->where));
    for (size_t i = 0; i < count; i++) {
        const sample *from = &samples[i / pieces];
        const double passed =
            i % pieces ? (from[1].time - from->time) * (double)(i % pieces) / (double)pieces : 0;
        const double time = from->time + passed - origin_of(amplitude, clock);
        if (time > FS_INP_SAME_TIME * clock->period &&
            time < (1 - FS_INP_SAME_TIME) * clock->period)
            FS_APPEND(pool, reader->error, *moments,
                      (fs_inp_moment){time, .is_time_point = are_time_points});
    }
    return FS_OK;
}
