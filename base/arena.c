#include "base/arena.h"

#include "base/lists.h"
#include "base/platform.h"

#include <omp.h>
#include <string.h>

enum { UNIT = 64 << 10, REGION_UNITS = 4096, MOST_REGIONS = 64 };
static const size_t REGION_BYTES = (size_t)REGION_UNITS * UNIT;

// An array above this has pages enough for all threads, and goes back to the system.
static const size_t LARGEST_SHARED = (size_t)48 << 20;

typedef struct {
    char *memory;
    size_t touched,
        dirty; // bytes from the start: those that have pages, those that were handed out
    bool taken[REGION_UNITS];
} region;

static region regions[MOST_REGIONS];

typedef struct {
    char *memory;
    size_t dirty_bytes;
    char *touch_begin, *touch_end;
} claim;

static size_t units_for(size_t bytes)
{
    return (bytes + UNIT - 1) / UNIT;
}

// The first free run that is long enough.
static bool claim_in(region *r, size_t bytes, claim *claimed)
{
    const size_t units = units_for(bytes);
    size_t end = 0;
    for (size_t run = 0; run < units; end++) {
        if (end == REGION_UNITS)
            return false;
        run = r->taken[end] ? 0 : run + 1;
    }
    memset(r->taken + end - units, true, units);

    const size_t first = (end - units) * UNIT, last = end * UNIT, touched = r->touched;
    if (last > touched)
        r->touched = FS_MIN(FS_MAX((last + FS_HUGE_PAGE - 1) / FS_HUGE_PAGE * FS_HUGE_PAGE,
                                   touched + (size_t)omp_get_max_threads() * FS_HUGE_PAGE),
                            REGION_BYTES);
    *claimed = (claim){r->memory + first, r->dirty > first ? FS_MIN(r->dirty - first, bytes) : 0,
                       r->memory + touched, r->memory + r->touched};
    r->dirty = FS_MAX(r->dirty, last);
    return true;
}

void *fs_arena_obtain(size_t bytes)
{
    claim claimed = {0};
#pragma omp critical(arena)
    for (region *r = regions; r < regions + MOST_REGIONS && bytes <= LARGEST_SHARED; r++) {
        if (!r->memory)
            r->memory = fs_pages_obtain(REGION_BYTES);
        if (!r->memory || claim_in(r, bytes, &claimed))
            break;
    }
    if (!claimed.memory)
        return fs_pages_obtain(bytes);

    const size_t touch_bytes = (size_t)(claimed.touch_end - claimed.touch_begin);
#pragma omp parallel if (touch_bytes + claimed.dirty_bytes > 4 * (size_t)UNIT)
    {
#pragma omp for nowait
        for (size_t at = 0; at < touch_bytes; at += FS_HUGE_PAGE)
            fs_pages_populate(claimed.touch_begin + at, FS_HUGE_PAGE);
#pragma omp for nowait
        for (size_t at = 0; at < claimed.dirty_bytes; at += UNIT)
            memset(claimed.memory + at, 0, FS_MIN(claimed.dirty_bytes - at, UNIT));
    }
    return claimed.memory;
}

void fs_arena_release(void *memory, size_t bytes)
{
    bool shared = false;
#pragma omp critical(arena)
    for (region *r = regions; r < regions + MOST_REGIONS && r->memory && !shared; r++) {
        const uintptr_t offset = (uintptr_t)memory - (uintptr_t)r->memory;
        shared = offset < REGION_BYTES;
        if (shared)
            memset(r->taken + offset / UNIT, false, units_for(bytes));
    }
    if (!shared)
        fs_pages_release(memory, bytes);
}
