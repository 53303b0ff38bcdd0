// Gmsh cuts each 6-node triangle in four, and puts the new mid-edge nodes on the geometry. That
// gives the 15 points of a patch.
#include "mesh/cad/true_surface.h"

#include "mesh/label.h"
#include "mesh/refine/patch.h"

#include <stdlib.h>
#include <string.h>

const char FS_SURFACE_SCRIPT[] = "Delete { Volume{:}; }\n"
                                 "RefineMesh;\n"
                                 "SetOrder 2;\n"
                                 "Mesh.MshFileVersion = 2.2;\n"
                                 "Mesh.Format = 1;\n"
                                 "Save \"result" FS_SURFACE_EXTENSION "\";\n";

// The records of binary MSH 2.2, in which Gmsh gives each element a header of its own.
typedef struct __attribute__((packed)) {
    int32_t number;
    double x, y, z;
} node_record;

typedef struct __attribute__((packed)) {
    int32_t type, count, tag_count, number, group, cad_face, nodes[6];
} triangle_record;

enum { GMSH_TRIANGLE_6 = 9, QUARTERS = 4 };

// Where the corners of each quarter lie in the patch, as quarters of the way to corners 1 and 2.
static const int QUARTER_CORNERS[QUARTERS][3][2] = {{{0, 0}, {2, 0}, {0, 2}},
                                                    {{2, 0}, {2, 2}, {0, 2}},
                                                    {{2, 0}, {4, 0}, {2, 2}},
                                                    {{0, 2}, {2, 2}, {0, 4}}};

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
    return line_end + 1;
}

// Positions serve as names, since Gmsh numbers the nodes anew.
static int64_t key_of(fs_vector3 position)
{
    uint64_t bits[3];
    memcpy(bits, &position, sizeof bits);
    return (int64_t)(fs_hash(bits[0] ^ fs_hash(bits[1] ^ fs_hash(bits[2]))) >> 1);
}

static bool read_points(const triangle_record quarters[QUARTERS], const node_record nodes[],
                        size_t node_count, fs_surface_patch *patch)
{
    bool is_read[FS_PATCH_POINTS] = {false};
    for (int q = 0; q < QUARTERS; q++)
        for (int a = 0; a < 6; a++) {
            const size_t node = (size_t)quarters[q].nodes[a] - 1;
            if (quarters[q].type != GMSH_TRIANGLE_6 || node >= node_count)
                return false;
            const int *from = QUARTER_CORNERS[q][a % 3],
                      *to = QUARTER_CORNERS[q][a < 3 ? a : (a + 1) % 3],
                      point = fs_patch_point((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
            const fs_vector3 position = {nodes[node].x, nodes[node].y, nodes[node].z};
            if (is_read[point] && key_of(position) != key_of(patch->points[point]))
                return false;
            is_read[point] = true;
            patch->points[point] = position;
        }
    patch->cad_face = quarters->cad_face;
    return true;
}

fs_status fs_read_true_surface(const fs_file *file, double millimetres, fs_mesh *mesh,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const char *at = file->bytes;
    size_t node_count, count;
    const node_record *nodes = find_records(file, &at, "$Nodes\n", sizeof *nodes, &node_count);
    const triangle_record *triangles =
        find_records(file, &at, "$Elements\n", sizeof *triangles, &count);
    bool is_whole = nodes && triangles && count % QUARTERS == 0;
    mesh->patch_count = is_whole ? (fs_index)(count / QUARTERS) : 0;
    mesh->patches = FS_NEW(&mesh->pool, fs_surface_patch, mesh->patch_count);
    int64_t *keys = FS_NEW(&scratch, int64_t, mesh->node_count);
    FS_CHECK_MEMORY(&mesh->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index node = 0; node < mesh->node_count; node++)
        keys[node] = key_of(mesh->positions[node]);
    fs_id_map by_position;
    FS_TRY(fs_id_map_build(&scratch, keys, mesh->node_count, &by_position, error));

    for (fs_index k = 0; is_whole && k < mesh->patch_count; k++) {
        fs_surface_patch *patch = &mesh->patches[k];
        is_whole = read_points(triangles + QUARTERS * (size_t)k, nodes, node_count, patch);
        for (int a = 0; is_whole && a < 3; a++) {
            const int point =
                fs_patch_point(a == 1 ? FS_PATCH_DEGREE : 0, a == 2 ? FS_PATCH_DEGREE : 0);
            const fs_index node = fs_id_map_find(&by_position, key_of(patch->points[point]));
            is_whole = node >= 0;
            patch->corner_ids[a] = is_whole ? mesh->node_ids[node] : 0;
        }
        for (fs_vector3 *x = patch->points; x < patch->points + FS_PATCH_POINTS; x++)
            *x = (fs_vector3){x->x / millimetres, x->y / millimetres, x->z / millimetres};
    }
    return is_whole ? FS_OK
                    : FS_REJECT(error, fs_mesh_location(mesh),
                                "Gmsh's mesh of the faces does not fit its mesh of the solids");
}
