// A mesh as `convert` writes it: in its file's order, with groups of whole faces and edges.
#pragma once

#include "base/platform.h"
#include "mesh/mesh.h"
#include "mesh/write/cell_blocks.h"

// A comment with these words ends the files for Gmsh and GiD, so that they can be known again.
#define FS_EXPORT_MARK "Written by fesolve convert.\n"
#define FS_FINAL_MESH_MARK "The final mesh of a fesolve job.\n"

typedef struct {
    const char *name;
    int dimension;
    fs_index count;
    int width;         // below dimension 3: the places for a member's nodes, padded with -1
    fs_index *members; // their nodes; in dimension 3, elements
    int32_t material;  // if not 0, the group is this material's elements under its number
} fs_export_group;

typedef struct {
    fs_mesh mesh;     // without types, groups or topology; its pool holds all the rest
    const char *mark; // one of those above
    int group_count;
    fs_export_group *groups;
    int64_t member_count;   // of all groups
    int64_t first_spare_id; // above those of the elements
} fs_export;

static inline fs_cell_table fs_table_of_elements(const fs_mesh *mesh)
{
    return (fs_cell_table){mesh->element_nodes, mesh->nodes_per_element, 3};
}

static inline fs_cell_table fs_table_of_members(const fs_export *export,
                                                const fs_export_group *group)
{
    return group->dimension == 3 ? fs_table_of_elements(&export->mesh)
                                 : (fs_cell_table){group->members, group->width, group->dimension};
}

// The rows of that table which the group has.
static inline fs_status fs_sort_members(fs_pool *pool, const fs_export *export,
                                        const fs_export_group *group, fs_cell_blocks *sorted,
                                        fs_error *error)
{
    return fs_sort_into_blocks(pool, fs_table_of_members(export, group),
                               group->dimension == 3 ? group->members : NULL, group->count, sorted,
                               error);
}

// Prepares a mesh that has just been read, which checks it and drops unused nodes. If ids lie
// outside `allowed`, all are counted from 1, with a warning.
fs_status fs_export_mesh(fs_mesh *mesh, fs_id_range allowed, fs_export *export,
                         fs_warnings *warnings, fs_error *error);

// The mesh that a job has solved, for Gmsh's format. Its nodes are in the order of their
// `cad_sites`, which the export keeps, since they tell apart faces that meet without an edge.
fs_status fs_export_final_mesh(const fs_mesh *prepared, fs_export *export, fs_warnings *warnings,
                               fs_error *error);

// A failed write shows when the output is closed.
typedef fs_status fs_export_writer(const fs_export *export, fs_output *output,
                                   fs_warnings *warnings, fs_error *error);
fs_export_writer fs_export_gmsh, fs_export_gid, fs_export_vtu;

// For the formats in text. Each puts its numbers at `text`, and returns the end.
char *fs_put_position(const fs_mesh *mesh, fs_index node, char *text);
char *fs_put_cell(const fs_mesh *mesh, int64_t id, fs_cell_table table, fs_index row,
                  const fs_node_order *order, char *text);
