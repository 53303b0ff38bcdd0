// Sorts the bulk data's cards by what they are for, and resolves the sets that subcases select.
#include "io/nastran/reader.h"

#include <stdlib.h>

enum { DEEPEST_SET = 8, MOST_SELECTED_SETS = 10000 };

// The loads that are not supported are refused only if they are selected.
static const char *const FAMILY_CARDS[FS_FAMILY_COUNT] = {
    [FS_SPC_SETS] = "SPC SPC1 SPCADD",
    [FS_MPC_SETS] = "MPC MPCADD",
    [FS_LOAD_SETS] = ("FORCE PLOAD4 FORCE1 FORCE2 MOMENT MOMENT1 MOMENT2 GRAV RFORCE SPCD LOAD "
                      "PLOAD PLOAD1 PLOAD2 PLOADX1 ACCEL ACCEL1 RFORCE1 SLOAD DAREA"),
    [FS_TEMPERATURE_SETS] = "TEMP TEMPD",
    [FS_METHOD_SETS] = "EIGRL EIGR EIGB",
    [FS_PROPERTIES] = "PSOLID",
    [FS_SPRING_PROPERTIES] = "PELAS PBUSH",
    [FS_MATERIALS] = "MAT1 MAT9 MAT11 MAT2 MAT3 MAT8 MAT10",
};

// Each acts only through an element or a command that is refused, or on the output.
static const char IGNORED_CARDS[] =
    "PSHELL PCOMP PCOMPG PBAR PBARL PBEAM PBEAML PROD PSHEAR MAT4 MAT5 PLOTEL SET1 SET3 SEQGP USET "
    "USET1 DLOAD RLOAD1 RLOAD2 TLOAD1 TLOAD2 LSEQ FREQ FREQ1 FREQ2 FREQ3 FREQ4 FREQ5 TSTEP TSTEPNL "
    "NLPARM EIGC TABLED1 TABLED2 TABLED3 TABLED4 TABDMP1 TABLEM1 "
    "TABLEM2 TABLEM3 TABLEM4 TABLES1 TABLEST MATT4 MATT5 HDF5OUT ITER ECHOON ECHOOFF "
    "MONPNT1 MONPNT2 MONPNT3 MONSUM AECOMP AELIST GROUP NLSTEP NLPCI";

// The tables are looked up only if the case control selects temperatures.
static const char TABULATED_MATERIALS[] = "MATT1 MATT9 MATT11";

static const struct {
    const char *cards, *kind;
} REFUSED[] = {
    {"MATS1 MATEP MATHP MATHE CREEP", "a nonlinear material"},
    {TABULATED_MATERIALS, "a material that depends on temperature"},
    {"BCTSET BCTABLE BCTABL1 BCBODY BCBODY1 BCONECT BCTADD BGSET BGADD BSURF BSURFS CONTACT CGAP",
     "contact or glue"},
    {"BEGIN SESET SEBULK ASET ASET1 OMIT OMIT1 QSET QSET1", "a superelement or a reduction"},
    {"CYJOIN CYAX CYSYM", "cyclic symmetry"},
    {"SPOINT EPOINT", "a scalar point"},
};

fs_status fs_bdf_skip(fs_bdf *deck, const char *name)
{
    enum { MOST_LISTED = 100 };
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    for (size_t i = 0; i < deck->skipped.count; i++)
        if (i == MOST_LISTED - 1 || strcmp(deck->skipped.items[i], name) == 0)
            return FS_OK;
    FS_APPEND(deck->scratch, deck->error, deck->skipped, fs_format(deck->scratch, "%s", name));
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    return FS_OK;
}

// A TEMPD holds up to four sets, and a PELAS two.
static fs_status join_sets(fs_bdf *deck, fs_bdf_family family, size_t position, fs_card *card)
{
    const int stride = fs_is_word(&card->name, "TEMPD") ? 2 : fs_is_word(&card->name, "PELAS") * 4;
    do {
        FS_APPEND(deck->scratch, deck->error, deck->families[family],
                  (fs_bdf_set_card){fs_card_id(card, "its number"), position});
        fs_card_skip(card, stride - 1);
    } while (stride > 0 && fs_card_has_more(card));
    return card->status;
}

static fs_status refuse(fs_card *card)
{
    if (!*card->name.text)
        return FS_REJECT(card->error, card->where,
                         "this line starts with no card's name\nStart a comment with $. "
                         "Replication with = is not supported: write the cards out.");
    for (size_t i = 0; i < sizeof REFUSED / sizeof *REFUSED; i++)
        if (fs_is_among(card->name.text, REFUSED[i].cards))
            fs_card_fail(card,
                         "describes %s, which is not supported\nRemove it only if the model is "
                         "right without it.",
                         REFUSED[i].kind);
    fs_card_fail(card, "is not a supported card, and may change the answer\nCheck its spelling. "
                       "Remove it only if the model is right without it.");
    return card->status;
}

static bool is_unused(const fs_bdf *deck, fs_card *card)
{
    if (fs_is_word(&card->name, "DTI"))
        return fs_card_accept(card, "UNITS");
    if (!fs_is_word(&card->name, "MDLPRM"))
        return fs_is_among(card->name.text, IGNORED_CARDS) ||
               (!deck->has_temperatures && fs_is_among(card->name.text, TABULATED_MATERIALS));
    while (fs_card_has_more(card) && fs_card_accept(card, "HDF5"))
        fs_card_skip(card, 1);
    return !fs_card_has_more(card);
}

static fs_status sort_card(fs_bdf *deck, size_t position)
{
    const fs_line line = deck->source.bulk.others.items[position];
    fs_card card;
    fs_card_open(&card, line, deck->error);
    const char *name = card.name.text;
    deck->spins |= fs_is_word(&card.name, "RFORCE");
    deck->enforces |= fs_is_word(&card.name, "SPCD");
    for (fs_bdf_family family = 0; family < FS_FAMILY_COUNT; family++)
        if (fs_is_among(name, FAMILY_CARDS[family]))
            return join_sets(deck, family, position, &card);
    if (fs_is_among(name, "RBE2 RBE3 RBAR RBAR1 RROD"))
        FS_APPEND(deck->scratch, deck->error, deck->rigid_elements, line);
    else if (fs_is_among(name, "CELAS1 CELAS2 CBUSH CONM2"))
        FS_APPEND(deck->scratch, deck->error, deck->springs_and_masses, line);
    else if (fs_is_among(name, "SUPORT"))
        deck->support_points_at = card.where;
    else if (fs_is_among(name, "PARAM"))
        return fs_bdf_take_parameter(deck, &card, true);
    else if (is_unused(deck, &card))
        return fs_bdf_skip(deck, name);
    else if (!fs_is_frame_card(&card.name) && !fs_is_among(name, "GRDSET") &&
             refuse(&card) != FS_OK)
        fs_note_refusal(&deck->refusals, *name ? name : "a line without a name", card.where,
                        deck->error);
    return FS_OK;
}

static int compare_cards(const void *first, const void *second)
{
    const fs_bdf_set_card *a = first, *b = second;
    return a->set != b->set ? (a->set > b->set) - (a->set < b->set)
                            : (a->position > b->position) - (a->position < b->position);
}

fs_status fs_bdf_sort_cards(fs_bdf *deck)
{
    for (size_t i = 0; i < deck->source.bulk.others.count; i++)
        FS_TRY(sort_card(deck, i));
    for (fs_bdf_family family = 0; family < FS_FAMILY_COUNT; family++)
        if (deck->families[family].count > 0)
            qsort(deck->families[family].items, deck->families[family].count,
                  sizeof(fs_bdf_set_card), compare_cards);
    return FS_OK;
}

static size_t count_below(const fs_bdf_set_card cards[], size_t count, int64_t set)
{
    size_t first = 0;
    while (first < count) {
        const size_t middle = (first + count) / 2;
        if (cards[middle].set < set)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

fs_bdf_set fs_bdf_find_set(const fs_bdf *deck, fs_bdf_family family, int64_t id)
{
    const fs_bdf_set_card *cards = deck->families[family].items;
    const size_t first = count_below(cards, deck->families[family].count, id),
                 end = count_below(cards, deck->families[family].count, id + 1);
    return (fs_bdf_set){id, 1, end - first, end > first ? cards + first : NULL};
}

void fs_bdf_open(const fs_bdf *deck, const fs_bdf_set_card *member, fs_card *card)
{
    fs_card_open(card, *fs_bdf_line_of(deck, member), deck->error);
    const int stride = fs_is_word(&card->name, "TEMPD") ? 2 : 4;
    while (fs_card_has_more(card) && fs_card_id(card, "its number") != member->set)
        fs_card_skip(card, stride - 1);
}

fs_status fs_bdf_open_only(const fs_bdf *deck, fs_bdf_family family, int64_t id, fs_card *user,
                           const char *what, fs_card *card)
{
    const fs_bdf_set set = fs_bdf_find_set(deck, family, id);
    if (set.count == 0)
        fs_card_fail(user, "names %s %" PRId64 ", which no card defines\nAdd that card.", what, id);
    FS_TRY(user->status);
    fs_bdf_open(deck, &set.cards[set.count - 1], card);
    if (set.count > 1)
        fs_card_fail(card, "has the number %" PRId64 " of an earlier %s\nKeep only one.", id, what);
    return card->status;
}

typedef struct {
    fs_bdf *deck;
    fs_bdf_family family;
    fs_bdf_sets *sets;
    int visits;
} selection;

bool fs_bdf_is_card(const fs_bdf *deck, const fs_bdf_set_card *member, const char *names)
{
    const fs_card_word name = fs_first_word(fs_bdf_line_of(deck, member)->at);
    return fs_is_among(name.text, names);
}

static fs_status add_set(selection *s, fs_bdf_set set)
{
    for (size_t i = 0; i < s->sets->count; i++)
        if (s->sets->items[i].id == set.id) {
            s->sets->items[i].factor += set.factor;
            return FS_OK;
        }
    FS_APPEND(s->deck->scratch, s->deck->error, *s->sets, set);
    return FS_OK;
}

static fs_status visit(selection *s, fs_bdf_choice choice, double factor, int depth);

// A set may list its own number, and then means its other cards.
static fs_status visit_members(selection *s, fs_bdf_set set, fs_card *card, int depth,
                               bool *lists_itself)
{
    const bool has_factors = s->family == FS_LOAD_SETS;
    const double scale = has_factors ? fs_card_required_real(card, "S") : 1;
    while (fs_card_has_more(card)) {
        fs_bdf_set own = set;
        own.factor *= scale * (has_factors ? fs_card_real(card, "a factor", 0) : 1);
        const fs_bdf_choice member = {card->where, fs_card_id(card, "a set")};
        FS_TRY(card->status);
        const bool is_own = member.id == set.id && set.count > 1;
        *lists_itself |= is_own;
        FS_TRY(is_own ? add_set(s, own) : visit(s, member, own.factor, depth + 1));
    }
    return card->status;
}

static fs_status visit(selection *s, fs_bdf_choice choice, double factor, int depth)
{
    static const char *const KINDS[] = {"SPC", "MPC", "load", "temperature", "METHOD"};
    fs_error *error = s->deck->error;
    fs_bdf_set set = fs_bdf_find_set(s->deck, s->family, choice.id);
    set.factor = factor;
    if (set.count == 0)
        return FS_REJECT(error, choice.where,
                         "no card has the %s set %" PRId64 "\nCheck the number, or add the cards.",
                         KINDS[s->family], choice.id);
    if (depth > DEEPEST_SET || ++s->visits > MOST_SELECTED_SETS)
        return FS_REJECT(error, choice.where,
                         "%s set %" PRId64 " contains itself, or sets are combined more than %d "
                         "deep or %d wide\nList the sets of the cards themselves.",
                         KINDS[s->family], choice.id, DEEPEST_SET, MOST_SELECTED_SETS);
    size_t combining = 0, enforcing = 0;
    bool lists_itself = false;
    fs_card card;
    for (size_t i = 0; i < set.count; i++) {
        enforcing += fs_bdf_is_card(s->deck, &set.cards[i], "SPCD");
        if (!fs_bdf_is_card(s->deck, &set.cards[i], "LOAD SPCADD MPCADD"))
            continue;
        combining++;
        fs_bdf_open(s->deck, &set.cards[i], &card);
        FS_TRY(visit_members(s, set, &card, depth, &lists_itself));
    }
    if (combining == 0)
        return add_set(s, set);
    if ((combining + enforcing < set.count && !lists_itself) ||
        (combining > 1 && s->family == FS_LOAD_SETS))
        fs_card_fail(&card,
                     "shares its number %" PRId64 " with other cards, so either may be meant\n"
                     "Give those a new number, and list it on this card.%s",
                     set.id, enforcing > 0 ? " An SPCD keeps this number." : "");
    FS_TRY(card.status);
    return enforcing > 0 && !lists_itself ? add_set(s, set) : FS_OK;
}

fs_status fs_bdf_select(fs_bdf *deck, fs_bdf_family family, fs_bdf_choice choice, fs_bdf_sets *sets)
{
    *sets = (fs_bdf_sets){0};
    return choice.id == 0 ? FS_OK : visit(&(selection){deck, family, sets}, choice, 1, 0);
}

static int compare_sets(const void *first, const void *second)
{
    const fs_bdf_set *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

fs_status fs_bdf_compare(fs_bdf *deck, fs_bdf_family family, fs_bdf_choice first,
                         fs_bdf_choice second, bool *are_alike)
{
    *are_alike = first.id == second.id;
    if (*are_alike)
        return FS_OK;
    fs_bdf_sets a, b;
    FS_TRY(fs_bdf_select(deck, family, first, &a));
    FS_TRY(fs_bdf_select(deck, family, second, &b));
    *are_alike = a.count == b.count;
    if (!*are_alike || a.count == 0)
        return FS_OK;
    qsort(a.items, a.count, sizeof *a.items, compare_sets);
    qsort(b.items, b.count, sizeof *b.items, compare_sets);
    for (size_t i = 0; i < a.count; i++)
        *are_alike &= a.items[i].id == b.items[i].id;
    return FS_OK;
}
