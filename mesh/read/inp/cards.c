// All threads count the lines of a file's chunks and look for stars. The walk then leaps over the
// chunks without one, which hold only data.
#include "mesh/read/inp/cards.h"

#include "mesh/read/formats.h"

enum { CHUNK_BYTES = 16384, MOST_CARDS = 2000000 };

// It ends where the next one starts.
typedef struct {
    const char *start;
    long line_count;
    bool has_star;
} chunk;

// A file that is being cut, and the one that includes it.
typedef struct open_file {
    const struct open_file *outer;
    const char *identity;
    int depth;
    const char *at, *end;
    fs_location where;
} open_file;

static const char *next_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

static fs_status find_chunks(fs_inp_text *text, const open_file *file, chunk **found)
{
    chunk *chunks = *found = FS_NEW(text->scratch, chunk, (file->end - file->at) / CHUNK_BYTES + 2);
    FS_CHECK_MEMORY(text->scratch, text->error);
    size_t count = 0;
    for (const char *at = file->at; at < file->end;
         at = next_line(at + FS_MIN(file->end - at, CHUNK_BYTES), file->end))
        chunks[count++].start = at;
    chunks[count].start = file->end;
#pragma omp parallel for if (count > 32)
    for (size_t i = 0; i < count; i++) {
        const char *end = chunks[i + 1].start;
        chunks[i].has_star = memchr(chunks[i].start, '*', (size_t)(end - chunks[i].start)) != NULL;
        for (const char *at = chunks[i].start; at < end; at = next_line(at, end))
            chunks[i].line_count++;
    }
    return FS_OK;
}

// Gives the last card the lines up to `end`. Lines that follow each other share a block.
static fs_status take_data(fs_inp_text *text, open_file *file, const char *end, long line_count)
{
    const char *first = file->at;
    while (first < end && (fs_ends_word(*first) || *first == ','))
        first++;
    const fs_inp_block block = {file->at, end, file->where};
    file->at = end;
    file->where.line += line_count;
    if (first >= end)
        return FS_OK;
    if (text->cards.count == 0) {
        text->preamble = text->preamble.file ? text->preamble : block.where;
        return FS_OK;
    }
    fs_inp_card *card = &text->cards.items[text->cards.count - 1];
    fs_inp_block *last = card->block_count ? &text->blocks.items[text->blocks.count - 1] : NULL;
    if (last && last->end == block.start && end - last->start < CHUNK_BYTES) {
        last->end = end;
        return FS_OK;
    }
    FS_APPEND(text->scratch, text->error, text->blocks, block);
    card->block_count++;
    return FS_OK;
}

// After a trailing comma, data may follow as well as more parameters.
static bool continues(const char *start, const char *end, const char *file_end)
{
    const char *last = end - 1, *next_end = next_line(end, file_end);
    while (fs_ends_word(*last))
        last--;
    if (*last != ',' || *fs_skip_blanks(end) == '*' || end - start > CHUNK_BYTES)
        return false;
    const size_t length = (size_t)(fs_inp_find_comma(end, next_end) - end);
    return memchr(end, '=', length) ||
           fs_inp_is_listed(fs_inp_word_of(end, length).text,
                            "GENERATE,INTERNAL,PERTURBATION,NLGEOM,STEADYSTATE");
}

static fs_status cut_file(fs_inp_text *text, const fs_file *source, const open_file *outer);

// Both solvers look in the job's folder. Failing that, the including file's is tried.
static fs_status include(fs_inp_text *text, const open_file *file, const fs_inp_card *card)
{
    const fs_inp_parameter *input;
    FS_TRY(fs_inp_require(card, "INPUT", &input, text->error));
    if (strchr(input->value, '\\'))
        return FS_REJECT(text->error, card->where,
                         "the path has a backslash\nWrite it with forward slashes (/).");
    if (file->depth == FS_INP_MAX_DEPTH || text->files.count == FS_INP_MAX_FILES)
        return FS_REJECT(text->error, card->where,
                         "too many includes: the limits are %d deep and %d files in all\n"
                         "Merge some of the files.",
                         FS_INP_MAX_DEPTH, FS_INP_MAX_FILES);
    const char *path = fs_path_beside(text->kept, text->files.items[0], input->value);
    if (path && !fs_file_exists(path))
        path = fs_path_beside(text->kept, file->where.file, input->value);
    FS_CHECK_MEMORY(text->kept, text->error);
    const char *identity = fs_file_identity(text->scratch, path);
    FS_CHECK_MEMORY(text->scratch, text->error);
    for (const open_file *open = file; open; open = open->outer)
        if (strcmp(open->identity, identity) == 0)
            return FS_REJECT(text->error, card->where, "\"%s\" includes itself\nRemove this line.",
                             path);
    fs_file included;
    FS_TRY(fs_file_read(text->scratch, path, card->where, &included, text->error));
    return cut_file(text, &included, file);
}

static fs_status take_keyword(fs_inp_text *text, open_file *file, const char *star)
{
    fs_inp_card card = {file->where};
    do {
        file->at = next_line(file->at, file->end);
        file->where.line++;
    } while (star[1] != '*' && continues(star, file->at, file->end));
    if (star[1] == '*')
        return FS_OK;
    FS_TRY(fs_inp_parse_keyword(text->scratch, star, file->at, &card, text->error));
    if (text->cards.count == MOST_CARDS)
        return FS_REJECT(text->error, card.where,
                         "the deck has more than %d keywords\nPut many lines of data under each.",
                         MOST_CARDS);
    const bool is_include = fs_inp_is(card.keyword, "INCLUDE");
    if (!is_include)
        FS_APPEND(text->scratch, text->error, text->cards, card);
    return is_include || (fs_inp_option(&card, "INPUT") &&
                          fs_inp_is_listed(card.keyword, "NODE,ELEMENT,AMPLITUDE,EQUATION,MPC,"
                                                         "TEMPERATURE,INITIALCONDITIONS"))
               ? include(text, file, &card)
               : FS_OK;
}

static fs_status cut_file(fs_inp_text *text, const fs_file *source, const open_file *outer)
{
    open_file file = {outer, fs_file_identity(text->scratch, source->path),
                      outer ? outer->depth + 1 : 0, .end = source->bytes + source->size,
                      .where = {fs_format(text->kept, "%s", source->path), 1}};
    FS_CHECK_MEMORY(text->kept, text->error);
    FS_APPEND(text->kept, text->error, text->files, file.where.file);
    FS_TRY(fs_find_text(source, &file.at, text->error));
    chunk *current;
    FS_TRY(find_chunks(text, &file, &current));
    while (file.at < file.end) {
        while (current[1].start <= file.at)
            current++;
        const char *first = fs_skip_blanks(file.at);
        if (file.at == current->start && !current->has_star)
            FS_TRY(take_data(text, &file, current[1].start, current->line_count));
        else if (*first == '*')
            FS_TRY(take_keyword(text, &file, first));
        else
            FS_TRY(take_data(text, &file, next_line(file.at, file.end), 1));
    }
    return FS_OK;
}

fs_status fs_inp_cut_cards(fs_inp_text *text, const fs_file *file)
{
    FS_TRY(cut_file(text, file, NULL));
    for (size_t i = 0, first = 0; i < text->cards.count && text->blocks.items; i++) {
        text->cards.items[i].blocks = text->blocks.items + first;
        first += text->cards.items[i].block_count;
    }
    return FS_OK;
}
