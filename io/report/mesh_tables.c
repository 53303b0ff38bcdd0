#include "io/report/mesh_tables.h"

#include <stdio.h>
#include <string.h>

fs_label fs_face_at_label(const fs_smooth_face *face)
{
    fs_label label = {"covered by another body"};
    if (face->has_point)
        snprintf(label.text, sizeof label.text, "face_at = (%.15g, %.15g, %.15g);", face->point.x,
                 face->point.y, face->point.z);
    return label;
}

fs_label fs_face_shape_label(const fs_smooth_face *face)
{
    fs_label label;
    snprintf(label.text, sizeof label.text, "%s", face->is_flat ? "flat, oblique" : "curved");
    for (int axis = 0; face->is_flat && axis < 3; axis++) {
        const double component = fs_component(face->normal, axis);
        if (fabs(component) > 1 - 1e-8)
            snprintf(label.text, sizeof label.text, "flat, facing %c%c", component > 0 ? '+' : '-',
                     'x' + axis);
    }
    return label;
}

static const char *size_name(int dimension)
{
    return dimension == 3 ? "volume" : "area";
}

// What is only rounding beside the extent's size shows as 0.
static fs_label corner_label(const fs_extent *extent, fs_vector3 corner)
{
    const double noise = 1e-9 * fs_length(fs_subtract(extent->upper, extent->lower));
    return fs_position_label((fs_vector3){fabs(corner.x) < noise ? 0 : corner.x,
                                          fabs(corner.y) < noise ? 0 : corner.y,
                                          fabs(corner.z) < noise ? 0 : corner.z});
}

fs_text fs_extent_text(int dimension, const fs_extent *extent)
{
    fs_text words;
    snprintf(words.text, sizeof words.text, "%s %g, from %s to %s", size_name(dimension),
             extent->size, corner_label(extent, extent->lower).text,
             corner_label(extent, extent->upper).text);
    return words;
}

// Where types of one shape and order differ.
static const char *formulation_of(fs_type_id type)
{
    static const char *const NAMES[FS_SOLID_TYPE_COUNT] = {
        [FS_HEX8_INCOMPATIBLE] = "incompatible modes",
        [FS_HEX8_REDUCED] = "reduced integration",
        [FS_HEX20_REDUCED] = "reduced integration",
        [FS_WEDGE6_REDUCED] = "reduced integration"};
    return NAMES[type];
}

static void put_element_types(fs_row *row, const fs_mesh *mesh)
{
    fs_table *types =
        fs_put_table(row, FS_CELL_LIST,
                     FS_COLUMN("element_types", "Element types", .heading = "Element types\t",
                               .wording = "{_count} of {nodes} nodes[, with {formulation}]"));
    for (const fs_element_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++) {
        fs_row *item = fs_add_row(types, NULL);
        fs_put_text(item, FS_COLUMN("shape", "Shape"), block->type->name);
        fs_put_number(item, FS_COLUMN("nodes", "Nodes of each", FS_AS_COUNT),
                      block->type->node_count);
        fs_put_text(item, FS_COLUMN("formulation", "Formulation"), formulation_of(block->type->id));
        fs_put_number(item, FS_COLUMN("elements", "Elements", FS_AS_COUNT), block->count);
        fs_label count = fs_count_label(block->count, "");
        char *noun = strchr(count.text, ' ') + 1;
        snprintf(noun, sizeof count.text - (size_t)(noun - count.text), "%s",
                 block->count == 1 ? block->type->name : block->type->plural);
        fs_put_text(item, FS_COLUMN("_count"), count.text);
    }
}

void fs_tabulate_mesh(fs_row *row, const fs_mesh *mesh, double volume)
{
    bool is_uniform = true;
    for (int b = 0; b < mesh->block_count; b++)
        is_uniform &= mesh->blocks[b].type->node_count == mesh->nodes_per_element;
    fs_put_text(row, FS_COLUMN("mesh", "Mesh", .wording = "Mesh\t{} ({mesh_format})"), mesh->path);
    fs_put_text(row, FS_COLUMN("mesh_format"), mesh->format);
    fs_put_number(row,
                  FS_COLUMN("elements", "Elements", FS_AS_COUNT,
                            "{:=element}[{_is_uniform} of {nodes_per_element} nodes], {nodes:=node}"
                            "[, {dofs:=unknown}]"),
                  mesh->element_count);
    fs_put_number(row, FS_COLUMN("nodes", "Nodes", FS_AS_COUNT), mesh->node_count);
    fs_put_number(row, FS_COLUMN("nodes_per_element"), mesh->nodes_per_element);
    fs_put_flag(row, "_is_uniform", is_uniform);
    put_element_types(row, mesh);
    fs_put_vector(row,
                  FS_COLUMN("_size", NULL, FS_AS_LENGTH,
                            "Size\t{#0:1} x {#1:1} x {#2}, volume {volume}[, mass {mass}]"),
                  fs_subtract(mesh->upper, mesh->lower));
    fs_put_bounds(row, mesh->lower, mesh->upper);
    fs_put_number(row, FS_COLUMN("volume", "Volume", FS_AS_VOLUME), volume);
}

void fs_tabulate_quality(fs_row *row, const fs_mesh *mesh, const fs_quality *quality)
{
    fs_put_number(row, FS_COLUMN("quality.worst_shape", "Worst shape (1 is regular)"),
                  quality->worst_shape);
    fs_put_id(row, FS_COLUMN("quality.worst_element"), mesh->element_ids[quality->worst_element]);
    fs_put_number(row, FS_COLUMN("quality.mean_shape"), quality->mean_shape);
    fs_put_number(row, FS_COLUMN("quality.poor_elements"), quality->poor_count);
    fs_put_number(row, FS_COLUMN("quality.curved_elements"), quality->curved_count);
    fs_put_number(row, FS_COLUMN("quality.invalid_elements"), quality->invalid_count);
    fs_put_number(row, FS_COLUMN("quality.shortest_edge", NULL, FS_AS_LENGTH),
                  quality->shortest_edge);
    fs_put_number(row, FS_COLUMN("quality.longest_edge", NULL, FS_AS_LENGTH),
                  quality->longest_edge);
    fs_put_numbers(row, FS_COLUMN("_bounds", NULL, FS_AS_BOUNDS, "Bounds\tfrom {}"), 6,
                   (const double[]){mesh->lower.x, mesh->lower.y, mesh->lower.z, mesh->upper.x,
                                    mesh->upper.y, mesh->upper.z});
    fs_put_text(
        row,
        FS_COLUMN(
            "_worst",
            .wording =
                "Edge length\t{quality.shortest_edge:1} to {quality.longest_edge}; "
                "{quality.curved_elements:=curved element}\n"
                "Element shape\tmean {quality.mean_shape:.2f}, where 1 is regular and 0 is flat; "
                "{quality.poor_elements:=poor one}, {quality.invalid_elements:=invalid one}\n"
                "worst {quality.worst_shape:.2g}: {}"),
        fs_element_label(mesh, quality->worst_element).text);
}

static void put_extent(fs_row *row, int dimension, const fs_extent *extent)
{
    fs_put_number(row, FS_COLUMN(size_name(dimension)), extent->size);
    fs_put_bounds(row, extent->lower, extent->upper);
    fs_put_text(row, FS_COLUMN("_extent"), fs_extent_text(dimension, extent).text);
}

void fs_tabulate_groups(fs_row *row, const fs_mesh *mesh, const fs_features *features)
{
    if (mesh->group_count == 0)
        fs_put_wording(row, "Groups\tnone: select by place");
    fs_table *groups = fs_put_table(row, FS_CELL_LIST,
                                    FS_COLUMN("groups", .heading = "Groups\t",
                                              .wording = "\"{name}\": {_members}[, {_extent}]"));
    for (int i = 0; i < mesh->group_count; i++) {
        const fs_group *group = &mesh->groups[i];
        fs_row *item = fs_add_row(groups, NULL);
        fs_put_text(item, FS_COLUMN("name"), group->name);
        fs_put_number(item, FS_COLUMN("dimension"), group->dimension);
        fs_put_number(item, FS_COLUMN("count"), group->count);
        fs_put_text(item, FS_COLUMN("_members"),
                    fs_count_label(group->count, FS_GROUP_MEMBERS[group->dimension]).text);
        if (features->groups && features->groups[i].size > 0)
            put_extent(item, group->dimension, &features->groups[i]);
    }
}

void fs_tabulate_material_numbers(fs_row *row, int count, const fs_material_count numbers[])
{
    fs_table *table = fs_put_table(row, FS_CELL_LIST,
                                   FS_COLUMN("material_numbers", .heading = "Material numbers\t",
                                             .wording = "{number}: {elements:=element}"));
    for (int i = 0; i < count; i++) {
        fs_row *item = fs_add_row(table, NULL);
        fs_put_id(item, FS_COLUMN("number"), numbers[i].number);
        fs_put_number(item, FS_COLUMN("elements"), numbers[i].element_count);
    }
}

void fs_tabulate_faces(fs_row *row, const fs_features *features)
{
    if (features->face_count == 0)
        return;
    fs_put_number(row,
                  FS_COLUMN("face_count",
                            .wording = "Faces\t{:=face}[, of which the largest {_listed} follow]"),
                  features->face_count);
    if (features->listed_count < features->face_count)
        fs_put_number(row, FS_COLUMN("_listed"), features->listed_count);
    fs_table *faces =
        fs_put_table(row, FS_CELL_LIST,
                     FS_COLUMN("faces", .wording = "\r    {_face_at:-38} {_shape}, {_extent}"));
    for (const fs_smooth_face *face = features->faces;
         face < features->faces + features->listed_count; face++) {
        fs_row *item = fs_add_row(faces, NULL);
        put_extent(item, 2, &face->extent);
        if (face->has_point)
            fs_put_vector(item, FS_COLUMN("face_at"), face->point);
        if (face->is_flat)
            fs_put_vector(item, FS_COLUMN("normal"), face->normal);
        fs_put_text(item, FS_COLUMN("_face_at"), fs_face_at_label(face).text);
        fs_put_text(item, FS_COLUMN("_shape"), fs_face_shape_label(face).text);
    }
}
