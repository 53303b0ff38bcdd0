// A node that slides by u along the tangent leaves the seat by u'H u / 2, with the curvature H. To
// stay on the seat it must undo that against the force f with which it presses along the normal, so
// it has the stiffness f H. In a rotation that the seat allows, this cancels the stiffness of the
// stress that the reactions cause.
#include "solver/analysis/modes/seat_stiffness.h"

#include "solver/constraints/seats.h"
#include "solver/constraints/springs.h"

// The stiffness that a foundation has in all directions alike does not depend on its normal.
static double force_on_foundation(const fs_spring *bed, int a, const fs_vector3 displacements[])
{
    double sinking = 0;
    for (int b = 0; b < bed->node_count; b++)
        sinking += bed->overlaps[a][b] * fs_dot(bed->normals[b], displacements[bed->nodes[b]]);
    return bed->normal * sinking;
}

fs_status fs_add_seat_stiffness(fs_node_stiffness *stiffness, const fs_model *model,
                                const fs_equilibrium *solved, const fs_vector3 on_supports[],
                                double factor, fs_error *error)
{
    for (fs_index i = 0; i < model->seat_count; i++) {
        const fs_seat *seat = &model->seats[i];
        const double force = seat->spring == FS_RIGID_SEAT
                                 ? fs_dot(seat->dual_normal, on_supports[seat->node])
                                 : force_on_foundation(&model->spring_elements[seat->spring],
                                                       seat->place, solved->displacements);
        FS_TRY(
            fs_add_node_block(stiffness, seat->node, factor * force, seat->curvature.rows, error));
    }
    return FS_OK;
}
