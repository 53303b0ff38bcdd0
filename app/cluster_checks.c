#include "app/cluster_checks.h"

#include "base/platform.h"
#include "mesh/label.h"

#include <string.h>
#include <zlib.h>

static uLong add_text(uLong checksum, const char *text)
{
    return crc32_z(checksum, (const Bytef *)text, strlen(text) + 1);
}

static fs_status add_file(uLong *checksum, const char *path, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_file file;
    FS_TRY(fs_file_read(&scratch, path, (fs_location){0}, &file, error));
    *checksum = crc32_z(*checksum, (const Bytef *)file.bytes, file.size);
    return FS_OK;
}

static fs_status refuse_modes(const fs_study_description *study, fs_error *error)
{
    for (int result = 0; result < fs_result_count(study); result++)
        if (fs_result_mode_count(study, result) > 0)
            return FS_REJECT(error, fs_result_location(study, result),
                             "--engine petsc finds no frequencies or buckling factors\n"
                             "Leave it out, or name the static load cases with --case.");
    return FS_OK;
}

fs_status fs_check_case_for_cluster(const fs_cluster *cluster, const fs_case *input,
                                    fs_error *error)
{
    FS_TRY(refuse_modes(&input->study, error));
    uLong checksum = 0;
    FS_TRY(add_file(&checksum, input->path, error));
    for (int i = 1; i < input->file_count; i++)
        FS_TRY(add_file(&checksum, input->files[i], error));
    for (int i = 0; i < input->overrides.count; i++)
        checksum = add_text(add_text(checksum, input->overrides.items[i].path),
                            input->overrides.items[i].value);
    return cluster->agree(FS_OK, (uint32_t)checksum, error);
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
