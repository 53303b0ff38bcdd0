// Typed values from libconfig's settings. A wrong one gives an error that shows its line.
#pragma once

#include "base/vector3.h"
#include "io/case/excerpt.h"

#include <libconfig.h>

typedef const config_setting_t fs_setting;

typedef struct {
    fs_pool *pool; // owns all that is read
    const fs_tokens *tokens;
    fs_error *error;
} fs_settings;

const fs_token *fs_setting_token(const fs_settings *from, fs_setting *setting);

#define FS_REJECT_SETTING(from, setting, ...)                                                      \
    FS_REJECT_TOKEN((from)->error, fs_setting_token(from, setting), __VA_ARGS__)

static inline fs_location fs_setting_location(const fs_settings *from, fs_setting *setting)
{
    return fs_token_location(fs_setting_token(from, setting));
}

// NULL if the group lacks the key.
static inline fs_setting *fs_member(fs_setting *group, const char *key)
{
    return config_setting_get_member(group, key);
}

// A list's items. Any other setting counts as a list of itself, and NULL as an empty list.
int fs_item_count(fs_setting *setting);
fs_setting *fs_item(fs_setting *setting, int index);

// Checks that the setting is a group with only the given keys, which end with NULL. `owner` reads
// like "a material".
fs_status fs_check_keys(const fs_settings *from, fs_setting *group, const char *owner,
                        const char *const keys[]);

// The example shows the key in use.
fs_status fs_require_key(const fs_settings *from, fs_setting *group, const char *key,
                         const char *example);

// Each leaves the value as it is if the setting is NULL.
fs_status fs_read_number(const fs_settings *from, fs_setting *setting, double *value);
fs_status fs_read_positive(const fs_settings *from, fs_setting *setting, double *value);
fs_status fs_read_vector(const fs_settings *from, fs_setting *setting, fs_vector3 *value);
fs_status fs_read_flag(const fs_settings *from, fs_setting *setting, bool *value);
fs_status fs_read_text(const fs_settings *from, fs_setting *setting, const char **value);
// A whole number from 1 on.
fs_status fs_read_count(const fs_settings *from, fs_setting *setting, int most, int *value);

// Leaves `chosen` as it is if the setting is NULL. `noun` reads like "field".
fs_status fs_read_choice(const fs_settings *from, fs_setting *setting, const char *noun,
                         const char *const choices[], int count, int *chosen);

// The key is required; its vector may have any length but zero.
fs_status fs_read_unit_vector(const fs_settings *from, fs_setting *group, const char *key,
                              fs_vector3 *unit);
