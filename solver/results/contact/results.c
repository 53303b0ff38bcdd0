#include "solver/results/contact/results.h"

#include "solver/constraints/contact/pairing.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/results/contact/joints.h"
#include "solver/results/contact/nodal_fields.h"
#include "solver/results/contact/openings.h"
#include "solver/results/contact/rims.h"

static void find_openings(const fs_step *step, int contact, fs_contact_results *found)
{
    const fs_contact_state *rest = &step->contacts->items[contact].at_rest->pairing.state;
    for (fs_index i = 0; i < rest->point_count; i++) {
        const double opening = fs_add_opening(step, contact, i, found->openings);
        fs_contact_result *item =
            opening > 0 ? fs_find_contact_joint(found, contact, rest->points[i].bodies) : NULL;
        if (item)
            item->max_opening = fmax(item->max_opening, opening);
    }
}

static void finish_joints(const fs_step *step, fs_contact_results *found)
{
    for (size_t i = 0; i < found->list.count; i++) {
        fs_contact_result *item = &found->list.items[i];
        fs_centre_contact_joint(step, item);
        if (item->max_pressure.value > 0 &&
            fs_is_beside_contact_rim(step, found, item->max_pressure.node))
            item->max_pressure.singularity = FS_AT_CONTACT_RIM;
        if (item->max_pressure.value > found->max_pressure.value)
            found->max_pressure = item->max_pressure;
    }
}

static fs_status allocate_fields(fs_pool *pool, const fs_mesh *mesh, fs_contact_results *found,
                                 fs_error *error)
{
    double **const fields[] = {&found->pressures, &found->gaps,     &found->slips,
                               &found->statuses,  &found->openings, &found->pressure_scatter};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = FS_NEW(pool, double, mesh->node_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index node = 0; node < mesh->node_count; node++)
        found->gaps[node] = NAN;
    return FS_OK;
}

fs_status fs_recover_contact(fs_pool *pool, const fs_step *step, fs_results *results,
                             fs_error *error)
{
    const fs_contact_state *state = fs_contact_state_of(step);
    if (!state)
        return FS_OK;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    fs_contact_results *found = results->contact = FS_NEW(pool, fs_contact_results, 1);
    FS_CHECK_MEMORY(pool, error);
    found->joint_loads = FS_NEW(pool, fs_vector3, fs_joint_load_count(step->model));
    FS_TRY(allocate_fields(pool, mesh, found, error));
    FS_TRY(fs_list_contact_joints(pool, step, found, error));
    fs_contact_survey survey;
    FS_TRY(fs_begin_contact_survey(&scratch, step, &survey, error));
    fs_clear_contact_rims(step);
    for (fs_point_run run = {0}; run.end < state->point_count;) {
        run = fs_run_from(state, run.end);
        fs_survey_run(&survey, run);
        fs_mark_contact_rims(&survey);
        FS_TRY(fs_add_run_to_joints(pool, &survey, run, found, error));
        fs_add_run_to_fields(&survey, found);
    }
    for (int c = 0; c < step->contacts->count; c++)
        if (!step->contacts->items[c].is_removed)
            find_openings(step, c, found);
    finish_joints(step, found);
    return FS_OK;
}

void fs_release_contact_fields(fs_pool *pool, fs_contact_results *contact)
{
    FS_RELEASE(pool, contact->joint_loads);
    FS_RELEASE(pool, contact->pressures);
    FS_RELEASE(pool, contact->gaps);
    FS_RELEASE(pool, contact->slips);
    FS_RELEASE(pool, contact->statuses);
    FS_RELEASE(pool, contact->openings);
    FS_RELEASE(pool, contact->pressure_scatter);
}
