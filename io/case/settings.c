#include "io/case/settings.h"

#include "base/suggest.h"

#include <string.h>

const fs_token *fs_setting_token(const fs_settings *from, fs_setting *setting)
{
    // libconfig adds a string to a list only once it has seen the token after it.
    const bool is_late = !setting->name && setting->type == CONFIG_TYPE_STRING;
    return &from->tokens->items[setting->line - 1 - is_late];
}

// An item of a list goes by the list's key.
static const char *key_of(fs_setting *setting)
{
    while (!setting->name)
        setting = setting->parent;
    return setting->name;
}

int fs_item_count(fs_setting *setting)
{
    return !setting ? 0 : config_setting_is_list(setting) ? config_setting_length(setting) : 1;
}

fs_setting *fs_item(fs_setting *setting, int index)
{
    return config_setting_is_list(setting) ? config_setting_get_elem(setting, (unsigned)index)
                                           : setting;
}

fs_status fs_check_keys(const fs_settings *from, fs_setting *group, const char *owner,
                        const char *const keys[])
{
    if (!config_setting_is_group(group))
        return FS_REJECT_SETTING(from, group,
                                 "%s is expected here\nWrite its keys in braces: { %s = ...; }",
                                 owner, keys[0]);
    for (int i = 0; i < config_setting_length(group); i++) {
        fs_setting *member = config_setting_get_elem(group, (unsigned)i);
        int known = 0;
        while (keys[known] && strcmp(keys[known], member->name) != 0)
            known++;
        if (keys[known])
            continue;
        const fs_token *token = fs_setting_token(from, member);
        fs_error_at_token(from->error, token, "unknown key \"%.*s\" in %s", FS_TOKEN_TEXT(token),
                          owner);
        fs_error_suggest(from->error, member->name, "Keys", keys, known);
        return FS_BAD_INPUT;
    }
    return FS_OK;
}

fs_status fs_require_key(const fs_settings *from, fs_setting *group, const char *key,
                         const char *example)
{
    if (fs_member(group, key))
        return FS_OK;
    if (config_setting_is_root(group))
        return FS_REJECT(from->error, ((fs_location){from->tokens->files[0].path, 1}),
                         "the case has no `%s`\nAdd it, like this: %s = %s;", key, key, example);
    return FS_REJECT_SETTING(from, group, "`%s` is missing in `%s`\nAdd it, like this: %s = %s;",
                             key, key_of(group), key, example);
}

fs_status fs_read_number(const fs_settings *from, fs_setting *setting, double *value)
{
    if (!setting)
        return FS_OK;
    if (setting->type != CONFIG_TYPE_FLOAT)
        return FS_REJECT_SETTING(
            from, setting, "`%s` needs a number here\nWrite one like -2.5e3, without %s.",
            key_of(setting), setting->type == CONFIG_TYPE_STRING ? "quotes or words" : "brackets");
    *value = config_setting_get_float(setting);
    return FS_OK;
}

fs_status fs_read_positive(const fs_settings *from, fs_setting *setting, double *value)
{
    FS_TRY(fs_read_number(from, setting, value));
    if (setting && *value <= 0)
        return FS_REJECT_SETTING(from, setting, "`%s` has a size of %g\nGive one above 0.",
                                 key_of(setting), *value);
    return FS_OK;
}

fs_status fs_read_count(const fs_settings *from, fs_setting *setting, int most, int *value)
{
    double count = *value;
    FS_TRY(fs_read_number(from, setting, &count));
    if (setting && (count < 1 || count > most || count != floor(count)))
        return FS_REJECT_SETTING(from, setting,
                                 "%s = %g is out of range\nGive a whole number from 1 to %d.",
                                 key_of(setting), count, most);
    *value = (int)count;
    return FS_OK;
}

fs_status fs_read_vector(const fs_settings *from, fs_setting *setting, fs_vector3 *value)
{
    if (!setting)
        return FS_OK;
    const int count = fs_item_count(setting);
    if (count != 3)
        return FS_REJECT_SETTING(
            from, setting, "`%s` needs 3 numbers here, not %d\nWrite them as (x, y, z)%s.",
            key_of(setting), count,
            count > 3 ? "; a decimal comma or a thousands separator splits a number in two" : "");
    FS_TRY(fs_read_number(from, fs_item(setting, 0), &value->x));
    FS_TRY(fs_read_number(from, fs_item(setting, 1), &value->y));
    return fs_read_number(from, fs_item(setting, 2), &value->z);
}

fs_status fs_read_flag(const fs_settings *from, fs_setting *setting, bool *value)
{
    if (setting && setting->type != CONFIG_TYPE_BOOL)
        return FS_REJECT_SETTING(from, setting,
                                 "`%s` needs true or false here\nWrite it without quotes.",
                                 config_setting_name(setting));
    if (setting)
        *value = config_setting_get_bool(setting);
    return FS_OK;
}

fs_status fs_read_text(const fs_settings *from, fs_setting *setting, const char **value)
{
    enum { LONGEST_TEXT = 1000 };
    if (!setting)
        return FS_OK;
    const char *text = config_setting_get_string(setting);
    if (!text)
        return FS_REJECT_SETTING(
            from, setting,
            "`%s` needs text here\nPut it in one pair of double quotes, without brackets.",
            key_of(setting));
    if (text[0] == '\0' || strlen(text) > LONGEST_TEXT)
        return FS_REJECT_SETTING(from, setting, "`%s` is %s\nGive text of 1 to %d bytes.",
                                 key_of(setting), text[0] ? "too long" : "empty", LONGEST_TEXT);
    *value = fs_format(from->pool, "%s", text);
    FS_CHECK_MEMORY(from->pool, from->error);
    return FS_OK;
}

fs_status fs_read_choice(const fs_settings *from, fs_setting *setting, const char *noun,
                         const char *const choices[], int count, int *chosen)
{
    const char *word = choices[*chosen];
    FS_TRY(fs_read_text(from, setting, &word));
    for (*chosen = 0; *chosen < count; ++*chosen)
        if (strcmp(word, choices[*chosen]) == 0)
            return FS_OK;
    fs_error_at_token(from->error, fs_setting_token(from, setting), "unknown %s \"%s\"", noun,
                      word);
    fs_error_suggest(from->error, word, "Choices", choices, count);
    return FS_BAD_INPUT;
}

fs_status fs_read_unit_vector(const fs_settings *from, fs_setting *group, const char *key,
                              fs_vector3 *unit)
{
    fs_vector3 given;
    FS_TRY(fs_require_key(from, group, key, "(0, 0, 1)"));
    FS_TRY(fs_read_vector(from, fs_member(group, key), &given));
    const double length = hypot(hypot(given.x, given.y), given.z);
    if (length == 0)
        return FS_REJECT_SETTING(from, fs_member(group, key),
                                 "`%s` has no direction\nGive a vector that is not zero.", key);
    *unit = (fs_vector3){given.x / length, given.y / length, given.z / length};
    return FS_OK;
}
