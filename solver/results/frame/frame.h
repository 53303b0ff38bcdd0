// A result frame: one load case, combination, mode or envelope as named fields and tables. Every
// writer and picture takes its content from frames.
#pragma once

#include "mesh/write/grid.h"
#include "solver/model/analysis.h"
#include "solver/results/frame/table.h"
#include "solver/results/modes.h"
#include "solver/results/results.h"

enum { FS_MAX_FIELDS = 32 };

// As a governor: an envelope keeps the field's own least value.
#define FS_LEAST_OF_ALL "least"

typedef enum { FS_FRAME_OF_RESULT, FS_FRAME_OF_MODE, FS_FRAME_OF_ENVELOPE } fs_frame_kind;

typedef struct {
    fs_frame_kind kind;
    int index;        // of the result, which is a mode's too, or of the envelope
    const char *name; // likewise
    const fs_model *model;
    const fs_step *step;            // NULL in an envelope
    const fs_stress_points *points; // where the fields on points lie

    // Its scalars and tables. They last as long as the study, and a sink may add to them.
    fs_row *values;

    int field_count;
    fs_field fields[FS_MAX_FIELDS];
    // For each field: the one whose largest value decides what an envelope keeps of it, or NULL.
    const char *governors[FS_MAX_FIELDS];

    // What the fields came from, where the kind has it.
    const fs_results *results;
    const fs_mode *mode;
    const fs_analysis *analysis;
} fs_result_frame;

// NULL if the frame has none of that name.
const fs_field *fs_frame_field(const fs_result_frame *frame, const char *name);

// The fields that a case may ask for. Bit i of its `optional_fields` stands for name i.
int fs_list_optional_fields(const char *names[FS_MAX_FIELDS]);
bool fs_asks_for_field(const fs_requests *requests, const char *name);

// Gives the frame of a result its fields, and puts the peaks of optional ones among its values. The
// pool owns the fields that are computed for it.
fs_status fs_add_result_fields(fs_pool *pool, fs_result_frame *frame, fs_error *error);

void fs_add_mode_fields(fs_result_frame *frame);

// For a field that was read from a file: if results have one of its name and size, it gets their
// components' names and their unit, which the pool owns. The units may be NULL.
void fs_describe_result_field(fs_pool *pool, const fs_units *units, fs_field *field);
