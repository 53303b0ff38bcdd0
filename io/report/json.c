#include "io/report/json.h"

#include "base/printable.h"

#include <inttypes.h>

// cJSON allocates from this pool and accepts NULL for what it failed to make, so one check at the
// end serves the whole report.
static fs_pool json_pool;

static void *allocate(size_t size)
{
    return fs_allocate(&json_pool, size, 1);
}

static void leave_to_pool(void *memory)
{
    (void)memory;
}

cJSON *fs_json_add(cJSON *parent, const char *key, cJSON *item)
{
    if (key)
        cJSON_AddItemToObject(parent, fs_valid_utf8(key).text, item);
    else
        cJSON_AddItemToArray(parent, item);
    return item;
}

void fs_json_text(cJSON *parent, const char *key, const char *text)
{
    fs_json_add(parent, key, cJSON_CreateString(fs_valid_utf8(text).text));
}

void fs_json_number(cJSON *parent, const char *key, double value)
{
    fs_json_add(parent, key, cJSON_CreateNumber(value));
}

// A double would round a large id.
void fs_json_id(cJSON *parent, const char *key, int64_t id)
{
    fs_json_add(parent, key, cJSON_CreateRaw(fs_format(&json_pool, "%" PRId64, id)));
}

void fs_json_vector(cJSON *parent, const char *key, fs_vector3 v)
{
    fs_json_add(parent, key, cJSON_CreateDoubleArray((const double[]){v.x, v.y, v.z}, 3));
}

void fs_json_peak(cJSON *parent, const char *key, const char *place_key, const fs_mesh *mesh,
                  fs_peak peak)
{
    fs_json_number(parent, key, peak.value);
    cJSON *place = fs_json_add(parent, place_key, cJSON_CreateObject());
    fs_json_id(place, "node", mesh->node_ids[peak.node]);
    fs_json_vector(place, "position", mesh->positions[peak.node]);
}

void fs_json_begin(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, leave_to_pool});
}

fs_status fs_json_end(fs_pool *pool, const cJSON *root, const char **text, fs_error *error)
{
    const char *printed = cJSON_Print(root);
    *text = printed && !fs_pool_failed(&json_pool) ? fs_format(pool, "%s\n", printed) : NULL;
    cJSON_InitHooks(NULL);
    fs_pool_release(&json_pool);
    return *text ? FS_OK : FS_OUT_OF_MEMORY(error);
}
