// What the fuzz targets of decks do with their input: read it, and build its models.
#pragma once

#include "io/case/case.h"
#include "solver/analysis/study.h"
#include "tests/fuzz/mesh_fuzzing.h"
#include "tests/fuzz/write_file.h"

#include <unistd.h>

static char folder[] = "/tmp/fesolve-fuzz-XXXXXX";
static fs_pool paths;
static const char *deck_path, *steel_path;

static void remove_folder(void)
{
    remove(deck_path);
    remove(steel_path);
    rmdir(folder);
}

static void set_up(const char *extension, const char *steel)
{
    if (!mkdtemp(folder))
        abort();
    deck_path = fs_format(&paths, "%s/job.%s", folder, extension);
    steel_path = fs_format(&paths, "%s/steel.%s", folder, extension);
    atexit(remove_folder);
    write_file(steel_path, steel, strlen(steel));
}

// An include needs a slash or a backslash to name a file elsewhere.
static bool may_leave_folder(const uint8_t *data, size_t size)
{
    return memchr(data, '/', size) || memchr(data, '\\', size);
}

static fs_status build_deck(const char *path, bool honours_requests, fs_error *error)
{
    fs_warnings warnings = {0};
    fs_case input = {.honours_requests = honours_requests};
    fs_model model = {0};
    fs_study study = {0};
    fs_quality quality;
    fs_mesh *mesh = &input.mesh;
    fs_status status = fs_case_read(path, &input, &warnings, error);
    if (status == FS_OK)
        status = fs_mesh_prepare(mesh, input.order, &warnings, error);
    if (status == FS_OK)
        status = fs_mesh_check_quality(&mesh->pool, mesh, &quality, &warnings, error);
    if (status == FS_OK)
        status = fs_mesh_map_ids(mesh, error);
    if (status == FS_OK)
        status = fs_build_study(&input.description, &input.study, mesh, &model, &study, &warnings,
                                error);
    fs_study_release(&study);
    fs_pool_release(&model.pool);
    fs_case_release(&input);
    fs_pool_release(&warnings.pool);
    return status;
}

// The deck may include "steel.EXTENSION". Returns whether it was tried.
static bool fuzz_deck(const uint8_t *data, size_t size, const char *extension, const char *steel)
{
    if (may_leave_folder(data, size))
        return false;
    if (!deck_path)
        set_up(extension, steel);
    write_file(deck_path, data, size);
    fs_error error;
    const fs_status status = build_deck(deck_path, size % 4 == 0, &error);
    // Every refusal names its file and has a remedy.
    if (status == FS_MACHINE_FAILED ||
        (status != FS_OK && (!strstr(error.message, folder) || !strchr(error.message, '\n'))))
        abort();
    return true;
}
