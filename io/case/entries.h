// The lists of a case file: materials, supports, loads and probes.
#pragma once

#include "io/case/settings.h"
#include "solver/model/description.h"

enum { FS_MAX_ENTRIES = 10000 };

fs_status fs_read_entries(const fs_settings *from, fs_setting *root, fs_description *description);

fs_status fs_read_couplings(const fs_settings *from, fs_setting *root, fs_description *description);

// Each replaces the description's list by that of the group: the whole case, or one load case.
fs_status fs_read_supports(const fs_settings *from, fs_setting *group, fs_description *description);
fs_status fs_read_loads(const fs_settings *from, fs_setting *group, fs_description *description);

// One of the case's lists, with a distinct name for each entry.
typedef struct {
    fs_setting *setting;
    int count;
    const char **names;
} fs_entry_list;

// Checks each entry's keys, which end with NULL. `role` reads like "support".
fs_status fs_open_list(const fs_settings *from, fs_setting *setting, const char *role,
                       const char *const keys[], fs_entry_list *list);

// Reads the place and the `on` of an entry.
fs_status fs_read_entry(const fs_settings *from, fs_setting *group, const char *name,
                        fs_entry *entry);
