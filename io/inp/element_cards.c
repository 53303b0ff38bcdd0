// The cards that load elements and surfaces: *DLOAD, *DSLOAD, *DFLUX, *DSFLUX, *FILM and *SFILM.
// A row has its target, a label such as P2 or GRAV, and values.
#include "io/inp/reader.h"

typedef struct {
    fs_inp_recorder recorder;
    fs_inp_list list;                // for faces
    fs_inp_word target, label, type; // the type is the label without a face's number
    fs_inp_members members;
    fs_inp_record record;
} load_row;

static fs_status reject_label(const load_row *row)
{
    return FS_REJECT(row->recorder.reader->error, row->recorder.rows.where,
                     "%s of type \"%s\" is not supported\n"
                     "Give the load in another form: the manual lists those that are.",
                     row->recorder.placed->card->text, row->label.text);
}

static fs_status find_targets(load_row *row, fs_inp_kind kind)
{
    const fs_inp_recorder *recorder = &row->recorder;
    FS_TRY(fs_inp_find_members(&recorder->reader->mesh, recorder->placed->scope, kind,
                               row->target.text, recorder->rows.where, &row->members));
    if (kind == FS_INP_SURFACES && !row->members.set->has_faces)
        return FS_REJECT(recorder->reader->error, recorder->rows.where,
                         "surface \"%s\" has only nodes\nDefine it by the elements' faces.",
                         row->members.set->name);
    return fs_inp_label_of(recorder, &row->members, &row->record.label);
}

static fs_status take_direction(fs_inp_rows *rows, fs_vector3 *direction)
{
    FS_TRY(fs_inp_take_vector(rows, direction));
    *direction = fs_unit(*direction);
    if (fs_length(*direction) > 0.5)
        return FS_OK;
    return FS_REJECT(rows->error, rows->where, "the load has no direction\nGive its x, y and z.");
}

// A hydrostatic pressure has its value at the second level, and ends at the first.
static fs_status take_face_values(load_row *row, double levels[2])
{
    fs_inp_rows *rows = &row->recorder.rows;
    double *values = row->record.values;
    FS_TRY(fs_inp_take_real(rows, "the load's value", &values[0]));
    if (fs_inp_is(row->type.text, "F"))
        return fs_inp_take_real(rows, "a film coefficient", &values[1]);
    if (fs_inp_is(row->type.text, "HP")) {
        row->record.variant = FS_INP_HYDROSTATIC;
        FS_TRY(fs_inp_take_real(rows, "the level without pressure", &levels[0]));
        return fs_inp_take_real(rows, "the level of the given pressure", &levels[1]);
    }
    if (fs_inp_is(row->type.text, "TRVEC")) {
        fs_vector3 direction;
        row->record.variant = FS_INP_TRACTION;
        FS_TRY(take_direction(rows, &direction));
        for (int axis = 2; axis >= 0; axis--)
            values[axis] = values[0] * fs_component(direction, axis);
    }
    return FS_OK;
}

// In the order of fs_inp_face_id.
static void find_corner_pressures(const fs_inp_assembly *mesh, const double levels[2],
                                  fs_inp_record *record)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_inp_face_nodes(mesh, record->target, nodes)->corner_count;
    const double per_depth = record->values[0] / (levels[1] - levels[0]);
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++) {
        const double depth = mesh->positions[nodes[a % count]].z - levels[0];
        record->values[a] = depth * (levels[1] - levels[0]) < 0 ? 0 : per_depth * depth;
    }
}

static fs_status record_faces(load_row *row)
{
    const fs_inp_assembly *mesh = &row->recorder.reader->mesh;
    const bool names_surface = fs_inp_is(row->label.text, row->type.text);
    double levels[2] = {0};
    FS_TRY(find_targets(row, names_surface ? FS_INP_SURFACES : FS_INP_ELEMENTS));
    FS_TRY(take_face_values(row, levels));
    FS_TRY(fs_inp_check_repeats(&row->recorder, &row->members));
    for (size_t i = 0; i < row->members.count; i++) {
        fs_inp_record record = row->record;
        record.target = fs_inp_member(&row->members, i);
        if (!names_surface)
            FS_TRY(fs_inp_face_of(mesh, record.target, row->label.text, row->recorder.rows.where,
                                  &record.target));
        if (record.variant == FS_INP_HYDROSTATIC)
            find_corner_pressures(mesh, levels, &record);
        FS_TRY(fs_inp_add_record(&row->recorder, row->list, record));
    }
    return FS_OK;
}

static fs_status record_sources(load_row *row)
{
    FS_TRY(find_targets(row, FS_INP_ELEMENTS));
    FS_TRY(fs_inp_take_real(&row->recorder.rows, "the heat's value", &row->record.values[0]));
    for (size_t i = 0; i < row->members.count; i++) {
        row->record.target = fs_inp_member(&row->members, i);
        FS_TRY(fs_inp_add_record(&row->recorder, FS_INP_SOURCES, row->record));
    }
    return FS_OK;
}

static fs_status take_body_values(load_row *row, fs_inp_body_load *load)
{
    fs_inp_rows *rows = &row->recorder.rows;
    const char *type = row->type.text;
    load->spins = *type == 'C';
    load->is_per_volume = *type == 'B' || fs_inp_is(type, "CENT");
    FS_TRY(fs_inp_take_real(rows, "the load's value", &row->record.values[0]));
    if (*type == 'B') {
        load->direction = fs_axis(type[1] - 'X');
        return FS_OK;
    }
    if (load->spins)
        FS_TRY(fs_inp_take_vector(rows, &load->point));
    return take_direction(rows, &load->direction);
}

// A later step replaces the load of this type on the same elements; in CalculiX, gravity only if
// its direction is the same too. The first such load is the target of all.
static fs_status find_first_alike(const load_row *row, const fs_inp_body_load *load,
                                  fs_index *first)
{
    fs_inp_reader *reader = row->recorder.reader;
    fs_inp_history *history = &reader->history;
    const bool tells_directions = !reader->is_for_abaqus && !load->spins;
    const fs_vector3 direction =
        fs_add(fs_scale(tells_directions, load->direction), (fs_vector3){0});
    char key[128];
    snprintf(key, sizeof key, "%.8s %d %d %.6f %.6f %.6f", row->type.text,
             load->set ? load->set->number : 0, load->element, direction.x, direction.y,
             direction.z);
    fs_index *number = fs_inp_find_name(&history->body_load_numbers, key);
    if (!number) {
        number = FS_NEW(reader->scratch, fs_index, 1);
        FS_TRY(fs_inp_add_name(reader->scratch, &history->body_load_numbers, key, number,
                               reader->error));
        *number = (fs_index)history->body_loads.count;
    }
    *first = *number;
    return FS_OK;
}

static fs_status record_body_load(load_row *row)
{
    fs_inp_reader *reader = row->recorder.reader;
    row->members = (fs_inp_members){.single = -1};
    FS_TRY(*row->target.text ? find_targets(row, FS_INP_ELEMENTS)
                             : fs_inp_label_of(&row->recorder, &row->members, &row->record.label));
    fs_inp_body_load load = {row->members.set, row->members.single};
    FS_TRY(take_body_values(row, &load));
    FS_TRY(find_first_alike(row, &load, &row->record.target));
    row->record.body_load = (int)reader->history.body_loads.count;
    FS_APPEND(reader->scratch, reader->error, reader->history.body_loads, load);
    return fs_inp_add_record(&row->recorder, FS_INP_BODY_LOADS, row->record);
}

fs_status fs_inp_read_distributed(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    static const struct {
        const char *keyword, *face_types, *volume_types;
        fs_inp_list list;
    } CARDS[] = {{"DLOAD", "P,HP,TRVEC", "GRAV,CENTRIF,CENT,BX,BY,BZ", FS_INP_FACE_LOADS},
                 {"DSLOAD", "P,HP,TRVEC", "", FS_INP_SURFACE_LOADS},
                 {"DFLUX", "S", "BF", FS_INP_FLUXES},
                 {"DSFLUX", "S", "", FS_INP_SURFACE_FLUXES},
                 {"FILM", "F", "", FS_INP_FILMS},
                 {"SFILM", "F", "", FS_INP_SURFACE_FILMS}};
    int kind = 0;
    while (!fs_inp_is(placed->card->keyword, CARDS[kind].keyword))
        kind++;
    if (CARDS[kind].list == FS_INP_SURFACE_LOADS && !reader->is_for_abaqus)
        kind = 0; // in CalculiX it is another name for *DLOAD
    load_row row = {.list = CARDS[kind].list};
    FS_TRY(fs_inp_begin_recording(reader, placed, row.list,
                                  row.list + (*CARDS[kind].volume_types != '\0'), &row.recorder));
    for (fs_inp_rows *rows = &row.recorder.rows; fs_inp_next_row(rows);) {
        row.record = (fs_inp_record){0};
        row.target = fs_inp_take_word(rows);
        row.label = fs_inp_take_word(rows);
        row.type = fs_inp_word_of(row.label.text, strcspn(row.label.text, "0123456789"));
        if (fs_inp_is_listed(row.label.text, CARDS[kind].volume_types))
            FS_TRY(row.list == FS_INP_FLUXES ? record_sources(&row) : record_body_load(&row));
        else if (fs_inp_is_listed(row.type.text, CARDS[kind].face_types) &&
                 strlen(row.label.text) <= strlen(row.type.text) + 1)
            FS_TRY(record_faces(&row));
        else
            FS_TRY(reject_label(&row));
        FS_TRY(fs_inp_end_row(rows));
    }
    return FS_OK;
}
