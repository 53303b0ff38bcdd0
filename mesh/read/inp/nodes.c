// *NODE, in the system that *SYSTEM sets and the place of its instance.
#include "mesh/read/inp/batches.h"

typedef struct {
    fs_inp_frame system;
    char coordinates; // 'R', 'C' or 'S'
    bool is_moved;
} node_layout;

// An origin, a point on the x axis, and one in the xy plane. Without the last, z stays.
static fs_status read_system(const fs_inp_card *card, fs_inp_frame *system, fs_error *error)
{
    fs_inp_rows rows = fs_inp_rows_of(card, error);
    *system = FS_INP_GLOBAL;
    if (!fs_inp_next_row(&rows))
        return FS_OK;
    FS_TRY(fs_inp_take_vector(&rows, &system->origin));
    if (!fs_inp_has_more(&rows))
        return FS_OK;
    fs_vector3 on_axis, in_plane;
    FS_TRY(fs_inp_take_vector(&rows, &on_axis));
    FS_TRY(fs_inp_end_row(&rows));
    on_axis = fs_subtract(on_axis, system->origin);
    if (!fs_inp_next_row(&rows)) {
        on_axis.z = 0;
        return fs_inp_span_axes(on_axis, fs_cross(fs_axis(2), on_axis), &rows, system->axes);
    }
    FS_TRY(fs_inp_take_vector(&rows, &in_plane));
    return fs_inp_span_axes(on_axis, fs_subtract(in_plane, system->origin), &rows, system->axes);
}

// Angles are in degrees; the spherical one rises from the xy plane.
static fs_vector3 place_node(const node_layout *layout, const fs_inp_scope *scope, fs_vector3 given)
{
    if (layout->coordinates == 'C')
        given = fs_inp_turn((fs_vector3){given.x, 0, given.z}, fs_axis(2), given.y);
    else if (layout->coordinates == 'S')
        given = fs_inp_turn(fs_inp_turn((fs_vector3){given.x}, fs_axis(1), -given.z), fs_axis(2),
                            given.y);
    return fs_inp_position(&scope->placement, fs_inp_position(&layout->system, given));
}

static int64_t count_rows(const fs_inp_batch *batch)
{
    int64_t count = 0;
    for (fs_inp_rows rows = fs_inp_rows_in(batch->block, 1, NULL); fs_inp_next_row(&rows);)
        count++;
    return count;
}

// The coordinates may be followed by the normal of a shell, or by zeros in its place. Any other
// number there is a coordinate that a stray or a decimal comma has moved.
static fs_status pass_normal(fs_inp_rows *rows)
{
    fs_inp_rows after = *rows;
    double squares = 0;
    int given = 0;
    for (int axis = 0; axis < 3; axis++) {
        double cosine = 0;
        given += fs_inp_at_number(&after);
        FS_TRY(fs_inp_take_optional(&after, "the end of the line", &cosine));
        squares += cosine * cosine;
    }
    const bool has_point = memchr(rows->at, '.', (size_t)(rows->row_end - rows->at)) != NULL;
    const bool is_normal = squares == 0 || (given == 3 && fabs(squares - 1) < 0.01);
    return fs_inp_end_row(has_point && is_normal ? &after : rows);
}

static fs_status parse_rows(fs_inp_assembly *assembly, const fs_inp_batch *batch, fs_error *error)
{
    const node_layout *layout = batch->layout;
    const fs_inp_table *table = &assembly->tables[FS_INP_NODES];
    fs_inp_rows rows = fs_inp_rows_in(batch->block, 1, error);
    for (int64_t node = batch->placed->first + batch->first; fs_inp_next_row(&rows); node++) {
        fs_vector3 *position = &assembly->positions[node];
        table->places[node] = rows.where;
        FS_TRY(fs_inp_take_integer(&rows, "a node id", 0, FS_MAX_ID, &table->ids[node]));
        FS_TRY(fs_inp_take_vector(&rows, position));
        if (fs_inp_has_more(&rows))
            FS_TRY(pass_normal(&rows));
        if (!layout->is_moved)
            continue;
        *position = place_node(layout, batch->placed->scope, *position);
        if (!isfinite(position->x + position->y + position->z))
            return FS_REJECT(error, rows.where, "the node ends up out of range\nCheck its place.");
    }
    return FS_OK;
}

static fs_status queue_nodes(fs_inp_assembly *assembly, fs_inp_batches *queue,
                             fs_inp_placed *placed, node_layout given)
{
    fs_error *error = assembly->text.error;
    const char *coordinates = fs_inp_option(placed->card, "SYSTEM");
    if (coordinates && !fs_inp_is_listed(coordinates, "R,C,S"))
        return FS_REJECT(error, placed->card->where, "SYSTEM=%s is unknown\nUse R, C or S.",
                         coordinates);
    node_layout *layout = FS_NEW(assembly->text.scratch, node_layout, 1);
    FS_CHECK_MEMORY(assembly->text.scratch, error);
    *layout = (node_layout){given.system, (char)(coordinates ? *coordinates : 'R'),
                            given.is_moved || coordinates || *placed->scope->prefix};
    return fs_inp_queue_card(assembly, queue, placed, layout);
}

fs_status fs_inp_read_nodes(fs_inp_assembly *assembly)
{
    fs_inp_batches queue = {FS_INP_NODES, count_rows, parse_rows};
    node_layout layout = {FS_INP_GLOBAL};
    for (size_t i = 0; i < assembly->cards.count; i++) {
        fs_inp_placed *placed = &assembly->cards.items[i];
        if (i > 0 && placed->scope != placed[-1].scope)
            layout = (node_layout){FS_INP_GLOBAL};
        if (fs_inp_is(placed->card->keyword, "SYSTEM")) {
            FS_TRY(read_system(placed->card, &layout.system, assembly->text.error));
            layout.is_moved = true;
        } else if (fs_inp_is(placed->card->keyword, "NODE")) {
            FS_TRY(queue_nodes(assembly, &queue, placed, layout));
        }
    }
    fs_inp_count_batches(&queue);
    for (size_t i = 0; i < queue.batches.count; i++) {
        const fs_inp_batch *batch = &queue.batches.items[i];
        if (fs_inp_ends_card(batch))
            FS_TRY(fs_inp_claim_rows(assembly, FS_INP_NODES, batch->placed,
                                     batch->first + batch->count));
    }
    assembly->positions =
        FS_NEW(assembly->text.scratch, fs_vector3, assembly->tables[FS_INP_NODES].count);
    return fs_inp_parse_batches(assembly, &queue);
}
