// What the steps of reading a Nastran deck share.
//
// Cards of loads, supports and the like belong to numbered sets. They are first only sorted by set,
// and are read when a subcase selects theirs.
#pragma once

#include "io/case/case.h"
#include "io/case/refusals.h"
#include "mesh/read/nastran/mesh_cards.h"

#include <inttypes.h>

// Each has set numbers of its own.
typedef enum {
    FS_SPC_SETS,
    FS_MPC_SETS,
    FS_LOAD_SETS,
    FS_TEMPERATURE_SETS,
    FS_METHOD_SETS,
    FS_PROPERTIES,
    FS_SPRING_PROPERTIES,
    FS_MATERIALS,
    FS_FAMILY_COUNT
} fs_bdf_family;

// A command of the case control that names a set or a subcase; 0 for none.
typedef struct {
    fs_location where;
    int64_t id;
    int64_t subcase; // in which it stands; 0 above the first
} fs_bdf_choice;

typedef struct {
    fs_location where;
    int64_t id; // 0 in a deck without subcases
    fs_bdf_choice spc, mpc, load, temperature, initial_temperature, method, statsub, preload;
    bool has_analysis;
    fs_analysis_kind analysis;
} fs_bdf_subcase;

typedef struct {
    int64_t set;
    size_t position; // among the bulk data's other cards
} fs_bdf_set_card;

// The cards of one set, and the factor by which it is selected.
typedef struct {
    int64_t id;
    double factor;
    size_t count;
    const fs_bdf_set_card *cards;
} fs_bdf_set;

// A node in the place of a mid-edge grid that the deck leaves out.
typedef struct {
    int64_t id;
    fs_index ends[2];
    bool is_on_linear_element; // so the model keeps its edge straight anyway
} fs_bdf_added_node;

typedef FS_GROWING(fs_bdf_set) fs_bdf_sets;
typedef FS_GROWING(fs_nodal_value) fs_value_list;

typedef struct {
    fs_pool *pool, *scratch; // the first outlives the reading
    fs_case *input;
    const fs_mesh *mesh;
    fs_nastran_mesh source;
    fs_warnings *warnings;
    fs_error *error;

    fs_analysis_kind solution;
    FS_GROWING(fs_bdf_subcase) subcases;
    FS_GROWING(fs_combination_entry) combinations;
    bool has_temperatures; // some command selects them
    FS_GROWING(const char *) skipped;
    fs_refusals refusals; // of the control and the sorting of the cards

    bool states_following, follows_pressure;           // PARAM FOLLOWK
    double mass_factor;                                // PARAM WTMASS
    fs_location mass_factor_at, inertia_relief_at;     // without a file unless they are set
    fs_location support_points_at, rigid_expansion_at; // likewise: SUPORT, and an ALPHA

    FS_GROWING(fs_bdf_set_card) families[FS_FAMILY_COUNT]; // by set, then in the file's order
    bool spins, enforces;                                  // there is an RFORCE, an SPCD
    fs_line_list rigid_elements, springs_and_masses;
    bool *rotates;         // for each grid; NULL if the deck has nothing but solid elements
    fs_id_map element_map; // built for the first load that needs it
    FS_GROWING(fs_bdf_added_node) added_nodes; // elements number them after the grids
} fs_bdf;

// The steps, in their order.
fs_status fs_bdf_read_control(fs_bdf *deck);
fs_status fs_bdf_sort_cards(fs_bdf *deck);
fs_status fs_bdf_find_missing_grids(fs_bdf *deck);
fs_status fs_bdf_read_materials(fs_bdf *deck, fs_description *description);
fs_status fs_bdf_read_constraints(fs_bdf *deck, fs_bdf_choice mpc, fs_description *description);
fs_status fs_bdf_read_springs_and_masses(fs_bdf *deck, fs_discrete_parts *parts);
fs_status fs_bdf_read_loads(fs_bdf *deck, const fs_bdf_subcase *subcase,
                            fs_description *description);
fs_status fs_bdf_read_supports(fs_bdf *deck, fs_bdf_choice spc, fs_bdf_choice load,
                               fs_description *description);
fs_status fs_bdf_read_method(fs_bdf *deck, fs_bdf_choice method, fs_analysis *analysis);
fs_status fs_bdf_append_added_nodes(fs_bdf *deck);

// The subcase's temperatures as a load.
fs_status fs_bdf_read_temperatures(fs_bdf *deck, const fs_bdf_subcase *subcase,
                                   fs_load_entry *load);

fs_status fs_bdf_take_parameter(fs_bdf *deck, fs_card *card, bool is_for_all_subcases);

// Notes a request or a setting that has no effect, to be listed once.
fs_status fs_bdf_skip(fs_bdf *deck, const char *name);

// Its count is 0 if no card has that number.
fs_bdf_set fs_bdf_find_set(const fs_bdf *deck, fs_bdf_family family, int64_t id);

// The sets that a choice stands for, each once, with SPCADD, MPCADD and LOAD resolved.
fs_status fs_bdf_select(fs_bdf *deck, fs_bdf_family family, fs_bdf_choice choice,
                        fs_bdf_sets *sets);

// Whether two choices stand for the same sets, as they do where each subcase has its own SPCADD.
fs_status fs_bdf_compare(fs_bdf *deck, fs_bdf_family family, fs_bdf_choice first,
                         fs_bdf_choice second, bool *are_alike);

static inline const fs_line *fs_bdf_line_of(const fs_bdf *deck, const fs_bdf_set_card *member)
{
    return &deck->source.bulk.others.items[member->position];
}

// Whether the card has one of the names, which have blanks between them.
bool fs_bdf_is_card(const fs_bdf *deck, const fs_bdf_set_card *member, const char *names);

// Opens a card of a set, and passes over the set's number.
void fs_bdf_open(const fs_bdf *deck, const fs_bdf_set_card *member, fs_card *card);

// Likewise for the one card that an id stands for. `user` names it as its `what`.
fs_status fs_bdf_open_only(const fs_bdf *deck, fs_bdf_family family, int64_t id, fs_card *user,
                           const char *what, fs_card *card);

// Grids go by their place in the mesh as read. After a fault, these give the first grid and the
// basic system.
fs_index fs_bdf_find_grid(const fs_bdf *deck, fs_card *card, int64_t id);
fs_index fs_bdf_take_grid(const fs_bdf *deck, fs_card *card, const char *name);
const fs_frame *fs_bdf_find_frame(const fs_bdf *deck, fs_card *card, int64_t id);
const fs_frame *fs_bdf_take_frame(const fs_bdf *deck, fs_card *card, const char *name);

// Takes the two grids by which a PLOAD4 names a face of an element. Gives its corners from the
// first of those on, anticlockwise as seen from outside, and returns their count.
int fs_bdf_take_face(const fs_bdf *deck, fs_card *card, int64_t element_id,
                     fs_index corners[FS_MAX_FACE_CORNERS]);

typedef FS_GROWING(fs_index) fs_grid_list;

// Replaces the list by the grids up to the next real or word. A THRU passes over gaps.
fs_status fs_bdf_take_grids(const fs_bdf *deck, fs_card *card, fs_grid_list *grids);

// The axes of the grid's components: those of its CD system there.
void fs_bdf_grid_axes(const fs_bdf *deck, fs_index grid, fs_vector3 axes[3]);

// Component 0 to 5 of a grid.
fs_nodal_value fs_bdf_component(const fs_bdf *deck, fs_index grid, int component, double value);

// One digit from 1 to 6, as 0 to 5.
int fs_bdf_take_component(fs_card *card, const char *name);

static inline fs_vector3 fs_bdf_between(const fs_bdf *deck, fs_index from, fs_index to)
{
    return fs_subtract(deck->mesh->positions[to], deck->mesh->positions[from]);
}

// An entry that is named after its element: "RBE2 7". NULL if memory runs out.
fs_entry *fs_bdf_element_entry(const fs_bdf *deck, fs_card *card);
