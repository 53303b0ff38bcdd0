#include "solver/constraints/contact/loose_bodies.h"

#include "base/blocks.h"
#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "mesh/measure.h"
#include "solver/constraints/anchors.h"
#include "solver/model/rigid_motion.h"

#include <lapack.h>

// A motion is free if the points resist less than this share of it: the square of an angle by which
// normals may be off. Where they hardly move at all, it is held against this share of a
// translation.
static const double LEAST_RESISTANCE = 1e-5, LEAST_MOTION = 1e-3;

enum { MOST_NAMED = 8 };

static fs_status unite(fs_pool *pool, const fs_model *model, const fs_free_motions *motions,
                       fs_loose_bodies *loose, fs_error *error)
{
    fs_free_linkage *all = &loose->linkage;
    fs_mechanism *whole = &all->mechanism;
    const fs_free_linkage *end = motions->linkages + motions->count;
    for (const fs_free_linkage *own = motions->linkages; own < end; own++) {
        whole->member_count += own->mechanism.member_count;
        whole->motion_count += own->mechanism.motion_count;
        all->node_count += own->node_count;
    }
    if (whole->member_count > FS_MAX_LOOSE_PARTS)
        return FS_REJECT(
            error, (fs_location){model->path},
            "%d bodies have nothing but contact to hold them, and at most %d may\nBond "
            "washers and nuts to their bolts, or model a part of the assembly.",
            whole->member_count, FS_MAX_LOOSE_PARTS);
    whole->length = motions->linkages->mechanism.length;
    whole->members = FS_NEW(pool, fs_index, whole->member_count);
    whole->origins = FS_NEW(pool, fs_vector3, whole->member_count);
    whole->motions = FS_NEW(pool, double, (size_t)whole->motion_count *fs_unknown_count(whole));
    all->nodes = FS_NEW(pool, fs_moving_node, all->node_count);
    FS_CHECK_MEMORY(pool, error);
    int member = 0, motion = 0;
    fs_moving_node *next = all->nodes;
    for (const fs_free_linkage *own = motions->linkages; own < end; own++) {
        const fs_mechanism *part = &own->mechanism;
        for (int k = 0; k < part->motion_count; k++)
            memcpy(fs_mechanism_motion(whole, motion++) + FS_RIGID_MOTIONS * member,
                   fs_mechanism_motion(part, k), (size_t)fs_unknown_count(part) * sizeof(double));
        for (const fs_moving_node *at = own->nodes; at < own->nodes + own->node_count; at++) {
            *next++ = (fs_moving_node){at->node, member + at->member, at->weight};
            loose->members[at->node] = member + at->member;
        }
        for (int m = 0; m < part->member_count; m++, member++) {
            whole->members[member] = part->members[m];
            whole->origins[member] = part->origins[m];
        }
    }
    return FS_OK;
}

fs_status fs_find_loose_bodies(fs_pool *pool, const fs_step *step, fs_loose_bodies *loose,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = fs_model_node_count(step->model);
    *loose = (fs_loose_bodies){.members = FS_NEW(pool, int, count)};
    FS_CHECK_MEMORY(pool, error);
    memset(loose->members, -1, (size_t)count * sizeof(int));
    fs_mechanisms found = {0};
    fs_free_motions motions;
    FS_TRY(fs_find_kinematics(pool, step, &loose->kinematics, error));
    FS_TRY(fs_find_mechanisms(&scratch, &loose->kinematics, NULL, &found, error));
    if (found.count == 0)
        return FS_OK;
    FS_TRY(fs_weigh_mechanisms(&scratch, &loose->kinematics, found, &motions, error));
    return unite(pool, step->model, &motions, loose, error);
}

fs_status fs_find_mobility(fs_pool *pool, const fs_model *shape, const fs_loose_bodies *loose,
                           const fs_contact_state *state, fs_block_matrix *mobility,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mechanism *mechanism = &loose->linkage.mechanism;
    const fs_lists *columns = &state->motion.pattern;
    const fs_index count = fs_model_node_count(shape);
    fs_block_matrix units = {{count, FS_NEW(&scratch, fs_index, count + 1)},
                             mechanism->member_count,
                             3,
                             FS_RIGID_MOTIONS};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index k = 0; k < columns->start[columns->count]; k++)
        units.pattern.start[columns->items[k] + 1] = loose->members[columns->items[k]] >= 0;
    FS_TRY(fs_lists_allocate_items(&scratch, &units.pattern, error));
    FS_TRY(fs_block_matrix_allocate(&scratch, &units, error));
    for (fs_index node = 0; node < count; node++) {
        const fs_index at = units.pattern.start[node];
        if (units.pattern.start[node + 1] == at)
            continue;
        units.pattern.items[at] = loose->members[node];
        for (int k = 0; k < FS_RIGID_MOTIONS; k++) {
            const fs_body_motion unit = {fs_scale(k < 3 ? 0 : mechanism->length, fs_axis(k % 3)),
                                         fs_scale(k < 3, fs_axis(k % 3))};
            const fs_vector3 moved =
                fs_motion_of_node(shape, unit, mechanism->origins[loose->members[node]], node);
            for (int i = 0; i < 3; i++)
                fs_block(&units, at)[FS_RIGID_MOTIONS * i + k] = fs_component(moved, i);
        }
    }
    return fs_block_matrix_multiply(pool, &state->motion, &units, mobility, error);
}

// The points' stiffness against the members' unknowns: as they resist, and as if they all stuck.
typedef struct {
    size_t size;
    double *resisting, *moving;
    double *totals; // of the points at each member
} member_stiffness;

static fs_vector3 column_of(const double block[], int k)
{
    return (fs_vector3){block[k], block[FS_RIGID_MOTIONS + k], block[2 * FS_RIGID_MOTIONS + k]};
}

static void add_point(const fs_block_matrix *mobility, fs_index j, double stiffness,
                      const fs_vector3 rows[3], member_stiffness *sum)
{
    const fs_lists *pattern = &mobility->pattern;
    for (fs_index a = pattern->start[j]; a < pattern->start[j + 1]; a++) {
        sum->totals[pattern->items[a]] += stiffness;
        for (int k = 0; k < FS_RIGID_MOTIONS; k++) {
            const fs_vector3 moved = fs_scale(stiffness, column_of(fs_block(mobility, a), k)),
                             force = fs_rows_times(rows, moved);
            const size_t row = (FS_RIGID_MOTIONS * (size_t)pattern->items[a] + k) * sum->size;
            for (fs_index b = pattern->start[j]; b < pattern->start[j + 1]; b++)
                for (int m = 0; m < FS_RIGID_MOTIONS; m++) {
                    const fs_vector3 other = column_of(fs_block(mobility, b), m);
                    const size_t at = row + FS_RIGID_MOTIONS * (size_t)pattern->items[b] + m;
                    sum->resisting[at] += fs_dot(force, other);
                    sum->moving[at] += fs_dot(moved, other);
                }
        }
    }
}

// Q' A Q. Most entries of Q are zero.
static void reduce(const fs_mechanism *mechanism, const double matrix[], double row[],
                   double reduced[])
{
    const size_t size = (size_t)fs_unknown_count(mechanism),
                 count = (size_t)mechanism->motion_count;
    for (size_t k = 0; k < count; k++) {
        memset(row, 0, size * sizeof *row);
        for (size_t i = 0; i < size; i++)
            for (size_t m = 0; m < size && mechanism->motions[k * size + i] != 0; m++)
                row[m] += mechanism->motions[k * size + i] * matrix[i * size + m];
        for (size_t l = 0; l <= k; l++)
            reduced[k * count + l] = fs_sum_of_products(size, row, mechanism->motions + l * size);
    }
}

// Gram and Schmidt, twice.
static void orthonormalise(size_t size, int count, double vectors[])
{
    for (int k = 0; k < count; k++) {
        double *own = vectors + k * size;
        for (int l = 0; l < 2 * k; l++) {
            const double *other = vectors + l % k * size;
            fs_combine(size, own, 1, own, -fs_sum_of_products(size, own, other), other);
        }
        fs_combine(size, own, 1 / sqrt(fs_sum_of_products(size, own, own)), own, 0, own);
    }
}

// Leaves the amounts of the free motions at the head of `resisting`.
static fs_status find_null_space(int order, double resisting[], double moving[], int *count,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    const int work_size = 64 * order;
    double *shares = FS_NEW(&scratch, double, order), *work = FS_NEW(&scratch, double, work_size);
    FS_CHECK_MEMORY(&scratch, error);
    int failure;
    LAPACK_dsygv(&(int){1}, "V", "U", &order, resisting, &order, moving, &order, shares, work,
                 &work_size, &failure);
    for (*count = 0; !failure && *count < order && shares[*count] < LEAST_RESISTANCE;)
        ++*count;
    orthonormalise((size_t)order, *count, resisting);
    return FS_OK;
}

fs_status fs_find_unresisted_by_mobility(fs_pool *pool, const fs_loose_bodies *loose,
                                         const fs_pairing *pairing, const fs_block_matrix *mobility,
                                         const fs_contact_response responses[],
                                         fs_free_linkage *unresisted, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mechanism *all = &loose->linkage.mechanism;
    const size_t size = (size_t)fs_unknown_count(all), order = (size_t)all->motion_count;
    member_stiffness sum = {size, FS_NEW(&scratch, double, size *size),
                            FS_NEW(&scratch, double, size *size),
                            FS_NEW(&scratch, double, all->member_count)};
    double *resisting = FS_NEW(&scratch, double, order *order),
           *moving = FS_NEW(&scratch, double, order *order), *row = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        if (responses[j].status != FS_OPEN) {
            const fs_vector3 n = pairing->state.points[j].normal;
            const double slope = fs_dot(n, fs_rows_times(responses[j].symmetric, n));
            fs_vector3 rows[3];
            for (int i = 0; i < 3; i++)
                rows[i] = fs_scale(1 / slope, responses[j].symmetric[i]);
            if (slope > 0)
                add_point(mobility, j,
                          slope * pairing->state.points[j].area * pairing->geometry[j].stiffness,
                          rows, &sum);
        }
    const double most = fs_largest_magnitude((size_t)all->member_count, sum.totals);
    for (size_t i = 0; i < size; i++) {
        const double own = sum.totals[i / FS_RIGID_MOTIONS];
        sum.moving[i * size + i] += LEAST_MOTION * all->length * all->length *
                                    (own > 0    ? own
                                     : most > 0 ? most
                                                : 1);
    }
    reduce(all, sum.resisting, row, resisting);
    reduce(all, sum.moving, row, moving);
    *unresisted = loose->linkage;
    fs_mechanism *free = &unresisted->mechanism;
    FS_TRY(find_null_space((int)order, resisting, moving, &free->motion_count, error));
    free->motions = FS_NEW(pool, double, size * free->motion_count);
    FS_CHECK_MEMORY(pool, error);
    for (int k = 0; k < free->motion_count; k++)
        fs_combine_motions(all, resisting + k * order, fs_mechanism_motion(free, k));
    return FS_OK;
}

fs_status fs_find_unresisted_motions(fs_pool *pool, const fs_model *shape,
                                     const fs_loose_bodies *loose, const fs_pairing *pairing,
                                     const fs_contact_response responses[],
                                     fs_free_linkage *unresisted, fs_error *error)
{
    FS_SCRATCH(scratch);
    *unresisted = loose->linkage;
    if (unresisted->mechanism.motion_count == 0)
        return FS_OK;
    fs_block_matrix mobility;
    FS_TRY(fs_find_mobility(&scratch, shape, loose, &pairing->state, &mobility, error));
    return fs_find_unresisted_by_mobility(pool, loose, pairing, &mobility, responses, unresisted,
                                          error);
}

fs_status fs_anchor_by_springs(fs_pool *pool, const fs_step *step, const fs_free_linkage *linkage,
                               fs_block_matrix *stiffness, fs_error *error)
{
    FS_SCRATCH(scratch);
    if (linkage->mechanism.motion_count == 0)
        return FS_OK;
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_index count = fs_model_node_count(model);
    fs_anchors anchors;
    FS_TRY(fs_choose_anchors(&scratch, step, &(fs_free_motions){1, (fs_free_linkage *)linkage},
                             &anchors, error));
    fs_block_matrix *springs =
        &(fs_block_matrix){{count, FS_NEW(&scratch, fs_index, count + 1)}, count, 3, 3};
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < anchors.count; i++)
        springs->pattern.start[anchors.items[i].node + 1] = 1;
    FS_TRY(fs_lists_allocate_items(&scratch, &springs->pattern, error));
    FS_TRY(fs_block_matrix_allocate(&scratch, springs, error));
    for (const fs_anchor *anchor = anchors.items; anchor < anchors.items + anchors.count;
         anchor++) {
        const fs_index at = springs->pattern.start[anchor->node],
                       corner = anchor->node < mesh->corner_count ? anchor->node
                                : anchor->node < mesh->node_count
                                    ? mesh->edge_ends[anchor->node - mesh->corner_count][0]
                                    : 0,
                       element = mesh->corner_elements.items[mesh->corner_elements.start[corner]];
        const double spring = 4 * model->materials[model->element_materials[element]].young *
                              cbrt(fabs(fs_corner_volume(mesh, element)));
        springs->pattern.items[at] = anchor->node;
        fs_block_add_outer(fs_block(springs, at), fs_scale(spring, anchor->direction),
                           anchor->direction);
    }
    return fs_add_any_matrix(pool, stiffness, 1, springs, error);
}

fs_status fs_name_unresisted_motions(const fs_loose_bodies *loose,
                                     const fs_free_linkage *unresisted, fs_warnings *warnings,
                                     fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mechanism *all = &unresisted->mechanism;
    double *motions = FS_NEW(&scratch, double[FS_RIGID_MOTIONS], all->motion_count);
    FS_CHECK_MEMORY(&scratch, error);
    const double largest =
        all->motion_count > 0
            ? fs_largest_magnitude((size_t)all->motion_count * fs_unknown_count(all), all->motions)
            : 0;
    for (int member = 0, named = 0; member < all->member_count && largest > 0 && named < MOST_NAMED;
         member++) {
        const fs_mechanism own = {
            1,      all->motion_count, all->members + member, all->origins + member, all->length,
            motions};
        for (int k = 0; k < all->motion_count; k++)
            memcpy(fs_mechanism_motion(&own, k),
                   fs_mechanism_motion(all, k) + FS_RIGID_MOTIONS * member,
                   sizeof(double[FS_RIGID_MOTIONS]));
        if (fs_largest_magnitude((size_t)FS_RIGID_MOTIONS * own.motion_count, motions) <
            1e-4 * largest)
            continue;
        FS_TRY(fs_explain_mechanism(
            &loose->kinematics, &own, 0,
            "a motion that contact leaves free, and no load drives, is left out", NULL, error));
        fs_warn(warnings, (fs_location){0}, "%s\nStresses and reactions do not depend on it.",
                error->message);
        error->message[0] = '\0';
        named++;
    }
    return FS_OK;
}
