// Statuses, error messages and warnings. Library code fills these in; only the program prints them.
#pragma once

#include "base/memory.h"
#include "base/status.h"

// Where something was written. Line 0 means the file as a whole.
typedef struct {
    const char *file;
    long line;
} fs_location;

#define FS_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

// The message starts with "file:line: " as far as `where` knows them.
void fs_error_set(fs_error *error, fs_location where, const char *format, ...) FS_PRINTF(3);
void fs_error_append(fs_error *error, const char *format, ...) FS_PRINTF(2);

// Each leaves a message and evaluates to its status: `return FS_REJECT(error, where, "...")`.
#define FS_FAIL(error, status, ...) (fs_error_set(error, (fs_location){0}, __VA_ARGS__), (status))
#define FS_REJECT(error, where, ...) (fs_error_set(error, where, __VA_ARGS__), FS_BAD_INPUT)
#define FS_OUT_OF_MEMORY(error)                                                                    \
    FS_FAIL(error, FS_MACHINE_FAILED, "out of memory\nClose other programs or use a coarser mesh.")

// Passes a failure on to the caller.
#define FS_TRY(call)                                                                               \
    do {                                                                                           \
        const fs_status tried_ = (call);                                                           \
        if (tried_ != FS_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

// Returns if any allocation from the pool has failed: one check serves a run of allocations.
#define FS_CHECK_MEMORY(pool, error)                                                               \
    do {                                                                                           \
        if (fs_pool_failed(pool))                                                                  \
            return FS_OUT_OF_MEMORY(error);                                                        \
    } while (0)

enum { FS_MAX_WARNINGS = 64 };

// Starts zeroed; release its pool when done.
typedef struct {
    fs_pool pool;
    int count;
    const char *messages[FS_MAX_WARNINGS];
    struct fs_doubts *doubts; // see solver/model/doubts.h; NULL if there are none
} fs_warnings;

// A warning that is already listed is not repeated.
void fs_warn(fs_warnings *warnings, fs_location where, const char *format, ...) FS_PRINTF(3);
