// Turns marks into ascending lists.
#include "mesh/nonconforming.h"
#include "mesh/select/marks.h"
#include "mesh/topology.h"

fs_status fs_flag_marked_nodes(fs_pool *pool, const fs_mesh *mesh, const fs_marks *marks,
                               fs_marks *flags, fs_error *error)
{
    const fs_mark_bits node_marks = fs_mark(FS_FIRST_EDGE_MARK) - 1;
    *flags = fs_no_marks(pool, mesh->node_count);
    FS_CHECK_MEMORY(pool, error);
    FS_FOR_MARKED (element, marks) {
        for (fs_mark_bits left = fs_marks_at(marks, element) & node_marks; left; left &= left - 1) {
            const fs_index node = fs_element_nodes(mesh, element)[__builtin_ctzll(left)];
            if (!fs_marks_at(flags, node))
                fs_add_marks(flags, node, 1);
        }
    }
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_list_marked(fs_pool *pool, const fs_marks *marks, fs_index **listed,
                         fs_index *listed_count, fs_error *error)
{
    fs_index count = 0;
    FS_FOR_MARKED (index, marks)
        count++;
    fs_index *indices = *listed = FS_NEW(pool, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
    FS_FOR_MARKED (index, marks)
        *indices++ = index;
    *listed_count = count;
    return FS_OK;
}

fs_status fs_list_flags(fs_pool *pool, const bool *flags, fs_index count, fs_index **listed,
                        fs_index *listed_count, fs_error *error)
{
    fs_index total = 0;
    for (fs_index i = 0; i < count; i++)
        total += flags[i];
    fs_index *indices = *listed = FS_NEW(pool, fs_index, total);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0, at = 0; at < total; i++) {
        indices[at] = i;
        at += flags[i];
    }
    *listed_count = total;
    return FS_OK;
}

static bool is_marked(const fs_marks *marks, fs_face face)
{
    return fs_marks_at(marks, face.element) & fs_mark(FS_FIRST_FACE_MARK + face.side);
}

// An inner face that is marked from both sides counts for the lower element, or if it is split, for
// the one with the quadrilateral.
static bool is_listed_by_neighbour(const fs_mesh *mesh, const fs_marks *marks, fs_face face)
{
    fs_face opposite[2];
    return fs_opposite_faces(mesh, face, opposite) == 1 &&
           (opposite->element < face.element || fs_is_split(mesh, face)) &&
           is_marked(marks, *opposite);
}

// Counts the faces, and lists them if there is room.
static fs_index find_faces(const fs_mesh *mesh, const fs_marks *marks, fs_face *faces)
{
    fs_index count = 0;
    FS_FOR_MARKED (element, marks) {
        for (fs_mark_bits left = fs_marks_at(marks, element) >> FS_FIRST_FACE_MARK; left;
             left &= left - 1) {
            const fs_face face = {element, __builtin_ctzll(left)};
            if (is_listed_by_neighbour(mesh, marks, face))
                continue;
            if (faces)
                faces[count] = face;
            count++;
        }
    }
    return count;
}

// Inserts an edge among a corner's, which ascend by their other end. Returns their new number.
static fs_index insert_edge(fs_edge *edges, fs_index count, fs_edge edge)
{
    fs_index at = count;
    while (at > 0 && edges[at - 1].ends[1] > edge.ends[1])
        at--;
    if (at > 0 && edges[at - 1].ends[1] == edge.ends[1]) {
        edges[at - 1].middle = FS_MAX(edges[at - 1].middle, edge.middle);
        return count;
    }
    for (fs_index k = count; k > at; k--)
        edges[k] = edges[k - 1];
    edges[at] = edge;
    return count + 1;
}

// The marked edges from a corner to higher ones: at most four for each element at the corner.
static fs_index find_edges(const fs_mesh *mesh, const fs_marks *marks, fs_index corner,
                           fs_edge *edges)
{
    const fs_lists *stars = &mesh->corner_elements;
    fs_index count = 0;
    for (fs_index k = stars->start[corner]; k < stars->start[corner + 1]; k++) {
        const fs_element_type *type = fs_element_type_of(mesh, stars->items[k]);
        const fs_index *nodes = fs_element_nodes(mesh, stars->items[k]);
        for (fs_mark_bits left = fs_marks_at(marks, stars->items[k]) >> FS_FIRST_EDGE_MARK &
                                 (fs_mark(type->edge_count) - 1);
             left; left &= left - 1) {
            const int edge = __builtin_ctzll(left);
            const fs_index a = nodes[type->edges[edge][0]], b = nodes[type->edges[edge][1]];
            const fs_index middle = fs_is_quadratic(type) ? nodes[type->corner_count + edge] : -1;
            if (FS_MIN(a, b) == corner)
                count = insert_edge(edges, count, (fs_edge){{corner, FS_MAX(a, b)}, middle});
        }
    }
    return count;
}

static fs_status list_edges(fs_pool *pool, const fs_mesh *mesh, const fs_marks *marks,
                            fs_selection *selection, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index *corners = selection->nodes, *star_start = mesh->corner_elements.start;
    size_t *starts = FS_NEW(&scratch, size_t, selection->node_count + 1);
    fs_index *counts = FS_NEW(&scratch, fs_index, selection->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_index corner_count = 0;
    for (fs_index i = 0; i < selection->node_count && corners[i] < mesh->corner_count; i++)
        starts[++corner_count] =
            starts[i] + 4 * (size_t)(star_start[corners[i] + 1] - star_start[corners[i]]);
    fs_edge *found = FS_NEW(&scratch, fs_edge, starts[corner_count]);
    FS_CHECK_MEMORY(&scratch, error);

    fs_index total = 0;
#pragma omp parallel for reduction(+ : total) if (corner_count > 256)
    for (fs_index i = 0; i < corner_count; i++)
        total += counts[i] = find_edges(mesh, marks, corners[i], found + starts[i]);
    selection->edges = FS_NEW(pool, fs_edge, total);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < corner_count; i++)
        for (fs_index k = 0; k < counts[i]; k++)
            selection->edges[selection->edge_count++] = found[starts[i] + k];
    return FS_OK;
}

fs_status fs_list_marks(fs_pool *pool, const fs_mesh *mesh, const fs_marks *marks,
                        fs_selection *selection, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_marks flags;
    FS_TRY(fs_flag_marked_nodes(&scratch, mesh, marks, &flags, error));
    FS_TRY(fs_list_marked(pool, &flags, &selection->nodes, &selection->node_count, error));

    selection->face_count = find_faces(mesh, marks, NULL);
    if (selection->face_count == 0)
        return list_edges(pool, mesh, marks, selection, error);
    selection->faces = FS_NEW(pool, fs_face, selection->face_count);
    FS_CHECK_MEMORY(pool, error);
    find_faces(mesh, marks, selection->faces);
    return FS_OK;
}
