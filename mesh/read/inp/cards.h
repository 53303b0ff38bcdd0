// A deck in the format of Abaqus and CalculiX as a list of cards: a keyword line and its data.
#pragma once

#include "base/lists.h"
#include "base/platform.h"
#include "mesh/read/growing.h"

enum { FS_INP_MAX_FILES = 1000, FS_INP_MAX_DEPTH = 32, FS_INP_LONGEST_WORD = 255 };

// Letter case and blanks mean nothing, so words are compared in capitals and without blanks.
typedef struct {
    char text[FS_INP_LONGEST_WORD + 8]; // ends in the eight zeros that parsing a number needs
} fs_inp_word;

fs_inp_word fs_inp_word_of(const char *text, size_t length);

static inline bool fs_inp_is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

// Whether the word is in a list such as "NAME,TYPE=R,TYPE=C".
bool fs_inp_is_listed(const char *word, const char *list);

// Whole lines of data, none of them a comment: one thread's work at a time.
typedef struct {
    const char *start, *end;
    fs_location where;
} fs_inp_block;

typedef struct {
    const char *name, *word;  // as compared; the word is "" if there is no value
    const char *text, *value; // as written: all of it, and the value without quotes
} fs_inp_parameter;

typedef struct {
    fs_location where;
    const char *keyword; // as compared: "SOLIDSECTION"
    const char *text;    // as written: "*Solid Section"
    int parameter_count;
    fs_inp_parameter *parameters;
    size_t block_count;
    const fs_inp_block *blocks;
} fs_inp_card;

// Starts zeroed but for the pools and the error.
typedef struct {
    fs_pool *scratch; // owns the text and the cards
    fs_pool *kept;    // owns the paths, which locations point to
    fs_error *error;
    FS_GROWING(const char *) files;
    FS_GROWING(fs_inp_card) cards;
    FS_GROWING(fs_inp_block) blocks;
    fs_location preamble; // of text before the first keyword; without a file if there is none
} fs_inp_text;

// Cuts a file, and those that it includes, into cards.
fs_status fs_inp_cut_cards(fs_inp_text *text, const fs_file *file);

// NULL if the card lacks it.
const fs_inp_parameter *fs_inp_parameter_of(const fs_inp_card *card, const char *name);
const char *fs_inp_option(const fs_inp_card *card, const char *name); // its word

// The parameter must be there, with a value.
fs_status fs_inp_require(const fs_inp_card *card, const char *name,
                         const fs_inp_parameter **parameter, fs_error *error);

// Leaves `value` as it is if the card lacks the parameter.
fs_status fs_inp_real_option(const fs_inp_card *card, const char *name, double *value,
                             fs_error *error);

// Splits a keyword line, which starts with its star.
fs_status fs_inp_parse_keyword(fs_pool *pool, const char *start, const char *end, fs_inp_card *card,
                               fs_error *error);

// The first comma outside quotes, or `end`.
const char *fs_inp_find_comma(const char *start, const char *end);
