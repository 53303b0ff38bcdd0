#include "solver/constraints/turning.h"

#include "base/blocks.h"
#include "base/numeric/symmetric.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

const fs_turning *fs_keep_turning(fs_pool *pool, fs_turning turning)
{
    fs_turning *kept = FS_NEW(pool, fs_turning, 1);
    if (kept)
        *kept = turning;
    return kept;
}

const fs_turning *fs_turning_of_point(fs_pool *pool, const fs_model *model, fs_index node)
{
    static const double IDENTITY[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    fs_index *nodes = FS_NEW(pool, fs_index, 1);
    if (!nodes)
        return NULL;
    *nodes = node;
    return fs_keep_turning(pool, (fs_turning){1, nodes, IDENTITY, fs_node_unit(model, node)});
}

// rotation = flexibility * sum of lever x u
static const fs_turning *turning_of_shares(fs_pool *pool, fs_index count, const fs_share shares[],
                                           const fs_vector3 flexibility[3])
{
    fs_index *nodes = FS_NEW(pool, fs_index, count);
    double(*weights)[9] = FS_NEW(pool, double[9], count);
    if (!nodes || !weights)
        return NULL;
    for (fs_index i = 0; i < count; i++) {
        nodes[i] = shares[i].node;
        for (int row = 0; row < 3; row++)
            fs_block_add_outer(weights[i], fs_axis(row),
                               fs_cross(flexibility[row], shares[i].lever));
    }
    return fs_keep_turning(pool, (fs_turning){count, nodes, weights[0], 1});
}

const fs_turning *fs_turning_of_line(fs_pool *pool, const fs_model *model, fs_index first,
                                     fs_index second)
{
    const fs_vector3 span = fs_subtract(fs_model_position(model, second),
                                        fs_model_position(model, first)),
                     lever = fs_scale(1 / fs_dot(span, span), span);
    const fs_share ends[2] = {{first, .lever = fs_scale(-1, lever)}, {second, .lever = lever}};
    return turning_of_shares(pool, 2, ends, (fs_vector3[]){fs_axis(0), fs_axis(1), fs_axis(2)});
}

const fs_turning *fs_turning_of_plane(fs_pool *pool, const fs_model *model, const fs_index nodes[3])
{
    fs_vector3 centre = {0}, inertia[3] = {0}, flexibility[3], unused[3];
    fs_share corners[3];
    for (int i = 0; i < 3; i++)
        centre = fs_add_scaled(centre, 1.0 / 3, fs_model_position(model, nodes[i]));
    for (int i = 0; i < 3; i++) {
        const fs_vector3 arm = fs_subtract(fs_model_position(model, nodes[i]), centre);
        corners[i] = (fs_share){nodes[i], .lever = arm};
        for (int k = 0; k < 3; k++)
            inertia[k] = fs_add(inertia[k], fs_cross(arm, fs_cross(fs_axis(k), arm)));
    }
    fs_pseudo_inverse(inertia, 1e-12 * (inertia[0].x + inertia[1].y + inertia[2].z), flexibility,
                      unused);
    return turning_of_shares(pool, 3, corners, flexibility);
}

const fs_turning *fs_turning_of_distribution(fs_pool *pool, const fs_model *model,
                                             const fs_load_distribution *distribution)
{
    fs_vector3 flexibility[3];
    for (int row = 0; row < 3; row++)
        flexibility[row] =
            fs_allowed_rotation(model, distribution->mirrors, distribution->flexibility[row]);
    return distribution->reference >= 0
               ? fs_turning_of_point(pool, model,
                                     fs_reference_node(model, distribution->reference) + 1)
               : turning_of_shares(pool, distribution->share_count, distribution->shares,
                                   flexibility);
}
