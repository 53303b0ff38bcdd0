// *PRE-TENSION SECTION. The bolt is the layer of elements around the surface.
#include "io/inp/reader.h"

static fs_vector3 mean_position(const fs_inp_assembly *mesh, const fs_index nodes[], int count)
{
    fs_vector3 mean = {0};
    for (int a = 0; a < count; a++)
        mean = fs_add_scaled(mean, 1.0 / count, mesh->positions[nodes[a]]);
    return mean;
}

static fs_vector3 centre_of(const fs_inp_assembly *mesh, fs_index element)
{
    return mean_position(mesh, fs_inp_element_nodes(mesh, element),
                         fs_inp_solid_type(mesh, element)->corner_count);
}

// Marks the surface's corners, and finds its centre and its mean normal.
static void survey(const fs_inp_assembly *mesh, const fs_inp_set *surface, bool on_surface[],
                   fs_bolt_entry *bolt)
{
    const fs_vector3 *x = mesh->positions;
    for (size_t i = 0; i < surface->members.count; i++) {
        const fs_index face = surface->members.items[i];
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_inp_face_nodes(mesh, face, nodes)->corner_count;
        const fs_vector3 first = x[nodes[0]],
                         area = fs_cross(fs_subtract(x[nodes[2]], first),
                                         fs_subtract(x[nodes[count - 1]], x[nodes[1]]));
        const fs_vector3 outwards = fs_subtract(mean_position(mesh, nodes, count),
                                                centre_of(mesh, fs_face_with_key(face).element));
        bolt->axis = fs_add_scaled(bolt->axis, copysign(1, fs_dot(area, outwards)), area);
        bolt->point = fs_add_scaled(bolt->point, 1.0 / (double)surface->members.count,
                                    mean_position(mesh, nodes, count));
        for (int a = 0; a < count; a++)
            on_surface[nodes[a]] = true;
    }
}

static fs_status find_layer(fs_inp_reader *reader, const fs_inp_set *surface, fs_bolt_entry *bolt)
{
    FS_SCRATCH(scratch);
    fs_inp_assembly *mesh = &reader->mesh;
    const fs_index count = mesh->tables[FS_INP_ELEMENTS].count;
    bool *on_surface = FS_NEW(&scratch, bool, mesh->tables[FS_INP_NODES].count);
    FS_CHECK_MEMORY(&scratch, reader->error);
    survey(mesh, surface, on_surface, bolt);
    FS_GROWING(fs_index) layer = {0};
    for (fs_index element = 0; element < count; element++) {
        bool touches = false;
        for (int a = 0; a < mesh->types[element]->node_count; a++)
            touches |= on_surface[fs_inp_element_nodes(mesh, element)[a]];
        if (touches && mesh->types[element]->role == FS_INP_SOLID)
            FS_APPEND(&scratch, reader->error, layer, element);
    }
    return fs_inp_region_of(reader, FS_INP_ELEMENTS, layer.items, layer.count, bolt->entry.where,
                            &bolt->entry.region);
}

// The copies are numbered after the deck's nodes, face by face.
static fs_status split_nodes(fs_inp_reader *reader, const fs_inp_set *surface, bool copy_is_ahead)
{
    FS_SCRATCH(scratch);
    const fs_inp_table *table = &reader->mesh.tables[FS_INP_NODES];
    bool *is_split = FS_NEW(&scratch, bool, table->count);
    FS_CHECK_MEMORY(&scratch, reader->error);
    for (size_t i = 0; i < surface->members.count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count =
            fs_inp_face_nodes(&reader->mesh, surface->members.items[i], nodes)->node_count;
        for (int a = 0; a < count; a++) {
            const fs_split_node split = {
                table->ids[nodes[a]], table->map.largest + 1 + (int64_t)reader->split_nodes.count,
                (int)reader->bolts.count, copy_is_ahead};
            if (!is_split[nodes[a]])
                FS_APPEND(reader->kept, reader->error, reader->split_nodes, split);
            is_split[nodes[a]] = true;
        }
    }
    return FS_OK;
}

fs_status fs_inp_read_pretension(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_members surface;
    fs_index node;
    fs_entry *entry;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "SURFACE", FS_INP_SURFACES, &surface));
    FS_TRY(fs_inp_named_node(reader, placed, "NODE", &node));
    FS_TRY(fs_inp_entry_of(reader, placed, "SURFACE", &entry));
    if (!surface.set->has_faces || surface.count == 0 || reader->bolt_numbers[node] ||
        reader->bolts.count == FS_MAX_BOLTS)
        return FS_REJECT(reader->error, entry->where,
                         "each of at most %d bolts needs a surface of faces and a node of its own\n"
                         "Check this one's SURFACE and NODE.",
                         FS_MAX_BOLTS);
    fs_bolt_entry bolt = {*entry};
    FS_TRY(find_layer(reader, surface.set, &bolt));
    const fs_vector3 outwards = bolt.axis;
    fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error);
    if (fs_inp_next_row(&rows)) {
        FS_TRY(fs_inp_take_vector(&rows, &bolt.axis));
        bolt.axis = fs_inp_direction(&placed->scope->placement, bolt.axis);
    }
    bolt.axis = fs_unit(bolt.axis);
    if (!(fs_length(bolt.axis) > 0.5))
        return FS_REJECT(reader->error, entry->where,
                         "the section has no normal\nGive the bolt's direction on the next line.");
    // In CalculiX, a normal that points into the surface's elements reverses the load.
    const bool points_inwards = fs_dot(bolt.axis, outwards) < 0;
    FS_APPEND(reader->scratch, reader->error, reader->bolt_senses,
              points_inwards && !reader->is_for_abaqus ? -1 : 1);
    FS_TRY(split_nodes(reader, surface.set, points_inwards));
    FS_APPEND(reader->kept, reader->error, reader->bolts, bolt);
    reader->bolt_numbers[node] = (fs_index)reader->bolts.count;
    return FS_OK;
}
