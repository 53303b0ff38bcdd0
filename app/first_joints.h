// The joints in the case file that `init` writes.
#pragma once

#include "solver/constraints/joints/guesses.h"

#include <stdio.h>

// A case file's text has no escape for control characters, and must be UTF-8.
bool fs_can_be_quoted(const char *text);
void fs_put_quoted(FILE *out, const char *text);

bool fs_guesses_contact(const fs_joint_guesses *guesses);

// `is_bonded` tells whether the file says bonded = true. If not, ties join what has no shared
// nodes.
void fs_put_guessed_joints(FILE *out, const fs_joint_guesses *guesses, bool is_bonded);
