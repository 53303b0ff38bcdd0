// Memory for large arrays.
//
// A job makes hundreds of arrays of a few megabytes. Fresh from the system, each would make all
// threads wait while one clears a huge page. So they are cut from regions that all threads touch
// together, and a released array's memory serves the next.
#pragma once

#include <stddef.h>

// Zeroed; NULL on failure.
void *fs_arena_obtain(size_t bytes);
void fs_arena_release(void *memory, size_t bytes);
