#include "mesh/select/cad_edge.h"

#include "mesh/topology.h"

// As a share of the radius, how far a corner may lie off a cylinder.
static const double ROUNDNESS = 1e-3;
enum { MOST_WALKED_FACES = 16 };

static bool is_level(const fs_mesh *mesh, fs_index corner, double angle)
{
    fs_face face;
    return !fs_next_outer_face_at(mesh, corner, &(fs_index){0}, &face) ||
           fs_stays_within(mesh, corner, fs_middle_normal(mesh, face), angle);
}

// Of a corner inside a face: whether an edge leads from it straight into another face, or from a
// sharp bend to a place where the same face is flat.
static bool shows_crease(const fs_mesh *mesh, fs_index corner)
{
    const int32_t *sites = mesh->cad_sites;
    const bool is_bent = !is_level(mesh, corner, FS_SHARP_ANGLE);
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, corner, &cursor, &face);) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        for (int a = fs_face_corners(mesh, face, nodes); a-- > 0;)
            if (sites[nodes[a]] < 0 && (sites[nodes[a]] != sites[corner] ||
                                        (is_bent && is_level(mesh, nodes[a], FS_FLAT_ANGLE))))
                return true;
    }
    return false;
}

// Few meshes raise the question, so it is answered on demand, and once.
bool fs_has_smooth_cad_faces(const fs_mesh *mesh)
{
    if (mesh->is_of_cad_file)
        return true;
    bool is_smooth;
#pragma omp critical(cad_verdict)
    {
        fs_cad_verdict *verdict = mesh->cad_verdict;
        for (fs_index corner = 0; !verdict->is_known && corner < mesh->corner_count; corner++)
            if (mesh->cad_sites[corner] < 0 && shows_crease(mesh, corner))
                verdict->is_known = verdict->has_creases = true;
        verdict->is_known = true;
        is_smooth = !verdict->has_creases;
    }
    return is_smooth;
}

// An edge of the geometry has both ends on one curve, or an end at a point.
bool fs_is_inside_cad_face(const fs_mesh *mesh, fs_index a, fs_index b)
{
    const int32_t *sites = mesh->cad_sites;
    return FS_MIN(sites[a], sites[b]) < 0 ||
           (sites[a] != 0 && sites[b] != 0 && sites[a] != sites[b]);
}

static fs_index corner_after(const fs_mesh *mesh, fs_face face, fs_index corner)
{
    fs_index corners[FS_MAX_FACE_CORNERS] = {0};
    const int count = fs_face_corners(mesh, face, corners);
    for (int a = 1; a < count; a++)
        if (corners[a - 1] == corner)
            return corners[a];
    return corners[0];
}

// A curve's corners are evenly spaced: of the edges at one, the two that go on most alike are its.
static bool leads_along_curve(const fs_mesh *mesh, fs_index corner, fs_index to)
{
    enum { MOST_CANDIDATES = 16 };
    fs_index ends[MOST_CANDIDATES];
    int count = 0;
    fs_face face;
    for (fs_index cursor = 0;
         count < MOST_CANDIDATES && fs_next_outer_face_at(mesh, corner, &cursor, &face);) {
        ends[count] = corner_after(mesh, face, corner);
        count += !fs_is_inside_cad_face(mesh, corner, ends[count]);
    }
    double least = INFINITY;
    bool leads = true;
    for (int i = 0; count > 2 && i < count; i++)
        for (int j = 0; j < i; j++) {
            const fs_vector3 in = fs_subtract(mesh->positions[corner], mesh->positions[ends[i]]),
                             out = fs_subtract(mesh->positions[ends[j]], mesh->positions[corner]);
            const double change =
                fs_length(fs_subtract(out, in)) / (fs_length(in) + fs_length(out));
            leads = change < least ? ends[i] == to || ends[j] == to : leads;
            least = fmin(least, change);
        }
    return leads;
}

bool fs_is_on_cad_curve(const fs_mesh *mesh, fs_index a, fs_index b)
{
    return !fs_is_inside_cad_face(mesh, a, b) &&
           (mesh->cad_sites[a] == 0 || leads_along_curve(mesh, a, b)) &&
           (mesh->cad_sites[b] == 0 || leads_along_curve(mesh, b, a));
}

static bool is_listed(const fs_face faces[], int count, fs_face face)
{
    for (int k = 0; k < count; k++)
        if (faces[k].element == face.element && faces[k].side == face.side)
            return true;
    return false;
}

// The facets of one CAD face nearest to one side of an edge.
typedef struct {
    int count;
    fs_face faces[MOST_WALKED_FACES];
    bool is_crumpled; // some meet at a wider angle than regular facets do
} surroundings;

static surroundings surroundings_of(const fs_mesh *mesh, const fs_edge_side *side)
{
    surroundings near = {1, {side->face}};
    for (int k = 0; k < near.count; k++) {
        const fs_vector3 normal = fs_middle_normal(mesh, near.faces[k]);
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, near.faces[k], nodes);
        for (int edge = 0; edge < corners; edge++) {
            const fs_index a = nodes[edge], b = nodes[(edge + 1) % corners];
            const fs_face next = fs_outer_face_across(mesh, near.faces[k], a, b);
            const double cosine = fs_dot(fs_middle_normal(mesh, next), normal);
            if (!fs_is_inside_cad_face(mesh, a, b) && cosine <= cos(FS_FLAT_ANGLE))
                continue;
            near.is_crumpled |= cosine < cos(FS_WIDEST_FACET_ANGLE);
            if (near.count < MOST_WALKED_FACES && !is_listed(near.faces, near.count, next))
                near.faces[near.count++] = next;
        }
    }
    return near;
}

// Whether the side's CAD face lies on the cylinder along the edge that has this centre, and not
// only in the side's plane, as the side of a polygon does.
static bool follows_cylinder(const fs_mesh *mesh, const fs_edge_side *side, fs_vector3 centre)
{
    const double radius = fs_length(centre), slack = ROUNDNESS * radius;
    const surroundings near = surroundings_of(mesh, side);
    bool bends = false;
    for (int k = 0; k < near.count; k++) {
        fs_index nodes[FS_MAX_FACE_CORNERS];
        const int corners = fs_face_corners(mesh, near.faces[k], nodes);
        for (int a = 0; a < corners; a++) {
            const fs_vector3 at = fs_offset_from_edge(mesh, side->ends, nodes[a]);
            if (!(fabs(fs_length(fs_subtract(at, centre)) - radius) <= slack))
                return false;
            bends |= fs_length(fs_cross(at, side->away)) > 10 * slack;
        }
    }
    return bends;
}

fs_vector3 fs_circle_centre(fs_vector3 u, fs_vector3 v)
{
    const fs_vector3 axis = fs_cross(u, v),
                     sum = fs_add_scaled(fs_scale(fs_dot(u, u), v), -fs_dot(v, v), u);
    return fs_scale(0.5 / fs_dot(axis, axis), fs_cross(sum, axis));
}

// CAD programs close a cylinder with a straight seam, or build it of halves or quarters. Seen along
// the seam, it is the circle through the seam and both apexes.
bool fs_is_seam(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    const fs_vector3 centre = fs_circle_centre(fs_scale(sides[0].width, sides[0].away),
                                               fs_scale(sides[1].width, sides[1].away));
    return follows_cylinder(mesh, &sides[0], centre) && follows_cylinder(mesh, &sides[1], centre);
}

static fs_vector3 direction(const fs_mesh *mesh, fs_index from, fs_index to)
{
    return fs_unit(fs_subtract(mesh->positions[to], mesh->positions[from]));
}

// An edge to a point of the geometry may also cut across a face; the straightest way is the curve.
bool fs_step_along_curve(const fs_mesh *mesh, fs_index ends[2], fs_face *beside)
{
    const fs_index from = ends[0], at = ends[1];
    double straightest = -INFINITY;
    fs_face face;
    for (fs_index cursor = 0;
         mesh->cad_sites[at] > 0 && fs_next_outer_face_at(mesh, at, &cursor, &face);) {
        const fs_index to = corner_after(mesh, face, at);
        const double cosine = fs_dot(direction(mesh, from, at), direction(mesh, at, to));
        if (to == from || fs_is_inside_cad_face(mesh, at, to) || !(cosine > straightest))
            continue;
        straightest = cosine;
        ends[0] = at;
        ends[1] = to;
        *beside = face;
    }
    return ends[0] == at;
}

bool fs_is_on_bent_curve(const fs_mesh *mesh, fs_index a, fs_index b)
{
    for (int end = 0; end < 2; end++) {
        const fs_index from = end ? a : b, at = end ? b : a;
        fs_index next[2] = {from, at};
        if (!fs_step_along_curve(mesh, next, &(fs_face){0}) ||
            fs_dot(direction(mesh, from, at), direction(mesh, at, next[1])) >= cos(FS_FLAT_ANGLE))
            continue;
        fs_index back[2] = {next[1], at};
        if (fs_step_along_curve(mesh, back, &(fs_face){0}) && back[1] == from)
            return true;
    }
    return false;
}

int fs_count_crumpled(const fs_mesh *mesh, const fs_edge_side sides[2])
{
    return surroundings_of(mesh, &sides[0]).is_crumpled +
           surroundings_of(mesh, &sides[1]).is_crumpled;
}
