#include "app/batch.h"

#include "app/outputs.h"
#include "io/case/deck.h"

#include <string.h>

fs_task fs_plain_task(const fs_options *options, const char *path)
{
    return (fs_task){path, .title = path, .overrides = {options->set_count, options->sets}};
}

const char *fs_task_name(const fs_task *task)
{
    return task->title + (fs_file_name(task->path) - task->path);
}

// With the results of the first input that exists.
static const char *default_table_path(fs_pool *pool, const fs_options *options)
{
    int first = 0;
    while (first + 1 < options->input_count && !fs_file_exists(options->inputs[first]))
        first++;
    const char *input = options->inputs[first], *name = fs_file_name(input);
    const char *folder = fs_output_folder(pool, input, options), *extension = strrchr(name, '.');
    if (!folder)
        return NULL;
    if (options->input_count > 1 || !extension)
        return fs_format(pool, "%sbatch.csv", folder);
    return fs_format(pool, "%s%.*s.sweep.csv", folder, (int)(extension - name), name);
}

fs_status fs_batch_list_inputs(fs_pool *pool, const fs_options *options, fs_batch *batch,
                               fs_error *error)
{
    *batch = (fs_batch){options->input_count, FS_NEW(pool, fs_task, options->input_count),
                        options->table};
    if (!options->table && fs_leads(options->cluster) &&
        (options->input_count > 1 || options->sweep))
        batch->table_path = default_table_path(pool, options);
    if (batch->table_path && options->html)
        batch->index_path = fs_format(
            pool, "%.*shtml", (int)(strlen(batch->table_path) - strlen("csv")), batch->table_path);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < batch->count; i++)
        batch->tasks[i] = fs_plain_task(options, options->inputs[i]);
    return FS_OK;
}

static fs_status vary(fs_pool *pool, const fs_task *plain, const fs_variant *variant, fs_task *task,
                      fs_error *error)
{
    const fs_overrides first = plain->overrides, second = variant->overrides;
    fs_override *both = FS_NEW(pool, fs_override, first.count + second.count);
    *task = (fs_task){plain->path, variant, fs_format(pool, "%s: %s", plain->path, variant->name),
                      .overrides = {first.count + second.count, both}};
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < task->overrides.count; i++)
        both[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return FS_OK;
}

static fs_status list_variants(fs_pool *pool, const char *table, fs_batch *batch,
                               fs_warnings *warnings, fs_error *error)
{
    fs_sweep sweep;
    FS_TRY(fs_sweep_read(pool, table, &sweep, warnings, error));
    if (batch->count > FS_MAX_JOBS / sweep.count)
        return FS_REJECT(error, (fs_location){table},
                         "%d variants of %d cases are more than %d jobs\nRun them in parts.",
                         sweep.count, batch->count, FS_MAX_JOBS);
    const int count = batch->count * sweep.count;
    fs_task *tasks = FS_NEW(pool, fs_task, count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < count; i++)
        FS_TRY(vary(pool, &batch->tasks[i / sweep.count], &sweep.variants[i % sweep.count],
                    &tasks[i], error));
    batch->count = count;
    batch->tasks = tasks;
    return FS_OK;
}

static bool is_located_in(const fs_error *error, const char *path)
{
    return strncmp(error->message, path, strlen(path)) == 0 && error->message[strlen(path)] == ':';
}

static fs_status look_up_mesh(fs_pool *pool, const fs_options *options, fs_task *task,
                              fs_error *error)
{
    fs_case input = {.overrides = task->overrides};
    fs_warnings warnings = {0};
    const fs_status status = fs_case_read(task->path, &input, &warnings, error);
    if (status == FS_OK && !fs_cad_format_of(input.mesh_path))
        task->mesh_path = fs_format(pool, "%s", input.mesh_path);
    fs_pool_release(&input.pool);
    fs_pool_release(&warnings.pool);
    FS_CHECK_MEMORY(pool, error);
    if (status != FS_BAD_INPUT)
        return status;
    if (!options->sweep || !is_located_in(error, options->sweep))
        return FS_OK;
    fs_error_append(error, "\nThis concerns %s. Nothing has been solved.", task->title);
    return status;
}

fs_status fs_batch_expand(fs_pool *pool, const fs_options *options, fs_batch *batch,
                          fs_warnings *warnings, fs_error *error)
{
    if (options->sweep)
        FS_TRY(list_variants(pool, options->sweep, batch, warnings, error));
    for (int i = 0; batch->table_path && i < batch->count; i++)
        if (!fs_find_deck_reader(batch->tasks[i].path))
            FS_TRY(look_up_mesh(pool, options, &batch->tasks[i], error));
    return FS_OK;
}
