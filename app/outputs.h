// The files that a job leaves. Each is written as a draft under a hidden name, and all drafts take
// their real names together, so that results appear whole or not at all.
#pragma once

#include "app/batch.h"
#include "app/ownership.h"
#include "base/platform.h"
#include "base/printable.h"

// In the order in which they appear: the report vouches for those before it.
typedef enum {
    FS_OUTPUT_VTU,
    FS_OUTPUT_GID_MESH,
    FS_OUTPUT_GID_RESULTS,
    FS_OUTPUT_PIECES, // a folder, in which a cluster's ranks write their shares of those three
    FS_OUTPUT_PVTU,
    FS_OUTPUT_GID_LIST,
    FS_OUTPUT_CSV,
    FS_OUTPUT_PATHS_CSV,
    FS_OUTPUT_HISTORY_CSV,
    FS_OUTPUT_COLLECTION,
    FS_OUTPUT_FRD,
    FS_OUTPUT_DAT,
    FS_OUTPUT_STA,
    FS_OUTPUT_PICTURE,
    FS_OUTPUT_PAGE,
    FS_OUTPUT_MATRIX,
    FS_OUTPUT_LOADS,
    FS_OUTPUT_NODES,
    FS_OUTPUT_RIGID_MOTIONS,
    FS_OUTPUT_MESH,
    FS_OUTPUT_BAD_ELEMENTS,
    FS_OUTPUT_REPORT,
    FS_OUTPUT_COUNT
} fs_output_kind;

enum { FS_HIDDEN_FILE_COUNT = FS_OUTPUT_COUNT + 1 };

// The files of a job with several results, which case_files.h names. Drafts are numbered as they
// are begun and go in the opposite order, so those that a killed run leaves can be counted off.
typedef struct {
    int count, begun;
    const char **paths;   // of the results, the envelopes and the modes; NULL where none is due
    bool *is_begun;       // for each path
    double *times;        // for each path of a mode: its step in ParaView
    const char **hidden;  // the drafts, then the job's other hidden files
    const char **targets; // the path of each draft that is begun
    bool is_new;          // drafted or published
    int earlier_count;
    const char **earlier; // the paths of such files from before this run
} fs_case_files;

typedef struct {
    const char *paths[FS_OUTPUT_COUNT];
    const char *hidden[FS_HIDDEN_FILE_COUNT]; // the drafts, then the lock
    bool wanted[FS_OUTPUT_COUNT];
    bool drafted[FS_OUTPUT_COUNT];
    bool published[FS_OUTPUT_COUNT];
    fs_writer writer;
    fs_case_files cases;
    fs_lock lock;
    const fs_cluster *cluster; // or NULL
} fs_outputs;

// What ParaView opens for a single result.
static inline fs_output_kind fs_grid_output(const fs_outputs *outputs)
{
    return outputs->cluster ? FS_OUTPUT_PVTU : FS_OUTPUT_VTU;
}

// Whether any file for ParaView or GiD is due.
static inline bool fs_wants_fields(const fs_outputs *outputs)
{
    return outputs->wanted[fs_grid_output(outputs)] || outputs->cases.count > 0 ||
           outputs->wanted[FS_OUTPUT_GID_RESULTS];
}

// "folder/NAME" is this long.
int fs_outputs_stem_length(const fs_outputs *outputs);

// What follows the last slash.
const char *fs_file_name(const char *path);

// Empty, or with a slash at its end. NULL if memory runs out.
const char *fs_output_folder(fs_pool *pool, const char *input, const fs_options *options);

// Refuses an input that is not NAME.cfg. Touches no file.
fs_status fs_outputs_name(fs_pool *pool, const fs_task *task, const fs_options *options,
                          fs_outputs *outputs, fs_error *error);

// Keeps other runs off these files until fs_outputs_release, and clears what a killed one left.
fs_status fs_outputs_claim(fs_outputs *outputs, fs_error *error);
void fs_outputs_release(fs_outputs *outputs);

// On a cluster, GiD's mesh and results are this rank's pieces.
fs_output fs_outputs_begin_draft(const fs_outputs *outputs, fs_output_kind kind);
fs_status fs_outputs_end_draft(fs_outputs *outputs, fs_output_kind kind, fs_output *draft,
                               fs_error *error);
fs_text fs_case_draft_path(const fs_outputs *outputs, int number);
fs_output fs_outputs_begin_case_draft(fs_outputs *outputs, int index);
void fs_outputs_discard_drafts(fs_outputs *outputs);

// Refuses, before any file is replaced, if somebody else's has appeared in the place of one.
fs_status fs_outputs_publish(fs_outputs *outputs, fs_error *error);

// Whether this run writes the file, or an earlier run left it.
bool fs_output_is_new(const fs_outputs *outputs, fs_output_kind kind);
bool fs_output_is_stale(const fs_outputs *outputs, fs_output_kind kind);

// Unless the file is somebody else's.
void fs_outputs_remove(const fs_outputs *outputs, fs_output_kind kind);
