// With q the centre's displacement and its rotation times the point's length, a rigid motion gives
// each component of a member as g . q. A rigid coupling imposes that. A distributing one takes the
// q that fits best: (sum of h g') q = sum of h u, where h is the member's weighted g.
#include "solver/constraints/coupling_relations.h"

#include "solver/model/building.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

#include <lapack.h>

// As a share of the fit's largest eigenvalue.
static const double LEAST_EIGENVALUE = 1e-11;

static fs_vector3 axis_of(const fs_vector3 *axes, int axis)
{
    return axes ? axes[axis] : fs_axis(axis);
}

static double length_of(const fs_model *model, const fs_coupling *job)
{
    return fs_node_unit(model, job->centre + 1);
}

// Mirrors leave the centre only some of its motions.
static void keep_allowed(const fs_model *model, const fs_coupling *job, fs_vector3 row[2])
{
    row[0] = fs_allowed_translation(model, job->mirrors, row[0]);
    row[1] = fs_allowed_rotation(model, job->mirrors, row[1]);
}

// g, for the component along the direction in the units of the member's node.
static void find_rigid_row(const fs_model *model, const fs_coupling *job,
                           const fs_coupled_node *member, fs_vector3 direction, fs_vector3 row[2])
{
    const double length = length_of(model, job);
    const bool turns = fs_is_rotation_node(model, member->node);
    // Fixed nodes that rounding has moved off a mirror would lock the point.
    const fs_vector3 lever =
        fs_subtract(fs_snap_to_mirrors(model, fs_model_position(model, member->node)),
                    fs_model_position(model, job->centre));
    row[0] = fs_scale(!turns, direction);
    row[1] = turns ? fs_scale(fs_node_unit(model, member->node) / length, direction)
                   : fs_scale(1 / length, fs_cross(lever, direction));
}

// h. A rotation weighs as a translation at the point's length.
static void find_weighted_row(const fs_model *model, const fs_coupling *job,
                              const fs_coupled_node *member, fs_vector3 direction,
                              fs_vector3 row[2])
{
    const double length = length_of(model, job);
    const bool turns = fs_is_rotation_node(model, member->node);
    row[0] = fs_scale(turns ? 0 : member->weight, direction);
    row[1] = turns
                 ? fs_scale(member->weight * length / fs_node_unit(model, member->node), direction)
                 : fs_scale(1 / length, fs_cross(member->moment, direction));
    keep_allowed(model, job, row);
}

// Along all directions at once if it can, since such relations need no elimination.
static fs_status add_along(fs_model *model, fs_relation relation, unsigned components,
                           const fs_vector3 *axes, fs_error *error)
{
    if (components == FS_TRANSLATIONS)
        return fs_add_relation(model->equations, relation, error);
    for (int axis = 0; axis < 3; axis++) {
        relation.direction = axis_of(axes, axis);
        if (components >> axis & 1)
            FS_TRY(fs_add_relation(model->equations, relation, error));
    }
    return FS_OK;
}

static fs_status couple_rigidly(fs_model *model, const fs_coupling *job, fs_error *error)
{
    fs_index *masters = FS_NEW(&model->pool, fs_index, 2);
    double(*weights)[2][9] = FS_NEW(&model->pool, double[2][9], job->members.count);
    const fs_turning *turning = fs_turning_of_point(&model->pool, model, job->centre + 1);
    FS_CHECK_MEMORY(&model->pool, error);
    masters[0] = job->centre;
    masters[1] = job->centre + 1;
    for (size_t i = 0; i < job->members.count; i++) {
        const fs_coupled_node *member = &job->members.items[i];
        for (int axis = 0; axis < 3; axis++) {
            fs_vector3 row[2];
            find_rigid_row(model, job, member, fs_axis(axis), row);
            fs_block_add_outer(weights[i][0], fs_axis(axis), row[0]);
            fs_block_add_outer(weights[i][1], fs_axis(axis), row[1]);
        }
        const bool is_in_mesh = member->node < model->mesh->node_count;
        if (is_in_mesh)
            fs_mark_singularity(model->singularities, member->node, FS_AT_CLAMP);
        FS_TRY(add_along(model,
                         (fs_relation){"coupling", &job->entry->entry, member->node,
                                       .master_count = 2, .masters = masters, .has_blocks = true,
                                       .weights = weights[i][0], .is_general = !is_in_mesh,
                                       .turning = turning},
                         member->components, member->axes, error));
    }
    return FS_OK;
}

// The sum of h g', as its eigenvectors and eigenvalues.
typedef struct {
    fs_vector3 vectors[6][2];
    double values[6];
} rigid_fit;

static rigid_fit fit_members(const fs_model *model, const fs_coupling *job)
{
    rigid_fit fit = {0};
    for (size_t i = 0; i < job->members.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const fs_coupled_node *member = &job->members.items[i];
            fs_vector3 row[2], weighted[2];
            find_rigid_row(model, job, member, axis_of(member->axes, axis), row);
            keep_allowed(model, job, row);
            find_weighted_row(model, job, member, axis_of(member->axes, axis), weighted);
            for (int k = 0; k < 12 && member->components >> axis & 1; k++)
                fit.vectors[k / 2][k % 2] =
                    fs_add_scaled(fit.vectors[k / 2][k % 2],
                                  fs_component(weighted[k / 6], k / 2 % 3), row[k % 2]);
        }
    const int order = 6, work_size = 64;
    double work[64];
    int info; // the iteration converges on any finite matrix
    LAPACK_dsyev("V", "U", &order, &fit.vectors[0][0].x, &order, fit.values, work, &work_size,
                 &info);
    return fit;
}

static bool is_determined(const rigid_fit *fit, int mode)
{
    return fit->values[mode] > LEAST_EIGENVALUE * fit->values[5];
}

static fs_status check_fit(const fs_model *model, const fs_coupling *job, const rigid_fit *fit,
                           fs_error *error)
{
    const fs_coupling_entry *given = job->entry;
    for (int component = 0; component < 6; component++) {
        const int half = component / 3;
        fs_vector3 motion[2] = {{0}};
        motion[half] = axis_of(given->centre.axes, component % 3);
        keep_allowed(model, job, motion);
        for (int mode = 0; mode < 6 && given->centre.components >> component & 1; mode++)
            if (!is_determined(fit, mode) &&
                fabs(fs_dot(fit->vectors[mode][half], motion[half])) > 1e-4)
                return FS_REJECT(error, given->entry.where,
                                 "the nodes of \"%s\" do not determine component %d of its "
                                 "reference node\nAdd nodes off their line, or more components.",
                                 given->entry.name, component + 1);
    }
    return FS_OK;
}

// The rows of the fit's pseudo-inverse.
static void invert_fit(const rigid_fit *fit, fs_vector3 inverse[6][2])
{
    memset(inverse, 0, 6 * sizeof *inverse);
    for (int mode = 0; mode < 6; mode++) {
        const fs_vector3 *vector = fit->vectors[mode];
        for (int k = 0; k < 12 && is_determined(fit, mode); k++)
            inverse[k / 2][k % 2] = fs_add_scaled(
                inverse[k / 2][k % 2], fs_component(vector[k / 6], k / 2 % 3) / fit->values[mode],
                vector[k % 2]);
    }
}

// Adds what each of the member's components gives to the centre's displacement and rotation.
static void add_weights(const fs_model *model, const fs_coupling *job, fs_vector3 inverse[6][2],
                        const fs_coupled_node *member, double *blocks[2])
{
    for (int axis = 0; axis < 3; axis++) {
        const fs_vector3 direction = axis_of(member->axes, axis);
        fs_vector3 row[2];
        find_weighted_row(model, job, member, direction, row);
        double q[6];
        for (int i = 0; i < 6; i++)
            q[i] = fs_dot(inverse[i][0], row[0]) + fs_dot(inverse[i][1], row[1]);
        if (member->components >> axis & 1) {
            fs_block_add_outer(blocks[0], (fs_vector3){q[0], q[1], q[2]}, direction);
            fs_block_add_outer(blocks[1], (fs_vector3){q[3], q[4], q[5]}, direction);
        }
    }
}

static fs_status distribute(fs_model *model, const fs_coupling *job, fs_index places[],
                            fs_error *error)
{
    const fs_coupling_entry *given = job->entry;
    const rigid_fit fit = fit_members(model, job);
    FS_TRY(check_fit(model, job, &fit, error));
    fs_vector3 inverse[6][2];
    invert_fit(&fit, inverse);
    const size_t room = job->members.count;
    fs_index *masters = FS_NEW(&model->pool, fs_index, room), count = 0;
    double(*weights)[9] = FS_NEW(&model->pool, double[9], 2 * room);
    FS_CHECK_MEMORY(&model->pool, error);
    for (size_t i = 0; i < room; i++) {
        const fs_coupled_node *member = &job->members.items[i];
        if (places[member->node] == 0) {
            masters[count] = member->node;
            places[member->node] = ++count;
        }
        const size_t place = (size_t)places[member->node] - 1;
        add_weights(model, job, inverse, member,
                    (double *[]){weights[place], weights[room + place]});
    }
    for (fs_index j = 0; j < count; j++)
        places[masters[j]] = 0;
    // The centre's own rotation need not follow the fit.
    const fs_turning *turning =
        given->centre.components == FS_ALL_COMPONENTS
            ? fs_turning_of_point(&model->pool, model, job->centre + 1)
            : fs_keep_turning(&model->pool,
                              (fs_turning){count, masters, weights[room], length_of(model, job)});
    FS_CHECK_MEMORY(&model->pool, error);
    // With all components of all nodes, the point simply moves with any rigid motion of theirs.
    const bool is_general = !given->makes_point || job->mirrors != 0;
    for (int half = 0; half < 2; half++)
        FS_TRY(add_along(
            model,
            (fs_relation){"coupling", &given->entry, job->centre + half, .master_count = count,
                          .masters = masters, .has_blocks = true, .weights = weights[half * room],
                          .is_general = is_general, .turning = turning},
            given->centre.components >> 3 * half & FS_TRANSLATIONS, given->centre.axes, error));
    return FS_OK;
}

fs_status fs_add_coupling_relations(fs_model *model, const fs_coupling *coupling, fs_index places[],
                                    fs_error *error)
{
    return coupling->entry->is_rigid ? couple_rigidly(model, coupling, error)
                                     : distribute(model, coupling, places, error);
}
