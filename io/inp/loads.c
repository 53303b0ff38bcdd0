// The mechanical loads in force at the end of a step.
#include "io/inp/reader.h"

// Uniform body loads that are applied together, since each entry costs a pass over the mesh.
typedef struct {
    fs_load_entry load;
    FS_GROWING(fs_index) elements;
    FS_GROWING(fs_vector3) vectors;
} pooled_loads;

typedef struct {
    fs_inp_reader *reader;
    FS_GROWING(fs_load_entry) loads;
    double *pretensions;    // for each bolt
    pooled_loads pooled[2]; // on the mass, and on the volume
} load_list;

static fs_status add_load(load_list *list, fs_load_entry load)
{
    FS_APPEND(list->reader->kept, list->reader->error, list->loads, load);
    return FS_OK;
}

static fs_status add_forces(load_list *list)
{
    FS_SCRATCH(scratch);
    fs_inp_reader *reader = list->reader;
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, FS_INP_FORCES, &records));
    for (size_t i = 0; i < records.count; i++)
        if (reader->bolt_numbers[records.items[i].target] && records.items[i].variant == 1)
            list->pretensions[reader->bolt_numbers[records.items[i].target] - 1] +=
                records.items[i].values[0];
    for (size_t first = 0, count; first < records.count; first += count) {
        count = fs_inp_run_length(&records, first);
        fs_load_entry load = {fs_inp_label_at(reader, &records.items[first]), FS_LOAD_NODAL_FORCES};
        FS_TRY(fs_inp_list_values(reader, records.items + first, count, &load.forces));
        FS_TRY(add_load(list, load));
    }
    return FS_OK;
}

// A bolt whose node is fixed is locked: at its length, or as the last step left it. Any other
// carries its node's load. Whatever stays as that step left it makes the step a preload.
static fs_status add_pretensions(load_list *list)
{
    fs_inp_reader *reader = list->reader;
    enum { STAYS = 1, AT_ZERO = 2 };
    unsigned kinds = 0;
    const fs_inp_records *fixed = &reader->history.lists[FS_INP_DISPLACEMENTS];
    for (size_t i = 0; i < fixed->count; i++) {
        const fs_inp_record *record = &fixed->items[i];
        kinds |= record->kept_share > 0 ? STAYS : 0;
        if (!reader->bolt_numbers[record->target] || record->variant != 1)
            continue;
        if (record->values[0] != 0)
            return FS_REJECT(reader->error, fs_inp_label_at(reader, record).where,
                             "adjusting a bolt's length is not supported\nGive its force.");
        list->pretensions[reader->bolt_numbers[record->target] - 1] = NAN;
        kinds |= record->kept_share > 0 ? 0 : AT_ZERO;
    }
    if (kinds & STAYS && reader->last_static && !reader->step.is_perturbation) {
        if (kinds & AT_ZERO)
            return FS_REJECT(reader->error, reader->step.card->where,
                             "the step has a *BOUNDARY with FIXED, but fixes some bolts at zero\n"
                             "Use FIXED for all bolts too.");
        reader->step.analysis.has_preload = true;
        reader->step.analysis.preload = reader->last_static - 1;
    }
    for (size_t i = 0; i < reader->bolts.count; i++) {
        const fs_entry *bolt = &reader->bolts.items[i].entry;
        if (!isnan(list->pretensions[i]))
            FS_TRY(add_load(list, (fs_load_entry){{bolt->where, bolt->name},
                                                  FS_LOAD_PRETENSION,
                                                  .bolt = bolt->name,
                                                  .pretension = reader->bolt_senses.items[i] *
                                                                list->pretensions[i]}));
    }
    return FS_OK;
}

static fs_face_load face_load_of(const fs_inp_reader *reader, const fs_inp_record *record)
{
    fs_face_load load = {fs_inp_face_id(reader, record->target)};
    double size = record->values[0];
    if (record->variant == FS_INP_TRACTION) {
        const fs_vector3 traction = {record->values[0], record->values[1], record->values[2]};
        size = fs_length(traction);
        load.direction = size > 0 ? fs_unit(traction) : traction;
    }
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++)
        load.values[a] = record->variant == FS_INP_HYDROSTATIC ? record->values[a] : size;
    return load;
}

static fs_status add_face_loads(load_list *list, fs_inp_list source)
{
    FS_SCRATCH(scratch);
    fs_inp_reader *reader = list->reader;
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, source, &records));
    fs_face_load *faces = FS_NEW(reader->kept, fs_face_load, records.count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (size_t i = 0; i < records.count; i++)
        faces[i] = face_load_of(reader, &records.items[i]);
    for (size_t first = 0, count; first < records.count; first += count) {
        count = fs_inp_run_length(&records, first);
        FS_TRY(add_load(list, (fs_load_entry){fs_inp_label_at(reader, &records.items[first]),
                                              FS_LOAD_LISTED_FACES, .face_count = count,
                                              .faces = faces + first}));
    }
    return FS_OK;
}

// A mass element is loaded only if it is among the load's elements.
static fs_status load_masses(load_list *list, const fs_load_entry *body, const fs_index elements[],
                             size_t count)
{
    fs_inp_reader *reader = list->reader;
    FS_GROWING(fs_nodal_value) forces = {0};
    FS_GROWING(double) masses = {0};
    const bool spins = body->kind == FS_LOAD_SPIN;
    if (!reader->element_masses || body->is_per_volume || fs_length(body->vector) == 0)
        return FS_OK;
    for (size_t i = 0; i < count; i++) {
        const double mass = reader->element_masses[elements[i]];
        if (mass == 0)
            continue;
        const fs_index node = fs_inp_element_nodes(&reader->mesh, elements[i])[0];
        const fs_vector3 arm = fs_subtract(reader->mesh.positions[node], body->point),
                         force = fs_scale(
                             mass, spins ? fs_cross(fs_cross(body->vector, arm), body->vector)
                                         : body->vector);
        // A mass on the axis has no force yet, but gains one as it moves.
        const fs_vector3 direction = fs_unit(fs_length(force) > 0 ? force : body->vector);
        FS_APPEND(reader->kept, reader->error, forces,
                  (fs_nodal_value){fs_inp_node_id(reader, node), direction, fs_length(force)});
        FS_APPEND(reader->kept, reader->error, masses, mass);
    }
    return forces.count == 0
               ? FS_OK
               : add_load(list, (fs_load_entry){{body->entry.where, body->entry.name},
                                                FS_LOAD_NODAL_FORCES,
                                                body->vector,
                                                .forces = {forces.count, forces.items},
                                                .spinning_masses = spins ? masses.items : NULL});
}

static fs_status pool_load(load_list *list, const fs_load_entry *load, const fs_index elements[],
                           size_t count)
{
    fs_inp_reader *reader = list->reader;
    pooled_loads *pooled = &list->pooled[load->is_per_volume];
    FS_TRY(fs_inp_spend(&reader->mesh, count, load->entry.where));
    pooled->load = *load;
    for (size_t i = 0; i < count; i++) {
        FS_APPEND(reader->scratch, reader->error, pooled->elements, elements[i]);
        FS_APPEND(reader->kept, reader->error, pooled->vectors, load->vector);
    }
    return FS_OK;
}

static fs_status add_pooled_loads(load_list *list, pooled_loads *pooled)
{
    if (pooled->elements.count == 0)
        return FS_OK;
    fs_entry *entry = &pooled->load.entry;
    entry->name = "DLOAD";
    pooled->load.listed_vectors = pooled->vectors.items;
    FS_TRY(fs_inp_region_of(list->reader, FS_INP_ELEMENTS, pooled->elements.items,
                            pooled->elements.count, entry->where, &entry->region));
    return add_load(list, pooled->load);
}

static fs_status add_body_load(load_list *list, const fs_inp_record *record,
                               const fs_index elements[], size_t count)
{
    FS_SCRATCH(scratch);
    fs_inp_reader *reader = list->reader;
    const fs_inp_body_load *given = &reader->history.body_loads.items[record->body_load];
    const double value = record->values[0];
    fs_load_entry load = {fs_inp_label_at(reader, record),
                          given->spins ? FS_LOAD_SPIN : FS_LOAD_GRAVITY,
                          fs_scale(given->spins ? sqrt(value) : value, given->direction),
                          .point = given->point,
                          .spares_masses = true,
                          .is_per_volume = given->is_per_volume};
    if (given->spins && value < 0)
        return FS_REJECT(reader->error, load.entry.where,
                         "the square of a speed cannot be negative\nCheck the load's value.");
    FS_TRY(load_masses(list, &load, elements, count));
    FS_GROWING(fs_index) present = {0};
    if (reader->removal.count > 0) {
        for (size_t i = 0; i < count; i++)
            if (!reader->removal.elements[elements[i]])
                FS_APPEND(&scratch, reader->error, present, elements[i]);
        elements = present.items;
        count = present.count;
    }
    bool has_solid = false;
    for (size_t i = 0; i < count && !has_solid; i++)
        has_solid = reader->mesh.types[elements[i]]->role == FS_INP_SOLID;
    if (!has_solid || value == 0)
        return FS_OK;
    const bool is_single = !given->set && given->element >= 0;
    if (!given->spins && (is_single || list->loads.count >= FS_INP_MOST_LABELS))
        return pool_load(list, &load, elements, count);
    FS_TRY(fs_inp_region_of(reader, FS_INP_ELEMENTS, elements, count, load.entry.where,
                            &load.entry.region));
    return add_load(list, load);
}

// Whether both give the same spin to single elements, and the second to a later one.
static bool continues_load(const fs_inp_history *history, const fs_inp_record *first,
                           const fs_inp_record *second)
{
    const fs_inp_body_load *a = &history->body_loads.items[first->body_load],
                           *b = &history->body_loads.items[second->body_load];
    return !a->set && !b->set && a->element >= 0 && b->element > a->element &&
           first->values[0] == second->values[0] && a->spins && b->spins &&
           a->is_per_volume == b->is_per_volume &&
           fs_length(fs_subtract(a->direction, b->direction)) == 0 &&
           fs_length(fs_subtract(a->point, b->point)) == 0;
}

static fs_status add_body_loads(load_list *list)
{
    FS_SCRATCH(scratch);
    fs_inp_reader *reader = list->reader;
    const fs_index element_count = reader->mesh.tables[FS_INP_ELEMENTS].count;
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, FS_INP_BODY_LOADS, &records));
    fs_index *elements = FS_NEW(&scratch, fs_index, records.count > 0 ? element_count : 0);
    FS_CHECK_MEMORY(&scratch, reader->error);
    for (size_t i = 0; i < records.count; i++) {
        const fs_inp_record *record = &records.items[i];
        const fs_inp_body_load *load = &reader->history.body_loads.items[record->body_load];
        size_t count = 0;
        while (!load->set && load->element < 0 && count < (size_t)element_count) {
            elements[count] = (fs_index)count;
            count++;
        }
        if (!load->set && load->element >= 0)
            elements[count++] = load->element;
        for (; i + 1 < records.count &&
               continues_load(&reader->history, &records.items[i], &records.items[i + 1]);
             i++)
            elements[count++] =
                reader->history.body_loads.items[records.items[i + 1].body_load].element;
        FS_TRY(load->set
                   ? add_body_load(list, record, load->set->members.items, load->set->members.count)
                   : add_body_load(list, record, elements, count));
    }
    FS_TRY(add_pooled_loads(list, &list->pooled[0]));
    return add_pooled_loads(list, &list->pooled[1]);
}

// The strain comes from the rise above the initial temperature. A perturbation gives that rise.
static fs_status add_temperatures(load_list *list, bool takes_solved_field)
{
    FS_SCRATCH(scratch);
    fs_inp_reader *reader = list->reader;
    fs_inp_records records;
    FS_TRY(fs_inp_evaluate(reader, &scratch, FS_INP_TEMPERATURES, &records));
    if (records.count == 0 && !takes_solved_field && !reader->varies_at_rest)
        return FS_OK;
    const fs_entry entry = {reader->step.card->where, "temperature"};
    if (records.count > 0 && takes_solved_field)
        return FS_REJECT(reader->error, fs_inp_label_at(reader, records.items).where,
                         "*TEMPERATURE beside a solved temperature field is not supported\n"
                         "Use only one of them in a deck.");
    const bool gives_rise = reader->step.is_perturbation && reader->is_for_abaqus;
    const size_t initial_count = gives_rise ? 0 : reader->initial_temperatures.count;
    fs_temperature_field *initial = FS_NEW(reader->kept, fs_temperature_field, 1);
    fs_nodal_temperature *actual = FS_NEW(reader->kept, fs_nodal_temperature,
                                          takes_solved_field ? 0 : initial_count + records.count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    FS_TRY(fs_inp_spend(&reader->mesh, initial_count, entry.where));
    *initial = (fs_temperature_field){initial_count, reader->initial_temperatures.items};
    fs_load_entry load = {entry, FS_LOAD_NODAL_TEMPERATURES, .stress_free = initial,
                          .temperatures = {.items = actual,
                                           .linear_count = reader->with_linear_temperature.count,
                                           .linear = reader->with_linear_temperature.items}};
    if (takes_solved_field) {
        FS_TRY(add_load(list, load));
        return add_load(list,
                        (fs_load_entry){entry, FS_LOAD_TEMPERATURE, .takes_solved_field = true,
                                        .temperatures = load.temperatures});
    }
    for (size_t i = 0; i < initial_count; i++)
        actual[load.temperatures.count++] = initial->items[i];
    for (size_t i = 0; i < records.count; i++)
        actual[load.temperatures.count++] = (fs_nodal_temperature){
            fs_inp_node_id(reader, records.items[i].target), records.items[i].values[0]};
    return add_load(list, load);
}

fs_status fs_inp_describe_loads(fs_inp_reader *reader, fs_description *description)
{
    FS_SCRATCH(scratch);
    load_list list = {reader, .pretensions = FS_NEW(&scratch, double, reader->bolts.count)};
    FS_CHECK_MEMORY(&scratch, reader->error);
    FS_TRY(add_forces(&list));
    FS_TRY(add_pretensions(&list));
    FS_TRY(add_face_loads(&list, FS_INP_FACE_LOADS));
    FS_TRY(add_face_loads(&list, FS_INP_SURFACE_LOADS));
    FS_TRY(add_body_loads(&list));
    FS_TRY(add_temperatures(&list, description->thermal_count > 0));
    description->load_count = (int)list.loads.count;
    description->loads = list.loads.items;
    return FS_OK;
}
