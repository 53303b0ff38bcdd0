#include "io/case/study.h"

#include "base/suggest.h"
#include "io/case/analysis.h"
#include "io/case/places.h"

#include <string.h>

// Load cases, combinations and envelopes share one set of names, and are numbered in that order.
typedef struct {
    const fs_settings *from;
    fs_study_description *study;
    int count;
    const char **names;
} study_reader;

fs_status fs_open_short_list(const fs_settings *from, fs_setting *setting, const char *role,
                             const char *const keys[], int most, fs_entry_list *list)
{
    if (fs_item_count(setting) > most)
        return FS_REJECT_SETTING(from, setting, "`%s` has %d entries\nGive at most %d.",
                                 setting->name, fs_item_count(setting), most);
    return fs_open_list(from, setting, role, keys, list);
}

static int find_name(const study_reader *reader, const char *name)
{
    for (int i = 0; i < reader->count; i++)
        if (strcmp(reader->names[i], name) == 0)
            return i;
    return -1;
}

static fs_status add_name(study_reader *reader, fs_setting *group, const char *name)
{
    const int other = find_name(reader, name);
    if (other >= 0)
        return FS_REJECT_SETTING(reader->from, group,
                                 "\"%s\" already names a %s\nGive each a name of its own.", name,
                                 other < reader->study->case_count ? "load case" : "combination");
    reader->names[reader->count++] = name;
    return FS_OK;
}

// Among the first `count` names, each of which is a `kind`.
static fs_status look_up(const study_reader *reader, fs_setting *setting, const char *name,
                         int count, const char *kind, int *index)
{
    *index = find_name(reader, name);
    if (*index >= 0 && *index < count)
        return FS_OK;
    fs_error *error = reader->from->error;
    fs_error_at_token(error, fs_setting_token(reader->from, setting), "there is no %s \"%s\"", kind,
                      name);
    fs_error_suggest(error, name, "Names", reader->names, count);
    return FS_BAD_INPUT;
}

// `dead = 1.35` or, for any name, `("dead load", 1.35)`.
static fs_status read_factor(const study_reader *reader, fs_setting *setting,
                             fs_combination_entry *combination)
{
    const fs_settings *from = reader->from;
    const char *name = setting->name;
    fs_factored_case term = {0};
    if (!name && (!config_setting_is_list(setting) || fs_item_count(setting) != 2))
        return FS_REJECT_SETTING(from, setting,
                                 "a load case and its factor are expected here\nWrite factors = { "
                                 "dead = 1.35; }; or factors = ( (\"dead load\", 1.35) );");
    FS_TRY(fs_read_text(from, name ? NULL : fs_item(setting, 0), &name));
    FS_TRY(fs_read_number(from, setting->name ? setting : fs_item(setting, 1), &term.factor));
    FS_TRY(look_up(reader, setting, name, reader->study->case_count, "load case", &term.load_case));
    for (int i = 0; i < combination->term_count; i++)
        if (combination->terms[i].load_case == term.load_case)
            return FS_REJECT_SETTING(from, setting, "load case \"%s\" has two factors\nKeep one.",
                                     name);
    combination->terms[combination->term_count++] = term;
    return FS_OK;
}

static fs_status read_combination(const study_reader *reader, fs_setting *group,
                                  fs_combination_entry *combination)
{
    const fs_settings *from = reader->from;
    FS_TRY(fs_require_key(from, group, "factors", "{ dead = 1.35; live = 1.5; }"));
    fs_setting *factors = fs_member(group, "factors");
    const int count = config_setting_length(factors);
    if (count == 0)
        return FS_REJECT_SETTING(from, factors,
                                 "`factors` names no load case\n"
                                 "Write it like this: factors = { dead = 1.35; live = 1.5; };");
    combination->terms = FS_NEW(from->pool, fs_factored_case, count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < count; i++)
        FS_TRY(read_factor(reader, config_setting_get_elem(factors, (unsigned)i), combination));
    return FS_OK;
}

static fs_status read_combinations(study_reader *reader, fs_setting *setting)
{
    static const char *const keys[] = {"name",       "factors",      "analysis",           "modes",
                                       "increments", "imperfection", "large_displacement", NULL};
    const fs_settings *from = reader->from;
    fs_study_description *study = reader->study;
    fs_entry_list list;
    FS_TRY(fs_open_short_list(from, setting, "combination", keys, FS_MAX_COMBINATIONS, &list));
    if (list.count > 0 && !study->lists_cases)
        return FS_REJECT_SETTING(from, setting,
                                 "`combinations` has no load cases to add\n"
                                 "Put the loads into `load_cases`.");
    study->combinations = FS_NEW(from->pool, fs_combination_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++) {
        fs_setting *group = fs_item(setting, i);
        study->combinations[i] =
            (fs_combination_entry){fs_setting_location(from, group), list.names[i]};
        FS_TRY(read_combination(reader, group, &study->combinations[i]));
        FS_TRY(add_name(reader, group, list.names[i]));
        study->combination_count++;
    }
    return FS_OK;
}

// An envelope's name stands for its results.
static fs_status read_covered(const study_reader *reader, fs_setting *cases, bool **covers)
{
    const fs_settings *from = reader->from;
    const int result_count = fs_result_count(reader->study);
    *covers = FS_NEW(from->pool, bool, result_count);
    FS_CHECK_MEMORY(from->pool, from->error);
    memset(*covers, !cases, (size_t)result_count);
    if (cases && fs_item_count(cases) == 0)
        return FS_REJECT_SETTING(from, cases,
                                 "`cases` is empty\nName at least one, or remove it to take all.");
    for (int i = 0; i < fs_item_count(cases); i++) {
        const char *name = "";
        int index;
        FS_TRY(fs_read_text(from, fs_item(cases, i), &name));
        FS_TRY(look_up(reader, fs_item(cases, i), name, reader->count, "load case or combination",
                       &index));
        for (int result = 0; result < result_count; result++)
            (*covers)[result] |=
                index < result_count
                    ? result == index
                    : reader->study->envelopes[index - result_count].covers[result];
    }
    return FS_OK;
}

static fs_status read_envelopes(study_reader *reader, fs_setting *setting)
{
    static const char *const keys[] = {"name", "cases", NULL};
    const fs_settings *from = reader->from;
    fs_study_description *study = reader->study;
    fs_entry_list list;
    FS_TRY(fs_open_short_list(from, setting, "envelope", keys, FS_MAX_ENVELOPES, &list));
    study->envelopes = FS_NEW(from->pool, fs_envelope_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++) {
        fs_setting *group = fs_item(setting, i);
        study->envelopes[i].name = list.names[i];
        FS_TRY(read_covered(reader, fs_member(group, "cases"), &study->envelopes[i].covers));
        FS_TRY(add_name(reader, group, list.names[i]));
        study->envelope_count++;
    }
    return FS_OK;
}

static fs_status read_singular(const fs_settings *from, fs_setting *group, fs_limit_entry *limit)
{
    if (config_setting_length(group) > 1)
        return FS_REJECT_SETTING(
            from, group,
            "`singular` goes with no other condition\n"
            "List places beside it: except = ({ singular = true; }, \"feet\");");
    return fs_read_flag(from, fs_member(group, "singular"), &limit->excepts_corners);
}

static bool has_singular(fs_setting *setting)
{
    return setting && config_setting_is_group(setting) && fs_member(setting, "singular");
}

// `{ singular = true; }` is no place, so it is taken out before the places are read.
static fs_status read_exceptions(const fs_settings *from, fs_setting *except, fs_limit_entry *limit)
{
    if (has_singular(except))
        return read_singular(from, except, limit);
    for (int i = fs_item_count(except) - 1; i >= 0; i--)
        if (has_singular(fs_item(except, i))) {
            FS_TRY(read_singular(from, fs_item(except, i), limit));
            if (fs_item_count(except) == 1)
                return FS_OK;
            config_setting_remove_elem(config_setting_parent(fs_item(except, i)), (unsigned)i);
        }
    return fs_read_region(from, except, &limit->except);
}

static fs_status read_limit(const study_reader *reader, fs_setting *group, const char *name,
                            fs_limit_entry *limit)
{
    const fs_settings *from = reader->from;
    bool is_bounded = false;
    for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++) {
        fs_setting *bound = fs_member(group, fs_quantity_key(quantity));
        FS_TRY(fs_read_positive(from, bound, &limit->bounds[quantity]));
        is_bounded |= bound != NULL;
    }
    if (!is_bounded)
        return FS_REJECT_SETTING(
            from, group,
            "limit \"%s\" limits nothing\nGive it `max_von_mises`, "
            "`max_displacement`, `min_safety_factor`, `max_temperature`, "
            "`max_plastic_strain`, `max_bolt_force`, `max_slip`, `max_opening`, "
            "`max_contact_pressure`, `min_frequency`, `min_buckling_factor` or "
            "`min_collapse_factor`.",
            name);
    FS_TRY(fs_read_entry(from, group, name, &limit->entry));
    FS_TRY(read_exceptions(from, fs_member(group, "except"), limit));
    limit->names_results = fs_member(group, "cases") != NULL;
    return read_covered(reader, fs_member(group, "cases"), &limit->covers);
}

static fs_status read_limits(const study_reader *reader, fs_setting *setting)
{
    static const char *const keys[] = {"max_von_mises",
                                       "max_displacement",
                                       "min_safety_factor",
                                       "max_temperature",
                                       "min_frequency",
                                       "min_buckling_factor",
                                       "max_plastic_strain",
                                       "min_collapse_factor",
                                       "max_bolt_force",
                                       "max_slip",
                                       "max_opening",
                                       "max_contact_pressure",
                                       "on",
                                       "except",
                                       "cases",
                                       "name",
                                       NULL};
    const fs_settings *from = reader->from;
    fs_study_description *study = reader->study;
    fs_entry_list list;
    FS_TRY(fs_open_short_list(from, setting, "limit", keys, FS_MAX_LIMITS, &list));
    study->limits = FS_NEW(from->pool, fs_limit_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    study->limit_count = list.count;
    for (int i = 0; i < list.count; i++)
        FS_TRY(read_limit(reader, fs_item(setting, i), list.names[i], &study->limits[i]));
    return FS_OK;
}

fs_status fs_read_study(const fs_settings *from, fs_setting *root, const fs_description *common,
                        fs_study_description *study)
{
    const char *names[FS_MAX_LOAD_CASES + FS_MAX_COMBINATIONS + FS_MAX_ENVELOPES];
    study_reader reader = {from, study, .names = names};
    FS_TRY(fs_read_load_cases(from, root, common, study));
    for (; reader.count < study->case_count; reader.count++)
        names[reader.count] = study->cases[reader.count].name;
    FS_TRY(read_combinations(&reader, fs_member(root, "combinations")));
    FS_TRY(fs_read_analyses(from, root, study));
    FS_TRY(read_envelopes(&reader, fs_member(root, "envelopes")));
    return read_limits(&reader, fs_member(root, "limits"));
}
