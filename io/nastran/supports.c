// SPC, SPC1, the PS of grids, and SPCD. Each set becomes a support, and so has its own reaction.
#include "io/nastran/reader.h"

#include <stdlib.h>

// An SPCD's value, which replaces that of any support.
typedef struct {
    int64_t key; // 6 * grid + component
    double value;
    fs_location where;
    bool is_fixed;
} enforced_value;

typedef struct {
    fs_bdf *deck;
    FS_GROWING(enforced_value) enforced; // by ascending key
    FS_GROWING(fs_support_entry) supports;
    fs_value_list prescribed; // by the current support
} support_list;

static int compare_keys(const void *first, const void *second)
{
    const enforced_value *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static int compare_keys_and_lines(const void *first, const void *second)
{
    const enforced_value *a = first, *b = second;
    return a->key != b->key ? compare_keys(a, b)
                            : (a->where.line > b->where.line) - (a->where.line < b->where.line);
}

static bool has_rotations(const fs_bdf *deck, fs_index grid)
{
    return deck->rotates && deck->rotates[grid];
}

static fs_status prescribe(support_list *list, fs_index grid, unsigned components, double value)
{
    const fs_bdf *deck = list->deck;
    for (int component = 0; component < (has_rotations(deck, grid) ? 6 : 3); component++) {
        if (!(components >> component & 1))
            continue;
        const enforced_value wanted = {6 * (int64_t)grid + component};
        enforced_value *enforced = list->enforced.count == 0
                                       ? NULL
                                       : bsearch(&wanted, list->enforced.items,
                                                 list->enforced.count, sizeof wanted, compare_keys);
        if (enforced)
            enforced->is_fixed = true;
        FS_APPEND(deck->pool, deck->error, list->prescribed,
                  fs_bdf_component(deck, grid, component, enforced ? enforced->value : value));
    }
    return FS_OK;
}

static fs_status end_support(support_list *list, fs_location where, const char *name)
{
    const fs_bdf *deck = list->deck;
    FS_CHECK_MEMORY(deck->pool, deck->error);
    if (list->prescribed.count > 0)
        FS_APPEND(deck->pool, deck->error, list->supports,
                  (fs_support_entry){{where, name},
                                     .kind = FS_SUPPORT_LISTED,
                                     .listed = {list->prescribed.count, list->prescribed.items}});
    list->prescribed = (fs_value_list){0};
    return FS_OK;
}

// SPC and SPCD: a grid, its components and a value, twice.
static fs_status read_triples(support_list *list, fs_card *card, bool enforcing)
{
    const fs_bdf *deck = list->deck;
    do {
        const fs_index grid = fs_bdf_take_grid(deck, card, "a grid");
        const unsigned components = fs_card_required_components(card, "its components");
        const double value = fs_card_real(card, "a displacement", 0);
        if (value != 0 && !(components & FS_TRANSLATIONS) && !has_rotations(deck, grid))
            fs_card_fail(card,
                         "turns grid %" PRId64
                         ", but the grids of solid elements have no rotations\n"
                         "Join them by an RBE2, and turn its centre.",
                         deck->mesh->node_ids[grid]);
        if (!enforcing)
            FS_TRY(prescribe(list, grid, components, value));
        for (int component = 0; enforcing && component < 6; component++)
            if (components >> component & 1)
                FS_APPEND(deck->scratch, deck->error, list->enforced,
                          (enforced_value){6 * (int64_t)grid + component, value, card->where});
    } while (fs_card_has_more(card));
    return card->status;
}

static fs_status read_spc1(support_list *list, fs_card *card)
{
    const unsigned components = fs_card_required_components(card, "C");
    fs_grid_list grids;
    FS_TRY(fs_bdf_take_grids(list->deck, card, &grids));
    for (size_t i = 0; i < grids.count; i++)
        FS_TRY(prescribe(list, grids.items[i], components, 0));
    return fs_card_close(card);
}

static fs_status read_set(support_list *list, const fs_bdf_set *set)
{
    const fs_bdf *deck = list->deck;
    for (size_t i = 0; i < set->count; i++) {
        fs_card card;
        fs_bdf_open(deck, &set->cards[i], &card);
        if (fs_is_word(&card.name, "SPC"))
            FS_TRY(read_triples(list, &card, false));
        else if (fs_is_word(&card.name, "SPC1"))
            FS_TRY(read_spc1(list, &card));
    }
    return end_support(list, fs_line_location(fs_bdf_line_of(deck, set->cards)),
                       fs_format(deck->pool, "spc_%" PRId64, set->id));
}

static fs_status merge_enforced(support_list *list)
{
    enforced_value *values = list->enforced.items, previous = {-1};
    qsort(values, list->enforced.count, sizeof *values, compare_keys_and_lines);
    size_t kept = 0;
    for (size_t i = 0; i < list->enforced.count; i++) {
        const enforced_value next = values[i];
        if (next.key != previous.key)
            values[kept++] = next;
        else if (next.value != previous.value)
            return FS_REJECT(list->deck->error, next.where,
                             "SPCD gives component %d of grid %" PRId64 " another value than line "
                             "%ld does\nKeep only one.",
                             (int)(next.key % 6) + 1, list->deck->mesh->node_ids[next.key / 6],
                             previous.where.line);
        previous = next;
    }
    list->enforced.count = kept;
    return FS_OK;
}

// Only the set that the case control names may have an SPCD, and no LOAD card scales that.
static fs_status read_enforced(support_list *list, fs_bdf_choice load)
{
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(list->deck, FS_LOAD_SETS, load, &sets));
    for (size_t i = 0; i < sets.count; i++)
        for (size_t k = 0; k < sets.items[i].count; k++) {
            const fs_bdf_set *set = &sets.items[i];
            if (!fs_bdf_is_card(list->deck, &set->cards[k], "SPCD"))
                continue;
            fs_card card;
            fs_bdf_open(list->deck, &set->cards[k], &card);
            if (set->id != load.id)
                fs_card_fail(&card,
                             "is in set %" PRId64 ", which LOAD %" PRId64 " lists: MSC's Nastran "
                             "ignores it there, and Autodesk's applies it\nTo apply it, write "
                             "SPCD,%" PRId64 " with %g times its value. To ignore it, remove it.",
                             set->id, load.id, load.id, set->factor);
            FS_TRY(card.status);
            FS_TRY(read_triples(list, &card, true));
        }
    return list->enforced.count > 0 ? merge_enforced(list) : FS_OK;
}

fs_status fs_bdf_read_supports(fs_bdf *deck, fs_bdf_choice spc, fs_bdf_choice load,
                               fs_description *description)
{
    support_list list = {deck};
    fs_bdf_sets sets;
    FS_TRY(read_enforced(&list, load));
    FS_TRY(fs_bdf_select(deck, FS_SPC_SETS, spc, &sets));
    for (size_t i = 0; i < sets.count; i++)
        FS_TRY(read_set(&list, &sets.items[i]));

    for (fs_index grid = 0; grid < deck->mesh->node_count; grid++)
        if (deck->source.fixed[grid])
            FS_TRY(prescribe(&list, grid, deck->source.fixed[grid], 0));
    FS_TRY(end_support(&list, (fs_location){deck->input->path}, "ps"));

    for (size_t i = 0; i < list.enforced.count; i++) {
        const enforced_value *value = &list.enforced.items[i];
        if (!value->is_fixed)
            FS_TRY(prescribe(&list, (fs_index)(value->key / 6), 1U << value->key % 6, 0));
    }
    FS_TRY(end_support(&list, load.where, "spcd"));
    description->support_count = (int)list.supports.count;
    description->supports = list.supports.items;
    return FS_OK;
}
