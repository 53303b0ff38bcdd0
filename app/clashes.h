// Outputs that would replace an input, each other, or a file that is not theirs.
#pragma once

#include "app/batch.h"
#include "app/mesh_supply.h"

typedef struct {
    const char *message; // NULL if the job may write all its files
    bool forbids_report;
} fs_clash;

// One for each job, and a last one for the table. It looks at every case, with its includes and
// mesh, and through links.
fs_status fs_find_clashes(fs_pool *pool, const fs_options *options, const fs_batch *batch,
                          fs_mesh_supply *supply, fs_clash **clashes, fs_error *error);
