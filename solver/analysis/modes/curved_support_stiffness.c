// A node that slides by u along the tangent leaves the surface by u'H u / 2, with the curvature H.
// To stay on the surface it must undo that against the force f with which it presses along the
// normal, so it has the stiffness f H. In a rotation that the surface allows, this cancels the
// stiffness of the stress that the reactions cause.
#include "solver/analysis/modes/curved_support_stiffness.h"

#include "solver/constraints/curved_supports.h"
#include "solver/constraints/springs.h"

// The stiffness that a foundation has in all directions alike does not depend on its normal.
static double force_on_foundation(const fs_spring *bed, int a, const fs_vector3 displacements[])
{
    double sinking = 0;
    for (int b = 0; b < bed->node_count; b++)
        sinking += bed->overlaps[a][b] *
                   (bed->offsets[b] + fs_dot(bed->normals[b], displacements[bed->nodes[b]]));
    return bed->normal * sinking;
}

fs_status fs_add_curved_support_stiffness(fs_node_stiffness *stiffness, const fs_step *step,
                                          const fs_state *solved, const fs_vector3 on_supports[],
                                          double factor, fs_error *error)
{
    for (fs_index i = 0; i < step->curved_support_count; i++) {
        const fs_curved_support *curved_support = &step->curved_supports[i];
        const double force =
            curved_support->spring == FS_RIGID_SUPPORT
                ? fs_dot(curved_support->dual_normal, on_supports[curved_support->node])
                : force_on_foundation(&step->spring_elements[curved_support->spring],
                                      curved_support->place, solved->displacements);
        FS_TRY(fs_add_node_block(stiffness, curved_support->node, factor * force,
                                 curved_support->curvature.rows, error));
    }
    return FS_OK;
}
