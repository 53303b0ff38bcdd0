// Gmsh works in a private folder on a copy with a fixed name, so no text of the user's reaches its
// command line or its script.
#include "mesh/cad/gmsh.h"

#include "mesh/cache.h"

#include <string.h>

// One thread gives the same mesh every time. Open CASCADE converts the file to millimetres.
#define LOADING                                                                                    \
    "General.AbortOnError = 4;\n"                                                                  \
    "General.ExpertMode = 1;\n"                                                                    \
    "General.NumThreads = 1;\n"                                                                    \
    "SetFactory(\"OpenCASCADE\");\n"                                                               \
    "Merge \"source%s\";\n"

typedef struct {
    fs_pool *pool;
    const fs_gmsh_task *task;
    const char *loading;
    const char *kept; // the results' path in the cache, without extension; NULL without a cache
    const char *folder;
    fs_error *error;
} gmsh_run;

static fs_digest digest_of(const gmsh_run *run)
{
    const fs_file *source = &run->task->source->file;
    fs_digest sum = fs_add_to_digest(FS_EMPTY_DIGEST, run->loading, strlen(run->loading));
    sum = fs_add_to_digest(sum, run->task->script, strlen(run->task->script) + 1);
    return fs_add_to_digest(sum, source->bytes, source->size);
}

// Results that are taken enter the cache, or count as used there.
static fs_status hand_over(const gmsh_run *run, const char *stem, bool is_reused)
{
    FS_SCRATCH(scratch);
    const fs_gmsh_task *task = run->task;
    const char *source = task->source->file.path, *paths[FS_MOST_GMSH_RESULTS],
               *kept[FS_MOST_GMSH_RESULTS];
    fs_file results[FS_MOST_GMSH_RESULTS];
    int count = 1;
    while (count < FS_MOST_GMSH_RESULTS && task->further_extensions[count - 1])
        count++;
    for (int i = 0; i < count; i++) {
        const char *extension = i == 0 ? task->extension : task->further_extensions[i - 1];
        paths[i] = fs_format(&scratch, "%s%s", stem, extension);
        kept[i] = run->kept ? fs_format(&scratch, "%s%s", run->kept, extension) : NULL;
        FS_CHECK_MEMORY(&scratch, run->error);
        FS_TRY(fs_file_read(&scratch, paths[i], (fs_location){source}, &results[i], run->error));
        results[i].path = source;
    }
    FS_TRY(run->task->take(run->task->context, results, is_reused, run->error));
    fs_error ignored; // a result that cannot be kept is made again
    for (int i = 0; i < count; i++)
        if (is_reused)
            fs_file_touch(paths[i]);
        else if (kept[i])
            fs_file_replace(kept[i], paths[i], &ignored);
    return FS_OK;
}

static fs_status write_input(const gmsh_run *run, const char *name, const char *extension,
                             const char *bytes, size_t size)
{
    const char *path = fs_format(run->pool, "%s/%s%s", run->folder, name, extension);
    FS_CHECK_MEMORY(run->pool, run->error);
    fs_output output = fs_output_create(path);
    fs_output_write(&output, bytes, size);
    if (fs_output_close(&output, path, run->error) == FS_OK)
        return FS_OK;
    return FS_FAIL(run->error, FS_MACHINE_FAILED,
                   "%s: cannot write there: %s\nMake room, or set XDG_CACHE_HOME to another disk.",
                   path, strerror(output.failure));
}

static fs_status judge_outcome(const gmsh_run *run, int exit_status, bool has_result)
{
    const char *source = run->task->source->file.path;
    if (exit_status == FS_EXIT_NOT_STARTED)
        return FS_FAIL(
            run->error, FS_MACHINE_FAILED,
            "%s: meshing needs the program gmsh, which is not on PATH or does not start\n"
            "Install it (apt install gmsh), or name a mesh in place of the CAD file.",
            source);
    fs_file log;
    const char *path = fs_format(run->pool, "%s/log", run->folder);
    FS_CHECK_MEMORY(run->pool, run->error);
    FS_TRY(fs_file_read(run->pool, path, (fs_location){source}, &log, run->error));
    // Open CASCADE says no more than this when it leaves out a solid or a cavity.
    if (strstr(log.bytes, "Unresolved Reference"))
        return FS_REJECT(run->error, (fs_location){source},
                         "the file is damaged: it refers to entities that it does not hold\n"
                         "Export it again.");
    if (has_result && (exit_status == 0 || run->task->tolerates_errors))
        return FS_OK;
    const char *complaint = strstr(log.bytes, "Error   : ");
    const char *remedy = run->task->remedy;
    if (!complaint)
        return FS_FAIL(run->error, FS_MACHINE_FAILED,
                       "%s: Gmsh ended with status %d and no result\n"
                       "It may have run out of memory or disk space. %s",
                       source, exit_status,
                       remedy ? remedy : "Try a larger mesh_size, or a smaller bond_within.");
    complaint += strlen("Error   : ");
    return FS_REJECT(run->error, (fs_location){source}, "Gmsh stopped: %.*s%s%s",
                     (int)FS_MIN(strcspn(complaint, "\r\n"), 500), complaint, remedy ? "\n" : "",
                     remedy ? remedy : "");
}

static fs_status run_script(const gmsh_run *run, const char *result)
{
    // GMSH_HOME keeps the options that the user has saved in Gmsh out of it.
    const int exit_status = fs_run_program(&(fs_command_line){
        .arguments = (const char *[]){"gmsh", "script.geo", "-v", "2", "-parse_and_exit", NULL},
        .folder = run->folder,
        .log = "log",
        .variable = "GMSH_HOME=./"});
    return judge_outcome(run, exit_status, fs_file_exists(result));
}

static fs_status work_in_folder(const gmsh_run *run)
{
    const fs_cad_source *source = run->task->source;
    const char *stem = fs_format(run->pool, "%s/result", run->folder),
               *result = fs_format(run->pool, "%s/result%s", run->folder, run->task->extension);
    const char *script =
        fs_format(run->pool, "%s%s%s", run->loading,
                  run->task->variables ? run->task->variables : "", run->task->script);
    FS_CHECK_MEMORY(run->pool, run->error);
    FS_TRY(write_input(run, "source", source->format->extension, source->file.bytes,
                       source->file.size));
    FS_TRY(write_input(run, "script", ".geo", script, strlen(script)));
    FS_TRY(run_script(run, result));
    return hand_over(run, stem, false);
}

static fs_status make_result(gmsh_run *run)
{
    run->folder = fs_open_cache_for_writing(run->pool);
    if (!run->folder)
        run->folder = fs_private_folder_create(run->pool, fs_temporary_folder());
    FS_CHECK_MEMORY(run->pool, run->error);
    if (!run->folder)
        return FS_FAIL(run->error, FS_MACHINE_FAILED,
                       "%s: Gmsh has no folder to work in\nSet TMPDIR to one that you can write.",
                       run->task->source->file.path);
    return work_in_folder(run);
}

fs_status fs_gmsh_run(const fs_gmsh_task *task, fs_error *error)
{
    FS_SCRATCH(scratch);
    gmsh_run run = {&scratch, task, .error = error};
    run.loading = fs_format(&scratch, LOADING, task->source->format->extension);
    FS_CHECK_MEMORY(&scratch, error);
    run.kept = fs_path_in_cache(&scratch, digest_of(&run));
    if (run.kept && hand_over(&run, run.kept, true) == FS_OK)
        return FS_OK;
    fs_interruptions_postpone(true); // until the folder is gone
    const fs_status status = make_result(&run);
    if (run.folder)
        fs_remove_tree(run.folder);
    fs_interruptions_postpone(false);
    return status;
}

bool fs_gmsh_read_numbers(const char **at, double numbers[], int count)
{
    static const char END[] = " end";
    for (int i = 0; i < count; i++) {
        *at += strspn(*at, " \r\n");
        numbers[i] = fs_text_to_double(*at);
        const size_t length = strspn(*at, "0123456789+-.e");
        if (length == 0 || !isfinite(numbers[i]))
            return false;
        *at += length;
    }
    const bool ends = strncmp(*at, END, strlen(END)) == 0;
    *at += ends ? strlen(END) : 0;
    return ends;
}
