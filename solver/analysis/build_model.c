#include "solver/model/description.h"

#include "solver/constraints/contact/surfaces.h"
#include "solver/constraints/discrete.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/joints/questions.h"
#include "solver/constraints/symmetry.h"
#include "solver/constraints/ties.h"
#include "solver/loads/bolts.h"
#include "solver/loads/free_body.h"
#include "solver/loads/masses.h"
#include "solver/model/building.h"
#include "solver/model/find_requests.h"

fs_status fs_build_model(const fs_description *description, const fs_mesh *mesh, fs_model *model,
                         fs_warnings *warnings, fs_error *error)
{
    model->path = description->path;
    model->mesh = mesh;
    model->units = description->units;
    model->solver_tolerance = description->solver_tolerance;
    model->trusts_slivers = description->trusts_slivers;
    model->singularities = FS_NEW(&model->pool, uint8_t, mesh->node_count);
    model->equations = FS_NEW(&model->pool, fs_equations, 1);
    FS_CHECK_MEMORY(&model->pool, error);

    FS_TRY(fs_new_selection_log(&model->pool, &model->selections, error));
    FS_TRY(fs_assign_materials(description, model, warnings, error));
    FS_TRY(fs_place_requests(&description->requests, model, warnings, error));
    FS_TRY(fs_cut_bolts(description, model, warnings, error));
    *model->equations = (fs_equations){&model->pool, .joins_displacements = true};
    FS_TRY(fs_begin_joints(model, error));
    FS_TRY(fs_apply_ties(description, model, model->equations, warnings, error));
    FS_TRY(fs_build_contacts(description, model, warnings, error));
    FS_TRY(fs_complete_joints(model, error));
    FS_TRY(fs_apply_couplings(description, model, warnings, error));
    FS_TRY(fs_apply_discrete_parts(description, model, error));
    FS_TRY(fs_question_joints(description, model, warnings, error));
    FS_TRY(fs_place_probes(description, model, warnings, error));
    FS_TRY(fs_find_symmetry(description, model, warnings, error));
    return fs_place_masses(description, model, warnings, error);
}

fs_status fs_build_supports(const fs_description *description, const fs_model *model, fs_step *step,
                            fs_warnings *warnings, fs_error *error)
{
    FS_TRY(fs_begin_step(model, step, error));
    FS_TRY(fs_apply_supports(description, step, warnings, error));
    FS_TRY(fs_take_contacts(description, step, warnings, error));
    FS_TRY(fs_check_bolt_cuts(step, error));
    if (description->inertia_relief)
        FS_TRY(fs_question_unread_masses(model, warnings, error));
    FS_TRY(fs_weigh_free_body(description, step, error));
    return fs_anchor_free_body(description, step, error);
}

bool fs_support_moves(const fs_support_entry *support)
{
    for (int i = 0; i < support->count; i++)
        if (support->values[i] != 0)
            return true;
    for (size_t i = 0; i < support->listed.count; i++)
        if (support->listed.items[i].value != 0)
            return true;
    return fs_length(support->turn) > 0;
}

bool fs_has_load(const fs_description *description)
{
    for (int i = 0; i < description->support_count; i++)
        if (fs_support_moves(&description->supports[i]))
            return true;
    return description->load_count > 0;
}
