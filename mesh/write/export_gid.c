// GiD's mesh files: named blocks for each group, and nameless ones for the elements of none.
// An element of several groups is written for each, under a new id from the second on.
#include "mesh/label.h"
#include "mesh/write/export.h"
#include "mesh/write/text.h"

#include <string.h>

typedef struct {
    const fs_mesh *mesh;
    fs_cell_block block; // being written
    bool has_nodes;
    bool *written; // for each element
    int64_t spare_id;
} gid_file;

static char *put_node(const void *context, fs_index node, char *text)
{
    const fs_mesh *mesh = context;
    return fs_put_position(mesh, node, fs_put_integer(text, mesh->node_ids[node]));
}

static char *put_member(const void *context, fs_index i, char *text)
{
    const gid_file *file = context;
    const fs_mesh *mesh = file->mesh;
    const fs_index row = file->block.rows[i];
    const bool is_element = file->block.table.dimension == 3;
    const int64_t id =
        is_element && !file->written[row] ? mesh->element_ids[row] : file->spare_id + i;
    text = fs_put_cell(mesh, id, file->block.table, row, &FS_GID_ORDER, text);
    return is_element && mesh->material_numbers ? fs_put_integer(text, mesh->material_numbers[row])
                                                : text;
}

static fs_status write_block(gid_file *file, const char *name, fs_cell_block block,
                             fs_output *output, fs_error *error)
{
    const int dimension = block.table.dimension;
    FS_TRY(fs_write_text(output, error,
                         "MESH \"%s\" dimension 3 ElemType %s Nnode %d\nCoordinates\n",
                         fs_gid_quotable(name).text, FS_CELL_CODES[dimension][block.node_count].gid,
                         block.node_count));
    if (!file->has_nodes)
        FS_TRY(fs_write_rows(output, file->mesh->node_count, 4, put_node, file->mesh, error));
    FS_TRY(fs_write_text(output, error, "End Coordinates\nElements\n"));
    file->block = block;
    FS_TRY(fs_write_rows(output, block.count, block.node_count + 2, put_member, file, error));
    file->has_nodes = true;
    file->spare_id += block.count;
    for (fs_index i = 0; i < block.count && dimension == 3; i++)
        file->written[block.rows[i]] = true;
    return fs_write_text(output, error, "End Elements\n");
}

static fs_status write_group(gid_file *file, const fs_export *export, const fs_export_group *group,
                             fs_output *output, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_cell_blocks sorted;
    FS_TRY(fs_sort_members(&scratch, export, group, &sorted, error));
    for (int b = 0; b < sorted.count; b++)
        FS_TRY(write_block(file, group->name, sorted.blocks[b], output, error));
    return FS_OK;
}

fs_status fs_export_gid(const fs_export *export, fs_output *output, fs_warnings *warnings,
                        fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = &export->mesh;
    gid_file file = {mesh, .written = FS_NEW(&scratch, bool, mesh->element_count),
                     .spare_id = export->first_spare_id};
    fs_export_group rest = {"", 3, .members = FS_NEW(&scratch, fs_index, mesh->element_count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_write_text(output, error, "# encoding utf-8\n"));
    for (int i = 0; i < export->group_count; i++) {
        const fs_export_group *group = &export->groups[i];
        if (strchr(group->name, '"'))
            fs_warn(warnings, fs_mesh_location(mesh),
                    "GiD's names cannot hold a quotation mark, so group %s becomes %s", group->name,
                    fs_gid_quotable(group->name).text);
        if (group->material == 0)
            FS_TRY(write_group(&file, export, group, output, error));
    }
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (mesh->material_numbers && mesh->material_numbers[element] < 0)
            return FS_REJECT(error, fs_mesh_location(mesh),
                             "GiD has no negative material numbers, such as %d\n"
                             "Convert the mesh to Gmsh's format or to VTU.",
                             mesh->material_numbers[element]);
        if (!file.written[element])
            rest.members[rest.count++] = element;
    }
    FS_TRY(write_group(&file, export, &rest, output, error));
    return fs_write_text(output, error, "# " FS_EXPORT_MARK);
}
