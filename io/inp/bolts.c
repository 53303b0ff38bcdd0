// *PRE-TENSION SECTION. The bolt is the layer of elements around the surface.
#include "io/inp/reader.h"

// Marks the surface's corners, and finds its centre and its mean normal.
static void survey(const fs_inp_assembly *mesh, const fs_inp_set *surface, bool on_surface[],
                   fs_bolt_entry *bolt)
{
    const fs_vector3 *x = mesh->positions;
    for (size_t i = 0; i < surface->members.count; i++) {
        const fs_index face = surface->members.items[i], *nodes = mesh->element_nodes[face / 4];
        const int *corners = FS_FACE_NODES[face % 4];
        const fs_vector3 first = x[nodes[corners[0]]],
                         area = fs_cross(fs_subtract(x[nodes[corners[1]]], first),
                                         fs_subtract(x[nodes[corners[2]]], first));
        bolt->axis = fs_add_scaled(
            bolt->axis, copysign(1, fs_dot(area, fs_subtract(first, x[nodes[face % 4]]))), area);
        bolt->point = fs_add_scaled(bolt->point, 1.0 / (double)surface->members.count, first);
        for (int a = 0; a < 3; a++)
            on_surface[nodes[corners[a]]] = true;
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
        const fs_index *nodes = mesh->element_nodes[element];
        if (mesh->types[element]->role == FS_INP_SOLID &&
            (on_surface[nodes[0]] || on_surface[nodes[1]] || on_surface[nodes[2]] ||
             on_surface[nodes[3]]))
            FS_APPEND(&scratch, reader->error, layer, element);
    }
    return fs_inp_region_of(reader, FS_INP_ELEMENTS, layer.items, layer.count, bolt->entry.where,
                            &bolt->entry.region);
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
    fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error);
    if (fs_inp_next_row(&rows)) {
        FS_TRY(fs_inp_take_vector(&rows, &bolt.axis));
        bolt.axis = fs_inp_direction(&placed->scope->placement, bolt.axis);
    }
    bolt.axis = fs_unit(bolt.axis);
    if (!(fs_length(bolt.axis) > 0.5))
        return FS_REJECT(reader->error, entry->where,
                         "the section has no normal\nGive the bolt's direction on the next line.");
    FS_APPEND(reader->kept, reader->error, reader->bolts, bolt);
    reader->bolt_numbers[node] = (fs_index)reader->bolts.count;
    return FS_OK;
}
