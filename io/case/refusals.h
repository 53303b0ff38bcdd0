// What a deck has that is not supported, gathered so that one run names it all.
#pragma once

#include "base/error.h"

enum { FS_MAX_REFUSALS = 20 };

// Starts zeroed.
typedef struct {
    int count; // of distinct names; one more than the most stands for any further ones
    char names[FS_MAX_REFUSALS][48];
    fs_location places[FS_MAX_REFUSALS];
    fs_error first;
} fs_refusals;

// The first one keeps the whole message that `error` holds.
void fs_note_refusal(fs_refusals *refusals, const char *name, fs_location where,
                     const fs_error *error);

// Without refusals, returns the status of the reading. With any, FS_BAD_INPUT and their message,
// since a later fault may follow from what was left out.
fs_status fs_report_refusals(const fs_refusals *refusals, fs_status status, fs_error *error);
