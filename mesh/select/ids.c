#include "mesh/select/ids.h"

#include "mesh/topology.h"

enum { SMALLEST_THREADED = 4096 };

fs_status fs_mesh_map_ids(fs_mesh *mesh, fs_error *error)
{
    FS_TRY(fs_id_map_build(&mesh->pool, mesh->node_ids, mesh->node_count, &mesh->node_map, error));
    return fs_id_map_build(&mesh->pool, mesh->element_ids, mesh->element_count, &mesh->element_map,
                           error);
}

bool fs_find_face_by_id(const fs_mesh *mesh, fs_face_id id, fs_face *face)
{
    const fs_index element = fs_id_map_find(&mesh->element_map, id.element);
    if (element < 0)
        return false;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    unsigned corners = 0;
    for (int a = 0; a < type->corner_count; a++)
        for (int k = 0; k < FS_MAX_FACE_CORNERS; k++)
            corners |= (unsigned)(mesh->node_ids[nodes[a]] == id.corners[k]) << a;
    for (*face = (fs_face){element, 0}; face->side < type->side_count; face->side++)
        if (type->sides[face->side].corner_bits == corners)
            return true;
    return false;
}

void fs_flag_listed_elements(const fs_mesh *mesh, const fs_id_lists *ids, fs_marks *flags)
{
#pragma omp parallel for if (ids->element_count > SMALLEST_THREADED)
    for (size_t i = 0; i < ids->element_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, ids->elements[i]);
        if (element >= 0)
            fs_add_marks(flags, element, 1);
    }
}

// A uniform load leaves nothing for the corners of a 6-node face, so its mid-edge nodes decide.
static void mark_covered_faces(const fs_mesh *mesh, fs_marks *marks)
{
    FS_FOR_MARKED (element, marks) {
        const fs_element_type *type = fs_element_type_of(mesh, element);
        for (int s = 0; s < type->side_count; s++) {
            const fs_element_side *side = &type->sides[s];
            const fs_mark_bits needed =
                fs_marks_of_side_nodes(side, side->node_count - side->corner_count);
            if ((fs_marks_at(marks, element) & needed) == needed &&
                mesh->neighbours[element][s] < 0)
                fs_add_marks(marks, element, fs_mark(FS_FIRST_FACE_MARK + s));
        }
    }
}

void fs_mark_listed(const fs_mesh *mesh, const fs_id_lists *ids, fs_marks *marks)
{
#pragma omp parallel for if (ids->node_count > SMALLEST_THREADED)
    for (size_t i = 0; i < ids->node_count; i++) {
        const fs_index node = fs_id_map_find(&mesh->node_map, ids->nodes[i]);
        if (node >= 0)
            fs_mark_node(mesh, node, marks);
    }
    if (ids->node_count > 0)
        mark_covered_faces(mesh, marks);
    for (size_t i = 0; i < ids->face_count; i++) {
        fs_face face;
        if (fs_find_face_by_id(mesh, ids->faces[i], &face))
            fs_add_marks(marks, face.element,
                         fs_marks_between(fs_element_type_of(mesh, face.element),
                                          fs_side_of(mesh, face)->corner_bits));
    }
}
