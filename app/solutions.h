// A job's load cases and combinations, each from its solve to its files.
#pragma once

#include "app/job.h"

// Leaves drafts of the result files, and in the job's solutions all but the fields.
fs_status fs_job_find_solutions(fs_job *job);

typedef struct {
    double value;
    const char *result; // the name of the one that governs, owned by the job; NULL if none does
    fs_index node;
} fs_extreme;

// Over the results that are covered, or with NULL over all. The job must have its results.
fs_extreme fs_job_extreme(const fs_job *job, fs_quantity quantity, const bool covers[]);

// A job in one row of a table.
typedef struct {
    // Over all results.
    fs_extreme max_displacement, max_von_mises, min_safety_factor, max_temperature;
    fs_extreme min_frequency, min_buckling_factor;
} fs_job_digest;

// The job must have its results.
fs_job_digest fs_job_digest_of(const fs_job *job);
