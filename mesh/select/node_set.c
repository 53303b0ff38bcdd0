#include "mesh/select/node_set.h"

#include "mesh/select/smooth_face.h"
#include "mesh/topology.h"

static bool lists_only_corners(const fs_mesh *mesh)
{
    return mesh->node_count == mesh->corner_count || mesh->has_added_nodes;
}

// The edges and outer faces of an element whose nodes are all marked. Added nodes follow their
// edge.
static fs_mark_bits marks_among(const fs_mesh *mesh, fs_index element, fs_mark_bits nodes)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_mark_bits marks =
        fs_marks_between(type, (unsigned)(nodes & (fs_mark(type->corner_count) - 1))) &
        fs_marks_of_element(mesh, element);
    if (lists_only_corners(mesh))
        return marks;
    for (int a = type->corner_count; a < type->node_count; a++)
        if (!(nodes & fs_mark(a)))
            marks &= ~fs_edge_marks(type, a - type->corner_count);
    for (int side = 0; side < type->side_count; side++)
        if (fs_marks_of_side_nodes(&type->sides[side], 0) & ~nodes)
            marks &= ~fs_mark(FS_FIRST_FACE_MARK + side);
    return marks | nodes;
}

static fs_mark_bits mark_of(fs_face face)
{
    return fs_mark(FS_FIRST_FACE_MARK + face.side);
}

// Takes the faces of one smooth face. If all are marked, it flags their corners; if not, it moves
// the marked ones to the front, and returns their number.
static fs_index sort_smooth_face(const fs_mesh *mesh, const fs_marks *marks, fs_face faces[],
                                 fs_index count, bool *on_whole_face)
{
    fs_index marked = 0;
    for (fs_index k = 0; k < count; k++)
        if (fs_marks_at(marks, faces[k].element) & mark_of(faces[k]))
            faces[marked++] = faces[k];
    if (marked < count)
        return marked;
    for (fs_index k = 0; k < count; k++) {
        fs_index corners[FS_MAX_FACE_CORNERS];
        for (int a = fs_face_corners(mesh, faces[k], corners); a-- > 0;)
            on_whole_face[corners[a]] = true;
    }
    return 0;
}

// The nodes of a shaft's side include the rim of its end, and so all corners of some triangles
// there. Such a triangle is not meant: the set has its corners for the sake of other smooth faces.
static fs_status drop_stray_faces(const fs_mesh *mesh, fs_marks *marks, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_face *faces = FS_NEW(&scratch, fs_face, fs_outer_face_count(mesh));
    uint8_t *reached = FS_NEW(&scratch, uint8_t, mesh->element_count);
    bool *on_whole_face = FS_NEW(&scratch, bool, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_index doubtful = 0;
    FS_FOR_MARKED (element, marks) {
        for (fs_face face = {element, 0}; face.side < FS_MAX_SIDES; face.side++) {
            if (!(fs_marks_at(marks, element) & mark_of(face)) || reached[element] >> face.side & 1)
                continue;
            faces[doubtful] = face;
            const fs_index count = fs_spread_over_smooth_face(mesh, faces + doubtful, reached);
            doubtful += sort_smooth_face(mesh, marks, faces + doubtful, count, on_whole_face);
        }
    }
    for (fs_index k = 0; k < doubtful; k++) {
        fs_index corners[FS_MAX_FACE_CORNERS];
        bool is_stray = true;
        for (int a = fs_face_corners(mesh, faces[k], corners); a-- > 0;)
            is_stray &= on_whole_face[corners[a]];
        if (is_stray)
            fs_replace_marks(marks, faces[k].element,
                             fs_marks_at(marks, faces[k].element) & ~mark_of(faces[k]));
    }
    return FS_OK;
}

fs_status fs_mark_node_set(const fs_mesh *mesh, const fs_group *group, fs_marks *marks,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_marks own = fs_no_marks(&scratch, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for if (group->count > 256)
    for (fs_index k = 0; k < group->count; k++)
        fs_mark_node(mesh, group->members[k], &own);
    FS_CHECK_MEMORY(&scratch, error);
    FS_FOR_MARKED (element, &own)
        fs_replace_marks(&own, element, marks_among(mesh, element, fs_marks_at(&own, element)));
    if (lists_only_corners(mesh))
        FS_TRY(drop_stray_faces(mesh, &own, error));
    FS_FOR_MARKED (element, &own)
        fs_add_marks(marks, element, fs_marks_at(&own, element));
    return FS_OK;
}
