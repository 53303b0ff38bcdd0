// The cards that give values at nodes.
#include "io/inp/reader.h"

enum { TEMPERATURE = 11 };

static fs_status take_nodes(fs_inp_recorder *recorder, fs_inp_members *nodes, fs_inp_record *record)
{
    FS_TRY(fs_inp_take_members(&recorder->reader->mesh, recorder->placed->scope, FS_INP_NODES,
                               &recorder->rows, nodes));
    return fs_inp_label_of(recorder, nodes, &record->label);
}

static fs_status record_all(const fs_inp_recorder *recorder, fs_inp_list list,
                            const fs_inp_members *nodes, fs_inp_record record)
{
    for (size_t i = 0; i < nodes->count; i++) {
        record.target = fs_inp_member(nodes, i);
        FS_TRY(fs_inp_add_record(recorder, list, record));
    }
    return FS_OK;
}

// Bit k stands for degree of freedom k.
static fs_status take_freedoms(fs_inp_rows *rows, unsigned *freedoms)
{
    static const char *const TYPES[][2] = {
        {"ENCASTRE", "123456"}, {"PINNED", "123"}, {"XSYMM", "156"},  {"YSYMM", "246"},
        {"ZSYMM", "345"},       {"XASYMM", "234"}, {"YASYMM", "135"}, {"ZASYMM", "126"}};
    fs_inp_rows after = *rows;
    const fs_inp_word type = fs_inp_take_word(&after);
    *freedoms = 0;
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        for (const char *digit = TYPES[i][1]; *digit && fs_inp_is(type.text, TYPES[i][0]); digit++)
            *freedoms |= 1U << (*digit - '0');
    if (*freedoms) {
        *rows = after;
        return FS_OK;
    }
    int64_t first, last;
    FS_TRY(fs_inp_take_integer(rows, "a degree of freedom", 0, TEMPERATURE, &first));
    last = first;
    if (!fs_inp_take_empty(rows))
        FS_TRY(fs_inp_take_integer(rows, "the last degree of freedom", first, TEMPERATURE, &last));
    if (first > 6 && last < TEMPERATURE)
        return FS_REJECT(rows->error, rows->where,
                         "degree of freedom %d is not supported\n"
                         "Use 1 to 6, or 11 for the temperature.",
                         (int)first);
    *freedoms = (2U << last) - (1U << first);
    return FS_OK;
}

static fs_status read_boundary_row(fs_inp_recorder *recorder, fs_inp_list list)
{
    fs_inp_members nodes;
    fs_inp_record record = {0};
    const bool stays = fs_inp_option(recorder->placed->card, "FIXED") != NULL;
    unsigned freedoms;
    FS_TRY(take_nodes(recorder, &nodes, &record));
    FS_TRY(take_freedoms(&recorder->rows, &freedoms));
    FS_TRY(fs_inp_take_optional(&recorder->rows, "a value", &record.values[0]));
    const bool fixes_temperature = freedoms & (1U | 1U << TEMPERATURE); // CalculiX also calls it 0
    if (stays && fixes_temperature && recorder->reader->conducts)
        return FS_REJECT(recorder->reader->error, recorder->rows.where,
                         "*BOUNDARY with FIXED is not supported for temperatures\n"
                         "Give the value instead.");
    if (stays)
        record.values[0] = 0;
    record.kept_share = stays && recorder->reader->last_static; // before that, nothing has moved
    if (fixes_temperature)
        FS_TRY(record_all(recorder, FS_INP_FIXED_TEMPERATURES, &nodes, record));
    for (record.variant = 1; record.variant <= 6; record.variant++)
        if (freedoms >> record.variant & 1)
            FS_TRY(record_all(recorder, list, &nodes, record));
    return fs_inp_end_row(&recorder->rows);
}

fs_status fs_inp_read_boundary(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const bool holds_modes = fs_inp_is(fs_inp_option(placed->card, "LOADCASE"), "2");
    if (holds_modes && (!reader->step.card || reader->step.analysis.kind != FS_BUCKLING))
        return FS_REJECT(reader->error, placed->card->where,
                         "LOAD CASE=2 is supported only in a buckling step\nRemove the card.");
    const fs_inp_list list = holds_modes ? FS_INP_MODE_DISPLACEMENTS : FS_INP_DISPLACEMENTS;
    fs_inp_recorder recorder;
    FS_TRY(fs_inp_begin_recording(reader, placed, list,
                                  holds_modes ? list : FS_INP_FIXED_TEMPERATURES, &recorder));
    while (fs_inp_next_row(&recorder.rows))
        FS_TRY(read_boundary_row(&recorder, list));
    return FS_OK;
}

// *CLOAD and *CFLUX.
fs_status fs_inp_read_nodal_load(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const bool is_force = fs_inp_is(placed->card->keyword, "CLOAD");
    const fs_inp_list list = is_force ? FS_INP_FORCES : FS_INP_FLOWS;
    fs_inp_recorder recorder;
    FS_TRY(fs_inp_begin_recording(reader, placed, list, list, &recorder));
    while (fs_inp_next_row(&recorder.rows)) {
        fs_inp_members nodes;
        fs_inp_record record = {0};
        int64_t freedom = 0;
        FS_TRY(take_nodes(&recorder, &nodes, &record));
        if (is_force || !fs_inp_take_empty(&recorder.rows))
            FS_TRY(fs_inp_take_integer(&recorder.rows, "a degree of freedom", is_force,
                                       is_force ? 6 : TEMPERATURE, &freedom));
        record.variant = is_force ? (int)freedom : 0;
        FS_TRY(fs_inp_take_real(&recorder.rows, "the load's value", &record.values[0]));
        FS_TRY(fs_inp_end_row(&recorder.rows));
        FS_TRY(fs_inp_check_repeats(&recorder, &nodes));
        FS_TRY(record_all(&recorder, list, &nodes, record));
    }
    return FS_OK;
}

fs_status fs_inp_read_temperature(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    if (placed->card->block_count > 0 && reader->has_expansion_origin &&
        reader->initial_temperatures.count == 0 && !reader->is_for_abaqus)
        return FS_REJECT(
            reader->error, placed->card->where,
            "the deck has no initial temperatures, and the ZERO of *EXPANSION does not set them\n"
            "Give those without stress under *INITIAL CONDITIONS, TYPE=TEMPERATURE.");
    fs_inp_recorder recorder;
    FS_TRY(fs_inp_begin_recording(reader, placed, FS_INP_TEMPERATURES, FS_INP_TEMPERATURES,
                                  &recorder));
    for (fs_inp_record record = {0}; fs_inp_next_row(&recorder.rows);) {
        fs_inp_members nodes;
        FS_TRY(fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_NODES, &recorder.rows,
                                   &nodes));
        if (reader->history.lists[FS_INP_TEMPERATURES].count == 0)
            FS_TRY(fs_inp_label_of(&recorder, &(fs_inp_members){0}, &record.label));
        else
            record.label = reader->history.lists[FS_INP_TEMPERATURES].items[0].label;
        FS_TRY(fs_inp_take_real(&recorder.rows, "a temperature", &record.values[0]));
        FS_TRY(fs_inp_end_row(&recorder.rows));
        FS_TRY(record_all(&recorder, FS_INP_TEMPERATURES, &nodes, record));
    }
    return FS_OK;
}

fs_status fs_inp_read_initial_conditions(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_parameter *type;
    FS_TRY(fs_inp_require(placed->card, "TYPE", &type, reader->error));
    if (!reader->initial_at_nodes)
        reader->initial_at_nodes =
            FS_NEW(reader->scratch, double, reader->mesh.tables[FS_INP_NODES].count);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    for (fs_inp_rows rows = fs_inp_rows_of(placed->card, reader->error); fs_inp_next_row(&rows);) {
        fs_inp_members nodes;
        double value = 0;
        FS_TRY(fs_inp_take_members(&reader->mesh, placed->scope, FS_INP_NODES, &rows, &nodes));
        FS_TRY(fs_inp_take_optional(&rows, "a temperature", &value));
        FS_TRY(fs_inp_end_row(&rows));
        for (size_t i = 0; i < nodes.count; i++) {
            const fs_index node = fs_inp_member(&nodes, i);
            reader->initial_at_nodes[node] = value;
            FS_APPEND(reader->kept, reader->error, reader->initial_temperatures,
                      (fs_nodal_temperature){fs_inp_node_id(reader, node), value});
        }
    }
    return FS_OK;
}
