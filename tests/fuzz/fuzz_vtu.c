// Reads the input as a mesh, and then with its arrays.
#include "mesh/read/vtu_results.h"
#include "tests/fuzz/mesh_fuzzing.h"
#include "tests/fuzz/write_file.h"

#include <unistd.h>

static char path[] = "/tmp/fesolve-fuzz-XXXXXX";

static void remove_file(void)
{
    remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_file;
    if (!has_file && (close(mkstemp(path)) != 0 || atexit(remove_file) != 0))
        abort();
    has_file = true;
    if (fuzz_mesh(data, size, "VTKFile") != 0)
        return -1;
    write_file(path, data, size);
    fs_mesh mesh = {0};
    fs_warnings warnings = {0};
    fs_vtu_results results;
    fs_error error;
    if (fs_vtu_read_results(path, &mesh, &results, &warnings, &error) == FS_OK)
        for (fs_index i = 0; i < mesh.element_count * mesh.nodes_per_element; i++)
            if ((results.element_points[i] < 0) != (mesh.element_nodes[i] < 0) ||
                results.element_points[i] >= results.point_count)
                abort();
    fs_pool_release(&mesh.pool);
    fs_pool_release(&warnings.pool);
    return 0;
}
