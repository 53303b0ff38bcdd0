// How a moment stiffens what it turns depends on the forces that make it. Left alone, it would do
// its work on the rotation vector, as a semitangential moment, and a cantilever would bear twice
// what beam theory says. So it becomes the forces b x r on the nodes that its point is coupled to,
// like a moment on a selection. With G the sum of r r', their moment is (trace(G) I - G) b.
#include "solver/analysis/modes/couples.h"

#include "base/numeric/symmetric.h"
#include "solver/constraints/symmetry.h"
#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

// Of the largest moment of inertia: nodes with less about an axis lie on it.
static const double LEAST_INERTIA = 1e-10;

// Of the largest force in a joint, times the point's length; and of a couple's moment.
static const double NEGLIGIBLE_REACTION = 1e-3, NEGLIGIBLE_STIFFNESS = 1e-4;

// The nodes of the mesh that a point is coupled to.
typedef struct {
    const fs_turning *turning; // NULL if they are another point's
    double count;
    fs_vector3 mean, spread[3]; // the latter is G, about the mean
} coupled_nodes;

// Or -1, for a node of the mesh.
static int point_of(const fs_model *model, fs_index node)
{
    const fs_reference_point *point = fs_reference_at(model, node);
    return point ? (int)(point - model->references) : -1;
}

void fs_gather_applied_moments(const fs_model *model, const fs_applied_load *load, double factor,
                               fs_vector3 moments[])
{
    const int named = load->kind == FS_REMOTE_LOAD ? load->remote.reference : -1;
    if (named >= 0)
        moments[named] = fs_add_scaled(moments[named], factor, load->remote.moment);
    for (size_t i = 0; load->kind == FS_NODAL_LOAD && i < load->nodal.count; i++) {
        const fs_nodal_force *given = &load->nodal.items[i];
        const int point =
            fs_is_rotation_node(model, given->node) ? point_of(model, given->node) : -1;
        if (point >= 0)
            moments[point] = fs_add_scaled(moments[point], factor, given->force);
    }
}

// The rotations of the point that supports fix in the whole part.
static fs_constrained_node fixed_rotations(const fs_step *step, int point)
{
    const fs_constrained_node *constrained = fs_find_constrained(
        step->constrained, step->constrained_count, fs_reference_node(step->model, point) + 1);
    fs_constrained_node supported = {0};
    for (int d = 0; constrained && d < constrained->count; d++)
        if (constrained->supports[d] >= 0 &&
            !fs_is_mirror_support(step->model, constrained->supports[d]))
            fs_constrain(&supported, constrained->directions[d], 0, constrained->supports[d]);
    return supported;
}

// A support that fixes two rotations is a hinge, whose moments do no work however they are made.
void fs_gather_reaction_moments(const fs_step *step, const fs_relation_forces *forces,
                                double factor, fs_vector3 moments[])
{
    const fs_model *model = step->model;
    double largest = 0;
    for (size_t i = 0; i < model->equations->relations.count; i++)
        largest = fmax(largest, fs_length(forces->of_relations[i]));
    for (int point = 0; point < model->reference_count; point++) {
        const fs_index node = fs_reference_node(model, point) + 1;
        const fs_constrained_node constrained = fixed_rotations(step, point);
        const double reaction = -fs_dot(forces->on_supports[node], constrained.directions[0]);
        if (constrained.count == 1 && fabs(reaction) > NEGLIGIBLE_REACTION * largest)
            moments[point] =
                fs_add_scaled(moments[point], factor * reaction * fs_node_unit(model, node),
                              constrained.directions[0]);
    }
}

// Welford's update.
static void add_node(coupled_nodes *nodes, const fs_turning *turning, fs_vector3 position)
{
    const fs_vector3 away = fs_subtract(position, nodes->mean);
    nodes->turning = turning;
    nodes->count++;
    nodes->mean = fs_add_scaled(nodes->mean, 1 / nodes->count, away);
    fs_add_dyad(nodes->spread, 1 - 1 / nodes->count, away, away);
}

typedef struct {
    int first, second;
} point_pair;

typedef FS_GROWING(point_pair) point_pairs;

static fs_status sort_relation(fs_pool *pool, const fs_model *model, const fs_relation *relation,
                               coupled_nodes coupled[], point_pairs *joined, fs_error *error)
{
    const int own = point_of(model, relation->node);
    for (fs_index j = 0; j < relation->master_count; j++) {
        const fs_index master = relation->masters[j];
        const int other = point_of(model, master);
        if (own >= 0 && other >= 0)
            FS_APPEND(pool, error, *joined, (point_pair){own, other});
        else if (relation->turning && (own >= 0 || other >= 0))
            add_node(&coupled[FS_MAX(own, other)], relation->turning,
                     model->mesh->positions[own >= 0 ? master : relation->node]);
    }
    return FS_OK;
}

static bool spans_a_lever(const coupled_nodes *nodes)
{
    return nodes->spread[0].x + nodes->spread[1].y + nodes->spread[2].z > 0;
}

static bool lend_nodes(const coupled_nodes *from, coupled_nodes *to)
{
    if (!spans_a_lever(from) || spans_a_lever(to))
        return false;
    *to = *from;
    to->turning = NULL;
    return true;
}

// The nodes of a coupling that goes on beyond mirrors, with their images.
static void add_images(const fs_model *model, int point, coupled_nodes *nodes)
{
    const unsigned mirrors = fs_mirrors_through(model, model->references[point].position);
    const fs_vector3 shift = fs_subtract(fs_onto_mirrors(model, mirrors, nodes->mean), nodes->mean);
    fs_add_dyad(nodes->spread, nodes->count, shift, shift);
    fs_mirror_tensor(model, mirrors, nodes->spread);
}

// A point that reaches the mesh only through others takes their nodes.
static fs_status find_coupled_nodes(const fs_model *model, coupled_nodes coupled[], fs_error *error)
{
    FS_SCRATCH(scratch);
    point_pairs joined = {0};
    for (size_t i = 0; i < model->equations->relations.count; i++)
        FS_TRY(sort_relation(&scratch, model, &model->equations->relations.items[i], coupled,
                             &joined, error));
    for (int point = 0; point < model->reference_count; point++)
        add_images(model, point, &coupled[point]);
    for (bool has_lent = true, backwards = false; has_lent; backwards = !backwards) {
        has_lent = false;
        for (size_t i = 0; i < joined.count; i++) {
            const point_pair pair = joined.items[backwards ? joined.count - 1 - i : i];
            has_lent |= lend_nodes(&coupled[pair.first], &coupled[pair.second]) ||
                        lend_nodes(&coupled[pair.second], &coupled[pair.first]);
        }
    }
    return FS_OK;
}

// The columns of the sum of f r'.
static void find_forces(const fs_vector3 spread[3], fs_vector3 moment, fs_vector3 columns[3])
{
    const double squares = spread[0].x + spread[1].y + spread[2].z;
    fs_vector3 inertia[3], flexibility[3], free_turning[3];
    for (int i = 0; i < 3; i++)
        inertia[i] = fs_subtract(fs_scale(squares, fs_axis(i)), spread[i]);
    fs_pseudo_inverse(inertia, LEAST_INERTIA * squares, flexibility, free_turning);
    for (int i = 0; i < 3; i++)
        columns[i] = fs_cross(fs_rows_times(flexibility, moment), spread[i]);
}

// The largest entry of S + S' among the free rotations. A fork leaves none to a bending moment.
static double free_stiffness(const fs_constrained_node *constrained, const fs_vector3 columns[3])
{
    double largest = 0;
    for (int k = 0; k < 9; k++) {
        const fs_vector3 a = fs_free_part(constrained, fs_axis(k / 3)),
                         b = fs_free_part(constrained, fs_axis(k % 3));
        largest = fmax(largest, fabs(fs_dot(a, fs_rows_times(columns, b)) +
                                     fs_dot(b, fs_rows_times(columns, a))));
    }
    return largest;
}

static fs_status add_couple(fs_lever_stiffness *stiffness, const fs_step *step, int point,
                            const coupled_nodes *nodes, fs_vector3 moment, fs_error *error)
{
    fs_vector3 columns[3];
    find_forces(nodes->spread, moment, columns);
    const fs_constrained_node constrained = fixed_rotations(step, point);
    if (free_stiffness(&constrained, columns) <= NEGLIGIBLE_STIFFNESS * fs_length(moment))
        return FS_OK;
    const fs_turning *turning =
        nodes->turning ? nodes->turning
                       : fs_turning_of_point(stiffness->pool, step->model,
                                             fs_reference_node(step->model, point) + 1);
    for (int i = 0; i < 3; i++)
        FS_TRY(fs_add_force_on_lever(stiffness, turning, columns[i], fs_axis(i), error));
    return FS_OK;
}

fs_status fs_add_couples(fs_lever_stiffness *stiffness, const fs_step *step,
                         const fs_vector3 moments[], fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    coupled_nodes *coupled = NULL;
    for (int point = 0; point < model->reference_count; point++) {
        if (fs_length(moments[point]) == 0)
            continue;
        if (!coupled) {
            coupled = FS_NEW(&scratch, coupled_nodes, model->reference_count);
            FS_CHECK_MEMORY(&scratch, error);
            FS_TRY(find_coupled_nodes(model, coupled, error));
        }
        FS_TRY(add_couple(stiffness, step, point, &coupled[point], moments[point], error));
    }
    return FS_OK;
}

void fs_turn_couples(fs_lever_stiffness *couples)
{
    for (size_t k = 0; k < 3 * couples->levers.count; k++) {
        fs_vector3 *row = &couples->levers.items[k / 3].dyads[k % 3];
        *row = fs_scale(-1, *row);
    }
}
