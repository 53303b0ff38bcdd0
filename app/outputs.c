#include "app/outputs.h"

#include "app/piece_files.h"
#include "io/case/deck.h"

#include <string.h>

enum { LOCK = FS_OUTPUT_COUNT };

static const char *const SUFFIXES[FS_OUTPUT_COUNT] = {
    ".vtu",       ".post.msh",  ".post.res",
    ".pieces",    ".pvtu",      ".post.lst",
    ".csv",       ".paths.csv", ".history.csv",
    ".pvd",       ".frd",       ".dat",
    ".sta",       ".png",       ".html",
    ".K.mtx",     ".f.mtx",     ".nodes.mtx",
    ".rigid.mtx", ".final.msh", ".bad-elements.vtu",
    ".json"};

const char *fs_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *fs_output_folder(fs_pool *pool, const char *input, const fs_options *options)
{
    if (!options->folder)
        return fs_format(pool, "%.*s", (int)(fs_file_name(input) - input), input);
    return fs_format(pool, "%s%s", options->folder, *fs_file_name(options->folder) ? "/" : "");
}

fs_status fs_outputs_name(fs_pool *pool, const fs_task *task, const fs_options *options,
                          fs_outputs *outputs, fs_error *error)
{
    const char *input = task->path, *name = fs_file_name(input), *extension = strrchr(name, '.');
    if (!extension || (strcasecmp(extension, ".cfg") != 0 && !fs_find_deck_reader(input)))
        return FS_REJECT(
            error, (fs_location){input},
            "the name of a case file ends in .cfg, and that of a deck in .inp, .bdf, .nas or .dat\n"
            "To solve a mesh, write a case file for it with fesolve init; to look at "
            "one, use fesolve info.");
    const char *folder = fs_output_folder(pool, input, options);
    name = fs_format(pool, "%.*s%s%s", (int)(extension - name), name, task->variant ? "." : "",
                     task->variant ? task->variant->file_name : "");
    FS_CHECK_MEMORY(pool, error);

    *outputs = (fs_outputs){.wanted = {[FS_OUTPUT_BAD_ELEMENTS] = fs_leads(options->cluster), true},
                            .cluster = options->cluster};
    outputs->wanted[fs_grid_output(outputs)] = options->vtu;
    outputs->wanted[FS_OUTPUT_GID_MESH] = outputs->wanted[FS_OUTPUT_GID_RESULTS] = options->gid;
    outputs->wanted[FS_OUTPUT_GID_LIST] =
        options->gid && options->cluster && fs_leads(options->cluster);
    outputs->wanted[FS_OUTPUT_CSV] = outputs->wanted[FS_OUTPUT_PATHS_CSV] = options->csv;
    outputs->wanted[FS_OUTPUT_HISTORY_CSV] = options->csv;
    for (int kind = FS_OUTPUT_FRD; kind <= FS_OUTPUT_STA; kind++)
        outputs->wanted[kind] = options->as_calculix;
    outputs->wanted[FS_OUTPUT_PICTURE] = options->png;
    outputs->wanted[FS_OUTPUT_PAGE] = options->html;
    outputs->wanted[FS_OUTPUT_MESH] = options->msh && fs_leads(options->cluster);
    for (int kind = FS_OUTPUT_MATRIX; kind <= FS_OUTPUT_RIGID_MOTIONS; kind++)
        outputs->wanted[kind] = options->mtx;
    for (int kind = 0; kind < FS_OUTPUT_COUNT; kind++) {
        outputs->paths[kind] = fs_format(pool, "%s%s%s", folder, name, SUFFIXES[kind]);
        outputs->hidden[kind] = fs_format(pool, "%s.%s.draft-%d", folder, name, kind);
    }
    outputs->writer = (fs_writer){FS_JOB_FILE, input, outputs->paths[FS_OUTPUT_REPORT]};
    // No name is longer than the lock's, so one that is too long shows before the solve.
    outputs->hidden[LOCK] = fs_format(pool, "%s.%s.fesolve-running", folder, name);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

int fs_outputs_stem_length(const fs_outputs *outputs)
{
    return (int)(strlen(outputs->paths[FS_OUTPUT_VTU]) - strlen(SUFFIXES[FS_OUTPUT_VTU]));
}

fs_status fs_outputs_claim(fs_outputs *outputs, fs_error *error)
{
    fs_interruptions_postpone(true);
    const fs_status status = fs_lock_take(&outputs->lock, outputs->hidden[LOCK],
                                          outputs->paths[FS_OUTPUT_REPORT], error);
    if (status == FS_OK) {
        fs_remove_on_interruption(outputs->hidden, FS_HIDDEN_FILE_COUNT);
        fs_outputs_discard_drafts(outputs);
    } else {
        fs_error_append(error, " Results go where -o says.");
    }
    fs_interruptions_postpone(false);
    return status;
}

void fs_outputs_release(fs_outputs *outputs)
{
    if (!outputs->lock.path)
        return;
    fs_interruptions_postpone(true);
    fs_outputs_discard_drafts(outputs);
    fs_remove_on_interruption(NULL, 0);
    fs_lock_release(&outputs->lock);
    fs_interruptions_postpone(false);
}

static bool is_piece(const fs_outputs *outputs, fs_output_kind kind)
{
    return outputs->cluster && kind < FS_OUTPUT_PIECES;
}

fs_output fs_outputs_begin_draft(const fs_outputs *outputs, fs_output_kind kind)
{
    if (is_piece(outputs, kind))
        return fs_begin_piece(outputs, SUFFIXES[kind]);
    return fs_output_create(outputs->hidden[kind]);
}

fs_status fs_outputs_end_draft(fs_outputs *outputs, fs_output_kind kind, fs_output *draft,
                               fs_error *error)
{
    if (is_piece(outputs, kind))
        return fs_end_piece(outputs, SUFFIXES[kind], draft, error);
    FS_TRY(fs_output_close(draft, outputs->paths[kind], error));
    outputs->drafted[kind] = true;
    return FS_OK;
}

fs_text fs_case_draft_path(const fs_outputs *outputs, int number)
{
    fs_text path;
    snprintf(path.text, sizeof path.text, "%s-%d", outputs->hidden[FS_OUTPUT_VTU], number);
    return path;
}

fs_output fs_outputs_begin_case_draft(fs_outputs *outputs, int index)
{
    fs_case_files *cases = &outputs->cases;
    fs_interruptions_postpone(true);
    fs_remove_on_interruption(cases->hidden, cases->count + FS_HIDDEN_FILE_COUNT);
    fs_interruptions_postpone(false);
    cases->is_new = cases->is_begun[index] = true;
    cases->targets[cases->begun] = cases->paths[index];
    return fs_output_create(cases->hidden[cases->begun++]);
}

static void discard_case_drafts(fs_outputs *outputs)
{
    int count = 0;
    while (fs_file_exists(fs_case_draft_path(outputs, count).text))
        count++;
    while (count > 0)
        remove(fs_case_draft_path(outputs, --count).text);
    outputs->cases.is_new &= outputs->cases.begun == 0;
    outputs->cases.begun = 0;
    for (int i = 0; !outputs->cases.is_new && outputs->cases.is_begun && i < outputs->cases.count;
         i++)
        outputs->cases.is_begun[i] = false;
}

void fs_outputs_discard_drafts(fs_outputs *outputs)
{
    discard_case_drafts(outputs);
    fs_remove_tree(outputs->hidden[FS_OUTPUT_PIECES]);
    for (int kind = 0; kind < FS_OUTPUT_COUNT; kind++) {
        remove(outputs->hidden[kind]);
        outputs->drafted[kind] = false;
    }
}

static fs_status check_owners(const fs_outputs *outputs, fs_error *error)
{
    for (int i = 0; i < outputs->cases.begun; i++)
        FS_TRY(fs_check_owner(outputs->cases.targets[i], outputs->writer, error));
    for (int kind = 0; kind < FS_OUTPUT_COUNT; kind++)
        if (outputs->drafted[kind] && kind != FS_OUTPUT_PIECES)
            FS_TRY(fs_check_owner(outputs->paths[kind], outputs->writer, error));
    return FS_OK;
}

fs_status fs_outputs_publish(fs_outputs *outputs, fs_error *error)
{
    FS_TRY(check_owners(outputs, error));
    fs_interruptions_postpone(true);
    fs_status status =
        outputs->drafted[FS_OUTPUT_PIECES] ? fs_publish_pieces(outputs, error) : FS_OK;
    for (fs_case_files *cases = &outputs->cases; cases->begun > 0 && status == FS_OK;) {
        const int last = cases->begun - 1;
        status = fs_file_replace(cases->targets[last], cases->hidden[last], error);
        cases->begun -= status == FS_OK;
    }
    for (int kind = 0; kind < FS_OUTPUT_COUNT && status == FS_OK; kind++) {
        if (outputs->drafted[kind] && kind != FS_OUTPUT_PIECES)
            status = fs_file_replace(outputs->paths[kind], outputs->hidden[kind], error);
        outputs->published[kind] |= outputs->drafted[kind] && status == FS_OK;
        outputs->drafted[kind] = false;
    }
    fs_interruptions_postpone(false);
    return status;
}

bool fs_output_is_new(const fs_outputs *outputs, fs_output_kind kind)
{
    return outputs->drafted[kind] || outputs->published[kind];
}

bool fs_output_is_stale(const fs_outputs *outputs, fs_output_kind kind)
{
    if (kind >= FS_OUTPUT_FRD && kind <= FS_OUTPUT_STA)
        return false; // fesolve-ccx has removed its own, so they are another program's
    const char *path = outputs->paths[kind];
    return !fs_output_is_new(outputs, kind) && fs_file_exists(path) &&
           (kind == FS_OUTPUT_PIECES ? fs_is_folder(path) : fs_may_replace(path, outputs->writer));
}

void fs_outputs_remove(const fs_outputs *outputs, fs_output_kind kind)
{
    if (!fs_is_folder(outputs->paths[kind]) &&
        fs_may_replace(outputs->paths[kind], outputs->writer))
        remove(outputs->paths[kind]);
}
