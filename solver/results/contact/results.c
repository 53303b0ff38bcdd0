#include "solver/results/contact/results.h"

#include "solver/constraints/contact/pairing.h"
#include "solver/constraints/joints/contact_joints.h"
#include "solver/model/material_motion.h"
#include "solver/model/references.h"
#include "solver/results/contact/nodal_fields.h"
#include "solver/results/contact/openings.h"
#include "solver/results/contact/rims.h"
#include "solver/results/recovery/steps.h"

typedef struct {
    fs_pool *pool;
    const fs_step *step;
    fs_contact_results *found;
    fs_contact_survey survey;
} recovery;

static bool has_closed_point(const fs_contact_state *state, fs_point_run run)
{
    for (fs_index i = run.first; i < run.end; i++)
        if (state->points[i].status != FS_OPEN)
            return true;
    return false;
}

static void list_known(const fs_step *step, fs_contact_results *found)
{
    const fs_joints *joints = step->model->joints;
    for (fs_index i = joints->contacts.first; i < joints->unjoined.first; i++) {
        const fs_joint *joint = &joints->list.items[i];
        found->items[found->count++] = (fs_contact_result){
            joint->name, joint->contact, i, -1, {joint->bodies[0], joint->bodies[1]}};
    }
    for (int c = 0; c < step->contacts->count; c++) {
        const int support = step->contacts->items[c].support;
        if (support >= 0)
            found->items[found->count++] = (fs_contact_result){
                step->support_names[support], c, -1, support, {FS_GROUND, FS_GROUND}};
    }
}

static fs_contact_result *item_of(const fs_contact_results *found, const fs_contact_point *point)
{
    for (fs_contact_result *item = found->items; item < found->items + found->count; item++)
        if (item->contact == point->contact &&
            (item->support >= 0 || fs_is_same_pair(item->bodies, point->bodies)))
            return item;
    return NULL;
}

// Without sides of its own, an entry has the lower body first, and within one the lower patch.
static bool is_dependent_first(const fs_contact *contact, const fs_contact_point *point)
{
    if (contact->face_count == 0 || point->bodies[1] == FS_GROUND)
        return true;
    const int sides[2] = {fs_side_of_patch(contact, point->patches[0]),
                          fs_side_of_patch(contact, point->patches[1])};
    return sides[0] != sides[1]                   ? sides[0] == 0
           : point->bodies[0] != point->bodies[1] ? point->bodies[0] < point->bodies[1]
                                                  : point->patches[0] <= point->patches[1];
}

// For bodies that were apart at rest.
static void add_item(const recovery *job, const fs_contact_point *point)
{
    const fs_contact *contact = &job->step->contacts->items[point->contact];
    const int first = !is_dependent_first(contact, point);
    const fs_index a = point->bodies[first], b = point->bodies[!first];
    const fs_named_body *bodies = job->step->model->joints->bodies.items;
    job->found->items[job->found->count++] =
        (fs_contact_result){a < 0 || b < 0 ? contact->name
                                           : fs_format(job->pool, "%s: %s/%s", contact->name,
                                                       bodies[a].name, bodies[b].name),
                            point->contact,
                            -1,
                            -1,
                            {a, b}};
}

static fs_status list_items(const recovery *job, fs_error *error)
{
    const fs_contact_state *state = job->survey.state;
    int most = job->step->model->joints->contacts.count + job->step->contacts->count;
    for (fs_index i = 0; i < state->point_count; i = fs_run_from(state, i).end)
        most++;
    job->found->items = FS_NEW(job->pool, fs_contact_result, most);
    FS_CHECK_MEMORY(job->pool, error);
    list_known(job->step, job->found);
    for (fs_index i = 0; i < state->point_count; i = fs_run_from(state, i).end)
        if (has_closed_point(state, fs_run_from(state, i)) &&
            !item_of(job->found, &state->points[i]))
            add_item(job, &state->points[i]);
    FS_CHECK_MEMORY(job->pool, error);
    return FS_OK;
}

// About the origin, from the forces on the first side's nodes. The centroid gets a first moment.
static void sum_run(const fs_step *step, fs_point_run run, fs_contact_result *item)
{
    const fs_contact_state *state = fs_contact_state_of(step);
    const fs_contact_point *first = &state->points[run.first];
    const fs_lists *rows = &state->motion.pattern;
    const bool is_first = first->bodies[0] != first->bodies[1] && item->support < 0
                              ? first->bodies[0] == item->bodies[0]
                              : is_dependent_first(&step->contacts->items[first->contact], first);
    for (fs_index i = run.first; i < run.end; i++) {
        const fs_contact_point *point = &state->points[i];
        if (point->status == FS_OPEN)
            continue;
        item->closed_area += point->area;
        for (fs_index k = rows->start[i]; k < rows->start[i + 1]; k++) {
            const double weight = fs_contact_weight(state, 0, k);
            if (weight != 0 && rows->items[k] < step->model->mesh->node_count)
                item->centroid =
                    fs_add_scaled(item->centroid, weight * point->area,
                                  fs_loaded_shape(step)->mesh->positions[rows->items[k]]);
            if ((weight == 0) != is_first)
                fs_resultant_accumulate(&item->resultant, 1,
                                        fs_nodal_resultant(fs_loaded_shape(step), rows->items[k],
                                                           fs_contact_force_at(state, i, k)));
        }
    }
}

static void add_run(recovery *job, fs_point_run run)
{
    const fs_contact_point *first = &job->survey.state->points[run.first];
    fs_contact_result unlisted = {.contact = first->contact, .joint = -1, .support = -1},
                      *listed = item_of(job->found, first), *item = listed ? listed : &unlisted;
    sum_run(job->step, run, item);
    fs_survey_run(&job->survey, run);
    fs_mark_contact_rims(&job->survey);
    fs_add_run_to_fields(&job->survey, job->found, item);
}

static void find_openings(const fs_step *step, int contact, const fs_contact_results *found)
{
    const fs_contact_state *rest = &step->contacts->items[contact].at_rest->pairing.state;
    for (fs_index i = 0; i < rest->point_count;) {
        fs_contact_point first = rest->points[i];
        first.contact = contact;
        fs_contact_result *item = item_of(found, &first);
        for (const fs_index end = fs_run_from(rest, i).end; i < end; i++)
            if (item)
                item->max_opening =
                    fmax(item->max_opening, fs_add_opening(step, contact, i, found->openings));
    }
}

static void finish_item(const fs_step *step, fs_contact_result *item)
{
    const fs_joint *joint = item->joint < 0 ? NULL : &step->model->joints->list.items[item->joint];
    if (joint && joint->facet_count > 0)
        item->centroid =
            fs_has_large_displacement(step) ? fs_moved_centroid(step, joint) : joint->centroid;
    else if (item->closed_area > 0)
        item->centroid = fs_scale(1 / item->closed_area, item->centroid);
    item->resultant.moment =
        fs_subtract(item->resultant.moment, fs_cross(item->centroid, item->resultant.force));
    if (item->max_pressure.value > 0 && fs_is_beside_contact_rim(step, item->max_pressure.node))
        item->max_pressure.singularity = FS_AT_CONTACT_RIM;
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
    recovery job = {pool, step, found};
    FS_TRY(fs_begin_contact_survey(&scratch, step, &job.survey, error));
    FS_TRY(allocate_fields(pool, mesh, found, error));
    FS_TRY(list_items(&job, error));
    fs_clear_contact_rims(step);
    for (fs_index i = 0; i < state->point_count; i = fs_run_from(state, i).end)
        add_run(&job, fs_run_from(state, i));
    for (int c = 0; c < step->contacts->count; c++)
        if (!step->contacts->items[c].is_removed)
            find_openings(step, c, found);
    for (fs_contact_result *item = found->items; item < found->items + found->count; item++) {
        finish_item(step, item);
        if (item->max_pressure.value > found->max_pressure.value)
            found->max_pressure = item->max_pressure;
    }
    return FS_OK;
}

void fs_release_contact_fields(fs_pool *pool, fs_contact_results *contact)
{
    FS_RELEASE(pool, contact->pressures);
    FS_RELEASE(pool, contact->gaps);
    FS_RELEASE(pool, contact->slips);
    FS_RELEASE(pool, contact->statuses);
    FS_RELEASE(pool, contact->openings);
    FS_RELEASE(pool, contact->pressure_scatter);
}
