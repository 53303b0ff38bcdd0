#include "solver/constraints/contact/surfaces.h"

#include "base/disjoint_sets.h"
#include "mesh/measure.h"
#include "mesh/select/edge_kind.h"
#include "mesh/topology.h"
#include "mesh/walk.h"
#include "solver/constraints/contact/rest.h"
#include "solver/constraints/face_geometry.h"
#include "solver/constraints/mortar/tie_face.h"
#include "solver/model/building.h"
#include "solver/model/joints.h"

#include <stdlib.h>

// A face that ties cover by more than this share is theirs.
static const double TIED = 0.9;

static int compare_keys(const void *left, const void *right)
{
    const int64_t a = fs_face_key(*(const fs_face *)left), b = fs_face_key(*(const fs_face *)right);
    return (a > b) - (a < b);
}

static const fs_face *find_face(const fs_selection *selection, fs_face face)
{
    return bsearch(&face, selection->faces, (size_t)selection->face_count, sizeof face,
                   compare_keys);
}

static int compare_faces(const void *left, const void *right)
{
    const fs_contact_face *a = left, *b = right;
    return a->patch != b->patch ? a->patch - b->patch : compare_keys(&a->face, &b->face);
}

// Rubber is as soft as Young's modulus says where it can bulge, and far stiffer where it cannot.
static void measure(const fs_model *model, fs_contact_face *own)
{
    const fs_mesh *mesh = model->mesh;
    const fs_material *material = &model->materials[model->element_materials[own->face.element]];
    const fs_element_side *side = fs_side_of(mesh, own->face);
    const double confined = fs_lame_lambda(material) + 2 * fs_lame_mu(material),
                 modulus = fmin(sqrt(material->young * confined), 4 * material->young);
    own->width = sqrt((side->corner_count == 3 ? 2 : 1) * fs_face_area(mesh, own->face));
    own->thickness = fs_thickness_under(mesh, own->face);
    own->compliance = own->width / (side->node_count > side->corner_count ? 2 : 1) / modulus;
}

// Each face gets the first of its patch.
static fs_status find_patches(const fs_mesh *mesh, const fs_selection *selection,
                              fs_contact_face faces[], fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index *parents = FS_NEW(&scratch, fs_index, selection->face_count);
    bool *is_sharp = FS_NEW(&scratch, bool, mesh->corner_count),
         *is_curved = FS_NEW(&scratch, bool, selection->face_count);
    // The directions of the sharp edges that leave a corner cancel unless it is a tip.
    fs_vector3 *bends = FS_NEW(&scratch, fs_vector3, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < selection->face_count; i++)
        parents[i] = i;
    fs_index corners[FS_MAX_FACE_CORNERS];
    for (fs_index i = 0; i < selection->face_count; i++)
        for (int k = 0, count = fs_face_corners(mesh, faces[i].face, corners); k < count; k++) {
            const fs_index a = corners[k], b = corners[fs_next_corner(count, k)];
            const fs_face next = fs_outer_face_across(mesh, faces[i].face, a, b),
                          *found = find_face(selection, next);
            if (!fs_meet_smoothly(mesh, faces[i].face, next, a, b)) {
                const fs_vector3 along =
                    fs_unit(fs_subtract(mesh->positions[b], mesh->positions[a]));
                is_sharp[a] = is_sharp[b] = true;
                bends[a] = fs_add(bends[a], along);
                bends[b] = fs_subtract(bends[b], along);
            } else if (found)
                fs_unite(parents, i, (fs_index)(found - selection->faces));
        }
    for (fs_index i = 0; i < selection->face_count; i++) {
        faces[i].patch = fs_root_of(parents, i);
        is_curved[faces[i].patch] |= fs_tie_face_of(mesh, faces[i].face, 0, 0).curved;
    }
    for (fs_contact_face *own = faces; own < faces + selection->face_count; own++) {
        for (int k = 0, count = fs_face_corners(mesh, own->face, corners); k < count; k++)
            own->sharpness[k] = is_sharp[corners[k]] + (fs_length(bends[corners[k]]) > 1.2);
        own->shape = own->normals.is_flat      ? FS_AS_MESHED
                     : own->normals.doubt == 0 ? FS_ROUND
                     : is_curved[own->patch]   ? FS_AS_MESHED
                                               : FS_FACETED;
    }
    return FS_OK;
}

static fs_status add_side(fs_pool *pool, const fs_model *model, const fs_selection *selection,
                          int side, fs_contact *contact, fs_error *error)
{
    fs_contact_face *faces = contact->faces + contact->face_count;
    fs_face_normals *normals;
    FS_TRY(fs_find_normals(pool, model->mesh, selection, &normals, error));
#pragma omp parallel for schedule(dynamic, 64)
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        faces[i] = (fs_contact_face){face, side, model->joints->bodies.of_elements[face.element],
                                     .normals = normals[i]};
        measure(model, &faces[i]);
    }
    FS_TRY(find_patches(model->mesh, selection, faces, error));
    qsort(faces, (size_t)selection->face_count, sizeof *faces, compare_faces);
    for (fs_index i = 0, first = -1; i < selection->face_count; i++) {
        contact->patch_count += faces[i].patch != first;
        first = faces[i].patch;
        faces[i].patch = contact->patch_count - 1;
    }
    contact->face_count += selection->face_count;
    return FS_OK;
}

static fs_status select_side(fs_pool *pool, const fs_model *model, const fs_contact *contact,
                             fs_location where, const fs_region *region, fs_selection *selection,
                             fs_warnings *warnings, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    const double *covered = model->joints->covered;
    if (region->place_count > 0) {
        FS_TRY(
            fs_select(pool, mesh, region, FS_SELECT_NODES_EDGES_FACES, selection, warnings, error));
        fs_keep_outer_faces(mesh, selection);
    } else {
        *selection = (fs_selection){.faces = FS_NEW(pool, fs_face, fs_outer_face_count(mesh))};
        FS_CHECK_MEMORY(pool, error);
        for (int64_t key = 0; key < FS_MAX_SIDES * (int64_t)mesh->element_count; key++)
            if (mesh->neighbours[key / FS_MAX_SIDES][key % FS_MAX_SIDES] < 0)
                selection->faces[selection->face_count++] = fs_face_with_key(key);
    }
    fs_index count = 0;
    for (fs_index i = 0; i < selection->face_count; i++)
        if (!covered || covered[fs_face_key(selection->faces[i])] < TIED)
            selection->faces[count++] = selection->faces[i];
    selection->face_count = count;
    return count > 0 ? FS_OK
                     : FS_REJECT(error, region->place_count > 0 ? region->places[0].where : where,
                                 "%s \"%s\" selects no free outer faces here\nSelect faces or "
                                 "bodies. Those that share nodes, or are tied, cannot open.",
                                 contact->entry ? "contact" : "support", contact->name);
}

static bool has_one_body(const fs_model *model, const fs_selection *selection)
{
    const fs_index *bodies = model->joints->bodies.of_elements;
    for (fs_index i = 1; i < selection->face_count; i++)
        if (bodies[selection->faces[i].element] != bodies[selection->faces->element])
            return false;
    return true;
}

// A place such as a plane catches both sides. A selection of one body, or else the narrower one,
// then says which is which.
static void part_sides(const fs_model *model, fs_selection sides[2])
{
    const bool is_single = has_one_body(model, &sides[0]),
               second_is_wider = is_single != has_one_body(model, &sides[1])
                                     ? is_single
                                     : sides[1].face_count >= sides[0].face_count;
    fs_selection *wider = &sides[second_is_wider];
    fs_index count = 0;
    for (fs_index i = 0; i < wider->face_count; i++)
        if (!find_face(&sides[!second_is_wider], wider->faces[i]))
            wider->faces[count++] = wider->faces[i];
    wider->face_count = count;
}

static fs_status take_faces(fs_pool *pool, const fs_model *model, const fs_entry *entry,
                            const fs_region *other_side, fs_contact *contact, fs_warnings *warnings,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection sides[2] = {0};
    FS_TRY(select_side(&scratch, model, contact, entry->where, &entry->region, &sides[0], warnings,
                       error));
    if (other_side->place_count > 0) {
        FS_TRY(select_side(&scratch, model, contact, entry->where, other_side, &sides[1], warnings,
                           error));
        part_sides(model, sides);
    }
    if (sides[0].face_count == 0) { // the second has them all
        sides[0] = sides[1];
        sides[1].face_count = 0;
    }
    contact->faces = FS_NEW(pool, fs_contact_face, sides[0].face_count + sides[1].face_count);
    FS_CHECK_MEMORY(pool, error);
    for (int side = 0; side < 2 && sides[side].face_count > 0; side++)
        FS_TRY(add_side(pool, model, &sides[side], side, contact, error));
    contact->is_self_contact = contact->entry && sides[1].face_count == 0 &&
                               (other_side->place_count > 0 || has_one_body(model, &sides[0]));
    return contact->entry ? fs_summarise_selection(model->mesh, model->selections, "contact",
                                                   contact->name, &sides[0], error)
                          : FS_OK;
}

static bool overrides(const fs_contact *rival, const fs_contact *own)
{
    const bool has_sides = rival->face_count > 0 && rival->faces[rival->face_count - 1].side == 1;
    return (has_sides || rival->is_self_contact == own->is_self_contact) &&
           (rival->face_count < own->face_count ||
            (rival->face_count == own->face_count && rival > own));
}

// Two contacts of the same faces would share their pressure.
static fs_status find_claims(fs_model *model, int count, const fs_contact items[], fs_contact *own,
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index total = 0;
    for (int i = 0; i < count; i++)
        total += overrides(&items[i], own) ? 2 * items[i].face_count : 0;
    if (total == 0 || !own->entry->gives_way)
        return FS_OK;
    fs_lists claimed = {2 * count, FS_NEW(&scratch, fs_index, 2 * count + 1),
                        FS_NEW(&scratch, fs_index, total)};
    fs_index *places = FS_NEW(&scratch, fs_index[FS_MAX_SIDES], model->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < own->face_count; i++)
        places[fs_face_key(own->faces[i].face)] = i + 1;
    for (fs_index claim = 0, next = 0; claim < claimed.count; claimed.start[++claim] = next) {
        const fs_contact *rival = &items[claim / 2];
        for (fs_index i = 0; i < rival->face_count && overrides(rival, own); i++) {
            const fs_index place = places[fs_face_key(rival->faces[i].face)];
            if (place > 0 && (rival->faces[i].side == claim % 2 ||
                              rival->faces[rival->face_count - 1].side == 0))
                claimed.items[next++] = place - 1;
        }
    }
    return fs_lists_transpose(&model->pool, &claimed, own->face_count, &own->claims, NULL, error);
}

fs_status fs_build_contacts(const fs_description *description, fs_model *model,
                            fs_warnings *warnings, fs_error *error)
{
    if (description->contact_count == 0)
        return FS_OK;
    fs_contacts *contacts = FS_NEW(&model->pool, fs_contacts, 1);
    fs_contact *items = FS_NEW(&model->pool, fs_contact, description->contact_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (int i = 0; i < description->contact_count; i++) {
        const fs_contact_entry *entry = &description->contacts[i];
        items[i] = (fs_contact){entry->entry.name, entry, -1, entry->law};
        if (entry->gap_count == 0)
            FS_TRY(take_faces(&model->pool, model, &entry->entry, &entry->other_side, &items[i],
                              warnings, error));
    }
    for (int i = 0; i < description->contact_count; i++)
        if (items[i].face_count > 0) {
            FS_TRY(find_claims(model, description->contact_count, items, &items[i], error));
            FS_TRY(fs_pair_contact_at_rest(&model->pool, model, &items[i], error));
        }
    *contacts = (fs_contacts){description->contact_count, items};
    model->contacts = contacts;
    return FS_OK;
}

static int count_contacts(const fs_description *description)
{
    int count = description->contact_count;
    for (int i = 0; i < description->support_count; i++)
        count += description->supports[i].kind == FS_SUPPORT_COMPRESSION;
    return count;
}

bool fs_has_contact(const fs_description *description)
{
    return count_contacts(description) > 0;
}

fs_status fs_take_contacts(const fs_description *description, fs_step *step, fs_warnings *warnings,
                           fs_error *error)
{
    const fs_model *model = step->model;
    const int count = count_contacts(description);
    if (count == 0)
        return FS_OK;
    fs_contacts *contacts = FS_NEW(&step->pool, fs_contacts, 1);
    fs_contact *next = FS_NEW(&step->pool, fs_contact, count);
    FS_CHECK_MEMORY(&step->pool, error);
    *contacts = (fs_contacts){count, next};
    step->contacts = contacts;
    for (int i = 0; i < description->contact_count; i++, next++) {
        *next = model->contacts->items[i];
        next->law = description->contacts[i].law;
        next->is_removed = description->contacts[i].is_removed;
        if (next->entry->gap_count > 0)
            FS_TRY(fs_pair_contact_at_rest(&step->pool, model, next, error));
    }
    for (int i = 0; i < description->support_count; i++) {
        const fs_support_entry *support = &description->supports[i];
        if (support->kind != FS_SUPPORT_COMPRESSION)
            continue;
        *next = (fs_contact){support->entry.name, NULL, i, {support->friction}};
        FS_TRY(take_faces(&step->pool, model, &support->entry, &(fs_region){0}, next, warnings,
                          error));
        FS_TRY(fs_pair_contact_at_rest(&step->pool, model, next++, error));
    }
    return FS_OK;
}
