#include "io/case/loading.h"

#include <strings.h>

static fs_status read_theory(const fs_settings *from, fs_setting *setting, fs_theory *theory)
{
    if (!setting)
        return FS_OK;
    // `--set` and sweeps write text where the case has text.
    const char *word = setting->type != CONFIG_TYPE_BOOL  ? config_setting_get_string(setting)
                       : config_setting_get_bool(setting) ? "true"
                                                          : "false";
    static const char *const WORDS[] = {[FS_SMALL_DISPLACEMENT] = "false",
                                        [FS_LARGE_DISPLACEMENT] = "true",
                                        [FS_LARGE_IF_NEEDED] = "auto"};
    for (*theory = 0; word && *theory < sizeof WORDS / sizeof *WORDS; ++*theory)
        if (strcasecmp(word, WORDS[*theory]) == 0)
            return FS_OK;
    return FS_REJECT_SETTING(from, setting,
                             "`large_displacement` needs true, false or \"auto\" here\n"
                             "Write false for linear theory, or leave the key out.");
}

static fs_status read_imperfection(const fs_settings *from, fs_setting *setting,
                                   fs_loading *loading)
{
    static const char *const KEYS[] = {"size", "mode", NULL};
    if (!setting)
        return FS_OK;
    int mode = 1;
    if (setting->type != CONFIG_TYPE_FLOAT) {
        if (!config_setting_is_group(setting))
            return FS_REJECT_SETTING(from, setting,
                                     "`imperfection` needs a length here\nWrite imperfection = "
                                     "0.5; or imperfection = { mode = 2; size = 0.5; };");
        FS_TRY(fs_check_keys(from, setting, "an imperfection", KEYS));
        FS_TRY(fs_require_key(from, setting, "size", "0.5"));
        FS_TRY(fs_read_count(from, fs_member(setting, "mode"), FS_MAX_MODES, &mode));
        setting = fs_member(setting, "size");
    }
    FS_TRY(fs_read_number(from, setting, &loading->imperfection));
    loading->imperfect_mode = loading->imperfection != 0 ? mode : 0;
    return FS_OK;
}

fs_status fs_read_loading(const fs_settings *from, fs_setting *group, fs_loading *loading)
{
    fs_setting *theory = fs_member(group, "large_displacement"),
               *imperfection = fs_member(group, "imperfection");
    int increments = 0;
    FS_TRY(read_theory(from, theory, &loading->theory));
    FS_TRY(fs_read_count(from, fs_member(group, "increments"), FS_MAX_INCREMENTS, &increments));
    if (increments > 0)
        loading->largest_increment = 1.0 / increments;
    FS_TRY(read_imperfection(from, imperfection, loading));
    if (loading->imperfect_mode > 0 && loading->theory == FS_SMALL_DISPLACEMENT)
        return FS_REJECT_SETTING(from, imperfection ? imperfection : theory,
                                 "an imperfection does not grow under large_displacement = false\n"
                                 "Allow large displacement, or set imperfection = 0;");
    return FS_OK;
}

// An imperfection is there to grow, which it cannot in linear theory.
static fs_theory theory_of(const fs_loading *loading)
{
    return loading->theory == FS_LARGE_IF_NEEDED && loading->imperfect_mode > 0
               ? FS_LARGE_DISPLACEMENT
               : loading->theory;
}

fs_status fs_continue_loading(const fs_settings *from, fs_setting *group,
                              const fs_load_case_entry *earlier, fs_analysis *analysis)
{
    fs_setting *after = fs_member(group, "after"), *theory = fs_member(group, "large_displacement");
    const fs_loading *before = &earlier->analysis.loading;
    fs_loading *loading = &analysis->loading;
    if (earlier->analysis.kind != FS_STATIC)
        return FS_REJECT_SETTING(from, after,
                                 "load case \"%s\" is not static, so nothing can follow it\n"
                                 "Name a static load case, or give it analysis = \"static\";",
                                 earlier->name);
    if (fs_member(group, "imperfection"))
        return FS_REJECT_SETTING(from, fs_member(group, "imperfection"),
                                 "a load case with `after` takes its shape from the one before\n"
                                 "Give `imperfection` to the first load case of the sequence.");
    if (!theory ||
        (loading->theory == FS_LARGE_IF_NEEDED && theory_of(before) == FS_LARGE_DISPLACEMENT))
        loading->theory = theory_of(before);
    if (loading->theory == FS_SMALL_DISPLACEMENT && before->theory != FS_SMALL_DISPLACEMENT)
        return FS_REJECT_SETTING(from, theory,
                                 "linear theory cannot follow load case \"%s\", whose displacement "
                                 "may be large\nMove large_displacement = false; to the first "
                                 "load case of the sequence.",
                                 earlier->name);
    loading->continues = true;
    loading->imperfect_mode = 0;
    loading->imperfection = 0;
    return FS_OK;
}

// A modal case's own loads are a preload too.
static void settle(fs_analysis *analysis, bool has_rubber)
{
    fs_loading *loading = &analysis->loading;
    if (has_rubber && analysis->kind == FS_MODAL && analysis->is_loaded &&
        loading->theory == FS_LARGE_IF_NEEDED)
        loading->theory = FS_LARGE_DISPLACEMENT;
    if (analysis->kind == FS_STATIC)
        loading->theory = theory_of(loading);
    else
        *loading = (fs_loading){.theory = loading->theory == FS_LARGE_DISPLACEMENT
                                              ? FS_LARGE_DISPLACEMENT
                                              : FS_SMALL_DISPLACEMENT};
}

static bool has_law(const fs_description *description, bool (*test)(const fs_nonlinear_law *law))
{
    for (int m = 0; m < description->material_count; m++)
        if (test(description->materials[m].law))
            return true;
    return false;
}

static bool is_in_sequence(const fs_study_description *study, int index)
{
    for (int i = 0; i < study->case_count; i++)
        if (study->cases[i].analysis.loading.continues &&
            (i == index || study->cases[i].analysis.preload == index))
            return true;
    return false;
}

// A preload under "auto" takes the theory of the modes. One in a sequence stays free to be large,
// as the others are, and so does one that may yield or is of rubber.
static void pass_to_preloads(fs_study_description *study, fs_theory theory)
{
    for (int i = 0; i < study->case_count; i++) {
        const fs_analysis *modes = &study->cases[i].analysis;
        fs_loading *preload = &study->cases[modes->preload].analysis.loading;
        if (fs_has_modes(modes) && modes->has_preload && modes->loading.theory == theory &&
            preload->theory == FS_LARGE_IF_NEEDED &&
            (theory == FS_LARGE_DISPLACEMENT ||
             !(is_in_sequence(study, modes->preload) ||
               has_law(&study->cases[i].description, fs_is_hyperelastic) ||
               has_law(&study->cases[i].description, fs_is_plastic))))
            preload->theory = theory;
    }
}

fs_status fs_check_combined_case(const fs_settings *from, fs_setting *combination,
                                 const fs_load_case_entry *term)
{
    if (!term->analysis.loading.continues || !has_law(&term->description, fs_is_plastic))
        return FS_OK;
    return FS_REJECT_SETTING(
        from, combination,
        "a combination would lose the plastic strain that load case \"%s\" "
        "starts with\nWrite a load case with `after` that lists all the loads.",
        term->name);
}

void fs_settle_theories(fs_study_description *study)
{
    const bool has_rubber = has_law(&study->cases->description, fs_is_hyperelastic);
    for (int i = 0; i < study->case_count; i++)
        settle(&study->cases[i].analysis, has_rubber);
    for (int i = 0; i < study->combination_count; i++)
        settle(&study->combinations[i].analysis, has_rubber);
    pass_to_preloads(study, FS_LARGE_DISPLACEMENT);
    pass_to_preloads(study, FS_SMALL_DISPLACEMENT);
}
