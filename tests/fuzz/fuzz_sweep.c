// Reads the input as a sweep's table and, if that succeeds, a case with each variant's values.
#include "io/case/case.h"
#include "io/case/sweep.h"
#include "tests/fuzz/write_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char CASE[] =
    "mesh = \"part\" \".msh\";\n"
    "materials = { name = \"steel\"; young = 210e3; poisson = 0.3 }\n"
    "supports = ({ on = (\"base\"); }, { on = { x = 0; }; fix = \"x\"; });\n"
    "loads = ({ on = \"a\"; force = [0, 0, 1]; }, { on = \"a\", pressure: 1 });\n"
    "probes = ({ name = \"tip 1\"; at = (0, 0, 1); }); ties = ();\n";

static char folder[] = "/tmp/fesolve-fuzz-XXXXXX";
static fs_pool paths;
static const char *case_path, *table_path;
static fs_error error;

static void remove_folder(void)
{
    remove(case_path);
    remove(table_path);
    rmdir(folder);
}

static void set_up(void)
{
    if (!mkdtemp(folder))
        abort();
    case_path = fs_format(&paths, "%s/case.cfg", folder);
    table_path = fs_format(&paths, "%s/table.csv", folder);
    atexit(remove_folder);
    write_file(case_path, CASE, strlen(CASE));
}

// Every refusal names its file, and has a remedy unless the message is full.
static bool succeeds(fs_status status)
{
    const bool has_remedy =
        strchr(error.message, '\n') || strlen(error.message) + 1 == FS_MESSAGE_SIZE;
    if (status != FS_OK &&
        (status != FS_BAD_INPUT || !strstr(error.message, folder) || !has_remedy))
        abort();
    return status == FS_OK;
}

static void try_variant(const fs_variant *variant)
{
    if (strpbrk(variant->file_name, "/\\:*?\"<>|\n"))
        abort();
    fs_case input = {.overrides = variant->overrides};
    fs_warnings warnings = {0};
    succeeds(fs_case_read(case_path, &input, &warnings, &error));
    fs_pool_release(&input.pool);
    fs_pool_release(&warnings.pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!case_path)
        set_up();
    write_file(table_path, data, size);
    FS_SCRATCH(scratch);
    fs_sweep sweep;
    fs_warnings warnings = {0};
    if (succeeds(fs_sweep_read(&scratch, table_path, &sweep, &warnings, &error)))
        for (int i = 0; i < sweep.count; i++)
            try_variant(&sweep.variants[i]);
    fs_pool_release(&warnings.pool);
    return 0;
}
