// *ORIENTATION and *TRANSFORM: local axes.
#include "io/case/node_frames.h"
#include "io/inp/reader.h"

#include <stdlib.h>

// Some direction across a unit axis.
static fs_vector3 across(fs_vector3 axis)
{
    return fs_cross(axis, fs_axis(fabs(axis.x) < 0.5 ? 0 : 1));
}

// Points a and b lie on the first axis and in the plane of the first two, as seen from c; or both
// on a cylinder's axis.
static fs_status read_points(fs_inp_rows *rows, fs_inp_system *system)
{
    fs_vector3 a, b, c, *axes = system->frame.axes;
    FS_TRY(fs_inp_take_vector(rows, &a));
    FS_TRY(fs_inp_take_vector(rows, &b));
    FS_TRY(fs_inp_take_vector(rows, &c));
    FS_TRY(fs_inp_end_row(rows));
    system->frame.origin = a;
    if (!system->is_cylindrical)
        return fs_inp_span_axes(fs_subtract(a, c), fs_subtract(b, c), rows, axes);
    const fs_vector3 axis = fs_unit(fs_subtract(b, a)), radius = across(axis);
    return fs_inp_span_axes(radius, fs_cross(axis, radius), rows, axes);
}

// A second line turns the axes about one of them.
static fs_status read_turn(fs_inp_rows *rows, fs_inp_system *system)
{
    int64_t axis = 1;
    double degrees = 0;
    if (!fs_inp_take_empty(rows))
        FS_TRY(fs_inp_take_integer(rows, "the number of an axis", 1, 3, &axis));
    FS_TRY(fs_inp_take_optional(rows, "an angle", &degrees));
    const fs_axes_rotation rotation = {(int)axis - 1, degrees};
    if (system->is_cylindrical)
        system->rotation = rotation;
    else
        fs_rotate_axes(rotation, system->frame.axes);
    return fs_inp_end_row(rows);
}

static fs_status read_system(fs_inp_reader *reader, const fs_inp_placed *placed, const char *kind,
                             fs_inp_system **made)
{
    fs_inp_system *system = *made = FS_NEW(reader->scratch, fs_inp_system, 1);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    system->is_cylindrical = kind && *kind == 'C';
    fs_inp_rows rows;
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    FS_TRY(read_points(&rows, system));
    if (fs_inp_next_row(&rows))
        FS_TRY(read_turn(&rows, system));
    const fs_inp_frame *placement = &placed->scope->placement;
    system->frame.origin = fs_inp_position(placement, system->frame.origin);
    for (int i = 0; i < 3; i++)
        system->frame.axes[i] = fs_inp_direction(placement, system->frame.axes[i]);
    return FS_OK;
}

fs_status fs_inp_read_orientation(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_system *system;
    FS_TRY(read_system(reader, placed, fs_inp_option(placed->card, "SYSTEM"), &system));
    return fs_inp_define(&reader->mesh, placed, &reader->orientations, system);
}

fs_status fs_inp_find_orientation(fs_inp_reader *reader, const fs_inp_placed *placed,
                                  const fs_inp_system **system)
{
    const char *name = fs_inp_option(placed->card, "ORIENTATION");
    *system =
        name ? fs_inp_find_scoped(&reader->mesh, placed->scope, &reader->orientations, name) : NULL;
    return name && !*system ? fs_inp_reject_name(&reader->orientations, "orientation", name,
                                                 placed->card->where, reader->error)
                            : FS_OK;
}

fs_status fs_inp_read_transform(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_system *system;
    fs_inp_members nodes;
    if (!reader->node_systems)
        reader->node_systems =
            FS_NEW(reader->scratch, const fs_inp_system *, reader->mesh.tables[FS_INP_NODES].count);
    FS_TRY(read_system(reader, placed, fs_inp_option(placed->card, "TYPE"), &system));
    if (system->rotation.degrees != 0)
        return FS_REJECT(reader->error, placed->card->where,
                         "a cylindrical *TRANSFORM cannot have an additional rotation\n"
                         "Give loads and supports in radial, tangential and axial components.");
    if (system->is_cylindrical) {
        fs_frame *frame = FS_NEW(reader->kept, fs_frame, 1);
        FS_CHECK_MEMORY(reader->kept, reader->error);
        *frame = (fs_frame){.kind = FS_CYLINDRICAL, .origin = system->frame.origin};
        memcpy(frame->axes, system->frame.axes, sizeof frame->axes);
        system->of_nodes = frame;
    }
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "NSET", FS_INP_NODES, &nodes));
    for (size_t i = 0; i < nodes.count; i++)
        reader->node_systems[fs_inp_member(&nodes, i)] = system;
    return FS_OK;
}

// On a cylinder's axis any direction across it is radial.
void fs_inp_axes_at(const fs_inp_system *system, fs_vector3 position, fs_vector3 axes[3])
{
    const fs_inp_frame *frame = system ? &system->frame : &FS_INP_GLOBAL;
    memcpy(axes, frame->axes, sizeof frame->axes);
    if (!system || !system->is_cylindrical)
        return;
    const fs_vector3 offset = fs_subtract(position, frame->origin),
                     tangent = fs_cross(axes[2], offset);
    if (fs_length(tangent) > 1e-10 * fs_length(offset)) {
        axes[1] = fs_unit(tangent);
        axes[0] = fs_cross(axes[1], axes[2]);
    }
    fs_rotate_axes(system->rotation, axes);
}

fs_nodal_value fs_inp_component(const fs_inp_reader *reader, fs_index node, int freedom,
                                double value)
{
    const fs_inp_system *system = reader->node_systems ? reader->node_systems[node] : NULL;
    const fs_index centre = freedom <= 3 ? reader->rotated_centres[node] - 1 : -1;
    const int axis = (freedom - 1) % 3;
    return fs_value_moved_to((fs_nodal_value){fs_inp_node_id(reader, centre < 0 ? node : centre),
                                              system ? system->frame.axes[axis] : fs_axis(axis),
                                              value, freedom > 3 || centre >= 0,
                                              .frame = system ? system->of_nodes : NULL, axis},
                             reader->mesh.positions[node]);
}

static int compare_nodes(const void *first, const void *second)
{
    const fs_node_axes *a = first, *b = second;
    return (a->node > b->node) - (a->node < b->node);
}

fs_status fs_inp_list_node_axes(fs_inp_reader *reader)
{
    FS_GROWING(fs_node_axes) list = {0};
    for (fs_index node = 0; reader->node_systems && node < reader->mesh.tables[FS_INP_NODES].count;
         node++) {
        if (!reader->node_systems[node])
            continue;
        fs_node_axes own = {fs_inp_node_id(reader, node)};
        fs_inp_axes_at(reader->node_systems[node], reader->mesh.positions[node], own.axes);
        FS_APPEND(reader->kept, reader->error, list, own);
    }
    if (list.items)
        qsort(list.items, list.count, sizeof *list.items, compare_nodes);
    reader->input->deck_requests.node_axes_count = list.count;
    reader->input->deck_requests.node_axes = list.items;
    return FS_OK;
}
