// --format mtx: the first static case's constrained stiffness, and the loads of all that share it.
#pragma once

#include "app/job.h"
#include "solver/analysis/elastic_operator.h"

// Starts zeroed but for the job.
typedef struct {
    fs_job *job;
    fs_pool pool;
    fs_step first; // to tell which cases share its matrix
    double constraint_stiffness;
    int count;
    double **loads;
    const char *names; // of their cases, as comments
} fs_matrix_files;

// Of a case that was just solved with this operator.
fs_status fs_draft_matrix_case(fs_matrix_files *files, const fs_elastic_operator *a, int index);

// Passes on the job's status, or a failure of its own.
fs_status fs_end_matrix_files(fs_matrix_files *files, fs_status status);
