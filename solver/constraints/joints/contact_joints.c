#include "solver/constraints/joints/contact_joints.h"

#include <stdlib.h>

// Sets of a contact's sides.
enum { FIRST = 1, SECOND = 2, BOTH = FIRST | SECOND };

// The sides that each face and each body lies in. Without a second side, all lie in both.
typedef struct {
    uint8_t *of_faces, *of_bodies;
} membership;

static fs_status make_membership(fs_pool *pool, const fs_model *model, membership *sides,
                                 fs_error *error)
{
    *sides = (membership){FS_NEW(pool, uint8_t, FS_MAX_SIDES * (size_t)model->mesh->element_count),
                          FS_NEW(pool, uint8_t, model->joints->bodies.count)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static void set_members(const fs_contact *contact, membership sides)
{
    bool has_second = false;
    for (fs_index i = 0; i < contact->face_count; i++)
        has_second |= contact->faces[i].side == 1;
    for (fs_index i = 0; i < contact->face_count; i++) {
        const fs_contact_face *face = &contact->faces[i];
        const uint8_t own = !has_second ? BOTH : face->side == 0 ? FIRST : SECOND;
        sides.of_faces[fs_face_key(face->face)] |= own;
        sides.of_bodies[face->body] |= own;
    }
}

static void clear_members(const fs_contact *contact, membership sides)
{
    for (fs_index i = 0; i < contact->face_count; i++)
        sides.of_faces[fs_face_key(contact->faces[i].face)] =
            sides.of_bodies[contact->faces[i].body] = 0;
}

static bool are_in_order(const uint8_t sides[], int64_t first, int64_t second)
{
    return sides[first] & FIRST && sides[second] & SECOND;
}

static fs_facet reversed(fs_facet facet)
{
    fs_facet other = facet;
    for (int side = 0; side < 2; side++) {
        other.bodies[side] = facet.bodies[!side];
        other.faces[side] = facet.faces[!side];
        memcpy(other.points[side], facet.points[!side], sizeof other.points[side]);
    }
    other.normal = fs_scale(-1, facet.normal);
    return other;
}

// Moves the contact's facets to the end, in the order of its sides. Returns how many are left.
static fs_index set_aside(membership sides, fs_facet facets[], fs_index count)
{
    for (fs_index i = count; i-- > 0;) {
        const fs_facet facet = facets[i];
        const int64_t first = fs_face_key(facet.faces[0]), second = fs_face_key(facet.faces[1]);
        if (!are_in_order(sides.of_faces, first, second) &&
            !are_in_order(sides.of_faces, second, first))
            continue;
        facets[i] = facets[--count];
        facets[count] = are_in_order(sides.of_bodies, facet.bodies[0], facet.bodies[1])
                            ? facet
                            : reversed(facet);
    }
    return count;
}

// False if it has more than two bodies, or none.
static bool find_only_pair(const fs_contact *contact, membership sides, fs_index pair[2])
{
    if (contact->face_count == 0)
        return false;
    fs_index lowest = contact->faces->body, highest = lowest;
    for (fs_index i = 0; i < contact->face_count; i++) {
        lowest = FS_MIN(lowest, contact->faces[i].body);
        highest = FS_MAX(highest, contact->faces[i].body);
    }
    for (fs_index i = 0; i < contact->face_count; i++)
        if (contact->faces[i].body != lowest && contact->faces[i].body != highest)
            return false;
    const bool is_ascending = are_in_order(sides.of_bodies, lowest, highest);
    pair[!is_ascending] = lowest;
    pair[is_ascending] = highest;
    return true;
}

fs_status fs_add_contact_joints(fs_model *model, fs_facet facets[], fs_index *count,
                                fs_error *error)
{
    fs_joints *joints = model->joints;
    if (!model->contacts)
        return FS_OK;
    FS_SCRATCH(scratch);
    membership sides;
    FS_TRY(make_membership(&scratch, model, &sides, error));
    for (int c = 0; c < model->contacts->count; c++) {
        const fs_contact *contact = &model->contacts->items[c];
        set_members(contact, sides);
        const fs_index left = set_aside(sides, facets, *count);
        fs_joint_range added;
        FS_TRY(fs_add_joints(model, FS_IN_CONTACT, facets + left, *count - left, &added, error));
        *count = left;
        fs_joint apart = {.kind = FS_IN_CONTACT, .facets = FS_NEW(&model->pool, fs_facet, 0)};
        if (added.count == 0 && find_only_pair(contact, sides, apart.bodies))
            FS_APPEND(&model->pool, error, joints->list, apart);
        for (fs_index i = added.first; i < fs_joint_count(model); i++)
            joints->list.items[i].contact = c;
        clear_members(contact, sides);
    }
    joints->contacts.count = fs_joint_count(model) - joints->contacts.first;
    return FS_OK;
}

fs_status fs_drop_facets_in_contact(const fs_model *model, fs_facet facets[], fs_index *count,
                                    fs_error *error)
{
    if (!model->contacts)
        return FS_OK;
    FS_SCRATCH(scratch);
    membership sides;
    FS_TRY(make_membership(&scratch, model, &sides, error));
    for (int c = 0; c < model->contacts->count; c++) {
        set_members(&model->contacts->items[c], sides);
        *count = set_aside(sides, facets, *count);
        clear_members(&model->contacts->items[c], sides);
    }
    return FS_OK;
}

static int compare_with_patch(const void *patch, const void *face)
{
    return *(const fs_index *)patch - ((const fs_contact_face *)face)->patch;
}

int fs_side_of_patch(const fs_contact *contact, fs_index patch)
{
    const fs_contact_face *face = bsearch(&patch, contact->faces, (size_t)contact->face_count,
                                          sizeof *face, compare_with_patch);
    return face->side;
}
