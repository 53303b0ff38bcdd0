// NAME.png, NAME.html, and the index of a batch's pages.
#pragma once

#include "app/table.h"

// Of a job that is solved, as far as they are wanted.
fs_status fs_draft_picture_and_page(fs_job *job);

// Of a failed job too, so that an earlier verdict is not taken for this one.
fs_status fs_draft_page(fs_job *job, fs_error *error);

// Whole or not at all.
fs_status fs_write_index_page(const fs_batch_table *table, const char *path, fs_error *error);
