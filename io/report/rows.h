// The rows of a summary: each is a title and its text.
#pragma once

#include "mesh/label.h"
#include "solver/model/model.h"

#include <stdio.h>

void fs_print_row(FILE *out, const char *title, const char *format, ...) FS_PRINTF(3);

// A row for each line that the words need.
void fs_print_wrapped(FILE *out, const char *title, const char *words);

// " mm^3", or nothing in a case without units.
fs_label fs_unit_label(const char *unit, const char *power);

// All NULL in a case without units.
fs_units fs_units_of(const fs_model *model);
