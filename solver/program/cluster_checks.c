#include "solver/program/cluster_checks.h"

#include "mesh/label.h"

#include <zlib.h>

fs_status fs_check_study_for_cluster(const fs_study_description *study, fs_error *error)
{
    for (int result = 0; result < fs_result_count(study); result++)
        if (fs_result_mode_count(study, result) > 0)
            return FS_REJECT(error, fs_result_location(study, result),
                             "--engine petsc finds no frequencies or buckling factors\n"
                             "Leave it out, or name the static load cases with --case.");
    return FS_OK;
}

fs_status fs_check_mesh_for_cluster(const fs_cluster *cluster, const fs_mesh *mesh, fs_error *error)
{
    if (mesh->element_count < cluster->rank.count)
        return FS_REJECT(error, (fs_location){mesh->path},
                         "%d ranks cannot share %s\nUse fewer ranks.", cluster->rank.count,
                         fs_count_label(mesh->element_count, "element").text);
    const uLong of_nodes =
        crc32_z(0, (const Bytef *)mesh->positions, mesh->node_count * sizeof *mesh->positions);
    const size_t element_size = mesh->nodes_per_element * sizeof *mesh->element_nodes;
    return cluster->agree(FS_OK,
                          (uint32_t)crc32_z(of_nodes, (const Bytef *)mesh->element_nodes,
                                            mesh->element_count * element_size),
                          error);
}
