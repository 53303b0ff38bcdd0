// TEMP and TEMPD.
#include "io/nastran/reader.h"

static fs_status read_field(fs_bdf *deck, fs_bdf_choice choice, fs_temperature_field *field)
{
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(deck, FS_TEMPERATURE_SETS, choice, &sets));
    const fs_bdf_set *set = sets.items;
    fs_nodal_temperature *items = FS_NEW(deck->pool, fs_nodal_temperature, 3 * set->count);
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
    return FS_OK;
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
