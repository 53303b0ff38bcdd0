#include "solver/constraints/mortar/sides.h"

#include "solver/constraints/joints/joints.h"

#include <stdlib.h>
#include <string.h>

static int compare_faces(const void *left, const void *right)
{
    const fs_tie_face *a = left, *b = right;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (fs_face_key(a->face) > fs_face_key(b->face)) -
           (fs_face_key(a->face) < fs_face_key(b->face));
}

static fs_status part_by_components(const fs_bodies *components, const fs_entry *entry,
                                    fs_tie_face faces[], fs_index count, fs_error *error)
{
    for (fs_index i = 0; i < count; i++)
        faces[i].part = components->of_elements[faces[i].face.element];
    qsort(faces, (size_t)count, sizeof *faces, compare_faces);
    if (faces[0].part == faces[count - 1].part)
        return FS_REJECT(error, entry->where,
                         "the faces of tie \"%s\" all belong to one body\nWiden `on` to the faces "
                         "of the other body, or name two sides with `between`.",
                         entry->name);
    return FS_OK;
}

// Lists the side's faces that may reach a box, if there is room, and returns their number. A place
// such as a plane catches both sides; the narrower selection then says which is which.
static fs_index take_faces(const fs_tie_side *side, fs_bounds near, const fs_tie_side *narrower,
                           fs_tie_face taken[])
{
    fs_index count = 0, k = 0;
    for (fs_index first = 0; first < side->count; first += FS_FACES_IN_BOX) {
        if (!fs_bounds_meet(side->boxes[first / FS_FACES_IN_BOX], near))
            continue;
        for (fs_index i = first; i < FS_MIN(first + FS_FACES_IN_BOX, side->count); i++) {
            const int64_t key = fs_face_key(side->faces[i].face);
            while (k < narrower->count && fs_face_key(narrower->faces[k].face) < key)
                k++;
            if (k < narrower->count && fs_face_key(narrower->faces[k].face) == key)
                continue;
            if (taken)
                taken[count] = side->faces[i];
            count++;
        }
    }
    return count;
}

static fs_status join_sides(fs_pool *pool, const fs_tie_entry *tie, const fs_tie_side sides[2],
                            fs_tie_face **faces, fs_index *count, fs_error *error)
{
    const bool second_is_wider = sides[1].count > sides[0].count;
    const fs_tie_side *wider = &sides[second_is_wider], *narrower = &sides[!second_is_wider];
    // If nothing is near, all faces stay, to tell how far apart the sides are.
    const fs_bounds near =
        take_faces(wider, narrower->whole, narrower, NULL) > 0 ? narrower->whole : wider->whole;
    const fs_index taken = take_faces(wider, near, narrower, NULL),
                   first_count = second_is_wider ? narrower->count : taken;
    if (taken == 0)
        return FS_REJECT(error, tie->entry.where,
                         "both sides of tie \"%s\" select the same faces\nIf that selection holds "
                         "the faces of both bodies, give it once, as `on`.",
                         tie->entry.name);
    *count = taken + narrower->count;
    fs_tie_face *made = *faces = FS_NEW(pool, fs_tie_face, *count);
    FS_CHECK_MEMORY(pool, error);
    take_faces(wider, near, narrower, made + (second_is_wider ? first_count : 0));
    memcpy(made + (second_is_wider ? 0 : first_count), narrower->faces,
           (size_t)narrower->count * sizeof *made);
    for (fs_index i = first_count; i < *count; i++)
        made[i].part = 1;
    return FS_OK;
}

fs_status fs_select_tie_faces(fs_pool *pool, const fs_model *model, const fs_tie_entry *tie,
                              fs_tie_sides *latest, fs_tie_face **faces, fs_index *count,
                              fs_warnings *warnings, fs_error *error)
{
    fs_tie_side *sides = latest->sides;
    const fs_region *regions[2] = {&tie->entry.region, &tie->other_side};
    for (int k = 0; k < 1 + (tie->other_side.place_count > 0); k++)
        if (!fs_is_same_side(&sides[k], tie, regions[k]))
            FS_TRY(fs_select_tie_side(model->mesh, tie, regions[k], latest->reaches, &sides[k],
                                      warnings, error));
    if (tie->other_side.place_count > 0)
        return join_sides(pool, tie, sides, faces, count, error);
    *count = sides[0].count;
    *faces = FS_NEW(pool, fs_tie_face, *count);
    FS_CHECK_MEMORY(pool, error);
    memcpy(*faces, sides[0].faces, (size_t)*count * sizeof **faces);
    return part_by_components(&model->joints->bodies.components, &tie->entry, *faces, *count,
                              error);
}

void fs_release_tie_sides(fs_tie_sides *latest)
{
    fs_pool_release(&latest->sides[0].pool);
    fs_pool_release(&latest->sides[1].pool);
}
