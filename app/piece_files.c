#include "app/piece_files.h"

#include "app/case_files.h"
#include "mesh/write/piece.h"

#include <string.h>

static fs_text piece_path(const char *folder, int rank, const char *ending)
{
    fs_text path;
    snprintf(path.text, sizeof path.text, "%.*s/%d%.*s", FS_MESSAGE_SIZE, folder, rank,
             FS_MESSAGE_SIZE / 2, ending);
    return path;
}

static const char *ending_of(const fs_outputs *outputs, const char *path)
{
    return path + fs_outputs_stem_length(outputs);
}

static fs_piece_names names_of(const fs_outputs *outputs, const char *ending)
{
    return (fs_piece_names){fs_file_name(outputs->paths[FS_OUTPUT_PIECES]), ending,
                            outputs->cluster->rank.count};
}

static bool has_name_of_piece(const char *path)
{
    const char *name = fs_file_name(path), *rest = name + strspn(name, "0123456789"),
               *extension = strrchr(rest, '.');
    return rest > name && *rest == '.' &&
           (strcmp(extension, ".vtu") == 0 || strcmp(rest, ".post.msh") == 0 ||
            strcmp(rest, ".post.res") == 0);
}

static fs_status check_earlier_pieces(const char *folder, const char *mesh_path, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *start = fs_format(&scratch, "%s/", folder),
               *mesh = fs_file_identity(&scratch, mesh_path), **paths;
    int count;
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_find_files(&scratch, start, "", &paths, &count, error));
    for (int i = 0; i < count; i++) {
        const char *identity = fs_file_identity(&scratch, paths[i]);
        FS_CHECK_MEMORY(&scratch, error);
        if (has_name_of_piece(paths[i]) && (fs_is_folder(paths[i]) || strcmp(identity, mesh) == 0 ||
                                            !fs_may_replace(paths[i], (fs_writer){FS_JOB_FILE})))
            return FS_REJECT(error, (fs_location){paths[i]},
                             "a piece of the results could replace this\n"
                             "Move it, or send the results elsewhere with -o.");
    }
    return FS_OK;
}

fs_status fs_check_piece_names(const fs_outputs *outputs, const char *mesh_path, fs_error *error)
{
    const char *folder = outputs->paths[FS_OUTPUT_PIECES];
    if (fs_file_exists(folder) && !fs_is_folder(folder))
        return FS_REJECT(error, (fs_location){folder},
                         "a file stands where the folder of the pieces is due\n"
                         "Rename it, or send the results elsewhere with -o.");
    FS_TRY(check_earlier_pieces(folder, mesh_path, error));
    if (strcmp(fs_printable(fs_file_name(folder)).text, fs_file_name(folder)) != 0)
        return FS_REJECT(error, (fs_location){folder},
                         "a list of pieces cannot hold a name with control characters, or one that "
                         "is not UTF-8\nRename the input.");
    return FS_OK;
}

fs_output fs_begin_piece(const fs_outputs *outputs, const char *ending)
{
    return fs_output_create(
        piece_path(outputs->hidden[FS_OUTPUT_PIECES], outputs->cluster->rank.number, ending).text);
}

fs_status fs_end_piece(const fs_outputs *outputs, const char *ending, fs_output *file,
                       fs_error *error)
{
    const fs_text path =
        piece_path(outputs->paths[FS_OUTPUT_PIECES], outputs->cluster->rank.number, ending);
    return fs_output_close(file, path.text, error);
}

static fs_status draft_for_paraview(fs_outputs *outputs, int index, const fs_grid *piece,
                                    fs_error *error)
{
    const bool is_case = fs_has_case_file(&outputs->cases, index);
    if (!is_case && !outputs->wanted[FS_OUTPUT_PVTU])
        return FS_OK;
    const char *path = is_case ? outputs->cases.paths[index] : outputs->paths[FS_OUTPUT_PVTU],
               *label = ending_of(outputs, path);
    fs_text ending;
    snprintf(ending.text, sizeof ending.text, "%.*svtu", (int)(strlen(label) - strlen("pvtu")),
             label);
    fs_output file = fs_begin_piece(outputs, ending.text);
    const fs_status filled = fs_write_vtu(piece, &file, error);
    FS_TRY(fs_end_piece(outputs, ending.text, &file, error));
    FS_TRY(filled);
    if (!fs_leads(outputs->cluster))
        return FS_OK;
    fs_output list = is_case ? fs_outputs_begin_case_draft(outputs, index)
                             : fs_outputs_begin_draft(outputs, FS_OUTPUT_PVTU);
    const fs_status written = fs_write_pvtu(piece, names_of(outputs, ending.text), &list, error);
    FS_TRY(is_case ? fs_output_close(&list, path, error)
                   : fs_outputs_end_draft(outputs, FS_OUTPUT_PVTU, &list, error));
    return written;
}

fs_status fs_draft_piece(fs_pool *pool, fs_outputs *outputs, int index, const fs_grid *whole,
                         fs_grid *piece, fs_error *error)
{
    FS_TRY(fs_cut_piece(pool, whole, outputs->cluster->rank, piece, error));
    FS_TRY(fs_folder_create(outputs->hidden[FS_OUTPUT_PIECES], error));
    outputs->drafted[FS_OUTPUT_PIECES] = true;
    return draft_for_paraview(outputs, index, piece, error);
}

fs_status fs_draft_gid_list(fs_outputs *outputs, fs_error *error)
{
    const char *ending = ending_of(outputs, outputs->paths[FS_OUTPUT_GID_RESULTS]);
    fs_output list = fs_outputs_begin_draft(outputs, FS_OUTPUT_GID_LIST);
    const fs_status written = fs_write_gid_list(names_of(outputs, ending), &list, error);
    FS_TRY(fs_outputs_end_draft(outputs, FS_OUTPUT_GID_LIST, &list, error));
    return written;
}

// Else a failure on the way could leave them listing pieces of two runs.
static void remove_earlier_lists(const fs_outputs *outputs)
{
    for (int i = 0; i < outputs->cases.begun; i++)
        remove(outputs->cases.targets[i]);
    for (int kind = FS_OUTPUT_PVTU; kind <= FS_OUTPUT_GID_LIST; kind++)
        if (outputs->drafted[kind])
            remove(outputs->paths[kind]);
}

// Pieces of further ranks go, which an earlier run had. All other files in the folder stay.
static fs_status replace_pieces(const fs_outputs *outputs, const char *ending, fs_error *error)
{
    const char *folder = outputs->paths[FS_OUTPUT_PIECES];
    int rank = 0;
    for (; rank < outputs->cluster->rank.count; rank++)
        FS_TRY(fs_file_replace(piece_path(folder, rank, ending).text,
                               piece_path(outputs->hidden[FS_OUTPUT_PIECES], rank, ending).text,
                               error));
    while (remove(piece_path(folder, rank, ending).text) == 0)
        rank++;
    return FS_OK;
}

fs_status fs_publish_pieces(const fs_outputs *outputs, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *drafts = outputs->hidden[FS_OUTPUT_PIECES], **own;
    int count;
    FS_TRY(fs_find_files(&scratch, piece_path(drafts, 0, ".").text, "", &own, &count, error));
    for (int rank = 1; count > 0 && rank < outputs->cluster->rank.count; rank++)
        if (!fs_file_exists(piece_path(drafts, rank, fs_file_name(own[0]) + 1).text))
            return FS_FAIL(error, FS_MACHINE_FAILED,
                           "%s: rank 0 cannot see what rank %d wrote\n"
                           "Send the results to a folder that all machines share, with -o.",
                           outputs->paths[FS_OUTPUT_PIECES], rank);
    FS_TRY(fs_folder_create(outputs->paths[FS_OUTPUT_PIECES], error));
    remove_earlier_lists(outputs);
    for (int i = 0; i < count; i++)
        FS_TRY(replace_pieces(outputs, fs_file_name(own[i]) + 1, error));
    return FS_OK;
}
