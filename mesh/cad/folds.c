#include "mesh/cad/folds.h"

#include "mesh/incidence.h"
#include "mesh/topology.h"
#include "mesh/untangle.h"

static void mark_face(const fs_mesh *mesh, const fs_lists *stars, const fs_index corners[3],
                      bool is_on_surface[])
{
    for (fs_index k = stars->start[*corners]; k < stars->start[*corners + 1]; k++) {
        int places[3];
        for (int a = 0; a < 3; a++)
            places[a] = fs_corner_position(mesh, stars->items[k], corners[a]);
        if (places[1] < 0 || places[2] < 0)
            continue;
        fs_index nodes[FS_MAX_FACE_NODES];
        const fs_face face = {stars->items[k], 6 - places[0] - places[1] - places[2]};
        for (int a = fs_face_nodes(mesh, face, nodes); a-- > 0;)
            is_on_surface[nodes[a]] = true;
        return;
    }
}

fs_status fs_unfold_elements(fs_mesh *mesh, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_on_surface = FS_NEW(&scratch, bool, mesh->node_count);
    fs_vector3 *straight = FS_NEW(&scratch, fs_vector3, mesh->node_count);
    fs_lists stars;
    FS_TRY(fs_lists_transpose(&scratch,
                              &(fs_lists){mesh->element_count, .items = mesh->element_nodes,
                                          .length = mesh->nodes_per_element},
                              mesh->node_count, &stars, NULL, error));
    FS_CHECK_MEMORY(&scratch, error);
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        for (size_t k = 0; group->dimension == 2 && k < (size_t)group->count; k++)
            mark_face(mesh, &stars, group->members + 3 * k, is_on_surface);
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        straight[node] = mesh->positions[node];
        if (stars.start[node] == stars.start[node + 1])
            continue;
        const fs_index *nodes = fs_element_nodes(mesh, stars.items[stars.start[node]]);
        const int edge = fs_place_in_element(mesh, nodes, node) - 4;
        if (edge >= 0)
            straight[node] =
                fs_scale(0.5, fs_add(mesh->positions[nodes[fs_type(FS_TET10)->edges[edge][0]]],
                                     mesh->positions[nodes[fs_type(FS_TET10)->edges[edge][1]]]));
    }
    return fs_untangle(mesh, is_on_surface, straight, error);
}
