// Sets marks.
#include "mesh/select/marks.h"

#include "mesh/incidence.h"
#include "mesh/select/node_set.h"
#include "mesh/topology.h"

fs_marks fs_no_marks(fs_pool *pool, fs_index count)
{
    return (fs_marks){pool, fs_run_count(count),
                      FS_NEW(pool, _Atomic(fs_mark_bits *), fs_run_count(count))};
}

fs_mark_bits *fs_open_run(fs_marks *marks, fs_index run)
{
    fs_mark_bits *earlier = marks->runs[run];
    if (earlier)
        return earlier;
    fs_mark_bits *own = FS_NEW(marks->pool, fs_mark_bits, FS_RUN);
    return atomic_compare_exchange_strong(&marks->runs[run], &earlier, own) ? own : earlier;
}

fs_mark_bits fs_marks_between(const fs_element_type *type, unsigned corners)
{
    fs_mark_bits marks = corners;
    for (int edge = 0; edge < type->edge_count; edge++)
        if (corners >> type->edges[edge][0] & corners >> type->edges[edge][1] & 1)
            marks |= fs_edge_marks(type, edge);
    for (int side = 0; side < type->side_count; side++)
        if ((type->sides[side].corner_bits & ~corners) == 0)
            marks |= fs_mark(FS_FIRST_FACE_MARK + side);
    return marks;
}

fs_mark_bits fs_marks_of_side_nodes(const fs_element_side *side, int first)
{
    fs_mark_bits marks = 0;
    for (int a = first; a < side->node_count; a++)
        marks |= fs_mark(side->nodes[a]);
    return marks;
}

fs_mark_bits fs_marks_of_element(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_mark_bits marks = (fs_mark(type->node_count) - 1) | (fs_mark(type->edge_count) - 1)
                                                               << FS_FIRST_EDGE_MARK;
    for (int side = 0; side < type->side_count; side++)
        marks |= (fs_mark_bits)(mesh->neighbours[element][side] < 0) << (FS_FIRST_FACE_MARK + side);
    return marks;
}

void fs_mark_node(const fs_mesh *mesh, fs_index node, fs_marks *marks)
{
    const fs_lists *stars = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    for (fs_index k = stars->start[corner]; k < stars->start[corner + 1]; k++) {
        const int place = fs_place_in_element(mesh, fs_element_nodes(mesh, stars->items[k]), node);
        if (place >= 0)
            fs_add_marks(marks, stars->items[k], fs_mark(place));
    }
}

void fs_mark_edge_or_face(const fs_mesh *mesh, const fs_index corners[], int count, bool touching,
                          fs_marks *marks)
{
    const fs_lists *stars = &mesh->corner_elements;
    for (int pivot = 0; pivot < (touching ? count : 1); pivot++)
        for (fs_index k = stars->start[corners[pivot]]; k < stars->start[corners[pivot] + 1]; k++) {
            unsigned shared = 0;
            int shared_count = 0;
            for (int a = 0; a < count; a++) {
                const int position = fs_corner_position(mesh, stars->items[k], corners[a]);
                shared |= 1U << (position + 1) >> 1;
                shared_count += position >= 0;
            }
            if (touching || shared_count == count)
                fs_add_marks(marks, stars->items[k],
                             fs_marks_between(fs_element_type_of(mesh, stars->items[k]), shared));
        }
}

fs_status fs_mark_group(const fs_mesh *mesh, const fs_group *group, bool touching, fs_marks *marks,
                        fs_error *error)
{
    if (group->is_node_set)
        return fs_mark_node_set(mesh, group, marks, error);
    const int width = fs_group_width(group);
#pragma omp parallel for if (group->count > 256)
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index *member = group->members + (size_t)k * width;
        if (group->dimension == 3)
            fs_add_marks(marks, *member, fs_marks_of_element(mesh, *member));
        else if (group->dimension == 0)
            fs_mark_node(mesh, *member, marks);
        else
            fs_mark_edge_or_face(mesh, member, width - (member[width - 1] < 0), touching, marks);
    }
    return FS_OK;
}
