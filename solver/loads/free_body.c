#include "solver/loads/free_body.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/loads/body.h"
#include "solver/loads/masses.h"

enum { RIGID_MOTIONS = 6, ANCHORS = 3, CHUNKS = 64 };

// A radius of gyration below this share of the mesh's diagonal counts as none.
static const double LEAST_GYRATION = 1e-6;

static fs_body_motion add_motions(fs_body_motion a, fs_body_motion b)
{
    return (fs_body_motion){fs_add(a.linear, b.linear), fs_add(a.angular, b.angular)};
}

// The total force, and the moment about the centre.
static fs_body_motion resultant_of(const fs_model *model, const fs_vector3 forces[],
                                   fs_vector3 centre)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index size = mesh->node_count / CHUNKS + 1;
    fs_body_motion sums[CHUNKS], total = {0};
#pragma omp parallel for
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        fs_body_motion sum = {0};
        for (fs_index node = chunk * size; node < FS_MIN((chunk + 1) * size, mesh->node_count);
             node++) {
            const fs_vector3 lever = fs_subtract(mesh->positions[node], centre);
            sum = add_motions(sum, (fs_body_motion){forces[node], fs_cross(lever, forces[node])});
        }
        sums[chunk] = sum;
    }
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        total = add_motions(total, sums[chunk]);
    for (int r = 0; r < model->reference_count; r++) {
        const fs_reference_point *point = &model->references[r];
        const fs_vector3 *pair = &forces[mesh->node_count + 2 * r];
        const fs_vector3 moment = fs_cross(fs_subtract(point->position, centre), pair[0]);
        total = add_motions(
            total, (fs_body_motion){pair[0], fs_add_scaled(moment, point->length, pair[1])});
    }
    return total;
}

// A unit force on each unit of mass has the moment (c - o) x e about o, times the mass. Crossing
// each e with that, and summing over the three, leaves 2 (c - o).
static void weigh_translations(const fs_model *model, fs_free_body *body)
{
    const fs_vector3 origin = model->mesh->lower;
    body->centre = origin;
    for (int i = 0; i < 3; i++) {
        fs_add_field_forces(model, &(fs_force_field){fs_axis(i)}, body->unit_forces[i]);
        const fs_vector3 moment = resultant_of(model, body->unit_forces[i], origin).angular;
        body->centre = fs_add_scaled(body->centre, 0.5 / model->mass, fs_cross(fs_axis(i), moment));
    }
}

// Returns whether the body has inertia about every axis.
static bool weigh_rotations(const fs_model *model, fs_free_body *body)
{
    fs_vector3 inertia[3], null_space[3];
    for (int i = 0; i < 3; i++) {
        fs_force_field field = {.origin = body->centre};
        for (int row = 0; row < 3; row++)
            field.gradient[row] = fs_cross(fs_axis(row), fs_axis(i));
        fs_add_field_forces(model, &field, body->unit_forces[3 + i]);
        inertia[i] = resultant_of(model, body->unit_forces[3 + i], body->centre).angular;
    }
    const double radius =
        LEAST_GYRATION * fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    fs_pseudo_inverse(inertia, model->mass * radius * radius, body->inverse_inertia, null_space);
    return null_space[0].x + null_space[1].y + null_space[2].z == 0;
}

fs_status fs_weigh_free_body(const fs_description *description, fs_step *step, fs_error *error)
{
    const fs_model *model = step->model;
    const fs_location where = description->inertia_relief_at;
    if (!description->inertia_relief)
        return FS_OK;
    for (int i = 0; i < description->material_count; i++)
        FS_TRY(fs_require_density(&description->materials[i], "inertia relief", where, error));
    fs_free_body *body = FS_NEW(&step->pool, fs_free_body, 1);
    for (int k = 0; body && k < RIGID_MOTIONS; k++)
        body->unit_forces[k] = FS_NEW(&step->pool, fs_vector3, fs_model_node_count(model));
    if (!body || fs_pool_failed(&step->pool))
        return FS_OUT_OF_MEMORY(error);
    if (model->mass > 0)
        weigh_translations(model, body);
    if (model->mass == 0 || !weigh_rotations(model, body))
        return FS_REJECT(error, where,
                         "inertia relief needs mass, and inertia about every axis\n"
                         "Give the materials a `density` above 0.");
    step->free_body = body;
    return FS_OK;
}

// The corner, of those that take no part in multi-point constraints, that is farthest from the
// point, or from the line through it if `along` is a unit vector. Returns -1 if none is at any
// distance.
static fs_index farthest_corner(const fs_mesh *mesh, const bool is_constrained[], fs_vector3 point,
                                fs_vector3 along)
{
    fs_index farthest = -1;
    double largest = pow(LEAST_GYRATION * fs_length(fs_subtract(mesh->upper, mesh->lower)), 2);
    for (fs_index node = 0; node < mesh->corner_count; node++) {
        const fs_vector3 offset = fs_subtract(mesh->positions[node], point);
        const double square = fs_dot(offset, offset) - pow(fs_dot(offset, along), 2);
        if (!is_constrained[node] && square > largest) {
            largest = square;
            farthest = node;
        }
    }
    return farthest;
}

static fs_vector3 unit_between(const fs_mesh *mesh, fs_index from, fs_index to)
{
    const fs_vector3 offset = fs_subtract(mesh->positions[to], mesh->positions[from]);
    return fs_scale(1 / fs_length(offset), offset);
}

// Three corners far apart, fixed in three, two and one directions: they take no force from loads
// that are in balance.
static bool find_anchors(const fs_step *step, const bool is_constrained[],
                         fs_constrained_node anchors[])
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_vector3 none = {0};
    const fs_index a = farthest_corner(mesh, is_constrained, step->free_body->centre, none);
    const fs_index b = a < 0 ? -1 : farthest_corner(mesh, is_constrained, mesh->positions[a], none);
    if (b < 0)
        return false;
    const fs_vector3 along = unit_between(mesh, a, b);
    const fs_index c = farthest_corner(mesh, is_constrained, mesh->positions[a], along);
    if (c < 0)
        return false;
    fs_vector3 normal = fs_cross(along, unit_between(mesh, a, c));
    normal = fs_scale(1 / fs_length(normal), normal);
    anchors[0] = (fs_constrained_node){a, 3, {fs_axis(0), fs_axis(1), fs_axis(2)}};
    anchors[1] = (fs_constrained_node){b, 2, {normal, fs_cross(normal, along)}};
    anchors[2] = (fs_constrained_node){c, 1, {normal}};
    return true;
}

// `constrained` has room for one more, and stays in ascending order.
static void insert_anchor(fs_constrained_node anchor, fs_step *step)
{
    for (int d = 0; d < 3; d++)
        anchor.supports[d] = FS_NO_SUPPORT;
    fs_index place = step->constrained_count++;
    for (; place > 0 && step->constrained[place - 1].node > anchor.node; place--)
        step->constrained[place] = step->constrained[place - 1];
    step->constrained[place] = anchor;
}

fs_status fs_anchor_free_body(const fs_description *description, fs_step *step, fs_error *error)
{
    if (!description->inertia_relief)
        return FS_OK;
    for (int i = 0; i < description->support_count; i++)
        if (description->supports[i].kind == FS_SUPPORT_SYMMETRY)
            return FS_REJECT(error, description->supports[i].entry.where,
                             "inertia relief needs the whole part, but \"%s\" is a plane of "
                             "symmetry\nMesh the whole part, with all its loads and no supports. "
                             "Without that plane, this mesh would be a part that is cut open.",
                             description->supports[i].entry.name);
    if (description->support_count > 0)
        return FS_REJECT(error, description->supports[0].entry.where,
                         "inertia relief is for a free body, but there is support \"%s\"\n"
                         "Remove the supports, or `inertia_relief`. If a support stands for "
                         "a plane of symmetry, mesh the whole part first.",
                         description->supports[0].entry.name);
    FS_SCRATCH(scratch);
    bool *is_constrained = FS_NEW(&scratch, bool, fs_model_node_count(step->model));
    fs_constrained_node anchors[ANCHORS];
    fs_constrained_node *constrained =
        FS_NEW(&step->pool, fs_constrained_node, step->constrained_count + ANCHORS);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(&step->pool, error);
    for (fs_index i = 0; i < step->constrained_count; i++) {
        constrained[i] = step->constrained[i];
        is_constrained[constrained[i].node] = true;
    }
    const fs_lists *mpc = &step->mpc.pattern;
    for (fs_index k = 0; step->mpc.values && k < mpc->start[mpc->count]; k++)
        is_constrained[mpc->items[k]] = true;
    if (!find_anchors(step, is_constrained, anchors))
        return FS_REJECT(error, description->inertia_relief_at,
                         "inertia relief needs three corner nodes, not in one line, that no tie or "
                         "coupling uses\nRefine the mesh, or couple less of it.");
    step->constrained = constrained;
    for (int i = 0; i < ANCHORS; i++)
        insert_anchor(anchors[i], step);
    return FS_OK;
}

// The motion that has this momentum, or the acceleration that this force gives.
static fs_body_motion divide_by_mass(const fs_step *step, fs_body_motion momentum)
{
    return (fs_body_motion){fs_scale(1 / step->model->mass, momentum.linear),
                            fs_rows_times(step->free_body->inverse_inertia, momentum.angular)};
}

fs_body_motion fs_balance_by_inertia(const fs_step *step, fs_vector3 forces[])
{
    const fs_free_body *body = step->free_body;
    const fs_body_motion acceleration =
        divide_by_mass(step, resultant_of(step->model, forces, body->centre));
    for (int k = 0; k < RIGID_MOTIONS; k++) {
        const fs_vector3 part = k < 3 ? acceleration.linear : acceleration.angular;
        fs_combine(3 * (size_t)fs_model_node_count(step->model), &forces->x, 1, &forces->x,
                   -fs_component(part, k % 3), &body->unit_forces[k]->x);
    }
    return acceleration;
}

void fs_relieve_by_inertia(fs_step *step)
{
    fs_load_case *loads = &step->load_case;
    loads->acceleration = fs_balance_by_inertia(step, loads->forces);
    fs_force_field inertia = {fs_scale(-1, loads->acceleration.linear), step->free_body->centre};
    for (int row = 0; row < 3; row++)
        inertia.gradient[row] = fs_cross(loads->acceleration.angular, fs_axis(row));
    fs_count_field_in_sections(step, &inertia);
}

void fs_remove_rigid_motion(const fs_step *step, fs_vector3 displacements[])
{
    const fs_free_body *body = step->free_body;
    const fs_index node_count = fs_model_node_count(step->model);
    double sums[RIGID_MOTIONS];
    for (int k = 0; k < RIGID_MOTIONS; k++)
        sums[k] =
            fs_sum_of_products(3 * (size_t)node_count, &body->unit_forces[k]->x, &displacements->x);
    const fs_body_motion mean = divide_by_mass(
        step, (fs_body_motion){{sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]}});
#pragma omp parallel for
    for (fs_index node = 0; node < node_count; node++)
        displacements[node] = fs_subtract(displacements[node],
                                          fs_motion_of_node(step->model, mean, body->centre, node));
}
