#include "solver/constraints/turned_step.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/constraints/curved_supports.h"
#include "solver/constraints/deformed_model.h"
#include "solver/constraints/elimination.h"
#include "solver/constraints/springs.h"
#include "solver/constraints/turned_relations.h"
#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

#include <string.h>

// A normal that turns by less stays as it is.
static const double LEAST_TURN = 1e-12;

// What a curved support measures of a displacement, less the part n . u; and its gradient, less n.
typedef struct {
    double excess;
    fs_vector3 turn;
} curved_measure;

// The arc on the node's own circle. Of those a whole turn apart, the one nearest to a guess.
static curved_measure measure_arc(const fs_curved_support *support, fs_vector3 u, double guess)
{
    const double radius = fs_length(support->radius);
    const fs_vector3 out = fs_scale(1 / radius, support->radius), along = support->normal;
    const double x = radius + fs_dot(out, u), y = fs_dot(along, u), circle = 2 * M_PI * radius,
                 arc = radius * atan2(y, x), factor = radius / (x * x + y * y);
    return (curved_measure){arc + circle * round((guess - arc) / circle) - y,
                            fs_add_scaled(fs_scale(factor * x - 1, along), -factor * y, out)};
}

// The distance from the surface. The support takes the curvature of the parallel one there.
static curved_measure measure_distance(fs_curved_support *support, fs_vector3 u)
{
    fs_vector3 *h = support->curvature.rows;
    const fs_vector3 n = support->normal;
    const double k = fs_greater_curvature(&support->curvature);
    const fs_surface_offset offset = fs_offset_from_osculating(n, &support->curvature, u);
    fs_add_dyad(h, k, n, n);
    fs_add_dyad(h, -k, offset.normal, offset.normal);
    for (int i = 0; i < 3; i++)
        h[i] = fs_scale(1 / fmax(1 + k * offset.distance, 1e-3), h[i]);
    return (curved_measure){offset.distance - fs_dot(n, u), fs_subtract(offset.normal, n)};
}

// Takes the directions and values of the step's constrained nodes to those at the displacements. A
// direction is then neither of unit length nor square to the others.
static bool measure(const fs_step *step, const fs_deformation *deformation,
                    fs_constrained_node measured[], fs_curved_support turned[])
{
    const fs_vector3 *u = deformation->displacements;
    for (fs_index i = 0; i < step->constrained_count; i++) {
        measured[i] = step->constrained[i];
        for (int d = 0; d < measured[i].count; d++)
            measured[i].values[d] = fs_dot(measured[i].directions[d], u[measured[i].node]);
    }
    bool has_turned = false;
    for (fs_index c = 0; deformation->is_large && c < step->curved_support_count; c++) {
        fs_curved_support support = step->curved_supports[c];
        if (support.spring != FS_RIGID_SUPPORT)
            continue;
        const fs_constrained_node *given =
            fs_find_constrained(step->constrained, step->constrained_count, support.node);
        double wanted = 0;
        for (int d = 0; d < given->count; d++)
            wanted += given->values[d] * fs_dot(given->directions[d], support.normal);
        const curved_measure found = fs_length(support.radius) > 0
                                         ? measure_arc(&support, u[support.node], wanted)
                                         : measure_distance(&support, u[support.node]);
        fs_constrained_node *own = &measured[given - step->constrained];
        for (int d = 0; d < given->count; d++) {
            const double share = fs_dot(support.dual_normal, given->directions[d]);
            own->values[d] += share * found.excess;
            own->directions[d] = fs_add_scaled(own->directions[d], share, found.turn);
        }
        has_turned |= fs_length(found.turn) > LEAST_TURN;
        if (turned)
            turned[c] = support;
    }
    return has_turned;
}

void fs_measure_supports(const fs_step *step, const fs_deformation *deformation,
                         fs_constrained_node measured[])
{
    measure(step, deformation, measured, NULL);
}

// The orthonormal directions and values that say the same as the node's own with these values.
static fs_constrained_node orthonormalise(const fs_constrained_node *skew, const double values[3])
{
    fs_constrained_node square = {skew->node};
    for (int d = 0; d < skew->count; d++) {
        const fs_vector3 rest = fs_free_part(&square, skew->directions[d]);
        double value = values[d];
        for (int k = 0; k < d; k++)
            value -= square.values[k] * fs_dot(square.directions[k], skew->directions[d]);
        fs_constrain(&square, fs_unit(rest), value / fs_length(rest), skew->supports[d]);
    }
    return square;
}

static void turn_dual_normal(const fs_constrained_node *given, const fs_constrained_node *skew,
                             fs_curved_support *support)
{
    double shares[3];
    for (int d = 0; d < given->count; d++)
        shares[d] = fs_dot(support->dual_normal, given->directions[d]);
    const fs_constrained_node dual = orthonormalise(skew, shares);
    support->dual_normal = (fs_vector3){0};
    for (int d = 0; d < dual.count; d++)
        support->dual_normal =
            fs_add_scaled(support->dual_normal, dual.values[d], dual.directions[d]);
}

// Anchors hold only the next motion, wherever their nodes are.
static fs_status turn_supports(fs_pool *pool, const fs_deformation *deformation,
                               fs_curved_support curved[], fs_turned_step *turned, fs_error *error)
{
    fs_step *supported = &turned->supported;
    FS_TRY(fs_keep_only_supports(pool, &turned->step, supported, error));
    fs_constrained_node *skew = FS_NEW(pool, fs_constrained_node, supported->constrained_count);
    FS_CHECK_MEMORY(pool, error);
    turned->has_turned |= measure(supported, deformation, skew, curved);
    for (fs_index c = 0; deformation->is_large && c < supported->curved_support_count; c++) {
        const fs_constrained_node *given = fs_find_constrained(
            supported->constrained, supported->constrained_count, curved[c].node);
        if (curved[c].spring == FS_RIGID_SUPPORT)
            turn_dual_normal(given, &skew[given - supported->constrained], &curved[c]);
    }
    for (fs_index i = 0; i < supported->constrained_count; i++) {
        fs_constrained_node *own = &supported->constrained[i];
        for (int d = 0; d < own->count; d++) {
            own->values[d] = own->supports[d] < 0 ? 0 : own->values[d] - skew[i].values[d];
            turned->largest_gap = fmax(turned->largest_gap, fabs(own->values[d]));
        }
        if (turned->has_turned)
            *own = orthonormalise(&skew[i], own->values);
    }
    return FS_OK;
}

// Without values, the supports contradict no relation.
static fs_status eliminate_anew(fs_pool *pool, fs_turned_step *turned, fs_error *error)
{
    fs_step *step = &turned->step;
    step->constrained_count = turned->supported.constrained_count;
    step->constrained = FS_NEW(pool, fs_constrained_node, step->constrained_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < step->constrained_count; i++) {
        step->constrained[i] = turned->supported.constrained[i];
        memset(step->constrained[i].values, 0, sizeof step->constrained[i].values);
    }
    return fs_resolve_relations(step, &(fs_contradiction){0}, error);
}

static void turn_axial_spring(const fs_model *model, const fs_vector3 u[], fs_spring *spring)
{
    const fs_index *ends = spring->nodes;
    const fs_vector3 span = fs_subtract(fs_model_position(model, ends[0]),
                                        fs_model_position(model, ends[1])),
                     change = fs_subtract(u[ends[0]], u[ends[1]]), now = fs_add(span, change);
    const double stretch = fs_dot(change, fs_add(span, now)) / (fs_length(span) + fs_length(now));
    spring->normals[0] = fs_unit(now);
    spring->normals[1] = fs_scale(-1, spring->normals[0]);
    spring->offsets[0] = stretch - fs_dot(spring->normals[0], change);
}

static fs_status turn_springs(fs_pool *pool, const fs_model *model, const fs_vector3 u[],
                              fs_curved_support curved[], fs_step *step, fs_error *error)
{
    bool turns = false;
    for (fs_index i = 0; i < step->spring_count; i++)
        turns |= step->spring_elements[i].is_axial;
    for (fs_index c = 0; c < step->curved_support_count; c++)
        turns |= curved[c].spring != FS_RIGID_SUPPORT;
    if (!turns)
        return FS_OK;
    fs_spring_list springs = {.items = FS_NEW(pool, fs_spring, step->spring_count),
                              .count = (size_t)step->spring_count};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < step->spring_count; i++) {
        springs.items[i] = step->spring_elements[i];
        if (springs.items[i].is_axial)
            turn_axial_spring(model, u, &springs.items[i]);
    }
    for (fs_curved_support *on = curved; on < curved + step->curved_support_count; on++) {
        if (on->spring == FS_RIGID_SUPPORT)
            continue;
        fs_spring *bed = &springs.items[on->spring];
        on->normal = bed->normals[on->place];
        const curved_measure found = measure_distance(on, u[on->node]);
        bed->normals[on->place] = fs_add(on->normal, found.turn);
        bed->offsets[on->place] = found.excess - fs_dot(found.turn, u[on->node]);
    }
    return fs_assemble_springs(&springs, step, error);
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

fs_status fs_turn_step(fs_pool *pool, const fs_step *step, const fs_deformation *deformation,
                       fs_turned_step *turned, fs_error *error)
{
    const fs_model *model = step->model;
    *turned = (fs_turned_step){*step, deformation->is_large && fs_has_turning_relations(model)};
    turned->step.pool = (fs_pool){0};
    fs_on_release(pool, release_pool, &turned->step.pool);
    const size_t relation_count = model->equations->relations.count;
    fs_curved_support *curved = FS_NEW(pool, fs_curved_support, step->curved_support_count);
    fs_equations *equations = FS_NEW(pool, fs_equations, 1);
    turned->relation_gaps = FS_NEW(pool, fs_vector3, relation_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index c = 0; c < step->curved_support_count; c++)
        curved[c] = step->curved_supports[c];
    fs_model *shape = NULL;
    if (deformation->is_large) {
        FS_TRY(fs_deform_model(pool, model, deformation, &shape, error));
        turned->step.model = shape;
    }
    FS_TRY(turn_supports(pool, deformation, curved, turned, error));
    turned->step.curved_supports = curved;
    FS_TRY(fs_turn_relations(pool, model, deformation, turned->has_turned ? equations : NULL,
                             turned->relation_gaps, error));
    for (size_t i = 0; i < relation_count - model->equations->elastic_count; i++) {
        const fs_vector3 along = model->equations->relations.items[i].direction;
        if (turned->has_turned || fs_length(along) == 0)
            turned->largest_gap = fmax(turned->largest_gap, fs_length(turned->relation_gaps[i]));
    }
    if (!shape)
        return FS_OK;
    if (turned->has_turned) {
        shape->equations = equations;
        FS_TRY(eliminate_anew(pool, turned, error));
    }
    return turn_springs(pool, model, deformation->displacements, curved, &turned->step, error);
}
