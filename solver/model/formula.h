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

// For one point at a time, on one thread. It reads `position` anew for each value. A NULL text
// gives an evaluator that can only be closed.
typedef struct {
    void *parser;
} fs_evaluator;

fs_evaluator fs_open_evaluator(const char *text, fs_vector3 *position);
double fs_evaluate(fs_evaluator evaluator);
void fs_close_evaluator(fs_evaluator evaluator);

fs_status fs_reject_undefined(const fs_formula *formula, fs_vector3 position, fs_error *error);
