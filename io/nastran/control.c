// The executive control, up to CEND, and the case control, up to BEGIN BULK.
#include "io/nastran/reader.h"

#include <ctype.h>

static const struct {
    const char *names;
    fs_analysis_kind kind;
} SOLUTIONS[] = {
    {"101 1 24 SESTATIC SESTATICS STATIC STATICS", FS_STATIC},
    {"103 3 SEMODES MODES MODAL", FS_MODAL},
    {"105 5 SEBUCKL BUCKLING BUCKLE BUCK", FS_BUCKLING},
};

static const struct {
    const char *names, *kind;
} OTHER_SOLUTIONS[] = {
    {"108 111 SEDFREQ SEMFREQ", "frequency response"},
    {"109 112 SEDTRAN SEMTRAN", "transient response"},
    {"106 129 400 401 402 600 601 700 701 NLSTATIC NONLINEAR", "nonlinear analysis"},
    {"114 115 116 118", "cyclic symmetry"},
    {"153 159", "heat transfer"},
    {"200 DESOPT", "optimisation"},
};

// They manage Nastran's files and resources, its diagnostics and its choice of solver.
static const char JOB_STATEMENTS[] =
    "ID TIME DIAG APP ECHO ECHOON ECHOOFF INIT ASSIGN NASTRAN GEOMCHECK DOMAINSOLVER SPARSESOLVER "
    "ACQUIRE CHKPNT DBCLEAN DBDICT DBDIR DBFIX DBSETDEL DBUNLOAD DBUPDATE DEBUG DEFINE EXPAND "
    "MEMLIST PROJ PROJECT";

// Each of these lists may be abbreviated, as all commands may, to four letters.
static const char COMMENTS[] = "TITLE SUBTITLE LABEL";
static const char REQUESTS[] =
    "DISPLACEMENTS VECTOR STRESSES ELSTRESS STRAINS ELSTRAIN NLSTRESS FORCES ELFORCES SPCFORCES "
    "MPCFORCES GPFORCES OLOAD ESE EKE EDE GPKE GPSTRESS GPSTRAIN STRFIELD GPSDCON ELSDCON SVECTOR "
    "SDISPLACEMENT VELOCITY ACCELERATION THERMAL FLUX MEFFMASS MODALSE MODALKE WEIGHTCHECK "
    "GROUNDCHECK ELSUM MAXMIN OMODES MODES SET SETS VOLUME SURFACE OUTPUT POST PLOTID ECHO ECHOON "
    "ECHOOFF LINES MAXLINES PAGE SEALL SUPER AUTOSPC RESVEC SMETHOD RIGID "
    "BCRESULTS BGRESULTS BOUTPUT EXTRACTMETHOD OTEMP OFREQUENCY OTIME OTIMES MONITOR NLOPRM SETP "
    "SETMC PARTN MCFRACTION CMSENRGY GPRSORT ELSENS ADAMSMNF MBDEXPORT EXTSEOUT DBSAVE FATIGUE "
    "SEDR SEKR SELG SELR SEMG SEMR SEFINAL MASTER";

// These choose what is in the model, some of them by ALL or NONE as requests for output do.
static const char SELECTORS[] = "BCONTACT BCSET BGSET BCHANGE BCMOVE DEACTEL DEFORM NSM K2GG M2GG "
                                "P2G LOADSET BOLTLD SEEXCLUDE MODESELECT";

// One statement: its lines joined, in capitals and without comments.
typedef struct {
    fs_bdf *deck;
    fs_line line;
    const char *at;
    char word[24];
} statement;

static void take_word(statement *s, char word[24])
{
    s->at += strspn(s->at, " =(),");
    size_t length = 0;
    for (; isalnum((unsigned char)*s->at); s->at++)
        if (length < 23)
            word[length++] = *s->at;
    word[length] = '\0';
}

static bool abbreviates(const char *word, const char *names)
{
    const size_t length = strlen(word);
    for (const char *at = names; length >= 4 && (at = strstr(at, word)); at++)
        if (at == names || at[-1] == ' ')
            return true;
    return fs_is_among(word, names);
}

static size_t length_of_text(fs_line line)
{
    const char *start = line.at, *end = fs_pass_line(&line);
    const char *comment = memchr(start, '$', (size_t)(end - start));
    for (end = comment ? comment : end; end > start && fs_ends_word(end[-1]);)
        end--;
    return (size_t)(end - start);
}

// A line that ends in a comma goes on in the next, unless it is a title.
static fs_status next_statement(fs_bdf *deck, size_t *index, statement *s)
{
    const fs_line_list *lines = &deck->source.bulk.control;
    const fs_card_word first = fs_first_word(lines->items[*index].at);
    size_t end = *index, size = 1;
    for (bool goes_on = true; goes_on && end < lines->count; end++) {
        const size_t length = length_of_text(lines->items[end]);
        size += length + 1;
        goes_on = length > 0 && lines->items[end].at[length - 1] == ',' &&
                  !abbreviates(first.text, COMMENTS) && !fs_is_among(first.text, "ID PARAM");
    }
    char *text = FS_NEW(deck->scratch, char, size);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    *s = (statement){deck, lines->items[*index], text};
    for (; *index < end; ++*index) {
        const char *from = lines->items[*index].at;
        for (size_t k = length_of_text(lines->items[*index]); k > 0; k--, from++)
            *text++ = (char)(fs_ends_word(*from) ? ' ' : toupper((unsigned char)*from));
        *text++ = ' ';
    }
    take_word(s, s->word);
    return FS_OK;
}

#define REJECT(s, ...) FS_REJECT((s)->deck->error, fs_line_location(&(s)->line), __VA_ARGS__)

// The reading goes on, so that one run names all that is refused.
static fs_status refuse(const statement *s)
{
    const char *name = *s->word ? s->word : "this line";
    const fs_location where = fs_line_location(&s->line);
    fs_error_set(s->deck->error, where,
                 "%s is not a supported command, and may change the answer\nCheck its spelling. "
                 "Remove it only if the model is right without it.",
                 name);
    fs_note_refusal(&s->deck->refusals, name, where, s->deck->error);
    return FS_OK;
}

static fs_status take_kind(statement *s, fs_analysis_kind *kind)
{
    char name[24];
    take_word(s, name);
    if (strcmp(name, "LINEAR") == 0)
        take_word(s, name);
    for (size_t i = 0; i < sizeof SOLUTIONS / sizeof *SOLUTIONS; i++) {
        *kind = SOLUTIONS[i].kind;
        if (fs_is_among(name, SOLUTIONS[i].names))
            return FS_OK;
    }
    const char *what = "another analysis";
    for (size_t i = 0; i < sizeof OTHER_SOLUTIONS / sizeof *OTHER_SOLUTIONS; i++)
        what = fs_is_among(name, OTHER_SOLUTIONS[i].names) ? OTHER_SOLUTIONS[i].kind : what;
    return REJECT(s,
                  "%s %s asks for %s, which is not supported\nSOL 101 (statics), 103 (natural "
                  "frequencies) and 105 (buckling) are.",
                  s->word, name, what);
}

static fs_status read_executive(fs_bdf *deck, size_t *index)
{
    const fs_line_list *lines = &deck->source.bulk.control;
    bool has_solution = false;
    while (*index < lines->count) {
        statement s;
        FS_TRY(next_statement(deck, index, &s));
        if (strcmp(s.word, "CEND") == 0 && has_solution)
            return FS_OK;
        if (strcmp(s.word, "SOL") == 0)
            FS_TRY(take_kind(&s, &deck->solution));
        else if (fs_is_among(s.word, JOB_STATEMENTS))
            FS_TRY(fs_bdf_skip(deck, s.word));
        else if (fs_is_among(s.word, "CEND SUBCASE TITLE LOAD SPC"))
            return REJECT(&s, "SOL or CEND is missing above this line\nStart the deck with a line "
                              "such as SOL 101, and then a line CEND.");
        else
            FS_TRY(refuse(&s));
        has_solution |= strcmp(s.word, "SOL") == 0;
    }
    return FS_REJECT(deck->error, (fs_location){deck->input->path},
                     "the file has no SOL and CEND, so it is only a mesh\nName it as the `mesh` "
                     "of a case file, or add the executive and the case control.");
}

typedef struct {
    fs_bdf_subcase defaults;
    fs_bdf_subcase *current;           // the defaults, a subcase, or `unused`
    fs_bdf_subcase unused;             // takes the commands of a SUBCOM
    fs_combination_entry *combination; // while `current` is `unused`
    bool is_in_plots;                  // after OUTPUT(PLOT) and the like
    int subcase_count;                 // of the whole deck
} case_control;

static fs_status take_number(statement *s, int64_t *number)
{
    const char *end = fs_parse_integer(s->at + strspn(s->at, " ="), number);
    if (!end || *number < 0 || end[strspn(end, " ")] != '\0')
        return REJECT(s, "%s needs one whole number\nWrite it as in %s = 1.", s->word, s->word);
    return FS_OK;
}

static fs_status choose(statement *s, int64_t subcase, fs_bdf_choice *choice)
{
    const fs_bdf_choice earlier = *choice;
    *choice = (fs_bdf_choice){fs_line_location(&s->line), .subcase = subcase};
    FS_TRY(take_number(s, &choice->id));
    if (earlier.where.file && earlier.subcase == subcase && earlier.id != choice->id)
        return REJECT(s, "%s is given twice, here and in line %ld\nKeep one, or combine the sets.",
                      s->word, earlier.where.line);
    return FS_OK;
}

// What stands in brackets after the command, or "".
static void take_option(statement *s, char option[24])
{
    s->at += strspn(s->at, " ");
    *option = '\0';
    if (*s->at != '(')
        return;
    take_word(s, option);
    s->at += strspn(s->at, " ");
    s->at += *s->at == ')';
}

static fs_status read_choice(statement *s, fs_bdf_subcase *subcase)
{
    char option[24];
    take_option(s, option);
    s->deck->has_temperatures |= abbreviates(s->word, "TEMPERATURE");
    fs_bdf_choice unused = {0};
    const struct {
        const char *command, *options; // "-" stands for none
        fs_bdf_choice *choice;
    } choices[] = {
        {"SPC", "-", &subcase->spc},
        {"MPC", "-", &subcase->mpc},
        {"LOAD", "-", &subcase->load},
        {"TEMPERATURE", "- LOAD BOTH", &subcase->temperature},
        {"TEMPERATURE", "INITIAL", &subcase->initial_temperature},
        {"TEMPERATURE", "MATERIAL MAT", &unused}, // no material here depends on it
        {"METHOD", "- STRUCTURE BOTH", &subcase->method},
        {"STATSUB", "-", s->deck->solution == FS_BUCKLING ? &subcase->statsub : &subcase->preload},
        {"STATSUB", "BUCKLING BUCKLE", &subcase->statsub},
        {"STATSUB", "PRELOAD", &subcase->preload},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (abbreviates(s->word, choices[i].command) &&
            abbreviates(*option ? option : "-", choices[i].options))
            return choose(s, subcase->id, choices[i].choice);
    return refuse(s);
}

static fs_status check_number(const statement *s, const char *name, int64_t id)
{
    const fs_bdf *deck = s->deck;
    bool is_taken = id == 0;
    for (size_t i = 0; i < deck->subcases.count; i++)
        is_taken |= deck->subcases.items[i].id == id;
    for (size_t i = 0; i < deck->combinations.count; i++)
        is_taken |= strcmp(deck->combinations.items[i].name, name) == 0;
    if (is_taken)
        return REJECT(s, "%s %" PRId64 " needs a number of its own, above 0\nRenumber it.", s->word,
                      id);
    if (deck->subcases.count == FS_MAX_LOAD_CASES ||
        deck->combinations.count == FS_MAX_COMBINATIONS)
        return REJECT(s, "subcases and combinations are limited to %d\nSplit the deck.",
                      FS_MAX_LOAD_CASES);
    return FS_OK;
}

static fs_status begin_subcase(statement *s, case_control *control, bool is_combination)
{
    fs_bdf *deck = s->deck;
    fs_bdf_subcase subcase = control->defaults;
    subcase.where = fs_line_location(&s->line);
    FS_TRY(take_number(s, &subcase.id));
    const char *name = fs_format(deck->pool, "subcom_%" PRId64, subcase.id);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    FS_TRY(check_number(s, name, subcase.id));
    control->is_in_plots = false;
    if (is_combination) {
        FS_APPEND(deck->pool, deck->error, deck->combinations,
                  (fs_combination_entry){subcase.where, name});
        control->combination = &deck->combinations.items[deck->combinations.count - 1];
        control->unused = subcase;
        control->current = &control->unused;
    } else {
        FS_APPEND(deck->scratch, deck->error, deck->subcases, subcase);
        control->combination = NULL;
        control->current = &deck->subcases.items[deck->subcases.count - 1];
    }
    return FS_OK;
}

// The last factor belongs to the latest subcase.
static fs_status read_factors(statement *s, fs_combination_entry *combination)
{
    const int most = (int)s->deck->subcases.count;
    if (!combination || combination->terms)
        return REJECT(s, "SUBSEQ needs a SUBCOM of its own above it\nAdd that line.");
    fs_factored_case *terms = combination->terms = FS_NEW(s->deck->pool, fs_factored_case, most);
    FS_CHECK_MEMORY(s->deck->pool, s->deck->error);
    int count = 0;
    for (s->at += strspn(s->at, " ="); *s->at; s->at += strspn(s->at, " ,")) {
        const size_t length = strcspn(s->at, " ,");
        if (count == most || !fs_parse_card_real(s->at, length, &terms[count++].factor))
            return REJECT(s, "SUBSEQ needs numbers, at most one for each subcase above it\n"
                             "Write it as in SUBSEQ = 1.35, 1.5.");
        s->at += length;
    }
    for (int i = 0; i < count; i++)
        if (terms[i].factor != 0)
            terms[combination->term_count++] =
                (fs_factored_case){most - count + i, terms[i].factor};
    return FS_OK;
}

// It may have blanks where the bulk data would need commas.
static fs_status read_parameter(statement *s, bool is_for_all_subcases)
{
    char name[24];
    take_word(s, name);
    const char *text =
        fs_format(s->deck->scratch, "PARAM,%s,%s%8s", name, s->at + strspn(s->at, " ,="), "");
    FS_CHECK_MEMORY(s->deck->scratch, s->deck->error);
    const fs_file file = {s->line.file->path, text, strlen(text)};
    fs_card card;
    fs_card_open(&card, (fs_line){&file, text, s->line.number}, s->deck->error);
    return fs_bdf_take_parameter(s->deck, &card, is_for_all_subcases);
}

// Every dialect has requests of its own, but all have the same form: NAME(PRINT) = 5, or NAME =
// ALL.
static bool has_form_of_request(statement rest)
{
    if (!*rest.word || abbreviates(rest.word, SELECTORS))
        return false;
    for (char word[24] = "-"; *word;) {
        take_word(&rest, word);
        if (fs_is_among(word, "ALL NONE PRINT NOPRINT PLOT PUNCH SORT1 SORT2"))
            return true;
    }
    return false;
}

static fs_status read_command(statement *s, case_control *control)
{
    const char *word = s->word;
    if (abbreviates(word, "SUBCASE SUBCOM"))
        return begin_subcase(s, control, !abbreviates(word, "SUBCASE"));
    if (abbreviates(word, "SUBSEQ"))
        return read_factors(s, control->combination);
    if (abbreviates(word, "SPC MPC LOAD TEMPERATURE METHOD STATSUB"))
        return read_choice(s, control->current);
    if (abbreviates(word, "PARAM"))
        return read_parameter(s, control->current == &control->defaults ||
                                     control->subcase_count == 1);
    if (abbreviates(word, "ANALYSIS")) {
        control->current->has_analysis = true;
        return take_kind(s, &control->current->analysis);
    }
    if (control->is_in_plots || abbreviates(word, COMMENTS))
        return FS_OK;
    if (!abbreviates(word, REQUESTS) && !has_form_of_request(*s))
        return refuse(s);
    control->is_in_plots =
        abbreviates(word, "OUTPUT") && strchr(s->at, '(') && !strstr(s->at, "POST");
    return fs_bdf_skip(s->deck, word);
}

fs_status fs_bdf_read_control(fs_bdf *deck)
{
    const fs_line_list *lines = &deck->source.bulk.control;
    size_t index = 0;
    FS_TRY(read_executive(deck, &index));
    case_control control = {.defaults = {{deck->input->path}}, .current = &control.defaults};
    for (size_t i = index; i < lines->count; i++)
        control.subcase_count += abbreviates(fs_first_word(lines->items[i].at).text, "SUBCASE");
    while (index < lines->count) {
        statement s;
        FS_TRY(next_statement(deck, &index, &s));
        FS_TRY(read_command(&s, &control));
    }
    if (deck->subcases.count == 0)
        FS_APPEND(deck->scratch, deck->error, deck->subcases, control.defaults);
    for (size_t i = 0; i < deck->combinations.count; i++)
        if (deck->combinations.items[i].term_count == 0)
            return FS_REJECT(deck->error, deck->combinations.items[i].where,
                             "this SUBCOM combines nothing\nGive it a line such as SUBSEQ = 1.35, "
                             "1.5, with a factor for each subcase above it.");
    return FS_OK;
}
