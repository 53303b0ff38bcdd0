#include "solver/constraints/free_motions.h"

#include "mesh/measure.h"
#include "solver/model/references.h"
#include "solver/model/rigid_motion.h"

#include <float.h>
#include <lapack.h>

// A reference point has no volume. This share of the model's lets it count where only points move.
static const double WEIGHT_OF_POINTS = 1e-12;

fs_vector3 fs_motion_at(const fs_model *model, const fs_free_linkage *linkage,
                        const double motion[], const fs_moving_node *at)
{
    const fs_rigid_motion own = fs_member_motion(&linkage->mechanism, motion, at->member);
    return fs_motion_of_node(model, (fs_body_motion){own.slide, own.turn},
                             linkage->mechanism.origins[at->member], at->node);
}

// Adds the force's work in each of its member's six unit motions.
static void add_force(const fs_model *model, const fs_mechanism *mechanism,
                      const fs_moving_node *at, fs_vector3 force, double sums[FS_RIGID_MOTIONS])
{
    const bool turns = fs_is_rotation_node(model, at->node);
    const fs_vector3 lever =
        fs_subtract(fs_model_position(model, at->node), mechanism->origins[at->member]);
    const fs_vector3 moment =
        turns ? fs_scale(fs_node_unit(model, at->node), force) : fs_cross(lever, force);
    for (int axis = 0; axis < 3; axis++) {
        sums[axis] += fs_component(moment, axis);
        sums[3 + axis] += turns ? 0 : mechanism->length * fs_component(force, axis);
    }
}

static double dot(int count, const double a[], const double b[])
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// Q' v, or Q' W v.
static void gather(const fs_model *model, const fs_free_linkage *linkage,
                   const fs_vector3 vectors[], bool weighs, double amounts[])
{
    const fs_mechanism *mechanism = &linkage->mechanism;
    double sums[FS_MAX_LINKAGE_MOTIONS] = {0};
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count; at++)
        add_force(model, mechanism, at, fs_scale(weighs ? at->weight : 1, vectors[at->node]),
                  sums + FS_RIGID_MOTIONS * at->member);
    for (int k = 0; k < mechanism->motion_count; k++)
        amounts[k] = dot(fs_unknown_count(mechanism), fs_mechanism_motion(mechanism, k), sums);
}

void fs_find_work(const fs_model *model, const fs_free_linkage *linkage, const fs_vector3 forces[],
                  double work[])
{
    gather(model, linkage, forces, false, work);
}

void fs_combine_motions(const fs_mechanism *mechanism, const double amounts[], double motion[])
{
    memset(motion, 0, (size_t)fs_unknown_count(mechanism) * sizeof *motion);
    for (int k = 0; k < mechanism->motion_count; k++)
        for (int i = 0; i < fs_unknown_count(mechanism); i++)
            motion[i] += amounts[k] * fs_mechanism_motion(mechanism, k)[i];
}

static void project(const fs_model *model, const fs_free_linkage *linkage, bool are_forces,
                    fs_vector3 vectors[])
{
    if (linkage->mechanism.motion_count == 0)
        return;
    double amounts[FS_MAX_LINKAGE_MOTIONS], motion[FS_MAX_LINKAGE_MOTIONS];
    gather(model, linkage, vectors, !are_forces, amounts);
    fs_combine_motions(&linkage->mechanism, amounts, motion);
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count; at++)
        vectors[at->node] = fs_add_scaled(vectors[at->node], are_forces ? -at->weight : -1,
                                          fs_motion_at(model, linkage, motion, at));
}

void fs_balance_linkage(const fs_model *model, const fs_free_linkage *linkage, fs_vector3 forces[])
{
    project(model, linkage, true, forces);
}

void fs_remove_linkage_motions(const fs_model *model, const fs_free_linkage *linkage,
                               fs_vector3 displacements[])
{
    project(model, linkage, false, displacements);
}

void fs_balance_free_motions(const fs_step *step, fs_vector3 forces[])
{
    for (int i = 0; step->free_motions && i < step->free_motions->count; i++)
        fs_balance_linkage(step->model, &step->free_motions->linkages[i], forces);
}

void fs_remove_free_motions(const fs_step *step, fs_vector3 displacements[])
{
    for (int i = 0; step->free_motions && i < step->free_motions->count; i++)
        fs_remove_linkage_motions(step->model, &step->free_motions->linkages[i], displacements);
}

static void weigh_nodes(const fs_model *model, double weights[])
{
    const fs_mesh *mesh = model->mesh;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        double shares[FS_MAX_NODES_PER_ELEMENT];
        fs_element_node_shares(mesh, element, shares);
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
            weights[fs_element_nodes(mesh, element)[a]] += shares[a];
    }
    for (fs_index node = mesh->node_count; node < fs_model_node_count(model); node++)
        weights[node] = WEIGHT_OF_POINTS * model->volume;
}

// A node that parts share moves alike with each, and is listed once.
static fs_status list_nodes(fs_pool *pool, const fs_rigid_parts *parts, const double weights[],
                            fs_free_linkage *linkage, fs_error *error)
{
    const fs_lists *nodes = &parts->nodes, *at_nodes = &parts->at_nodes;
    FS_GROWING(fs_moving_node) listed = {0};
    for (int member = 0; member < linkage->mechanism.member_count; member++) {
        const fs_index part = linkage->mechanism.members[member];
        for (fs_index k = nodes->start[part]; k < nodes->start[part + 1]; k++) {
            const fs_index node = nodes->items[k];
            if ((parts->homes ? parts->homes[node] : at_nodes->items[at_nodes->start[node]]) ==
                part)
                FS_APPEND(pool, error, listed, (fs_moving_node){node, member, weights[node]});
        }
    }
    linkage->node_count = (fs_index)listed.count;
    linkage->nodes = listed.items;
    return FS_OK;
}

// Row i has the momentum of the unit motion i, which lies in the unknowns of its own member.
static void find_inertia(const fs_model *model, const fs_free_linkage *linkage,
                         double inertia[][FS_RIGID_MOTIONS])
{
    for (int i = 0; i < FS_RIGID_MOTIONS; i++) {
        double unit[FS_MAX_LINKAGE_MOTIONS] = {0};
        for (int member = 0; member < linkage->mechanism.member_count; member++)
            unit[FS_RIGID_MOTIONS * member + i] = 1;
        for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
             at++)
            add_force(model, &linkage->mechanism, at,
                      fs_scale(at->weight, fs_motion_at(model, linkage, unit, at)),
                      inertia[FS_RIGID_MOTIONS * at->member + i]);
    }
}

// The eigenvectors of Q' W Q keep the motions of mere points apart from those of solids.
static fs_status orthonormalise(fs_pool *pool, const fs_model *model, fs_free_linkage *linkage,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_mechanism *mechanism = &linkage->mechanism;
    const int count = mechanism->motion_count, size = fs_unknown_count(mechanism),
              work_size = 3 * count;
    double(*inertia)[FS_RIGID_MOTIONS] = FS_NEW(&scratch, double[FS_RIGID_MOTIONS], size);
    double *products = FS_NEW(&scratch, double, (size_t)count *count);
    double *work = FS_NEW(&scratch, double, work_size);
    double *motions = FS_NEW(pool, double, (size_t)count *size);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

    find_inertia(model, linkage, inertia);
    double momentum[FS_MAX_LINKAGE_MOTIONS], values[FS_MAX_LINKAGE_MOTIONS];
    for (int k = 0; k < count; k++) {
        for (int i = 0; i < size; i++)
            momentum[i] = dot(FS_RIGID_MOTIONS, inertia[i],
                              fs_mechanism_motion(mechanism, k) + i - i % FS_RIGID_MOTIONS);
        for (int l = 0; l < count; l++)
            products[k * count + l] = dot(size, momentum, fs_mechanism_motion(mechanism, l));
    }
    int info; // reports invalid arguments only
    LAPACK_dsyev("V", "U", &count, products, &count, values, work, &work_size, &info);
    for (int k = 0; k < count; k++) {
        const double norm = sqrt(fmax(values[k], DBL_EPSILON * values[count - 1]));
        for (int l = 0; l < count; l++)
            products[k * count + l] /= norm;
        fs_combine_motions(mechanism, products + k * count, motions + k * size);
    }
    mechanism->motions = motions;
    return FS_OK;
}

fs_status fs_weigh_mechanisms(fs_pool *pool, const fs_kinematics *kinematics, fs_mechanisms found,
                              fs_free_motions *motions, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = kinematics->step->model;
    double *weights = FS_NEW(&scratch, double, fs_model_node_count(model));
    *motions = (fs_free_motions){(int)found.count, FS_NEW(pool, fs_free_linkage, found.count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    weigh_nodes(model, weights);
    for (int i = 0; i < motions->count; i++) {
        fs_free_linkage *linkage = &motions->linkages[i];
        linkage->mechanism = found.items[i];
        FS_TRY(list_nodes(pool, &kinematics->parts, weights, linkage, error));
        FS_TRY(orthonormalise(pool, model, linkage, error));
    }
    return FS_OK;
}
