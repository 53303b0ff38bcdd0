// A bolt clamps a joint that has faces across its axis, close around its shank and between its
// ends. All such faces of the joint then count for the nearest of its bolts, however far that is.
#include "solver/constraints/joints/clamps.h"

#include "mesh/measure.h"
#include "solver/constraints/joints/unjoined.h"

// In radii of the shank: it covers the wide holes and slots of practice.
static const double CLOSE = 3;

static const double LEAST_COSINE = 0.7;

static double distance_from_axis(const fs_shank *bolt, fs_vector3 x)
{
    return fs_length(fs_cross(fs_subtract(x, bolt->centre), bolt->axis));
}

void fs_find_shank_ends(const fs_model *model, fs_shank *bolt)
{
    const fs_named_body *body = &model->joints->bodies.items[bolt->body];
    for (int i = 0; i < 3; i++) {
        const double along = fs_component(bolt->axis, i),
                     low = along * fs_component(fs_subtract(body->lower, bolt->centre), i),
                     high = along * fs_component(fs_subtract(body->upper, bolt->centre), i);
        bolt->ends[0] += fmin(low, high);
        bolt->ends[1] += fmax(low, high);
    }
}

static fs_shank shank_of(const fs_model *model, const fs_bolt *bolt)
{
    const fs_mesh *mesh = model->mesh;
    const fs_named_bodies *bodies = &model->joints->bodies;
    fs_shank made = {bodies->of_elements[bolt->cut_elements[0]], .axis = bolt->axis};
    double volume = 0, squares = 0;
    for (fs_index i = 0; i < bolt->cut_count; i++) {
        const double share = fs_corner_volume(mesh, bolt->cut_elements[i]);
        volume += share;
        made.centre =
            fs_add_scaled(made.centre, share, fs_element_centre(mesh, bolt->cut_elements[i]));
    }
    made.centre = fs_scale(1 / volume, made.centre);
    for (fs_index i = 0; i < bolt->cut_count; i++) {
        const fs_index element = bolt->cut_elements[i];
        squares += fs_corner_volume(mesh, element) *
                   pow(distance_from_axis(&made, fs_element_centre(mesh, element)), 2);
    }
    made.radius = sqrt(2 * squares / volume); // of a circle with that mean square
    fs_find_shank_ends(model, &made);
    return made;
}

// The bolt's own section is left out: its end may be bonded to the bottom of its hole.
static bool lies_across(const fs_shank *bolt, const fs_facet *facet)
{
    const double along = fs_dot(fs_subtract(facet->centre, bolt->centre), bolt->axis);
    return fabs(fs_dot(facet->normal, bolt->axis)) > LEAST_COSINE && along > bolt->ends[0] &&
           along < bolt->ends[1] && distance_from_axis(bolt, facet->centre) > bolt->radius;
}

static bool may_reach(const fs_shank *bolt, const fs_joint *joint, double joint_radius)
{
    return distance_from_axis(bolt, joint->centroid) <= joint_radius + CLOSE * bolt->radius;
}

// A facet counts as a circle, so that a coarse one is close if its edge is.
bool fs_shank_clamps(const fs_shank *bolt, const fs_joint *joint)
{
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count; facet++)
        if (distance_from_axis(bolt, facet->centre) < CLOSE * bolt->radius + sqrt(facet->area) &&
            lies_across(bolt, facet))
            return true;
    return false;
}

static void assign_facets(const fs_shank bolts[], int count, fs_joint *joint)
{
    double radius = 0;
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count; facet++)
        radius = fmax(radius,
                      fs_length(fs_subtract(facet->centre, joint->centroid)) + sqrt(facet->area));
    for (int i = 0; i < count; i++) {
        joint->is_bolted |= joint->bodies[0] == bolts[i].body || joint->bodies[1] == bolts[i].body;
        if (joint->kind == FS_UNJOINED || !may_reach(&bolts[i], joint, radius) ||
            !fs_shank_clamps(&bolts[i], joint))
            continue;
        joint->is_bolted = true;
        for (fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count; facet++)
            if ((facet->bolt == 0 ||
                 distance_from_axis(&bolts[i], facet->centre) <
                     distance_from_axis(&bolts[facet->bolt - 1], facet->centre)) &&
                lies_across(&bolts[i], facet))
                facet->bolt = i + 1;
    }
}

fs_status fs_find_clamped_faces(fs_model *model, fs_error *error)
{
    if (model->bolt_count == 0 || model->joints->bodies.count == 1)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_shank *bolts = FS_NEW(&scratch, fs_shank, model->bolt_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < model->bolt_count; i++)
        bolts[i] = shank_of(model, &model->bolts[i]);
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        fs_joint *joint = &model->joints->list.items[i],
                 *rest = fs_unjoined_between(model->joints, joint->bodies);
        assign_facets(bolts, model->bolt_count, joint);
        if (rest)
            rest->is_bolted |= joint->is_bolted;
    }
    return FS_OK;
}
