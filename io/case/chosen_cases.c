#include "io/case/chosen_cases.h"

#include "base/suggest.h"

#include <string.h>

enum { MOST_RESULTS = FS_MAX_LOAD_CASES + FS_MAX_COMBINATIONS };

static fs_status mark_named(const fs_chosen_cases *chosen, const char *path,
                            const fs_study_description *study, bool is_kept[], fs_error *error)
{
    const char *names[MOST_RESULTS];
    const int count = fs_result_count(study);
    for (int result = 0; result < count; result++)
        names[result] = fs_result_name(study, result);
    for (int i = 0; i < chosen->count; i++) {
        int result = 0;
        while (result < count && strcmp(names[result], chosen->names[i]) != 0)
            result++;
        if (result == count) {
            fs_error_set(error, (fs_location){path},
                         "--case names \"%s\", which is no load case or combination here",
                         chosen->names[i]);
            fs_error_suggest(error, chosen->names[i], "Names", names, count);
            return FS_BAD_INPUT;
        }
        is_kept[result] = true;
    }
    return FS_OK;
}

static void mark_needed(const fs_study_description *study, bool is_kept[])
{
    for (int i = 0; i < study->combination_count; i++)
        for (int k = 0; is_kept[study->case_count + i] && k < study->combinations[i].term_count;
             k++)
            is_kept[study->combinations[i].terms[k].load_case] = true;
    for (int i = study->case_count - 1; i >= 0; i--)
        if (is_kept[i] && study->cases[i].analysis.has_preload)
            is_kept[study->cases[i].analysis.preload] = true;
}

// Returns how many of the covered results are left, and counts the others.
static int narrow(bool covers[], const bool is_kept[], int count, int *lost)
{
    int left = *lost = 0;
    for (int result = 0, place = 0; result < count; result++) {
        left += covers[result] && is_kept[result];
        *lost += covers[result] && !is_kept[result];
        if (is_kept[result])
            covers[place++] = covers[result];
    }
    return left;
}

static void narrow_envelopes_and_limits(fs_study_description *study, const bool is_kept[])
{
    const int count = fs_result_count(study);
    int envelopes = 0, limits = 0, lost;
    for (int i = 0; i < study->envelope_count; i++)
        if (narrow(study->envelopes[i].covers, is_kept, count, &lost) > 0 && lost == 0)
            study->envelopes[envelopes++] = study->envelopes[i];
    for (int i = 0; i < study->limit_count; i++)
        if (narrow(study->limits[i].covers, is_kept, count, &lost) > 0)
            study->limits[limits++] = study->limits[i];
    study->envelope_count = envelopes;
    study->limit_count = limits;
}

static void narrow_results(fs_study_description *study, const bool is_kept[])
{
    int places[FS_MAX_LOAD_CASES] = {0}, cases = 0, combinations = 0;
    for (int i = 0; i < study->case_count; i++) {
        if (!is_kept[i])
            continue;
        places[i] = cases++;
        fs_load_case_entry *entry = &study->cases[places[i]];
        *entry = study->cases[i];
        entry->analysis.preload = places[entry->analysis.preload];
    }
    for (int i = 0; i < study->combination_count; i++) {
        const fs_combination_entry entry = study->combinations[i];
        if (!is_kept[study->case_count + i])
            continue;
        for (int k = 0; k < entry.term_count; k++)
            entry.terms[k].load_case = places[entry.terms[k].load_case];
        study->combinations[combinations++] = entry;
    }
    study->case_count = cases;
    study->combination_count = combinations;
}

fs_status fs_keep_chosen_cases(const fs_chosen_cases *chosen, const char *path,
                               fs_study_description *study, fs_error *error)
{
    if (chosen->count == 0)
        return FS_OK;
    bool is_kept[MOST_RESULTS] = {false};
    FS_TRY(mark_named(chosen, path, study, is_kept, error));
    mark_needed(study, is_kept);
    narrow_envelopes_and_limits(study, is_kept);
    narrow_results(study, is_kept);
    return FS_OK;
}
