// What the readers of a deck's cards share.
#pragma once

#include "io/case/case.h"
#include "io/inp/contacts.h"
#include "io/inp/timing.h"
#include "mesh/read/inp/assembly.h"
#include "solver/constraints/ties.h"
#include "solver/material/orthotropy.h"

#define FS_INP_CONDUCTING                                                                          \
    "HEATTRANSFER,COUPLEDTEMPERATURE-DISPLACEMENT,UNCOUPLEDTEMPERATURE-DISPLACEMENT"

// Axes that are the same everywhere, or radial, tangential and axial ones about the third.
typedef struct {
    fs_inp_frame frame;
    bool is_cylindrical;
    fs_axes_rotation rotation; // of cylindrical axes at each point
    const fs_frame *of_nodes;  // a cylindrical *TRANSFORM, as the description keeps it
} fs_inp_system;

typedef struct {
    size_t count;
    fs_output_request *items;
    bool is_renewed[FS_OUTPUT_CARD_COUNT]; // in this step

    // The latest card that gives either sets it for all.
    double frequency;                    // in increments; 0 if none has
    const fs_inp_amplitude *time_points; // or NULL
} fs_inp_requests;

typedef struct {
    const fs_inp_card *card, *procedure, *load_case;
    int number; // from 1; 0 before the first
    fs_analysis analysis;
    bool is_perturbation, conducts, is_free_body, has_load_cases;
    bool is_incremental, is_direct;
    fs_inp_clock clock;
    int earlier_static; // 1 + the load case that the last general static step ended with
    int frequency;      // as in fs_step_requests
} fs_inp_step;

typedef struct {
    fs_location where; // of the latest change
    fs_index count;
    bool *elements, *idle_nodes; // NULL without *MODEL CHANGE
} fs_inp_removal;

typedef struct {
    fs_inp_assembly mesh;
    fs_case *input;
    fs_pool *scratch, *kept;
    fs_warnings *warnings;
    fs_error *error;

    bool is_for_abaqus;    // it has an assembly; where the two solvers differ, that one is followed
    bool has_temperatures; // anywhere
    bool has_expansion_origin; // a ZERO other than 0
    bool conducts, deforms;    // in any step
    bool has_contact;
    bool has_history;          // the part remembers its loading: by contact, yield or *MODEL CHANGE
    bool has_large_strain_law; // which in CalculiX turns NLGEOM on
    bool varies_at_rest;       // the constants of a material do, with the initial temperature
    bool has_timing;           // a step may do more than ramp its loads
    bool is_large;             // NLGEOM is on

    const struct fs_inp_keyword **keywords; // for each card
    fs_inp_names materials, orientations, amplitudes, time_points;
    struct fs_inp_material *material;    // the latest, or NULL
    const fs_inp_system **node_systems;  // for each node; NULL without *TRANSFORM
    fs_index *rotated_centres;           // for each node: 1 + the one whose rotation it stands for
    fs_index *bolt_numbers;              // for each node: 1 + the bolt that it tightens
    bool *has_property;                  // for each element
    const fs_inp_placed **last_sections; // for each element: the last that names it, which holds
    double *initial_at_nodes;            // the temperature of each; NULL without any
    double *element_masses;              // for each element; NULL without *MASS

    FS_GROWING(fs_material_entry) sections;
    FS_GROWING(fs_section_axes) section_axes;
    FS_GROWING(fs_tie_entry) ties;
    FS_GROWING(fs_bolt_entry) bolts;
    FS_GROWING(double) bolt_senses; // 1 if a positive load on its node tightens it, or else -1
    FS_GROWING(fs_split_node) split_nodes;
    FS_GROWING(fs_coupling_entry) couplings;
    FS_GROWING(fs_equation_entry) equations;
    FS_GROWING(fs_spring_entry) springs;
    FS_GROWING(fs_nodal_mass) masses;
    FS_GROWING(fs_rotation_node) rotation_nodes;
    FS_GROWING(fs_nodal_temperature) initial_temperatures;
    FS_GROWING(int64_t) with_linear_temperature; // ids of elements

    fs_inp_step step;
    fs_inp_history history;
    fs_inp_requests requests;
    fs_inp_removal removal;
    fs_inp_contacts contacts;
    int result_count;    // of steps and their load cases, without inner stages
    double printed_time; // which CalculiX gives at the start of this step
    int unsolved;        // 1 + the first load case with *NO ANALYSIS
    int last_static;     // 1 + the load case of the last general static step
    int last_conducting; // 1 + that of the last step that solved for temperatures
    FS_GROWING(fs_load_case_entry) cases;
    FS_GROWING(fs_step_requests) case_requests;
    FS_GROWING(const fs_inp_card *) skipped; // the first of each keyword
} fs_inp_reader;

typedef fs_status fs_inp_card_reader(fs_inp_reader *reader, const fs_inp_placed *placed);

// The cards are read in rounds, so that a name may be used before its definition.
typedef enum {
    FS_INP_DEFINITIONS,
    FS_INP_REFERENCE_NODES,
    FS_INP_MODEL,
    FS_INP_CLEARANCES,
    FS_INP_HISTORY,
} fs_inp_round;

// Refuses the keywords and parameters that are not supported.
fs_status fs_inp_check_keywords(fs_inp_reader *reader);
fs_status fs_inp_read_round(fs_inp_reader *reader, fs_inp_round round);

// materials.c
fs_inp_card_reader fs_inp_read_material, fs_inp_read_elastic, fs_inp_read_density,
    fs_inp_read_expansion, fs_inp_read_conductivity, fs_inp_read_section;
// laws.c
fs_inp_card_reader fs_inp_read_plastic, fs_inp_read_cyclic_hardening,
    fs_inp_read_deformation_plasticity, fs_inp_read_hyperelastic;
// systems.c
fs_inp_card_reader fs_inp_read_orientation, fs_inp_read_transform;
// couplings.c
fs_inp_card_reader fs_inp_read_rigid_body, fs_inp_read_coupling, fs_inp_read_kinematic_coupling,
    fs_inp_read_distributing_coupling, fs_inp_read_tie;
// bolts.c
fs_inp_card_reader fs_inp_read_pretension;
// equations.c
fs_inp_card_reader fs_inp_read_equation, fs_inp_read_mpc;
// springs.c
fs_inp_card_reader fs_inp_read_spring, fs_inp_read_mass, fs_inp_read_gap;
// interactions.c
fs_inp_card_reader fs_inp_read_interaction, fs_inp_read_surface_behavior, fs_inp_read_friction,
    fs_inp_read_gap_conductance;
// contacts.c
fs_inp_card_reader fs_inp_read_contact_pair, fs_inp_read_clearance;
// amplitudes.c
fs_inp_card_reader fs_inp_read_amplitude, fs_inp_read_time_points;
// model_change.c
fs_inp_card_reader fs_inp_read_model_change;
// nodal_cards.c
fs_inp_card_reader fs_inp_read_boundary, fs_inp_read_nodal_load, fs_inp_read_temperature,
    fs_inp_read_initial_conditions;
// element_cards.c
fs_inp_card_reader fs_inp_read_distributed;
// steps.c
fs_inp_card_reader fs_inp_begin_step, fs_inp_end_step, fs_inp_begin_load_case, fs_inp_end_load_case,
    fs_inp_read_inertia_relief;
// requests.c
fs_inp_card_reader fs_inp_read_request, fs_inp_read_section_print, fs_inp_read_contact_request,
    fs_inp_read_output, fs_inp_skip_request, fs_inp_read_refinement;

fs_status fs_inp_find_last_sections(fs_inp_reader *reader);

// Gives each section whose constants depend on temperature the one that it starts at.
void fs_inp_find_rest_temperatures(fs_inp_reader *reader);

// Warns of the output requests that are not met.
void fs_inp_list_skipped(const fs_inp_reader *reader);

static inline int64_t fs_inp_node_id(const fs_inp_reader *reader, fs_index node)
{
    return reader->mesh.tables[FS_INP_NODES].ids[node];
}

fs_face_id fs_inp_face_id(const fs_inp_reader *reader, fs_index face);

// The entry of a card, named by the parameter if it has that, or else by its keyword and line.
fs_status fs_inp_entry_of(fs_inp_reader *reader, const fs_inp_placed *placed, const char *parameter,
                          fs_entry **entry);

// A region of rows of one kind; surfaces stand for faces.
fs_status fs_inp_region_of(fs_inp_reader *reader, fs_inp_kind kind, const fs_index rows[],
                           size_t count, fs_location where, fs_region *region);
fs_status fs_inp_region_of_set(fs_inp_reader *reader, const fs_inp_set *set, fs_location where,
                               fs_region *region);

fs_status fs_inp_named_node(fs_inp_reader *reader, const fs_inp_placed *placed,
                            const char *parameter, fs_index *node);

// The card's ORIENTATION; NULL if it has none.
fs_status fs_inp_find_orientation(fs_inp_reader *reader, const fs_inp_placed *placed,
                                  const fs_inp_system **system);

// A NULL system has the global axes.
void fs_inp_axes_at(const fs_inp_system *system, fs_vector3 position, fs_vector3 axes[3]);

// Degree of freedom 1 to 6 of a node, in the node's own axes.
fs_nodal_value fs_inp_component(const fs_inp_reader *reader, fs_index node, int freedom,
                                double value);

fs_status fs_inp_list_node_axes(fs_inp_reader *reader);

// Makes the card's INTERACTION the one that options belong to.
fs_inp_card_reader fs_inp_name_interaction;

// A linear law of pressure against overclosure. An empty field or 0 gives a hard one.
fs_status fs_inp_take_contact_slope(fs_inp_reader *reader, fs_inp_rows *rows, fs_contact_law *law);

// The pair of the card's SLAVE and MASTER, and the side of it that is that slave.
fs_status fs_inp_named_pair(fs_inp_reader *reader, const fs_inp_placed *placed, fs_inp_pair **pair,
                            int *side);

// For *MODEL CHANGE, TYPE=CONTACT PAIR.
fs_status fs_inp_change_pairs(fs_inp_reader *reader, const fs_inp_placed *placed, bool removes);

// The card's AMPLITUDE; NULL if it has none.
fs_status fs_inp_find_amplitude(fs_inp_reader *reader, const fs_inp_card *card,
                                const fs_inp_amplitude **amplitude);

// Adds the times of its table that lie within the step.
fs_status fs_inp_list_corners(fs_inp_reader *reader, fs_pool *pool,
                              const fs_inp_amplitude *amplitude, bool are_time_points,
                              fs_inp_moments *moments);

// theory.c
fs_status fs_inp_read_times(const fs_inp_card *card, fs_inp_step *step, fs_error *error);
fs_status fs_inp_choose_theory(fs_inp_reader *reader);
void fs_inp_set_loading(fs_inp_reader *reader); // of the stage

// The moments at which the step's stages end. The last is the step's own end.
fs_status fs_inp_find_stages(fs_inp_reader *reader, fs_pool *pool, fs_inp_moments *ends);

// Adds records for one card of a step.
typedef struct {
    fs_inp_reader *reader;
    const fs_inp_placed *placed;
    const fs_inp_amplitude *amplitude;
    fs_inp_rows rows;
} fs_inp_recorder;

// Obeys the card's OP for the lists from `first` to `last`.
fs_status fs_inp_begin_recording(fs_inp_reader *reader, const fs_inp_placed *placed,
                                 fs_inp_list first, fs_inp_list last, fs_inp_recorder *recorder);

// The label of a row that names these members.
fs_status fs_inp_label_of(const fs_inp_recorder *recorder, const fs_inp_members *members,
                          int *label);
fs_status fs_inp_add_record(const fs_inp_recorder *recorder, fs_inp_list list,
                            fs_inp_record record);

// CalculiX loads a member as often as its set lists it, which is rarely meant.
fs_status fs_inp_check_repeats(const fs_inp_recorder *recorder, const fs_inp_members *members);

// The records in force, in the order of their targets, each times its amplitude at that moment.
fs_status fs_inp_values_at(fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                           fs_inp_moment moment, fs_inp_records *values);

// How a step's values depart from those that the last one left.
typedef struct {
    bool ramps;                // one without an amplitude changes
    bool jumps, starts_loaded; // of those with one, at the step's start
} fs_inp_changes;

fs_status fs_inp_survey_changes(fs_inp_reader *reader, fs_inp_list list, fs_inp_changes *found);

// Takes those without an amplitude back to the end of the stage.
fs_status fs_inp_ramp(const fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                      fs_inp_records *values);

// Keeps the values at the end of a general static step, for the next to start from.
fs_status fs_inp_note_reached(fs_inp_reader *reader);

// Whether the load acts only on elements that are removed.
bool fs_inp_has_lapsed(const fs_inp_reader *reader, fs_inp_list list, const fs_inp_record *record);

// The records in force, with their values at the stage's end; those of one label stand together.
// The list itself is left in the order of its targets.
fs_status fs_inp_evaluate(fs_inp_reader *reader, fs_pool *pool, fs_inp_list list,
                          fs_inp_records *values);

// How many records from `first` on share its label.
size_t fs_inp_run_length(const fs_inp_records *records, size_t first);

static inline fs_entry fs_inp_label_at(const fs_inp_reader *reader, const fs_inp_record *record)
{
    return reader->history.labels.items[record->label];
}

// The records of nodes as values, but for those on the nodes of bolts.
fs_status fs_inp_list_values(fs_inp_reader *reader, const fs_inp_record records[], size_t count,
                             fs_nodal_values *values);

// Each turns the records in force into the entries of a load case.
fs_status fs_inp_describe_supports(fs_inp_reader *reader, fs_description *description);
fs_status fs_inp_describe_loads(fs_inp_reader *reader, fs_description *description);
fs_status fs_inp_describe_removal(fs_inp_reader *reader, fs_description *description);
fs_status fs_inp_describe_contacts(fs_inp_reader *reader, fs_description *description);
fs_status fs_inp_describe_heat(fs_inp_reader *reader, fs_description *description);
