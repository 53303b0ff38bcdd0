#include "mesh/cad/face_mesh.h"

#include <stdlib.h>
#include <string.h>

enum { GMSH_TRIANGLE_6 = 9 };

// The records of a section that starts at or after `*at`; NULL unless they are whole.
static const void *find_records(const fs_file *file, const char **at, const char *name,
                                size_t record_size, size_t *count)
{
    const char *end = file->bytes + file->size,
               *start = fs_find_in_bytes(*at, (size_t)(end - *at), name);
    char *line_end = NULL;
    *count = start ? strtoul(start + strlen(name), &line_end, 10) : 0;
    if (*count == 0 || line_end == end || *count > (size_t)(end - line_end - 1) / record_size)
        return NULL;
    *at = line_end + 1 + *count * record_size;
    return strncmp(*at, "\n$End", strlen("\n$End")) == 0 ? line_end + 1 : NULL;
}

fs_face_mesh fs_read_face_mesh(const fs_file *file)
{
    const char *at = file->bytes;
    size_t node_count;
    fs_face_mesh mesh;
    mesh.nodes = find_records(file, &at, "$Nodes\n", sizeof *mesh.nodes, &node_count);
    mesh.triangles =
        find_records(file, &at, "$Elements\n", sizeof *mesh.triangles, &mesh.triangle_count);
    bool is_whole = mesh.nodes && mesh.triangles;
    for (size_t k = 0; is_whole && k < mesh.triangle_count; k++)
        for (int a = 0; a < 6; a++)
            is_whole &= mesh.triangles[k].type == GMSH_TRIANGLE_6 &&
                        (size_t)mesh.triangles[k].nodes[a] - 1 < node_count;
    return is_whole ? mesh : (fs_face_mesh){0};
}
