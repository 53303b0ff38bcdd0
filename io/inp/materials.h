// A *MATERIAL while its options are read, and their tables over temperature.
#pragma once

#include "io/inp/reader.h"

enum { FS_INP_MOST_CONSTANTS = 21 };

typedef struct fs_inp_material {
    fs_material_entry entry;
    fs_orthotropy constants;             // without axes
    bool has_elasticity, is_anisotropic; // in its elasticity or its expansion
    fs_nonlinear_law law;
    const fs_inp_card *law_card; // that gave the law its kind; or NULL
} fs_inp_material;

// `width` constants for each of `count` ascending temperatures.
typedef struct {
    int width, count;
    double *temperatures, *values;
} fs_inp_constants;

fs_status fs_inp_require_material(const fs_inp_reader *reader, const fs_inp_card *card);

// The first `required` constants must be given, and the others are 0 if left out. One set remains
// if all are alike, or if the deck has no temperatures: it is at 0 degrees then.
fs_status fs_inp_read_constants(fs_inp_reader *reader, const fs_inp_card *card, int width,
                                int required, fs_inp_constants *table);

// Refuses constants that change with temperature.
fs_status fs_inp_require_level(const fs_inp_reader *reader, const fs_inp_card *card,
                               const fs_inp_constants *table);

// One of the constants against temperature. It has no points if the table has one set.
fs_status fs_inp_curve_of(fs_inp_reader *reader, const fs_inp_constants *table, int column,
                          fs_polyline *curve);

// Sets the moduli from the first two constants, Young's modulus and Poisson's ratio.
fs_status fs_inp_take_isotropic(fs_inp_reader *reader, const fs_inp_constants *table);

// Gives a section its material's law, if it needs one.
fs_status fs_inp_complete_law(fs_inp_reader *reader, const fs_inp_material *material,
                              fs_material_entry *section);
