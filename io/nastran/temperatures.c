// TEMP and TEMPD.
#include "io/nastran/reader.h"

// A node that stands for a missing grid has the mean of its edge's ends.
static fs_status list_added_nodes(const fs_bdf *deck, fs_nodal_temperature items[],
                                  fs_temperature_field *field)
{
    FS_SCRATCH(scratch);
    const fs_index grid_count = deck->added_nodes.count > 0 ? deck->mesh->node_count : 0;
    double *values = FS_NEW(&scratch, double, grid_count);
    FS_CHECK_MEMORY(&scratch, deck->error);
    for (fs_index grid = 0; grid < grid_count; grid++)
        values[grid] = field->elsewhere;
    for (size_t i = 0; i < field->count && grid_count > 0; i++)
        values[fs_id_map_find(&deck->source.builder->node_map, items[i].node)] = items[i].value;
    for (size_t i = 0; i < deck->added_nodes.count; i++) {
        const fs_bdf_added_node *added = &deck->added_nodes.items[i];
        items[field->count++] = (fs_nodal_temperature){
            added->id, (values[added->ends[0]] + values[added->ends[1]]) / 2};
    }
    return FS_OK;
}

static fs_status read_field(fs_bdf *deck, fs_bdf_choice choice, fs_temperature_field *field)
{
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(deck, FS_TEMPERATURE_SETS, choice, &sets));
    const fs_bdf_set *set = sets.items;
    fs_nodal_temperature *items =
        FS_NEW(deck->pool, fs_nodal_temperature, 3 * set->count + deck->added_nodes.count);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    *field = (fs_temperature_field){0, items, NAN};
    for (size_t i = 0; i < set->count; i++) {
        fs_card card;
        fs_bdf_open(deck, &set->cards[i], &card);
        if (fs_is_word(&card.name, "TEMPD")) {
            if (!isnan(field->elsewhere))
                fs_card_fail(&card, "gives set %" PRId64 " a second default\nKeep one.", set->id);
            field->elsewhere = fs_card_required_real(&card, "a temperature");
            FS_TRY(card.status);
            continue;
        }
        for (int k = 0; k < 3 && fs_card_has_more(&card); k++) {
            const int64_t node = deck->mesh->node_ids[fs_bdf_take_grid(deck, &card, "a grid")];
            items[field->count++] =
                (fs_nodal_temperature){node, fs_card_real(&card, "a temperature", 0)};
        }
        FS_TRY(fs_card_close(&card));
    }
    return list_added_nodes(deck, items, field);
}

// Without initial temperatures, each material is free of stress at its TREF.
fs_status fs_bdf_read_temperatures(fs_bdf *deck, const fs_bdf_subcase *subcase, fs_load_entry *load)
{
    if (deck->rigid_expansion_at.file)
        return FS_REJECT(deck->error, deck->rigid_expansion_at,
                         "this rigid element has an ALPHA, but its thermal expansion is not "
                         "supported\nBlank that field to keep the element's size.");
    const fs_bdf_choice choice = subcase->temperature;
    fs_temperature_field *initial =
        subcase->initial_temperature.id ? FS_NEW(deck->pool, fs_temperature_field, 1) : NULL;
    *load = (fs_load_entry){{choice.where, fs_format(deck->pool, "TEMP %" PRId64, choice.id)},
                            FS_LOAD_NODAL_TEMPERATURES,
                            .stress_free = initial};
    FS_CHECK_MEMORY(deck->pool, deck->error);
    if (initial)
        FS_TRY(read_field(deck, subcase->initial_temperature, initial));
    return read_field(deck, choice, &load->temperatures);
}
