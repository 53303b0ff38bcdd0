// One input on its way from file to results.
#pragma once

#include "app/display.h"
#include "app/kept_passes.h"
#include "app/mesh_supply.h"
#include "app/outputs.h"
#include "io/case/case.h"
#include "io/refined_deck/transfer.h"
#include "io/report/mesh_tables.h"
#include "solver/analysis/refinement/passes.h"
#include "solver/analysis/run/run.h"
#include "solver/model/doubts.h"
#include "view/page/gallery.h"
#include "view/sparsity.h"

// How far a job has come; each stage says which of its parts can be read.
typedef enum { FS_JOB_BEGUN, FS_JOB_HAS_MESH, FS_JOB_HAS_MODEL, FS_JOB_HAS_RESULTS } fs_job_stage;

typedef struct {
    const fs_task *task;
    const fs_options *options;
    fs_device *device;
    fs_mesh_supply *meshes;
    fs_display display;
    fs_progress progress;
    double began;

    fs_status status;
    fs_error error;
    fs_warnings warnings;

    fs_job_stage stage;
    fs_pool pool;
    fs_outputs outputs;
    fs_case input;
    fs_mesh mesh;
    fs_mesh first_mesh; // if the mesh is refined
    fs_passes passes;
    fs_deck_transfer deck_transfer;
    fs_kept_passes kept_passes;
    fs_warnings_mark before_passes;
    fs_quality quality;
    double volume;
    int material_number_count;
    fs_material_count *material_numbers; // ascending; only fs_job_inspect_mesh counts them
    fs_features features; // for info and init, of a valid mesh; else without `groups`
    fs_study_run run;
    fs_gallery gallery;
    fs_numbering_cost numberings[FS_NUMBERINGS]; // for --sparsity
} fs_job;

// The job starts zeroed but for its task, options, back end, meshes and display. Each of these
// leaves its message in the job's error.
fs_status fs_job_inspect_mesh(fs_job *job);
// Reads and prepares the inputs, and touches neither outputs nor back end.
fs_status fs_job_check_case(fs_job *job);
// Follows fs_job_check_case, which returned `checked`. Leaves drafts of the result files, or of the
// file that shows invalid elements.
fs_status fs_job_solve(fs_job *job, fs_status checked);

// It has results to write, although some may end short of their loads.
static inline bool fs_job_is_solved(const fs_job *job)
{
    return job->stage == FS_JOB_HAS_RESULTS &&
           (job->status == FS_OK || job->status == FS_LIMIT_EXCEEDED ||
            (job->status == FS_NO_ANSWER && job->run.checks.lacks_answers));
}

// Of any one rank.
static inline size_t fs_job_peak_memory(const fs_job *job)
{
    const size_t own = fs_peak_memory();
    return job->options->cluster ? FS_MAX(own, job->options->cluster->peak_bytes) : own;
}

void fs_job_release(fs_job *job);
