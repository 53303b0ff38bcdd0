// Gmsh's format 4.1, as text. Groups belong to entities there, so the elements that are in the same
// groups form a volume. Each group of faces, edges or nodes is an entity of its own.
#include "base/printable.h"
#include "mesh/read/growing.h"
#include "mesh/write/export.h"
#include "mesh/write/text.h"

#include <inttypes.h>
#include <stdlib.h>

// The elements of `parent` that are in one more group. Volume 0 has those of no group.
typedef struct {
    fs_index parent, group;
    fs_index last_split; // the volume that was last split off it
} volume;

typedef struct {
    const fs_export *export;
    const fs_mesh *mesh;
    fs_pool *pool;
    fs_output *output;
    fs_error *error;
    FS_GROWING(fs_export_group) groups; // the export's, then one for each material number
    FS_GROWING(volume) volumes;
    fs_lists volume_elements;
} gmsh_file;

// The cells of one type in one entity.
typedef struct {
    const fs_mesh *mesh;
    fs_cell_block cells;
    size_t entity;
    int64_t first_id; // of faces, edges and nodes
} block;

static int compare_keys(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static bool has_volume_group(const fs_export *export, const char *name)
{
    for (int i = 0; i < export->group_count; i++)
        if (export->groups[i].dimension == 3 && strcmp(export->groups[i].name, name) == 0)
            return true;
    return false;
}

// The format has no material numbers. The reader takes them from groups named "material 2".
static fs_status add_material_groups(gmsh_file *file)
{
    const fs_index count = file->mesh->element_count;
    const int32_t *numbers = file->mesh->material_numbers;
    int64_t *keys = FS_NEW(file->pool, int64_t, count);
    fs_index *elements = FS_NEW(file->pool, fs_index, count);
    FS_CHECK_MEMORY(file->pool, file->error);
    for (fs_index element = 0; element < count; element++)
        keys[element] = numbers[element] * (INT64_C(1) << 32) + element;
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    for (fs_index i = 0; i < count; i++)
        elements[i] = (fs_index)(keys[i] & INT32_MAX);
    for (fs_index first = 0, end = 0; first < count; first = end) {
        const int32_t number = numbers[elements[first]];
        while (end < count && numbers[elements[end]] == number)
            end++;
        const char *name = fs_format(file->pool, "material %" PRId32, number);
        FS_CHECK_MEMORY(file->pool, file->error);
        if (number != 0 && !has_volume_group(file->export, name))
            FS_APPEND(file->pool, file->error, file->groups,
                      (fs_export_group){name, 3, end - first, .members = elements + first});
    }
    return FS_OK;
}

static fs_status find_volumes(gmsh_file *file)
{
    fs_lists of_elements = {file->mesh->element_count, .length = 1};
    fs_index *volume_of = of_elements.items = FS_NEW(file->pool, fs_index, of_elements.count);
    FS_CHECK_MEMORY(file->pool, file->error);
    FS_APPEND(file->pool, file->error, file->volumes, (volume){.group = -1});
    for (fs_index index = 0; (size_t)index < file->groups.count; index++) {
        const fs_export_group *group = &file->groups.items[index];
        for (fs_index i = 0; i < group->count && group->dimension == 3; i++) {
            const fs_index parent = volume_of[group->members[i]];
            if (file->volumes.items[file->volumes.items[parent].last_split].group != index) {
                file->volumes.items[parent].last_split = (fs_index)file->volumes.count;
                FS_APPEND(file->pool, file->error, file->volumes, (volume){parent, index});
            }
            volume_of[group->members[i]] = file->volumes.items[parent].last_split;
        }
    }
    return fs_lists_transpose(file->pool, &of_elements, (fs_index)file->volumes.count,
                              &file->volume_elements, NULL, file->error);
}

static fs_index volume_size(const gmsh_file *file, size_t index)
{
    return file->volume_elements.start[index + 1] - file->volume_elements.start[index];
}

// A group's tag is its place, from 1.
static fs_status write_names(const gmsh_file *file)
{
    FS_TRY(fs_write_text(file->output, file->error,
                         "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n%zu\n",
                         file->groups.count));
    for (size_t i = 0; i < file->groups.count; i++)
        FS_TRY(fs_write_text(file->output, file->error, "%d %zu \"%s\"\n",
                             file->groups.items[i].dimension, i + 1,
                             fs_printable(file->groups.items[i].name).text));
    return fs_write_text(file->output, file->error, "$EndPhysicalNames\n");
}

static fs_status write_volume(const gmsh_file *file, size_t index)
{
    const volume *volumes = file->volumes.items;
    int count = 0;
    for (size_t at = index; at > 0; at = volumes[at].parent)
        count++;
    FS_TRY(fs_write_text(file->output, file->error, "%zu 0 0 0 0 0 0 %d", index + 1, count));
    for (size_t at = index; at > 0; at = volumes[at].parent)
        FS_TRY(fs_write_text(file->output, file->error, " %d", volumes[at].group + 1));
    return fs_write_text(file->output, file->error, " 0\n");
}

// Gmsh finds the entities' bounds itself.
static fs_status write_entities(const gmsh_file *file)
{
    int counts[4] = {0};
    for (size_t i = 0; i < file->groups.count; i++)
        counts[file->groups.items[i].dimension]++;
    counts[3] = 0;
    for (size_t i = 0; i < file->volumes.count; i++)
        counts[3] += volume_size(file, i) > 0;
    FS_TRY(fs_write_text(file->output, file->error, "$Entities\n%d %d %d %d\n", counts[0],
                         counts[1], counts[2], counts[3]));
    for (int dimension = 0; dimension < 3; dimension++)
        for (size_t i = 0; i < file->groups.count; i++)
            if (file->groups.items[i].dimension == dimension)
                FS_TRY(fs_write_text(file->output, file->error, "%zu 0 0 0 %s1 %zu%s\n", i + 1,
                                     dimension > 0 ? "0 0 0 " : "", i + 1,
                                     dimension > 0 ? " 0" : ""));
    for (size_t i = 0; i < file->volumes.count; i++)
        if (volume_size(file, i) > 0)
            FS_TRY(write_volume(file, i));
    return fs_write_text(file->output, file->error, "$EndEntities\n");
}

// Consecutive nodes on one curve or face of the geometry, or on none.
typedef struct {
    const fs_mesh *mesh;
    fs_index first, end;
    int32_t site;
} node_run;

static node_run run_from(const fs_mesh *mesh, fs_index first)
{
    if (!mesh->cad_sites || first == mesh->node_count)
        return (node_run){mesh, first, mesh->node_count};
    node_run run = {mesh, first, first, mesh->cad_sites[first]};
    while (run.end < mesh->node_count && mesh->cad_sites[run.end] == run.site)
        run.end++;
    return run;
}

static char *put_node_id(const void *context, fs_index i, char *text)
{
    const node_run *run = context;
    return fs_put_integer(text, run->mesh->node_ids[run->first + i]);
}

static char *put_position(const void *context, fs_index i, char *text)
{
    const node_run *run = context;
    return fs_put_position(run->mesh, run->first + i, text);
}

static fs_status write_nodes(const gmsh_file *file)
{
    const fs_mesh *mesh = file->mesh;
    const fs_id_range ids = fs_find_id_range(mesh->node_ids, mesh->node_count);
    int32_t home = 0, run_count = 0;
    while (volume_size(file, home) == 0)
        home++;
    for (node_run run = run_from(mesh, 0); run.first < run.end; run = run_from(mesh, run.end))
        run_count++;
    FS_TRY(fs_write_text(file->output, file->error, "$Nodes\n%d %d %" PRId64 " %" PRId64 "\n",
                         run_count, mesh->node_count, ids.least, ids.largest));
    for (node_run run = run_from(mesh, 0); run.first < run.end; run = run_from(mesh, run.end)) {
        const fs_index count = run.end - run.first;
        FS_TRY(fs_write_text(file->output, file->error, "%d %d 0 %d\n",
                             run.site > 0   ? 1
                             : run.site < 0 ? 2
                                            : 3,
                             run.site ? abs(run.site) : home + 1, count));
        FS_TRY(fs_write_rows(file->output, count, 1, put_node_id, &run, file->error));
        FS_TRY(fs_write_rows(file->output, count, 3, put_position, &run, file->error));
    }
    return fs_write_text(file->output, file->error, "$EndNodes\n");
}

static char *put_member(const void *context, fs_index i, char *text)
{
    const block *rows = context;
    const fs_index row = rows->cells.rows[i];
    const int64_t id =
        rows->cells.table.dimension == 3 ? rows->mesh->element_ids[row] : rows->first_id + row;
    return fs_put_cell(rows->mesh, id, rows->cells.table, row, &FS_GMSH_ORDER, text);
}

typedef FS_GROWING(block) block_list;

static fs_status add_blocks(const gmsh_file *file, const fs_export_group *group, size_t entity,
                            int64_t first_id, block_list *blocks)
{
    fs_cell_blocks sorted;
    FS_TRY(fs_sort_members(file->pool, file->export, group, &sorted, file->error));
    for (int b = 0; b < sorted.count; b++)
        FS_APPEND(file->pool, file->error, *blocks,
                  (block){file->mesh, sorted.blocks[b], entity, first_id});
    return FS_OK;
}

static fs_status write_block(const gmsh_file *file, const block *rows)
{
    const fs_cell_block *cells = &rows->cells;
    const int dimension = cells->table.dimension;
    FS_TRY(fs_write_text(file->output, file->error, "%d %zu %d %d\n", dimension, rows->entity + 1,
                         FS_CELL_CODES[dimension][cells->node_count].gmsh, cells->count));
    return fs_write_rows(file->output, cells->count, 1 + cells->node_count, put_member, rows,
                         file->error);
}

static fs_status write_elements(const gmsh_file *file)
{
    const fs_mesh *mesh = file->mesh;
    const int64_t spare_id = file->export->first_spare_id;
    int64_t lower_count = 0;
    block_list blocks = {0};
    for (size_t i = 0; i < file->groups.count; i++) {
        const fs_export_group *group = &file->groups.items[i];
        if (group->dimension == 3)
            continue;
        FS_TRY(add_blocks(file, group, i, spare_id + lower_count, &blocks));
        lower_count += group->count;
    }
    const fs_lists *lists = &file->volume_elements;
    for (size_t i = 0; i < file->volumes.count; i++) {
        const fs_export_group elements = {.dimension = 3,
                                          .count = volume_size(file, i),
                                          .members = lists->items + lists->start[i]};
        FS_TRY(add_blocks(file, &elements, i, 0, &blocks));
    }
    FS_TRY(fs_write_text(file->output, file->error,
                         "$Elements\n%zu %" PRId64 " %" PRId64 " %" PRId64 "\n", blocks.count,
                         mesh->element_count + lower_count,
                         fs_find_id_range(mesh->element_ids, mesh->element_count).least,
                         spare_id + lower_count - 1));
    for (size_t b = 0; b < blocks.count; b++)
        FS_TRY(write_block(file, &blocks.items[b]));
    return fs_write_text(file->output, file->error, "$EndElements\n$Comments\n%s$EndComments\n",
                         file->export->mark);
}

fs_status fs_export_gmsh(const fs_export *export, fs_output *output, fs_warnings *warnings,
                         fs_error *error)
{
    (void)warnings;
    FS_SCRATCH(scratch);
    gmsh_file file = {export, &export->mesh, &scratch, output, error};
    for (int i = 0; i < export->group_count; i++)
        FS_APPEND(&scratch, error, file.groups, export->groups[i]);
    if (export->mesh.material_numbers)
        FS_TRY(add_material_groups(&file));
    FS_TRY(find_volumes(&file));
    FS_TRY(write_names(&file));
    FS_TRY(write_entities(&file));
    if (export->mesh.cad_sites)
        FS_TRY(fs_write_text(output, error, "$FesolveSites\n%d\n$EndFesolveSites\n",
                             export->mesh.is_of_cad_file));
    FS_TRY(write_nodes(&file));
    return write_elements(&file);
}
