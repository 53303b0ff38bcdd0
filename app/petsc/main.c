// fesolve-petsc, which takes the place of fesolve on each rank under --engine petsc.
#include "app/petsc/krylov.h"
#include "app/petsc/ranks.h"
#include "app/session.h"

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

// PETSc itself passes over a misspelt option. It reads those of other kinds only as it ends.
static void warn_of_unused_options(FILE *err)
{
    static const char *const KINDS[] = {"ksp", "pc_", "mg_", "mat_", "vec_"};
    PetscInt count = 0;
    char **names, **values;
    PetscOptionsLeftGet(NULL, &count, &names, &values);
    for (PetscInt i = 0; i < count; i++) {
        bool is_for_solver = false;
        for (size_t k = 0; k < sizeof KINDS / sizeof *KINDS; k++)
            is_for_solver |= strstr(names[i], KINDS[k]) != NULL;
        if (is_for_solver)
            fprintf(err, "warning: PETSc had no use for the option -%s\n",
                    fs_printable(names[i]).text);
    }
    PetscOptionsLeftRestore(NULL, &count, &names, &values);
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
    if (status == FS_OK && session.options.command == FS_COMMAND_SOLVE)
        warn_of_unused_options(session.err);
    fs_krylov_end();
    status = fs_ranks_end(status);
    fflush(NULL);
    _Exit((int)status);
}
