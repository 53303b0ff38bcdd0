// Contact in a deck, as the steps read so far have left it.
#pragma once

#include "mesh/read/inp/assembly.h"
#include "solver/model/contact_entries.h"

typedef struct {
    fs_contact_law law;
    double conductance; // 0 if none is given
} fs_inp_interaction;

typedef struct {
    fs_contact_entry entry; // but for what its interaction gives
    const fs_inp_interaction *interaction;
    const fs_inp_set *surfaces[2]; // dependent and master; NULL for gap elements
} fs_inp_pair;

typedef struct {
    fs_inp_names names;              // of interactions
    fs_inp_interaction *interaction; // the one that option cards belong to, or NULL
    FS_GROWING(fs_inp_pair) pairs;
} fs_inp_contacts;
