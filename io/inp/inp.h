// Whole decks in the format of Abaqus and CalculiX.
#pragma once

#include "io/case/deck.h"

fs_deck_reader fs_inp_read_deck;
