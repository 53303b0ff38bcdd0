// Loads become consistent nodal forces: f_a is the integral of N_a times the load's density.
// Temperatures and pretensions become initial strain instead.
#include "solver/loads/free_body.h"
#include "solver/loads/kinds.h"
#include "solver/model/steps.h"

static fs_status apply_load(const fs_description *description, const fs_load_entry *load,
                            const fs_load_entry *setters[], fs_model *model, fs_warnings *warnings,
                            fs_error *error)
{
    switch (load->kind) {
    case FS_LOAD_FORCE:
        return fs_apply_force(load, model, warnings, error);
    case FS_LOAD_PRESSURE:
        return fs_apply_pressure(load, model, warnings, error);
    case FS_LOAD_TRACTION:
        return fs_apply_traction(load, model, warnings, error);
    case FS_LOAD_BEARING:
        return fs_apply_bearing(load, model, warnings, error);
    case FS_LOAD_TEMPERATURE:
    case FS_LOAD_TEMPERATURE_CHANGE:
        return fs_apply_temperature(description, load, setters, model, warnings, error);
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
    return FS_OK;
}
