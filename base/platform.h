// All that is particular to POSIX.
#pragma once

#include "base/error.h"

// Seconds on a monotonic clock.
double fs_seconds(void);

// strtod with a decimal point, whatever the locale.
double fs_text_to_double(const char *text);

// Zeroed pages for a large array, huge ones where the system has them; NULL on failure.
void *fs_pages_obtain(size_t bytes);
void fs_pages_release(void *pages, size_t bytes);

// A whole file in the pool's memory, with zero bytes behind its end.
typedef struct {
    const char *path;
    const char *bytes;
    size_t size;
} fs_file;

// A failure is reported at `named_at`, the place that names the file.
fs_status fs_file_read(fs_pool *pool, const char *path, fs_location named_at, fs_file *file,
                       fs_error *error);

// Zero if there is no such file.
size_t fs_file_size(const char *path);
