// One number for each point or element of a result, and the colours that stand for it.
#pragma once

#include "base/printable.h"
#include "view/scene.h"

enum { FS_MAGNITUDE = -1, FS_COLOUR_STOPS = 9 };

// A scalar has component 0, and only a vector in space has a magnitude.
typedef struct {
    const fs_field *field; // NULL in a scene without fields
    int component;
} fs_colouring;

typedef struct {
    double value; // NAN if the field has none
    fs_index node;
    fs_index element; // of a field on elements; otherwise -1
} fs_field_extreme;

// From blue to yellow in equal steps of the Oklab colour space, with its lightness rising evenly
// from 0.44 to 0.92: so it reads in grey too, and its darkest colour still shows shading.
extern const fs_colour FS_COLOUR_MAP[FS_COLOUR_STOPS];
fs_colour fs_map_colour(double share);

// NULL if there is none of that name.
const fs_field *fs_find_field(const fs_grid *grid, const char *name);

fs_colouring fs_first_colouring_of(const fs_field *field);
fs_colouring fs_default_colouring(const fs_scene *scene);

// As the command line has it, "stress.xx", and for people, "Stress XX".
fs_text fs_colouring_name(fs_colouring colouring);
fs_text fs_colouring_title(fs_colouring colouring);

// Refuses a name that the scene lacks, with a list of those that it has.
fs_status fs_find_colouring(const fs_scene *scene, const char *name, fs_colouring *colouring,
                            fs_error *error);

// The row of a field that belongs to an element's node.
fs_index fs_field_row(const fs_scene *scene, const fs_field *field, fs_index element, int node);
double fs_colouring_value(fs_colouring colouring, fs_index row);

// Its low values are the ones that matter.
bool fs_is_safety_factor(fs_colouring colouring);

// For a field of contact, the field that is 0 where it has no meaning; otherwise NULL.
const fs_field *fs_contact_status_for(const fs_scene *scene, fs_colouring colouring);

// Whether its values number the results that govern an envelope, or the states of a contact:
// nothing lies between two of them.
bool fs_is_numbering(fs_colouring colouring);

// What the nodes add to the value at a point: their shape functions, but for a numbering the
// nearest gives all.
void fs_value_shares(fs_colouring colouring, int count, const double shapes[], double shares[]);

// The least and the greatest value, those inside the part included.
void fs_find_extremes(const fs_scene *scene, fs_colouring colouring, fs_field_extreme extremes[2]);
