// A bolt is a slender body with a head: a flat ring that bears on another body, and through which
// its shank passes. Unlike a pin with a head, it is anchored: by a second head that faces the
// first, or by a tight fit in a nut or a tapped hole at its far end.
#include "solver/constraints/joints/guesses.h"

#include "base/disjoint_sets.h"
#include "mesh/round_surface.h"
#include "solver/constraints/joints/clamps.h"
#include "solver/constraints/joints/patches.h"
#include "solver/constraints/joints/unjoined.h"

static const double SMOOTH = 0.6; // the cosine between neighbours in a patch

// The length of a patch's mean normal. That of half a bore is 2 / pi.
static const double PLANE = 0.99, WRAPPED = 0.7;

static const double ROUND = 0.1;       // the misfit of a bore, over its radius
static const double TOUCHING = 1e-3;   // a gap, over the bodies' size
static const double WIDEST_HEAD = 1.5; // in outer radii of its ring

// One patch of a joint, as one of its two bodies has it.
typedef struct {
    enum { OTHER, HEAD, SHAFT } role;
    fs_index body, partner;
    fs_vector3 centre, normal;   // the means
    double least_radius, radius; // around the centre
    bool touches;
} seat;

typedef FS_GROWING(seat) seats;

static seat measure_patch(const fs_model *model, const fs_joint *joint, const fs_index facets[],
                          fs_index count)
{
    seat made = {OTHER, joint->bodies[0], joint->bodies[1], .least_radius = INFINITY};
    double area = 0, gap = 0;
    for (fs_index i = 0; i < count; i++)
        area += joint->facets[facets[i]].area;
    for (fs_index i = 0; area > 0 && i < count; i++) {
        const fs_facet *facet = &joint->facets[facets[i]];
        made.centre = fs_add_scaled(made.centre, facet->area / area, facet->centre);
        made.normal = fs_add_scaled(made.normal, facet->area / area, facet->normal);
        gap += facet->area / area * (facet->gap - fs_mean_faceting(model->mesh, facet));
    }
    for (fs_index i = 0; i < count; i++) {
        const double distance =
            fs_length(fs_subtract(joint->facets[facets[i]].centre, made.centre));
        made.least_radius = fmin(made.least_radius, distance);
        made.radius = fmax(made.radius, distance);
    }
    made.touches = area > 0 && gap <= TOUCHING * fs_size_of_pair(model->joints, joint->bodies);
    return made;
}

static seat other_side_of(seat own)
{
    return (seat){own.role,         own.partner, own.body,   own.centre, fs_scale(-1, own.normal),
                  own.least_radius, own.radius,  own.touches};
}

// From the head to the far end of the body's box.
static fs_shank shank_under(const fs_model *model, const seat *head)
{
    fs_shank made = {head->body, head->centre, fs_unit(head->normal), head->least_radius};
    fs_find_shank_ends(model, &made);
    return made;
}

static bool is_head(const fs_model *model, const seat *ring)
{
    const fs_named_bodies *bodies = &model->joints->bodies;
    const fs_shank shank = shank_under(model, ring);
    if (!ring->touches ||
        bodies->items[ring->body].volume >
            M_PI * pow(WIDEST_HEAD * ring->radius, 2) * (shank.ends[1] - shank.ends[0]))
        return false;
    const fs_mesh_point under =
        fs_mesh_locate(model->mesh, fs_add_scaled(ring->centre, ring->radius / 4, shank.axis));
    return under.distance == 0 && bodies->of_elements[under.element] == ring->body;
}

static fs_status add_seat(fs_pool *pool, const fs_model *model, const fs_joint *joint,
                          const fs_index facets[], fs_index count, seats *found, fs_error *error)
{
    seat own = measure_patch(model, joint, facets, count);
    if (fs_length(own.normal) > PLANE) {
        own.role = HEAD;
        for (int side = 0; side < 2; side++, own = other_side_of(own))
            if (is_head(model, &own))
                FS_APPEND(pool, error, *found, own);
    } else if (fs_length(own.normal) < WRAPPED && own.radius > 0) {
        fs_face *faces = FS_NEW(pool, fs_face, count);
        FS_CHECK_MEMORY(pool, error);
        for (fs_index i = 0; i < count; i++)
            faces[i] = joint->facets[facets[i]].faces[0];
        const fs_round_surface bore = fs_fit_cylinder(model->mesh, faces, count);
        const fs_facet *facet = &joint->facets[*facets];
        own.role = SHAFT;
        if (bore.misfit < ROUND * bore.radius)
            FS_APPEND(pool, error, *found,
                      fs_dot(facet->normal, fs_radius_to(&bore, facet->centre)) > 0
                          ? own
                          : other_side_of(own));
    }
    return FS_OK;
}

static fs_status find_seats(fs_pool *pool, const fs_model *model, seats *found, fs_error *error)
{
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &model->joints->list.items[i];
        fs_lists patches;
        FS_TRY(fs_find_patches(pool, model->mesh, joint, SMOOTH, &patches, error));
        for (fs_index p = 0; p < patches.count; p++)
            FS_TRY(add_seat(pool, model, joint, patches.items + patches.start[p],
                            patches.start[p + 1] - patches.start[p], found, error));
    }
    return FS_OK;
}

static bool is_anchored(const seat *head, seats all)
{
    const seat *farthest = head;
    for (const seat *at = all.items; at && at < all.items + all.count; at++) {
        if (at->body != head->body || !at->touches ||
            fs_dot(fs_subtract(at->centre, head->centre), head->normal) <= 0)
            continue;
        if (at->role == HEAD && fs_dot(at->normal, head->normal) < 0)
            return at->partner != head->partner;
        if (at->role == SHAFT &&
            fs_dot(fs_subtract(at->centre, farthest->centre), head->normal) > 0)
            farthest = at;
    }
    return farthest->partner != head->partner;
}

static fs_joint_look look_of(const fs_model *model, const fs_joint *joint, seats all,
                             const bool is_bolt[])
{
    const fs_index *pair = joint->bodies;
    const bool touches =
        joint->kind == FS_BONDED || joint->gap <= TOUCHING * fs_size_of_pair(model->joints, pair);
    for (const seat *at = all.items; at && at < all.items + all.count; at++)
        if (at->role == SHAFT && !is_bolt[at->body] && FS_MIN(at->body, at->partner) == pair[0] &&
            FS_MAX(at->body, at->partner) == pair[1])
            return FS_LOOKS_PINNED;
    for (const seat *at = all.items; at && at < all.items + all.count; at++)
        if (at->role == HEAD && is_bolt[at->body] && !is_bolt[pair[0]] && !is_bolt[pair[1]]) {
            fs_shank shank = shank_under(model, at);
            shank.ends[0] = 0;
            if (fs_shank_clamps(&shank, joint))
                return FS_LOOKS_CLAMPED;
        }
    return touches ? FS_LOOKS_BONDED : FS_LOOKS_APART;
}

fs_status fs_guess_joints(const fs_mesh *mesh, fs_joint_guesses *guesses, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_model *model = &guesses->model;
    model->mesh = mesh;
    model->material_count = 1;
    FS_TRY(fs_begin_joints(model, error));
    FS_TRY(fs_complete_joints(model, error));
    const fs_joints *joints = model->joints;
    seats all = {0};
    FS_TRY(find_seats(&scratch, model, &all, error));
    bool *is_bolt = FS_NEW(&scratch, bool, joints->bodies.count);
    guesses->items = FS_NEW(&model->pool, fs_joint_guess, fs_joint_count(model));
    guesses->wholes = FS_NEW(&model->pool, fs_index, joints->bodies.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(&model->pool, error);
    for (const seat *at = all.items; at && at < all.items + all.count; at++)
        is_bolt[at->body] |= at->role == HEAD && is_anchored(at, all);
    for (fs_index body = 0; body < joints->bodies.count; body++)
        guesses->wholes[body] = body;
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &joints->list.items[i];
        if (joint->kind == FS_UNJOINED &&
            fs_find_joint(joints, joints->bonded, joint->bodies[0], joint->bodies[1]))
            continue;
        const fs_joint_look look = look_of(model, joint, all, is_bolt);
        guesses->items[guesses->count++] = (fs_joint_guess){joint, look};
        if (look == FS_LOOKS_BONDED)
            fs_unite(guesses->wholes, joint->bodies[0], joint->bodies[1]);
    }
    for (fs_index body = 0; body < joints->bodies.count; body++)
        guesses->wholes[body] = fs_root_of(guesses->wholes, body);
    return FS_OK;
}
