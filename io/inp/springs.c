// *SPRING, *MASS and *GAP give their values to elements of those types.
#include "io/inp/reader.h"

static fs_status claim(fs_inp_reader *reader, const fs_inp_placed *placed, fs_index element,
                       bool fits)
{
    if (!fits || reader->has_property[element])
        return FS_REJECT(reader->error, placed->card->where,
                         "%s names an element of another type, or one that has its value already\n"
                         "Check its ELSET.",
                         placed->card->text);
    reader->has_property[element] = true;
    return FS_OK;
}

// The card's last row: one number, which no temperature may vary.
static fs_status read_constant(fs_inp_rows *rows, const char *name, double *value)
{
    FS_TRY(fs_inp_take_real(rows, name, value));
    if (*value < 0)
        return FS_REJECT(rows->error, rows->where, "%s cannot be negative\nCheck its sign.", name);
    if (!fs_inp_take_empty(rows))
        FS_TRY(fs_inp_end_row(rows));
    if (!fs_inp_next_row(rows))
        return FS_OK;
    return FS_REJECT(rows->error, rows->where,
                     "%s that varies is not supported\nGive a single line.", name);
}

static fs_status place_ends(fs_inp_reader *reader, fs_index element, const fs_inp_system *system,
                            const int64_t freedoms[2], fs_spring_entry *spring)
{
    const fs_inp_type *type = reader->mesh.types[element];
    const fs_index *nodes = fs_inp_element_nodes(&reader->mesh, element);
    const fs_vector3 *x = reader->mesh.positions;
    spring->end_count = type->node_count;
    spring->is_axial = type->role == FS_INP_AXIAL_SPRING;
    for (int end = 0; end < type->node_count; end++) {
        fs_vector3 axes[3];
        fs_inp_axes_at(system, x[nodes[end]], axes);
        spring->ends[end] = fs_inp_component(reader, nodes[end], (int)freedoms[end], 0);
        spring->ends[end].direction = type->role == FS_INP_AXIAL_SPRING
                                          ? fs_unit(fs_subtract(x[nodes[1]], x[nodes[0]]))
                                          : axes[(freedoms[end] - 1) % 3];
    }
    if (fs_length(spring->ends[0].direction) > 0.5)
        return FS_OK;
    return FS_REJECT(reader->error, reader->mesh.tables[FS_INP_ELEMENTS].places[element],
                     "the spring has no length, and so no direction\n"
                     "Move one of its nodes, or use SPRING2.");
}

fs_status fs_inp_read_spring(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_members elements;
    fs_inp_rows rows;
    const fs_inp_system *system;
    fs_entry *entry;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
    FS_TRY(fs_inp_entry_of(reader, placed, "ELSET", &entry));
    FS_TRY(fs_inp_find_orientation(reader, placed, &system));
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    if (elements.count == 0)
        return FS_OK;
    const fs_inp_type *type = reader->mesh.types[fs_inp_member(&elements, 0)];
    int64_t freedoms[2] = {1, 1};
    if (type->role == FS_INP_SPRING) {
        for (int end = 0; end < type->node_count; end++)
            FS_TRY(fs_inp_take_integer(&rows, "a degree of freedom", 1, 6, &freedoms[end]));
        fs_inp_next_row(&rows);
    }
    fs_spring_entry spring = {entry};
    FS_TRY(read_constant(&rows, "a stiffness", &spring.stiffness));
    for (size_t i = 0; i < elements.count; i++) {
        const fs_index element = fs_inp_member(&elements, i);
        FS_TRY(claim(reader, placed, element,
                     reader->mesh.types[element] == type &&
                         (type->role == FS_INP_SPRING || type->role == FS_INP_AXIAL_SPRING)));
        FS_TRY(place_ends(reader, element, system, freedoms, &spring));
        FS_APPEND(reader->kept, reader->error, reader->springs, spring);
    }
    return FS_OK;
}

fs_status fs_inp_read_mass(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_members elements;
    fs_inp_rows rows;
    fs_entry *entry;
    double mass;
    if (!reader->element_masses)
        reader->element_masses =
            FS_NEW(reader->scratch, double, reader->mesh.tables[FS_INP_ELEMENTS].count);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
    FS_TRY(fs_inp_entry_of(reader, placed, "ELSET", &entry));
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    FS_TRY(read_constant(&rows, "a mass", &mass));
    for (size_t i = 0; i < elements.count; i++) {
        const fs_index element = fs_inp_member(&elements, i);
        FS_TRY(claim(reader, placed, element, reader->mesh.types[element]->role == FS_INP_MASS));
        reader->element_masses[element] = mass;
        FS_APPEND(
            reader->kept, reader->error, reader->masses,
            (fs_nodal_mass){entry,
                            fs_inp_node_id(reader, fs_inp_element_nodes(&reader->mesh, element)[0]),
                            mass});
    }
    return FS_OK;
}

// Without a direction, a gap acts along the line from its first node to its second.
static fs_status place_gap(const fs_inp_reader *reader, fs_index element, fs_vector3 direction,
                           fs_gap_entry *gap)
{
    const fs_index *nodes = fs_inp_element_nodes(&reader->mesh, element);
    const fs_vector3 *x = reader->mesh.positions;
    gap->nodes[0] = fs_inp_node_id(reader, nodes[0]);
    gap->nodes[1] = fs_inp_node_id(reader, nodes[1]);
    gap->direction =
        fs_unit(fs_length(direction) > 0 ? direction : fs_subtract(x[nodes[1]], x[nodes[0]]));
    if (fs_length(gap->direction) > 0.5)
        return FS_OK;
    return FS_REJECT(reader->error, reader->mesh.tables[FS_INP_ELEMENTS].places[element],
                     "the gap has no direction\nGive its x, y and z after the clearance in *GAP.");
}

// The options of an interaction may follow it.
fs_status fs_inp_read_gap(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_members elements;
    fs_inp_rows rows;
    fs_entry *entry;
    fs_vector3 direction;
    double clearance = 0, area = 0;
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
    FS_TRY(fs_inp_entry_of(reader, placed, "ELSET", &entry));
    fs_inp_interaction *interaction = FS_NEW(reader->kept, fs_inp_interaction, 1);
    fs_gap_entry *gaps = FS_NEW(reader->kept, fs_gap_entry, elements.count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    reader->contacts.interaction = interaction;
    FS_TRY(fs_inp_first_row(placed->card, &rows, reader->error));
    FS_TRY(fs_inp_take_optional(&rows, "a clearance", &clearance));
    FS_TRY(fs_inp_take_vector(&rows, &direction));
    FS_TRY(fs_inp_take_optional(&rows, "an area", &area));
    FS_TRY(fs_inp_take_contact_slope(reader, &rows, &interaction->law));
    for (size_t i = 0; i < elements.count; i++) {
        const fs_index element = fs_inp_member(&elements, i);
        FS_TRY(claim(reader, placed, element, reader->mesh.types[element]->role == FS_INP_GAP));
        FS_TRY(place_gap(reader, element, fs_inp_direction(&placed->scope->placement, direction),
                         &gaps[i]));
        gaps[i].clearance = clearance;
    }
    if (elements.count > 0)
        FS_APPEND(reader->scratch, reader->error, reader->contacts.pairs,
                  (fs_inp_pair){{*entry, .has_name = true, elements.count, gaps}, interaction});
    return FS_OK;
}
