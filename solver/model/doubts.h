// Doubts: findings that undermine a result, because the model may not describe the part. A limit
// that a doubt concerns cannot pass.
#pragma once

#include "base/error.h"
#include "base/vector3.h"
#include "solver/model/quantity.h"

enum { FS_ALL_RESULTS = -1 };

// Sets of quantities.
enum {
    FS_OF_STRESS = 1 << FS_VON_MISES | 1 << FS_SAFETY_FACTOR,
    FS_OF_JOINTS = 1 << FS_BOLT_FORCE | 1 << FS_SLIP | 1 << FS_OPENING | 1 << FS_CONTACT_PRESSURE,
    FS_OF_STATICS = FS_OF_STRESS | FS_OF_JOINTS | 1 << FS_DISPLACEMENT | 1 << FS_PLASTIC_STRAIN |
                    1 << FS_COLLAPSE_FACTOR,
    FS_OF_MODES = 1 << FS_FREQUENCY | 1 << FS_BUCKLING_FACTOR,
    FS_OF_MECHANICS = FS_OF_STATICS | FS_OF_MODES,
    FS_OF_EVERYTHING = FS_OF_MECHANICS | 1 << FS_TEMPERATURE
};

typedef struct {
    const char *kind;    // a literal that scripts may rely on, such as "open_joint"
    int result;          // the load case or combination, or FS_ALL_RESULTS
    unsigned quantities; // those that it undermines
    fs_vector3 position; // where to look
    const char *remedy;  // a literal: whole sentences that say what to do
    const char *message; // set by fs_raise_doubt: what was found, in the form of a warning
} fs_doubt;

typedef struct fs_doubts {
    int count, capacity;
    fs_doubt *items;
} fs_doubts;

// Doubts travel with the job's warnings, in their pool. One that is already listed is not repeated.
fs_status fs_raise_doubt(fs_warnings *warnings, fs_doubt doubt, fs_error *error, const char *format,
                         ...) FS_PRINTF(4);

static inline fs_doubts fs_doubts_of(const fs_warnings *warnings)
{
    return warnings->doubts ? *warnings->doubts : (fs_doubts){0};
}

// How many warnings and doubts there were at some time.
typedef struct {
    int warning_count, doubt_count;
} fs_warnings_mark;

static inline fs_warnings_mark fs_mark_warnings(const fs_warnings *warnings)
{
    return (fs_warnings_mark){warnings->count, fs_doubts_of(warnings).count};
}

static inline void fs_forget_warnings_since(fs_warnings *warnings, fs_warnings_mark mark)
{
    warnings->count = mark.warning_count;
    if (warnings->doubts)
        warnings->doubts->count = mark.doubt_count;
}
