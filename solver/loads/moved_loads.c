#include "solver/loads/moved_loads.h"

#include "base/numeric/symmetric.h"
#include "solver/constraints/deformed_model.h"
#include "solver/fem/distribution.h"
#include "solver/loads/boundary_forces.h"
#include "solver/model/mirrors.h"
#include "solver/model/references.h"

typedef struct {
    fs_pool *pool;
    const fs_model *model;
    const fs_deformation *deformation;
    unsigned kinds;
    fs_load_case *list;
} moving_job;

static void add(const moving_job *job, unsigned kind, fs_applied_load load)
{
    if (job->kinds & kind)
        job->list->loads[job->list->load_count++] = load;
}

static void add_moment(void *context, fs_index element, fs_index node, fs_vector3 force)
{
    (void)element;
    const moving_job *job = context;
    fs_applied_load *couple = &job->list->loads[job->list->load_count];
    couple->remote.force = fs_add(couple->remote.force, force);
    couple->remote.moment =
        fs_add(couple->remote.moment, fs_cross(force, job->deformation->displacements[node]));
}

// A pin's force passes through the bore's axis however the bore turns. A couple takes back the
// moment that its dead forces gain by moving with the wall.
static fs_status follow_pin(moving_job *job, const fs_applied_load *load, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_applied_load *couple = &job->list->loads[job->list->load_count];
    *couple = (fs_applied_load){FS_REMOTE_LOAD,
                                load->name,
                                load->where,
                                1,
                                .selection = load->selection,
                                .remote = {.reference = -1},
                                .shape = job->deformation->shape};
    FS_TRY(fs_visit_boundary_forces(job->model, load, add_moment, job, error));
    fs_load_distribution wall;
    FS_TRY(fs_share_selection(&scratch, job->model->mesh, &load->selection, &wall, error));
    fs_mirror_distribution(job->model, NULL, &wall);
    const fs_vector3 centre =
                         fs_subtract(wall.centre, fs_radius_to(load->surface.bore, wall.centre)),
                     shift = fs_subtract(
                         fs_carried_point(job->model, job->deformation, &wall, centre), centre);
    couple->remote.moment =
        fs_allowed_rotation(job->model, wall.mirrors,
                            fs_add(couple->remote.moment, fs_cross(shift, couple->remote.force)));
    couple->remote.force = (fs_vector3){0};
    job->list->load_count++;
    return FS_OK;
}

static fs_status move_surface_load(moving_job *job, fs_applied_load load, fs_error *error)
{
    fs_applied_load pressed = load;
    pressed.surface = (fs_surface_load){.pressure = load.surface.pressure, load.surface.pressures};
    pressed.shape = job->deformation->shape;
    if (load.surface.pressure != 0 || load.surface.pressures)
        add(job, FS_MOVING_LOADS, pressed);
    load.surface.pressure = 0;
    load.surface.pressures = NULL;
    if (fs_length(load.surface.traction) > 0 || load.surface.point_forces)
        add(job, FS_DEAD_LOADS, load);
    return load.surface.bore && job->kinds & FS_MOVING_LOADS ? follow_pin(job, &load, error)
                                                             : FS_OK;
}

static fs_status move_remote_load(const moving_job *job, fs_applied_load load, fs_error *error)
{
    fs_remote_load *remote = &load.remote;
    if (!remote->has_point && (remote->reference >= 0 || fs_length(remote->moment) == 0)) {
        add(job, FS_DEAD_LOADS, load);
        return FS_OK;
    }
    if (remote->has_point && job->kinds & FS_MOVING_LOADS) {
        FS_SCRATCH(scratch);
        fs_load_distribution distribution;
        FS_TRY(fs_distribute_remote_load(&scratch, job->model, &load, &distribution, error));
        remote->point =
            fs_carried_point(job->model, job->deformation, &distribution, remote->point);
    }
    load.shape = job->deformation->shape;
    add(job, FS_MOVING_LOADS, load);
    return FS_OK;
}

static fs_status move_body_load(const moving_job *job, fs_applied_load load, fs_error *error)
{
    fs_applied_load on_masses = load;
    on_masses.selection = (fs_selection){0};
    on_masses.shape = job->deformation->shape;
    if (job->model->point_mass_count > 0)
        add(job, FS_MOVING_LOADS, on_masses);
    load.body.loaded_masses = FS_NEW(job->pool, bool, job->model->point_mass_count);
    FS_CHECK_MEMORY(job->pool, error);
    add(job, FS_DEAD_LOADS, load);
    return FS_OK;
}

fs_status fs_move_loads(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                        const fs_load_case *given, double factor, unsigned kinds,
                        fs_load_case *list, fs_error *error)
{
    moving_job job = {pool, model, deformation, kinds, list};
    for (int i = 0; i < given->load_count; i++) {
        fs_applied_load load = given->loads[i];
        load.amplitude *= factor;
        load.pool = NULL;
        if (load.kind == FS_THERMAL_LOAD || load.kind == FS_BOLT_LOAD)
            continue;
        if (!deformation->is_large || load.kind == FS_NODAL_LOAD)
            add(&job, FS_DEAD_LOADS, load);
        else if (load.kind == FS_SURFACE_LOAD)
            FS_TRY(move_surface_load(&job, load, error));
        else if (load.kind == FS_REMOTE_LOAD)
            FS_TRY(move_remote_load(&job, load, error));
        else
            FS_TRY(move_body_load(&job, load, error));
    }
    return FS_OK;
}
