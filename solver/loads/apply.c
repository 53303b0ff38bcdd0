// Loads become consistent nodal forces: f_a is the integral of N_a times the load's density.
// Temperatures and pretensions become initial strain instead.
#include "base/numeric/host_vector.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/loads/free_body.h"
#include "solver/loads/kinds.h"
#include "solver/loads/section_loads.h"
#include "solver/model/steps.h"

typedef fs_status face_loader(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                              fs_error *error);

// Sections need the nodal forces of each such load by themselves.
static fs_status apply_to_faces(face_loader *apply, const fs_load_entry *load, fs_model *model,
                                fs_warnings *warnings, fs_error *error)
{
    if (model->requests.section_count == 0)
        return apply(load, model, warnings, error);
    FS_SCRATCH(scratch);
    fs_vector3 *total = model->load_case.forces;
    fs_vector3 *own = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    model->load_case.forces = own;
    const fs_status status = apply(load, model, warnings, error);
    model->load_case.forces = total;
    FS_TRY(status);
    fs_count_face_load_in_sections(model, own);
    fs_combine(3 * (size_t)fs_model_node_count(model), &total->x, 1, &total->x, 1, &own->x);
    return FS_OK;
}

static fs_status apply_load(const fs_description *description, const fs_load_entry *load,
                            const fs_load_entry *setters[], fs_model *model, fs_warnings *warnings,
                            fs_error *error)
{
    switch (load->kind) {
    case FS_LOAD_FORCE:
        return apply_to_faces(fs_apply_force, load, model, warnings, error);
    case FS_LOAD_PRESSURE:
        return apply_to_faces(fs_apply_pressure, load, model, warnings, error);
    case FS_LOAD_TRACTION:
        return apply_to_faces(fs_apply_traction, load, model, warnings, error);
    case FS_LOAD_BEARING:
        return apply_to_faces(fs_apply_bearing, load, model, warnings, error);
    case FS_LOAD_TEMPERATURE:
    case FS_LOAD_TEMPERATURE_CHANGE:
        return fs_apply_temperature(description, load, setters, model, warnings, error);
    case FS_LOAD_NODAL_FORCES:
        return apply_to_faces(fs_apply_nodal_forces, load, model, warnings, error);
    case FS_LOAD_LISTED_FACES:
        return apply_to_faces(fs_apply_listed_faces, load, model, warnings, error);
    case FS_LOAD_NODAL_TEMPERATURES:
        return fs_apply_nodal_temperatures(description, load, model, error);
    case FS_LOAD_PRETENSION:
        return fs_apply_pretension(load, model, error);
    default:
        return fs_apply_body_load(description, load, model, warnings, error);
    }
}

fs_status fs_apply_loads(const fs_description *description, fs_model *model, fs_warnings *warnings,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    model->load_case = (fs_load_case){
        "default", FS_NEW(&model->pool, fs_vector3, fs_model_node_count(model)),
        .bolts = model->bolt_count ? FS_NEW(&model->pool, fs_bolt_state, model->bolt_count) : NULL};
    if (model->requests.section_count > 0)
        model->load_case.section_loads =
            FS_NEW(&model->pool, fs_resultant, model->requests.section_count);
    if (fs_joint_load_count(model) > 0)
        model->load_case.joint_loads = FS_NEW(&model->pool, fs_vector3, fs_joint_load_count(model));
    FS_CHECK_MEMORY(&model->pool, error);
    const fs_load_entry **setters = NULL;
    for (int index = 0; index < description->load_count; index++) {
        const fs_load_entry *load = &description->loads[index];
        if (load->kind == FS_LOAD_TEMPERATURE && !setters)
            setters = FS_NEW(&scratch, const fs_load_entry *, model->mesh->element_count);
        FS_CHECK_MEMORY(&scratch, error);
        FS_TRY(apply_load(description, load, setters, model, warnings, error));
    }
    if (model->free_body)
        fs_balance_by_inertia(model);
    return fs_check_idle_directions(model, error);
}
