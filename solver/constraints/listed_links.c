// A link joins chosen components of nodes to a centre. With q the centre's displacement and its
// rotation times the point's length, a rigid motion gives each component of a member as g . q.
// A rigid link imposes that. A mean takes the q that fits best: (sum of w g g') q = sum of w g u.
#include "solver/constraints/discrete.h"
#include "solver/constraints/equations.h"
#include "solver/fem/distribution.h"
#include "solver/model/references.h"
#include "solver/model/steps.h"

#include <lapack.h>

// As shares of the mesh's diagonal, and of the fit's largest eigenvalue.
static const double SHORTEST_LENGTH = 1e-3, LEAST_EIGENVALUE = 1e-11;

// The translation or the rotation of a member.
typedef struct {
    fs_index node;
    unsigned components; // three bits
    const fs_vector3 *axes;
    double weight;
} member_half;

typedef struct {
    const fs_link_entry *entry;
    fs_index centre; // the point's first node
    FS_GROWING(member_half) halves;
} link_job;

static fs_vector3 axis_of(const fs_vector3 *axes, int axis)
{
    return axes ? axes[axis] : fs_axis(axis);
}

static fs_status add_region(fs_pool *pool, fs_model *model, link_job *job, fs_warnings *warnings,
                            fs_error *error)
{
    const fs_link_entry *link = job->entry;
    fs_selection selection;
    fs_carrier carrier = {0};
    FS_TRY(fs_select_entry(pool, model, "coupling", &link->entry, FS_SELECT_NODES_EDGES_FACES,
                           &selection, warnings, error));
    if (!link->is_rigid && selection.node_count > 0)
        FS_TRY(fs_share_selection(pool, model->mesh, &selection, &carrier, error));
    for (fs_index i = 0; i < carrier.share_count; i++)
        FS_APPEND(
            pool, error, job->halves,
            (member_half){carrier.shares[i].node, FS_TRANSLATIONS, NULL, carrier.shares[i].weight});
    for (fs_index i = 0; link->is_rigid && i < selection.node_count; i++)
        if (model->mesh->node_ids[selection.nodes[i]] != link->centre.node)
            FS_APPEND(pool, error, job->halves,
                      (member_half){selection.nodes[i], link->centre.components & FS_TRANSLATIONS,
                                    link->centre.axes});
    return FS_OK;
}

static fs_status list_halves(fs_pool *pool, fs_model *model, link_job *job, fs_warnings *warnings,
                             fs_error *error)
{
    const fs_link_entry *link = job->entry;
    job->centre = fs_find_deck_node(model, link->centre.node, true) - 1;
    for (size_t i = 0; i < link->member_count; i++)
        for (int half = 0; half < 2 && link->members[i].node != link->centre.node; half++) {
            const fs_link_member *member = &link->members[i];
            const member_half part = {fs_find_deck_node(model, member->node, half),
                                      member->components >> 3 * half & FS_TRANSLATIONS,
                                      member->axes, member->weight};
            if (part.node >= 0 && part.components != 0)
                FS_APPEND(pool, error, job->halves, part);
        }
    return link->entry.region.place_count > 0 ? add_region(pool, model, job, warnings, error)
                                              : FS_OK;
}

static fs_reference_point *centre_of(const fs_model *model, const link_job *job)
{
    return &model->references[(job->centre - model->mesh->node_count) / 2];
}

static fs_vector3 lever_of(const fs_model *model, const link_job *job, const member_half *half)
{
    return fs_subtract(fs_model_position(model, half->node), centre_of(model, job)->position);
}

static void widen_length(const fs_model *model, const link_job *job)
{
    double squares = 0;
    for (size_t i = 0; i < job->halves.count; i++)
        squares += pow(fs_length(lever_of(model, job, &job->halves.items[i])), 2);
    fs_reference_point *point = centre_of(model, job);
    point->length = fmax(point->length, sqrt(squares / (double)FS_MAX(job->halves.count, 1U)));
}

// g, for the component along the direction in the units of the half's node.
static void find_rigid_row(const fs_model *model, const link_job *job, const member_half *half,
                           fs_vector3 direction, fs_vector3 row[2])
{
    const double length = centre_of(model, job)->length;
    const bool turns = fs_is_rotation_node(model, half->node);
    row[0] = fs_scale(!turns, direction);
    row[1] = turns ? fs_scale(fs_node_unit(model, half->node) / length, direction)
                   : fs_scale(1 / length, fs_cross(lever_of(model, job, half), direction));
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

static fs_status link_rigidly(fs_model *model, const link_job *job, fs_error *error)
{
    fs_index *masters = FS_NEW(&model->pool, fs_index, 2);
    double(*weights)[2][9] = FS_NEW(&model->pool, double[2][9], job->halves.count);
    const fs_turning *turning = fs_turning_of_point(&model->pool, model, job->centre + 1);
    FS_CHECK_MEMORY(&model->pool, error);
    masters[0] = job->centre;
    masters[1] = job->centre + 1;
    for (size_t i = 0; i < job->halves.count; i++) {
        const member_half *half = &job->halves.items[i];
        for (int axis = 0; axis < 3; axis++) {
            fs_vector3 row[2];
            find_rigid_row(model, job, half, fs_axis(axis), row);
            fs_block_add_outer(weights[i][0], fs_axis(axis), row[0]);
            fs_block_add_outer(weights[i][1], fs_axis(axis), row[1]);
        }
        const bool is_in_mesh = half->node < model->mesh->node_count;
        if (is_in_mesh)
            fs_mark_singularity(model, half->node, FS_AT_CLAMP);
        FS_TRY(add_along(model,
                         (fs_relation){"link", &job->entry->entry, half->node, .master_count = 2,
                                       .masters = masters, .has_blocks = true,
                                       .weights = weights[i][0], .is_general = !is_in_mesh,
                                       .turning = turning},
                         half->components, half->axes, error));
    }
    return FS_OK;
}

// The sum of w g g', as its eigenvectors and eigenvalues.
typedef struct {
    fs_vector3 vectors[6][2];
    double values[6];
} rigid_fit;

// A rotation weighs as a translation at the point's length.
static double weight_of(const fs_model *model, const link_job *job, const member_half *half)
{
    return fs_is_rotation_node(model, half->node)
               ? half->weight *
                     pow(centre_of(model, job)->length / fs_node_unit(model, half->node), 2)
               : half->weight;
}

static rigid_fit fit_members(const fs_model *model, const link_job *job)
{
    rigid_fit fit = {0};
    for (size_t i = 0; i < job->halves.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const member_half *half = &job->halves.items[i];
            const double weight = (half->components >> axis & 1) * weight_of(model, job, half);
            fs_vector3 row[2];
            find_rigid_row(model, job, half, axis_of(half->axes, axis), row);
            for (int k = 0; k < 12; k++)
                fit.vectors[k / 2][k % 2] =
                    fs_add_scaled(fit.vectors[k / 2][k % 2],
                                  weight * fs_component(row[k / 6], k / 2 % 3), row[k % 2]);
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

static fs_status check_fit(const link_job *job, const rigid_fit *fit, fs_error *error)
{
    const fs_link_entry *link = job->entry;
    for (int component = 0; component < 6; component++)
        for (int mode = 0; mode < 6 && link->centre.components >> component & 1; mode++)
            if (!is_determined(fit, mode) &&
                fabs(fs_dot(fit->vectors[mode][component / 3],
                            axis_of(link->centre.axes, component % 3))) > 1e-4)
                return FS_REJECT(error, link->entry.where,
                                 "the nodes of \"%s\" do not determine component %d of its "
                                 "reference node\nAdd nodes off their line, or more components.",
                                 link->entry.name, component + 1);
    return FS_OK;
}

// Adds what each of the half's components gives to the centre's displacement and rotation.
static void add_weights(const fs_model *model, const link_job *job, const rigid_fit *fit,
                        const member_half *half, double *blocks[2])
{
    for (int axis = 0; axis < 3; axis++) {
        const fs_vector3 direction = axis_of(half->axes, axis);
        fs_vector3 row[2];
        find_rigid_row(model, job, half, direction, row);
        for (int mode = 0; mode < 6 && half->components >> axis & 1; mode++) {
            const fs_vector3 *vector = fit->vectors[mode];
            const double share = weight_of(model, job, half) *
                                 (fs_dot(vector[0], row[0]) + fs_dot(vector[1], row[1]));
            for (int k = 0; k < 2 && is_determined(fit, mode); k++)
                fs_block_add_outer(blocks[k], fs_scale(share / fit->values[mode], vector[k]),
                                   direction);
        }
    }
}

// `places` is all zero, before and after.
static fs_status link_to_mean(fs_model *model, const link_job *job, fs_index places[],
                              fs_error *error)
{
    const fs_link_entry *link = job->entry;
    const rigid_fit fit = fit_members(model, job);
    FS_TRY(check_fit(job, &fit, error));
    const size_t room = job->halves.count;
    fs_index *masters = FS_NEW(&model->pool, fs_index, room), count = 0;
    double(*weights)[9] = FS_NEW(&model->pool, double[9], 2 * room);
    FS_CHECK_MEMORY(&model->pool, error);
    for (size_t i = 0; i < room; i++) {
        const member_half *half = &job->halves.items[i];
        if (places[half->node] == 0) {
            masters[count] = half->node;
            places[half->node] = ++count;
        }
        const size_t place = (size_t)places[half->node] - 1;
        add_weights(model, job, &fit, half, (double *[]){weights[place], weights[room + place]});
    }
    for (fs_index j = 0; j < count; j++)
        places[masters[j]] = 0;
    // The centre's own rotation need not follow the fit.
    const fs_turning *turning = fs_keep_turning(
        &model->pool, (fs_turning){count, masters, weights[room], centre_of(model, job)->length});
    FS_CHECK_MEMORY(&model->pool, error);
    for (int half = 0; half < 2; half++)
        FS_TRY(add_along(
            model,
            (fs_relation){"link", &link->entry, job->centre + half, .master_count = count,
                          .masters = masters, .has_blocks = true, .weights = weights[half * room],
                          .is_general = true, .turning = turning},
            link->centre.components >> 3 * half & FS_TRANSLATIONS, link->centre.axes, error));
    return FS_OK;
}

fs_status fs_apply_listed_links(const fs_discrete_parts *parts, fs_model *model,
                                fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    link_job *jobs = FS_NEW(&scratch, link_job, parts->link_count);
    fs_index *places = FS_NEW(&scratch, fs_index, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < parts->link_count; i++) {
        jobs[i].entry = &parts->links[i];
        FS_TRY(list_halves(&scratch, model, &jobs[i], warnings, error));
        widen_length(model, &jobs[i]);
    }
    const double diagonal = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    for (int r = 0; r < model->reference_count; r++)
        model->references[r].length = fmax(model->references[r].length, SHORTEST_LENGTH * diagonal);
    for (size_t i = 0; i < parts->link_count; i++)
        FS_TRY(parts->links[i].is_rigid ? link_rigidly(model, &jobs[i], error)
                                        : link_to_mean(model, &jobs[i], places, error));
    return FS_OK;
}
