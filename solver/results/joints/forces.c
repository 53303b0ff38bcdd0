// At a shared node, the other bodies supply what a body's elements take, less its own loads. Where
// three bodies meet, or a support holds two, that leaves open which supplies how much. There the
// forces are those nearest to what the stresses on the faces give:
//
//     f(a, b) = estimate(a, b) + weight(a, b) (p(a) - p(b)),
//
// with p such that each body is in balance, and p = 0 for the bodies that the support holds.
#include "solver/results/joints/forces.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/constraints/relation_forces.h"
#include "solver/fem/element_stress.h"
#include "solver/model/constrained_node.h"
#include "solver/model/material_motion.h"
#include "solver/results/contact/results.h"

// What rounding leaves of a load when all its parts have been counted.
static const double NO_LOAD = 1e-12;

// What acts on a node beside its elements and the counted loads. A spring counts as a link.
enum { SUPPORTED = 1, LINKED = 2, LOADED = 4 };

typedef struct {
    const fs_step *step;
    const fs_vector3 *displacements;
    fs_results *results;
    uint8_t *attachments; // for each node
    fs_vector3 *needed;   // like `joint_loads`
    fs_junction junction;
    // Work space for its bodies.
    bool *is_grounded;
    double *matrix;
    fs_vector3 *estimates, *potentials, *work;
} balance;

static void add_force(const fs_model *shape, const fs_joint *joint, fs_index node, fs_vector3 force,
                      const fs_results *results)
{
    const ptrdiff_t index = joint - shape->joints->list.items;
    const fs_vector3 lever =
        fs_subtract(shape->mesh->positions[node], results->joint_centroids[index]);
    fs_resultant_accumulate(&results->joints[index], 1, fs_resultant_of(force, lever));
}

static bool taken_by_element(const void *context, fs_index element, fs_vector3 forces[])
{
    const balance *job = context;
    fs_element_forces_of(job->step, job->displacements, element, forces);
    return true;
}

static void mark_attachments(const fs_step *step, uint8_t attachments[])
{
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++)
        if (fs_without_dependent(*constrained).count > 0)
            attachments[constrained->node] |= SUPPORTED;
    for (size_t i = 0; i < step->model->equations->relations.count; i++) {
        const fs_relation *relation = &step->model->equations->relations.items[i];
        fs_vector3 directions[3];
        if (relation->joins_elements || fs_relation_directions(step, relation, directions) == 0)
            continue;
        attachments[relation->node] |= LINKED;
        for (fs_index j = 0; j < relation->master_count; j++)
            attachments[relation->masters[j]] |= LINKED;
    }
    const fs_lists *springs = &step->springs.pattern;
    for (fs_index k = 0; step->springs.values && k < springs->start[springs->count]; k++)
        attachments[springs->items[k]] |= LINKED;
}

static fs_index element_at(const fs_mesh *mesh, fs_index node)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index *element = around->items + around->start[fs_node_corner(mesh, node)];
    while (fs_place_in_element(mesh, fs_element_nodes(mesh, *element), node) < 0)
        element++;
    return *element;
}

// A node that follows others only to make the mesh conform passes its body's force on to them.
static void pass_on_forces(const fs_model *model, const fs_vector3 multipliers[],
                           fs_vector3 needed[])
{
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        if (!relation->joins_elements)
            continue;
        const fs_index element = element_at(model->mesh, relation->node);
        for (fs_index j = -1; j < relation->master_count; j++) {
            const fs_index place = fs_find_joint_load(
                model->joints, element, j < 0 ? relation->node : relation->masters[j]);
            if (place >= 0)
                needed[place] =
                    j < 0 ? fs_add(needed[place], multipliers[i])
                          : fs_subtract(needed[place],
                                        fs_master_coefficient(relation, j, multipliers[i]));
        }
    }
}

// The integral of the node's shape function times the traction.
static fs_vector3 estimate_force(const balance *job, const struct fs_junction_face *at)
{
    const fs_mesh *mesh = fs_loaded_shape(job->step)->mesh;
    fs_element_stress stress;
    fs_element_stress_of(job->step, job->displacements, at->face.element, &stress);
    fs_vector3 force = {0};
    const fs_element_side *side = fs_side_of(mesh, at->face);
    for (int q = 0; q < side->type->precise.count; q++) {
        const fs_quadrature_point *point = &side->type->precise.points[q];
        const double weight = point->weight * point->basis.values[at->place];
        const fs_vector3 normal = fs_face_normal(mesh, at->face, point->point);
        for (int a = 0; a < side->corner_count; a++)
            force = fs_add_scaled(force, weight * point->point[a],
                                  fs_traction(&stress.at_nodes[side->nodes[a]], normal));
    }
    return force;
}

static void estimate_forces(const balance *job)
{
    const fs_junction *junction = &job->junction;
    const int count = junction->body_count;
    memset(job->estimates, 0, (size_t)count * (size_t)count * sizeof *job->estimates);
    for (int i = 0; i < junction->face_count; i++) {
        const struct fs_junction_face *at = &junction->faces[i];
        if (at->other < 0)
            continue;
        const fs_vector3 half = fs_scale(0.5, estimate_force(job, at));
        fs_vector3 *own = &job->estimates[at->own * count + at->other],
                   *other = &job->estimates[at->other * count + at->own];
        *own = fs_add(*own, half);
        *other = fs_subtract(*other, half);
    }
}

// Gauss's elimination, on a definite matrix.
static void solve_potentials(const balance *job, const fs_vector3 needed[], fs_vector3 p[])
{
    const int count = job->junction.body_count;
    double *matrix = job->matrix;
    for (int a = 0; a < count; a++) {
        double diagonal = job->is_grounded[a];
        p[a] = job->is_grounded[a] ? (fs_vector3){0} : needed[a];
        for (int b = 0; b < count; b++) {
            matrix[a * count + b] = job->is_grounded[a] ? 0 : -job->junction.weights[a * count + b];
            diagonal -= matrix[a * count + b];
            if (!job->is_grounded[a])
                p[a] = fs_subtract(p[a], job->estimates[a * count + b]);
        }
        matrix[a * count + a] = diagonal;
    }
    for (int pivot = 0; pivot < count; pivot++)
        for (int a = 0; a < count; a++) {
            const double factor =
                a == pivot ? 0 : matrix[a * count + pivot] / matrix[pivot * count + pivot];
            for (int b = pivot; factor != 0 && b < count; b++)
                matrix[a * count + b] -= factor * matrix[pivot * count + b];
            p[a] = fs_add_scaled(p[a], -factor, p[pivot]);
        }
    for (int a = 0; a < count; a++)
        p[a] = fs_scale(1 / matrix[a * count + a], p[a]);
}

static fs_constrained_node supports_at(const fs_step *step, fs_index node)
{
    const fs_constrained_node *constrained =
        fs_find_constrained(step->constrained, step->constrained_count, node);
    return constrained ? fs_without_dependent(*constrained) : (fs_constrained_node){0};
}

// Within 30 degrees for a support, whose directions vary over a curved face.
static bool is_under(const balance *job, fs_index node, unsigned causes, fs_vector3 direction)
{
    const fs_constrained_node constrained = supports_at(job->step, node);
    return (causes & SUPPORTED && fs_length(fs_free_part(&constrained, direction)) < 0.5) ||
           causes & job->attachments[node] & LINKED ||
           (causes & LOADED && fs_length(job->step->load_case.forces[node]) > 0);
}

// What acts on the node from outside acts on the bodies that have a whole face under it, or on all
// if it acts on a line or a point. Without a cause, any one body takes the solver's error.
static void ground_bodies(const balance *job, unsigned causes, fs_vector3 direction)
{
    const fs_junction *junction = &job->junction;
    bool any = false;
    memset(job->is_grounded, 0, (size_t)junction->body_count);
    for (int i = 0; causes && i < junction->face_count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(job->step->model->mesh, junction->faces[i].face, nodes);
        bool bears = junction->faces[i].other < 0;
        for (int a =
                 count - fs_side_of(job->step->model->mesh, junction->faces[i].face)->corner_count;
             bears && a < count; a++)
            bears = is_under(job, nodes[a], causes, direction);
        job->is_grounded[junction->faces[i].own] |= bears;
        any |= bears;
    }
    if (!any)
        memset(job->is_grounded, true, causes ? (size_t)junction->body_count : 1);
}

static void divide_at_junction(balance *job, fs_index shared, unsigned causes)
{
    const fs_step *step = job->step;
    const fs_model *model = step->model;
    const fs_junction *junction = &job->junction;
    fs_examine_junction(model, shared, &job->junction);
    estimate_forces(job);
    const int count = junction->body_count;
    fs_vector3 *p = memset(job->potentials, 0, (size_t)count * sizeof *p);
    fs_constrained_node basis = supports_at(step, junction->node);
    const int supported = basis.count;
    fs_make_free_directions_dependent(&basis);
    for (int d = 0; d < 3; d++) {
        const fs_vector3 direction = basis.directions[d];
        ground_bodies(job, d < supported ? causes : causes & ~(unsigned)SUPPORTED, direction);
        solve_potentials(job, job->needed + model->joints->bodies_at_shared.start[shared],
                         job->work);
        for (int a = 0; a < count; a++)
            p[a] = fs_add_scaled(p[a], fs_dot(job->work[a], direction), direction);
    }
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (junction->weights[a * count + b] > 0)
                add_force(fs_loaded_shape(step),
                          fs_find_joint(model->joints, model->joints->bonded, junction->bodies[a],
                                        junction->bodies[b]),
                          junction->node,
                          fs_add_scaled(job->estimates[a * count + b],
                                        junction->weights[a * count + b], fs_subtract(p[a], p[b])),
                          job->results);
}

static void divide_at_node(balance *job, fs_index shared)
{
    const fs_step *step = job->step;
    const fs_model *model = step->model;
    const fs_lists *bodies = &model->joints->bodies_at_shared;
    const fs_index node = model->joints->shared_nodes[shared], start = bodies->start[shared];
    fs_vector3 uncounted = step->load_case.forces[node];
    double size = 0;
    for (fs_index k = start; step->load_case.joint_loads && k < bodies->start[shared + 1]; k++) {
        const fs_vector3 load = step->load_case.joint_loads[k];
        job->needed[k] = fs_subtract(job->needed[k], load);
        uncounted = fs_subtract(uncounted, load);
        size += fs_length(load) + fs_length(job->needed[k]);
    }
    const unsigned causes =
        job->attachments[node] | (fs_length(uncounted) > NO_LOAD * size ? LOADED : 0);
    if (causes || bodies->start[shared + 1] - start > 2)
        divide_at_junction(job, shared, causes);
    else
        add_force(fs_loaded_shape(step),
                  fs_find_joint(model->joints, model->joints->bonded, bodies->items[start],
                                bodies->items[start + 1]),
                  node, fs_scale(0.5, fs_subtract(job->needed[start], job->needed[start + 1])),
                  job->results);
}

static fs_status sum_bonded(const fs_step *step, const fs_vector3 multipliers[],
                            fs_results *results, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const fs_lists *bodies = &model->joints->bodies_at_shared;
    size_t most = 0;
    for (fs_index i = 0; i < bodies->count; i++)
        most = FS_MAX(most, (size_t)(bodies->start[i + 1] - bodies->start[i]));
    balance job = {step,
                   results->equilibrium->displacements,
                   results,
                   FS_NEW(&scratch, uint8_t, fs_model_node_count(model)),
                   FS_NEW(&scratch, fs_vector3, fs_joint_load_count(model)),
                   .is_grounded = FS_NEW(&scratch, bool, most),
                   .matrix = FS_NEW(&scratch, double, most *most),
                   .estimates = FS_NEW(&scratch, fs_vector3, most * most),
                   .potentials = FS_NEW(&scratch, fs_vector3, most),
                   .work = FS_NEW(&scratch, fs_vector3, most)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_junction_create(&scratch, model, &job.junction, error));
    mark_attachments(step, job.attachments);
    fs_sum_on_shared_nodes(model, taken_by_element, &job, job.needed);
    pass_on_forces(model, multipliers, job.needed);
    for (fs_index k = 0; results->contact && k < fs_joint_load_count(model); k++)
        job.needed[k] = fs_subtract(job.needed[k], results->contact->joint_loads[k]);
    for (fs_index shared = 0; shared < bodies->count; shared++)
        divide_at_node(&job, shared);
    return FS_OK;
}

// Gives each node of one side of an interface a joint that it is a part of, or clears that.
static void mark_side(const fs_model *model, fs_joint_range range, int side, bool sets,
                      const fs_joint *marks[])
{
    const fs_joint *joints = model->joints->list.items + range.first;
    for (const fs_joint *joint = joints; joint < joints + range.count; joint++)
        for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < joint->facet_count; i++)
            for (int a = fs_face_nodes(model->mesh, joint->facets[i].faces[side], nodes); a-- > 0;)
                marks[nodes[a]] = sets ? joint : NULL;
}

// A relation's masters include free nodes of the following side, which pass nothing across.
static void sum_interface(const fs_model *model, const fs_tied_interface *interface,
                          const fs_vector3 multipliers[], const fs_joint **marks[2],
                          const fs_results *results)
{
    const int following = interface->following_side, leading = !following;
    for (int side = 0; side < 2; side++)
        mark_side(model, interface->joints, side, true, marks[side]);
    for (size_t i = interface->first_relation; i < interface->relation_end; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        for (fs_index j = 0; j < relation->master_count; j++) {
            const fs_joint *joint = marks[leading][relation->masters[j]];
            if (!joint)
                continue;
            fs_index pair[2];
            pair[following] = marks[following][relation->node]->bodies[following];
            pair[leading] = joint->bodies[leading];
            const fs_joint *own = fs_find_joint(model->joints, interface->joints, pair[0], pair[1]);
            const fs_vector3 on_master = fs_master_coefficient(relation, j, multipliers[i]);
            add_force(model, own ? own : joint, relation->masters[j],
                      fs_scale(leading == 0 ? 1 : -1, on_master), results);
        }
    }
    for (int side = 0; side < 2; side++)
        mark_side(model, interface->joints, side, false, marks[side]);
}

static fs_status sum_tied(const fs_model *model, const fs_vector3 multipliers[],
                          fs_results *results, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_joint **marks[2] = {FS_NEW(&scratch, const fs_joint *, model->mesh->node_count),
                                 FS_NEW(&scratch, const fs_joint *, model->mesh->node_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < model->joints->interfaces.count; i++)
        sum_interface(model, &model->joints->interfaces.items[i], multipliers, marks, results);
    return FS_OK;
}

fs_status fs_sum_joint_forces(fs_pool *pool, const fs_step *step, fs_results *results,
                              fs_error *error)
{
    const fs_model *model = step->model;
    if (fs_joint_count(model) == 0)
        return FS_OK;
    results->joints = FS_NEW(pool, fs_resultant, fs_joint_count(model));
    results->joint_centroids = FS_NEW(pool, fs_vector3, fs_joint_count(model));
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &model->joints->list.items[i];
        results->joint_centroids[i] =
            fs_has_large_displacement(step) ? fs_moved_centroid(step, joint) : joint->centroid;
    }
    for (int i = 0; results->contact && i < model->joints->contacts.count; i++) {
        const fs_contact_result *contact = &results->contact->list.items[i];
        results->joints[contact->joint] = contact->resultant;
        results->joint_centroids[contact->joint] = contact->centroid;
    }
    FS_SCRATCH(scratch);
    fs_relation_forces forces = {0};
    if (model->joints->interfaces.count > 0 || model->joints->split_faces.count > 0 ||
        fs_mixes_orders(model->mesh))
        FS_TRY(fs_find_relation_forces(&scratch, step, results->equilibrium, &forces, error));
    if (model->joints->bonded.count > 0)
        FS_TRY(sum_bonded(step, forces.of_relations, results, error));
    return model->joints->interfaces.count > 0
               ? sum_tied(fs_loaded_shape(step), forces.of_relations, results, error)
               : FS_OK;
}
