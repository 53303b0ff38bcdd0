#include "mesh/select/edge_kind.h"

#include "mesh/measure.h"
#include "mesh/select/cad_edge.h"
#include "mesh/topology.h"

// Up to here an edge counts as sharp, but could be one between the facets of a coarser bore still.
#define WIDEST_DOUBTFUL_ANGLE (80 * FS_DEGREE)
// A fillet of two facets or more leaves its faces at less than this, however its triangles lie.
#define WIDEST_FILLET_ANGLE (41 * FS_DEGREE)
// Behind a ridge that is no edge of the part, the surface turns by more than a third of this.
#define RIDGE_TURN (75 * FS_DEGREE)

enum { MOST_RIM_STEPS = 8 };

static double cosine_of(const fs_edge_side sides[2])
{
    return fs_dot(sides[0].normal, sides[1].normal);
}

// The angle by which a normal leans away from the edge, compared with the side's own.
static double lean(const fs_edge_side *side, fs_vector3 normal)
{
    return atan2(fs_dot(normal, side->away), fs_dot(normal, side->normal));
}

typedef enum { RUNS_ON, ENDS, TURNS_AGAIN } beyond_apex;

// What the surface does at a side's apex, after turning by `turn` at the edge; positive is convex.
static beyond_apex look_beyond(const fs_mesh *mesh, const fs_edge_side *side, double turn,
                               double widest)
{
    beyond_apex found = RUNS_ON;
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, side->apex, &cursor, &face);) {
        const fs_vector3 normal = fs_middle_normal(mesh, face);
        if (fs_dot(normal, side->normal) < cos(widest))
            found = fabs(fs_dot(normal, side->away)) > 0.5 ? ENDS : found;
        else if (lean(side, normal) / turn > 1.0 / 3)
            return TURNS_AGAIN;
    }
    return found;
}

// Whether a face at the apex lies in a plane through the axis of a round surface, as a plane of
// symmetry does. Its normal is then the tangent there, which leaves the chord by half of its arc.
static bool ends_at_radial_cut(const fs_mesh *mesh, const fs_edge_side *side, double half_arc)
{
    const fs_vector3 tangent =
        fs_add_scaled(fs_scale(cos(half_arc), side->away), -sin(half_arc), side->normal);
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, side->apex, &cursor, &face);)
        if (fs_dot(fs_middle_normal(mesh, face), tangent) > cos(half_arc / 8))
            return true;
    return false;
}

// Facets of a round surface are alike in width, and the surface turns again behind each. Beside a
// chamfer it runs on flat. The last facet of a part of a bore ends instead: at a radial cut, or
// else it is as wide as the others.
static bool are_facets(const fs_mesh *mesh, const fs_edge_side sides[2], double widest)
{
    if (cosine_of(sides) <= cos(widest))
        return false;
    const double turn = -lean(&sides[0], sides[1].normal);
    const double ratio = fmax(sides[0].width / sides[1].width, sides[1].width / sides[0].width);
    beyond_apex beyond[2];
    for (int i = 0; i < 2; i++) {
        const double half_arc = turn * sides[i].width / (sides[0].width + sides[1].width);
        beyond[i] = look_beyond(mesh, &sides[i], turn, widest);
        if (beyond[i] == ENDS && ends_at_radial_cut(mesh, &sides[i], half_arc))
            beyond[i] = TURNS_AGAIN;
    }
    const beyond_apex least = FS_MIN(beyond[0], beyond[1]), most = FS_MAX(beyond[0], beyond[1]);
    return most == TURNS_AGAIN &&
           (least == TURNS_AGAIN ? ratio < 2.5 : least == ENDS && ratio < 1.05);
}

// How far a side's plane goes on behind its apex. On a cylinder it does at most in a strip along
// the axis, which has no corners inside.
typedef enum { NOT_FLAT, FLAT_STRIP, FLAT_EXPANSE } flatness;

static flatness flatness_beyond(const fs_mesh *mesh, const fs_edge_side *side)
{
    flatness found = NOT_FLAT;
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, side->apex, &cursor, &face);) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, face, nodes);
        if (fs_dot(fs_middle_normal(mesh, face), side->normal) < cos(FS_FLAT_ANGLE))
            continue;
        for (int k = 0; k < corners; k++) {
            if (fs_stays_within(mesh, nodes[k], side->normal, FS_FLAT_ANGLE))
                return FLAT_EXPANSE;
            if (fs_dot(fs_offset_from_edge(mesh, side->ends, nodes[k]), side->away) >
                1.1 * side->width)
                found = FLAT_STRIP;
        }
    }
    return found;
}

static bool is_curved(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    return fs_has_curved_edges(mesh, sides[0].face.element) ||
           fs_has_curved_edges(mesh, sides[1].face.element);
}

// A surface that was made of an STL file may have sharp edges inside. Beside them it is calm.
static bool is_crease(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    const flatness first = flatness_beyond(mesh, &sides[0]),
                   second = flatness_beyond(mesh, &sides[1]);
    return FS_MAX(first, second) == FLAT_EXPANSE || FS_MIN(first, second) == FLAT_STRIP ||
           fs_stays_within(mesh, sides[0].apex, sides[0].normal, FS_SHARP_ANGLE) ||
           fs_stays_within(mesh, sides[1].apex, sides[1].normal, FS_SHARP_ANGLE);
}

// By the faces alone. Curved elements have the true normals, and no facets.
static bool looks_smooth(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    return cosine_of(sides) > cos(FS_SHARP_ANGLE) ||
           (!is_curved(mesh, sides) && are_facets(mesh, sides, FS_WIDEST_FACET_ANGLE));
}

// Two faces are not tangent if they meet steeply round most of a rim, as a drilled hole and its tip
// do. Triangles that reach far round a narrow bore point almost anywhere, and may by chance seem to
// go on into the face around it; beside those, a third of the rim decides.
static bool is_sharp_rim(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    if (is_curved(mesh, sides) || !fs_is_on_bent_curve(mesh, sides->ends[0], sides->ends[1]))
        return false;
    int count = 1, steep = cosine_of(sides) < cos(WIDEST_FILLET_ANGLE), sharp = steep;
    for (int end = 0; end < 2; end++) {
        fs_index ends[2] = {sides->ends[end], sides->ends[1 - end]};
        fs_face face;
        for (int k = 0; k < MOST_RIM_STEPS && fs_step_along_curve(mesh, ends, &face); k++) {
            const fs_face next = fs_outer_face_across(mesh, face, ends[0], ends[1]);
            const fs_edge_side others[2] = {fs_edge_side_at(mesh, face, ends[0], ends[1]),
                                            fs_edge_side_at(mesh, next, ends[0], ends[1])};
            count++;
            sharp += cosine_of(others) < cos(WIDEST_FILLET_ANGLE) || !looks_smooth(mesh, others);
            steep += cosine_of(others) < cos(WIDEST_FILLET_ANGLE);
        }
    }
    return (count > 1 && 3 * steep >= 2 * count) ||
           (steep > 0 && 3 * sharp > count && fs_count_crumpled(mesh, sides) > 0);
}

// Whether the geometry shows that an edge is not what it looks like.
static bool is_deceptive(const fs_mesh *mesh, const fs_edge_side sides[2], bool seems_smooth)
{
    if (fs_is_inside_cad_face(mesh, sides->ends[0], sides->ends[1]))
        return !seems_smooth && (mesh->is_of_cad_file || !is_crease(mesh, sides));
    return seems_smooth ? is_sharp_rim(mesh, sides) : fs_is_seam(mesh, sides);
}

bool fs_meet_smoothly(const fs_mesh *mesh, fs_face face, fs_face next, fs_index a, fs_index b)
{
    const fs_edge_side sides[2] = {fs_edge_side_at(mesh, face, a, b),
                                   fs_edge_side_at(mesh, next, a, b)};
    if (cosine_of(sides) > cos(FS_FLAT_ANGLE))
        return true;
    const bool seems_smooth = looks_smooth(mesh, sides);
    if (mesh->cad_sites && is_deceptive(mesh, sides, seems_smooth) && fs_has_smooth_cad_faces(mesh))
        return !seems_smooth;
    return seems_smooth;
}

// Behind how many of the apexes the surface turns towards the air, by over a third of `turn`.
static int count_hollow_turns(const fs_mesh *mesh, const fs_edge_side sides[2], double turn)
{
    return (look_beyond(mesh, &sides[0], -turn, M_PI) == TURNS_AGAIN) +
           (look_beyond(mesh, &sides[1], -turn, M_PI) == TURNS_AGAIN);
}

// A curved element that reaches this far round has no true normals.
static bool is_overbent(const fs_mesh *mesh, const fs_edge_side *side)
{
    const int corners = fs_side_of(mesh, side->face)->corner_count;
    fs_vector3 normals[FS_MAX_FACE_CORNERS];
    for (int a = 0; a < corners; a++)
        normals[a] = fs_unit(fs_face_normal_at_node(mesh, side->face, a));
    for (int a = 0; a < corners; a++)
        if (fs_dot(normals[a], normals[(a + 1) % corners]) < cos(WIDEST_DOUBTFUL_ANGLE))
            return true;
    return false;
}

static bool looks_like_facets(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    if (flatness_beyond(mesh, &sides[0]) != NOT_FLAT ||
        flatness_beyond(mesh, &sides[1]) != NOT_FLAT)
        return false;
    // In a hole, the surface turns towards the air again behind a facet. So it does beside a ridge
    // across the hole; but where the file tells the faces apart, a ridge is the hole's rim.
    if (lean(&sides[0], sides[1].normal) < 0)
        return !mesh->cad_sites && count_hollow_turns(mesh, sides, RIDGE_TURN) == 2;
    const bool is_shallow = cosine_of(sides) > cos(WIDEST_DOUBTFUL_ANGLE);
    return count_hollow_turns(mesh, sides, FS_SHARP_ANGLE) >= (is_shallow ? 1 : 2);
}

// Gmsh may split a bore of an STL file along a zigzag; then both parts are crumpled.
static bool is_plain_rim(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    const fs_index a = sides->ends[0], b = sides->ends[1];
    return mesh->cad_sites && !fs_is_inside_cad_face(mesh, a, b) &&
           fs_is_on_bent_curve(mesh, a, b) && fs_count_crumpled(mesh, sides) < 2;
}

// As remains of a bore's facets when a mesh is refined without its geometry.
static bool is_fold_in_cad_face(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    return mesh->cad_sites && fs_is_inside_cad_face(mesh, sides->ends[0], sides->ends[1]) &&
           lean(&sides[0], sides[1].normal) > 0 && cosine_of(sides) > cos(WIDEST_DOUBTFUL_ANGLE);
}

static bool follows_curves(const fs_mesh *mesh)
{
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (fs_has_curved_edges(mesh, element))
            return true;
    return false;
}

bool fs_may_be_facets(const fs_mesh *mesh, fs_face face, fs_face next, fs_index a, fs_index b)
{
    const fs_edge_side sides[2] = {fs_edge_side_at(mesh, face, a, b),
                                   fs_edge_side_at(mesh, next, a, b)};
    if (is_curved(mesh, sides))
        return !mesh->cad_sites && (is_overbent(mesh, &sides[0]) || is_overbent(mesh, &sides[1])) &&
               looks_like_facets(mesh, sides);
    const bool is_doubtful = are_facets(mesh, sides, WIDEST_DOUBTFUL_ANGLE) ||
                             is_fold_in_cad_face(mesh, sides) ||
                             (looks_like_facets(mesh, sides) && !is_plain_rim(mesh, sides));
    // In a mesh that follows curves, what is straight is meant to be.
    return is_doubtful && !follows_curves(mesh);
}
