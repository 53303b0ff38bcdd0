#include "mesh/select/node_set.h"

#include "mesh/element/tetrahedron.h"
#include "mesh/select/smooth_face.h"
#include "mesh/topology.h"

static bool lists_only_corners(const fs_mesh *mesh)
{
    return mesh->nodes_per_element == 4 || mesh->has_added_nodes;
}

// The edges and outer faces of an element whose nodes are all marked. Added nodes follow their
// edge.
static fs_mark_bits marks_among(const fs_mesh *mesh, fs_index element, fs_mark_bits nodes)
{
    fs_mark_bits marks =
        fs_marks_between(nodes & FS_ALL_CORNERS) & fs_marks_of_element(mesh, element);
    if (lists_only_corners(mesh))
        return marks;
    for (int edge = 0; edge < 6; edge++) {
        const unsigned ends = 1U << FS_EDGE_CORNERS[edge][0] | 1U << FS_EDGE_CORNERS[edge][1];
        // The edge lies on the faces opposite the other two corners.
        if (!(nodes >> (4 + edge) & 1))
            marks &= ~(fs_marks_between(ends) & ~ends) &
                     ~((FS_ALL_CORNERS & ~ends) << FS_FIRST_FACE_MARK);
    }
    return marks | nodes;
}

static fs_mark_bits mark_of(fs_face face)
{
    return 1U << (FS_FIRST_FACE_MARK + face.side);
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
        fs_index nodes[6];
        fs_face_nodes(mesh, faces[k], nodes);
        on_whole_face[nodes[0]] = on_whole_face[nodes[1]] = on_whole_face[nodes[2]] = true;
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
        for (fs_face face = {element, 0}; face.side < 4; face.side++) {
            if (!(fs_marks_at(marks, element) & mark_of(face)) || reached[element] >> face.side & 1)
                continue;
            faces[doubtful] = face;
            const fs_index count = fs_spread_over_smooth_face(mesh, faces + doubtful, reached);
            doubtful += sort_smooth_face(mesh, marks, faces + doubtful, count, on_whole_face);
        }
    }
    for (fs_index k = 0; k < doubtful; k++) {
        fs_index nodes[6];
        fs_face_nodes(mesh, faces[k], nodes);
        if (on_whole_face[nodes[0]] && on_whole_face[nodes[1]] && on_whole_face[nodes[2]])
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
