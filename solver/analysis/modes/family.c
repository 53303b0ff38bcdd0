#include "solver/analysis/modes/family.h"

#include "base/numeric/host_vector.h"
#include "solver/constraints/anchors.h"
#include "solver/constraints/cut_couplings.h"
#include "solver/constraints/symmetry.h"
#include "solver/model/building.h"
#include "solver/model/doubts.h"
#include "solver/model/references.h"

// A smaller share of the loads, or of the work that they could do in a motion, may come
// from the mesh.
static const double NOTABLE_SHARE = 0.01;

// Of a motion: a smaller part along the load is rounding.
static const double LEAST_SWING = 1e-4;

// Modes have no prescribed values, and those of the static state may contradict the family's zeros.
static fs_status support_family(const fs_description *description, fs_step *step,
                                fs_warnings *warnings, fs_error *error)
{
    fs_description at_rest = *description;
    at_rest.supports = FS_NEW(&step->pool, fs_support_entry, description->support_count);

    FS_CHECK_MEMORY(&step->pool, error);
    for (int i = 0; i < description->support_count; i++) {
        fs_support_entry *support = &at_rest.supports[i];
        *support = description->supports[i];
        memset(support->values, 0, sizeof support->values);
        support->turn = (fs_vector3){0};
    }
    step->mpc = step->support_mpc = (fs_block_matrix){0};
    return fs_apply_supports(&at_rest, step, warnings, error);
}

static fs_status find_free_motions(fs_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_kinematics kinematics;
    fs_mechanisms found = {0};
    if (step->contacts) // springs anchor what they leave free
        return FS_OK;
    FS_TRY(fs_find_kinematics(&scratch, step, &kinematics, error));
    FS_TRY(fs_find_mechanisms(&step->pool, &kinematics, NULL, &found, error));
    if (found.count == 0)
        return FS_OK;
    fs_free_motions *motions = FS_NEW(&step->pool, fs_free_motions, 1);
    FS_CHECK_MEMORY(&step->pool, error);
    step->free_motions = motions;
    return fs_weigh_mechanisms(&step->pool, &kinematics, found, motions, error);
}

// The resultant of the whole part's loads, for each copy of the mesh; 0 if they are in balance.
static fs_vector3 net_load_of(const fs_step *step)
{
    const fs_model *model = step->model;
    fs_vector3 sum = {0};
    double size = 0;
    for (fs_index node = 0; node < fs_model_node_count(model); node++)
        if (!fs_is_rotation_node(model, node)) {
            sum = fs_add(sum, step->load_case.forces[node]);
            size += fs_length(step->load_case.forces[node]);
        }
    sum = fs_allowed_translation(model, fs_family_count(model) - 1, sum);
    return fs_length(sum) > NOTABLE_SHARE * size ? sum : (fs_vector3){0};
}

// Whether the motion swings the load about a pivot, and the stress then drives it on. A load that
// is in balance by itself needs no pivot, and leaves the part to float.
static fs_status tips(const fs_load_stiffness *stiffness, const fs_free_linkage *linkage,
                      const double motion[], fs_vector3 load, bool *found, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->step->model;
    fs_vector3 *moved = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    double reach = 0, work = 0;
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
         at++) {
        moved[at->node] = fs_motion_at(model, linkage, motion, at);
        reach = fmax(reach, fs_length(moved[at->node]));
        work = fmax(work, fabs(fs_dot(moved[at->node], load)));
    }
    fs_load_stiffness_multiply(stiffness, false, &moved->x, &forces->x);
    const double energy = fs_sum_of_products(3 * (size_t)fs_model_node_count(model), &moved->x,
                                             &forces->x),
                 diagonal = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    *found |= work > LEAST_SWING * fs_length(load) * reach &&
              energy < -NOTABLE_SHARE * fs_length(load) * reach * reach / diagonal;
    return FS_OK;
}

static fs_status question_tipping(const fs_family *family, const fs_loaded_state *state,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_vector3 load = net_load_of(state->step);
    if (fs_length(load) == 0)
        return FS_OK;
    const fs_free_motions *motions = family->step.free_motions;
    fs_warnings *warnings = family->solver->warnings;
    fs_step unprojected = family->step;
    unprojected.free_motions = NULL;
    fs_element_layout layout;
    fs_load_stiffness stiffness = {&layout, &scratch};
    FS_TRY(fs_element_layout_create(&scratch, &unprojected, &layout, error));
    FS_TRY(fs_add_load_stiffness(&stiffness, state, FS_BY_FORCES, 1, error));
    bool found = false;
    for (const fs_free_linkage *linkage = motions->linkages;
         linkage < motions->linkages + motions->count; linkage++)
        for (int k = 0; k < linkage->mechanism.motion_count; k++)
            FS_TRY(tips(&stiffness, linkage, fs_mechanism_motion(&linkage->mechanism, k), load,
                        &found, error));
    if (!found)
        return FS_OK;
    const fs_symmetry_plane *mirror =
        &family->model.symmetry->mirrors[__builtin_ctz(family->model.family)];
    const fs_doubt doubt = {"tips_over", family->request.result, FS_OF_MECHANICS, mirror->point,
                            "Add the support that keeps the real part from tipping. A plane of "
                            "symmetry holds only the motions that are symmetric."};
    return fs_raise_doubt(warnings, doubt, error,
                          "nothing keeps the whole part from tipping through the plane of symmetry "
                          "\"%s\", and the loads of \"%s\" would tip it",
                          mirror->name, state->step->load_case.name);
}

fs_status fs_enter_family(fs_family *family, const fs_mode_request *request, unsigned which,
                          bool vibrates, fs_error *error)
{
    family->request = *request;
    if (which == 0)
        return FS_OK;
    fs_step *step = &family->step;
    fs_progress_begin(family->solver->progress, FS_PHASE_ASSEMBLE);
    FS_TRY(fs_derive_model(request->step->model, &family->model, error));
    family->model.family = which;
    FS_TRY(
        fs_renew_couplings(family->description, &family->model, family->solver->warnings, error));
    FS_TRY(fs_derive_step(request->step, step, error));
    step->model = &family->model;
    family->request.step = step;
    FS_TRY(support_family(family->description, step, family->solver->warnings, error));
    if (!request->own && request->preload_count == 0)
        return FS_OK;
    FS_TRY(find_free_motions(step, error));
    if (!step->free_motions)
        return FS_OK;
    if (request->own)
        FS_TRY(question_tipping(family, request->own, error));
    for (int i = 0; i < request->preload_count; i++)
        FS_TRY(question_tipping(family, &request->preloads[i], error));
    if (vibrates)
        return FS_OK;
    fs_anchors anchors;
    FS_TRY(fs_choose_anchors(&step->pool, step, step->free_motions, &anchors, error));
    return fs_set_anchors(step, anchors, error);
}

// The solver's set-up borrows the model.
void fs_leave_family(fs_family *family)
{
    if (family->model.family != 0)
        fs_solver_release(family->solver);
    fs_pool_release(&family->step.pool);
    fs_pool_release(&family->model.pool);
}
