// *AMPLITUDE: a factor over time, of which a linear step needs only the last value.
#include "io/inp/reader.h"

typedef struct {
    double time, factor;
} sample;

struct fs_inp_amplitude {
    bool follows_total_time, is_smooth;
    FS_GROWING(sample) samples;
};

static fs_status read_samples(fs_inp_reader *reader, const fs_inp_card *card,
                              fs_inp_amplitude *amplitude)
{
    sample shift = {0};
    fs_inp_rows rows;
    FS_TRY(fs_inp_real_option(card, "SHIFTX", &shift.time, reader->error));
    FS_TRY(fs_inp_real_option(card, "SHIFTY", &shift.factor, reader->error));
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    for (double last = -INFINITY; fs_inp_has_more(&rows) || fs_inp_next_row(&rows);) {
        sample given;
        FS_TRY(fs_inp_take_real(&rows, "a time", &given.time));
        FS_TRY(fs_inp_take_real(&rows, "the amplitude at that time", &given.factor));
        if (given.time < last)
            return FS_REJECT(reader->error, rows.where,
                             "time %g follows time %g\nList the times in rising order.", given.time,
                             last);
        last = given.time;
        FS_APPEND(reader->scratch, reader->error, amplitude->samples,
                  (sample){given.time + shift.time, given.factor + shift.factor});
    }
    return FS_OK;
}

fs_status fs_inp_read_amplitude(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_amplitude *amplitude = FS_NEW(reader->scratch, fs_inp_amplitude, 1);
    FS_TRY(fs_inp_define(&reader->mesh, placed, &reader->amplitudes, amplitude));
    amplitude->follows_total_time = fs_inp_is(fs_inp_option(placed->card, "TIME"), "TOTALTIME");
    amplitude->is_smooth = fs_inp_is(fs_inp_option(placed->card, "DEFINITION"), "SMOOTHSTEP");
    return read_samples(reader, placed->card, amplitude);
}

fs_status fs_inp_find_amplitude(fs_inp_reader *reader, const fs_inp_card *card,
                                const fs_inp_amplitude **amplitude)
{
    const char *name = fs_inp_option(card, "AMPLITUDE");
    *amplitude = name ? fs_inp_find_name(&reader->amplitudes, name) : NULL;
    return name && !*amplitude ? fs_inp_reject_name(&reader->amplitudes, "amplitude", name,
                                                    card->where, reader->error)
                               : FS_OK;
}

double fs_inp_amplitude_at(const fs_inp_amplitude *amplitude, const fs_inp_step *step)
{
    const double time = amplitude->follows_total_time ? step->total_time : step->period;
    const sample *before = amplitude->samples.items, *end = before + amplitude->samples.count;
    for (size_t count = amplitude->samples.count; count > 1; count -= count / 2)
        before += before[count / 2].time <= time ? count / 2 : 0;
    if (time <= before->time || before + 1 == end)
        return before->factor;
    double share = (time - before->time) / (before[1].time - before->time);
    if (amplitude->is_smooth)
        share = share * share * share * (10 - 15 * share + 6 * share * share);
    return before->factor + share * (before[1].factor - before->factor);
}

bool fs_inp_outlasts_step(const fs_inp_amplitude *amplitude)
{
    return amplitude->follows_total_time;
}
