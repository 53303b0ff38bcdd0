#include "solver/constraints/joints/joints.h"

#include "mesh/measure.h"
#include "solver/constraints/joints/clamps.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/constraints/joints/unjoined.h"
#include "solver/constraints/ties.h"
#include "solver/model/contacts.h"

#include <stdlib.h>

static int compare_pairs(const fs_index a[2], const fs_index b[2])
{
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

static int compare_facets(const void *left, const void *right)
{
    const fs_facet *a = left, *b = right;
    int64_t order = compare_pairs(a->bodies, b->bodies);
    for (int side = 0; side < 2 && order == 0; side++)
        order = fs_face_key(a->faces[side]) - fs_face_key(b->faces[side]);
    return (order > 0) - (order < 0);
}

static fs_joint joint_of(const fs_mesh *mesh, fs_joint_kind kind, fs_facet facets[], fs_index count)
{
    fs_joint joint = {.kind = kind,
                      .bodies = {facets->bodies[0], facets->bodies[1]},
                      .facet_count = count,
                      .facets = facets};
    double faceting = 0;
    for (fs_index i = 0; i < count; i++)
        joint.area += facets[i].area;
    for (fs_index i = 0; i < count; i++) {
        const double share = joint.area > 0 ? facets[i].area / joint.area : 1.0 / count;
        joint.centroid =
            fs_add_scaled(joint.centroid, share, fs_subtract(facets[i].centre, facets->centre));
        joint.gap += share * facets[i].gap;
        faceting += share * fs_mean_faceting(mesh, &facets[i]);
    }
    joint.centroid = fs_add(joint.centroid, facets->centre);
    joint.gap = fabs(joint.gap) > faceting ? joint.gap : 0;
    return joint;
}

fs_status fs_add_joints(fs_model *model, fs_joint_kind kind, fs_facet facets[], fs_index count,
                        fs_joint_range *added, fs_error *error)
{
    fs_joints *joints = model->joints;
    *added = (fs_joint_range){(fs_index)joints->list.count};
    if (count == 0)
        return FS_OK;
    fs_facet *kept = FS_NEW(&model->pool, fs_facet, count);
    FS_CHECK_MEMORY(&model->pool, error);
    qsort(facets, (size_t)count, sizeof *facets, compare_facets);
    memcpy(kept, facets, (size_t)count * sizeof *kept);
    for (fs_index first = 0, end = 0; first < count; first = end, added->count++) {
        while (end < count && compare_pairs(kept[first].bodies, kept[end].bodies) == 0)
            end++;
        FS_APPEND(&model->pool, error, joints->list,
                  joint_of(model->mesh, kind, kept + first, end - first));
    }
    return FS_OK;
}

static int compare_with_joint(const void *pair, const void *joint)
{
    return compare_pairs(pair, ((const fs_joint *)joint)->bodies);
}

fs_joint *fs_find_joint(const fs_joints *joints, fs_joint_range range, fs_index first,
                        fs_index second)
{
    return range.count == 0 ? NULL
                            : bsearch((fs_index[]){first, second}, joints->list.items + range.first,
                                      (size_t)range.count, sizeof(fs_joint), compare_with_joint);
}

fs_facet fs_facet_of(const fs_model *model, const fs_overlap *overlap, int dependent_side)
{
    const fs_mesh *mesh = model->mesh;
    const fs_tie_face *const faces[2] = {overlap->dependent, overlap->master};
    const double *const points[2] = {overlap->centre.dependent, overlap->centre.master};
    fs_facet facet = {.gap = overlap->mean_gap,
                      .faceting = fmax(faces[0]->faceting, faces[1]->faceting)};
    for (int i = 0; i < 2; i++) {
        const int side = i ^ dependent_side;
        fs_vector3 tangents[2];
        const fs_vector3 offset = fs_face_map_at(mesh, faces[i]->face, points[i], tangents),
                         normal = fs_cross(tangents[0], tangents[1]);
        facet.bodies[side] = model->joints->bodies.of_elements[faces[i]->face.element];
        facet.faces[side] = faces[i]->face;
        memcpy(facet.points[side], points[i], sizeof facet.points[side]);
        facet.centre =
            fs_add_scaled(facet.centre, 0.5, fs_add(mesh->positions[faces[i]->nodes[0]], offset));
        facet.normal = fs_add_scaled(facet.normal, side == 0 ? 1 : -1, fs_unit(normal));
        const double area =
            faces[i]->curved ? fs_length(normal) * fs_side_of(mesh, faces[i]->face)->type->measure
                             : faces[i]->area;
        facet.area += overlap->shares[i] * area / 2;
    }
    facet.normal = fs_unit(facet.normal);
    return facet;
}

fs_status fs_begin_joints(fs_model *model, fs_error *error)
{
    model->joints = FS_NEW(&model->pool, fs_joints, 1);
    FS_CHECK_MEMORY(&model->pool, error);
    FS_TRY(fs_find_split_faces(&model->pool, model->mesh, &model->joints->split_faces, error));
    FS_TRY(fs_find_named_bodies(&model->pool, model, &model->joints->bodies, error));
    return model->joints->bodies.count > 1 ? fs_find_shared_nodes(model, error) : FS_OK;
}

// The entry that makes a joint, if the user has named it; or else NULL.
static const fs_entry *named_entry_of(const fs_model *model, const fs_joint *joint)
{
    if (joint->kind != FS_IN_CONTACT)
        return joint->tie && joint->tie->has_name ? &joint->tie->entry : NULL;
    const fs_contact_entry *contact = model->contacts->items[joint->contact].entry;
    return contact->has_name ? &contact->entry : NULL;
}

// An entry that joins several pairs of bodies adds their names to its own. Where a pair is joined
// too, its unjoined faces say so.
static fs_status name_joints(fs_model *model, fs_error *error)
{
    fs_joint *list = model->joints->list.items;
    const fs_index count = fs_joint_count(model);
    for (fs_joint *joint = list; joint < list + count; joint++) {
        const char *first = fs_side_name(model, joint, 0), *second = fs_side_name(model, joint, 1);
        const fs_entry *entry = named_entry_of(model, joint);
        if (!entry)
            joint->name = fs_format(&model->pool, "%s/%s", first, second);
        else if ((joint > list && named_entry_of(model, joint - 1) == entry) ||
                 (joint + 1 < list + count && named_entry_of(model, joint + 1) == entry))
            joint->name = fs_format(&model->pool, "%s: %s/%s", entry->name, first, second);
        else
            joint->name = entry->name;
    }
    for (const fs_joint *joint = list; joint < list + model->joints->unjoined.first; joint++) {
        fs_joint *rest = fs_unjoined_between(model->joints, joint->bodies);
        if (rest)
            rest->name = fs_format(&model->pool, "%s/%s (unjoined)", fs_side_name(model, rest, 0),
                                   fs_side_name(model, rest, 1));
    }
    FS_CHECK_MEMORY(&model->pool, error);
    return fs_number_equal_names(&model->pool, &list->name, count, sizeof *list, error);
}

fs_status fs_complete_joints(fs_model *model, fs_error *error)
{
    model->joints->contacts.first = fs_joint_count(model);
    FS_TRY(fs_find_loose_joints(model, error));
    if (fs_joint_count(model) == 0)
        return FS_OK;
    FS_TRY(fs_find_clamped_faces(model, error));
    return name_joints(model, error);
}

const fs_joint *fs_missing_joint_of(const fs_model *model, fs_index element)
{
    const fs_joints *joints = model->joints;
    const fs_index component = joints->bodies.components.of_elements[element];
    for (fs_index i = joints->unjoined.first; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &joints->list.items[i];
        if (joint->remedy && (joints->bodies.items[joint->bodies[0]].component == component) !=
                                 (joints->bodies.items[joint->bodies[1]].component == component))
            return joint;
    }
    return NULL;
}
