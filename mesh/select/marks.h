// A selection in the making: for each element, a bit for each of its nodes, edges and faces.
// Intersections and unions are then operations on bits.
#pragma once

#include "mesh/box_tree.h"
#include "mesh/select.h"

typedef uint64_t fs_mark_bits;

// Bit a is node a; then come the edges and the faces in the order of the element's type.
enum {
    FS_FIRST_EDGE_MARK = FS_MAX_NODES_PER_ELEMENT,
    FS_FIRST_FACE_MARK = FS_FIRST_EDGE_MARK + FS_MAX_EDGES
};

static inline fs_mark_bits fs_mark(int place)
{
    return (fs_mark_bits)1 << place;
}

// Of an edge and the node in its middle, if there is one.
static inline fs_mark_bits fs_edge_marks(const fs_element_type *type, int edge)
{
    return fs_mark(FS_FIRST_EDGE_MARK + edge) |
           (fs_is_quadratic(type) ? fs_mark(type->corner_count + edge) : 0);
}

// The bits of each element; or of each node, as a flag. Only runs that have some take memory, so a
// small selection of a large mesh is cheap. Several threads may add at once; a failure marks the
// pool.
typedef struct {
    fs_pool *pool;
    fs_index run_count;
    _Atomic(fs_mark_bits *) *runs;
} fs_marks;

fs_marks fs_no_marks(fs_pool *pool, fs_index count);

static inline fs_mark_bits fs_marks_at(const fs_marks *marks, fs_index index)
{
    const fs_mark_bits *run = marks->runs[index / FS_RUN];
    return run ? run[index % FS_RUN] : 0;
}

// The bits of a run's members, or NULL if the pool fails.
fs_mark_bits *fs_open_run(fs_marks *marks, fs_index run);

static inline void fs_add_marks(fs_marks *marks, fs_index index, fs_mark_bits added)
{
    fs_mark_bits *run = marks->runs[index / FS_RUN];
    if (!run && added)
        run = fs_open_run(marks, index / FS_RUN);
    if (run) {
#pragma omp atomic
        run[index % FS_RUN] |= added;
    }
}

// On one thread, and only where there are some.
static inline void fs_replace_marks(fs_marks *marks, fs_index index, fs_mark_bits bits)
{
    marks->runs[index / FS_RUN][index % FS_RUN] = bits;
}

// The first index from this one on that has any bits, or -1.
static inline fs_index fs_next_marked(const fs_marks *marks, fs_index index)
{
    for (fs_index r = index / FS_RUN, i = index % FS_RUN; r < marks->run_count; r++, i = 0)
        for (const fs_mark_bits *run = marks->runs[r]; run && i < FS_RUN; i++)
            if (run[i])
                return r * FS_RUN + i;
    return -1;
}

#define FS_FOR_MARKED(index, marks)                                                                \
    for (fs_index index = fs_next_marked(marks, 0); (index) >= 0;                                  \
         (index) = fs_next_marked(marks, (index) + 1))

// The corners in a set of bits, with the edges, mid-edge nodes and faces between them.
fs_mark_bits fs_marks_between(const fs_element_type *type, unsigned corners);

// Of the nodes of a side, from one of them on.
fs_mark_bits fs_marks_of_side_nodes(const fs_element_side *side, int first);

// All nodes and edges of an element, and its outer faces.
fs_mark_bits fs_marks_of_element(const fs_mesh *mesh, fs_index element);

// Marks a node in every element that has it.
void fs_mark_node(const fs_mesh *mesh, fs_index node, fs_marks *marks);

// Marks an edge or a face, given by its corners, in the elements that have all of it. With
// `touching`, which an intersection needs, elements that have a part of it get that part marked.
void fs_mark_edge_or_face(const fs_mesh *mesh, const fs_index corners[], int count, bool touching,
                          fs_marks *marks);

fs_status fs_mark_group(const fs_mesh *mesh, const fs_group *group, bool touching, fs_marks *marks,
                        fs_error *error);

// Sets the flag of every marked node.
fs_status fs_flag_marked_nodes(fs_pool *pool, const fs_mesh *mesh, const fs_marks *marks,
                               fs_marks *flags, fs_error *error);

// Lists the marked nodes and faces, and the edges if there are no faces.
fs_status fs_list_marks(fs_pool *pool, const fs_mesh *mesh, const fs_marks *marks,
                        fs_selection *selection, fs_error *error);

// Lists the indices that have any bits.
fs_status fs_list_marked(fs_pool *pool, const fs_marks *marks, fs_index **listed,
                         fs_index *listed_count, fs_error *error);

// Lists the indices whose flag is set.
fs_status fs_list_flags(fs_pool *pool, const bool *flags, fs_index count, fs_index **listed,
                        fs_index *listed_count, fs_error *error);
