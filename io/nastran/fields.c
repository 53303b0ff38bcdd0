// Fields that name grids, components and coordinate systems.
#include "io/case/node_frames.h"
#include "io/nastran/reader.h"

fs_index fs_bdf_find_grid(const fs_bdf *deck, fs_card *card, int64_t id)
{
    const fs_index grid = fs_id_map_find(&deck->source.builder->node_map, id);
    if (grid < 0)
        fs_card_fail(card, "names grid %" PRId64 ", which no GRID defines\nCheck the number.", id);
    return FS_MAX(grid, 0);
}

fs_index fs_bdf_take_grid(const fs_bdf *deck, fs_card *card, const char *name)
{
    return fs_bdf_find_grid(deck, card, fs_card_id(card, name));
}

const fs_frame *fs_bdf_find_frame(const fs_bdf *deck, fs_card *card, int64_t id)
{
    const fs_frame *frame = fs_find_frame(&deck->source.frames, id);
    if (!frame)
        fs_card_fail(card,
                     "names coordinate system %" PRId64 ", which no CORD card defines\n"
                     "Check the number.",
                     id);
    return frame ? frame : deck->source.frames.list.items;
}

const fs_frame *fs_bdf_take_frame(const fs_bdf *deck, fs_card *card, const char *name)
{
    return fs_bdf_find_frame(deck, card, fs_card_integer(card, name, 0));
}

static fs_status add_range(const fs_bdf *deck, fs_card *card, int64_t first, fs_grid_list *grids)
{
    const fs_mesh *mesh = deck->mesh;
    const int64_t last = fs_card_id(card, "the end of THRU");
    int64_t step = 1;
    if (fs_card_accept(card, "BY"))
        step = fs_card_id(card, "the step after BY");
    if (last < first || grids->count > FS_MAX_NODES)
        fs_card_fail(card, "has a THRU that runs backwards, or lists too many grids\nCorrect it.");
    FS_TRY(card->status);
    const bool is_wide = last - first >= mesh->node_count;
    for (int64_t i = 0; i < (is_wide ? mesh->node_count : last - first + 1); i++) {
        const int64_t id = is_wide ? mesh->node_ids[i] : first + i;
        const fs_index grid = fs_id_map_find(&deck->source.builder->node_map, id);
        if (grid >= 0 && id >= first && id <= last && (id - first) % step == 0)
            FS_APPEND(deck->scratch, deck->error, *grids, grid);
    }
    return FS_OK;
}

fs_status fs_bdf_take_grids(const fs_bdf *deck, fs_card *card, fs_grid_list *grids)
{
    *grids = (fs_grid_list){0};
    while (fs_card_has_more(card) && fs_card_peek(card) == FS_INTEGER_FIELD) {
        const int64_t id = fs_card_integer(card, "a grid", 0);
        if (fs_card_has_more(card) && fs_card_accept(card, "THRU")) {
            fs_card_has_more(card);
            FS_TRY(add_range(deck, card, id, grids));
        } else if (id != 0) {
            FS_APPEND(deck->scratch, deck->error, *grids, fs_bdf_find_grid(deck, card, id));
        }
    }
    if (grids->count == 0)
        fs_card_fail(card, "lists no grid that exists\nCheck its numbers.");
    return card->status;
}

void fs_bdf_grid_axes(const fs_bdf *deck, fs_index grid, fs_vector3 axes[3])
{
    fs_frame_axes_at(fs_find_frame(&deck->source.frames, deck->source.motion_systems[grid]),
                     deck->mesh->positions[grid], axes);
}

fs_nodal_value fs_bdf_component(const fs_bdf *deck, fs_index grid, int component, double value)
{
    const fs_frame *frame = fs_find_frame(&deck->source.frames, deck->source.motion_systems[grid]);
    return fs_value_moved_to((fs_nodal_value){deck->mesh->node_ids[grid],
                                              frame->axes[component % 3], value, component >= 3,
                                              .frame = frame->kind == FS_RECTANGULAR ? NULL : frame,
                                              component % 3},
                             deck->mesh->positions[grid]);
}

int fs_bdf_take_component(fs_card *card, const char *name)
{
    const int64_t digit = fs_card_integer(card, name, 0);
    if (digit >= 1 && digit <= 6)
        return (int)digit - 1;
    fs_card_fail(card, "needs one digit from 1 to 6 as %s\nScalar points are not supported.", name);
    return 0;
}

fs_entry *fs_bdf_element_entry(const fs_bdf *deck, fs_card *card)
{
    fs_entry *entry = FS_NEW(deck->pool, fs_entry, 1);
    const int64_t id = fs_card_id(card, "EID");
    const char *name = fs_format(deck->pool, "%s %" PRId64, card->name.text, id);
    deck->input->largest_element_id = FS_MAX(deck->input->largest_element_id, id);
    if (entry)
        *entry = (fs_entry){card->where, name};
    return name ? entry : NULL;
}
