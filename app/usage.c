#include "app/usage.h"

#include "io/case/deck.h"

#include <string.h>

static const fs_location PROGRAM = {"fesolve"};

static fs_status check_input_count(const fs_options *options, const char *name, fs_error *error)
{
    const int count = options->input_count;
    const char *wanted = NULL;
    switch (options->command) {
    case FS_COMMAND_CHECK:
    case FS_COMMAND_INFO:
    case FS_COMMAND_INIT:
    case FS_COMMAND_VIEW:
        wanted = count == 1 ? NULL : "one file";
        break;
    case FS_COMMAND_CONVERT:
        wanted = count == 2 ? NULL : "a mesh and the new file's name";
        break;
    case FS_COMMAND_MATRIX:
        wanted = count == 1 || count == 2 ? NULL : "a matrix and perhaps its right-hand sides";
        break;
    case FS_COMMAND_DEVICES:
        wanted = count == 0 ? NULL : "no file";
        break;
    default:
        break;
    }
    return wanted ? FS_REJECT(error, PROGRAM, "%s takes %s\nSee fesolve --help.", name, wanted)
                  : FS_OK;
}

static fs_status check_options_of_one_command(const fs_options *options, fs_error *error)
{
    const fs_command command = options->command;
    if (options->view.is_given && command != FS_COMMAND_VIEW)
        return FS_REJECT(error, PROGRAM,
                         "--png, --field and their like go with view\nA solve draws with --format "
                         "png; see fesolve --help.");
    if ((options->tests_device && command != FS_COMMAND_DEVICES) ||
        (options->test_entries > 0 && !options->tests_device))
        return FS_REJECT(error, PROGRAM,
                         "--test and --entries go with devices\nRun fesolve devices --test.");
    if (options->matrix_option && command != FS_COMMAND_MATRIX)
        return FS_REJECT(error, PROGRAM, "%s goes with matrix\nSee fesolve --help.",
                         options->matrix_option);
    if (options->device && options->backend == FS_BACKEND_CPU)
        return FS_REJECT(error, PROGRAM,
                         "--device names a GPU, and --backend cpu uses none\nLeave one out.");
    if (options->sparsity && command != FS_COMMAND_INFO)
        return FS_REJECT(error, PROGRAM, "--sparsity goes with info\nSee fesolve --help.");
    return FS_OK;
}

// PETSc would pass over it in silence.
static bool is_our_argument(const char *argument)
{
    const char *extension = strrchr(argument, '.');
    return strncmp(argument, "--", 2) == 0 || strcmp(argument, "-o") == 0 ||
           strcmp(argument, "-q") == 0 || (extension && strcasecmp(extension, ".cfg") == 0) ||
           (!strchr(argument, ':') && fs_find_deck_reader(argument));
}

static fs_status check_petsc_usage(const fs_options *options, const char *name, fs_error *error)
{
    for (int i = 0; i < options->petsc_argument_count; i++)
        if (is_our_argument(options->petsc_arguments[i]))
            return FS_REJECT(error, PROGRAM,
                             "%s stands among PETSc's options\nPut it before the two dashes.",
                             options->petsc_arguments[i]);
    if (options->command != FS_COMMAND_SOLVE)
        return FS_REJECT(error, PROGRAM, "%s takes no --engine petsc\nLeave it out.", name);
    if (options->backend == FS_BACKEND_GL)
        return FS_REJECT(error, PROGRAM,
                         "--engine petsc does not run on OpenGL\nLeave out --backend and --device. "
                         "PETSc reaches "
                         "a GPU by its own options, such as -- -mat_type aijcusparse.");
    if (options->mtx)
        return FS_REJECT(error, PROGRAM,
                         "--engine petsc writes no mtx, since no rank has the whole matrix\n"
                         "Leave it out; PETSc saves its own with -- -ksp_view_mat binary:FILE.");
    return FS_OK;
}

fs_status fs_check_usage(const fs_options *options, const char *name, fs_error *error)
{
    FS_TRY(check_options_of_one_command(options, error));
    FS_TRY(check_input_count(options, name, error));
    if (options->uses_petsc)
        FS_TRY(check_petsc_usage(options, name, error));
    const fs_command command = options->command;
    const bool reads_case =
        command == FS_COMMAND_SOLVE || command == FS_COMMAND_CHECK || command == FS_COMMAND_VIEW;
    if ((options->sweep || options->table) && command != FS_COMMAND_SOLVE)
        return FS_REJECT(error, PROGRAM, "%s takes neither --sweep nor --table\nLeave it out.",
                         name);
    if (options->set_count > 0 && !reads_case)
        return FS_REJECT(error, PROGRAM, "%s takes no --set\nLeave it out.", name);
    if (options->cases.count > 0 && !reads_case)
        return FS_REJECT(error, PROGRAM, "%s takes no --case\nLeave it out.", name);
    if (options->json && command != FS_COMMAND_CHECK && command != FS_COMMAND_INFO)
        return FS_REJECT(
            error, PROGRAM,
            "--json goes with check and info\nA solve writes its report to NAME.json.");
    return FS_OK;
}
