#include "app/convert.h"

#include "app/display.h"
#include "app/ownership.h"
#include "base/printable.h"
#include "mesh/cad.h"
#include "mesh/label.h"
#include "mesh/write/export.h"

#include <string.h>

#define ENDINGS "End the new name in .msh for Gmsh, .gid.msh or .post.msh for GiD, or .vtu."

typedef struct {
    const char *ending, *name;
    fs_export_writer *write;
    fs_id_range ids; // that it can hold
} format;

static const format FORMATS[] = {
    {".post.msh", "GiD", fs_export_gid, {1, INT32_MAX}},
    {".gid.msh", "GiD", fs_export_gid, {1, INT32_MAX}},
    {".msh", "Gmsh 4.1", fs_export_gmsh, {1, FS_MAX_ID}},
    {".vtu", "VTU", fs_export_vtu, {0, FS_MAX_ID}},
};

typedef struct {
    fs_pool pool;
    const char *input, *output;
    const format *format;
    fs_mesh mesh;
    fs_export export;
    fs_warnings warnings;
} conversion;

static fs_status choose_format(conversion *job, fs_error *error)
{
    const size_t length = strlen(job->output);
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        const size_t ending = strlen(FORMATS[i].ending);
        job->format = &FORMATS[i];
        if (length >= ending && strcasecmp(job->output + length - ending, FORMATS[i].ending) == 0)
            return FS_OK;
    }
    return FS_REJECT(error, (fs_location){job->output},
                     "the name does not tell a format that is written\n" ENDINGS);
}

static fs_status name_output(conversion *job, const char *folder, fs_error *error)
{
    if (folder && *job->output != '/') {
        FS_TRY(fs_folder_create(folder, error));
        job->output = fs_format(&job->pool, "%s/%s", folder, job->output);
        FS_CHECK_MEMORY(&job->pool, error);
    }
    const char *input = fs_file_identity(&job->pool, job->input);
    const char *output = fs_file_identity(&job->pool, job->output);
    FS_CHECK_MEMORY(&job->pool, error);
    if (strcmp(input, output) == 0 || fs_is_folder(job->output))
        return FS_REJECT(error, (fs_location){job->output},
                         "this is %s\nGive the new file another name.",
                         fs_is_folder(job->output) ? "a folder" : "the mesh to convert");
    return FS_OK;
}

// Then nothing is lost with the old file. Conversions of release 0.1 lack the closing mark.
static bool begins_with_file(const char *path, const char *old_path)
{
    FS_SCRATCH(scratch);
    fs_file file, old;
    fs_error unreadable;
    const size_t size = fs_file_size(path), old_size = fs_file_size(old_path);
    return old_size > 0 && old_size < size &&
           fs_file_read(&scratch, path, (fs_location){0}, &file, &unreadable) == FS_OK &&
           fs_file_read(&scratch, old_path, (fs_location){0}, &old, &unreadable) == FS_OK &&
           old.size < file.size && memcmp(file.bytes, old.bytes, old.size) == 0;
}

static fs_status write_draft(conversion *job, const char *draft, fs_error *error)
{
    fs_output file = fs_output_create(draft);
    fs_error closing;
    const fs_status written = job->format->write(&job->export, &file, &job->warnings, error);
    const fs_status closed = fs_output_close(&file, job->output, written ? &closing : error);
    FS_TRY(written);
    FS_TRY(closed);
    if (!begins_with_file(draft, job->output))
        FS_TRY(fs_check_owner(job->output, (fs_writer){FS_COMMAND_FILE}, error));
    return fs_file_replace(job->output, draft, error);
}

// The file gets its name only once it is whole.
static fs_status publish(conversion *job, fs_error *error)
{
    enum { DRAFT, LOCK, HIDDEN_COUNT };
    const char *slash = strrchr(job->output, '/'), *name = slash ? slash + 1 : job->output;
    const int folder = (int)(name - job->output);
    const char *const hidden[] = {
        fs_format(&job->pool, "%.*s.%s.draft", folder, job->output, name),
        fs_format(&job->pool, "%.*s.%s.fesolve-running", folder, job->output, name)};
    FS_CHECK_MEMORY(&job->pool, error);
    fs_lock lock = {0};
    fs_interruptions_postpone(true);
    fs_status status = fs_lock_take(&lock, hidden[LOCK], job->output, error);
    if (status == FS_OK) {
        fs_remove_on_interruption(hidden, HIDDEN_COUNT);
        fs_interruptions_postpone(false);
        remove(hidden[DRAFT]);
        status = write_draft(job, hidden[DRAFT], error);
        fs_interruptions_postpone(true);
        remove(hidden[DRAFT]);
        fs_remove_on_interruption(NULL, 0);
        fs_lock_release(&lock);
    }
    fs_interruptions_postpone(false);
    return status;
}

static fs_status convert(conversion *job, const fs_options *options, fs_error *error)
{
    if (!options->vtu || options->gid || options->csv || options->msh)
        return FS_REJECT(error, (fs_location){"fesolve"}, "convert takes no --format\n" ENDINGS);
    FS_TRY(choose_format(job, error));
    FS_TRY(name_output(job, options->folder, error));
    FS_TRY(
        fs_cad_format_of(job->input)
            ? fs_cad_preview(job->input, &(fs_cad_settings){0}, &job->mesh, &job->warnings, error)
            : fs_mesh_read(job->input, (fs_location){0}, &job->mesh, &job->warnings, error));
    FS_TRY(fs_export_mesh(&job->mesh, job->format->ids, &job->export, &job->warnings, error));
    return publish(job, error);
}

static void announce(const conversion *job, FILE *out)
{
    const fs_mesh *mesh = &job->mesh;
    fprintf(out, "Wrote %s (%s): %s", fs_printable(job->output).text, job->format->name,
            fs_count_label(mesh->element_count, "element").text);
    if (mesh->block_count == 1)
        fprintf(out, " of %d nodes", mesh->blocks[0].type->node_count);
    fprintf(out, ", %s\n", fs_count_label(mesh->node_count, "node").text);
}

fs_status fs_convert(const fs_options *options, FILE *out, FILE *err, fs_error *error)
{
    conversion job = {.input = options->inputs[0], .output = options->inputs[1]};
    const fs_status status = convert(&job, options, error);
    fs_display_warnings(&(fs_display){out, err}, &job.warnings);
    if (status == FS_OK && !options->quiet)
        announce(&job, out);
    fs_pool_release(&job.export.mesh.pool);
    fs_pool_release(&job.mesh.pool);
    fs_pool_release(&job.warnings.pool);
    fs_pool_release(&job.pool);
    return status;
}
