#include "solver/constraints/anchors.h"

#include "solver/constraints/elimination.h"
#include "solver/model/constrained_node.h"

#include <stdlib.h>

// Multigrid's coarse levels see an anchor best at a corner.
static const double PREFERENCE_FOR_CORNERS = 2;

// The node whose free directions the motion moves most, and that part of its displacement.
static const fs_moving_node *find_pivot(const fs_step *step, const fs_free_linkage *linkage,
                                        const double motion[], fs_vector3 *moved)
{
    const fs_moving_node *pivot = NULL;
    double largest = 0;
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
         at++) {
        const fs_constrained_node *constrained =
            fs_find_constrained(step->constrained, step->constrained_count, at->node);
        if (constrained && constrained->count == 3)
            continue;
        const fs_vector3 whole = fs_motion_at(step->model, linkage, motion, at),
                         free = constrained ? fs_free_part(constrained, whole) : whole;
        const double size =
            fs_length(free) *
            (at->node < step->model->mesh->corner_count ? PREFERENCE_FOR_CORNERS : 1);
        if (size > largest) {
            largest = size;
            pivot = at;
            *moved = free;
        }
    }
    return pivot;
}

// Gauss's elimination: each anchor stops one motion, and the later ones are made to spare it.
static fs_status anchor_linkage(fs_pool *pool, const fs_step *step, const fs_free_linkage *linkage,
                                fs_anchors *anchors, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_mechanism left = linkage->mechanism;
    const size_t size = (size_t)fs_unknown_count(&left);
    left.motions = FS_NEW(&scratch, double, size *left.motion_count);
    FS_CHECK_MEMORY(&scratch, error);
    memcpy(left.motions, linkage->mechanism.motions, size * left.motion_count * sizeof(double));
    for (int k = 0; k < left.motion_count; k++) {
        const double *stopped = fs_mechanism_motion(&left, k);
        fs_vector3 moved = {0};
        const fs_moving_node *pivot = find_pivot(step, linkage, stopped, &moved);
        if (!pivot)
            continue;
        FS_APPEND(pool, error, *anchors, (fs_anchor){pivot->node, fs_unit(moved)});
        for (int later = k + 1; later < left.motion_count; later++) {
            double *motion = fs_mechanism_motion(&left, later);
            const double factor = fs_dot(fs_motion_at(step->model, linkage, motion, pivot), moved) /
                                  fs_dot(moved, moved);
            for (size_t i = 0; i < size; i++)
                motion[i] -= factor * stopped[i];
        }
    }
    return FS_OK;
}

static int compare_anchors(const void *first, const void *second)
{
    const fs_anchor *a = first, *b = second;
    return a->node != b->node
               ? (a->node > b->node) - (a->node < b->node)
               : (a->direction.x > b->direction.x) - (a->direction.x < b->direction.x);
}

fs_status fs_choose_anchors(fs_pool *pool, const fs_step *step, const fs_free_motions *motions,
                            fs_anchors *anchors, fs_error *error)
{
    *anchors = (fs_anchors){0};
    for (int i = 0; i < motions->count; i++)
        FS_TRY(anchor_linkage(pool, step, &motions->linkages[i], anchors, error));
    if (anchors->items)
        qsort(anchors->items, anchors->count, sizeof *anchors->items, compare_anchors);
    return FS_OK;
}

fs_status fs_set_anchors(fs_step *step, fs_anchors anchors, fs_error *error)
{
    fs_constrained_node *list =
        FS_NEW(&step->pool, fs_constrained_node, step->constrained_count + anchors.count);
    FS_CHECK_MEMORY(&step->pool, error);
    fs_index count = 0, next_constrained = 0;
    size_t next_anchor = 0;
    for (fs_index node = 0; node < fs_model_node_count(step->model); node++) {
        fs_constrained_node constrained = {node};
        if (next_constrained < step->constrained_count &&
            step->constrained[next_constrained].node == node)
            constrained = fs_without_dependent(step->constrained[next_constrained++]);
        for (; next_anchor < anchors.count && anchors.items[next_anchor].node == node;
             next_anchor++)
            fs_constrain(&constrained,
                         fs_unit(fs_free_part(&constrained, anchors.items[next_anchor].direction)),
                         0, FS_NO_SUPPORT);
        if (constrained.count > 0)
            list[count++] = constrained;
    }
    step->constrained_count = count;
    step->constrained = list;
    fs_contradiction none; // since the anchors' directions were free
    return fs_resolve_relations(step, &none, error);
}
