#include "solver/constraints/neutral_motions.h"

#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

#include <float.h>

// Shares of the most work that the loads could do. Decks round their numbers to five or six digits,
// and the mesh of a round part is out of balance by more.
static const double ROUNDING = 2e-5, UNBALANCE_OF_MESH = 1e-3;

// Directions are parallel if the sine between them is below this.
static const double PARALLEL = 1e-4;

// Of two motions with the same weighted norm, one that reaches this much farther moves only points.
static const double LIGHTNESS_OF_POINTS = 1e3;

typedef struct {
    double radius, play;          // about the member's origin; the doubt in its positions
    double force_size, spin_size; // sums of the magnitudes of the other loads, and of the spin
} member_facts;

static void measure_members(const fs_step *step, const fs_free_linkage *linkage,
                            const fs_vector3 spin_forces[], member_facts facts[])
{
    const fs_model *model = step->model;
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
         at++) {
        member_facts *own = &facts[at->member];
        const fs_vector3 spin = spin_forces ? spin_forces[at->node] : (fs_vector3){0};
        const double distance =
            fs_is_rotation_node(model, at->node)
                ? fs_node_unit(model, at->node)
                : fs_length(fs_subtract(fs_model_position(model, at->node),
                                        linkage->mechanism.origins[at->member]));
        if (own->play == 0)
            own->play = fs_node_condition(model, at->node, fs_axis(0)).play;
        own->radius = fmax(own->radius, distance);
        own->force_size += fs_length(fs_subtract(step->load_case.forces[at->node], spin));
        own->spin_size += fs_length(spin);
    }
}

// No node of the member moves farther.
static double reach_of(fs_rigid_motion motion, const member_facts *facts)
{
    return fs_length(motion.slide) + facts->radius * fs_length(motion.turn);
}

static double largest_reach(const fs_mechanism *mechanism, const double motion[],
                            const member_facts facts[])
{
    double reach = 0;
    for (int member = 0; member < mechanism->member_count; member++)
        reach = fmax(reach, reach_of(fs_member_motion(mechanism, motion, member), &facts[member]));
    return reach;
}

static bool is_driven(const fs_mechanism *mechanism, const double motion[],
                      const member_facts facts[], double work, double spin_work)
{
    // The motion's own rounding reaches the members that it leaves still.
    const double least_reach = ROUNDING * largest_reach(mechanism, motion, facts);
    double by_rounding = 0, most_by_spin = 0;
    for (int member = 0; member < mechanism->member_count; member++) {
        const fs_rigid_motion own = fs_member_motion(mechanism, motion, member);
        const double reach = fmax(reach_of(own, &facts[member]), least_reach);
        by_rounding += facts[member].force_size *
                       (ROUNDING * reach + facts[member].play * fs_length(own.turn));
        most_by_spin += facts[member].spin_size * reach;
    }
    const bool balances_spin = fabs(work) <= by_rounding + ROUNDING * most_by_spin &&
                               fabs(spin_work) > UNBALANCE_OF_MESH * most_by_spin;
    return !balances_spin && (fabs(work - spin_work) > by_rounding + DBL_EPSILON * most_by_spin ||
                              fabs(spin_work) > UNBALANCE_OF_MESH * most_by_spin);
}

static fs_status blame(fs_pool *pool, const fs_mechanism *mechanism, const double amounts[],
                       fs_mechanism *culprit, fs_error *error)
{
    *culprit = *mechanism;
    culprit->motion_count = 1;
    culprit->motions = FS_NEW(pool, double, fs_unknown_count(mechanism));
    FS_CHECK_MEMORY(pool, error);
    fs_combine_motions(mechanism, amounts, culprit->motions);
    return FS_OK;
}

// The culprit is how the loads would set the linkage moving.
fs_status fs_find_driven_motion(fs_pool *pool, const fs_step *step, const fs_free_linkage *linkage,
                                const fs_vector3 spin_forces[], fs_mechanism *culprit,
                                fs_error *error)
{
    const fs_mechanism *mechanism = &linkage->mechanism;
    member_facts facts[FS_MAX_LINKAGE_PARTS] = {0};
    double work[FS_MAX_LINKAGE_MOTIONS], spin_work[FS_MAX_LINKAGE_MOTIONS] = {0};
    measure_members(step, linkage, spin_forces, facts);
    fs_find_work(step->model, linkage, step->load_case.forces, work);
    if (spin_forces)
        fs_find_work(step->model, linkage, spin_forces, spin_work);
    double reaches[FS_MAX_LINKAGE_MOTIONS], driven_reach = 0;
    for (int k = 0; k < mechanism->motion_count; k++) {
        const double *motion = fs_mechanism_motion(mechanism, k);
        reaches[k] = largest_reach(mechanism, motion, facts);
        if (is_driven(mechanism, motion, facts, work[k], spin_work[k]))
            driven_reach = fmax(driven_reach, reaches[k]);
    }
    // Rounding alone would fling a point, which has next to no weight.
    for (int k = 0; k < mechanism->motion_count; k++)
        work[k] *= reaches[k] < LIGHTNESS_OF_POINTS * driven_reach;
    *culprit = (fs_mechanism){0};
    return driven_reach > 0 ? blame(pool, mechanism, work, culprit, error) : FS_OK;
}

// A turn w adds w x f to a force f that keeps its direction, so the forces on the members must lie
// along w, or be reactions of supports that also hold w x f.
static bool levers_forces(const fs_step *step, const fs_free_linkage *linkage,
                          const member_facts facts[], fs_vector3 axis)
{
    double across[FS_MAX_LINKAGE_PARTS] = {0};
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
         at++) {
        across[at->member] += fs_length(fs_cross(axis, step->load_case.forces[at->node]));
        if (across[at->member] >
            PARALLEL * (facts[at->member].force_size + facts[at->member].spin_size))
            return true;
        const fs_constrained_node *constrained =
            fs_find_constrained(step->constrained, step->constrained_count, at->node);
        const fs_constrained_node supported =
            fs_without_dependent(constrained ? *constrained : (fs_constrained_node){0});
        for (int d = 0; d < supported.count; d++)
            if (supported.supports[d] >= 0 &&
                fs_length(fs_free_part(&supported, fs_cross(axis, supported.directions[d]))) >
                    PARALLEL)
                return true;
    }
    return false;
}

// The forces in springs, in bonds and in hinges between members are not known before the solve.
static bool levers(const fs_step *step, const fs_rigid_parts *parts, const fs_free_linkage *linkage,
                   const member_facts facts[], const double motion[])
{
    const fs_mechanism *mechanism = &linkage->mechanism;
    const double least = PARALLEL * largest_reach(mechanism, motion, facts);
    const fs_vector3 turn = fs_member_motion(mechanism, motion, 0).turn;
    bool turns = false, has_bonds = false;
    for (int member = 0; member < mechanism->member_count; member++) {
        const fs_index part = mechanism->members[member];
        const fs_rigid_motion own = fs_member_motion(mechanism, motion, member);
        if (fs_length(fs_subtract(own.turn, turn)) * facts[member].radius > least ||
            (facts[member].spin_size > 0 && reach_of(own, &facts[member]) > least))
            return true;
        turns |= fs_length(turn) * facts[member].radius > least;
        has_bonds |= parts->homes && parts->bonds.start[part + 1] > parts->bonds.start[part];
    }
    return turns && (has_bonds || step->spring_count > 0 ||
                     levers_forces(step, linkage, facts, fs_unit(turn)));
}

fs_status fs_find_levering_motion(fs_pool *pool, const fs_step *step, const fs_rigid_parts *parts,
                                  const fs_free_linkage *linkage, const fs_vector3 spin_forces[],
                                  fs_mechanism *culprit, fs_error *error)
{
    const fs_mechanism *mechanism = &linkage->mechanism;
    member_facts facts[FS_MAX_LINKAGE_PARTS] = {0};
    measure_members(step, linkage, spin_forces, facts);
    *culprit = (fs_mechanism){0};
    for (int k = 0; k < mechanism->motion_count; k++)
        if (levers(step, parts, linkage, facts, fs_mechanism_motion(mechanism, k))) {
            double amounts[FS_MAX_LINKAGE_MOTIONS] = {0};
            amounts[k] = 1;
            return blame(pool, mechanism, amounts, culprit, error);
        }
    return FS_OK;
}
