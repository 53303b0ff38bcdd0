#include "app/options.h"

#include "app/device_test.h"
#include "app/usage.h"
#include "base/platform.h"
#include "base/suggest.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MOST_THREADS = 1024 };
enum {
    FORMAT = 256,
    ENGINE,
    BACKEND,
    DEVICE,
    SOLVER,
    THREADS,
    CASE,
    SET,
    SWEEP,
    TABLE,
    SPARSITY,
    TEST,
    ENTRIES,
    METHOD,
    PRECONDITIONER,
    TOLERANCE,
    BLOCK_SIZE,
    NEAR_NULL_SPACE,
    SHARE,
    JSON,
    VERSION
};

static const struct option OPTIONS[] = {
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, FORMAT},
    {"engine", required_argument, NULL, ENGINE},
    {"backend", required_argument, NULL, BACKEND},
    {"device", required_argument, NULL, DEVICE},
    {"solver", required_argument, NULL, SOLVER},
    {"threads", required_argument, NULL, THREADS},
    {"case", required_argument, NULL, CASE},
    {"set", required_argument, NULL, SET},
    {"sweep", required_argument, NULL, SWEEP},
    {"table", required_argument, NULL, TABLE},
    {"sparsity", required_argument, NULL, SPARSITY},
    {"method", required_argument, NULL, METHOD},
    {"preconditioner", required_argument, NULL, PRECONDITIONER},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"block-size", required_argument, NULL, BLOCK_SIZE},
    {"near-null-space", required_argument, NULL, NEAR_NULL_SPACE},
    {"share", required_argument, NULL, SHARE},
    {"png", required_argument, NULL, FS_VIEW_PNG},
    {"field", required_argument, NULL, FS_VIEW_FIELD},
    {"step", required_argument, NULL, FS_VIEW_STEP},
    {"from", required_argument, NULL, FS_VIEW_FROM},
    {"cut", required_argument, NULL, FS_VIEW_CUT},
    {"range", required_argument, NULL, FS_VIEW_RANGE},
    {"scale", required_argument, NULL, FS_VIEW_SCALE},
    {"size", required_argument, NULL, FS_VIEW_SIZE},
    {"edges", no_argument, NULL, FS_VIEW_EDGES},
    {"test", no_argument, NULL, TEST},
    {"entries", required_argument, NULL, ENTRIES},
    {"quiet", no_argument, NULL, 'q'},
    {"json", no_argument, NULL, JSON},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0}};

// In the order of their enumerations.
static const char *const COMMANDS[] = {"check", "info",   "convert", "init",
                                       "view",  "matrix", "devices", "help"};
static const char *const ENGINES[] = {"builtin", "petsc"};
static const char *const BACKENDS[] = {"auto", "gl", "cpu"};
static const char *const SOLVERS[] = {"auto", "iterative", "direct"};

static const fs_location PROGRAM = {"fesolve"};

static int find_word(const char *word, const char *const words[], int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static fs_status choose(const char *option, const char *word, const char *const words[], int count,
                        int *choice, fs_error *error)
{
    *choice = find_word(word, words, count);
    if (*choice >= 0)
        return FS_OK;
    fs_error_set(error, PROGRAM, "%s cannot be \"%s\"", option, word);
    fs_error_suggest(error, word, "Choices", words, count);
    return FS_BAD_INPUT;
}

static fs_status read_formats(const char *list, fs_options *options, fs_error *error)
{
    enum { VTU, GID, CSV, PNG, HTML, MTX, MSH, NONE };
    static const char *const formats[] = {"vtu", "gid", "csv", "png", "html", "mtx", "msh", "none"};
    bool chosen[COUNT(formats)] = {0};
    do {
        char word[64];
        const int length = (int)strcspn(list, ",");
        snprintf(word, sizeof word, "%.*s", length, list);
        int format;
        FS_TRY(choose("--format", word, formats, COUNT(formats), &format, error));
        chosen[format] = true;
        list += length;
    } while (*list++ == ',');
    options->vtu = chosen[VTU];
    options->gid = chosen[GID];
    options->csv = chosen[CSV];
    options->png = chosen[PNG];
    options->html = chosen[HTML];
    options->mtx = chosen[MTX];
    options->msh = chosen[MSH];
    if (chosen[NONE] && memchr(chosen, true, NONE))
        return FS_REJECT(error, PROGRAM, "--format lists none beside a format\nLeave one out.");
    return FS_OK;
}

static fs_status read_threads(const char *text, fs_options *options, fs_error *error)
{
    char *end;
    const long threads = strtol(text, &end, 10);
    if (*end || threads < 1 || threads > MOST_THREADS)
        return FS_REJECT(error, PROGRAM,
                         "--threads cannot be \"%s\"\nGive a whole number from 1 to %d.", text,
                         MOST_THREADS);
    options->threads = (int)threads;
    return FS_OK;
}

static fs_status read_entries(const char *text, fs_options *options, fs_error *error)
{
    char *end;
    const double entries = strtod(text, &end);
    if (*end || !(entries >= FS_FEWEST_TEST_ENTRIES && entries <= FS_MOST_TEST_ENTRIES))
        return FS_REJECT(error, PROGRAM, "--entries cannot be \"%s\"\nGive a number from %d to %d.",
                         text, FS_FEWEST_TEST_ENTRIES, FS_MOST_TEST_ENTRIES);
    options->test_entries = (int32_t)entries;
    return FS_OK;
}

static fs_status read_set(fs_pool *pool, const char *text, fs_options *options, fs_error *error)
{
    // A name in quotes may hold an equals sign.
    const char *equals = text;
    for (bool quoted = false; *equals && (quoted || *equals != '='); equals++)
        quoted ^= *equals == '"';
    int length = (int)(equals - text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (!*equals || length == 0)
        return FS_REJECT(error, PROGRAM,
                         "--set cannot be \"%s\"\nWrite PATH=VALUE, as in --set "
                         "materials.steel.young=200e3.",
                         text);
    if (options->set_count == FS_MAX_OVERRIDES)
        return FS_REJECT(error, PROGRAM,
                         "--set is given more than %d times\nEdit the case instead.",
                         FS_MAX_OVERRIDES);
    options->sets[options->set_count++] =
        (fs_override){fs_format(pool, "%.*s", length, text), equals + 1,
                      .origin = {fs_format(pool, "--set %.*s", length, text)}};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// The ending keeps a forgotten name from making the next argument, a case, the file to replace.
static fs_status read_table_path(const char *path, fs_options *options, fs_error *error)
{
    const char *extension = strrchr(path, '.');
    options->table = path;
    if (!extension || strcasecmp(extension, ".csv") != 0)
        return FS_REJECT(error, PROGRAM, "--table cannot be \"%s\"\nGive a name that ends in .csv.",
                         path);
    return FS_OK;
}

static fs_status refuse_option(const char *argument, fs_error *error)
{
    const char *names[COUNT(OPTIONS) - 1];
    for (int i = 0; i < COUNT(names); i++) {
        names[i] = OPTIONS[i].name;
        if (optopt == OPTIONS[i].val)
            return FS_REJECT(error, PROGRAM, "--%s %s value\nSee fesolve --help.", names[i],
                             OPTIONS[i].has_arg ? "needs a" : "takes no");
    }
    if (optopt)
        return FS_REJECT(error, PROGRAM, "unknown option -%c\nSee fesolve --help.", optopt);
    fs_error_set(error, PROGRAM, "unknown option %s", argument);
    fs_error_suggest(error, argument + strspn(argument, "-"), "Options", names, COUNT(names));
    return FS_BAD_INPUT;
}

static fs_status read_number(const char *option, double least, double most, double *value,
                             fs_error *error)
{
    char *end;
    *value = strtod(optarg, &end);
    if (*end || end == optarg || !(*value >= least && *value <= most))
        return FS_REJECT(error, PROGRAM, "%s cannot be \"%s\"\nGive a number from %g to %g.",
                         option, optarg, least, most);
    return FS_OK;
}

static fs_status read_matrix_option(int code, fs_options *options, fs_error *error)
{
    static const char *const names[] = {"--method",     "--preconditioner",  "--tolerance",
                                        "--block-size", "--near-null-space", "--share"},
                             *const methods[] = {"auto", "cg", "bicgstab"},
                             *const preconditioners[] = {"auto", "jacobi", "multigrid"},
                             *const sizes[] = {"1", "2", "3", "4", "5", "6", "7", "8"};
    const char *name = options->matrix_option = names[code - METHOD];
    fs_solver_options *matrix = &options->matrix;
    int choice;
    switch (code) {
    case METHOD:
        FS_TRY(choose(name, optarg, methods, COUNT(methods), &choice, error));
        matrix->method = (fs_method_choice)choice;
        return FS_OK;
    case PRECONDITIONER:
        FS_TRY(choose(name, optarg, preconditioners, COUNT(preconditioners), &choice, error));
        matrix->preconditioner = (fs_preconditioner_choice)choice;
        return FS_OK;
    case TOLERANCE:
        return read_number(name, FS_TIGHTEST_TOLERANCE, FS_LOOSEST_TOLERANCE, &matrix->tolerance,
                           error);
    case BLOCK_SIZE:
        FS_TRY(choose(name, optarg, sizes, COUNT(sizes), &choice, error));
        matrix->block_size = choice + 1;
        return FS_OK;
    case NEAR_NULL_SPACE:
        options->near_null_space = optarg;
        return FS_OK;
    default:
        matrix->cpu_share = FS_MEASURED_SHARE;
        return strcmp(optarg, "auto") == 0 ? FS_OK
                                           : read_number(name, 0, 1, &matrix->cpu_share, error);
    }
}

static fs_status read_option(fs_pool *pool, int code, const char *argument, fs_options *options,
                             fs_error *error)
{
    int choice;
    switch (code) {
    case 'o':
        options->folder = optarg;
        return *optarg ? FS_OK : FS_REJECT(error, PROGRAM, "-o is empty\nName a folder.");
    case FORMAT:
        return read_formats(optarg, options, error);
    case ENGINE:
        FS_TRY(choose("--engine", optarg, ENGINES, COUNT(ENGINES), &choice, error));
        options->uses_petsc = choice == 1;
        return FS_OK;
    case BACKEND:
        FS_TRY(choose("--backend", optarg, BACKENDS, COUNT(BACKENDS), &choice, error));
        options->backend = (fs_backend_choice)choice;
        return FS_OK;
    case DEVICE:
        options->device = optarg;
        return *optarg ? FS_OK
                       : FS_REJECT(error, PROGRAM, "--device is empty\nSee fesolve devices.");
    case SOLVER:
        FS_TRY(choose("--solver", optarg, SOLVERS, COUNT(SOLVERS), &choice, error));
        options->solver = (fs_solver_choice)choice;
        return FS_OK;
    case THREADS:
        return read_threads(optarg, options, error);
    case CASE:
        if (options->cases.count == FS_MAX_CHOSEN_CASES)
            return FS_REJECT(error, PROGRAM, "--case is given more than %d times\nName fewer.",
                             FS_MAX_CHOSEN_CASES);
        options->cases.names[options->cases.count++] = optarg;
        return FS_OK;
    case SET:
        return read_set(pool, optarg, options, error);
    case SWEEP:
        if (options->sweep)
            return FS_REJECT(error, PROGRAM, "--sweep is given twice\nMerge the two tables.");
        options->sweep = optarg;
        return FS_OK;
    case TABLE:
        return read_table_path(optarg, options, error);
    case SPARSITY:
        options->sparsity = optarg;
        return fs_check_png_name("--sparsity", optarg, error);
    case TEST:
        options->tests_device = true;
        return FS_OK;
    case ENTRIES:
        return read_entries(optarg, options, error);
    case 'q':
        options->quiet = true;
        return FS_OK;
    case JSON:
        options->json = true;
        return FS_OK;
    case 'h':
    case VERSION:
        options->command = code == VERSION ? FS_COMMAND_VERSION : FS_COMMAND_HELP;
        return FS_OK;
    default:
        if (code >= METHOD && code <= SHARE)
            return read_matrix_option(code, options, error);
        return code >= FS_VIEW_PNG
                   ? fs_read_view_option((fs_view_option)code, optarg, &options->view, error)
                   : refuse_option(argument, error);
    }
}

static fs_status read_command(fs_options *options, fs_error *error)
{
    if (options->input_count == 0)
        return FS_REJECT(error, PROGRAM, "no case to solve\nName a .cfg file; see fesolve --help.");
    const char *first = options->inputs[0];
    const int command = find_word(first, COMMANDS, COUNT(COMMANDS));
    if (command >= 0) {
        options->command = (fs_command)(FS_COMMAND_CHECK + command);
        options->inputs++;
        options->input_count--;
    } else if (!strpbrk(first, "./") && !fs_file_exists(first)) {
        fs_error_set(error, PROGRAM, "\"%s\" is neither a command nor a .cfg file", first);
        fs_error_suggest(error, first, "Commands", COMMANDS, COUNT(COMMANDS));
        return FS_BAD_INPUT;
    }
    return fs_check_usage(options, first, error);
}

// Among the options that getopt has been through, one like -ksp_view is meant for PETSc.
static fs_status refuse_petsc_options(char *arguments[], fs_error *error)
{
    for (int i = 1; i < optind; i++)
        if (arguments[i][0] == '-' && arguments[i][1] != '-' && strchr(arguments[i], '_'))
            return FS_REJECT(error, PROGRAM,
                             "%s looks like an option of PETSc's\nThose go last, after two dashes: "
                             "fesolve --engine petsc part.cfg -- -ksp_view",
                             arguments[i]);
    return FS_OK;
}

fs_status fs_options_parse(fs_pool *pool, int count, char *arguments[], fs_options *options,
                           fs_error *error)
{
    *options = (fs_options){.vtu = true};
    optind = opterr = 0;
    // The engine counts after a fault too, since it decides who reports that.
    fs_status status = FS_OK;
    fs_error later;
    for (int code; (code = getopt_long(count, arguments, "o:qh", OPTIONS, NULL)) != -1;)
        if (status == FS_OK)
            status = read_option(pool, code, arguments[optind - 1], options, error);
        else if (code == ENGINE)
            read_option(pool, code, arguments[optind - 1], options, &later);
    if (options->uses_petsc)
        FS_TRY(refuse_petsc_options(arguments, error));
    FS_TRY(status);
    if (options->device && options->backend == FS_BACKEND_AUTO)
        options->backend = FS_BACKEND_GL;
    int end = optind;
    while (end < count && !(options->uses_petsc && *arguments[end] == '-'))
        end++;
    options->inputs = arguments + optind;
    options->input_count = end - optind;
    options->petsc_arguments = arguments + end;
    options->petsc_argument_count = count - end;
    return options->command == FS_COMMAND_SOLVE ? read_command(options, error) : FS_OK;
}
