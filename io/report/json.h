// The values of a report.
#pragma once

#include "solver/results/results.h"

#include <cJSON.h>

// Between these two, cJSON's calls need no checks and its items no freeing.
void fs_json_begin(void);
fs_status fs_json_end(fs_pool *pool, const cJSON *root, const char **text, fs_error *error);

// Each adds to an object, or without a key to an array.
cJSON *fs_json_add(cJSON *parent, const char *key, cJSON *item);
void fs_json_text(cJSON *parent, const char *key, const char *text);
void fs_json_number(cJSON *parent, const char *key, double value);
void fs_json_id(cJSON *parent, const char *key, int64_t id);
void fs_json_vector(cJSON *parent, const char *key, fs_vector3 v);

// The value under one key, and its node and position under the other.
void fs_json_peak(cJSON *parent, const char *key, const char *place_key, const fs_mesh *mesh,
                  fs_peak peak);
