#include "solver/analysis/unloaded_motions.h"

#include "solver/analysis/modes/preloads.h"
#include "solver/constraints/anchors.h"
#include "solver/constraints/neutral_motions.h"
#include "solver/loads/sum.h"

enum { MOST_NAMED = 8 };

// The load cases that have the same constraints, and so the same free motions.
typedef struct {
    fs_study *study;
    int leader;
    fs_step unanchored;
    fs_kinematics kinematics;
    int *failed_case;
    fs_warnings *warnings;
    fs_error *error;
} case_group;

static const fs_analysis *analysis_of(const case_group *group, int load_case)
{
    return &group->study->description->cases[load_case].analysis;
}

static bool is_static(const fs_analysis *analysis)
{
    return analysis->kind == FS_STATIC || analysis->kind == FS_BUCKLING;
}

static bool is_vibration(const fs_analysis *analysis)
{
    return analysis->kind == FS_MODAL;
}

static bool starts_undeformed(const fs_analysis *analysis)
{
    return !analysis->loading.continues || analysis->loading.theory != FS_LARGE_DISPLACEMENT;
}

static bool has_preloaded_modes(const fs_analysis *analysis)
{
    return fs_has_modes(analysis) && analysis->has_preload;
}

typedef bool analysis_test(const fs_analysis *analysis);

static bool is_member(const case_group *group, int load_case, analysis_test *test)
{
    return group->study->leaders[load_case] == group->leader && test(analysis_of(group, load_case));
}

static bool has_member(const case_group *group, analysis_test *test)
{
    for (int i = group->leader; i < group->study->description->case_count; i++)
        if (is_member(group, i, test))
            return true;
    return false;
}

// The result is NULL if the case has no spin.
static fs_status find_spin_forces(fs_pool *pool, const fs_step *step, fs_vector3 **forces,
                                  fs_error *error)
{
    *forces = NULL;
    for (int i = 0; i < step->load_case.load_count; i++) {
        const fs_applied_load *load = &step->load_case.loads[i];
        if (load->kind != FS_BODY_LOAD || !fs_field_varies(&load->body.field))
            continue;
        if (!*forces)
            *forces = FS_NEW(pool, fs_vector3, fs_model_node_count(step->model));
        FS_CHECK_MEMORY(pool, error);
        FS_TRY(fs_add_load_forces(step->model, load, *forces, error));
    }
    return FS_OK;
}

static fs_status refuse(const case_group *group, const fs_mechanism *culprit, const char *finding,
                        const char *remedy)
{
    if (culprit->motion_count == 0)
        return FS_OK;
    FS_TRY(fs_explain_mechanism(&group->kinematics, culprit, 0, finding, remedy, group->error));
    return FS_NO_ANSWER;
}

static fs_status check_loads(const case_group *group, const fs_free_motions *motions, int load_case,
                             bool bears_modes)
{
    FS_SCRATCH(scratch);
    fs_study *study = group->study;
    fs_step *step = &study->steps[load_case];
    fs_vector3 *spin_forces;
    FS_TRY(fs_study_restore_loads(study, load_case, group->warnings, group->error));
    FS_TRY(find_spin_forces(&scratch, step, &spin_forces, group->error));
    for (int i = 0; i < motions->count; i++) {
        fs_mechanism culprit;
        FS_TRY(fs_find_driven_motion(&scratch, step, &motions->linkages[i], spin_forces, &culprit,
                                     group->error));
        FS_TRY(refuse(group, &culprit, "the loads drive a free motion, so there is no answer",
                      "Add a support against that motion, or balance the loads. A fixed point or "
                      "straight line still lets a solid turn."));
        if (bears_modes)
            FS_TRY(fs_find_levering_motion(&scratch, step, &group->kinematics.parts,
                                           &motions->linkages[i], spin_forces, &culprit,
                                           group->error));
        FS_TRY(refuse(group, &culprit,
                      "modes under these loads depend on a free motion, which gives them a lever",
                      "Add a support against that motion. Without one the part may tip over under "
                      "any load."));
    }
    if (load_case > 0)
        fs_pool_release(&step->pool);
    return FS_OK;
}

// A preload that other supports bear says nothing of these motions.
static fs_status check_cases(const case_group *group, const fs_free_motions *motions)
{
    const fs_study *study = group->study;
    bool is_preload[FS_MAX_LOAD_CASES] = {false};
    for (int i = group->leader; i < study->description->case_count; i++) {
        if (study->leaders[i] != group->leader || !fs_has_modes(analysis_of(group, i)))
            continue;
        int preloads[FS_MAX_LOAD_CASES];
        bool is_borne = !analysis_of(group, i)->is_loaded;
        for (int k = fs_list_preloads(study->description, i, preloads); k-- > 0;) {
            is_preload[preloads[k]] = true;
            is_borne &= study->leaders[preloads[k]] == group->leader;
        }
        *group->failed_case = i;
        if (!is_borne)
            return fs_check_mechanisms(&group->unanchored, group->error);
    }
    for (int i = group->leader; i < study->description->case_count; i++)
        if (is_member(group, i, is_static)) {
            *group->failed_case = i;
            FS_TRY(check_loads(group, motions, i,
                               is_preload[i] || fs_has_modes(analysis_of(group, i))));
        }
    return FS_OK;
}

static fs_status name_motions(const case_group *group, const fs_free_motions *motions)
{
    for (int i = 0; i < FS_MIN(motions->count, MOST_NAMED); i++) {
        const fs_mechanism *mechanism = &motions->linkages[i].mechanism;
        FS_TRY(fs_explain_mechanism(
            &group->kinematics, mechanism, mechanism->member_count,
            "a free motion that no load drives is left out of the displacements", NULL,
            group->error));
        fs_warn(group->warnings, (fs_location){0},
                "%s\nStresses and reactions do not depend on it. Add supports if the real part is "
                "constrained.",
                group->error->message);
    }
    if (motions->count > MOST_NAMED)
        fs_warn(group->warnings, (fs_location){group->unanchored.model->path},
                "the same is true of %d more loose bodies or mechanisms",
                motions->count - MOST_NAMED);
    group->error->message[0] = '\0';
    return FS_OK;
}

static fs_status anchor_cases(const case_group *group, const fs_free_motions *motions,
                              analysis_test *test)
{
    if (!has_member(group, test))
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_study *study = group->study;
    fs_anchors anchors;
    FS_TRY(fs_choose_anchors(&scratch, &group->unanchored, motions, &anchors, group->error));
    for (int i = group->leader; i < study->description->case_count; i++) {
        if (!is_member(group, i, test))
            continue;
        fs_step *step = &study->supported[i];
        FS_TRY(fs_set_anchors(step, anchors, group->error));
        step->free_motions = motions;
        if (i == 0) { // it has its loads already
            study->steps->constrained_count = step->constrained_count;
            study->steps->constrained = step->constrained;
            study->steps->mpc = step->mpc;
            study->steps->support_mpc = step->support_mpc;
            study->steps->free_motions = motions;
        }
    }
    return name_motions(group, motions);
}

// The result is NULL if there are none.
static fs_status find_motions(const case_group *group, const bool stands[],
                              fs_free_motions **motions)
{
    fs_pool *pool = &group->study->pool;
    fs_mechanisms found = {0};
    *motions = NULL;
    FS_TRY(fs_find_mechanisms(pool, &group->kinematics, stands, &found, group->error));
    if (found.count == 0)
        return FS_OK;
    *motions = FS_NEW(pool, fs_free_motions, 1);
    FS_CHECK_MEMORY(pool, group->error);
    return fs_weigh_mechanisms(pool, &group->kinematics, found, *motions, group->error);
}

static fs_status anchor_massless_motions(const case_group *group)
{
    FS_SCRATCH(scratch);
    const fs_model *model = group->unanchored.model;
    const fs_rigid_parts *parts = &group->kinematics.parts;
    bool *has_mass = FS_NEW(&scratch, bool, parts->count);
    FS_CHECK_MEMORY(&scratch, group->error);
    for (fs_index part = 0; part < parts->solid_count; part++)
        has_mass[part] = true;
    for (int i = 0; i < model->point_mass_count; i++)
        if (model->point_masses[i].distribution.reference >= 0)
            has_mass[parts->of_references[model->point_masses[i].distribution.reference]] = true;
    fs_free_motions *motions;
    FS_TRY(find_motions(group, has_mass, &motions));
    return motions ? anchor_cases(group, motions, is_vibration) : FS_OK;
}

static fs_status anchor_group(case_group *group)
{
    FS_SCRATCH(scratch);
    const fs_step *step = &group->unanchored;
    const bool is_loaded =
        !step->contacts && // which find their own free motions
        (has_member(group, fs_has_static_solution) || has_member(group, has_preloaded_modes));
    const bool has_vibrating_points =
        has_member(group, is_vibration) && step->model->reference_count > 0;
    if (!is_loaded && !has_vibrating_points)
        return FS_OK;
    *group->failed_case = group->leader;
    FS_TRY(fs_find_kinematics(&scratch, step, &group->kinematics, group->error));
    fs_free_motions *motions = NULL;
    if (is_loaded)
        FS_TRY(find_motions(group, NULL, &motions));
    if (motions) {
        const fs_status checked = check_cases(group, motions);
        if (checked == FS_NO_ANSWER && !has_member(group, starts_undeformed)) {
            fs_warn(group->warnings, (fs_location){0},
                    "%s\nThat holds for the undeformed shape. The step starts from a deformed one, "
                    "and so is tried all the same.",
                    group->error->message);
            group->error->message[0] = '\0';
            return FS_OK;
        }
        FS_TRY(checked);
        FS_TRY(anchor_cases(group, motions, is_static));
    }
    if (has_vibrating_points)
        FS_TRY(anchor_massless_motions(group));
    return FS_OK;
}

fs_status fs_anchor_unloaded_motions(fs_study *study, int *failed_case, fs_warnings *warnings,
                                     fs_error *error)
{
    for (int leader = 0; leader < study->description->case_count; leader++)
        if (study->leaders[leader] == leader)
            FS_TRY(anchor_group(&(case_group){study, leader, study->supported[leader],
                                              .failed_case = failed_case, warnings, error}));
    return FS_OK;
}
