#include "app/calculix_command.h"

#include <string.h>

// FreeCAD takes the first number for the version.
static const char BANNER[] = "CalculiX Version 2.21 compatible (fesolve)\n";
static const char USAGE[] = "Usage: fesolve-ccx [-i] JOB [fesolve's options]\n"
                            "Solves JOB.inp, and writes JOB.frd, JOB.dat and JOB.sta.\n";

// The user of a front end may not remember which solver it runs.
static const char AFTER_FAILURE[] =
    "\n This is fesolve, standing in for CalculiX. It solves static models of solid\n"
    " elements. For any other, set the solver's path back to ccx.\n";

bool fs_is_called_as_calculix(const char *program)
{
    return strstr(fs_file_name(program), "ccx") != NULL;
}

static bool is_one_of(const char *argument, const char *first, const char *second)
{
    return strcmp(argument, first) == 0 || strcmp(argument, second) == 0;
}

// The job's deck, from a name that may have its extension already, or start like an option.
static char *deck_of(fs_pool *pool, const char *job)
{
    const char *extension = strrchr(job, '.');
    const bool is_whole = extension && strcasecmp(extension, ".inp") == 0;
    return fs_format(pool, "%s%s%s", *job == '-' ? "./" : "", job, is_whole ? "" : ".inp");
}

static fs_status solve(fs_session *session, int count, char *job_and_options[])
{
    enum { ADDED = 3 };
    char **arguments = FS_NEW(&session->pool, char *, ADDED + count + 1);
    char *deck = deck_of(&session->pool, job_and_options[0]);
    if (fs_pool_failed(&session->pool)) {
        fprintf(session->out, "%sout of memory\n", FS_CALCULIX_ERROR_MARK);
        return FS_MACHINE_FAILED;
    }
    memcpy(arguments, (char *[]){"fesolve", "--format", "none", deck},
           (ADDED + 1) * sizeof *arguments);
    memcpy(arguments + ADDED + 1, job_and_options + 1, (size_t)(count - 1) * sizeof *arguments);
    return fs_session_run(session, ADDED + count, arguments);
}

fs_status fs_run_as_calculix(fs_session *session, int count, char *arguments[])
{
    // Front ends take anything on standard error for a failure, a driver's remark too.
    fs_merge_standard_streams();
    session->err = session->out;
    session->as_calculix = true;
    fputs(BANNER, session->out);

    fs_status status = FS_OK;
    const int job = count > 1 && is_one_of(arguments[1], "-i", "-i ") ? 2 : 1;
    if (count == 1 || is_one_of(arguments[1], "-h", "--help")) {
        fputs(USAGE, session->out);
    } else if (job == count) {
        fprintf(session->out, "%s-i names no job\n%s", FS_CALCULIX_ERROR_MARK, USAGE);
        status = FS_BAD_INPUT;
    } else if (!is_one_of(arguments[1], "-v", "--version")) {
        status = solve(session, count - job, arguments + job);
        fputs(status == FS_OK ? "\n Job finished\n" : AFTER_FAILURE, session->out);
    }
    fflush(session->out);
    return status;
}
