#include "solver/results/contact/openings.h"

#include "solver/constraints/contact/pairing.h"

// The least weight with which a point lies at a node of the master.
static const double NEAR = 0.1;

// For a point that finite sliding has left without a partner.
static double linear_gap(const fs_contact_state *rest, fs_index point,
                         const fs_vector3 displacements[])
{
    const fs_lists *rows = &rest->motion.pattern;
    double gap = rest->points[point].gap;
    for (fs_index k = rows->start[point]; k < rows->start[point + 1]; k++)
        gap +=
            fs_dot(fs_block_transpose_times(fs_block(&rest->motion, k), rest->points[point].normal),
                   displacements[rows->items[k]]);
    return gap;
}

double fs_add_opening(const fs_step *step, int contact, fs_index point, double openings[])
{
    const fs_contact_state *rest = &step->contacts->items[contact].at_rest->pairing.state,
                           *state = fs_contact_state_of(step);
    fs_contact_point then = rest->points[point];
    then.contact = contact;
    const fs_index now = fs_find_point(state, &then);
    if (then.gap > 0 || (now >= 0 && state->points[now].status != FS_OPEN))
        return 0;
    const double gap = now >= 0
                           ? state->points[now].gap
                           : linear_gap(rest, point, step->load_case.deformation->displacements);
    const fs_lists *rows = &rest->weights.pattern;
    for (fs_index k = rows->start[point]; k < rows->start[point + 1]; k++) {
        const fs_index node = rows->items[k];
        if (node < step->model->mesh->node_count &&
            (node == then.node || fs_contact_weight(rest, 1, k) > NEAR))
            openings[node] = fmax(openings[node], gap);
    }
    return fmax(gap, 0);
}
