#include "app/clashes.h"

#include "app/case_files.h"
#include "io/case/deck.h"

#include <stdlib.h>
#include <string.h>

// One job's use of one file.
typedef struct {
    const char *identity, *path;
    int job;
    bool written, needed_for_report;
    const char *owner; // what stands there that is not the writer's to replace, or NULL
} file_use;

typedef struct {
    fs_pool pool;
    file_use *uses;
    size_t count, capacity;
    fs_mesh_supply *supply;
} use_list;

static void release_list(use_list *list)
{
    fs_pool_release(&list->pool);
}

// A lack of memory marks the list's pool.
static void add_use(use_list *list, file_use use)
{
    if (list->count == list->capacity) {
        file_use *larger = FS_NEW(&list->pool, file_use, 2 * list->capacity + 16);
        if (!larger)
            return;
        if (list->uses)
            memcpy(larger, list->uses, list->count * sizeof *larger);
        list->uses = larger;
        list->capacity = 2 * list->capacity + 16;
    }
    use.identity = fs_file_identity(&list->pool, use.path);
    use.path = fs_format(&list->pool, "%s", use.path);
    list->uses[list->count++] = use;
}

static void add_output(use_list *list, const char *path, int job, fs_writer writer)
{
    add_use(list, (file_use){.path = path,
                             job,
                             .written = true,
                             .needed_for_report = path == writer.report,
                             .owner = fs_other_owner(&list->pool, path, writer)});
}

static void add_inputs(use_list *list, const char *path, const fs_case *input, int job)
{
    add_use(list, (file_use){.path = path, .job = job});
    for (int i = 1; i < input->file_count; i++)
        add_use(list, (file_use){.path = input->files[i], .job = job});
    if (input->mesh_path)
        add_use(list, (file_use){.path = input->mesh_path, .job = job});
}

// A faulty case counts as far as it can be read; its own job will say what is wrong.
static fs_status read_uses(use_list *list, const fs_task *task, int job, fs_pool *pool,
                           fs_outputs *outputs, fs_error *error)
{
    const char *path = task->path;
    const bool is_kept = job == 0 && fs_find_deck_reader(path);
    fs_case own = {.overrides = task->overrides, .is_outline = true};
    const fs_case *input = is_kept ? &list->supply->deck.input : &own;
    fs_warnings warnings = {0};
    fs_status status = is_kept ? fs_supply_read_deck(list->supply, path, task->overrides)
                               : fs_case_read(path, &own, &warnings, error);
    if (is_kept)
        *error = list->supply->deck.error;
    add_inputs(list, path, input, job);
    outputs->wanted[FS_OUTPUT_PATHS_CSV] &= input->description.requests.path_count > 0;
    if (status == FS_OK)
        status = fs_name_case_files(pool, &input->study, outputs, error);
    fs_case_release(&own);
    fs_pool_release(&warnings.pool);
    return status == FS_BAD_INPUT ? FS_OK : status;
}

static fs_status add_job(use_list *list, const fs_options *options, const fs_task *task, int job,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_outputs outputs;
    FS_TRY(fs_outputs_name(&scratch, task, options, &outputs, error));
    FS_TRY(read_uses(list, task, job, &scratch, &outputs, error));
    for (int i = 0; i < outputs.cases.count; i++) {
        if (outputs.cases.paths[i])
            add_output(list, outputs.cases.paths[i], job, outputs.writer);
        add_use(list, (file_use){.path = outputs.cases.hidden[i],
                                 job,
                                 .written = true,
                                 .needed_for_report = true});
    }
    for (int kind = 0; kind < FS_OUTPUT_COUNT; kind++)
        if (outputs.wanted[kind])
            add_output(list, outputs.paths[kind], job, outputs.writer);
    for (int i = 0; i < FS_HIDDEN_FILE_COUNT; i++)
        if (i != FS_OUTPUT_PIECES) // which is a folder
            add_use(list, (file_use){.path = outputs.hidden[i],
                                     job,
                                     .written = true,
                                     .needed_for_report = true});
    return FS_OK;
}

// By file; for each, readers come before writers.
static int compare_uses(const void *first, const void *second)
{
    const file_use *a = first, *b = second;
    const int by_file = strcmp(a->identity, b->identity);
    return by_file ? by_file : a->written != b->written ? a->written - b->written : a->job - b->job;
}

static bool share_file(const use_list *list, size_t a, size_t b)
{
    return b < list->count && strcmp(list->uses[a].identity, list->uses[b].identity) == 0;
}

// `other` is another use of the same file, or NULL.
static void judge_output(fs_pool *pool, const fs_batch *batch, const file_use *output,
                         const file_use *other, fs_clash *clash)
{
    const bool is_input = other && !other->written, is_folder = fs_is_folder(output->path);
    clash->forbids_report |= output->needed_for_report && (is_input || is_folder || output->owner);
    if (clash->message && fs_file_name(output->path)[0] == '.')
        return; // a hidden file means less to the user than the clash already found
    if (is_input)
        clash->message = fs_format(pool, "writing \"%s\" would replace the input \"%s\"",
                                   output->path, other->path);
    else if (is_folder)
        clash->message = fs_format(pool, "a folder stands where \"%s\" is due", output->path);
    else if (other)
        clash->message = fs_format(
            pool, "writing \"%s\" would replace \"%s\", a result of %s", output->path, other->path,
            other->job < batch->count ? batch->tasks[other->job].title : "the batch");
    else if (output->owner && (!clash->message || output->needed_for_report))
        clash->message =
            fs_format(pool, "writing \"%s\" would replace %s", output->path, output->owner);
}

fs_status fs_find_clashes(fs_pool *pool, const fs_options *options, const fs_batch *batch,
                          fs_mesh_supply *supply, fs_clash **clashes, fs_error *error)
{
    use_list list __attribute__((cleanup(release_list))) = {.supply = supply};
    for (int job = 0; job < batch->count; job++) {
        const fs_status named = add_job(&list, options, &batch->tasks[job], job, error);
        if (named == FS_BAD_INPUT)
            add_use(&list, (file_use){.path = batch->tasks[job].path, .job = job});
        else
            FS_TRY(named);
    }
    if (options->sweep)
        add_use(&list, (file_use){.path = options->sweep, batch->count});
    if (batch->table_path)
        add_output(&list, batch->table_path, batch->count, (fs_writer){FS_BATCH_FILE});
    if (batch->index_path)
        add_output(&list, batch->index_path, batch->count, (fs_writer){FS_BATCH_FILE});
    *clashes = FS_NEW(pool, fs_clash, batch->count + 1);
    FS_CHECK_MEMORY(&list.pool, error);
    FS_CHECK_MEMORY(pool, error);

    if (!list.uses)
        return FS_OK;
    qsort(list.uses, list.count, sizeof *list.uses, compare_uses);
    for (size_t i = 0, first = 0; i < list.count; i++) {
        first = share_file(&list, first, i) ? first : i;
        const size_t other = first < i ? first : i + 1;
        if (list.uses[i].written)
            judge_output(pool, batch, &list.uses[i],
                         share_file(&list, i, other) ? &list.uses[other] : NULL,
                         &(*clashes)[list.uses[i].job]);
    }
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}
