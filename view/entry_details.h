// A few words on an entry of a case or on a mode, for a legend or a title.
#pragma once

#include "solver/model/description.h"

typedef struct {
    char text[200];
} fs_detail;

// The units may be NULL.
fs_detail fs_material_detail(const fs_material *material, const fs_units *units);
fs_detail fs_load_detail(const fs_load_entry *load, const fs_units *units);
fs_detail fs_support_detail(const fs_support_entry *support);
fs_detail fs_thermal_detail(const fs_thermal_entry *thermal);

// `key` names the value as the report does. The result may be NULL.
fs_detail fs_mode_caption(const char *result, int number, const char *key, double value,
                          const fs_units *units);

// Of a state that is not the one under its case's loads. The result may be NULL or empty.
fs_detail fs_partial_load_caption(const char *result, double load_factor);
