// A tie is one interface for each pair of its parts that touch.
#include "solver/constraints/ties.h"

#include "solver/constraints/conformity.h"
#include "solver/constraints/joints/contact_sides.h"
#include "solver/constraints/joints/tied_faces.h"
#include "solver/constraints/mortar/faceting.h"
#include "solver/constraints/mortar/sides.h"
#include "solver/constraints/mortar/weights.h"
#include "solver/model/building.h"
#include "solver/model/doubts.h"

#include <stdlib.h>

// Faces that stay loose, within twice the reach, earn a warning beyond this share of the tied area.
static const double NEARLY_IN_REACH = 2, NOTABLE_SHARE = 0.05;

// Beside the faces' own reach, which is about a tenth of their size: a gap this narrow is more
// likely a flaw than a clearance, however exact the mesh.
static const double NARROW_GAP = 0.25;

// CalculiX cuts a face into triangles between its nodes, and reaches over this share of the mean
// distance from a master triangle's centre to its edge.
static const double CALCULIX_REACH = 0.025;

typedef struct {
    const fs_tie_entry *entry;
    fs_model *model;
    const fs_mortar *mortar;
    fs_equations *equations;
    fs_tie_sides *latest;
    fs_tie_face *faces;
    fs_index face_count;
    bool *touched; // for each face
    fs_selection_summary summary;
    fs_tied_area area;
    fs_loose_faces loose;
    int contact_count;
    const fs_contact_sides *contacts;
} tie_job;

static bool same_interface(const fs_overlap *a, const fs_overlap *b)
{
    return a->dependent->part == b->dependent->part && a->master->part == b->master->part;
}

static int compare_overlaps(const void *left, const void *right)
{
    const fs_overlap *a = left, *b = right;
    const ptrdiff_t differences[] = {a->dependent->part - b->dependent->part,
                                     a->master->part - b->master->part, a->dependent - b->dependent,
                                     a->master - b->master};
    for (int i = 0; i < 4; i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void sort_overlaps(fs_overlaps overlaps)
{
    qsort(overlaps.items, (size_t)overlaps.count, sizeof *overlaps.items, compare_overlaps);
}

// Bodies that penetrate each other have no clearance, so they are tied as far as the faces reach.
static double reach_at(const tie_job *job, const fs_overlap *overlap)
{
    const fs_default_reach rule = job->entry->default_reach;
    if (job->entry->within > 0 || rule == FS_REACH_AS_ABAQUS ||
        (rule == FS_REACH_OVER_FLAWS && overlap->mean_gap < 0))
        return fs_overlap_reach(overlap);
    const double slack = rule == FS_REACH_AS_CALCULIX
                             ? CALCULIX_REACH * job->latest->sides[1].inradius
                             : fs_export_loss(job->model->mesh, overlap->dependent);
    return fmin(fs_overlap_reach(overlap),
                slack + overlap->dependent->faceting + overlap->master->faceting);
}

static void drop_loose(tie_job *job, fs_overlaps *overlaps)
{
    const fs_index *bodies = job->model->joints->bodies.of_elements;
    const bool is_of_deck = fs_tie_is_of_deck(job->entry);
    fs_loose_faces loose = job->loose;
    fs_index count = 0;
    for (fs_index i = 0; i < overlaps->count; i++) {
        const fs_overlap overlap = overlaps->items[i];
        const double reach = reach_at(job, &overlap);
        if (overlap.gap <= reach) {
            overlaps->items[count++] = overlap;
        } else if (is_of_deck || overlap.gap <= fmax(NEARLY_IN_REACH * reach,
                                                     NARROW_GAP * fs_overlap_reach(&overlap))) {
            loose.area += overlap.area;
            loose.gap = FS_MAX(loose.gap, overlap.gap);
            loose.bodies[0] = bodies[overlap.dependent->face.element];
            loose.bodies[1] = bodies[overlap.master->face.element];
        }
    }
    overlaps->count = count;
    if (count > 0 || is_of_deck)
        job->loose = loose;
}

static const fs_contact_entry *contact_at(const tie_job *job, const fs_overlap *overlap)
{
    return fs_contact_of_faces(job->contacts, job->contact_count, overlap->dependent->face,
                               overlap->master->face);
}

static void drop_joined(const tie_job *job, fs_overlaps *overlaps)
{
    const double *covered = job->model->joints->covered;
    fs_index count = 0;
    for (fs_index i = 0; i < overlaps->count; i++) {
        const fs_overlap *overlap = &overlaps->items[i];
        const bool is_tied = covered && covered[fs_face_key(overlap->dependent->face)] > 0 &&
                             covered[fs_face_key(overlap->master->face)] > 0;
        if (!is_tied && !contact_at(job, overlap))
            overlaps->items[count++] = *overlap;
    }
    overlaps->count = count;
}

static fs_status check_apart_from_contacts(const tie_job *job, fs_overlaps overlaps,
                                           fs_error *error)
{
    for (const fs_overlap *at = overlaps.items; at < overlaps.items + overlaps.count; at++) {
        const fs_contact_entry *contact = contact_at(job, at);
        if (contact && contact->entry.region.place_count > 0) // or it takes what ties leave
            return FS_REJECT(
                error, job->entry->entry.where,
                "tie \"%s\" joins faces of \"%s\" and \"%s\" that contact \"%s\" (%s:%ld) "
                "lets part\nRemove one of the two, or narrow them to different faces.",
                job->entry->entry.name, fs_body_name(job->model, at->dependent->face.element),
                fs_body_name(job->model, at->master->face.element), contact->entry.name,
                contact->entry.where.file, contact->entry.where.line);
    }
    return FS_OK;
}

// The finer side follows, since a coarse one could not make all of a fine one's nodes keep up. Of
// two alike, the one that overhangs less follows: the measure is the square of the touched faces'
// area over the number of them that can still follow. Returns whether the sides changed
// roles.
static bool choose_dependent_side(const tie_job *job, fs_overlaps overlaps)
{
    double areas[2] = {0}, counts[2] = {0};
    for (fs_index i = 0; i < overlaps.count; i++)
        for (int side = 0; side < 2; side++) {
            const fs_tie_face *face = side ? overlaps.items[i].master : overlaps.items[i].dependent;
            if (!job->touched[face - job->faces]) {
                job->touched[face - job->faces] = true;
                areas[side] += face->area;
                counts[side] += fs_face_may_follow(job->mortar, face);
            }
        }
    const bool swap = areas[1] * areas[1] * counts[0] < areas[0] * areas[0] * counts[1];
    for (fs_index i = 0; i < overlaps.count; i++) {
        fs_overlap *overlap = &overlaps.items[i];
        job->touched[overlap->dependent - job->faces] = false;
        job->touched[overlap->master - job->faces] = false;
        if (swap)
            *overlap = fs_reversed_overlap(*overlap);
    }
    if (swap)
        sort_overlaps(overlaps);
    return swap;
}

static void summarise_nodes(const fs_mesh *mesh, const fs_relation relations[], size_t count,
                            fs_selection_summary *summary)
{
    summary->node_count = (fs_index)count;
    summary->lower = summary->upper = mesh->positions[relations[0].node];
    for (size_t i = 1; i < count; i++) {
        const fs_vector3 x = mesh->positions[relations[i].node], low = summary->lower,
                         high = summary->upper;
        summary->lower = (fs_vector3){fmin(low.x, x.x), fmin(low.y, x.y), fmin(low.z, x.z)};
        summary->upper = (fs_vector3){fmax(high.x, x.x), fmax(high.y, x.y), fmax(high.z, x.z)};
    }
}

// The first side is the first selection, or else the earlier body.
static fs_status tie_interface(tie_job *job, fs_overlaps overlaps, fs_error *error)
{
    drop_loose(job, &overlaps);
    if (overlaps.count == 0)
        return FS_OK;
    FS_TRY(check_apart_from_contacts(job, overlaps, error));
    int following_side = choose_dependent_side(job, overlaps);
    const fs_index *bodies = job->model->joints->bodies.of_elements;
    if (job->entry->other_side.place_count == 0)
        following_side = bodies[overlaps.items->dependent->face.element] >
                         bodies[overlaps.items->master->face.element];
    for (fs_index i = 0; i < overlaps.count; i++) {
        const fs_overlap *overlap = &overlaps.items[i];
        job->summary.face_count += i == 0 || overlap->dependent != overlap[-1].dependent;
        job->summary.gap = FS_MAX(job->summary.gap, overlap->gap);
    }
    fs_tied_interface made = {.first_relation = job->equations->relations.count,
                              .following_side = following_side};
    FS_TRY(fs_tie_interface(job->mortar, overlaps, &job->entry->entry, job->entry->conductance,
                            job->equations, &job->area, error));
    made.relation_end = job->equations->relations.count;
    return made.relation_end > made.first_relation
               ? fs_add_tied_joints(job->model, job->entry, overlaps, made, error)
               : FS_OK;
}

static fs_status reject_empty(const tie_job *job, fs_error *error)
{
    const fs_entry *entry = &job->entry->entry;
    if (job->summary.face_count > 0)
        return FS_REJECT(error, entry->where,
                         "tie \"%s\" finds no node to tie: its faces barely overlap, or are joined "
                         "already\nRefine the mesh where they overlap, or remove the tie.",
                         entry->name);
    const fs_separation apart =
        fs_estimate_separation(job->mortar->mesh, job->faces, job->face_count);
    if (isfinite(apart.gap) && apart.penetrates)
        return FS_REJECT(error, entry->where,
                         "the sides of tie \"%s\" overlap by %.3g\nTrim the bodies so that they "
                         "only touch. For a press fit, move the entry to `contacts`.",
                         entry->name, apart.gap);
    if (isfinite(apart.gap))
        return FS_REJECT(error, entry->where,
                         "the sides of tie \"%s\" do not touch: they are %.3g apart\n"
                         "Move the bodies together, or bridge the gap with a larger %s.",
                         entry->name, apart.gap, fs_reach_key(job->entry));
    return FS_REJECT(
        error, entry->where,
        "the sides of tie \"%s\" do not face each other; their nearest nodes are about "
        "%.3g apart\nSelect the faces where the bodies touch.",
        entry->name, apart.distance);
}

static fs_status apply_tie(tie_job *job, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_entry *entry = &job->entry->entry;
    fs_model *model = job->model;
    fs_overlaps all;
    FS_TRY(fs_select_tie_faces(&scratch, model, job->entry, job->latest, &job->faces,
                               &job->face_count, warnings, error));
    job->touched = FS_NEW(&scratch, bool, job->face_count);
    FS_TRY(fs_find_overlaps(&scratch, model->mesh, job->faces, job->face_count, NEARLY_IN_REACH,
                            &all, error));
    FS_TRY(fs_estimate_faceting(model->mesh, job->faces, job->face_count, all, error));
    if (job->entry->is_bond)
        drop_joined(job, &all);
    if (job->entry->other_side.place_count == 0)
        sort_overlaps(all);

    const size_t earlier = job->equations->relations.count;
    for (fs_index first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && same_interface(&all.items[first], &all.items[end]))
            end++;
        FS_TRY(tie_interface(job, (fs_overlaps){end - first, all.items + first}, error));
    }
    job->loose.tied_area = job->summary.area = job->area.tied;
    if (!job->entry->is_bond && job->loose.area > NOTABLE_SHARE * job->area.tied)
        FS_APPEND(&model->pool, error, model->joints->loose, job->loose);
    if (job->equations->relations.count == earlier) // a deck goes on, as in CalculiX
        return job->entry->is_bond || (fs_tie_is_of_deck(job->entry) && job->loose.area > 0)
                   ? FS_OK
                   : reject_empty(job, error);
    summarise_nodes(model->mesh, job->equations->relations.items + earlier,
                    job->equations->relations.count - earlier, &job->summary);
    if (job->area.left_out > NOTABLE_SHARE * job->area.tied)
        FS_TRY(fs_raise_doubt(
            warnings,
            (fs_doubt){"partial_tie", FS_ALL_RESULTS, FS_OF_EVERYTHING,
                       fs_scale(0.5, fs_add(job->summary.lower, job->summary.upper)),
                       "Refine the mesh at the joint, and let no two ties select the same faces."},
            error,
            "tie \"%s\" joins an area of %.3g and leaves out %.3g, which is narrow for the mesh "
            "or whose nodes are joined already",
            entry->name, job->area.tied, job->area.left_out));
    return fs_list_selection(model->selections, job->summary, error);
}

static fs_status apply_listed_ties(const fs_description *description, fs_model *model,
                                   fs_equations *equations, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_tie_sides latest __attribute__((cleanup(fs_release_tie_sides))) = {NEARLY_IN_REACH};
    fs_mortar mortar;
    FS_TRY(fs_mortar_create(&scratch, model->mesh, &mortar, error));
    // A deck may tie what it puts in contact, as in CalculiX.
    fs_contact_sides *contacts = NULL;
    if (!fs_tie_is_of_deck(description->ties))
        FS_TRY(fs_select_contact_sides(&scratch, description, model->mesh, &contacts, error));
    for (int i = 0; i < description->tie_count; i++) {
        const fs_tie_entry *entry = &description->ties[i];
        tie_job job = {entry,
                       model,
                       &mortar,
                       equations,
                       &latest,
                       .summary = {.role = "tie", .name = entry->entry.name},
                       .loose = {entry},
                       .contact_count = contacts ? description->contact_count : 0,
                       .contacts = contacts};
        FS_TRY(apply_tie(&job, warnings, error));
    }
    fs_settle_tied_faces(model);
    return FS_OK;
}

fs_status fs_apply_ties(const fs_description *description, fs_model *model, fs_equations *equations,
                        fs_warnings *warnings, fs_error *error)
{
    if (description->tie_count > 0)
        FS_TRY(apply_listed_ties(description, model, equations, warnings, error));
    return fs_join_nonconforming(model, equations, warnings, error);
}
