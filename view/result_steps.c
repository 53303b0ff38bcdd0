#include "view/result_steps.h"

#include "base/printable.h"
#include "solver/model/analysis.h"
#include "solver/model/units.h"
#include "view/entry_details.h"
#include "view/keys.h"
#include "view/result_file.h"

#include <cJSON.h>
#include <expat.h>
#include <limits.h>
#include <string.h>

enum { MOST_STEPS = 10000 };

static bool ends_in(const char *path, const char *ending)
{
    const size_t length = strlen(path), own = strlen(ending);
    return length >= own && strcasecmp(path + length - own, ending) == 0;
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool fs_is_result_file(const char *path)
{
    return ends_in(path, ".vtu") || ends_in(path, ".pvtu") || ends_in(path, ".pvd") ||
           ends_in(path, ".json");
}

static void release_loaded(fs_loaded_result *loaded)
{
    fs_pool_release(&loaded->mesh.pool);
    fs_pool_release(&loaded->scene.pool);
    *loaded = (fs_loaded_result){0};
}

static fs_status load(void *context, int step, const fs_scene **scene, fs_error *error)
{
    fs_result_steps *results = context;
    fs_loaded_result *next = &results->loaded[!results->shown];
    release_loaded(next);
    if (ends_in(results->paths[step], ".pvtu"))
        return FS_REJECT(
            error, (fs_location){results->paths[step]},
            "this result is in pieces, which view does not join\n"
            "Open it in ParaView, or have the solve draw it with --format vtu,png,html.");
    FS_TRY(fs_read_result_file(results->paths[step], results->units, &next->mesh, &next->grid,
                               results->warnings, error));
    FS_TRY(fs_find_skin(&next->mesh.pool, &next->mesh, &next->skin, error));
    const char *name =
        results->captions[step] ? results->captions[step] : results->steps.names[step];
    next->scene = (fs_scene){&next->skin,
                             results->title,
                             *name ? name : NULL,
                             .length_unit = next->grid.length_unit,
                             .grid = &next->grid,
                             .is_mode = results->is_mode[step],
                             results->has_large_displacement[step]};
    if (next->grid.field_count == 0)
        FS_TRY(fs_show_groups(&next->scene, error));
    release_loaded(&results->loaded[results->shown]);
    results->shown = !results->shown;
    *scene = &next->scene;
    return FS_OK;
}

// The file is named from the folder of the input. A lack of memory marks the pool.
static void add_step(fs_result_steps *results, const char *input, const char *file)
{
    if (results->steps.count == MOST_STEPS)
        return;
    const int folder = *file == '/' ? 0 : (int)(name_in(input) - input);
    results->paths[results->steps.count] = fs_format(&results->pool, "%.*s%s", folder, input, file);
    results->steps.names[results->steps.count++] = fs_format(&results->pool, "%s", name_in(file));
}

typedef struct {
    fs_result_steps *results;
    const char *path;
} collection;

static void on_element(void *context, const char *name, const char **attributes)
{
    const collection *list = context;
    for (; *attributes && strcmp(name, "DataSet") == 0; attributes += 2)
        if (strcmp(attributes[0], "file") == 0)
            add_step(list->results, list->path, attributes[1]);
}

static fs_status list_collection(const char *path, fs_result_steps *results, fs_error *error)
{
    fs_file file;
    FS_TRY(fs_file_read(&results->pool, path, (fs_location){0}, &file, error));
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return FS_OUT_OF_MEMORY(error);
    collection list = {results, path};
    XML_SetUserData(parser, &list);
    XML_SetStartElementHandler(parser, on_element);
    fs_status status = FS_OK;
    if (!XML_Parse(parser, file.bytes, (int)FS_MIN(file.size, (size_t)INT_MAX), true))
        status = FS_REJECT(error, ((fs_location){path, (long)XML_GetCurrentLineNumber(parser)}),
                           "this is no list of results: %s\nName a .pvd file that a job wrote.",
                           XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return status;
}

// Empty if there is none.
static const char *text_of(const cJSON *item, const char *key)
{
    const char *text = cJSON_GetStringValue(key ? cJSON_GetObjectItem(item, key) : item);
    return text ? text : "";
}

// NULL for anything but a job's report.
static cJSON *read_report(const char *path)
{
    FS_SCRATCH(scratch);
    fs_file file;
    fs_error error;
    if (fs_file_read(&scratch, path, (fs_location){0}, &file, &error) != FS_OK)
        return NULL;
    cJSON *report = cJSON_ParseWithLength(file.bytes, file.size);
    if (cJSON_IsArray(cJSON_GetObjectItem(report, "files")))
        return report;
    cJSON_Delete(report);
    return NULL;
}

static bool lists_file(const cJSON *report, const char *name)
{
    const cJSON *file;
    cJSON_ArrayForEach(file,
                       cJSON_GetObjectItem(report, "files")) if (strcmp(text_of(file, NULL),
                                                                        name) == 0) return true;
    return false;
}

// NAME.CASE.vtu has NAME.json, and both names may hold dots.
static cJSON *find_report(const char *path)
{
    for (const char *dot = strchr(name_in(path), '.'); dot; dot = strchr(dot + 1, '.')) {
        fs_text candidate;
        snprintf(candidate.text, sizeof candidate.text, "%.*s.json", (int)(dot - path), path);
        cJSON *report = read_report(candidate.text);
        if (lists_file(report, name_in(path)))
            return report;
        cJSON_Delete(report);
    }
    return NULL;
}

static fs_status list_report(const char *path, const cJSON *report, fs_result_steps *results,
                             fs_error *error)
{
    fs_file missing;
    if (!fs_file_exists(path))
        FS_TRY(fs_file_read(&results->pool, path, (fs_location){0}, &missing, error));
    if (!report)
        return FS_REJECT(error, (fs_location){path},
                         "this is no report of a job\nName a .json file that fesolve wrote.");
    const cJSON *file;
    cJSON_ArrayForEach(
        file, cJSON_GetObjectItem(report, "files")) if (ends_in(text_of(file, NULL), "vtu"))
        add_step(results, path, text_of(file, NULL));
    if (results->steps.count == 0 && !cJSON_HasObjectItem(report, "results") &&
        *text_of(report, "message"))
        return FS_REJECT(error, (fs_location){path}, "this job failed, and left no results:\n%s",
                         text_of(report, "message"));
    return FS_OK;
}

// -1 unless the entry's file is one of the steps.
static int step_of(const cJSON *entry, const fs_result_steps *results)
{
    for (int i = 0; i < results->steps.count; i++)
        if (results->paths[i] && strcmp(name_in(results->paths[i]), text_of(entry, "file")) == 0)
            return i;
    return -1;
}

// `result` is NULL if the job has no other.
static void name_mode(const cJSON *mode, const char *result, fs_result_steps *results)
{
    const int step = step_of(mode, results);
    const cJSON *number = cJSON_GetObjectItem(mode, "number");
    for (fs_analysis_kind kind = FS_MODAL;
         step >= 0 && cJSON_IsNumber(number) && kind <= FS_BUCKLING; kind++) {
        const cJSON *value = cJSON_GetObjectItem(mode, fs_mode_value_key(kind));
        if (!cJSON_IsNumber(value))
            continue;
        results->is_mode[step] = true;
        results->steps.names[step] = fs_format(&results->pool, "%s%smode_%d", result ? result : "",
                                               result ? "." : "", number->valueint);
        results->captions[step] =
            fs_format(&results->pool, "%s",
                      fs_mode_caption(result, number->valueint, fs_mode_value_key(kind),
                                      value->valuedouble, results->units)
                          .text);
    }
}

static void take_nonlinear_state(const cJSON *result, int step, fs_result_steps *results)
{
    const cJSON *factor = cJSON_GetObjectItem(result, "load_factor");
    results->has_large_displacement[step] =
        cJSON_IsTrue(cJSON_GetObjectItem(result, "large_displacement"));
    if (cJSON_IsNumber(factor))
        results->captions[step] = fs_format(
            &results->pool, "%s",
            fs_partial_load_caption(results->steps.names[step], factor->valuedouble).text);
}

static void name_steps(const cJSON *entries, fs_result_steps *results)
{
    const cJSON *entry, *mode;
    cJSON_ArrayForEach(entry, entries)
    {
        const char *name = text_of(entry, "name");
        const int step = step_of(entry, results);
        if (step >= 0)
            results->steps.names[step] = fs_format(&results->pool, "%s", name);
        // The only result of a job need not name its file.
        const bool is_alone = !entries->child->next && results->steps.count == 1 &&
                              !cJSON_HasObjectItem(entry, "modes");
        if (step >= 0 || is_alone)
            take_nonlinear_state(entry, FS_MAX(step, 0), results);
        cJSON_ArrayForEach(mode, cJSON_GetObjectItem(entry, "modes"))
            name_mode(mode, entries->child->next ? name : NULL, results);
    }
}

static void label_from_report(const cJSON *report, fs_result_steps *results)
{
    fs_error unknown;
    if (fs_find_units(text_of(report, "units"), (fs_location){0}, &results->units, &unknown) !=
        FS_OK)
        results->units = NULL;
    const char *variant = text_of(report, "variant");
    results->title = fs_format(&results->pool, "%s%s%s", name_in(text_of(report, "input")),
                               *variant ? ": " : "", variant);
    name_steps(cJSON_GetObjectItem(report, "results"), results);
    name_steps(cJSON_GetObjectItem(report, "envelopes"), results);
}

fs_status fs_list_result_steps(const char *path, fs_result_steps *results, fs_error *error)
{
    results->title = name_in(path);
    results->paths = FS_NEW(&results->pool, const char *, MOST_STEPS);
    results->captions = FS_NEW(&results->pool, const char *, MOST_STEPS);
    results->is_mode = FS_NEW(&results->pool, bool, MOST_STEPS);
    results->has_large_displacement = FS_NEW(&results->pool, bool, MOST_STEPS);
    results->steps = (fs_steps){0, FS_NEW(&results->pool, const char *, MOST_STEPS), load, results};
    FS_CHECK_MEMORY(&results->pool, error);
    cJSON *report = ends_in(path, ".json") ? read_report(path) : find_report(path);
    fs_status status = FS_OK;
    if (ends_in(path, ".json"))
        status = list_report(path, report, results, error);
    else if (ends_in(path, ".pvd"))
        status = list_collection(path, results, error);
    else
        add_step(results, path, name_in(path));
    if (results->steps.count == 1)
        results->steps.names[0] = "";
    if (report)
        label_from_report(report, results);
    cJSON_Delete(report);
    FS_TRY(status);
    FS_CHECK_MEMORY(&results->pool, error);
    if (results->steps.count == 0)
        return FS_REJECT(error, (fs_location){path},
                         "it lists no .vtu file\nSolve the case with --format vtu.");
    return FS_OK;
}

void fs_result_steps_release(fs_result_steps *results)
{
    release_loaded(&results->loaded[0]);
    release_loaded(&results->loaded[1]);
    fs_pool_release(&results->pool);
}
