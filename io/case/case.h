// A case file or a deck, read and checked as far as is possible without a prepared mesh.
#pragma once

#include "io/case/deck_requests.h"
#include "io/case/overrides.h"
#include "mesh/cad.h"
#include "solver/model/study_description.h"

static const double FS_DEFAULT_TOLERANCE = 1e-6;

// Starts zeroed but for the overrides, `honours_requests` and `is_outline`; call fs_case_release
// when done, after a failure too.
typedef struct {
    fs_pool pool;
    fs_overrides overrides;
    const char *path;
    int file_count;
    const char **files;    // the case file and all that it includes
    const char *mesh_path; // resolved against the folder of the file that names it
    fs_location mesh_named_at;
    fs_cad_settings cad;        // if `mesh_path` is a CAD file
    int order;                  // for fs_mesh_prepare
    fs_description description; // what all load cases share
    fs_study_description study;

    // Of a deck, which has no `mesh_path`.
    bool is_deck;
    fs_mesh mesh; // as read; whoever prepares it takes it from here
    fs_deck_requests deck_requests;
    fs_location refinement_asked_at;             // its *REFINE MESH, if it has one
    int64_t largest_node_id, largest_element_id; // that it gives; refinement numbers on from them
    bool honours_requests; // the caller writes those, so they are not listed as skipped
    bool is_outline;       // the caller needs only the files, and the cases' names and analyses
} fs_case;

// The keys at the top of a case, and NULL.
extern const char *const FS_CASE_KEYS[];

fs_status fs_case_read(const char *path, fs_case *input, fs_warnings *warnings, fs_error *error);

void fs_case_release(fs_case *input);
