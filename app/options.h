// The command line.
#pragma once

#include "io/case/chosen_cases.h"
#include "io/case/overrides.h"
#include "solver/analysis/equilibrium.h"
#include "view/request.h"

typedef enum {
    FS_COMMAND_SOLVE,
    FS_COMMAND_CHECK,
    FS_COMMAND_INFO,
    FS_COMMAND_CONVERT,
    FS_COMMAND_INIT,
    FS_COMMAND_VIEW,
    FS_COMMAND_MATRIX,
    FS_COMMAND_DEVICES,
    FS_COMMAND_HELP,
    FS_COMMAND_VERSION,
} fs_command;

typedef struct {
    fs_command command;
    int input_count;
    char *const *inputs;
    const char *folder; // NULL: beside each input
    bool uses_petsc;
    int petsc_argument_count; // those that follow the inputs, after --
    char *const *petsc_arguments;
    const fs_cluster *cluster; // set by the session
    fs_backend_choice backend;
    const char *device; // its number or a part of its name, or NULL
    fs_solver_choice solver;
    bool vtu, gid, csv, png, html, mtx, msh;
    bool as_calculix; // JOB.frd, JOB.dat and JOB.sta are wanted
    int threads;      // 0: OpenMP's choice
    bool quiet, json;
    const char *sweep, *table; // NULL unless given
    fs_chosen_cases cases;
    const char *sparsity; // the picture that `info` draws, or NULL
    fs_view_request view;
    bool tests_device;
    int32_t test_entries;        // 0 unless given
    fs_solver_options matrix;    // for the command of that name
    const char *near_null_space; // its file, or NULL
    const char *matrix_option;   // one of its options that was given, or NULL
    int set_count;
    fs_override sets[FS_MAX_OVERRIDES];
} fs_options;

extern const char FS_HELP[];

// The options borrow from the pool, and from the arguments, which may be put in another order.
fs_status fs_options_parse(fs_pool *pool, int count, char *arguments[], fs_options *options,
                           fs_error *error);
