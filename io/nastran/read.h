// Nastran decks: SOL 101, 103 and 105.
#pragma once

#include "io/case/deck.h"

fs_deck_reader fs_read_nastran_deck;
