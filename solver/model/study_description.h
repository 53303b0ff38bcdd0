// Load cases, combinations, envelopes and limits as the input describes them.
#pragma once

#include "solver/model/analysis.h"
#include "solver/model/description.h"
#include "solver/model/quantity.h"

enum {
    FS_MAX_LOAD_CASES = 1000,
    FS_MAX_COMBINATIONS = 1000,
    FS_MAX_ENVELOPES = 32,
    FS_MAX_LIMITS = 256
};

typedef struct {
    fs_location where;
    const char *name;
    bool has_own_supports;      // they follow the common ones, which they may move
    fs_description description; // of the whole model, with this case's loads and supports
    fs_analysis analysis;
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
    fs_analysis analysis;
} fs_combination_entry;

typedef struct {
    const char *name;
    bool *covers; // for each result
} fs_envelope_entry;

typedef struct {
    fs_entry entry; // everywhere, if its region has no places
    fs_region except;
    bool excepts_corners;             // the structural stress alone decides at sharp ones too
    bool names_results;               // or else it covers all
    bool *covers;                     // for each result
    double bounds[FS_QUANTITY_COUNT]; // 0 if not given
} fs_limit_entry;

typedef struct {
    bool is_on;
    fs_location where;
    double accuracy; // the relative error that the mesh may leave
    double most_unknowns;
} fs_refinement_entry;

static inline fs_refinement_entry fs_default_refinement(fs_location where)
{
    return (fs_refinement_entry){true, where, 0.02, 4e6};
}

// Results are numbered through the load cases, then the combinations.
typedef struct {
    bool lists_cases; // if not, there is one, named "default"
    int case_count, combination_count, envelope_count, limit_count;
    fs_load_case_entry *cases;
    fs_combination_entry *combinations;
    fs_envelope_entry *envelopes;
    fs_limit_entry *limits;
    fs_refinement_entry refinement;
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

static inline const fs_analysis *fs_result_analysis(const fs_study_description *study, int result)
{
    return result < study->case_count ? &study->cases[result].analysis
                                      : &study->combinations[result - study->case_count].analysis;
}

static inline fs_location fs_result_location(const fs_study_description *study, int result)
{
    return result < study->case_count ? study->cases[result].where
                                      : study->combinations[result - study->case_count].where;
}

static inline int fs_result_mode_count(const fs_study_description *study, int result)
{
    const fs_analysis *analysis = fs_result_analysis(study, result);
    return fs_has_modes(analysis) ? analysis->mode_count : 0;
}

static inline int fs_most_modes(const fs_study_description *study)
{
    int most = 0;
    for (int result = 0; result < fs_result_count(study); result++)
        most = FS_MAX(most, fs_result_mode_count(study, result));
    return most;
}

// Whether its thermal entries are solved: for their own sake, or for a load.
static inline bool fs_case_has_heat(const fs_load_case_entry *entry)
{
    bool has_heat = entry->analysis.kind == FS_HEAT;
    for (int i = 0; i < entry->description.load_count; i++)
        has_heat |= entry->description.loads[i].takes_solved_field;
    return has_heat;
}

// Whether it has heat cases alone.
static inline bool fs_study_is_thermal(const fs_study_description *study)
{
    for (int i = 0; i < study->case_count; i++)
        if (study->cases[i].analysis.kind != FS_HEAT)
            return false;
    return true;
}

static inline bool fs_result_has(const fs_study_description *study, int result,
                                 fs_quantity quantity)
{
    const fs_analysis *analysis = fs_result_analysis(study, result);
    if (quantity == FS_TEMPERATURE)
        return result < study->case_count && fs_case_has_heat(&study->cases[result]);
    if (fs_is_field(quantity))
        return fs_has_static_solution(analysis);
    if (quantity == FS_COLLAPSE_FACTOR)
        return analysis->loading.seeks_collapse;
    return analysis->kind == (quantity == FS_FREQUENCY ? FS_MODAL : FS_BUCKLING);
}

// Natural modes without a preload of their own are all that such a result has.
static inline bool fs_result_has_only_modes(const fs_study_description *study, int result)
{
    const fs_analysis *analysis = fs_result_analysis(study, result);
    return analysis->kind == FS_MODAL && !analysis->is_loaded;
}
