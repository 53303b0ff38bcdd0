#include "solver/constraints/turned_relations.h"

#include "base/numeric/symmetric.h"
#include "solver/model/references.h"

typedef struct {
    fs_pool *pool;
    const fs_model *model;
    const fs_deformation *deformation;
    const fs_turning *given, *turned; // of the last relation that had one
    fs_rotation rotation;
} turning_job;

bool fs_has_turning_relations(const fs_model *model)
{
    for (size_t i = 0; i < model->equations->relations.count; i++)
        if (model->equations->relations.items[i].turning)
            return true;
    return false;
}

static fs_rotation rotation_at(const turning_job *job, fs_index node)
{
    return job->deformation->rotations[(node - job->model->mesh->node_count) / 2];
}

// That of a reference point, for the node of its rotation too.
static fs_vector3 translation_at(const turning_job *job, fs_index node)
{
    return job->deformation->displacements[node - fs_is_rotation_node(job->model, node)];
}

static fs_vector3 position_at(const turning_job *job, fs_index node)
{
    return fs_add(fs_model_position(job->model, node), translation_at(job, node));
}

static fs_rotation rotation_of(const turning_job *job, const fs_turning *turning)
{
    if (turning->count == 1 && fs_is_rotation_node(job->model, turning->nodes[0]))
        return rotation_at(job, turning->nodes[0]);
    fs_vector3 before = {0}, after = {0}, dyads[3] = {0};
    for (fs_index j = 0; j < turning->count; j++) {
        before = fs_add_scaled(before, 1.0 / turning->count,
                               fs_model_position(job->model, turning->nodes[j]));
        after = fs_add_scaled(after, 1.0 / turning->count, position_at(job, turning->nodes[j]));
    }
    for (fs_index j = 0; j < turning->count; j++)
        fs_add_dyad(dyads, 1, fs_subtract(position_at(job, turning->nodes[j]), after),
                    fs_subtract(fs_model_position(job->model, turning->nodes[j]), before));
    return fs_best_rotation(dyads);
}

// NULL if the pool fails.
static double *turn_blocks(const turning_job *job, fs_index count, const double blocks[])
{
    double *turned = FS_NEW(job->pool, double[9], count);
    for (size_t j = 0; turned && j < (size_t)count; j++)
        fs_rotate_block(job->rotation, blocks + 9 * j, turned + 9 * j);
    return turned;
}

// What the rotation leaves of a node's motion beside another's, in the node's units.
static fs_vector3 local_motion(const turning_job *job, fs_index node, fs_index origin)
{
    const fs_model *model = job->model;
    if (fs_is_rotation_node(model, node)) {
        const fs_rotation rest =
            fs_rotation_after(rotation_at(job, node), fs_inverse_rotation(job->rotation));
        return fs_scale(fs_node_unit(model, node), fs_rotation_vector(rest, (fs_vector3){0}));
    }
    const fs_vector3 arm =
        fs_subtract(fs_model_position(model, node), fs_model_position(model, origin));
    return fs_subtract(fs_subtract(translation_at(job, node), translation_at(job, origin)),
                       fs_rotation_change(job->rotation, arm));
}

// The turned weights follow a rotation of masters that have kept their shape. These have not, and
// so a rotation t leaves the defect D t. Taking that of the masters' mean rotation from the weights
// keeps the moments of the relation's forces in balance.
static void follow_strained_masters(const turning_job *job, const fs_relation *relation,
                                    double weights[])
{
    fs_vector3 centre = {0}, inertia[3] = {0}, flexibility[3], unused[3], defects[3] = {0};
    for (fs_index j = 0; j < relation->master_count; j++) {
        if (fs_is_rotation_node(job->model, relation->masters[j]))
            return;
        centre = fs_add_scaled(centre, 1.0 / relation->master_count,
                               position_at(job, relation->masters[j]));
    }
    for (fs_index j = 0; j < relation->master_count; j++) {
        const fs_vector3 arm = fs_subtract(position_at(job, relation->masters[j]), centre),
                         local = local_motion(job, relation->masters[j], relation->node);
        for (int k = 0; k < 3; k++) {
            const fs_vector3 swing = fs_cross(fs_axis(k), arm);
            inertia[k] = fs_add(inertia[k], fs_cross(arm, swing));
            defects[k] =
                fs_add(defects[k], fs_weigh_master(relation, j, fs_cross(fs_axis(k), local)));
        }
    }
    fs_pseudo_inverse(inertia, 1e-9 * (inertia[0].x + inertia[1].y + inertia[2].z), flexibility,
                      unused);
    for (fs_index j = 0; j < relation->master_count; j++) {
        const fs_vector3 arm = fs_subtract(position_at(job, relation->masters[j]), centre);
        for (int k = 0; k < 3; k++)
            fs_block_add_outer(weights + 9 * (size_t)j, defects[k], fs_cross(arm, flexibility[k]));
    }
}

static fs_status turn(turning_job *job, fs_relation *relation, fs_vector3 *gap, fs_error *error)
{
    if (relation->turning != job->given) {
        fs_turning turning = *(job->given = relation->turning);
        job->rotation = rotation_of(job, &turning);
        turning.weights = turn_blocks(job, turning.count, turning.weights);
        job->turned = fs_keep_turning(job->pool, turning);
    }
    double *blocks =
        relation->has_blocks ? turn_blocks(job, relation->master_count, relation->weights) : NULL;
    if (relation->gap_weights)
        relation->gap_weights = turn_blocks(job, job->given->count, relation->gap_weights);
    FS_CHECK_MEMORY(job->pool, error);
    relation->weights = blocks ? blocks : relation->weights;
    relation->turning = job->turned;
    relation->direction = fs_rotate(job->rotation, relation->direction);
    *gap = fs_scale(-1, local_motion(job, relation->node, relation->node));
    for (fs_index j = 0; j < relation->master_count; j++)
        *gap =
            fs_add(*gap, fs_weigh_master(relation, j,
                                         local_motion(job, relation->masters[j], relation->node)));
    if (blocks && relation->master_count > 2 && !(relation->is_general && job->model->symmetry))
        follow_strained_masters(job, relation, blocks);
    return FS_OK;
}

fs_status fs_turn_relations(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                            fs_equations *turned, fs_vector3 gaps[], fs_error *error)
{
    const fs_equations *given = model->equations;
    const fs_vector3 *u = deformation->displacements;
    turning_job job = {pool, model, deformation};
    if (turned)
        *turned = (fs_equations){pool, true, .elastic_count = given->elastic_count};
    for (size_t i = 0; i < given->relations.count; i++) {
        fs_relation relation = given->relations.items[i];
        if (turned && relation.turning) {
            FS_TRY(turn(&job, &relation, &gaps[i], error));
        } else {
            gaps[i] = fs_scale(-1, u[relation.node]);
            for (fs_index j = 0; j < relation.master_count; j++)
                gaps[i] = fs_add(gaps[i], fs_weigh_master(&relation, j, u[relation.masters[j]]));
        }
        if (turned)
            FS_TRY(fs_add_relation(turned, relation, error));
    }
    return FS_OK;
}
