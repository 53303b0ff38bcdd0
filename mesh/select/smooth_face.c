#include "mesh/select/smooth_face.h"

#include "mesh/label.h"
#include "mesh/locate.h"
#include "mesh/measure.h"
#include "mesh/select/cad_edge.h"
#include "mesh/select/cad_faces.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/place.h"
#include "mesh/select/shape_faces.h"
#include "mesh/topology.h"

#include <string.h>

static bool is_reached(const uint8_t *reached, fs_face face)
{
    return reached[face.element] >> face.side & 1;
}

fs_index fs_spread_over_smooth_face(const fs_mesh *mesh, fs_face *faces, uint8_t *reached)
{
    fs_index count = 1;
    reached[faces[0].element] |= (uint8_t)(1 << faces[0].side);
    for (fs_index k = 0; k < count; k++) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, faces[k], nodes);
        for (int edge = 0; edge < corners; edge++) {
            const fs_index a = nodes[edge], b = nodes[(edge + 1) % corners];
            const fs_face next = fs_outer_face_across(mesh, faces[k], a, b);
            if (is_reached(reached, next) || !fs_meet_smoothly(mesh, faces[k], next, a, b))
                continue;
            reached[next.element] |= (uint8_t)(1 << next.side);
            faces[count++] = next;
        }
    }
    return count;
}

static bool is_flat(const fs_mesh *mesh, const fs_face faces[], fs_index count)
{
    const fs_vector3 normal = fs_middle_normal(mesh, faces[0]);
    for (fs_index k = 1; k < count; k++)
        if (fs_dot(fs_middle_normal(mesh, faces[k]), normal) < cos(FS_COPLANAR_ANGLE))
            return false;
    return true;
}

// Gmsh makes one entity of all that is smooth in an STL file, and its facets are flat.
static fs_status label_faces(const fs_patch *patch, fs_index labels[], fs_error *error)
{
    const int32_t *sites = patch->mesh->cad_sites;
    bool has_sites = false, needs_shape = !patch->mesh->is_of_cad_file;
    for (const fs_facet *facet = patch->facets; facet < patch->facets + patch->count; facet++)
        for (int a = 0; sites && a < facet->corner_count; a++)
            has_sites |= sites[facet->nodes[a]] != 0;
    if (!has_sites || !fs_has_smooth_cad_faces(patch->mesh))
        return fs_label_shape_faces(patch, labels, error);
    FS_TRY(fs_label_cad_faces(patch, labels, error));
    for (fs_index i = 0; i < patch->count; i++)
        needs_shape &= labels[i] == labels[0] && patch->facets[i].bend < FS_COPLANAR_ANGLE;
    if (!needs_shape)
        return FS_OK;
    memset(labels, 0, (size_t)patch->count * sizeof *labels);
    return fs_label_shape_faces(patch, labels, error);
}

fs_status fs_divide_smooth_face(const fs_mesh *mesh, fs_face faces[], fs_index count,
                                bool is_last[], fs_error *error)
{
    for (fs_index k = 0; k < count; k++)
        is_last[k] = k == count - 1;
    if (is_flat(mesh, faces, count))
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_index *labels = FS_NEW(&scratch, fs_index, count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_patch patch;
    fs_patch_parts parts;
    FS_TRY(fs_patch_build(&scratch, mesh, faces, count, &patch, error));
    FS_TRY(label_faces(&patch, labels, error));
    FS_TRY(fs_patch_divide_by(&scratch, &patch, labels, &parts, error));
    for (fs_index k = 0; k < count; k++)
        faces[k] = patch.facets[parts.facets.items[k]].face;
    for (fs_index part = 0; part < parts.facets.count; part++)
        is_last[parts.facets.start[part + 1] - 1] = true;
    return FS_OK;
}

// A smooth face, and the run of its faces that is taken.
typedef struct {
    fs_face *faces;
    fs_index count, first, end;
    uint8_t *reached; // has the bits of those that are taken
} smooth_face;

static bool find_doubtful_edge(const fs_mesh *mesh, smooth_face whole, fs_index ends[2])
{
    for (fs_index k = whole.first; k < whole.end; k++) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, whole.faces[k], nodes);
        for (int edge = 0; edge < corners; edge++) {
            const fs_index a = ends[0] = nodes[edge], b = ends[1] = nodes[(edge + 1) % corners];
            const fs_face next = fs_outer_face_across(mesh, whole.faces[k], a, b);
            if (!is_reached(whole.reached, next) &&
                !fs_meet_smoothly(mesh, whole.faces[k], next, a, b) &&
                fs_may_be_facets(mesh, whole.faces[k], next, a, b))
                return true;
        }
    }
    return false;
}

// Sets `missed` to a corner that was not reached, inside a CAD face that was; or leaves it.
static fs_status find_missed_corner(const fs_mesh *mesh, smooth_face whole, fs_index *missed,
                                    fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_taken = FS_NEW(&scratch, bool, mesh->corner_count);
    int64_t *numbers =
        FS_NEW(&scratch, int64_t, FS_MAX_FACE_CORNERS * (size_t)(whole.end - whole.first));
    FS_CHECK_MEMORY(&scratch, error);
    fs_index count = 0;
    for (fs_index k = 0; k < whole.count; k++) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, whole.faces[k], nodes);
        for (int a = 0; a < corners; a++) {
            if (mesh->cad_sites[nodes[a]] < 0 && k >= whole.first && k < whole.end)
                numbers[count++] = -mesh->cad_sites[nodes[a]];
            is_taken[nodes[a]] = true;
        }
    }
    fs_id_map cad_faces;
    FS_TRY(fs_id_map_build(&scratch, numbers, count, &cad_faces, error));
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        if (mesh->cad_sites[corner] < 0 && !is_taken[corner] &&
            fs_id_map_find(&cad_faces, -mesh->cad_sites[corner]) >= 0)
            *missed = corner;
    return FS_OK;
}

// Refuses a face of which the file shows more, and warns of one that may be larger.
static fs_status question_extent(const fs_mesh *mesh, const fs_place *place, smooth_face whole,
                                 fs_warnings *warnings, fs_error *error)
{
    fs_index ends[2], missed = -1;
    if (mesh->cad_sites)
        FS_TRY(find_missed_corner(mesh, whole, &missed, error));
    if (missed >= 0 && fs_has_smooth_cad_faces(mesh))
        return FS_REJECT(
            error, place->where,
            "face_at %s would take only part of surface %d of the geometry, and not that at %s: "
            "the "
            "mesh has creases or gaps in it\n"
            "If it is a bore, the elements are too large to follow it: mesh it finer, in Gmsh "
            "with Mesh.MeshSizeFromCurvature = 12. Or select by group or by `cylinder`.",
            fs_position_label(place->face_at).text, -mesh->cad_sites[missed],
            fs_position_label(mesh->positions[missed]).text);
    if (find_doubtful_edge(mesh, whole, ends))
        fs_warn(warnings, place->where,
                "face_at %s stops at the edge from %s to %s, which may be only a facet's edge "
                "on a coarsely meshed round surface\n"
                "See the area in `fesolve check`. If part of the face is missing, use a group or "
                "`cylinder`, or mesh it finer or with curved 10-node elements.",
                fs_position_label(place->face_at).text,
                fs_position_label(mesh->positions[ends[0]]).text,
                fs_position_label(mesh->positions[ends[1]]).text);
    return FS_OK;
}

// A point of the true surface lies off a facet by up to an eighth of the facet's length.
static fs_status check_distance(const fs_mesh *mesh, const fs_place *place,
                                const fs_surface_point *nearest, fs_error *error)
{
    fs_index nodes[FS_MAX_FACE_CORNERS];
    const int corners = fs_face_corners(mesh, nearest->face, nodes);
    double reach = fs_place_tolerance(mesh, place);
    for (int a = 0; a < corners; a++)
        reach = fmax(reach, fs_length(fs_subtract(mesh->positions[nodes[a]],
                                                  mesh->positions[nodes[(a + 1) % corners]])) /
                                4);
    if (nearest->distance <= reach)
        return FS_OK;
    fs_vector3 tangents[2];
    const fs_vector3 offset = fs_face_map_at(mesh, nearest->face, nearest->point, tangents);
    return FS_REJECT(error, place->where,
                     "there is no face at %s: the surface is %.4g away, at %s\n"
                     "Give a point on the face itself.",
                     fs_position_label(place->face_at).text, nearest->distance,
                     fs_position_label(fs_add(mesh->positions[nodes[0]], offset)).text);
}

// Takes only the face of the geometry that the first of the faces lies on.
static fs_status take_one_face(const fs_mesh *mesh, smooth_face *whole, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_last = FS_NEW(&scratch, bool, whole->count);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_face *faces = whole->faces, wanted = faces[0];
    FS_TRY(fs_divide_smooth_face(mesh, whole->faces, whole->count, is_last, error));
    fs_index last = 0;
    for (; faces[last].element != wanted.element || faces[last].side != wanted.side; last++)
        whole->first = is_last[last] ? last + 1 : whole->first;
    while (!is_last[last])
        last++;
    whole->end = last + 1;
    for (fs_index k = 0; k < whole->count; k++)
        if (k < whole->first || k >= whole->end)
            whole->reached[faces[k].element] &= (uint8_t) ~(1 << faces[k].side);
    return FS_OK;
}

fs_status fs_mark_smooth_face(const fs_mesh *mesh, const fs_place *place, bool touching,
                              fs_marks *marks, fs_warnings *warnings, fs_error *error)
{
    const fs_surface_point nearest = fs_locate_on_surface(mesh, place->face_at, NULL);
    FS_TRY(check_distance(mesh, place, &nearest, error));

    FS_SCRATCH(scratch);
    fs_face *faces = FS_NEW(&scratch, fs_face, fs_outer_face_count(mesh));
    uint8_t *reached = FS_NEW(&scratch, uint8_t, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    faces[0] = nearest.face;
    const fs_index count = fs_spread_over_smooth_face(mesh, faces, reached);
    smooth_face whole = {faces, count, 0, count, reached};
    if (!place->takes_tangent_faces)
        FS_TRY(take_one_face(mesh, &whole, error));

    if (fs_locate_on_surface(mesh, place->face_at, reached).distance <=
        nearest.distance + fs_default_tolerance(mesh))
        return FS_REJECT(error, place->where,
                         "face_at %s could mean more than one face\n"
                         "Give a point inside the face, away from its edges and from other bodies.",
                         fs_position_label(place->face_at).text);
    FS_TRY(question_extent(mesh, place, whole, warnings, error));
#pragma omp parallel for if (whole.end - whole.first > 256)
    for (fs_index k = whole.first; k < whole.end; k++) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, faces[k], nodes);
        fs_mark_edge_or_face(mesh, nodes, corners, touching, marks);
    }
    return FS_OK;
}
