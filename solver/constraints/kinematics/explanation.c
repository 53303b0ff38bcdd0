#include "solver/constraints/kinematics/explanation.h"

#include "mesh/label.h"
#include "mesh/measure.h"
#include "solver/constraints/joints/joints.h"
#include "solver/model/references.h"

typedef struct {
    fs_index element_count;
    int64_t lowest_id;
    fs_index first_element; // with that id
    fs_index part;
} body_facts;

// What a message is about.
typedef struct {
    const fs_model *model;
    const fs_bodies *bodies;
    body_facts *facts; // of every body
    fs_index body;
    const fs_reference_point *point; // in place of the body, if the part has no elements
    fs_vector3 centre;
    double size;
} subject;

static void measure_body(subject *about)
{
    const fs_mesh *mesh = about->model->mesh;
    double volume = 0;
    fs_vector3 moment = {0};
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (about->bodies->of_elements[element] == about->body) {
            const double share = fs_element_volume(mesh, element);
            volume += share;
            moment = fs_add_scaled(moment, share,
                                   fs_subtract(fs_element_centre(mesh, element), mesh->lower));
        }
    about->centre = fs_add_scaled(mesh->lower, 1 / volume, moment);
    about->size = cbrt(volume);
}

static void choose_point(const fs_rigid_parts *parts, fs_index part, subject *about)
{
    int reference = 0;
    while (parts->of_references[reference] != part)
        reference++;
    about->point = &about->model->references[reference];
    about->centre = about->point->position;
    about->size = about->point->length;
}

// The part goes by its largest body.
static fs_status choose_subject(fs_pool *pool, const fs_rigid_parts *parts, fs_index part,
                                subject *about, fs_error *error)
{
    if (part >= parts->solid_count) {
        choose_point(parts, part, about);
        return FS_OK;
    }
    const fs_mesh *mesh = about->model->mesh;
    body_facts *facts = about->facts = FS_NEW(pool, body_facts, about->bodies->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++) {
        body_facts *body = &facts[about->bodies->of_elements[element]];
        if (body->element_count++ == 0 || mesh->element_ids[element] < body->lowest_id) {
            body->lowest_id = mesh->element_ids[element];
            body->first_element = element;
        }
        body->part = parts->of_elements[element];
    }
    fs_index largest = 0;
    for (fs_index body = 0; body < about->bodies->count; body++)
        if (facts[body].part == part && facts[body].element_count > largest) {
            largest = facts[body].element_count;
            about->body = body;
        }
    measure_body(about);
    return FS_OK;
}

// Users know their ids, not our order, so bodies count from the one with the lowest element id.
static int body_number(const subject *about, fs_index body)
{
    int number = 1;
    for (fs_index other = 0; other < about->bodies->count; other++)
        number += about->facts[other].lowest_id < about->facts[body].lowest_id;
    return number;
}

// Rounded to about a ten-thousandth of `size`. Adding zero turns -0 into 0.
static void append_vector(fs_error *error, fs_vector3 v, double size)
{
    const double step = pow(10, round(log10(size)) - 4);
    fs_error_append(error, "(%.13g, %.13g, %.13g)", round(v.x / step) * step + 0,
                    round(v.y / step) * step + 0, round(v.z / step) * step + 0);
}

// The names that the input gives to its parts, if any: `"lid" and "knob" in `.
static void append_names(const subject *about, fs_error *error)
{
    enum { MOST_NAMES = 3 };
    const fs_named_bodies *named = &about->model->joints->bodies;
    const char *names[MOST_NAMES];
    int count = 0;
    for (const fs_named_body *body = named->items; body < named->items + named->count; body++)
        if (body->component == about->body && strncmp(body->name, "body ", 5) != 0 &&
            count++ < MOST_NAMES)
            names[count - 1] = body->name;
    for (int i = 0; i < FS_MIN(count, MOST_NAMES); i++)
        fs_error_append(error, "%s\"%s\"", i == 0 ? "" : i + 1 < count ? ", " : " and ", names[i]);
    if (count > MOST_NAMES)
        fs_error_append(error, " and %d more", count - MOST_NAMES);
    fs_error_append(error, "%s", count > 0 ? " in " : "");
}

static void begin_message(const subject *about, const char *finding, fs_error *error)
{
    fs_error_set(error, (fs_location){about->model->path, 0}, "%s: ", finding);
    if (about->point) {
        fs_error_append(error, "%s (at ", about->point->name);
    } else {
        append_names(about, error);
        fs_error_append(error, "body %d (%s, near ", body_number(about, about->body),
                        fs_count_label(about->facts[about->body].element_count, "element").text);
    }
    append_vector(error, about->centre, 10 * about->size);
    fs_error_append(error, ") ");
}

// The axis is named by a constrained node if one lies on it, or else by its point nearest the
// body's centre.
static void append_turn(const subject *about, const fs_restraint *restraint, fs_vector3 origin,
                        fs_rigid_motion motion, fs_error *error)
{
    const double close = 1e-3 * about->size;
    const fs_vector3 on_axis = fs_add(origin, fs_cross(motion.turn, motion.slide));
    fs_vector3 through = fs_add_scaled(
        on_axis, fs_dot(fs_subtract(about->centre, on_axis), motion.turn), motion.turn);
    for (int c = 0; c < restraint->count; c++) {
        const fs_vector3 constrained = restraint->conditions[c].position;
        if (fs_length(fs_cross(fs_subtract(constrained, on_axis), motion.turn)) < close)
            through = constrained;
    }
    fs_error_append(error, "turn about the line through ");
    append_vector(error, through, about->size);
    fs_error_append(error, " along ");
    append_vector(error, motion.turn, 1);
    if (fabs(fs_dot(motion.turn, motion.slide)) > close)
        fs_error_append(error, " while sliding along it");
}

// A turn need not mention a slide along its axis that is free by itself.
static fs_rigid_motion without_free_slide(const fs_freedom *freedom, fs_rigid_motion motion)
{
    for (int i = 0; i < freedom->part_motion_count; i++) {
        const fs_rigid_motion other = freedom->part_motions[i];
        if (fs_length(other.turn) == 0 && fabs(fs_dot(other.slide, motion.turn)) > 1 - 1e-6)
            motion.slide =
                fs_add_scaled(motion.slide, -fs_dot(motion.slide, other.slide), other.slide);
    }
    return motion;
}

static void append_motions(const subject *about, const fs_restraint *restraint,
                           const fs_freedom *freedom, fs_error *error)
{
    const int count = freedom->part_motion_count;
    if (count == FS_RIGID_MOTIONS) {
        fs_error_append(error, "can slide and turn in every direction");
        return;
    }
    for (int i = 0; i < count; i++) {
        const fs_rigid_motion motion = freedom->part_motions[i];
        fs_error_append(error, i == 0 ? "can " : i + 1 < count ? ", " : ", and ");
        if (fs_length(motion.turn) > 0) {
            append_turn(about, restraint, freedom->origin, without_free_slide(freedom, motion),
                        error);
        } else {
            fs_error_append(error, "slide along ");
            append_vector(error, motion.slide, 1);
        }
    }
}

static bool is_pinned(const fs_rigid_parts *parts, fs_index part)
{
    for (fs_index k = parts->nodes.start[part]; k < parts->nodes.start[part + 1]; k++) {
        const fs_index node = parts->nodes.items[k];
        const fs_index second = parts->at_nodes.start[node] + 1;
        if (second < parts->at_nodes.start[node + 1] &&
            parts->at_nodes.items[second] < parts->solid_count)
            return true;
    }
    return false;
}

static void append_missing_joint(const subject *about, const fs_joint *joint, fs_error *error)
{
    const fs_model *model = about->model;
    const fs_named_body *bodies = model->joints->bodies.items;
    const fs_index other =
        bodies[joint->bodies[bodies[joint->bodies[0]].component == about->body]].component;
    fs_error_append(error,
                    "\nIt %stouches body %d without sharing nodes, and nothing joins \"%s\" to "
                    "\"%s\". %s",
                    joint->gap > 0 ? "nearly " : "", body_number(about, other),
                    fs_side_name(model, joint, 0), fs_side_name(model, joint, 1), joint->remedy);
}

static void append_remedy(const subject *about, const fs_rigid_parts *parts, fs_index part,
                          const char *remedy, fs_error *error)
{
    const fs_joint *missing =
        about->point ? NULL
                     : fs_missing_joint_of(about->model, about->facts[about->body].first_element);
    if (missing)
        append_missing_joint(about, missing, error);
    else if (!about->point && is_pinned(parts, part))
        fs_error_append(error, "\nIt meets other bodies only at edges or corners, which act as "
                               "hinges. Join them over a face, or add supports.");
    else
        fs_error_append(error, "\n%s", remedy);
}

fs_status fs_explain_mechanism(const fs_kinematics *kinematics, const fs_mechanism *mechanism,
                               fs_index dependent_count, const char *finding, const char *remedy,
                               fs_error *text)
{
    FS_SCRATCH(scratch);
    const fs_rigid_parts *parts = &kinematics->parts;
    const fs_freedom freedom = fs_freest_part(parts, mechanism);
    subject about = {kinematics->step->model, &kinematics->step->model->joints->bodies.components};
    FS_TRY(choose_subject(&scratch, parts, freedom.part, &about, text));
    begin_message(&about, finding, text);
    append_motions(&about, &parts->restraints[freedom.part], &freedom, text);
    if (dependent_count > 0)
        fs_error_append(text, "\n%s %s%s.",
                        dependent_count > 1 ? "With the bodies linked to it, it has" : "It has",
                        dependent_count > FS_MAX_LINKAGE_PARTS ? "at least " : "",
                        fs_count_label(mechanism->motion_count, "free motion").text);
    if (remedy)
        append_remedy(&about, parts, freedom.part, remedy, text);
    return FS_OK;
}

fs_status fs_explain_linkage_limit(const fs_kinematics *kinematics, fs_index part,
                                   fs_index dependent_count, fs_error *error)
{
    FS_SCRATCH(scratch);
    subject about = {kinematics->step->model, &kinematics->step->model->joints->bodies.components};
    FS_TRY(choose_subject(&scratch, &kinematics->parts, part, &about, error));
    begin_message(&about, "the model may have no unique answer", error);
    fs_error_append(error,
                    "is one of %d parts that hang together only at edges and corners, and at most "
                    "%d can be checked for free motions\nJoin them over faces, or add supports.",
                    dependent_count, FS_MAX_LINKAGE_PARTS);
    return FS_NO_ANSWER;
}
