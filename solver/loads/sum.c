#include "solver/loads/sum.h"

#include "base/numeric/host_vector.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/loads/body.h"
#include "solver/loads/boundary_forces.h"
#include "solver/loads/free_body.h"
#include "solver/loads/section_loads.h"
#include "solver/loads/temperature_rises.h"

static bool acts_on_boundary(const fs_applied_load *load)
{
    return load->kind == FS_SURFACE_LOAD || load->kind == FS_REMOTE_LOAD ||
           load->kind == FS_NODAL_LOAD;
}

typedef struct {
    fs_vector3 *forces;
    fs_step *counted; // or NULL; the model whose joints count the forces too
} force_sum;

static void add_force(void *context, fs_index element, fs_index node, fs_vector3 force)
{
    const force_sum *sum = context;
    sum->forces[node] = fs_add(sum->forces[node], force);
    if (sum->counted && element >= 0)
        fs_count_load_in_joints(sum->counted, element, node, force);
}

fs_status fs_add_load_forces(const fs_model *model, const fs_applied_load *load,
                             fs_vector3 forces[], fs_error *error)
{
    if (acts_on_boundary(load))
        return fs_visit_boundary_forces(model, load, add_force, &(force_sum){forces}, error);
    return load->kind == FS_BODY_LOAD ? fs_add_body_load(model, load, forces, NULL, error) : FS_OK;
}

// Sections need the nodal forces of each such load by themselves.
static fs_status add_boundary_load(fs_step *step, const fs_applied_load *load, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    fs_vector3 *total = step->load_case.forces;
    const fs_index count = fs_model_node_count(model);
    force_sum own = {
        model->requests.section_count > 0 ? FS_NEW(&scratch, fs_vector3, count) : total, step};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_visit_boundary_forces(model, load, add_force, &own, error));
    if (own.forces == total)
        return FS_OK;
    const bool is_pressure =
        load->kind == FS_SURFACE_LOAD && (load->surface.pressure != 0 || load->surface.pressures);
    fs_count_face_load_in_sections(step, own.forces, is_pressure);
    fs_combine(3 * (size_t)count, &total->x, 1, &total->x, 1, &own.forces->x);
    return FS_OK;
}

static fs_status add_load(fs_step *step, const fs_applied_load *load, fs_error *error)
{
    fs_load_case *sum = &step->load_case;
    switch (load->kind) {
    case FS_BODY_LOAD:
        return fs_add_body_load(step->model, load, sum->forces, step, error);
    case FS_THERMAL_LOAD:
        return fs_add_temperature_rises(step, load, error);
    case FS_BOLT_LOAD:
        sum->bolts[load->pretension.bolt].is_tightened = true;
        sum->bolts[load->pretension.bolt].force += load->amplitude * load->pretension.force;
        return FS_OK;
    default:
        return add_boundary_load(step, load, error);
    }
}

fs_status fs_sum_loads(fs_step *step, fs_error *error)
{
    const fs_model *model = step->model;
    fs_load_case *sum = &step->load_case;
    sum->forces = FS_NEW(&step->pool, fs_vector3, fs_model_node_count(model));
    if (model->bolt_count > 0)
        sum->bolts = FS_NEW(&step->pool, fs_bolt_state, model->bolt_count);
    if (model->requests.section_count > 0)
        sum->section_loads = FS_NEW(&step->pool, fs_resultant, model->requests.section_count);
    if (fs_joint_load_count(model) > 0)
        sum->joint_loads = FS_NEW(&step->pool, fs_vector3, fs_joint_load_count(model));
    FS_CHECK_MEMORY(&step->pool, error);
    for (int i = 0; i < sum->load_count; i++)
        FS_TRY(add_load(step, &sum->loads[i], error));
    if (step->free_body)
        fs_relieve_by_inertia(step);
    return FS_OK;
}

fs_status fs_list_factored_loads(fs_pool *pool, double factor, const fs_load_case *term,
                                 fs_load_case *sum, fs_error *error)
{
    fs_applied_load *loads = FS_NEW(pool, fs_applied_load, sum->load_count + term->load_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < sum->load_count; i++)
        loads[i] = sum->loads[i];
    fs_release(pool, sum->loads);
    sum->loads = loads;
    for (int i = 0; i < term->load_count; i++) {
        fs_applied_load *load = &loads[sum->load_count++];
        *load = term->loads[i];
        load->amplitude *= factor;
        load->pool = NULL;
    }
    return FS_OK;
}

void fs_release_loads(fs_load_case *load_case)
{
    for (int i = 0; i < load_case->load_count; i++)
        if (load_case->loads[i].pool)
            fs_pool_release(load_case->loads[i].pool);
    load_case->load_count = 0;
}
