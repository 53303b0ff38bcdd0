// Load cases, combinations, envelopes and limits as the input describes them.
#pragma once

#include "solver/model/description.h"

enum { FS_MAX_LOAD_CASES = 1000, FS_MAX_COMBINATIONS = 1000 };

typedef struct {
    fs_location where;
    const char *name;
    int own_support_count;      // the last ones of the description's
    fs_description description; // of the whole model, with this case's loads and supports
} fs_load_case_entry;

typedef struct {
    int load_case;
    double factor;
} fs_factored_case;

typedef struct {
    fs_location where;
    const char *name;
    int term_count; // at least 1
    fs_factored_case *terms;
} fs_combination_entry;

// Results are numbered through the load cases, then the combinations.
typedef struct {
    bool lists_cases; // if not, there is one, named "default"
    int case_count, combination_count;
    fs_load_case_entry *cases;
    fs_combination_entry *combinations;
} fs_study_description;

static inline int fs_result_count(const fs_study_description *study)
{
    return study->case_count + study->combination_count;
}

static inline const char *fs_result_name(const fs_study_description *study, int result)
{
    return result < study->case_count ? study->cases[result].name
                                      : study->combinations[result - study->case_count].name;
}
