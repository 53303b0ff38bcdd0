#include "solver/constraints/contact/facing.h"

#include "mesh/measure.h"
#include "solver/constraints/contact/pairing.h"
#include "solver/constraints/contact/true_surface.h"
#include "solver/constraints/joints/buried.h"
#include "solver/constraints/mortar/faceting.h"

#include <stdlib.h>

// Faces that are this many widths apart must be nearly parallel, and one layer of a patch hides
// another so far behind it.
static const double NEAR = 2, NEARLY_PARALLEL = 0.8;
// The far sides of two bodies seem to penetrate each other, by more than this share of a thickness.
static const double DEEPEST = 0.5;
// In widths: an overlap at rest that is checked against the solids, and the most that steps add.
static const double DEEP = 0.25, DEEPEST_GAIN = 0.75;
// Two meshes of a round outline overlap in slivers, which cover less of any face, or up to half
// of it more where they seem to penetrate.
static const double SLIVER = 0.05, SLIVER_OF_FACETS = 0.3;

typedef struct {
    const fs_index *bodies;
    const fs_mesh *mesh, *deformed;
    const fs_contact *contact;
    fs_tie_face *faces;
    double *covers, *patch_areas;
} facing_job;

static const fs_contact_face *face_of(const facing_job *job, const fs_tie_face *face)
{
    return &job->contact->faces[face - job->faces];
}

static double width_of(const facing_job *job, const fs_overlap *overlap)
{
    return fmin(face_of(job, overlap->dependent)->width, face_of(job, overlap->master)->width);
}

// Two faces of a wall or a knife edge are behind each other at rest too.
static bool are_back_to_back(const facing_job *job, const fs_overlap *overlap)
{
    const fs_index origin = overlap->dependent->nodes[0];
    fs_surface_place at[2];
    for (int side = 0; side < 2; side++) {
        const fs_face_shape shape =
            fs_face_shape_of(job->mesh, job->mesh,
                             face_of(job, side ? overlap->master : overlap->dependent), origin);
        fs_find_surface_place(&shape, side ? overlap->centre.master : overlap->centre.dependent,
                              &at[side]);
    }
    const fs_vector3 apart = fs_subtract(at[1].position, at[0].position);
    const double gap = fs_dot(apart, at[0].normal);
    return gap < 0.25 * overlap->mean_gap && fs_length(apart) < -4 * overlap->mean_gap;
}

static bool is_claimed(const fs_contact *contact, const fs_contact_face *a,
                       const fs_contact_face *b)
{
    const fs_lists *claims = &contact->claims;
    const ptrdiff_t i = a - contact->faces, j = b - contact->faces;
    if (claims->count == 0)
        return false;
    for (fs_index k = claims->start[i]; k < claims->start[i + 1]; k++)
        for (fs_index l = claims->start[j]; l < claims->start[j + 1]; l++)
            if ((claims->items[k] ^ claims->items[l]) == 1)
                return true;
    return false;
}

static bool can_meet(const facing_job *job, const fs_overlap *overlap)
{
    const fs_contact_face *a = face_of(job, overlap->dependent), *b = face_of(job, overlap->master);
    if (is_claimed(job->contact, a, b))
        return false;
    if (overlap->mean_gap >= 0)
        return overlap->mean_gap < NEAR * width_of(job, overlap) ||
               -fs_dot(overlap->dependent->normal, overlap->master->normal) > NEARLY_PARALLEL;
    const fs_rest_pairing *rest = job->contact->at_rest;
    if (rest && -overlap->mean_gap > 1.5 * rest->deepest + DEEPEST_GAIN * fmax(a->width, b->width))
        return false;
    return -overlap->mean_gap < DEEPEST * fmax(a->thickness, b->thickness) &&
           !(a->body == b->body && are_back_to_back(job, overlap));
}

// An overlap with the patches to sort it by.
typedef struct {
    fs_index patches[2];
    fs_overlap overlap;
} listed_overlap;

static listed_overlap listed(const facing_job *job, fs_overlap overlap)
{
    return (listed_overlap){
        {face_of(job, overlap.dependent)->patch, face_of(job, overlap.master)->patch}, overlap};
}

static int compare_listed(const void *left, const void *right)
{
    const listed_overlap *a = left, *b = right;
    const ptrdiff_t differences[] = {a->patches[0] - b->patches[0], a->patches[1] - b->patches[1],
                                     a->overlap.dependent - b->overlap.dependent,
                                     a->overlap.master - b->overlap.master};
    for (int i = 0; i < 4; i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static fs_index end_of_interface(const listed_overlap list[], fs_index first, fs_index count)
{
    fs_index end = first;
    while (end < count && list[end].patches[0] == list[first].patches[0] &&
           list[end].patches[1] == list[first].patches[1])
        end++;
    return end;
}

static bool is_sliver(const facing_job *job, const listed_overlap list[], fs_index count)
{
    bool is_covered = false;
    for (int pass = 0; pass < 2; pass++)
        for (fs_index i = 0; i < count; i++)
            for (int side = 0; side < 2; side++) {
                const fs_overlap *overlap = &list[i].overlap;
                const fs_tie_face *face = side ? overlap->master : overlap->dependent;
                double *cover = &job->covers[face - job->faces];
                *cover = pass == 0 ? *cover + overlap->shares[side] : 0;
                const double depth = fmax(-overlap->mean_gap, 0) / face_of(job, face)->width;
                is_covered |=
                    *cover > fmin(depth, 0.5) + (fs_has_curved_edges(job->mesh, face->face.element)
                                                     ? SLIVER
                                                     : SLIVER_OF_FACETS);
            }
    return !is_covered;
}

// A facet's normal is off, so far behind itself it may find a face that lies beside its body.
static bool is_false_overlap(const facing_job *job, const listed_overlap list[], fs_index count)
{
    enum { SAMPLES = 32, STRIDE = 7919 };
    int tried = 0;
    for (fs_index i = 0; i < count && tried < SAMPLES; i++) {
        const fs_overlap *overlap = &list[(int64_t)i * STRIDE % count].overlap;
        const fs_tie_face *face = overlap->dependent;
        if (-overlap->mean_gap < DEEP * width_of(job, overlap))
            continue;
        const fs_vector3 position = fs_add(
            job->mesh->positions[face->nodes[0]],
            fs_face_map_at(job->mesh, face->face, overlap->centre.dependent, (fs_vector3[2]){0}));
        const fs_index host = fs_find_host(job->mesh, job->bodies, face->face.element, position);
        if (host >= 0 && job->bodies[host] == face_of(job, overlap->master)->body)
            return false;
        tried++;
    }
    return tried > 0;
}

// Returns the new count.
static fs_index drop_false_overlaps(const facing_job *job, listed_overlap list[], fs_index count)
{
    fs_index kept = 0;
    for (fs_index first = 0, end; first < count; first = end) {
        end = end_of_interface(list, first, count);
        const bool is_false = is_false_overlap(job, list + first, end - first);
        for (fs_index i = first; i < end; i++)
            if (!is_false || -list[i].overlap.mean_gap < DEEP * width_of(job, &list[i].overlap))
                list[kept++] = list[i];
    }
    return kept;
}

// Whether the points of two patches were on the second at rest, or -1 if they had none.
static int order_at_rest(const fs_contact *contact, const fs_index patches[2])
{
    const fs_contact_state *rest = contact->at_rest ? &contact->at_rest->pairing.state : NULL;
    for (fs_index j = 0; rest && j < rest->point_count; j++)
        for (int side = 0; side < 2; side++)
            if (rest->points[j].patches[side] == patches[0] &&
                rest->points[j].patches[!side] == patches[1])
                return side;
    return -1;
}

// Points suit the side that is finer where the two come nearest. Less so, they suit the softer one,
// which takes the other's shape, and the smaller one, which the other covers.
static bool second_is_dependent(const facing_job *job, const listed_overlap list[], fs_index count)
{
    const int known = order_at_rest(job->contact, list->patches);
    if (known >= 0)
        return known;
    double least = INFINITY, sum = 0, weights = 0;
    for (fs_index i = 0; i < count; i++)
        least = fmin(least, list[i].overlap.mean_gap);
    for (fs_index i = 0; i < count; i++) {
        const fs_overlap *overlap = &list[i].overlap;
        const fs_contact_face *a = face_of(job, overlap->dependent),
                              *b = face_of(job, overlap->master);
        const double width = width_of(job, overlap),
                     weight = overlap->area / pow(width + 10 * (overlap->mean_gap - least), 2),
                     coarser = log(a->width / b->width) +
                               log(2) * ((overlap->master->node_count > FS_MAX_FACE_CORNERS) -
                                         (overlap->dependent->node_count > FS_MAX_FACE_CORNERS)),
                     stiffer = coarser - log(a->compliance / b->compliance);
        sum += weight * (coarser + stiffer / 4);
        weights += weight;
    }
    const double larger =
        log(job->patch_areas[list->patches[0]] / job->patch_areas[list->patches[1]]);
    return sum / weights + fmin(fmax(larger, -0.4), 0.4) > 1e-6;
}

// Both sides of a patch that meets itself have points. Returns the new count.
static fs_index choose_sides(const facing_job *job, listed_overlap list[], fs_index count,
                             listed_overlap chosen[])
{
    fs_index kept = 0;
    for (fs_index first = 0, end; first < count; first = end) {
        end = end_of_interface(list, first, count);
        if (is_sliver(job, list + first, end - first))
            continue;
        const bool is_one = list[first].patches[0] == list[first].patches[1],
                   is_reversed = is_one || second_is_dependent(job, list + first, end - first);
        for (fs_index i = first; i < end; i++) {
            if (is_one || !is_reversed)
                chosen[kept++] = list[i];
            if (is_reversed)
                chosen[kept++] = listed(job, fs_reversed_overlap(list[i].overlap));
        }
    }
    return kept;
}

// Returns their number.
static fs_index keep_nearest_layers(const facing_job *job, const listed_overlap list[],
                                    fs_index count, fs_overlap kept[])
{
    fs_index kept_count = 0;
    for (fs_index first = 0, end = 0; first < count; first = end) {
        double least = INFINITY;
        for (; end < count && list[end].overlap.dependent == list[first].overlap.dependent; end++)
            least = fmin(least, list[end].overlap.mean_gap);
        const double most = least + NEAR * face_of(job, list[first].overlap.dependent)->width;
        for (fs_index i = first; i < end; i++)
            if (list[i].overlap.mean_gap <= most)
                kept[kept_count++] = list[i].overlap;
    }
    return kept_count;
}

static fs_status list_facing(fs_pool *pool, const facing_job *job, listed_overlap **chosen,
                             fs_index *count, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_contact *contact = job->contact;
    fs_overlaps all;
    FS_TRY(
        fs_find_overlaps(&scratch, job->deformed, job->faces, contact->face_count, 1, &all, error));
    listed_overlap *list = FS_NEW(&scratch, listed_overlap, all.count);
    *chosen = FS_NEW(pool, listed_overlap, 2 * (size_t)all.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    fs_index kept = 0;
    for (fs_index i = 0; i < all.count; i++)
        if (can_meet(job, &all.items[i])) {
            list[kept] = listed(job, all.items[i]);
            if (list[kept].patches[0] > list[kept].patches[1])
                list[kept] = listed(job, fs_reversed_overlap(all.items[i]));
            all.items[kept++] = all.items[i];
        }
    if (!contact->at_rest)
        FS_TRY(fs_estimate_faceting(job->mesh, job->faces, contact->face_count,
                                    (fs_overlaps){kept, all.items}, error));
    qsort(list, (size_t)kept, sizeof *list, compare_listed);
    if (!contact->at_rest)
        kept = drop_false_overlaps(job, list, kept);
    *count = choose_sides(job, list, kept, *chosen);
    qsort(*chosen, (size_t)*count, sizeof **chosen, compare_listed);
    return FS_OK;
}

static fs_status list_ground(fs_pool *pool, const facing_job *job, listed_overlap **chosen,
                             fs_error *error)
{
    const fs_index count = job->contact->face_count;
    fs_tie_face *ground = job->faces + count;
    *chosen = FS_NEW(pool, listed_overlap, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++) {
        ground[i] = job->faces[i];
        ground[i].normal = fs_scale(-1, ground[i].normal);
        (*chosen)[i] = (listed_overlap){{job->contact->faces[i].patch, FS_GROUND},
                                        fs_overlap_of(job->mesh, &job->faces[i], &ground[i])};
    }
    return FS_OK;
}

static void describe_faces(const facing_job *job)
{
    const fs_contact *contact = job->contact;
    const fs_mesh *mesh = contact->entry ? job->deformed : job->mesh;
    const bool has_sides = contact->faces[contact->face_count - 1].side == 1;
    const double reach = fs_length(fs_subtract(mesh->upper, mesh->lower));
#pragma omp parallel for if (contact->face_count > 256)
    for (fs_index i = 0; i < contact->face_count; i++) {
        const fs_contact_face *own = &contact->faces[i];
        const fs_index part = contact->is_self_contact ? i : has_sides ? own->side : own->body;
        fs_tie_face *face = &job->faces[i];
        *face = fs_tie_face_of(mesh, own->face, part, reach);
        face->meets_obliquely = true;
        face->is_divided = face->node_count > face->corner_count;
    }
    for (const fs_contact_face *own = contact->faces; own < contact->faces + contact->face_count;
         own++)
        job->patch_areas[own->patch] += job->faces[own - contact->faces].area;
}

fs_status fs_find_facing(fs_pool *pool, const fs_model *model, const fs_mesh *deformed,
                         const fs_contact *contact, fs_facing *facing, fs_error *error)
{
    FS_SCRATCH(scratch);
    const facing_job job = {
        model->joints->bodies.of_elements,
        model->mesh,
        deformed,
        contact,
        FS_NEW(pool, fs_tie_face, contact->face_count * (contact->entry ? 1 : 2)),
        FS_NEW(&scratch, double, contact->face_count),
        FS_NEW(&scratch, double, contact->patch_count)};
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    describe_faces(&job);
    listed_overlap *list;
    fs_index count = contact->face_count;
    FS_TRY(contact->entry ? list_facing(&scratch, &job, &list, &count, error)
                          : list_ground(&scratch, &job, &list, error));
    *facing = (fs_facing){job.faces, .interfaces = FS_NEW(pool, fs_overlaps, count)};
    fs_overlap *next = FS_NEW(pool, fs_overlap, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index first = 0, end; first < count; first = end) {
        end = end_of_interface(list, first, count);
        const fs_index kept = keep_nearest_layers(&job, list + first, end - first, next);
        facing->interfaces[facing->interface_count++] = (fs_overlaps){kept, next};
        next += kept;
    }
    return FS_OK;
}
