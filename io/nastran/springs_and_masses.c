// CELAS1, CELAS2, CBUSH and CONM2.
#include "io/nastran/reader.h"

// As a share of its trace, how far a rounded tensor of inertia may be from a possible one.
static const double INERTIA_TOLERANCE = 1e-4;

typedef struct {
    fs_bdf *deck;
    FS_GROWING(fs_spring_entry) springs;
    FS_GROWING(fs_nodal_mass) masses;
} part_list;

static fs_status open_property(const fs_bdf *deck, fs_card *card, const char *name,
                               fs_card *property)
{
    const int64_t id = fs_card_id(card, "PID");
    FS_TRY(fs_bdf_open_only(deck, FS_SPRING_PROPERTIES, id, card, name, property));
    if (!fs_is_word(&property->name, name))
        fs_card_fail(card, "needs a %s, not a %s\nCheck its PID.", name, property->name.text);
    return card->status;
}

static fs_status read_celas(part_list *list, fs_card *card, const fs_entry *entry)
{
    const fs_bdf *deck = list->deck;
    fs_card property, *source = card;
    if (fs_is_word(&card->name, "CELAS1"))
        FS_TRY(open_property(deck, card, "PELAS", source = &property));
    fs_spring_entry spring = {entry, fs_card_required_real(source, "K")};
    FS_TRY(source->status);
    for (int end = 0; end < 2; end++) {
        const int64_t id = fs_card_integer(card, "a grid", 0);
        if (id == 0) {
            fs_card_skip(card, 1);
            continue;
        }
        const int component = fs_bdf_take_component(card, "a component");
        spring.ends[spring.end_count++] =
            fs_bdf_component(deck, fs_bdf_find_grid(deck, card, id), component, 0);
    }
    if (spring.end_count == 0)
        fs_card_fail(card, "names no grid\nGive it G1 and C1.");
    fs_card_skip(card, 2); // damping, and a factor for Nastran's stress
    FS_APPEND(deck->pool, deck->error, list->springs, spring);
    return FS_OK;
}

static fs_status read_pbush(fs_card *card, double stiffnesses[6])
{
    while (fs_card_has_more(card)) {
        const fs_card_word line = fs_card_text(card);
        if (!fs_is_among(line.text, "K B GE RCV"))
            fs_card_fail(card, "has a line \"%s\", which is not supported\nK, B, GE and RCV are.",
                         line.text);
        for (int i = 0; i < 6; i++) {
            const double value = fs_card_real(card, "a value", 0);
            if (fs_is_word(&line, "K"))
                stiffnesses[i] = value;
        }
    }
    return card->status;
}

// Without CID, x runs from A to B and y lies towards a vector. Axes that are left open are zero.
static void take_bush_axes(const fs_bdf *deck, fs_card *card, fs_index grid, fs_vector3 span,
                           fs_vector3 axes[3])
{
    fs_vector3 towards;
    if (fs_card_peek(card) == FS_INTEGER_FIELD) {
        towards = fs_bdf_between(deck, grid, fs_bdf_take_grid(deck, card, "G0"));
        fs_card_skip(card, 2);
    } else {
        fs_bdf_grid_axes(deck, grid, axes);
        towards = fs_along_axes(axes, fs_card_vector(card, "the vector X"));
    }
    const fs_vector3 across = fs_cross(span, towards), none = {0};
    axes[0] = fs_length(span) > 0 ? fs_unit(span) : none;
    axes[2] = fs_length(across) > 0 ? fs_unit(across) : none;
    axes[1] = fs_cross(axes[2], axes[0]);
    const int64_t system = fs_card_integer(card, "CID", -1);
    if (system >= 0)
        fs_frame_axes_at(fs_bdf_find_frame(deck, card, system), deck->mesh->positions[grid], axes);
}

// From A to where the springs lie.
static fs_vector3 take_bush_arm(const fs_bdf *deck, fs_card *card, fs_index grid, fs_vector3 span)
{
    const double share = fs_card_real(card, "S", 0.5);
    const int64_t system = fs_card_integer(card, "OCID", -1);
    const fs_vector3 offset = fs_card_vector(card, "an offset");
    if (system < 0)
        return fs_scale(share, span);
    fs_vector3 axes[3];
    fs_frame_axes_at(fs_bdf_find_frame(deck, card, system), deck->mesh->positions[grid], axes);
    return fs_along_axes(axes, offset);
}

// Six springs at one place, which rigid arms join to the grids.
static fs_status read_cbush(part_list *list, fs_card *card, const fs_entry *entry)
{
    const fs_bdf *deck = list->deck;
    fs_card property;
    double stiffnesses[6] = {0};
    FS_TRY(open_property(deck, card, "PBUSH", &property));
    FS_TRY(read_pbush(&property, stiffnesses));
    const fs_index a = fs_bdf_take_grid(deck, card, "GA");
    const int64_t second = fs_card_integer(card, "GB", 0);
    const fs_index b = second == 0 ? a : fs_bdf_find_grid(deck, card, second);
    const fs_vector3 span = fs_bdf_between(deck, a, b);
    fs_vector3 axes[3];
    take_bush_axes(deck, card, a, span, axes);
    const fs_vector3 arm = take_bush_arm(deck, card, a, span);
    if (second == 0 && fs_length(arm) > 0)
        fs_card_fail(card, "is grounded at an offset, which is not supported\nGive it a fixed GB.");
    // Between grids without rotations, a spring against turning resists nothing.
    for (int i = 0; i < (deck->rotates[a] || deck->rotates[b] ? 6 : 3); i++) {
        if (stiffnesses[i] == 0)
            continue;
        if (fs_length(axes[i % 3]) == 0)
            fs_card_fail(card,
                         "has no axis for K%d\nGive it a CID, or grids that lie apart and a "
                         "vector off their line.",
                         i + 1);
        FS_APPEND(deck->pool, deck->error, list->springs,
                  (fs_spring_entry){entry,
                                    stiffnesses[i],
                                    second == 0 ? 1 : 2,
                                    {{deck->mesh->node_ids[a], axes[i % 3], 0, i >= 3},
                                     {deck->mesh->node_ids[b], axes[i % 3], 0, i >= 3}},
                                    {arm, fs_subtract(arm, span)}});
    }
    return FS_OK;
}

// The second moments S = integral of r r' dm = trace(I) / 2 - I. The card gives the products of
// inertia as such integrals, without the tensor's minus sign.
static void take_second_moments(fs_card *card, double moments[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            moments[i][j] = moments[j][i] = fs_card_real(card, "a moment of inertia", 0);
    const double half_trace = (moments[0][0] + moments[1][1] + moments[2][2]) / 2;
    for (int i = 0; i < 3; i++)
        moments[i][i] = half_trace - moments[i][i];
}

// S = sum of v v', by Cholesky's method with pivots. Returns whether that leaves nothing.
static bool split_into_dyads(double moments[3][3], fs_vector3 vectors[3])
{
    const double tolerance = INERTIA_TOLERANCE * (moments[0][0] + moments[1][1] + moments[2][2]);
    for (int k = 0; k < 3; k++) {
        int pivot = moments[1][1] > moments[0][0];
        pivot = moments[2][2] > moments[pivot][pivot] ? 2 : pivot;
        const double *row = moments[pivot];
        vectors[k] = fs_scale(row[pivot] > 1e-8 * tolerance ? 1 / sqrt(row[pivot]) : 0,
                              (fs_vector3){row[0], row[1], row[2]});
        for (int i = 0; i < 9; i++)
            moments[i / 3][i % 3] -=
                fs_component(vectors[k], i / 3) * fs_component(vectors[k], i % 3);
    }
    bool is_spent = true;
    for (int i = 0; i < 9; i++)
        is_spent &= fabs(moments[i / 3][i % 3]) <= tolerance;
    return is_spent;
}

// Six points, of m / 6 at +- sqrt(3 / m) v, have the body's mass, centre and inertia.
static fs_status add_body(part_list *list, fs_card *card, fs_nodal_mass body,
                          const fs_vector3 axes[3], double moments[3][3])
{
    const fs_bdf *deck = list->deck;
    fs_vector3 vectors[3];
    if (!split_into_dyads(moments, vectors) || body.mass == 0)
        fs_card_fail(card, "has moments of inertia that no body of its mass can have\nGive it a "
                           "mass, and make no principal moment exceed the sum of the other two.");
    for (int i = 0; i < 6; i++) {
        const double reach = (i % 2 ? -1 : 1) * sqrt(3 * deck->mass_factor / body.mass);
        FS_APPEND(deck->pool, deck->error, list->masses,
                  (fs_nodal_mass){
                      body.entry, body.node, body.mass / 6,
                      fs_add_scaled(body.offset, reach, fs_along_axes(axes, vectors[i / 2]))});
    }
    return FS_OK;
}

static fs_status read_conm2(part_list *list, fs_card *card, const fs_entry *entry)
{
    const fs_bdf *deck = list->deck;
    const fs_index grid = fs_bdf_take_grid(deck, card, "G");
    const fs_vector3 position = deck->mesh->positions[grid];
    const int64_t system = fs_card_integer(card, "CID", 0);
    fs_nodal_mass body = {entry, deck->mesh->node_ids[grid],
                          deck->mass_factor * fs_card_real(card, "M", 0)};
    if (body.mass < 0)
        fs_card_fail(card, "has a negative mass\nGive one of 0 or more.");
    fs_vector3 axes[3];
    fs_frame_axes_at(fs_bdf_find_frame(deck, card, system == -1 ? 0 : system), position, axes);
    body.offset = fs_along_axes(axes, fs_card_vector(card, "an offset"));
    if (system == -1)
        body.offset = fs_subtract(body.offset, position);
    fs_card_skip(card, 1);
    double moments[3][3];
    take_second_moments(card, moments);
    // Under gravity alone, and at a grid that cannot turn, the inertia does nothing.
    const bool may_turn = deck->solution == FS_MODAL || deck->inertia_relief_at.file || deck->spins;
    if (may_turn && deck->rotates[grid] && moments[0][0] + moments[1][1] + moments[2][2] != 0)
        return add_body(list, card, body, axes, moments);
    if (body.mass > 0)
        FS_APPEND(deck->pool, deck->error, list->masses, body);
    return FS_OK;
}

fs_status fs_bdf_read_springs_and_masses(fs_bdf *deck, fs_discrete_parts *parts)
{
    part_list list = {deck};
    for (size_t i = 0; i < deck->springs_and_masses.count; i++) {
        fs_card card;
        fs_card_open(&card, deck->springs_and_masses.items[i], deck->error);
        const fs_entry *entry = fs_bdf_element_entry(deck, &card);
        FS_CHECK_MEMORY(deck->pool, deck->error);
        FS_TRY(fs_is_word(&card.name, "CONM2")   ? read_conm2(&list, &card, entry)
               : fs_is_word(&card.name, "CBUSH") ? read_cbush(&list, &card, entry)
                                                 : read_celas(&list, &card, entry));
        FS_TRY(fs_card_close(&card));
    }
    parts->spring_count = list.springs.count;
    parts->springs = list.springs.items;
    parts->mass_count = list.masses.count;
    parts->masses = list.masses.items;
    return FS_OK;
}
