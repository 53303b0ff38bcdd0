#include "app/ownership.h"

#include "app/outputs.h"

#include <cJSON.h>
#include <string.h>

enum { LARGEST_REPORT = 256 << 20 };

static const char FOREIGN[] = "a file of that name that fesolve did not write for this purpose";

static const char *text_of(const cJSON *report, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(report, key));
}

// NULL unless the file is the report of a job.
static cJSON *read_report(fs_pool *pool, const char *path)
{
    fs_file file;
    fs_error unreadable;
    const size_t size = fs_file_size(path);
    if (size == 0 || size > LARGEST_REPORT ||
        fs_file_read(pool, path, (fs_location){0}, &file, &unreadable) != FS_OK)
        return NULL;
    cJSON *report = cJSON_ParseWithLength(file.bytes, file.size);
    fs_release(pool, file.bytes);
    if (text_of(report, "version") && text_of(report, "input") &&
        cJSON_HasObjectItem(report, "status") && cJSON_HasObjectItem(report, "peak_memory_bytes") &&
        cJSON_IsArray(cJSON_GetObjectItem(report, "files")))
        return report;
    cJSON_Delete(report);
    return NULL;
}

static bool lists_file(const cJSON *report, const char *path)
{
    const fs_text name = fs_valid_utf8(fs_file_name(path));
    const char *const keys[] = {"files", "stale_files"};
    for (int k = 0; k < 2; k++) {
        const cJSON *list = cJSON_GetObjectItem(report, keys[k]);
        for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
            if (cJSON_IsString(item) && strcmp(item->valuestring, name.text) == 0)
                return true;
    }
    return false;
}

// The report of a job that never got a result holds only its error.
static bool has_results(const cJSON *report)
{
    return cJSON_HasObjectItem(report, "results") || cJSON_HasObjectItem(report, "stale_files") ||
           cJSON_GetArraySize(cJSON_GetObjectItem(report, "files")) > 1;
}

bool fs_is_same_file(fs_pool *pool, const char *first, const char *second)
{
    const char *a = fs_file_identity(pool, first), *b = fs_file_identity(pool, second);
    return a && b && strcmp(a, b) == 0;
}

// Whether `given`, a path from an unknown working folder, can lead to the input.
static bool can_lead_to(fs_pool *pool, const char *given, const char *input)
{
    while (strncmp(given, "./", 2) == 0 || strncmp(given, "../", 3) == 0)
        given = strchr(given, '/') + 1;
    const char *whole = fs_absolute_path(pool, input), *end = fs_format(pool, "/%s", given);
    return whole && end && strlen(whole) >= strlen(end) &&
           strcmp(whole + strlen(whole) - strlen(end), end) == 0;
}

// Seeks `given` from the working folder, and from those that hold the report.
static const char *find_from_above(fs_pool *pool, const char *given, const char *report_path)
{
    const char *path = given, *whole = fs_absolute_path(pool, report_path);
    for (size_t end = whole ? strlen(whole) : 0; end > 0 && path && !fs_file_exists(path); end--)
        if (whole[end - 1] == '/')
            path = fs_format(pool, "%.*s%s", (int)end, whole, given);
    return path;
}

// Where the input of the report's job was. Reports of 0.1 have its path only as it was typed.
static const char *locate_input(fs_pool *pool, const cJSON *report, fs_writer job)
{
    const char *recorded = text_of(report, FS_INPUT_FROM_REPORT), *given = text_of(report, "input");
    const char *path = fs_path_beside(pool, job.report, recorded ? recorded : fs_file_name(given));
    if (recorded || !path)
        return path;
    const bool fits = can_lead_to(pool, given, job.input);
    if (fs_file_exists(path) && !(fits && strchr(given, '/')))
        return path;
    return fits ? job.input : find_from_above(pool, given, job.report);
}

// An input of the same name that is no longer there has moved.
static bool is_of_another_job(fs_pool *pool, const cJSON *report, fs_writer job)
{
    if (strcmp(fs_file_name(text_of(report, "input")),
               fs_valid_utf8(fs_file_name(job.input)).text) != 0)
        return true;
    const char *earlier = locate_input(pool, report, job);
    return earlier && fs_file_exists(earlier) && !fs_is_same_file(pool, earlier, job.input);
}

static const char *name_job(fs_pool *pool, const cJSON *report)
{
    const char *variant = text_of(report, "variant");
    const char *words = fs_format(pool, "a result of another job, %s%s%s", text_of(report, "input"),
                                  variant ? ": " : "", variant ? variant : "");
    return words ? words : FOREIGN;
}

static const char *owner_of_report(fs_pool *pool, fs_writer job)
{
    cJSON *report = read_report(pool, job.report);
    const char *owner = !report ? FOREIGN
                        : has_results(report) && is_of_another_job(pool, report, job)
                            ? name_job(pool, report)
                            : NULL;
    cJSON_Delete(report);
    return owner;
}

static bool has_later_claim(fs_pool *pool, const char *path, fs_writer writer,
                            const char *other_report)
{
    if (!writer.report || fs_file_age(writer.report) > fs_file_age(other_report))
        return false;
    cJSON *report = read_report(pool, writer.report);
    const bool is_listed = lists_file(report, path);
    cJSON_Delete(report);
    return is_listed;
}

// A.B.vtu may come from A.cfg or from A.B.cfg. It belongs to the latest report that lists it.
static const char *other_claimant(fs_pool *pool, const char *path, fs_writer writer)
{
    const char *owner = NULL;
    for (const char *dot = strchr(fs_file_name(path), '.'); dot && !owner;
         dot = strchr(dot + 1, '.')) {
        fs_text other;
        snprintf(other.text, sizeof other.text, "%.*s.json", (int)(dot - path), path);
        if (writer.report && strcmp(other.text, writer.report) == 0)
            continue;
        cJSON *report = read_report(pool, other.text);
        if (lists_file(report, path) && !has_later_claim(pool, path, writer, other.text))
            owner = name_job(pool, report);
        cJSON_Delete(report);
    }
    return owner;
}

const char *fs_other_owner(fs_pool *pool, const char *path, fs_writer writer)
{
    if (fs_file_size(path) == 0)
        return NULL;
    if (writer.report && strcmp(path, writer.report) == 0)
        return owner_of_report(pool, writer);
    if (fs_bears_mark(path, writer.role))
        return other_claimant(pool, path, writer);
    return FOREIGN;
}

bool fs_may_replace(const char *path, fs_writer writer)
{
    FS_SCRATCH(scratch);
    return !fs_other_owner(&scratch, path, writer) && !fs_pool_failed(&scratch);
}

fs_status fs_check_owner(const char *path, fs_writer writer, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *owner = fs_is_folder(path) ? "a folder" : fs_other_owner(&scratch, path, writer);
    FS_CHECK_MEMORY(&scratch, error);
    if (!owner)
        return FS_OK;
    return FS_REJECT(error, (fs_location){path},
                     "writing this would replace %s\nMove or delete that, or write elsewhere.",
                     owner);
}

const char *fs_input_from_report(fs_pool *pool, fs_writer job)
{
    // The input itself may be a link, whose target is no part of the job's name.
    const char *folder = fs_path_beside(pool, job.input, "."),
               *own_folder = fs_path_beside(pool, job.report, ".");
    if (!folder || !own_folder || fs_is_same_file(pool, folder, own_folder))
        return NULL;
    const char *way = fs_path_from(pool, job.report, folder);
    return way ? fs_format(pool, "%s/%s", way, fs_file_name(job.input)) : NULL;
}
