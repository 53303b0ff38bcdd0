// Mesh files that tests hold in memory, under the name "part.msh".
#pragma once

#include "mesh/mesh.h"
#include "tests/unit/support/testing.h"

// What the last call below has read.
extern fs_mesh parsed;
extern fs_warnings parse_warnings;

fs_status parse_bytes(const char *bytes, size_t size);
fs_status parse_text(const char *text);

// The text with every `old` replaced. It lasts until release_parsed.
const char *replaced(const char *text, const char *old, const char *replacement);

// A cmocka teardown.
int release_parsed(void **state);

// The text must be refused at that line (0: as a whole), with these words and a remedy.
void assert_refused(const char *text, long line, const char *words);

// Each start of the file that ends before `whole` bytes must be refused.
void assert_truncations_refused(const char *bytes, size_t whole);

// Whichever allocation fails, the status must say so.
void assert_memory_failures_reported(const char *text);

// Fails if there is none.
const fs_group *parsed_group(const char *name, int dimension);
