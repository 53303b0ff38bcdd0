// A bond carries tension, and a gap lets bodies pass through each other. Contact does neither, so a
// result is in doubt where it relies on one of them.
#include "solver/results/joints/result_doubts.h"

#include "base/numeric/symmetric.h"
#include "mesh/label.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/patches.h"
#include "solver/constraints/joints/questions.h"
#include "solver/constraints/joints/unjoined.h"
#include "solver/fem/element_stress.h"
#include "solver/material/law.h"
#include "solver/model/doubts.h"
#include "solver/model/material_motion.h"
#include "solver/model/mirrors.h"
#include "solver/results/verdict/limits.h"

// Set free, the tension in a bond goes to the bolt, and prying may double it. So a joint opens when
// that tension passes this share of the bolt's force, or of the pressure that is left.
static const double OPENING = 0.5;

// It also tips when the centre of its pressure lies beyond this share of the way to its edge: on a
// rectangle, the gap reaches the middle at two thirds.
static const double TIPPING = 0.7, PARALLEL = 0.99;

// The most that dry metal gives, as on blasted steel.
static const double FRICTION = 0.5;

// A bore is smooth within this cosine. Its normals have at most the first mean square along its
// axis, and at least the second across: a third of a circle has 0.29.
static const double SMOOTH = 0.6, ALONG_BORE = 0.02, ACROSS_BORE = 0.2;

// A pin pulls on one side of its bore and presses on the other, each at least this share of the
// other. It bears a force across its axis of at least this share of the pull; else a moment loads
// it, as it does a welded stub.
static const double BOTH_SIDES = 0.2, ACROSS = 0.5;

// Shares of the peak stress, and of the peak displacement, that do not matter.
static const double NO_STRESS = 0.01, NO_TRAVEL = 0.02;

typedef struct {
    const fs_step *step;
    const fs_results *results;
    int result;
    bool is_ingredient;
    fs_warnings *warnings;
    int count; // of the doubts of the kind at hand
    int slip_count;
} inquiry;

// What the second side exerts on the first, over some facets.
typedef struct {
    double area, tension, compression, greatest;
    fs_vector3 position; // of the greatest tension
    fs_vector3 force;
} load;

// Joints are questioned in their undeformed place, so forces are turned back there.
static fs_rotation turn_of(const inquiry *job, const fs_facet *facet)
{
    return fs_has_large_displacement(job->step) ? fs_turn_of_facet(job->step, facet)
                                                : (fs_rotation){0};
}

static fs_resultant force_through(const inquiry *job, const fs_joint *joint)
{
    const fs_resultant sum = job->results->joints[joint - job->step->model->joints->list.items];
    if (!fs_has_large_displacement(job->step))
        return sum;
    const fs_rotation back = fs_inverse_rotation(fs_turn_of_joint(job->step, joint));
    return (fs_resultant){fs_rotate(back, sum.force), fs_rotate(back, sum.moment)};
}

// Returns the normal stress.
static double add_facet(const inquiry *job, const fs_facet *facet, load *sum)
{
    const fs_rotation turn = turn_of(job, facet);
    const fs_vector3 normal = fs_rotate(turn, facet->normal);
    fs_vector3 traction = {0};
    for (int side = 0; side < 2; side++) {
        fs_element_stress stress;
        fs_element_stress_of(job->step, job->results->equilibrium->displacements,
                             facet->faces[side].element, &stress);
        const fs_element_side *face = fs_side_of(job->step->model->mesh, facet->faces[side]);
        for (int a = 0; a < face->corner_count; a++)
            traction = fs_add_scaled(traction, facet->points[side][a] / 2,
                                     fs_traction(&stress.at_nodes[face->nodes[a]], normal));
    }
    traction = fs_rotate(fs_inverse_rotation(turn), traction);
    const double normal_stress = fs_dot(traction, facet->normal);
    sum->area += facet->area;
    sum->force = fs_add_scaled(sum->force, facet->area, traction);
    *(normal_stress > 0 ? &sum->tension : &sum->compression) += facet->area * fabs(normal_stress);
    if (normal_stress > sum->greatest) {
        sum->greatest = normal_stress;
        sum->position = facet->centre;
    }
    return normal_stress;
}

// An ingredient need not tighten the bolts itself.
static bool is_opened(const inquiry *job, const fs_bolt_state *bolt, const load *around, bool tips)
{
    if (job->is_ingredient && bolt->shortening == 0)
        return false;
    return (tips || around->tension > OPENING * fmin(bolt->force, around->compression)) &&
           around->greatest > NO_STRESS * job->results->max_von_mises.value;
}

// Adds each clamped facet to the load of its bolt, and tells whether the joint tips as a whole. One
// whose faces are not parallel has no single edge to tip over.
static bool sum_clamped(const inquiry *job, const fs_joint *joint, load loads[])
{
    const fs_facet *const end = joint->facets + joint->facet_count, *first = NULL;
    double pressure = 0, farthest = 0;
    fs_vector3 moment = {0}, middle = {0};
    double area = 0;
    bool is_parallel = true;
    for (const fs_facet *facet = joint->facets; facet < end; facet++) {
        if (facet->bolt == 0)
            continue;
        first = first ? first : facet;
        is_parallel &= fabs(fs_dot(facet->normal, first->normal)) > PARALLEL;
        const double force = -facet->area * add_facet(job, facet, &loads[facet->bolt - 1]);
        const fs_vector3 lever = fs_cross(fs_subtract(facet->centre, first->centre), first->normal);
        pressure += force;
        area += facet->area;
        moment = fs_add_scaled(moment, force, lever);
        middle = fs_add_scaled(middle, facet->area, lever);
    }
    if (!first || !is_parallel)
        return false;
    middle = fs_scale(1 / area, middle);
    moment = fs_add_scaled(moment, -pressure, middle);
    for (const fs_facet *facet = joint->facets; facet < end; facet++) {
        const fs_vector3 lever = fs_cross(fs_subtract(facet->centre, first->centre), first->normal);
        if (facet->bolt > 0)
            farthest = fmax(farthest, fs_dot(fs_subtract(lever, middle), moment));
    }
    return fs_dot(moment, moment) > TIPPING * pressure * farthest;
}

// How the faces of a plane joint are pressed together.
typedef struct {
    fs_vector3 centre;
    double force;
    double radius; // the mean, weighted by the pressure
} grip;

// Friction alone carries the shear of a joint that is all plane and clamped. A spigot or a step may
// bear instead.
static bool relies_on_friction(const inquiry *job, const fs_joint *joint)
{
    bool is_tightened = false;
    for (fs_index i = 0; i < joint->facet_count; i++) {
        const fs_facet *facet = &joint->facets[i];
        if (facet->area > 0 && fabs(fs_dot(facet->normal, joint->facets->normal)) <= PARALLEL)
            return false;
        is_tightened |=
            facet->bolt > 0 && job->step->load_case.bolts[facet->bolt - 1].shortening != 0;
    }
    return is_tightened;
}

// The joint's own force is exact, but cancels between the two cheeks of a fork.
static grip grip_of(const inquiry *job, const fs_joint *joint, fs_vector3 force, double presses[])
{
    const fs_vector3 normal = joint->facets->normal;
    load sum = {0};
    grip found = {0};
    bool is_fork = false;
    for (fs_index i = 0; i < joint->facet_count; i++) {
        const fs_facet *facet = &joint->facets[i];
        presses[i] = fmax(-facet->area * add_facet(job, facet, &sum), 0);
        found.centre = fs_add_scaled(found.centre, presses[i], facet->centre);
        is_fork |= fs_dot(facet->normal, normal) < 0;
    }
    if (sum.compression == 0)
        return found;
    found.centre = fs_scale(1 / sum.compression, found.centre);
    found.force = is_fork ? sum.compression - sum.tension : -fs_dot(force, normal);
    for (fs_index i = 0; i < joint->facet_count; i++) {
        const fs_vector3 lever =
            fs_cross(fs_subtract(joint->facets[i].centre, found.centre), normal);
        found.radius += presses[i] / sum.compression *
                        sqrt(fs_dot(lever, lever) + joint->facets[i].area / 6); // with its own size
    }
    return found;
}

static bool is_cut_by(const fs_joint *joint, const fs_symmetry_plane *mirror)
{
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count; facet++)
        if (fabs(fs_dot(facet->normal, mirror->normal)) < SMOOTH &&
            pow(fs_dot(fs_subtract(facet->centre, mirror->point), mirror->normal), 2) < facet->area)
            return true;
    return false;
}

// Shear and torque share the friction as the axes of an ellipse do.
static fs_status question_slip(inquiry *job, const fs_joint *joint, fs_error *error)
{
    if (!relies_on_friction(job, joint))
        return FS_OK;
    FS_SCRATCH(scratch);
    double *presses = FS_NEW(&scratch, double, joint->facet_count);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_resultant through = force_through(job, joint);
    const grip constrained = grip_of(job, joint, through.force, presses);
    const fs_vector3 normal = joint->facets->normal;
    fs_vector3 shear = fs_add_scaled(through.force, -fs_dot(through.force, normal), normal);
    double torque =
        fs_dot(normal, fs_add(through.moment,
                              fs_cross(fs_subtract(joint->centroid, constrained.centre), shear)));
    for (int i = 0; i < fs_mirror_count(job->step->model); i++) {
        const fs_symmetry_plane *mirror = &job->step->model->symmetry->mirrors[i];
        if (is_cut_by(joint, mirror)) { // the other half balances these
            shear = fs_add_scaled(shear, -fs_dot(shear, mirror->normal), mirror->normal);
            torque = 0;
        }
    }
    if (constrained.force <= 0)
        return FS_OK;
    const double needed = hypot(fs_length(shear), torque / constrained.radius) / constrained.force;
    if (needed <= FRICTION || ++job->slip_count > FS_MOST_JOINT_DOUBTS)
        return FS_OK;
    return fs_raise_doubt(
        job->warnings,
        (fs_doubt){
            "slipping_joint", job->result, FS_OF_MECHANICS, constrained.centre,
            "Tighten the bolts further, add more, or model the spigot or key that bears the "
            "shear. For what the shanks bear once the joint has slipped, name it in `contacts`."},
        error,
        "joint \"%s\" slips: it is clamped with %.5g, and its shear of %.5g and torque of %.5g "
        "need "
        "a coefficient of friction of %.2g",
        joint->name, constrained.force, fs_length(shear), fabs(torque), needed);
}

// `loads` is zero for each bolt, and is left so.
static fs_status question_clamped(inquiry *job, const fs_joint *joint, load loads[],
                                  fs_error *error)
{
    const fs_bolt_state *states = job->step->load_case.bolts;
    const fs_facet *const end = joint->facets + joint->facet_count;
    const bool tips = sum_clamped(job, joint, loads);
    load worst = {0};
    int bolt = -1;
    for (const fs_facet *facet = joint->facets; facet < end; facet++) {
        load *around = facet->bolt > 0 ? &loads[facet->bolt - 1] : NULL;
        if (around && around->tension > worst.tension &&
            is_opened(job, &states[facet->bolt - 1], around, tips)) {
            worst = *around;
            bolt = facet->bolt - 1;
        }
        if (around)
            *around = (load){0};
    }
    if (bolt < 0)
        return question_slip(job, joint, error);
    if (++job->count > FS_MOST_JOINT_DOUBTS)
        return FS_OK;
    return fs_raise_doubt(
        job->warnings,
        (fs_doubt){"open_joint", job->result, FS_OF_MECHANICS, worst.position,
                   "Tighten the bolts further, or add more. For what they and the flanges bear "
                   "once the joint has opened, name it in `contacts`."},
        error,
        "joint \"%s\" is pulled open near %s: its bond carries a tension of %.5g beside bolt "
        "\"%s\", "
        "which clamps with %.5g",
        joint->name, fs_position_label(worst.position).text, worst.tension,
        job->step->model->bolts[bolt].name, states[bolt].force);
}

static fs_status question_bolts(inquiry *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_joints *joints = job->step->model->joints;
    if (!job->step->load_case.bolts)
        return FS_OK;
    load *loads = FS_NEW(&scratch, load, job->step->model->bolt_count);
    FS_CHECK_MEMORY(&scratch, error);
    job->count = 0;
    for (fs_index i = 0; i < joints->contacts.first; i++)
        if (joints->list.items[i].is_bolted)
            FS_TRY(question_clamped(job, &joints->list.items[i], loads, error));
    return FS_OK;
}

static double trace(const fs_vector3 rows[3])
{
    return rows[0].x + rows[1].y + rows[2].z;
}

// If the facets form a bore, `along` projects on its axis.
static bool is_bore(const fs_joint *joint, const fs_index facets[], fs_index count,
                    fs_vector3 along[3])
{
    fs_vector3 squares[3] = {{0}}, inverse[3];
    for (fs_index i = 0; i < count; i++) {
        const fs_facet *facet = &joint->facets[facets[i]];
        fs_add_dyad(squares, facet->area, facet->normal, facet->normal);
    }
    if (trace(squares) == 0)
        return false;
    fs_pseudo_inverse(squares, ACROSS_BORE * trace(squares), inverse, along);
    if (trace(along) > 1.5)
        return false;
    // The seat of a ball has no axis.
    fs_pseudo_inverse(squares, ALONG_BORE * trace(squares), inverse, along);
    return true;
}

// Rubber in a bore is vulcanised to it, so that the bond is real.
static bool has_rubber(const fs_model *model, const fs_facet *facet)
{
    return fs_is_rubber(&model->materials[model->element_materials[facet->faces[0].element]]) ||
           fs_is_rubber(&model->materials[model->element_materials[facet->faces[1].element]]);
}

static fs_status question_bore(inquiry *job, const fs_joint *joint, const fs_index facets[],
                               fs_index count, fs_error *error)
{
    fs_vector3 along[3];
    if (!is_bore(joint, facets, count, along))
        return FS_OK;
    load sum = {0};
    for (fs_index i = 0; i < count; i++)
        if (!has_rubber(job->step->model, &joint->facets[facets[i]]))
            add_facet(job, &joint->facets[facets[i]], &sum);
    const double across = fs_length(fs_subtract(sum.force, fs_rows_times(along, sum.force)));
    if (fmin(sum.tension, sum.compression) <= BOTH_SIDES * fmax(sum.tension, sum.compression) ||
        across <= ACROSS * sum.tension ||
        across <= NO_STRESS * job->results->max_von_mises.value * sum.area ||
        ++job->count > FS_MOST_JOINT_DOUBTS)
        return FS_OK;
    return fs_raise_doubt(
        job->warnings,
        (fs_doubt){"bonded_pin", job->result, FS_OF_STATICS, sum.position,
                   "Name a loose pin and its bore in `contacts`. Or leave it out, and load the "
                   "bore with a `bearing` "
                   "force. If it is welded or glued in, make the two one body."},
        error,
        "joint \"%s\" bonds a pin in its bore, and pulls on the bore with %.5g near %s; a loose "
        "pin "
        "only presses, which stresses the bore far more",
        joint->name, sum.tension, fs_position_label(sum.position).text);
}

static bool is_plane(const fs_joint *joint)
{
    for (fs_index i = 1; i < joint->facet_count; i++)
        if (fs_dot(joint->facets[i].normal, joint->facets->normal) < SMOOTH)
            return false;
    return true;
}

static fs_status question_pins(inquiry *job, fs_error *error)
{
    const fs_joints *joints = job->step->model->joints;
    job->count = 0;
    for (fs_index i = 0; i < joints->contacts.first; i++) {
        FS_SCRATCH(scratch);
        const fs_joint *joint = &joints->list.items[i];
        fs_lists patches = {0};
        if (!is_plane(joint))
            FS_TRY(
                fs_find_patches(&scratch, job->step->model->mesh, joint, SMOOTH, &patches, error));
        for (fs_index p = 0; p < patches.count; p++)
            FS_TRY(question_bore(job, joint, patches.items + patches.start[p],
                                 patches.start[p + 1] - patches.start[p], error));
    }
    return FS_OK;
}

// How far the two faces have moved towards each other.
static double approach_of(const inquiry *job, const fs_facet *facet)
{
    const fs_vector3 turned = fs_rotation_change(turn_of(job, facet), facet->normal),
                     normal = fs_add(facet->normal, turned);
    double approach = -facet->gap * fs_dot(turned, facet->normal); // a gap that only turns stays
    for (int side = 0; side < 2; side++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        fs_basis basis;
        fs_basis_at(fs_side_of(job->step->model->mesh, facet->faces[side])->type,
                    facet->points[side], &basis);
        const int count = fs_face_nodes(job->step->model->mesh, facet->faces[side], nodes);
        for (int a = 0; a < count; a++)
            approach += (side ? -1 : 1) * basis.values[a] *
                        fs_dot(job->results->equilibrium->displacements[nodes[a]], normal);
    }
    return approach;
}

typedef struct {
    const fs_facet *facet;
    double depth;
} penetration;

// Where bolts clamp two bodies, their faces beside the joint are left loose on purpose.
static void find_deepest(const inquiry *job, const fs_facet facets[], fs_index count,
                         bool is_bolted, penetration *deepest)
{
    for (const fs_facet *facet = facets; facet < facets + count; facet++) {
        const bool touches = facet->gap <= facet->faceting;
        const double depth = approach_of(job, facet) - fmax(facet->gap, 0) - facet->faceting;
        if (!(touches && is_bolted) && depth > deepest->depth &&
            depth > (touches ? NO_TRAVEL * job->results->max_displacement.value : 0))
            *deepest = (penetration){facet, depth};
    }
}

static fs_status question_gaps(const inquiry *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_joints *joints = job->step->model->joints;
    penetration deepest = {0};
    for (fs_index i = joints->unjoined.first; i < fs_joint_count(job->step->model); i++) {
        const fs_joint *joint = &joints->list.items[i];
        if (!joint->remedy && !joint->is_warned_of)
            find_deepest(job, joint->facets, joint->facet_count, joint->is_bolted, &deepest);
    }
    fs_facet *wider = NULL;
    fs_index count;
    FS_TRY(fs_find_closable_facets(&scratch, job->step->model,
                                   job->results->equilibrium->displacements, &wider, &count,
                                   error));
    if (count > 0)
        find_deepest(job, wider, count, false, &deepest);
    const fs_facet *facet = deepest.facet;
    if (!facet)
        return FS_OK;
    return fs_raise_doubt(
        job->warnings,
        (fs_doubt){
            "unjoined", job->result, FS_OF_MECHANICS, facet->centre,
            "If they are joined there, tie them, with a `within` above the gap. If they come "
            "to bear on each other, name them in `contacts`."},
        error,
        "the loads close the gap of %.3g between \"%s\" and \"%s\" near %s, and the two pass "
        "through "
        "each other by %.3g",
        facet->gap > facet->faceting ? facet->gap : 0, joints->bodies.items[facet->bodies[0]].name,
        joints->bodies.items[facet->bodies[1]].name, fs_position_label(facet->centre).text,
        deepest.depth);
}

fs_status fs_question_joint_results(const fs_study_description *study, int result,
                                    const fs_step *step, const fs_results *results,
                                    fs_warnings *warnings, fs_error *error)
{
    if (results->has_only_heat || !step->model->joints || step->model->joints->bodies.count == 1)
        return FS_OK;
    inquiry job = {step, results, result, fs_is_ingredient(study, result), warnings};
    FS_TRY(question_bolts(&job, error));
    FS_TRY(question_pins(&job, error));
    return question_gaps(&job, error);
}
