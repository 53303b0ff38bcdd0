// Gmsh cuts each 6-node triangle in four, and puts the new mid-edge nodes on the geometry. That
// gives the 15 points of a patch. On a face that is narrow for its elements, such as a small
// fillet, one of them may turn by a right angle. Its patch would ripple enough to raise the stress
// by 3%, so those are cut once more. Each node costs a projection, so of many such faces only the
// narrowest are.
#include "mesh/cad/true_surface.h"

#include "mesh/cad/face_mesh.h"
#include "mesh/label.h"
#include "mesh/refine/patch.h"

#include <string.h>

const char FS_SURFACE_SCRIPT[] =
    "Delete { Volume{:}; }\n"
    "RefineMesh;\n"
    "SetOrder 2;\n" FS_FACE_MESH_FORMAT "Save \"result" FS_SURFACE_EXTENSION "\";\n"
    "widths() = {};\n"
    "For i In {0 : #faces() - 1}\n"
    "  rim() = Abs(Boundary{ Surface{faces(i)}; });\n"
    "  length = 0;\n"
    "  For k In {0 : #rim() - 1}\n"
    "    length += Mass Curve{rim(k)};\n"
    "  EndFor\n"
    "  area = Mass Surface{faces(i)};\n"
    "  widths() += 2 * area / Max(length, 1e-300) / Mesh.MeshSizeMin;\n"
    "EndFor\n"
    "For k In {0 : 2}\n"
    "  If (k == 0 || Mesh.NbTriangles > 5000)\n"
    "    wide() = {};\n"
    "    For i In {0 : #faces() - 1}\n"
    "      If (widths(i) > 4 / 2^k)\n"
    "        wide() += faces(i);\n"
    "        widths(i) = 0;\n"
    "      EndIf\n"
    "    EndFor\n"
    "    Delete { Surface{wide()}; }\n"
    "  EndIf\n"
    "EndFor\n"
    "RefineMesh;\n"
    "SetOrder 2;\n"
    "Save \"result" FS_NARROW_EXTENSION "\";\n";

enum { QUARTERS = 4 };

// Positions serve as names, since Gmsh numbers the nodes anew.
static int64_t key_of(fs_vector3 position)
{
    uint64_t bits[3];
    memcpy(bits, &position, sizeof bits);
    return (int64_t)(fs_hash(bits[0] ^ fs_hash(bits[1] ^ fs_hash(bits[2]))) >> 1);
}

static bool read_points(const fs_face_mesh *faces, size_t first_quarter, fs_surface_patch *patch)
{
    bool is_read[FS_PATCH_POINTS] = {false};
    for (int q = 0; q < QUARTERS; q++)
        for (int a = 0; a < 6; a++) {
            const int *from = FS_QUARTER_CORNERS[q][a % 3],
                      *to = FS_QUARTER_CORNERS[q][a < 3 ? a : (a + 1) % 3],
                      point = fs_patch_point((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
            const fs_vector3 position = fs_triangle_node(faces, first_quarter + q, a);
            if (is_read[point] && key_of(position) != key_of(patch->points[point]))
                return false;
            is_read[point] = true;
            patch->points[point] = position;
        }
    patch->cad_face = faces->triangles[first_quarter].cad_face;
    return true;
}

static fs_status refuse_mismatch(const fs_mesh *mesh, fs_error *error)
{
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "Gmsh's mesh of the faces does not fit its mesh of the solids");
}

static fs_status read_patches(const fs_file *file, fs_mesh *mesh, fs_surface_patch **patches,
                              fs_index *count, fs_error *error)
{
    const fs_face_mesh faces = fs_read_face_mesh(file);
    *count = (fs_index)(faces.triangle_count / QUARTERS);
    *patches = FS_NEW(&mesh->pool, fs_surface_patch, *count);
    FS_CHECK_MEMORY(&mesh->pool, error);
    for (fs_index k = 0; k < *count; k++)
        if (!read_points(&faces, QUARTERS * (size_t)k, *patches + k))
            return refuse_mismatch(mesh, error);
    return FS_OK;
}

static fs_vector3 corner_of(const fs_surface_patch *patch, int corner)
{
    return patch
        ->points[fs_patch_point(FS_PATCH_DEGREE * (corner == 1), FS_PATCH_DEGREE * (corner == 2))];
}

// The same in any order of the corners.
static int64_t key_of_triangle(const fs_vector3 corners[3])
{
    return key_of(corners[0]) ^ key_of(corners[1]) ^ key_of(corners[2]);
}

// Solids that touch without being bonded have nodes, and even faces, at the same positions. Patches
// and elements both come solid by solid, so each face takes the first patch that is left.
static fs_status name_corners(fs_mesh *mesh, fs_error *error)
{
    FS_SCRATCH(scratch);
    int64_t *keys = FS_NEW(&scratch, int64_t, mesh->patch_count);
    fs_index *next_alike = FS_NEW(&scratch, fs_index, mesh->patch_count),
             *waiting = FS_NEW(&scratch, fs_index, mesh->patch_count), named = 0;
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index k = 0; k < mesh->patch_count; k++) {
        const fs_surface_patch *patch = &mesh->patches[k];
        keys[k] = key_of_triangle(
            (fs_vector3[]){corner_of(patch, 0), corner_of(patch, 1), corner_of(patch, 2)});
        waiting[k] = -1;
    }
    fs_id_map by_position;
    FS_TRY(fs_id_map_build(&scratch, keys, mesh->patch_count, &by_position, error));
    for (fs_index k = mesh->patch_count; k-- > 0;) {
        fs_index *first = &waiting[fs_id_map_find(&by_position, keys[k])];
        next_alike[k] = *first;
        *first = k;
    }
    for (fs_index face = 0; face < 4 * mesh->element_count; face++) {
        fs_index nodes[3];
        fs_vector3 corners[3];
        for (int a = 0; a < 3; a++) {
            nodes[a] = fs_element_nodes(mesh, face / 4)[(face + a) % 4];
            corners[a] = mesh->positions[nodes[a]];
        }
        const fs_index alike = fs_id_map_find(&by_position, key_of_triangle(corners));
        if (alike < 0 || waiting[alike] < 0)
            continue;
        fs_surface_patch *patch = &mesh->patches[waiting[alike]];
        waiting[alike] = next_alike[waiting[alike]];
        named++;
        for (int k = 0; k < 9; k++)
            if (key_of(corner_of(patch, k / 3)) == key_of(corners[k % 3]))
                patch->corner_ids[k / 3] = mesh->node_ids[nodes[k % 3]];
    }
    return named == mesh->patch_count ? FS_OK : refuse_mismatch(mesh, error);
}

static void change_unit(fs_surface_patch patches[], fs_index count, double millimetres)
{
    for (fs_index k = 0; k < count; k++)
        for (fs_vector3 *x = patches[k].points; x < patches[k].points + FS_PATCH_POINTS; x++)
            *x = (fs_vector3){x->x / millimetres, x->y / millimetres, x->z / millimetres};
}

fs_status fs_read_true_surface(const fs_file files[2], double millimetres, fs_mesh *mesh,
                               fs_error *error)
{
    fs_surface_patch *quarters;
    fs_index quarter_count, taken = 0;
    FS_TRY(read_patches(&files[0], mesh, &mesh->patches, &mesh->patch_count, error));
    FS_TRY(read_patches(&files[1], mesh, &quarters, &quarter_count, error));
    for (fs_surface_patch *patch = mesh->patches;
         patch < mesh->patches + mesh->patch_count && taken + QUARTERS <= quarter_count; patch++)
        if (quarters[taken].cad_face == patch->cad_face &&
            key_of(*quarters[taken].points) == key_of(*patch->points)) {
            patch->quarters = quarters + taken;
            taken += QUARTERS;
        }
    if (mesh->patch_count == 0 || taken < quarter_count)
        return refuse_mismatch(mesh, error);
    FS_TRY(name_corners(mesh, error));
    change_unit(mesh->patches, mesh->patch_count, millimetres);
    change_unit(quarters, quarter_count, millimetres);
    return FS_OK;
}
