// The results of a report for a spreadsheet. A failed write shows when the output is closed.
#pragma once

#include "base/platform.h"
#include "solver/results/frame/table.h"

// The columns that only some jobs have.
typedef struct {
    bool has_cylindrical, has_heat, has_tresca, has_plastic_strain;
} fs_csv_extras;

// A row for each probe, heat flow, reaction, section and joint.
void fs_write_items_csv(const fs_table *results, fs_csv_extras extras, fs_output *output);

// A row for each point of each path.
void fs_write_paths_csv(const fs_table *results, fs_csv_extras extras, fs_output *output);

// A row for each increment of each nonlinear result. If memory runs out, the pool is marked.
bool fs_has_history(const fs_table *results);
void fs_write_history_csv(fs_pool *pool, const fs_table *results, fs_output *output);
