#include "solver/model/find_requests.h"

#include "mesh/label.h"

// A chord across 60 degrees of a curved surface lies 0.13 of its length below it. The second
// bound, a share of the part's diagonal, keeps a very coarse mesh from reaching far.
static const double REACH_IN_EDGES = 0.15, REACH_IN_DIAGONALS = 0.03;

static double diagonal_of(const fs_mesh *mesh)
{
    return fs_length(fs_subtract(mesh->upper, mesh->lower));
}

double fs_longest_edge(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double longest = 0;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    for (int edge = 0; edge < type->edge_count; edge++) {
        const int *ends = type->edges[edge];
        longest = fmax(longest, fs_length(fs_subtract(mesh->positions[nodes[ends[0]]],
                                                      mesh->positions[nodes[ends[1]]])));
    }
    return longest;
}

double fs_snap_reach(const fs_mesh *mesh, fs_index element)
{
    return fmin(REACH_IN_EDGES * fs_longest_edge(mesh, element),
                REACH_IN_DIAGONALS * diagonal_of(mesh));
}

fs_status fs_snap_to_mesh(const fs_mesh *mesh, fs_vector3 position, const char *role,
                          const char *name, fs_location where, fs_mesh_point *found,
                          fs_warnings *warnings, fs_error *error)
{
    *found = fs_mesh_locate(mesh, position);
    if (found->distance <= fs_default_tolerance(mesh))
        return FS_OK;
    if (found->distance > fs_snap_reach(mesh, found->element))
        return FS_REJECT(error, where,
                         "%s \"%s\" at %s is %.3g outside the part\n"
                         "Move it into the part, which reaches from %s to %s.",
                         role, name, fs_position_label(position).text, found->distance,
                         fs_position_label(mesh->lower).text, fs_position_label(mesh->upper).text);
    fs_warn(warnings, where,
            "%s \"%s\" is %.3g outside the mesh and snaps to the nearest point of its surface",
            role, name, found->distance);
    return FS_OK;
}

fs_status fs_place_requests(const fs_request_entries *entries, fs_model *model,
                            fs_warnings *warnings, fs_error *error)
{
    fs_requests *requests = &model->requests;
    *requests = (fs_requests){.optional_fields = entries->optional_fields,
                              .cylinder = entries->cylinder,
                              .section_count = entries->section_count,
                              .path_count = entries->path_count,
                              .sections = FS_NEW(&model->pool, fs_section, entries->section_count),
                              .paths = FS_NEW(&model->pool, fs_path, entries->path_count)};
    FS_CHECK_MEMORY(&model->pool, error);
    for (int i = 0; i < entries->section_count; i++)
        FS_TRY(fs_place_section(&model->pool, model->mesh, &entries->sections[i],
                                &requests->sections[i], warnings, error));
    for (int i = 0; i < entries->path_count; i++)
        FS_TRY(fs_place_path(model, &entries->paths[i], &requests->paths[i], warnings, error));
    return FS_OK;
}
