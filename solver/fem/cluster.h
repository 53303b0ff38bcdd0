// The ranks that run one job together. Each has the whole model, takes the same steps, and differs
// only in its share of the elements. A NULL cluster is one process with the built-in solver.
#pragma once

#include "base/progress.h"
#include "mesh/share.h"
#include "sparse/algebra.h"

typedef struct {
    fs_rank rank;
    size_t memory_limit; // of the rank that has least, if those on one machine share it evenly
    const char *name;    // for the report
    size_t peak_bytes;   // the most memory that any rank had held, when they last settled

    // What --solver comes to, under the engine's own options.
    fs_solver_choice (*choose)(fs_solver_choice asked, bool has_room_for_factor);

    // All ranks call the rest together. A rank that fails goes straight to `settle`, and the others
    // get its failure from their next call, and from each one after it up to their own `settle`.

    // Also fails unless the fingerprint is the same on all.
    fs_status (*agree)(fs_status own, uint32_t fingerprint, fs_error *error);
    // Ends a job, or another stretch of work.
    fs_status (*settle)(fs_status own, fs_error *error);
    // Hands over each rank's share of an operator, for the solves that follow.
    fs_status (*set_up)(const fs_operator *own, fs_solver_choice chosen, fs_progress *progress,
                        fs_error *error);

    fs_distribution distribution;
} fs_cluster;

static inline fs_rank fs_own_rank(const fs_cluster *cluster)
{
    return cluster ? cluster->rank : (fs_rank){0, 1};
}

// The leader alone prints, and writes all files but the pieces.
static inline bool fs_leads(const fs_cluster *cluster)
{
    return fs_own_rank(cluster).number == 0;
}

static inline fs_status fs_agree(const fs_cluster *cluster, fs_status own, fs_error *error)
{
    return cluster ? cluster->agree(own, 0, error) : own;
}

static inline fs_status fs_settle(const fs_cluster *cluster, fs_status own, fs_error *error)
{
    return cluster ? cluster->settle(own, error) : own;
}
