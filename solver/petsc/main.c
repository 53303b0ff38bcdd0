// fesolve-petsc, which takes the place of fesolve on each rank under --engine petsc.
#include "solver/petsc/krylov.h"
#include "solver/petsc/ranks.h"
#include "solver/program/session.h"

#include <stdlib.h>

static fs_status begin_cluster(int count, char *arguments[], fs_cluster *cluster, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_options options;
    fs_options_parse(&scratch, count, arguments, &options, error); // the session tells of a fault
    // PETSc takes the first argument for the program, and passes over the inputs.
    const int own = options.petsc_argument_count;
    return fs_ranks_begin(own + 1, arguments + (own > 0 ? count - own - 1 : 0), cluster, error);
}

int main(int count, char *arguments[])
{
    fs_cluster cluster;
    fs_error error;
    fs_status status = begin_cluster(count, arguments, &cluster, &error);
    FILE *nowhere = fs_leads(&cluster) ? NULL : fopen("/dev/null", "w");
    fs_session session = {nowhere ? nowhere : stdout, nowhere ? nowhere : stderr, &cluster};
    fs_signals_prepare();
    fs_krylov_begin(&cluster);
    if (status == FS_OK)
        status = fs_session_run(&session, count, arguments);
    else
        fs_display_error(&(fs_display){session.out, session.err}, &error);
    fs_krylov_end();
    status = fs_ranks_end(status);
    fflush(NULL);
    _Exit((int)status);
}
