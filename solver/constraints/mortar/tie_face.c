#include "solver/constraints/mortar/tie_face.h"

#include "mesh/measure.h"
#include "mesh/refine/ancestry.h"
#include "mesh/refine/inheritance.h"
#include "mesh/topology.h"
#include "solver/constraints/face_geometry.h"

// A chord over 45 degrees of a circle lies a tenth of its length inside. The limit by depth keeps
// the far side of a thin sheet out of reach.
static const double REACH_PER_EDGE = 0.1, REACH_PER_DEPTH = 0.4;

// The share of an edge that only rounding gives.
static const double NO_BULGE = 1e-6;

fs_vector3 fs_bulge_after(const fs_mesh *mesh, const fs_tie_face *face, int corner)
{
    return fs_edge_bulge(mesh, face->nodes[corner],
                         face->nodes[fs_next_corner(face->corner_count, corner)],
                         face->nodes[face->corner_count + corner]);
}

// Refinement must not loosen a tie, so a face reaches as far as the one that it was cut from.
static void measure_reach(const fs_mesh *mesh, fs_face face, fs_tie_face *made)
{
    if (mesh->first) {
        face = fs_first_face_of(mesh, face);
        mesh = mesh->first->mesh;
    }
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    double longest = 0;
    for (int a = 0; a < count; a++)
        longest =
            fmax(longest, fs_length(fs_subtract(mesh->positions[corners[fs_next_corner(count, a)]],
                                                mesh->positions[corners[a]])));
    made->width = sqrt(2 * fs_length(fs_corner_area(mesh, face)));
    made->reach = fmin(REACH_PER_EDGE * longest, REACH_PER_DEPTH * fs_depth_behind(mesh, face));
}

fs_tie_face fs_tie_face_of(const fs_mesh *mesh, fs_face face, fs_index part, double within)
{
    fs_tie_face made = {face, part, fs_side_of(mesh, face)->corner_count};
    made.node_count = fs_face_nodes(mesh, face, made.nodes);
    const fs_vector3 area = fs_corner_area(mesh, face);
    made.area = fs_length(area);
    made.normal = fs_scale(1 / made.area, area);

    const bool may_bulge = mesh->curved[face.element] && made.node_count > made.corner_count;
    for (int a = 0; a < made.corner_count; a++) {
        const fs_vector3 edge =
            fs_subtract(mesh->positions[made.nodes[fs_next_corner(made.corner_count, a)]],
                        mesh->positions[made.nodes[a]]);
        const double length = fs_length(edge);
        made.curved |= may_bulge && fs_length(fs_bulge_after(mesh, &made, a)) > NO_BULGE * length;
        made.warped |= fabs(fs_dot(edge, made.normal)) > NO_BULGE * length;
    }
    made.is_divided = made.curved;
    measure_reach(mesh, face, &made);
    made.reach = within > 0 ? within : made.reach;
    return made;
}
