#include "solver/analysis/modes/preloads.h"

int fs_list_preloads(const fs_study_description *study, int result, int preloads[FS_MAX_LOAD_CASES])
{
    enum { ABSENT, OWN, PRELOAD } roles[FS_MAX_LOAD_CASES] = {ABSENT};
    if (result < study->case_count) {
        roles[result] = OWN;
    } else {
        const fs_combination_entry *sum = &study->combinations[result - study->case_count];
        for (int k = 0; k < sum->term_count; k++)
            if (sum->terms[k].factor != 0)
                roles[sum->terms[k].load_case] = OWN;
    }

    // A static case takes only the length of its bolts from its preload, and has all of its loads.
    for (int i = study->case_count - 1; i >= 0; i--) {
        const fs_analysis *analysis = &study->cases[i].analysis;
        if (roles[i] != ABSENT && fs_has_modes(analysis) && analysis->has_preload &&
            roles[analysis->preload] == ABSENT)
            roles[analysis->preload] = PRELOAD;
    }
    int count = 0;
    for (int i = 0; i < study->case_count; i++)
        if (roles[i] == PRELOAD)
            preloads[count++] = i;
    return count;
}
