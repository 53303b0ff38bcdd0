// Help with a misspelt name.
#pragma once

#include "base/error.h"

// Appends to the message a line with the nearest of the names, if one is near, and one that lists
// them under `kind` ("Groups", "Keys").
void fs_error_suggest(fs_error *error, const char *given, const char *kind,
                      const char *const names[], int count);
