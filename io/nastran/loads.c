// FORCE, MOMENT, PLOAD4, GRAV and RFORCE.
#include "io/nastran/reader.h"

typedef struct {
    fs_bdf *deck;
    FS_GROWING(fs_load_entry) loads;

    // Of the current set.
    const fs_bdf_set *set;
    fs_value_list forces;
    FS_GROWING(fs_face_load) faces;
    fs_location forces_at, faces_at;
} load_list;

static fs_vector3 take_span(const fs_bdf *deck, fs_card *card)
{
    const fs_index from = fs_bdf_take_grid(deck, card, "a grid of the direction");
    return fs_bdf_between(deck, from, fs_bdf_take_grid(deck, card, "a grid of the direction"));
}

// FORCE has a vector, which is not normalised. FORCE1 acts along a line, FORCE2 across two.
static fs_status read_force(load_list *list, fs_card *card)
{
    const fs_bdf *deck = list->deck;
    const char form = card->name.text[strlen(card->name.text) - 1];
    const bool has_vector = !fs_is_digit(form);
    const fs_index grid = fs_bdf_take_grid(deck, card, "G");
    fs_vector3 axes[3], vector;
    if (has_vector)
        fs_frame_axes_at(fs_bdf_take_frame(deck, card, "CID"), deck->mesh->positions[grid], axes);
    const double size = fs_card_required_real(card, "its size");
    vector = has_vector ? fs_along_axes(axes, fs_card_vector(card, "a component N"))
                        : take_span(deck, card);
    if (form == '2')
        vector = fs_cross(vector, take_span(deck, card));
    const double length = fs_length(vector);
    if (length == 0 && !has_vector)
        fs_card_fail(card, "has grids that give no direction\nChoose grids that lie apart.");
    if (length == 0 || size == 0)
        return FS_OK;
    list->forces_at = list->forces.count == 0 ? card->where : list->forces_at;
    FS_APPEND(deck->pool, deck->error, list->forces,
              (fs_nodal_value){deck->mesh->node_ids[grid], fs_unit(vector),
                               list->set->factor * size * (has_vector ? length : 1),
                               card->name.text[0] == 'M'});
    return FS_OK;
}

static fs_status take_direction(const fs_bdf *deck, fs_card *card, fs_face_load *load)
{
    const fs_frame *frame = fs_bdf_take_frame(deck, card, "CID");
    const fs_vector3 vector = fs_card_vector(card, "a component N");
    fs_card_accept(card, "SURF");
    fs_card_accept(card, "NORM");
    if (fs_length(vector) == 0)
        return FS_OK;
    load->direction = fs_unit(vector);
    if (frame->kind == FS_RECTANGULAR)
        load->direction = fs_along_axes(frame->axes, load->direction);
    else
        load->frame = frame;
    return FS_OK;
}

static fs_status read_pload4(load_list *list, fs_card *card)
{
    fs_bdf *deck = list->deck;
    const fs_mesh *mesh = deck->mesh;
    if (!deck->element_map.ids)
        FS_TRY(fs_id_map_build(deck->scratch, mesh->element_ids, mesh->element_count,
                               &deck->element_map, deck->error));
    fs_face_load load = {{fs_card_id(card, "EID")}};
    double values[FS_MAX_FACE_CORNERS] = {fs_card_real(card, "P1", 0)};
    for (int a = 1; a < FS_MAX_FACE_CORNERS; a++)
        values[a] = fs_card_real(card, "P2, P3 or P4", values[0]);
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_bdf_take_face(deck, card, load.face.element, corners);
    FS_TRY(card->status);
    for (int a = 0; a < FS_MAX_FACE_CORNERS; a++) {
        load.face.corners[a] = mesh->node_ids[corners[a % count]];
        load.values[a] = list->set->factor * values[a % count];
    }
    FS_TRY(take_direction(deck, card, &load));
    list->faces_at = list->faces.count == 0 ? card->where : list->faces_at;
    FS_APPEND(deck->pool, deck->error, list->faces, load);
    return FS_OK;
}

static fs_status add_load(load_list *list, const char *name, fs_location where, fs_load_entry load)
{
    const fs_bdf *deck = list->deck;
    load.entry = (fs_entry){where, fs_format(deck->pool, "%s %" PRId64, name, list->set->id)};
    FS_APPEND(deck->pool, deck->error, list->loads, load);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    return FS_OK;
}

// CID, a factor A and a vector. Returns the vector, along the system's rectangular axes.
static fs_vector3 take_scaled_vector(const fs_bdf *deck, fs_card *card, double *factor)
{
    const fs_frame *frame = fs_bdf_take_frame(deck, card, "CID");
    *factor = fs_card_real(card, "A", 0);
    const fs_vector3 vector = fs_card_vector(card, "a component");
    const bool is_axial = frame->kind == FS_CYLINDRICAL && vector.x == 0 && vector.y == 0;
    if (frame->kind != FS_RECTANGULAR && !is_axial)
        fs_card_fail(card, "has its vector in a curved system, where it has no one direction\n"
                           "Give it in a rectangular system.");
    return fs_along_axes(frame->axes, vector);
}

static fs_status read_grav(load_list *list, fs_card *card)
{
    double size;
    const fs_vector3 direction = take_scaled_vector(list->deck, card, &size);
    fs_card_skip(card, 1); // the superelement that has the system
    const fs_load_entry load = {.kind = FS_LOAD_GRAVITY,
                                .vector = fs_scale(list->set->factor * size, direction)};
    return fs_length(load.vector) > 0 ? add_load(list, "GRAV", card->where, load) : FS_OK;
}

// Rates are in revolutions. A set's factor scales the force, and so the square of the speed. RACC
// gives the force m alpha x r, which is the inertia of the opposite acceleration.
static fs_status read_rforce(load_list *list, fs_card *card)
{
    const fs_bdf *deck = list->deck;
    const double factor = list->set->factor;
    const int64_t on_axis = fs_card_integer(card, "G", 0);
    fs_load_entry load = {.kind = FS_LOAD_SPIN, .has_point = true, .pulls_inwards = factor < 0};
    if (on_axis != 0)
        load.point = deck->mesh->positions[fs_bdf_find_grid(deck, card, on_axis)];
    double speed;
    const fs_vector3 axis = fs_scale(2 * M_PI, take_scaled_vector(deck, card, &speed));
    fs_card_skip(card, 1); // lumped or coupled mass
    load.vector = fs_scale(speed * sqrt(fabs(factor)), axis);
    load.angular_acceleration = fs_scale(-factor * fs_card_real(card, "RACC", 0), axis);
    fs_card_skip(card, 1);
    if (fs_card_integer(card, "IDRF", 0) != 0)
        fs_card_fail(card,
                     "spins only a part of the model, which is not supported\nBlank its IDRF.");
    return add_load(list, "RFORCE", card->where, load);
}

static fs_status read_card(load_list *list, fs_card *card)
{
    const char *name = card->name.text;
    if (fs_is_among(name, "SPCD LOAD"))
        return FS_OK;
    if (fs_is_among(name, "FORCE FORCE1 FORCE2 MOMENT MOMENT1 MOMENT2"))
        FS_TRY(read_force(list, card));
    else if (fs_is_among(name, "PLOAD4"))
        FS_TRY(read_pload4(list, card));
    else if (fs_is_among(name, "GRAV"))
        FS_TRY(read_grav(list, card));
    else if (fs_is_among(name, "RFORCE"))
        FS_TRY(read_rforce(list, card));
    else
        fs_card_fail(card, "is not a supported load\nUse FORCE, MOMENT, PLOAD4, GRAV or RFORCE.");
    return fs_card_close(card);
}

static fs_status read_set(load_list *list, const fs_bdf_set *set)
{
    list->set = set;
    list->forces.count = list->faces.count = 0;
    for (size_t i = 0; i < set->count; i++) {
        fs_card card;
        fs_bdf_open(list->deck, &set->cards[i], &card);
        FS_TRY(read_card(list, &card));
    }
    if (list->forces.count > 0)
        FS_TRY(add_load(list, "FORCE", list->forces_at,
                        (fs_load_entry){.kind = FS_LOAD_NODAL_FORCES,
                                        .forces = {list->forces.count, list->forces.items}}));
    if (list->faces.count > 0)
        FS_TRY(add_load(list, "PLOAD4", list->faces_at,
                        (fs_load_entry){.kind = FS_LOAD_LISTED_FACES,
                                        .face_count = list->faces.count,
                                        .faces = list->faces.items}));
    return FS_OK;
}

fs_status fs_bdf_read_loads(fs_bdf *deck, const fs_bdf_subcase *subcase,
                            fs_description *description)
{
    load_list list = {deck};
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(deck, FS_LOAD_SETS, subcase->load, &sets));
    for (size_t i = 0; i < sets.count; i++)
        FS_TRY(read_set(&list, &sets.items[i]));
    if (subcase->temperature.id != 0) {
        fs_load_entry load;
        FS_TRY(fs_bdf_read_temperatures(deck, subcase, &load));
        FS_APPEND(deck->pool, deck->error, list.loads, load);
    }
    description->load_count = (int)list.loads.count;
    description->loads = list.loads.items;
    return FS_OK;
}
