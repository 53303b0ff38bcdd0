// A value that may vary from place to place.
#pragma once

#include "base/lists.h"
#include "base/vector3.h"

typedef struct {
    double value;     // if there is no text
    const char *text; // in x, y and z
    fs_location where;
} fs_formula;

typedef struct {
    int offset; // in the text; negative if the formula is sound
    char what[160];
} fs_formula_fault;

fs_formula_fault fs_check_formula(const char *text);

// The formula must be sound. A value that is not finite is an error that gives the position.
fs_status fs_evaluate_formula(const fs_formula *formula, size_t count, const fs_vector3 positions[],
                              double values[], fs_error *error);
