#include "mesh/cad/diagnosis.h"

#include "mesh/box_tree.h"
#include "mesh/cad/face_mesh.h"
#include "mesh/cad/gmsh.h"
#include "mesh/label.h"

#include <stdlib.h>

// The text file has the middle of each face's box.
#define SCRIPT                                                                                     \
    "%s"                                                                                           \
    "Delete Physicals;\n"                                                                          \
    "Printf(\"%%.0f end\", #faces()) > \"result.txt\";\n"                                          \
    "For i In {1 : #faces()}\n"                                                                    \
    "  Physical Surface(i) = {faces(i - 1)};\n"                                                    \
    "  b() = BoundingBox Surface{faces(i - 1)};\n"                                                 \
    "  Printf(\"%%.9g %%.9g %%.9g end\", (b(0) + b(3)) / 2, (b(1) + b(4)) / 2, (b(2) + b(5)) / 2)" \
    " >> \"result.txt\";\n"                                                                        \
    "EndFor\n"                                                                                     \
    "General.AbortOnError = 0;\n"                                                                  \
    "Mesh.SecondOrderLinear = 1;\n"                                                                \
    "Mesh 2;\n"                                                                                    \
    "SetOrder 2;\n" FS_FACE_MESH_FORMAT "Save \"result.faces\";\n"

typedef struct {
    const fs_failed_meshing *failed;
    fs_error *failure;
} diagnosis;

typedef struct {
    fs_bounds box;
    fs_vector3 corners[3];
    int face;
} facet;

static int compare_lower_x(const void *first, const void *second)
{
    const facet *a = first, *b = second;
    return (a->box.lower.x > b->box.lower.x) - (a->box.lower.x < b->box.lower.x);
}

// Solves from + t (to - from) = corner + u a + v b by Cramer's rule. Touching does not count.
static bool pierces(fs_vector3 from, fs_vector3 to, const facet *through, fs_vector3 *at)
{
    const double margin = 1e-6;
    const fs_vector3 *x = through->corners, a = fs_subtract(x[1], x[0]),
                     b = fs_subtract(x[2], x[0]), along = fs_subtract(to, from),
                     offset = fs_subtract(from, x[0]), normal = fs_cross(a, b);
    const double rise = fs_dot(along, normal);
    if (fabs(rise) <= margin * fs_length(along) * fs_length(normal))
        return false;
    const double t = -fs_dot(offset, normal) / rise, u = fs_dot(along, fs_cross(offset, b)) / rise,
                 v = fs_dot(along, fs_cross(a, offset)) / rise;
    *at = fs_add_scaled(from, t, along);
    return fmin(fmin(t, 1 - t), fmin(fmin(u, v), 1 - u - v)) > margin;
}

static bool cross(const facet *a, const facet *b, fs_vector3 *at)
{
    for (int k = 0; k < 3; k++)
        if (pierces(a->corners[k], a->corners[(k + 1) % 3], b, at) ||
            pierces(b->corners[k], b->corners[(k + 1) % 3], a, at))
            return true;
    return false;
}

static fs_label place_label(const diagnosis *d, fs_vector3 position)
{
    return fs_position_label(fs_scale(1 / d->failed->millimetres, position));
}

static void report_crossing(const diagnosis *d, facet facets[], size_t count)
{
    qsort(facets, count, sizeof *facets, compare_lower_x);
    for (const facet *a = facets; a < facets + count; a++)
        for (const facet *b = a + 1; b < facets + count && b->box.lower.x <= a->box.upper.x; b++) {
            fs_vector3 at;
            if (!fs_bounds_meet(a->box, b->box) || !cross(a, b, &at))
                continue;
            fs_error_append(
                d->failure,
                "\nThe meshes of \"%s %d\" and \"%s %d\" cross at %s. The faces cut each "
                "other there, or the wall or gap between them is too thin for its "
                "curvature.",
                d->failed->face_noun, FS_MIN(a->face, b->face), d->failed->face_noun,
                FS_MAX(a->face, b->face), place_label(d, at).text);
            return;
        }
}

static bool report_bare_face(const diagnosis *d, const fs_face_mesh *mesh, const char *text)
{
    double count = 0, middle[3];
    fs_gmsh_read_numbers(&text, &count, 1);
    size_t next = 0; // the triangles are in the order of their faces
    for (int face = 1; face <= count && fs_gmsh_read_numbers(&text, middle, 3); face++) {
        const size_t first = next;
        while (next < mesh->triangle_count && mesh->triangles[next].group == face)
            next++;
        if (next > first)
            continue;
        fs_error_append(
            d->failure,
            "\n\"%s %d\", around %s, gets no elements. Its edges cross or do not close, "
            "or it has next to no width.",
            d->failed->face_noun, face,
            place_label(d, (fs_vector3){middle[0], middle[1], middle[2]}).text);
        return true;
    }
    return false;
}

static fs_status take_faces(void *context, const fs_file results[], bool is_reused, fs_error *error)
{
    (void)is_reused;
    FS_SCRATCH(scratch);
    diagnosis *d = context;
    const fs_face_mesh mesh = fs_read_face_mesh(&results[0]);
    facet *facets = FS_NEW(&scratch, facet, mesh.triangle_count + 1);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t k = 0; k < mesh.triangle_count; k++)
        for (int a = 0; a < 3; a++) {
            const fs_vector3 x = facets[k].corners[a] = fs_triangle_node(&mesh, k, a);
            facets[k].box =
                fs_unite_bounds(a > 0 ? facets[k].box : (fs_bounds){x, x}, (fs_bounds){x, x});
            facets[k].face = mesh.triangles[k].group;
        }
    if (mesh.triangle_count > 0 && !report_bare_face(d, &mesh, results[1].bytes))
        report_crossing(d, facets, mesh.triangle_count);
    return FS_OK;
}

void fs_diagnose_meshing(const fs_failed_meshing *failed, fs_error *failure)
{
    FS_SCRATCH(scratch);
    diagnosis d = {failed, failure};
    const char *script = fs_format(&scratch, SCRIPT, failed->preparation);
    fs_error ignored; // the failure stands without a cause
    if (script)
        (void)fs_gmsh_run(&(fs_gmsh_task){failed->source,
                                          script,
                                          ".faces",
                                          NULL,
                                          take_faces,
                                          &d,
                                          failed->variables,
                                          {".txt"},
                                          .tolerates_errors = true},
                          &ignored);
}
