// Lists the input as a report and as a collection, and makes a cut figure of it as a VTU file.
#include "tests/fuzz/write_file.h"
#include "view/annotation.h"
#include "view/request.h"
#include "view/result_steps.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/fesolve-fuzz-XXXXXX";
static fs_error error;

static void remove_folder(void)
{
    rmdir(folder);
}

static void letter_figure(const fs_scene *scene)
{
    const fs_view_request request = {.cut = {true}, .width = 200, .height = 200};
    fs_figure figure = {0};
    fs_canvas canvas;
    if (fs_compose_figure(&request, scene, &figure, &error) == FS_OK &&
        fs_create_requested_canvas(&figure.pool, &request, &canvas, &error) == FS_OK) {
        fs_figure_fit(&figure, fs_stage_of(&canvas));
        fs_annotate(&canvas, &figure);
    }
    fs_pool_release(&figure.pool);
}

// The files that a list names may be anywhere, so they are not opened.
static void try_as(const char *name, bool is_list, const uint8_t *data, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    write_file(path, data, size);
    fs_warnings warnings = {0};
    fs_result_steps results = {&warnings};
    const fs_scene *scene;
    if (fs_list_result_steps(path, &results, &error) == FS_OK && !is_list &&
        results.steps.load(&results, 0, &scene, &error) == FS_OK)
        letter_figure(scene);
    fs_result_steps_release(&results);
    fs_pool_release(&warnings.pool);
    remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_folder;
    if (!has_folder && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    has_folder = true;
    try_as("a.json", true, data, size);
    try_as("a.pvd", true, data, size);
    try_as("a.vtu", false, data, size);
    return 0;
}
