// PARAM, and the cards that say which modes are wanted.
#include "io/nastran/reader.h"
#include "solver/model/doubts.h"

// These steer Nastran's output, its solvers, shells, or solutions other than ours. A star stands
// for any further letters. Small field cuts a name to eight.
static const char IGNORED_PARAMETERS[] =
    // Output and databases.
    "*OUT *PRT *PCH *PLOT *RSLT PRT* POST* DB* RSLT* ELEMRSLT* OP2* OP4* OUNIT* OUG* OES* OEF* "
    "OPPHI* USET* BIGER* NUMOUT* PRGPST GRDPNT OGEOM OGEM OMACHPR OIBULK NOCOMPS UNITSYS UNITTIME "
    "UNITS PATVER TINY CURV EST OEE OEPT OGPF OGPS OQG OUMU OCMP OPG OMID OCORD OGRAV OELMSET "
    "OGRDSET OGRDOPT OMAXR OMSGLVL OSWELM OSWPPT SRCOMPS NOFISR NOGPF NOELOF NOELOP RSOPT LSTRN "
    "F56 GEOMU GPECT GPWEIGHT INP4FMT MAXLINES PDRMSG PLTMSG PRINT S1 S1A S1AG S1AM S1G S1M DOPT "
    "SKINGEN PARTGEOM PARTMASS EQVSTRES* STRESSER* ELFORCEN ERROR SOFTEXIT "
    // Solvers and checks.
    "SPARSE* DECOMP* EIGEN* LANCZOS* ELEMGEOM* AUTOFIX* AUTOSPC* RESV* EXTRACTM* MAXSPARS* "
    "MINSPARS* NPROCESS* STIFFRAT* MAXRATIO BAILOUT EPZERO EPSILONT NEWSEQ OLDSEQ IRES SPCGEN "
    "ASING "
    "DDRMM AUTOMSET AUTOMPC COUPMASS CHECKEL MECHFIX ALTRED ELITASPC ELEMITER FZERO FACTOR MPCX "
    "START SUPER RAM SOLLIB GRIDSEQ "
    // Shells, dynamics, heat, and nonlinear solutions.
    "K6ROT SNORM SHLDAMP BSHDAMP WARPTOL COMPMATT G GFL W3 W4 ALPHA1 ALPHA2 CB1 CB2 KDAMP* LMODES* "
    "LFREQ* HFREQ* DFREQ MODACC DYNSPCF ENFMOTN ADSTAT AUTOSPRT SIGMA TABS NDAMP NLAYERS NLTOL";

// These scale or add to the stiffness, the mass or the loads, or change the kind of analysis.
static const char REFUSED_PARAMETERS[] =
    "LGDISP LGSTRN MATNL CK1 CK2 CK3 CM1 CM2 CP1 CP2 HEATSTAT SCRSPEC NMLOOP ART_KED ART_MASS "
    "INERTIAL* CONTACTG* *EDGENODE";

typedef struct {
    char text[32];
} parameter_name;

// A free field may hold more than the eight letters of other words.
static parameter_name take_name(fs_card *card)
{
    parameter_name name = {""};
    const int length = fs_card_peek(card) == FS_BLANK_FIELD ? 0 : card->ahead.length;
    for (int i = 0; i < FS_MIN(length, (int)sizeof name.text - 1); i++)
        name.text[i] = fs_capital(card->ahead.text[i]);
    fs_card_skip(card, 1);
    return name;
}

static bool matches(const char *name, const char *patterns)
{
    const size_t length = strlen(name);
    for (const char *at = patterns; *at; at += strspn(at, " ")) {
        const size_t width = strcspn(at, " ");
        const bool is_ending = *at == '*', is_start = at[width - 1] == '*';
        const size_t letters = width - is_ending - is_start;
        if ((letters == length || (letters < length && letters < width)) &&
            memcmp(name + (is_ending ? length - letters : 0), at + is_ending, letters) == 0)
            return true;
        at += width;
    }
    return false;
}

static bool is_switched_off(fs_card *card)
{
    return fs_card_peek(card) == FS_WORD_FIELD
               ? fs_is_among(fs_card_text(card).text, "OFF NO")
               : fs_card_real(card, "its value", 0) <= 0 && card->status == FS_OK;
}

// Nastran passes over a parameter that it does not know, and each dialect has hundreds.
static fs_status doubt_parameter(const fs_bdf *deck, const fs_card *card, const char *name)
{
    return fs_raise_doubt(
        deck->warnings,
        (fs_doubt){"unknown_parameter", FS_ALL_RESULTS, FS_OF_MECHANICS,
                   .remedy = "Check its spelling, and look it up in your Nastran's manual. Remove "
                             "it if it only steers output or the solver."},
        deck->error, "%s:%ld: PARAM %s is not known, and the deck was solved without it",
        card->where.file, card->where.line, name);
}

static void take_mass_factor(fs_bdf *deck, fs_card *card)
{
    const double factor = fs_card_required_real(card, "WTMASS");
    if (factor <= 0)
        fs_card_fail(card, "WTMASS is %g\nIt multiplies every mass: give a value above 0.", factor);
    if (!deck->mass_factor_at.file)
        deck->mass_factor = factor;
    else if (factor != deck->mass_factor)
        fs_card_fail(card, "WTMASS has another value at %s:%ld\nKeep only one.",
                     deck->mass_factor_at.file, deck->mass_factor_at.line);
    deck->mass_factor_at = card->where;
}

static void take_inertia_relief(fs_bdf *deck, fs_card *card)
{
    const int64_t method = fs_card_integer(card, "INREL", 0);
    if (method == -2)
        deck->inertia_relief_at = card->where;
    else if (method != 0)
        fs_card_fail(card, "INREL is supported only as -2\nSet that and remove any SUPORT: the "
                           "stresses are the same, and displacements have no rigid part.");
}

static void take_following(fs_bdf *deck, fs_card *card)
{
    deck->states_following = true;
    deck->follows_pressure = fs_card_accept(card, "YES");
    if (!deck->follows_pressure && (!fs_card_accept(card, "NO") || deck->solution == FS_MODAL))
        fs_card_fail(card, "FOLLOWK must be YES, or NO outside SOL 103\nThe pressure of a mode's "
                           "preload always follows the surface: remove the line.");
}

fs_status fs_bdf_take_parameter(fs_bdf *deck, fs_card *card, bool is_for_all_subcases)
{
    const parameter_name name = take_name(card);
    if (!*name.text)
        fs_card_fail(card, "has no name\nComplete the card.");
    const char *label = fs_format(deck->scratch, "PARAM %s", name.text);
    FS_TRY(card->status);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    if (matches(name.text, IGNORED_PARAMETERS) ||
        (matches(name.text, "LGDISP LGSTRN MATNL") && is_switched_off(card)))
        return fs_bdf_skip(deck, label);
    if (matches(name.text, REFUSED_PARAMETERS)) {
        fs_card_fail(card,
                     "%s is not supported, and may change the answer\nRemove it only if the model "
                     "is right without it.",
                     name.text);
        fs_note_refusal(&deck->refusals, label, card->where, deck->error);
        return FS_OK;
    }
    if (matches(name.text, "WTMASS"))
        take_mass_factor(deck, card);
    else if (matches(name.text, "INREL"))
        take_inertia_relief(deck, card);
    else if (matches(name.text, "FOLLOWK"))
        take_following(deck, card);
    else
        return doubt_parameter(deck, card, name.text);
    if (!is_for_all_subcases)
        fs_card_fail(card, "%s is supported only for the whole deck\nMove it to the bulk data.",
                     name.text);
    return fs_card_close(card);
}

// Returns the number of roots, or 0 if it is left open.
static int64_t take_range(fs_card *card, double range[2])
{
    const bool is_lanczos = fs_is_word(&card->name, "EIGRL");
    fs_card_skip(card, !is_lanczos);
    range[0] = fs_card_real(card, "the lower bound", 0);
    range[1] = fs_card_real(card, "the upper bound", INFINITY);
    const int64_t estimate = is_lanczos ? 0 : fs_card_integer(card, "NE", 0);
    const int64_t count = fs_card_integer(card, "ND", 0);
    if (range[1] == 0 && range[0] == 0)
        range[1] = INFINITY;
    return count == 0 && fs_is_word(&card->name, "EIGB") ? 3 * estimate : count;
}

// The rest steers Nastran's own method, or scales the shapes.
static fs_status pass_options(fs_bdf *deck, fs_card *card)
{
    while (fs_card_has_more(card)) {
        const fs_card_word word = fs_card_text(card);
        if (fs_is_among(word.text, "MAX POINT") && deck->solution == FS_MODAL)
            FS_TRY(fs_bdf_skip(deck, "the NORM of the modes"));
    }
    return card->status;
}

fs_status fs_bdf_read_method(fs_bdf *deck, fs_bdf_choice method, fs_analysis *analysis)
{
    fs_bdf_sets sets;
    FS_TRY(fs_bdf_select(deck, FS_METHOD_SETS, method, &sets));
    fs_card card;
    fs_bdf_open(deck, &sets.items->cards[sets.items->count - 1], &card);
    double range[2];
    const int64_t count = take_range(&card, range);
    if (sets.items->count > 1)
        fs_card_fail(&card, "has the number of an earlier method\nKeep only one.");
    if (range[1] <= fmax(range[0], 0))
        fs_card_fail(&card, "has a range without positive roots\nCorrect its bounds. For the "
                            "reversed load, reverse the load.");
    if (count < 0 || count > FS_MAX_MODES)
        fs_card_fail(&card, "asks for %" PRId64 " modes\nGive a number from 1 to %d.", count,
                     FS_MAX_MODES);
    const bool is_bounded = isfinite(range[1]);
    analysis->mode_count = count > 0 ? (int)count : is_bounded ? FS_MAX_MODES : 1;
    analysis->follows_pressure = analysis->leaves_rims_open = deck->follows_pressure;
    analysis->follows_if_lower = !deck->states_following;
    analysis->keeps_pressure_direction = deck->states_following && !deck->follows_pressure;
    analysis->counts_within_band = true;
    analysis->lowest_frequency = fmax(range[0], 0);
    analysis->highest_frequency = is_bounded ? range[1] : 0;
    return pass_options(deck, &card);
}
