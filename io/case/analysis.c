#include "io/case/analysis.h"

#include "base/suggest.h"

#include <string.h>

enum { DEFAULT_MODE_COUNT = 6 };

fs_status fs_read_analysis_kind(const fs_settings *from, fs_setting *group, fs_analysis_kind *kind)
{
    static const char *const KINDS[] = {"static", "modal", "buckling", "heat"};
    int chosen = (int)*kind;
    FS_TRY(fs_read_choice(from, fs_member(group, "analysis"), "analysis", KINDS,
                          sizeof KINDS / sizeof *KINDS, &chosen));
    *kind = (fs_analysis_kind)chosen;
    return FS_OK;
}

// Leaves what the group does not give: the whole case, or one load case.
static fs_status read_analysis(const fs_settings *from, fs_setting *group, fs_analysis *analysis)
{
    double count = analysis->mode_count;
    FS_TRY(fs_read_analysis_kind(from, group, &analysis->kind));
    FS_TRY(fs_read_number(from, fs_member(group, "modes"), &count));
    if (count < 1 || count > FS_MAX_MODES || count != floor(count))
        return FS_REJECT_SETTING(from, fs_member(group, "modes"),
                                 "modes = %g is out of range\nGive a whole number from 1 to %d.",
                                 count, FS_MAX_MODES);
    analysis->mode_count = (int)count;
    fs_setting *following = fs_member(group, "follower_pressure");
    if (!following)
        return FS_OK;
    FS_TRY(fs_read_flag(from, following, &analysis->follows_pressure));
    analysis->keeps_pressure_direction = !analysis->follows_pressure;
    analysis->follows_if_lower = false;
    analysis->leaves_rims_open = analysis->follows_pressure;
    return FS_OK;
}

static fs_status read_preload(const fs_settings *from, fs_setting *setting,
                              fs_study_description *study, int index)
{
    const char *name = NULL, *names[FS_MAX_LOAD_CASES];
    fs_analysis *analysis = &study->cases[index].analysis;
    FS_TRY(fs_read_text(from, setting, &name));
    if (!name)
        return FS_OK;
    for (int i = 0; i < index; i++) {
        names[i] = study->cases[i].name;
        if (strcmp(names[i], name) == 0) {
            analysis->has_preload = study->cases[i].analysis.is_loaded = true;
            analysis->preload = i;
            return FS_OK;
        }
    }
    fs_error_at_token(from->error, fs_setting_token(from, setting),
                      "there is no load case \"%s\" before this one", name);
    fs_error_suggest(from->error, name, "Earlier load cases", names, index);
    return FS_BAD_INPUT;
}

// A key that changes nothing mostly means that `analysis` has been forgotten.
static fs_status refuse_unused_keys(const fs_settings *from, fs_setting *group, bool has_modes,
                                    bool buckles)
{
    fs_setting *unused =
        fs_member(group, "modes") ? fs_member(group, "modes") : fs_member(group, "preload");
    if (unused && !has_modes)
        return FS_REJECT_SETTING(from, unused,
                                 "`%s` has no meaning in this analysis\n"
                                 "Add analysis = \"modal\"; or analysis = \"buckling\";",
                                 unused->name);
    fs_setting *following = fs_member(group, "follower_pressure");
    bool follows = false;
    FS_TRY(fs_read_flag(from, following, &follows));
    if (following && !buckles && !(follows && has_modes))
        return FS_REJECT_SETTING(from, following,
                                 "`follower_pressure` is for analysis = \"buckling\", or if true "
                                 "for \"modal\"\nRemove it.");
    return FS_OK;
}

fs_status fs_read_analyses(const fs_settings *from, fs_setting *root, fs_study_description *study)
{
    fs_analysis common = {.mode_count = DEFAULT_MODE_COUNT, .follows_if_lower = true};
    FS_TRY(read_analysis(from, root, &common));
    bool has_modes = fs_has_modes(&common), buckles = common.kind == FS_BUCKLING;
    for (int i = 0; i < study->case_count; i++) {
        fs_analysis *analysis = &study->cases[i].analysis;
        *analysis = common;
        analysis->is_loaded = fs_has_load(&study->cases[i].description);
        if (!study->lists_cases)
            continue;
        fs_setting *group = fs_item(fs_member(root, "load_cases"), i);
        FS_TRY(read_analysis(from, group, analysis));
        if ((analysis->kind == FS_HEAT) != (common.kind == FS_HEAT))
            return FS_REJECT_SETTING(from, fs_member(group, "analysis"),
                                     "a heat analysis takes the whole case file\n"
                                     "To load a case by heat, use { temperature = \"thermal\"; }.");
        FS_TRY(
            refuse_unused_keys(from, group, fs_has_modes(analysis), analysis->kind == FS_BUCKLING));
        FS_TRY(read_preload(from, fs_member(group, "preload"), study, i));
        has_modes |= fs_has_modes(analysis);
        buckles |= analysis->kind == FS_BUCKLING;
    }
    common.is_loaded = true;
    for (int i = 0; i < study->combination_count; i++) {
        fs_combination_entry *combination = &study->combinations[i];
        combination->analysis = common;
        for (int k = 0; k < combination->term_count; k++)
            study->cases[combination->terms[k].load_case].analysis.is_loaded = true;
    }
    return refuse_unused_keys(from, root, has_modes, buckles);
}
