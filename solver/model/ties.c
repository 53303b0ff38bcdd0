// A tie is one interface for each pair of its parts that touch.
#include "solver/model/ties.h"

#include "solver/model/steps.h"
#include "solver/mortar/sides.h"
#include "solver/mortar/weights.h"

#include <stdlib.h>

// Faces that stay loose, within twice the reach, earn a warning beyond this share of the tied area.
static const double NEARLY_IN_REACH = 2, NOTABLE_SHARE = 0.05;

typedef struct {
    const fs_tie_entry *entry;
    const fs_mortar *mortar;
    fs_equations *equations;
    fs_tie_face *faces;
    fs_index face_count;
    bool *touched; // for each face
    fs_selection_summary summary;
    fs_tied_area area;
    double loose_area, loose_gap;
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

static void drop_loose(tie_job *job, fs_overlaps *overlaps)
{
    fs_index count = 0;
    double area = 0, gap = 0;
    for (fs_index i = 0; i < overlaps->count; i++) {
        const fs_overlap overlap = overlaps->items[i];
        if (overlap.gap <= fs_overlap_reach(&overlap)) {
            overlaps->items[count++] = overlap;
        } else {
            area += overlap.area;
            gap = FS_MAX(gap, overlap.gap);
        }
    }
    overlaps->count = count;
    if (count > 0) {
        job->loose_area += area;
        job->loose_gap = FS_MAX(job->loose_gap, gap);
    }
}

// The finer side follows, since a coarse one could not make all of a fine one's nodes keep up. Of
// two alike, the one that overhangs less follows: the measure is the square of the touched faces'
// area over the number of them that can still follow.
static void choose_dependent_side(const tie_job *job, fs_overlaps overlaps)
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
            *overlap =
                (fs_overlap){overlap->master, overlap->dependent, overlap->area, overlap->gap};
    }
    if (swap)
        sort_overlaps(overlaps);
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

static fs_status tie_interface(tie_job *job, fs_overlaps overlaps, fs_error *error)
{
    drop_loose(job, &overlaps);
    if (overlaps.count == 0)
        return FS_OK;
    choose_dependent_side(job, overlaps);
    for (fs_index i = 0; i < overlaps.count; i++) {
        const fs_overlap *overlap = &overlaps.items[i];
        job->summary.face_count += i == 0 || overlap->dependent != overlap[-1].dependent;
        job->summary.gap = FS_MAX(job->summary.gap, overlap->gap);
    }
    return fs_tie_interface(job->mortar, overlaps, &job->entry->entry, job->equations, &job->area,
                            error);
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
    if (isfinite(apart.gap))
        return FS_REJECT(error, entry->where,
                         "the sides of tie \"%s\" do not touch: they are %.3g apart\n"
                         "Move the bodies together, or bridge the gap with a larger `within`.",
                         entry->name, apart.gap);
    return FS_REJECT(
        error, entry->where,
        "the sides of tie \"%s\" do not face each other; their nearest nodes are about "
        "%.3g apart\nSelect the faces where the bodies touch.",
        entry->name, apart.distance);
}

static fs_status apply_tie(tie_job *job, fs_model *model, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_entry *entry = &job->entry->entry;
    fs_overlaps all;
    FS_TRY(fs_select_tie_faces(&scratch, model->mesh, job->entry, &job->faces, &job->face_count,
                               warnings, error));
    job->touched = FS_NEW(&scratch, bool, job->face_count);
    FS_TRY(fs_find_overlaps(&scratch, model->mesh, job->faces, job->face_count, NEARLY_IN_REACH,
                            &all, error));
    if (job->entry->other_side.place_count == 0)
        sort_overlaps(all);

    const size_t earlier = job->equations->relations.count;
    for (fs_index first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && same_interface(&all.items[first], &all.items[end]))
            end++;
        FS_TRY(tie_interface(job, (fs_overlaps){end - first, all.items + first}, error));
    }
    if (job->equations->relations.count == earlier)
        return reject_empty(job, error);
    job->summary.area = job->area.tied;
    if (job->area.left_out > NOTABLE_SHARE * job->area.tied)
        fs_warn(
            warnings, entry->where,
            "tie \"%s\" joins an area of %.3g and leaves out %.3g, which is narrow for the mesh "
            "or whose nodes are joined already",
            entry->name, job->area.tied, job->area.left_out);
    if (job->loose_area > NOTABLE_SHARE * job->summary.area)
        fs_warn(warnings, entry->where,
                "tie \"%s\" joins an area of %.3g and leaves %.3g loose, where the gap is up to "
                "%.3g; a larger `within` would join that too",
                entry->name, job->summary.area, job->loose_area, job->loose_gap);
    summarise_nodes(model->mesh, job->equations->relations.items + earlier,
                    job->equations->relations.count - earlier, &job->summary);
    return fs_list_selection(model, job->summary, error);
}

fs_status fs_apply_ties(const fs_description *description, fs_model *model, fs_equations *equations,
                        fs_warnings *warnings, fs_error *error)
{
    if (description->tie_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_mortar mortar;
    FS_TRY(fs_mortar_create(&scratch, model->mesh, &mortar, error));
    for (int i = 0; i < description->tie_count; i++) {
        const fs_tie_entry *entry = &description->ties[i];
        tie_job job = {entry, &mortar, equations,
                       .summary = {.role = "tie", .name = entry->entry.name}};
        FS_TRY(apply_tie(&job, model, warnings, error));
    }
    return FS_OK;
}
