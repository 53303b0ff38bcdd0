#include "solver/constraints/deformed_model.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

#include <string.h>

typedef struct {
    fs_vector3 shift; // of the centre
    fs_rotation rotation;
} mean_motion;

static mean_motion motion_of(const fs_model *model, const fs_deformation *deformation,
                             const fs_load_distribution *distribution)
{
    const fs_vector3 *u = deformation->displacements;
    if (distribution->reference >= 0)
        return (mean_motion){u[fs_reference_node(model, distribution->reference)],
                             deformation->rotations[distribution->reference]};
    const fs_share *first = distribution->shares, *end = first + distribution->share_count;
    fs_vector3 shift = {0}, dyads[3] = {0};
    for (const fs_share *share = first; share < end; share++)
        shift = fs_add_scaled(shift, share->weight, u[share->node]);
    shift = fs_allowed_translation(model, distribution->mirrors, shift);
    for (const fs_share *share = first; share < end; share++) {
        const fs_vector3 arm =
            fs_subtract(model->mesh->positions[share->node], distribution->centre);
        fs_add_dyad(dyads, 1, fs_add(arm, fs_subtract(u[share->node], shift)), share->lever);
    }
    const fs_vector3 turn = fs_rotation_vector(fs_best_rotation(dyads), (fs_vector3){0});
    return (mean_motion){shift,
                         fs_rotation_by(fs_allowed_rotation(model, distribution->mirrors, turn))};
}

static fs_vector3 carry(mean_motion motion, fs_vector3 centre, fs_vector3 point)
{
    return fs_add(fs_add(point, motion.shift),
                  fs_rotation_change(motion.rotation, fs_subtract(point, centre)));
}

fs_vector3 fs_carried_point(const fs_model *model, const fs_deformation *deformation,
                            const fs_load_distribution *distribution, fs_vector3 point)
{
    return carry(motion_of(model, deformation, distribution), distribution->centre, point);
}

static fs_status move_mass(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                           fs_point_mass *mass, fs_error *error)
{
    fs_load_distribution *on = &mass->distribution;
    const mean_motion motion = motion_of(model, deformation, on);
    fs_share *shares = FS_NEW(pool, fs_share, on->share_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < on->share_count; i++) {
        shares[i] = on->shares[i];
        shares[i].lever = fs_rotate(motion.rotation, shares[i].lever);
    }
    mass->position = carry(motion, on->centre, mass->position);
    on->shares = shares;
    on->centre = fs_add(on->centre, motion.shift);
    fs_rotate_block(motion.rotation, (double *)on->flexibility, (double *)on->flexibility);
    return FS_OK;
}

fs_status fs_deform_model(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                          fs_model **shape, fs_error *error)
{
    const fs_vector3 *u = deformation->displacements;
    fs_model *moved = *shape = FS_NEW(pool, fs_model, 1);
    fs_mesh *mesh = FS_NEW(pool, fs_mesh, 1);
    FS_CHECK_MEMORY(pool, error);
    *mesh = *model->mesh;
    *moved = *model;
    mesh->pool = moved->pool = (fs_pool){0};
    moved->mesh = mesh;
    mesh->positions = FS_NEW(pool, fs_vector3, mesh->node_count);
    mesh->curved = FS_NEW(pool, bool, mesh->element_count);
    moved->references = FS_NEW(pool, fs_reference_point, model->reference_count);
    moved->point_masses = FS_NEW(pool, fs_point_mass, model->point_mass_count);
    FS_CHECK_MEMORY(pool, error);
    fs_combine(3 * (size_t)mesh->node_count, &mesh->positions->x, 1, &model->mesh->positions->x, 1,
               &u->x);
    memset(mesh->curved, true, (size_t)mesh->element_count);
    for (int r = 0; r < model->reference_count; r++) {
        moved->references[r] = model->references[r];
        moved->references[r].position =
            fs_add(model->references[r].position, u[fs_reference_node(model, r)]);
    }
    for (int i = 0; i < model->point_mass_count; i++) {
        moved->point_masses[i] = model->point_masses[i];
        FS_TRY(move_mass(pool, model, deformation, &moved->point_masses[i], error));
    }
    return FS_OK;
}
