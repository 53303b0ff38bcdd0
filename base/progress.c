#include "base/progress.h"

#include "base/platform.h"

const char *fs_phase_name(fs_phase phase)
{
    static const char *const names[FS_PHASE_COUNT] = {"read",  "renumber", "assemble", "setup",
                                                      "solve", "recover",  "write",    "refine"};
    return names[phase];
}

void fs_progress_end(fs_progress *progress)
{
    if (progress->phase_began > 0)
        progress->seconds[progress->phase] += fs_seconds() - progress->phase_began;
    progress->phase_began = 0;
}

void fs_progress_begin(fs_progress *progress, fs_phase phase)
{
    fs_progress_end(progress);
    progress->phase = phase;
    progress->phase_began = fs_seconds();
    fs_progress_iterate(progress, 0, 1);
}

void fs_progress_iterate(const fs_progress *progress, int iterations, double estimated_error)
{
    if (progress->listener)
        progress->listener(progress->context, progress->phase, iterations, estimated_error);
}
