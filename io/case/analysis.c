#include "io/case/analysis.h"

#include "base/suggest.h"
#include "io/case/loading.h"
#include "solver/constraints/contact/surfaces.h"

#include <string.h>

enum { DEFAULT_MODE_COUNT = 6 };

fs_status fs_read_analysis_kind(const fs_settings *from, fs_setting *group, fs_analysis *analysis)
{
    static const char *const KINDS[] = {"static", "modal", "buckling", "heat", "collapse"};
    enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS, COLLAPSE = KIND_COUNT - 1 };
    int chosen = analysis->loading.seeks_collapse ? COLLAPSE : (int)analysis->kind;
    FS_TRY(
        fs_read_choice(from, fs_member(group, "analysis"), "analysis", KINDS, KIND_COUNT, &chosen));
    analysis->loading.seeks_collapse = chosen == COLLAPSE;
    analysis->kind = chosen == COLLAPSE ? FS_STATIC : (fs_analysis_kind)chosen;
    return FS_OK;
}

// Leaves what the group does not give: the whole case, a load case or a combination.
static fs_status read_analysis(const fs_settings *from, fs_setting *group, fs_analysis *analysis)
{
    FS_TRY(fs_read_analysis_kind(from, group, analysis));
    FS_TRY(fs_read_count(from, fs_member(group, "modes"), FS_MAX_MODES, &analysis->mode_count));
    FS_TRY(fs_read_loading(from, group, &analysis->loading));
    fs_setting *following = fs_member(group, "follower_pressure");
    if (!following)
        return FS_OK;
    FS_TRY(fs_read_flag(from, following, &analysis->follows_pressure));
    analysis->keeps_pressure_direction = !analysis->follows_pressure;
    analysis->follows_if_lower = false;
    analysis->leaves_rims_open = analysis->follows_pressure;
    return FS_OK;
}

// The setting is `preload` or `after`.
static fs_status read_earlier_case(const fs_settings *from, fs_setting *setting,
                                   fs_study_description *study, int index)
{
    const char *name = NULL, *names[FS_MAX_LOAD_CASES];
    fs_analysis *analysis = &study->cases[index].analysis;
    FS_TRY(fs_read_text(from, setting, &name));
    if (!name)
        return FS_OK;
    for (int i = 0; i < study->case_count; i++) {
        names[i] = study->cases[i].name;
        if (strcmp(names[i], name) != 0)
            continue;
        if (i >= index)
            return FS_REJECT_SETTING(from, setting,
                                     "there is no load case \"%s\" before this one\n"
                                     "List each load case after the one that it builds on.",
                                     name);
        if (study->cases[i].analysis.loading.seeks_collapse)
            return FS_REJECT_SETTING(from, setting,
                                     "load case \"%s\" ends in collapse, so nothing can build on "
                                     "it\nGive it analysis = \"static\"; or name another.",
                                     name);
        analysis->has_preload = study->cases[i].analysis.is_loaded = true;
        analysis->preload = i;
        return FS_OK;
    }
    fs_error_at_token(from->error, fs_setting_token(from, setting),
                      "there is no load case \"%s\" before this one", name);
    fs_error_suggest(from->error, name, "Earlier load cases", names, index);
    return FS_BAD_INPUT;
}

static fs_status read_start(const fs_settings *from, fs_setting *group, fs_study_description *study,
                            int index)
{
    fs_setting *after = fs_member(group, "after");
    fs_analysis *analysis = &study->cases[index].analysis;
    FS_TRY(read_earlier_case(from, after ? after : fs_member(group, "preload"), study, index));
    return after ? fs_continue_loading(from, group, &study->cases[analysis->preload], analysis)
                 : FS_OK;
}

// The kinds of analysis that a group's keys can reach, as bits.
typedef unsigned kind_set;

static fs_setting *first_member(fs_setting *group, const char *const keys[])
{
    while (*keys && !fs_member(group, *keys))
        keys++;
    return *keys ? fs_member(group, *keys) : NULL;
}

// A key that changes nothing mostly means that `analysis` has been forgotten.
static fs_status refuse_unused_keys(const fs_settings *from, fs_setting *group, kind_set kinds)
{
    const bool is_static = kinds & 1U << FS_STATIC, buckles = kinds & 1U << FS_BUCKLING,
               has_modes = buckles || kinds & 1U << FS_MODAL;
    fs_setting *unused = first_member(group, (const char *[]){"modes", "preload", NULL});
    if (unused && !has_modes)
        return FS_REJECT_SETTING(
            from, unused,
            "`%s` has no meaning in this analysis\n"
            "Add analysis = \"modal\"; or analysis = \"buckling\";%s",
            unused->name,
            is_static && unused == fs_member(group, "preload")
                ? " A static load case starts from another with `after`, and no `preload`."
                : "");
    unused = first_member(group, (const char *[]){"after", "increments", "imperfection", NULL});
    if (unused && !is_static)
        return FS_REJECT_SETTING(from, unused,
                                 "`%s` is for analysis = \"static\" or \"collapse\"\nRemove it.%s",
                                 unused->name,
                                 has_modes && unused == fs_member(group, "after")
                                     ? " Modes start from another load case with `preload`."
                                     : "");
    fs_setting *following = fs_member(group, "follower_pressure");
    bool follows = false;
    FS_TRY(fs_read_flag(from, following, &follows));
    if (following && !buckles && !(follows && has_modes))
        return FS_REJECT_SETTING(from, following,
                                 "`follower_pressure` is for analysis = \"buckling\", or if true "
                                 "for \"modal\"\nRemove it.");
    return FS_OK;
}

// Of a load case or a combination. The analysis starts as the common one.
static fs_status read_own_analysis(const fs_settings *from, fs_setting *group,
                                   fs_analysis *analysis, kind_set *kinds)
{
    const bool is_heat = analysis->kind == FS_HEAT;
    FS_TRY(read_analysis(from, group, analysis));
    if ((analysis->kind == FS_HEAT) != is_heat)
        return FS_REJECT_SETTING(from, fs_member(group, "analysis"),
                                 "a heat analysis takes the whole case file\n"
                                 "To load a case by heat, use { temperature = \"thermal\"; }.");
    *kinds |= 1U << analysis->kind;
    return refuse_unused_keys(from, group, 1U << analysis->kind);
}

fs_status fs_read_analyses(const fs_settings *from, fs_setting *root, fs_study_description *study)
{
    fs_analysis common = {.mode_count = DEFAULT_MODE_COUNT,
                          .follows_if_lower = true,
                          .loading.theory = FS_LARGE_IF_NEEDED};
    FS_TRY(read_analysis(from, root, &common));
    kind_set kinds = 1U << common.kind;
    for (int i = 0; i < study->case_count; i++) {
        fs_analysis *analysis = &study->cases[i].analysis;
        *analysis = common;
        analysis->is_loaded = fs_has_load(&study->cases[i].description);
        if (study->lists_cases) {
            fs_setting *group = fs_item(fs_member(root, "load_cases"), i);
            FS_TRY(read_own_analysis(from, group, analysis, &kinds));
            FS_TRY(read_start(from, group, study, i));
        }
        // Only a static solution tells which points are closed.
        analysis->is_loaded |=
            !analysis->has_preload && fs_has_contact(&study->cases[i].description);
    }
    common.is_loaded = true;
    for (int i = 0; i < study->combination_count; i++) {
        fs_combination_entry *combination = &study->combinations[i];
        combination->analysis = common;
        FS_TRY(read_own_analysis(from, fs_item(fs_member(root, "combinations"), i),
                                 &combination->analysis, &kinds));
        for (int k = 0; k < combination->term_count; k++) {
            fs_load_case_entry *term = &study->cases[combination->terms[k].load_case];
            FS_TRY(fs_check_combined_case(from, fs_item(fs_member(root, "combinations"), i), term));
            term->analysis.is_loaded = true;
        }
    }
    fs_settle_theories(study);
    return refuse_unused_keys(from, root, kinds);
}
