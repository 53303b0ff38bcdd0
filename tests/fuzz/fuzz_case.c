// Reads the input as a case file and, if that succeeds, builds its models on a small mesh.
#include "io/case/case.h"
#include "solver/analysis/heat/study.h"
#include "solver/analysis/study.h"
#include "tests/fuzz/write_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char MESH[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4\n"
                           "2 1 \"base\"\n2 2 \"inner\"\n3 3 \"a\"\n3 4 \"b\"\n$EndPhysicalNames\n"
                           "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n$EndNodes\n"
                           "$Elements\n4\n1 2 2 1 1 1 2 3\n2 2 2 2 2 2 3 4\n"
                           "3 4 2 3 1 1 2 3 4\n4 4 2 4 2 2 3 4 5\n$EndElements\n";
static const char STEEL[] = "young = 210000000000;\npoisson = 0.3; density = 7850;";

static char folder[] = "/tmp/fesolve-fuzz-XXXXXX";
static fs_pool paths;
static const char *case_path, *mesh_path, *steel_path;
static fs_mesh mesh;
static fs_error error;

static void remove_folder(void)
{
    remove(case_path);
    remove(mesh_path);
    remove(steel_path);
    rmdir(folder);
}

static void set_up(fs_warnings *warnings)
{
    if (!mkdtemp(folder))
        abort();
    case_path = fs_format(&paths, "%s/case.cfg", folder);
    mesh_path = fs_format(&paths, "%s/part.msh", folder);
    steel_path = fs_format(&paths, "%s/steel.cfg", folder);
    atexit(remove_folder);
    write_file(mesh_path, MESH, strlen(MESH));
    write_file(steel_path, STEEL, strlen(STEEL));
    if (fs_mesh_read(mesh_path, (fs_location){0}, &mesh, warnings, &error) != FS_OK ||
        fs_mesh_prepare(&mesh, 2, warnings, &error) != FS_OK)
        abort();
}

// An include's path stands on the line of its @, and needs a slash to name a file elsewhere. The
// mesh that a case names is never opened.
static bool may_leave_folder(const uint8_t *data, size_t size)
{
    bool after_at_sign = false;
    for (size_t i = 0; i < size; i++) {
        after_at_sign = data[i] == '@' || (after_at_sign && data[i] != '\n');
        if (after_at_sign && data[i] == '/')
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (may_leave_folder(data, size))
        return 0;
    fs_warnings warnings = {0};
    if (!case_path)
        set_up(&warnings);
    write_file(case_path, data, size);

    fs_case input = {0};
    fs_model model = {0};
    fs_study study = {0};
    fs_status status = fs_case_read(case_path, &input, &warnings, &error);
    if (status == FS_OK)
        status = fs_build_study(&input.description, &input.study, &mesh, &model, &study, &warnings,
                                &error);
    fs_heat_study heat = {0};
    for (int i = 0; status == FS_OK && i < input.study.case_count; i++)
        status = fs_add_heat_case(&heat, &input.study, i, &model, &warnings, &error);
    fs_heat_study_release(&heat);
    if (status == FS_NO_ANSWER)
        status = FS_BAD_INPUT;
    // Every refusal names its file and has a remedy, and none is libconfig's bare "syntax error".
    const bool lacks_cause =
        strstr(error.message, "syntax error") && !memmem(data, size, "syntax", 6);
    if (status != FS_OK && (status != FS_BAD_INPUT || !strstr(error.message, folder) ||
                            !strchr(error.message, '\n') || lacks_cause))
        abort();
    fs_study_release(&study);
    fs_pool_release(&model.pool);
    fs_pool_release(&input.pool);
    fs_pool_release(&warnings.pool);
    return 0;
}
