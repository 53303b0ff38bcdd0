#include "mesh/read/nastran/bulk.h"

#include "mesh/read/formats.h"

enum { CHUNK_BYTES = 32768, LONGEST_RUN = 512, FEWEST_THREADED_CARDS = 8192 };
enum { MOST_FILES = 2000, DEEPEST_INCLUDE = 32 };

static const fs_cell_card CELL_CARDS[] = {
    {{"CTETRA"}, FS_TETRAHEDRON_4},
    {{"CTRIA3"}, FS_TRIANGLE},
    {{"CTRIA6"}, FS_TRIANGLE},
    {{"CTRIAR"}, FS_TRIANGLE},
    {{"CBAR"}, FS_LINE},
    {{"CBEAM"}, FS_LINE},
    {{"CROD"}, FS_LINE},
    {{"CQUAD4"}, FS_QUADRANGLE},
    {{"CQUAD8"}, FS_QUADRANGLE},
    {{"CQUADR"}, FS_QUADRANGLE},
    {{"CQUAD"}, FS_QUADRANGLE},
    {{"CSHEAR"}, FS_QUADRANGLE},
    {{"CHEXA"}, FS_HEXAHEDRON_8},
    {{"CPENTA"}, FS_WEDGE_6},
    {{"CPYRAM"}, FS_PYRAMID_5},
    {{"CPYRA"}, FS_PYRAMID_5},
};

const fs_cell_card *fs_find_cell_card(const fs_card_word *name)
{
    for (size_t i = 0; i < sizeof CELL_CARDS / sizeof *CELL_CARDS; i++)
        if (memcmp(name, &CELL_CARDS[i].name, sizeof *name) == 0)
            return &CELL_CARDS[i];
    return NULL;
}

// NULL for the other cards.
static fs_card_table *table_for(fs_bulk *bulk, const fs_card_word *name)
{
    return fs_is_word(name, "GRID") ? &bulk->grids : fs_find_cell_card(name) ? &bulk->cells : NULL;
}

bool fs_begins_bulk(const char *line)
{
    fs_scanner scanner = {.at = line};
    if (!fs_scan_accept(&scanner, "BEGIN"))
        return false;
    const fs_card_word word = fs_first_word(scanner.at);
    return fs_is_word(&word, "BULK") &&
           fs_kind_of_line(fs_skip_blanks(scanner.at) + strlen("BULK")) == FS_EMPTY_LINE;
}

// It starts at a card, and ends where the next chunk starts.
typedef struct {
    const char *start;
    fs_card_table *table; // that of all its cards; NULL if they differ
    fs_index card_count;
    long line_count;
} chunk;

static void find_card(fs_line *line)
{
    while (fs_lines_remain(line) && fs_kind_of_line(line->at) != FS_FIRST_LINE)
        fs_pass_line(line);
}

static void survey(fs_bulk *bulk, const fs_file *file, chunk *own)
{
    fs_line line = {file, own->start, 0};
    const fs_card_word first = fs_first_word(line.at);
    fs_card_table *table = table_for(bulk, &first);
    if (memchr(own->start, '\0', (size_t)(own[1].start - own->start)))
        return;
    fs_index count = 0;
    for (; table && line.at < own[1].start; count++) {
        const fs_card_word name = fs_first_word(line.at);
        if (table_for(bulk, &name) != table)
            return;
        fs_pass_line(&line);
        find_card(&line);
    }
    own->table = table;
    own->card_count = count;
    own->line_count = line.number;
}

static chunk *cut_into_chunks(fs_pool *pool, fs_bulk *bulk, fs_line line)
{
    const char *end = line.file->bytes + line.file->size;
    chunk *chunks = FS_NEW(pool, chunk, line.file->size / CHUNK_BYTES + 2);
    if (!chunks)
        return NULL;
    size_t count = 0;
    for (find_card(&line); fs_lines_remain(&line); find_card(&line)) {
        chunks[count++].start = line.at;
        line.at += FS_MIN(end - line.at, CHUNK_BYTES);
        fs_pass_line(&line);
    }
    chunks[count].start = end;
#pragma omp parallel for schedule(dynamic, 8) if (count > 16)
    for (size_t i = 0; i < count; i++)
        survey(bulk, line.file, &chunks[i]);
    return chunks;
}

typedef struct {
    fs_pool *pool;
    fs_bulk *bulk;
    fs_error *error;
    const fs_file *top;
    bool is_in_bulk, has_cend;
    fs_location end;       // of ENDDATA, once it is met
    fs_card_table *latest; // whose last run the next card may join
    bool is_in_card;
    bool is_past_mesh;                   // the latest card is no grid and no element
    FS_GROWING(const char *) identities; // of the files being read, and of those with bulk data
} walk;

static fs_status add_cards(walk *w, fs_card_table *table, fs_line line, fs_index count)
{
    if (count > FS_MAX_NODES - table->count)
        return FS_REJECT(w->error, fs_line_location(&line),
                         "there are more than %d grids or elements\nUse a coarser mesh.",
                         FS_MAX_NODES);
    if (w->latest != table || table->runs.items[table->runs.count - 1].count + count > LONGEST_RUN)
        FS_APPEND(w->pool, w->error, table->runs, (fs_card_run){line, table->count, 0});
    table->runs.items[table->runs.count - 1].count += count;
    table->count += count;
    w->latest = table;
    w->is_past_mesh = false;
    w->is_in_card = true;
    return FS_OK;
}

// A file may be bulk data from its first line on. That shows at its first grid or element.
static fs_status begin_bulk_unannounced(walk *w, fs_line line)
{
    if (w->has_cend)
        return FS_REJECT(w->error, fs_line_location(&line),
                         "the case control has not ended before this card\n"
                         "Put a line BEGIN BULK above the first card.");
    fs_line_list *control = &w->bulk->control;
    for (size_t i = 0; i < control->count; i++)
        if (fs_kind_of_line(control->items[i].at) == FS_FIRST_LINE)
            FS_APPEND(w->pool, w->error, w->bulk->others, control->items[i]);
    control->count = 0;
    w->is_in_bulk = true;
    return FS_OK;
}

static fs_status take_line(walk *w, fs_line line, fs_line_kind kind)
{
    const fs_card_word name = fs_first_word(line.at);
    fs_card_table *table = table_for(w->bulk, &name);
    const bool is_end = fs_is_word(&name, "ENDDATA");
    if (!w->is_in_bulk && kind == FS_FIRST_LINE && (table || is_end))
        FS_TRY(begin_bulk_unannounced(w, line));
    if (fs_begins_bulk(line.at)) {
        w->is_in_bulk = true;
        w->is_in_card = false;
    } else if (!w->is_in_bulk) {
        w->has_cend |= fs_is_word(&name, "CEND");
        FS_APPEND(w->pool, w->error, w->bulk->control, line);
    } else if (kind == FS_CONTINUATION_LINE) {
        if (w->is_in_card)
            return FS_OK;
        return FS_REJECT(w->error, fs_line_location(&line),
                         "this line continues no card\nStart a card's name in column 1.");
    } else if (table) {
        return add_cards(w, table, line, 1);
    } else if (is_end) {
        w->end = fs_line_location(&line);
    } else {
        w->is_in_card = w->is_past_mesh = true;
        FS_APPEND(w->pool, w->error, w->bulk->others, line);
    }
    w->latest = NULL;
    return FS_OK;
}

static fs_status walk_file(walk *w, const fs_file *file, fs_location named_at, int depth);

static fs_status include(walk *w, fs_line *line, int depth)
{
    const fs_location where = fs_line_location(line);
    const char *path;
    FS_TRY(fs_read_include(w->bulk->path_pool, line, w->top, &path, w->error));
    if (depth == DEEPEST_INCLUDE || w->bulk->paths.count == MOST_FILES)
        return FS_REJECT(w->error, where,
                         "includes are limited to %d files, and to a depth of %d\nJoin some files.",
                         MOST_FILES, DEEPEST_INCLUDE);
    fs_file *file = FS_NEW(w->pool, fs_file, 1);
    FS_CHECK_MEMORY(w->pool, w->error);
    FS_TRY(fs_file_read(w->pool, path, where, file, w->error));
    file->path = path;
    return walk_file(w, file, where, depth + 1);
}

static fs_status walk_lines(walk *w, fs_line line, const chunk *next, int depth)
{
    while (fs_lines_remain(&line)) {
        while (next->start < line.at)
            next++;
        const fs_line_kind kind = fs_kind_of_line(line.at);
        const fs_card_word name = fs_first_word(line.at);
        fs_line below = line;
        if (memchr(line.at, '\0', (size_t)(fs_pass_line(&below) - line.at)))
            return FS_REJECT(w->error, fs_line_location(&line),
                             "this line holds zero bytes\n" FS_TRUNCATED);
        if (kind == FS_EMPTY_LINE) {
            line = below;
        } else if (w->end.file) {
            if (fs_is_word(&name, "ENDDATA"))
                return FS_OK;
            return FS_REJECT(w->error, fs_line_location(&line),
                             "Nastran would not read this line, since the ENDDATA at %s:%ld has "
                             "ended the deck\nRemove that ENDDATA, or include its file last.",
                             w->end.file, w->end.line);
        } else if (w->is_in_bulk && next->start == line.at && next->table) {
            FS_TRY(add_cards(w, next->table, line, next->card_count));
            line = (fs_line){line.file, next[1].start, line.number + next->line_count};
        } else if (fs_is_word(&name, "INCLUDE")) {
            FS_TRY(include(w, &line, depth));
        } else {
            FS_TRY(take_line(w, line, kind));
            if (w->end.file)
                return FS_OK;
            line = below;
        }
    }
    return FS_OK;
}

static fs_status walk_file(walk *w, const fs_file *file, fs_location named_at, int depth)
{
    const char *identity = fs_file_identity(w->pool, file->path);
    FS_CHECK_MEMORY(w->pool, w->error);
    for (size_t i = 0; i < w->identities.count; i++)
        if (strcmp(w->identities.items[i], identity) == 0)
            return FS_REJECT(w->error, named_at,
                             "%s includes itself, or is included twice\nRemove this INCLUDE.",
                             file->path);
    FS_APPEND(w->pool, w->error, w->identities, identity);
    FS_APPEND(w->bulk->path_pool, w->error, w->bulk->paths, file->path);
    fs_line line = {file, .number = 1};
    FS_TRY(fs_find_text(file, &line.at, w->error));
    const chunk *chunks = cut_into_chunks(w->pool, w->bulk, line);
    FS_CHECK_MEMORY(w->pool, w->error);
    w->latest = NULL;
    w->is_in_card = false;
    FS_TRY(walk_lines(w, line, chunks, depth));
    w->latest = NULL;
    w->is_in_card = false;
    w->identities.count -= !w->is_in_bulk; // subcases may share a file of commands
    return FS_OK;
}

fs_status fs_bulk_index(fs_pool *pool, const fs_file *file, bool is_deck, fs_bulk *bulk,
                        fs_error *error)
{
    walk w = {pool, bulk, error, file};
    FS_TRY(walk_file(&w, file, (fs_location){0}, 0));
    const bool has_whole_mesh = w.is_past_mesh && file->bytes[file->size - 1] == '\n';
    if (!w.end.file && (is_deck || !has_whole_mesh))
        return FS_REJECT(error, ((fs_location){file->path, 0}),
                         "the file ends without ENDDATA\nIt may be cut short: save or copy it "
                         "again. If it is whole, add that line.");
    return FS_OK;
}

static fs_status parse_run(const fs_card_run *run, fs_card_reader *read, void *context,
                           fs_error *error)
{
    fs_card card = {.next_line = run->start};
    for (fs_index i = 0; i < run->count; i++) {
        fs_card_open(&card, card.next_line, error);
        read(&card, run->first + i, context);
        FS_TRY(fs_card_close(&card));
    }
    return FS_OK;
}

fs_status fs_card_table_parse(const fs_card_table *table, fs_card_reader *read, void *context,
                              fs_error *error)
{
    const fs_card_run *runs = table->runs.items;
    const size_t count = table->runs.count;
    const bool is_long = table->count >= FEWEST_THREADED_CARDS;
    size_t faulty = count;
#pragma omp parallel for schedule(guided) reduction(min : faulty) if (is_long)
    for (size_t i = 0; i < count; i++) {
        fs_error unseen;
        if (i < faulty && parse_run(&runs[i], read, context, &unseen) != FS_OK)
            faulty = i;
    }
    return faulty < count ? parse_run(&runs[faulty], read, context, error) : FS_OK;
}

fs_line fs_card_table_line(const fs_card_table *table, fs_index row)
{
    const fs_card_run *run = table->runs.items;
    while (row >= run->first + run->count)
        run++;
    fs_line line = run->start;
    for (fs_index i = run->first; i < row; i++) {
        fs_pass_line(&line);
        find_card(&line);
    }
    return line;
}
