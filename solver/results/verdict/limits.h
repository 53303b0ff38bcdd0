// Limits on the quantities of solver/model/quantity.h: where they apply, and what is known of each.
#pragma once

#include "solver/model/study_description.h"
#include "solver/results/results.h"

// By rising gravity.
typedef enum { FS_NO_VERDICT, FS_PASSES, FS_UNDECIDED, FS_FAILS } fs_verdict;

// The worst value of some kind so far.
typedef struct {
    int result;   // -1 before the first
    double usage; // of the bound: above 1 it is exceeded
    fs_peak peak;
} fs_limit_reading;

// One bound of one limit.
typedef struct {
    const fs_limit_entry *limit;
    fs_quantity quantity;
    const bool *applies; // for each stress point

    fs_limit_reading worst;
    fs_limit_reading at_best, at_worst; // with each value at either end of its error bar
    fs_limit_reading at_corner;         // of the structural stress at the part's sharp corners

    // Relative: what the passes of refinement have shown of the stress or the plastic strain in the
    // result at hand.
    double least_error;

    const char *without_strength; // for a safety factor: a material that has none, or NULL
    fs_vector3 without_strength_at;

    fs_verdict verdict; // this and the next: set by fs_decide_checks
    const char *reason;
} fs_check;

// Of a static result under its own loads.
typedef struct {
    bool buckles;  // false if the factor is far above 1, or has not been asked
    double factor; // on the loads
    double error;  // the share of it that the mesh may have added
    fs_vector3 position;
} fs_found_stability;

typedef struct {
    const fs_study_description *study;
    int count;
    fs_check *items;
    fs_found_stability *stability; // for each result
    const fs_load_path **paths;    // likewise, once all are solved; NULL for a linear one

    bool lacks_answers;
    fs_verdict verdict; // the gravest of the items', with its reason
    const char *reason;
} fs_checks;

// Finds where each limit applies, and adds that to the model's selections.
fs_status fs_prepare_checks(fs_pool *pool, const fs_study_description *study, fs_model *model,
                            const fs_stress_points *points, fs_checks *checks,
                            fs_warnings *warnings, fs_error *error);

static inline double fs_check_bound(const fs_check *check)
{
    return check->limit->bounds[check->quantity];
}

bool fs_check_concerns(const fs_checks *checks, const fs_check *check, int result);

// Whether a limit bounds one of a set of quantities in this result.
bool fs_is_judged(const fs_checks *checks, int result, unsigned quantities);

// As in solver/results/verdict/path_ends.h. Only an ingredient may be incomplete without the study
// lacking an answer.
bool fs_is_complete(const fs_checks *checks, int result);
bool fs_lacks_answer(const fs_checks *checks, int result);

// A load case that combinations use and no limit names, such as wind without weight. It need not
// describe the part, so its doubts decide nothing.
bool fs_is_ingredient(const fs_study_description *study, int result);
