#include "solver/analysis/modes/band.h"

// A band with a top may hold far fewer modes than its count allows.
enum { FIRST_COUNT_IN_BAND = 16 };

static int count_below(const fs_modes *modes, double value)
{
    int count = 0;
    while (count < modes->count && modes->items[count].value < value)
        count++;
    return count;
}

fs_status fs_search_band(const fs_mode_request *request, fs_mode_finder *find, void *context,
                         fs_modes *modes, fs_error *error)
{
    const fs_analysis *wanted = request->analysis;
    const bool has_top = wanted->highest_frequency > 0;
    for (int count = FS_MIN(wanted->mode_count, has_top ? FIRST_COUNT_IN_BAND : FS_MAX_MODES);;) {
        fs_pool_release(request->shapes);
        FS_TRY(find(context, count, modes, error));

        const int found = modes->count;
        const int skipped =
            wanted->counts_within_band ? count_below(modes, wanted->lowest_frequency) : 0;
        const int needed = skipped + wanted->mode_count;
        if (found < count || found >= needed ||
            (has_top && modes->items[found - 1].value > wanted->highest_frequency))
            return FS_OK;
        if (found >= FS_MAX_MODES)
            return FS_REJECT(error, request->where,
                             "the modes that are asked for lie beyond the lowest %d, which end at "
                             "%g\nAsk for fewer, or lower the band.",
                             FS_MAX_MODES, modes->items[found - 1].value);
        count = skipped == found ? 2 * found : has_top ? FS_MIN(needed, 2 * found) : needed;
        count = FS_MIN(count, FS_MAX_MODES);
    }
}

void fs_keep_band(const fs_mode_request *request, fs_modes *modes, fs_warnings *warnings)
{
    const fs_analysis *wanted = request->analysis;
    int kept = 0;
    for (int i = 0; i < modes->count; i++) {
        fs_mode mode = modes->items[i];
        mode.number = wanted->counts_within_band ? kept + 1 : i + 1;
        if (mode.number <= wanted->mode_count && mode.value >= wanted->lowest_frequency &&
            (wanted->highest_frequency == 0 || mode.value <= wanted->highest_frequency))
            modes->items[kept++] = mode;
    }
    if (kept == 0 && modes->count > 0)
        fs_warn(warnings, request->where,
                "none of the lowest %d modes lies in the band; they run from %g to %g",
                modes->count, modes->items[0].value, modes->items[modes->count - 1].value);
    modes->count = kept;
}
