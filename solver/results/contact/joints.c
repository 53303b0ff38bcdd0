// A patch may run on over bodies that share nodes. The force on a node then goes to the bodies by
// the areas of their faces there, so that each is in balance.
#include "solver/results/contact/joints.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/contact_joints.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/model/material_motion.h"
#include "solver/model/references.h"

// Any further bodies under one point count as the last of these.
enum { MOST_BODIES = 8 };

typedef struct {
    int count;
    fs_index bodies[MOST_BODIES];
    double shares[MOST_BODIES];
} division;

typedef struct {
    fs_pool *pool;
    const fs_contact_survey *survey;
    fs_contact_results *found;
    fs_error *error;
} summation;

fs_status fs_list_contact_joints(fs_pool *pool, const fs_step *step, fs_contact_results *found,
                                 fs_error *error)
{
    const fs_joints *joints = step->model->joints;
    for (fs_index i = joints->contacts.first; i < joints->unjoined.first; i++) {
        const fs_joint *joint = &joints->list.items[i];
        const fs_contact_result item = {
            joint->name, joint->contact, i, -1, {joint->bodies[0], joint->bodies[1]}};
        FS_APPEND(pool, error, found->list, item);
    }
    for (int c = 0; c < step->contacts->count; c++) {
        const int support = step->contacts->items[c].support;
        if (support >= 0)
            FS_APPEND(pool, error, found->list,
                      ((fs_contact_result){
                          step->support_names[support], c, -1, support, {FS_GROUND, FS_GROUND}}));
    }
    return FS_OK;
}

fs_contact_result *fs_find_contact_joint(fs_contact_results *found, int contact,
                                         const fs_index bodies[2])
{
    for (size_t i = 0; i < found->list.count; i++) {
        fs_contact_result *item = &found->list.items[(found->latest + i) % found->list.count];
        if (item->contact == contact &&
            (item->support >= 0 || fs_is_same_pair(item->bodies, bodies))) {
            found->latest = (size_t)(item - found->list.items);
            return item;
        }
    }
    return NULL;
}

static void add_share(division *sum, fs_index body, double share)
{
    int place = 0;
    while (place < sum->count && place < MOST_BODIES - 1 && sum->bodies[place] != body)
        place++;
    if (place == sum->count)
        sum->bodies[sum->count++] = body;
    sum->shares[place] += share;
}

static bool may_span_bodies(const fs_contact_survey *survey, int side)
{
    return survey->step->model->joints->bonded.count > 0 && survey->sides[side].count > 0;
}

static bool takes_part(const fs_contact_survey *survey, int side, fs_face face)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    for (int a = fs_face_corners(survey->step->model->mesh, face, corners); a-- > 0;)
        if (!survey->sides[side].nodes[corners[a]].nearest)
            return false;
    return true;
}

static division divide_node(const fs_contact_survey *survey, int side,
                            const fs_contact_point *point, fs_index node)
{
    if (!may_span_bodies(survey, side))
        return (division){1, {point->bodies[side]}, {1}};
    const fs_mesh *mesh = survey->step->model->mesh;
    division found = {0};
    double whole = 0;
    const fs_contact_face *face;
    for (fs_index cursor = 0, nodes[FS_MAX_FACE_NODES];
         (face = fs_next_face_of_side(survey, side, fs_node_corner(mesh, node), &cursor));)
        for (int a = fs_face_nodes(mesh, face->face, nodes); a-- > 0;)
            if (nodes[a] == node && takes_part(survey, side, face->face)) {
                const double area = fs_face_area(mesh, face->face);
                add_share(&found, face->body, area);
                whole += area;
            }
    if (whole == 0)
        return (division){1, {point->bodies[side]}, {1}};
    for (int i = 0; i < found.count; i++)
        found.shares[i] /= whole;
    return found;
}

static int side_of_entry(const fs_contact_state *state, fs_index k)
{
    return fs_contact_weight(state, 0, k) == 0;
}

// Also counts its forces on the nodes that bodies share.
static division divide_point(const summation *job, int side, fs_index index)
{
    const fs_contact_state *state = job->survey->state;
    const fs_contact_point *point = &state->points[index];
    if (!may_span_bodies(job->survey, side))
        return (division){1, {point->bodies[side]}, {1}};
    const fs_lists *rows = &state->weights.pattern;
    division sum = {0};
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++) {
        if (side_of_entry(state, k) != side)
            continue;
        const division own = divide_node(job->survey, side, point, rows->items[k]);
        for (int i = 0; i < own.count; i++) {
            add_share(&sum, own.bodies[i], own.shares[i] * fs_contact_weight(state, side, k));
            const fs_index place = fs_find_load_of_body(job->survey->step->model->joints,
                                                        own.bodies[i], rows->items[k]);
            if (place >= 0)
                job->found->joint_loads[place] =
                    fs_add_scaled(job->found->joint_loads[place], own.shares[i],
                                  fs_contact_force_at(state, index, k));
        }
    }
    return sum;
}

// Without sides of its own, an entry has the lower body first, and within one the lower patch.
static bool is_dependent_first(const fs_contact_survey *survey, const fs_index bodies[2])
{
    const fs_contact *contact = survey->contact;
    const fs_index patches[2] = {survey->sides[0].patch, survey->sides[1].patch};
    if (contact->face_count == 0 || bodies[1] == FS_GROUND)
        return true;
    const int sides[2] = {fs_side_of_patch(contact, patches[0]),
                          fs_side_of_patch(contact, patches[1])};
    return sides[0] != sides[1]     ? sides[0] == 0
           : bodies[0] != bodies[1] ? bodies[0] < bodies[1]
                                    : patches[0] <= patches[1];
}

// The dependent body is the first of those given.
static fs_status find_or_list(const summation *job, int contact, const fs_index bodies[2],
                              fs_contact_result **item)
{
    *item = fs_find_contact_joint(job->found, contact, bodies);
    if (*item)
        return FS_OK;
    const int first = !is_dependent_first(job->survey, bodies);
    const fs_index a = bodies[first], b = bodies[!first];
    const fs_named_body *named = job->survey->step->model->joints->bodies.items;
    const char *name = job->survey->contact->name;
    if (a >= 0 && b >= 0)
        name = fs_format(job->pool, "%s: %s/%s", name, named[a].name, named[b].name);
    FS_CHECK_MEMORY(job->pool, job->error);
    FS_APPEND(job->pool, job->error, job->found->list,
              ((fs_contact_result){name, contact, -1, -1, {a, b}}));
    *item = &job->found->list.items[job->found->list.count - 1];
    return FS_OK;
}

// A share of the force of entry k in the point's row. The moment is about the origin for now, and
// the centroid a first moment.
static fs_status add_force(const summation *job, fs_index index, fs_index k,
                           const fs_index bodies[2], double share)
{
    const fs_contact_state *state = job->survey->state;
    const fs_model *shape = fs_loaded_shape(job->survey->step);
    fs_contact_result *item;
    FS_TRY(find_or_list(job, state->points[index].contact, bodies, &item));
    const int side = side_of_entry(state, k);
    const bool is_on_first = bodies[0] != bodies[1] && item->support < 0
                                 ? bodies[side] == item->bodies[0]
                                 : is_dependent_first(job->survey, bodies) == (side == 0);
    const fs_index node = state->weights.pattern.items[k];
    fs_resultant_accumulate(&item->resultant, is_on_first ? share : -share,
                            fs_nodal_resultant(shape, node, fs_contact_force_at(state, index, k)));
    const double area = share * fs_contact_weight(state, side, k) * state->points[index].area;
    item->closed_area += area;
    if (node < shape->mesh->node_count)
        item->centroid = fs_add_scaled(item->centroid, area, shape->mesh->positions[node]);
    return FS_OK;
}

// From the forces on one side's nodes: the master's, if only that has several bodies there.
static fs_status add_point(const summation *job, fs_index index)
{
    const fs_contact_state *state = job->survey->state;
    const fs_lists *rows = &state->weights.pattern;
    const division sides[2] = {divide_point(job, 0, index), divide_point(job, 1, index)};
    const int side = sides[1].count > sides[0].count;
    for (fs_index k = rows->start[index]; k < rows->start[index + 1]; k++) {
        if (side_of_entry(state, k) != side)
            continue;
        const division own =
            sides[side].count > 1
                ? divide_node(job->survey, side, &state->points[index], rows->items[k])
                : sides[side];
        for (int i = 0; i < own.count; i++)
            for (int j = 0; j < sides[!side].count; j++) {
                fs_index bodies[2];
                bodies[side] = own.bodies[i];
                bodies[!side] = sides[!side].bodies[j];
                FS_TRY(add_force(job, index, k, bodies, own.shares[i] * sides[!side].shares[j]));
            }
    }
    return FS_OK;
}

fs_status fs_add_run_to_joints(fs_pool *pool, const fs_contact_survey *survey, fs_point_run run,
                               fs_contact_results *found, fs_error *error)
{
    for (fs_index i = run.first; i < run.end; i++)
        if (fs_is_in_closed_area(survey, i))
            FS_TRY(add_point(&(summation){pool, survey, found, error}, i));
    return FS_OK;
}

void fs_centre_contact_joint(const fs_step *step, fs_contact_result *item)
{
    const fs_joint *joint = item->joint < 0 ? NULL : &step->model->joints->list.items[item->joint];
    if (joint && joint->facet_count > 0)
        item->centroid =
            fs_has_large_displacement(step) ? fs_moved_centroid(step, joint) : joint->centroid;
    else if (item->closed_area > 0)
        item->centroid = fs_scale(1 / item->closed_area, item->centroid);
    item->resultant.moment =
        fs_subtract(item->resultant.moment, fs_cross(item->centroid, item->resultant.force));
}
