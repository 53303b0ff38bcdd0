// The parts of a formula that tell where it is not smooth.
#pragma once

#include "base/lists.h"

typedef struct {
    const char *text; // a formula; the whole may jump or kink where it is 0
    bool is_gradual;  // the argument of exp or tanh: the whole is smooth, but may be steep
} fs_switch;

typedef struct {
    int count;
    fs_switch *items; // each after those within it
} fs_switches;

// The formulas must be sound. A NULL text has no switches.
fs_status fs_find_switches(fs_pool *pool, int count, const char *const texts[],
                           fs_switches *switches, fs_error *error);
