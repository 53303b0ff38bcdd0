// Rigid elements, RBE3 and MPC.
#include "io/nastran/reader.h"

typedef struct {
    fs_bdf *deck;
    FS_GROWING(fs_coupling_entry) couplings;
    FS_GROWING(fs_equation_entry) equations;
    FS_GROWING(fs_coupling_member) members; // of the current coupling
} constraint_list;

// Three components together need no axes.
static fs_status make_member(const fs_bdf *deck, fs_index grid, unsigned components, double weight,
                             fs_coupling_member *member)
{
    *member = (fs_coupling_member){deck->mesh->node_ids[grid], components, NULL, weight};
    const bool is_whole =
        components % 8 % FS_TRANSLATIONS == 0 && components / 8 % FS_TRANSLATIONS == 0;
    if (is_whole || deck->source.motion_systems[grid] == 0)
        return FS_OK;
    fs_vector3 *axes = FS_NEW(deck->pool, fs_vector3, 3);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    fs_bdf_grid_axes(deck, grid, axes);
    member->axes = axes;
    return FS_OK;
}

static fs_status add_member(constraint_list *list, fs_index grid, unsigned components,
                            double weight)
{
    fs_coupling_member member;
    FS_TRY(make_member(list->deck, grid, components, weight, &member));
    FS_APPEND(list->deck->pool, list->deck->error, list->members, member);
    return FS_OK;
}

static fs_status take_members(constraint_list *list, fs_card *card, const char *name, double weight)
{
    const unsigned components = fs_card_required_components(card, name);
    fs_grid_list grids;
    FS_TRY(fs_bdf_take_grids(list->deck, card, &grids));
    for (size_t i = 0; i < grids.count; i++)
        FS_TRY(add_member(list, grids.items[i], components, weight));
    return FS_OK;
}

static fs_status add_coupling(constraint_list *list, const fs_entry *entry, bool is_rigid,
                              fs_index centre, unsigned components)
{
    fs_coupling_entry coupling = {*entry, is_rigid, .member_count = list->members.count,
                                  .members = list->members.items};
    FS_TRY(make_member(list->deck, centre, components, 0, &coupling.centre));
    FS_APPEND(list->deck->pool, list->deck->error, list->couplings, coupling);
    list->deck->rotates[centre] = true;
    list->members.count = 0;
    return FS_OK;
}

static fs_status read_rbe2(constraint_list *list, fs_card *card, const fs_entry *entry)
{
    const fs_index centre = fs_bdf_take_grid(list->deck, card, "GN");
    FS_TRY(take_members(list, card, "CM", 0));
    return add_coupling(list, entry, true, centre, FS_ALL_COMPONENTS);
}

// UM only chooses which components the same equations are solved for.
static fs_status read_rbe3(constraint_list *list, fs_card *card, const fs_entry *entry)
{
    fs_card_skip(card, 1);
    const fs_index centre = fs_bdf_take_grid(list->deck, card, "REFGRID");
    const unsigned components = fs_card_required_components(card, "REFC");
    do {
        const double weight = fs_card_required_real(card, "a weight");
        if (weight < 0)
            fs_card_fail(card, "has the weight %g\nA weight cannot be negative.", weight);
        FS_TRY(take_members(list, card, "a group's components", weight));
    } while (fs_card_has_more(card) && fs_card_peek(card) == FS_REAL_FIELD);
    if (fs_card_accept(card, "UM"))
        while (fs_card_has_more(card) && fs_card_peek(card) == FS_INTEGER_FIELD)
            fs_card_skip(card, 1);
    fs_card_accept(card, "ALPHA");
    return add_coupling(list, entry, false, centre, components);
}

// Without dependent components, all six that are not independent are.
static fs_status read_rbar(constraint_list *list, fs_card *card, const fs_entry *entry)
{
    fs_index ends[2];
    unsigned independent[2] = {FS_ALL_COMPONENTS}, dependent[2] = {0};
    const bool is_short = fs_is_word(&card->name, "RBAR1");
    for (int end = 0; end < 2; end++)
        ends[end] = fs_bdf_take_grid(list->deck, card, "GA or GB");
    for (int end = 0; end < 2 && !is_short; end++)
        independent[end] = fs_card_components(card, "CNA or CNB");
    for (int end = is_short; end < 2; end++)
        dependent[end] = fs_card_components(card, "CMA or CMB");
    const int centre = independent[1] == FS_ALL_COMPONENTS;
    if (dependent[0] + dependent[1] == 0)
        dependent[!centre] = FS_ALL_COMPONENTS;
    else if (independent[centre] != FS_ALL_COMPONENTS || dependent[centre] != 0)
        fs_card_fail(card, "releases components while both ends have independent ones, which is "
                           "not supported\nMake 123456 of one end independent.");
    FS_TRY(add_member(list, ends[!centre], dependent[!centre], 0));
    return add_coupling(list, entry, true, ends[centre], FS_ALL_COMPONENTS);
}

static fs_status add_equation(constraint_list *list, const fs_entry *entry, fs_value_list terms)
{
    FS_APPEND(list->deck->pool, list->deck->error, list->equations,
              (fs_equation_entry){entry, {terms.count, terms.items}});
    return FS_OK;
}

// The ends keep their distance.
static fs_status read_rrod(constraint_list *list, fs_card *card, const fs_entry *entry)
{
    const fs_bdf *deck = list->deck;
    fs_index ends[2];
    for (int end = 0; end < 2; end++)
        ends[end] = fs_bdf_take_grid(deck, card, "GA or GB");
    fs_card_skip(card, 2);
    const fs_vector3 rod = fs_bdf_between(deck, ends[0], ends[1]);
    if (fs_length(rod) == 0)
        fs_card_fail(card, "has no length\nGive it two grids that lie apart.");
    fs_value_list terms = {0};
    for (int end = 0; end < 2; end++)
        FS_APPEND(deck->pool, deck->error, terms,
                  (fs_nodal_value){deck->mesh->node_ids[ends[end]], fs_unit(rod), 1 - 2 * end});
    FS_TRY(add_equation(list, entry, terms));
    list->equations.items[list->equations.count - 1].is_rod = true;
    return FS_OK;
}

static fs_status read_element(constraint_list *list, fs_line line)
{
    fs_bdf *deck = list->deck;
    fs_card card;
    fs_card_open(&card, line, deck->error);
    const fs_entry *entry = fs_bdf_element_entry(deck, &card);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    FS_TRY(fs_is_word(&card.name, "RBE2")   ? read_rbe2(list, &card, entry)
           : fs_is_word(&card.name, "RBE3") ? read_rbe3(list, &card, entry)
           : fs_is_word(&card.name, "RROD") ? read_rrod(list, &card, entry)
                                            : read_rbar(list, &card, entry));
    if (fs_card_real(&card, "ALPHA", 0) != 0)
        deck->rigid_expansion_at = card.where;
    fs_card_real(&card, "TREF", 0);
    return fs_card_close(&card);
}

static fs_status read_mpc(constraint_list *list, fs_card *card, int64_t set)
{
    const fs_bdf *deck = list->deck;
    fs_entry *entry = FS_NEW(deck->pool, fs_entry, 1);
    const char *name = fs_format(deck->pool, "MPC %" PRId64, set);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    *entry = (fs_entry){card->where, name};
    fs_value_list terms = {0};
    do {
        const fs_index grid = fs_bdf_take_grid(deck, card, "a grid");
        const int component = fs_bdf_take_component(card, "a component");
        FS_APPEND(deck->pool, deck->error, terms,
                  fs_bdf_component(deck, grid, component, fs_card_real(card, "a factor", 0)));
    } while (fs_card_has_more(card));
    FS_TRY(card->status);
    return add_equation(list, entry, terms);
}

static fs_status keep_edge_straight(constraint_list *list, const fs_bdf_added_node *added)
{
    const fs_bdf *deck = list->deck;
    fs_entry *entry = FS_NEW(deck->pool, fs_entry, 1);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    *entry = (fs_entry){{deck->input->path}, "missing mid-edge grids"};
    for (int axis = 0; axis < 3; axis++) {
        fs_value_list terms = {0};
        FS_APPEND(deck->pool, deck->error, terms, (fs_nodal_value){added->id, fs_axis(axis), 2});
        for (int end = 0; end < 2; end++)
            FS_APPEND(deck->pool, deck->error, terms,
                      (fs_nodal_value){deck->mesh->node_ids[added->ends[end]], fs_axis(axis), -1});
        FS_TRY(add_equation(list, entry, terms));
    }
    return FS_OK;
}

// Grids outside the solid elements have rotations, and so have the centres of couplings.
static fs_status find_rotating_grids(fs_bdf *deck)
{
    const fs_mesh *mesh = deck->mesh;
    deck->rotates = FS_NEW(deck->scratch, bool, mesh->node_count);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    memset(deck->rotates, true, (size_t)mesh->node_count);
    for (size_t i = 0; i < (size_t)mesh->element_count * (size_t)mesh->nodes_per_element; i++)
        if (mesh->element_nodes[i] >= 0 && mesh->element_nodes[i] < mesh->node_count)
            deck->rotates[mesh->element_nodes[i]] = false;
    return FS_OK;
}

fs_status fs_bdf_read_constraints(fs_bdf *deck, fs_bdf_choice mpc, fs_description *description)
{
    constraint_list list = {deck};
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(deck, FS_MPC_SETS, mpc, &sets));
    if (sets.count + deck->rigid_elements.count + deck->springs_and_masses.count > 0)
        FS_TRY(find_rotating_grids(deck));
    for (size_t i = 0; i < deck->added_nodes.count; i++)
        if (!deck->added_nodes.items[i].is_on_linear_element)
            FS_TRY(keep_edge_straight(&list, &deck->added_nodes.items[i]));
    for (size_t i = 0; i < deck->rigid_elements.count; i++)
        FS_TRY(read_element(&list, deck->rigid_elements.items[i]));
    for (size_t i = 0; i < sets.count; i++)
        for (size_t k = 0; k < sets.items[i].count; k++) {
            fs_card card;
            fs_bdf_open(deck, &sets.items[i].cards[k], &card);
            if (fs_is_word(&card.name, "MPC"))
                FS_TRY(read_mpc(&list, &card, sets.items[i].id));
        }
    description->coupling_count = (int)list.couplings.count;
    description->couplings = list.couplings.items;
    description->discrete.equation_count = list.equations.count;
    description->discrete.equations = list.equations.items;
    return FS_OK;
}
