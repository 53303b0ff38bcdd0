#include "solver/constraints/joints/contact_sides.h"

#include <stdlib.h>

fs_status fs_select_joint_faces(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                                fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    fs_place everywhere = {.in_box = true, .box = {mesh->lower, mesh->upper}};
    everywhere.within = fs_length(fs_subtract(mesh->upper, mesh->lower));
    FS_TRY(fs_select(pool, mesh, region->place_count > 0 ? region : &(fs_region){1, &everywhere},
                     FS_SELECT_NODES_EDGES_FACES, selection, warnings, error));
    fs_keep_outer_faces(mesh, selection);
    return FS_OK;
}

static void release_warnings(fs_warnings *warnings)
{
    fs_pool_release(&warnings->pool);
}

fs_status fs_select_contact_sides(fs_pool *pool, const fs_description *description,
                                  const fs_mesh *mesh, fs_contact_sides **all, fs_error *error)
{
    // The contacts give these themselves, when they are built.
    fs_warnings repeated __attribute__((cleanup(release_warnings))) = {0};
    *all = FS_NEW(pool, fs_contact_sides, description->contact_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < description->contact_count; i++) {
        const fs_contact_entry *entry = (*all)[i].entry = &description->contacts[i];
        fs_selection *sides = (*all)[i].sides;
        FS_TRY(
            fs_select_joint_faces(pool, mesh, &entry->entry.region, &sides[0], &repeated, error));
        sides[1] = sides[0];
        if (entry->other_side.place_count > 0)
            FS_TRY(
                fs_select_joint_faces(pool, mesh, &entry->other_side, &sides[1], &repeated, error));
    }
    return FS_OK;
}

int fs_compare_faces(const void *left, const void *right)
{
    const int64_t a = fs_face_key(*(const fs_face *)left), b = fs_face_key(*(const fs_face *)right);
    return (a > b) - (a < b);
}

static bool has_face(const fs_selection *side, fs_face face)
{
    return side->face_count > 0 &&
           bsearch(&face, side->faces, (size_t)side->face_count, sizeof face, fs_compare_faces);
}

const fs_contact_entry *fs_contact_of_faces(const fs_contact_sides all[], int count, fs_face first,
                                            fs_face second)
{
    for (int i = 0; i < count; i++)
        for (int side = 0; side < 2; side++)
            if (has_face(&all[i].sides[side], first) && has_face(&all[i].sides[!side], second))
                return all[i].entry;
    return NULL;
}
