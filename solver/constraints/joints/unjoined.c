#include "solver/constraints/joints/unjoined.h"

#include "solver/constraints/joints/buried.h"
#include "solver/constraints/joints/contact_joints.h"
#include "solver/constraints/mortar/faceting.h"

#include <stdlib.h>

// Bodies nearly touch within this share of their size, whatever their meshes.
static const double NEAR = 0.04;

// Two meshes of a round outline leave up to this share of a tied face bare.
static const double ROUND_RIM = 0.1;

typedef struct {
    const fs_model *model;
    const fs_vector3 *displacements; // or NULL
    fs_index count;
    fs_tie_face *faces; // body by body
    double *depths;     // for each: how far another may penetrate it
    fs_overlaps overlaps;
    const fs_overlap **nearest; // for each face
    int64_t (*tied)[2];         // the keys of tied faces that are both partly bare, ascending
    size_t tied_count;
} facing_search;

double fs_size_of_pair(const fs_joints *joints, const fs_index bodies[2])
{
    return cbrt(
        fmin(joints->bodies.items[bodies[0]].volume, joints->bodies.items[bodies[1]].volume));
}

static double covered_share(const fs_joints *joints, fs_face face)
{
    return joints->covered ? joints->covered[fs_face_key(face)] : 0;
}

static bool is_bare(const fs_model *model, fs_face face)
{
    return model->mesh->neighbours[face.element][face.side] < 0 &&
           covered_share(model->joints, face) <
               (fs_has_curved_edges(model->mesh, face.element) ? 1 - ROUND_RIM : 1);
}

// No pair is larger than the second largest body.
static double largest_pair_volume(const fs_named_bodies *bodies)
{
    double first = 0, second = 0;
    for (fs_index i = 0; i < bodies->count; i++) {
        second = fmax(second, fmin(first, bodies->items[i].volume));
        first = fmax(first, bodies->items[i].volume);
    }
    return second;
}

static fs_status list_faces(fs_pool *pool, facing_search *search, fs_error *error)
{
    const fs_mesh *mesh = search->model->mesh;
    const fs_named_bodies *bodies = &search->model->joints->bodies;
    fs_index *places = FS_NEW(pool, fs_index, bodies->count + 1);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            places[bodies->of_elements[element] + 1] +=
                is_bare(search->model, (fs_face){element, side});
    for (fs_index body = 0; body < bodies->count; body++)
        places[body + 1] += places[body];
    search->count = places[bodies->count];
    search->faces = FS_NEW(pool, fs_tie_face, search->count);
    search->depths = FS_NEW(pool, double, search->count);
    search->nearest = FS_NEW(pool, const fs_overlap *, search->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_face face = {element}; face.side < FS_MAX_SIDES; face.side++)
            if (is_bare(search->model, face))
                search->faces[places[bodies->of_elements[element]]++].face = face;

    const double largest = largest_pair_volume(bodies);
#pragma omp parallel for
    for (fs_index i = 0; i < search->count; i++) {
        fs_tie_face *face = &search->faces[i];
        const fs_index body = bodies->of_elements[face->face.element];
        *face = fs_tie_face_of(mesh, face->face, body, 0);
        search->depths[i] = face->reach;
        face->reach += NEAR * cbrt(fmin(bodies->items[body].volume, largest));
        for (int a = 0; search->displacements && a < fs_side_of(mesh, face->face)->corner_count;
             a++)
            face->reach = fmax(face->reach, 2 * fs_length(search->displacements[face->nodes[a]]));
    }
    return FS_OK;
}

static int compare_keys(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    const int64_t difference = a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
    return (difference > 0) - (difference < 0);
}

static void set_keys(fs_face first, fs_face second, int64_t keys[2])
{
    keys[0] = FS_MIN(fs_face_key(first), fs_face_key(second));
    keys[1] = FS_MAX(fs_face_key(first), fs_face_key(second));
}

static fs_status list_tied(fs_pool *pool, facing_search *search, fs_error *error)
{
    const fs_joints *joints = search->model->joints;
    size_t most = 0;
    for (fs_index i = joints->bonded.count; i < joints->contacts.first; i++)
        most += (size_t)joints->list.items[i].facet_count;
    search->tied = FS_NEW(pool, int64_t[2], most);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = joints->bonded.count; i < joints->contacts.first; i++)
        for (fs_index k = 0; k < joints->list.items[i].facet_count; k++) {
            const fs_face *faces = joints->list.items[i].facets[k].faces;
            if (is_bare(search->model, faces[0]) && is_bare(search->model, faces[1]))
                set_keys(faces[0], faces[1], search->tied[search->tied_count++]);
        }
    qsort(search->tied, search->tied_count, sizeof *search->tied, compare_keys);
    return FS_OK;
}

// The far sides of two thin bodies seem to penetrate each other, by more than an element's depth.
static void keep_unjoined(facing_search *search)
{
    fs_index count = 0;
    for (fs_index i = 0; i < search->overlaps.count; i++) {
        const fs_overlap overlap = search->overlaps.items[i];
        const ptrdiff_t faces[2] = {overlap.dependent - search->faces,
                                    overlap.master - search->faces};
        if (-overlap.mean_gap > fmax(search->depths[faces[0]], search->depths[faces[1]]))
            continue;
        int64_t keys[2];
        set_keys(overlap.dependent->face, overlap.master->face, keys);
        if (bsearch(keys, search->tied, search->tied_count, sizeof keys, compare_keys))
            continue;
        search->overlaps.items[count] = overlap;
        for (int side = 0; side < 2; side++) {
            const fs_overlap **nearest = &search->nearest[faces[side]];
            if (!*nearest || overlap.mean_gap < (*nearest)->mean_gap)
                *nearest = &search->overlaps.items[count];
        }
        count++;
    }
    search->overlaps.count = count;
}

// Whether both faces have a third body much nearer, which then lies between them.
static bool is_screened(const facing_search *search, const fs_overlap *overlap)
{
    bool screened = overlap->mean_gap > 0;
    for (int side = 0; side < 2; side++) {
        const fs_overlap *nearest =
            search->nearest[(side ? overlap->master : overlap->dependent) - search->faces];
        screened &= nearest->mean_gap < overlap->mean_gap / 2 &&
                    (nearest->dependent->part != overlap->dependent->part ||
                     nearest->master->part != overlap->master->part);
    }
    return screened;
}

// Those that are near; or with displacements, those that are not.
static fs_status find_facets(fs_pool *pool, facing_search *search, fs_facet **facets,
                             fs_index *count, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = search->model;
    FS_TRY(list_faces(&scratch, search, error));
    FS_TRY(list_tied(&scratch, search, error));
    FS_TRY(fs_find_overlaps(&scratch, model->mesh, search->faces, search->count, 1,
                            &search->overlaps, error));
    keep_unjoined(search);
    FS_TRY(
        fs_estimate_faceting(model->mesh, search->faces, search->count, search->overlaps, error));
    *facets = FS_NEW(pool, fs_facet, search->overlaps.count);
    *count = 0;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < search->overlaps.count; i++) {
        const fs_overlap *overlap = &search->overlaps.items[i];
        const fs_index bodies[2] = {overlap->dependent->part, overlap->master->part};
        const bool is_near =
            overlap->mean_gap <= NEAR * fs_size_of_pair(model->joints, bodies) +
                                     fmax(overlap->dependent->faceting, overlap->master->faceting);
        if (is_near == !search->displacements && !is_screened(search, overlap))
            (*facets)[(*count)++] = fs_facet_of(model, overlap, 0);
    }
    return FS_OK;
}

fs_status fs_find_loose_joints(fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_facet *facets = &(fs_facet){0};
    fs_index count = 0;
    if (model->joints->bodies.count > 1) {
        FS_TRY(find_facets(&scratch, &(facing_search){model}, &facets, &count, error));
        FS_TRY(fs_add_buried_facets(&scratch, model, &facets, &count, error));
    }
    FS_TRY(fs_add_contact_joints(model, facets, &count, error));
    return fs_add_joints(model, FS_UNJOINED, facets, count, &model->joints->unjoined, error);
}

fs_status fs_find_closable_facets(fs_pool *pool, const fs_model *model,
                                  const fs_vector3 displacements[], fs_facet **facets,
                                  fs_index *count, fs_error *error)
{
    const fs_named_bodies *bodies = &model->joints->bodies;
    double least_volume = INFINITY, largest = 0;
    for (fs_index i = 0; i < bodies->count; i++)
        least_volume = fmin(least_volume, bodies->items[i].volume);
    for (fs_index node = 0; bodies->count > 1 && node < model->mesh->corner_count; node++)
        largest = FS_MAX(largest, fs_dot(displacements[node], displacements[node]));
    *count = 0;
    if (!(2 * sqrt(largest) > NEAR * cbrt(least_volume)))
        return FS_OK;
    FS_TRY(find_facets(pool, &(facing_search){model, displacements}, facets, count, error));
    return fs_drop_facets_in_contact(model, *facets, count, error);
}
