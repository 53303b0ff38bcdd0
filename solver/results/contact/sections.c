#include "solver/results/contact/sections.h"

#include "solver/loads/section_loads.h"

#include <string.h>

static bool takes_both_sides(const fs_contact_state *state, const fs_section *section,
                             fs_index point)
{
    const fs_lists *rows = &state->weights.pattern;
    bool takes[2] = {false, false};
    for (fs_index k = rows->start[point]; k < rows->start[point + 1]; k++)
        for (int side = 0; side < 2; side++)
            takes[side] |= fs_contact_weight(state, side, k) != 0 &&
                           fs_section_takes_node(section, rows->items[k]);
    return takes[0] && takes[1];
}

// Contact within what is cut has no resultant. That with another body, or the ground, is a load on
// the faces.
static void add_to_section(const fs_step *step, const fs_section *section, fs_vector3 nodal[],
                           fs_resultant *sum)
{
    const fs_contact_state *state = fs_contact_state_of(step);
    const fs_lists *rows = &state->motion.pattern;
    memset(nodal, 0, (size_t)section->mesh->node_count * sizeof *nodal);
    for (fs_index i = 0; i < state->point_count; i++) {
        const fs_contact_point *point = &state->points[i];
        if (point->status == FS_OPEN || step->contacts->items[point->contact].face_count == 0)
            continue;
        const bool is_inner = takes_both_sides(state, section, i);
        for (fs_index k = rows->start[i]; k < rows->start[i + 1]; k++) {
            const fs_index node = rows->items[k];
            const fs_vector3 force = fs_contact_force_at(state, i, k);
            if (is_inner)
                fs_add_force_above(section->mesh, section, node, fs_scale(-1, force), sum);
            else
                nodal[node] = fs_add(nodal[node], force);
        }
    }
    fs_add_lacking_face_load(section->mesh, section, nodal, false, sum);
}

fs_status fs_add_contact_forces(const fs_step *step, const fs_section sections[],
                                fs_resultant sums[], fs_error *error)
{
    const fs_model *model = step->model;
    if (model->requests.section_count == 0 || !fs_contact_state_of(step))
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_vector3 *nodal = FS_NEW(&scratch, fs_vector3, model->mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < model->requests.section_count; i++)
        add_to_section(step, &sections[i], nodal, &sums[i]);
    return FS_OK;
}
