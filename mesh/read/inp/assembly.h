// The nodes, elements and sets of a deck, with every instance of a part in its place.
#pragma once

#include "mesh/read/builder.h"
#include "mesh/read/inp/fields.h"
#include "mesh/read/inp/names.h"
#include "mesh/select.h"

// Right-handed and orthonormal.
typedef struct {
    fs_vector3 origin, axes[3];
} fs_inp_frame;

static const fs_inp_frame FS_INP_GLOBAL = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static inline fs_vector3 fs_inp_direction(const fs_inp_frame *frame, fs_vector3 local)
{
    return fs_add_scaled(fs_add_scaled(fs_scale(local.x, frame->axes[0]), local.y, frame->axes[1]),
                         local.z, frame->axes[2]);
}

static inline fs_vector3 fs_inp_position(const fs_inp_frame *frame, fs_vector3 local)
{
    return fs_add(frame->origin, fs_inp_direction(frame, local));
}

// The axes with the first along `first`, and the second towards `in_plane`.
fs_status fs_inp_span_axes(fs_vector3 first, fs_vector3 in_plane, const fs_inp_rows *rows,
                           fs_vector3 axes[3]);

// The vector turned about a unit axis.
fs_vector3 fs_inp_turn(fs_vector3 vector, fs_vector3 axis, double degrees);

typedef enum { FS_INP_NODES, FS_INP_ELEMENTS, FS_INP_SURFACES, FS_INP_SET_KINDS } fs_inp_kind;

// An instance, or all that is outside them. Its ids and names are its own.
typedef struct {
    const char *prefix, *written_prefix; // "BOLT-1." and "Bolt-1."; empty outside instances
    fs_inp_frame placement;
    int number;
    int64_t offsets[2]; // what its nodes' and elements' ids gain in the mesh
} fs_inp_scope;

// A part's cards come once for each of its instances.
typedef struct {
    const fs_inp_card *card;
    const fs_inp_scope *scope;
    fs_index first, count; // the nodes or the elements that it defines
} fs_inp_placed;

typedef enum {
    FS_INP_SOLID,
    FS_INP_MARKER, // a face or a line: without a section, it only marks a place
    FS_INP_AXIAL_SPRING,
    FS_INP_SPRING,
    FS_INP_MASS,
    FS_INP_GAP,
    FS_INP_COUPLING_POINT,
} fs_inp_role;

// How a solid differs from the plain element with its nodes.
typedef enum {
    FS_INP_PLAIN,
    FS_INP_LINEAR_TEMPERATURE, // that of its thermal strain is linear between the corners
    FS_INP_HYBRID,             // it has a pressure of its own, and does not lock in rubber
    FS_INP_MODIFIED,           // with other shape functions, which we take for the plain ones
    FS_INP_WITH_INNER_NODES,   // which a mesh can do without, but not a deck that may load them
} fs_inp_variant;

typedef struct {
    const char *names; // for fs_inp_is_listed
    int node_count;
    fs_shape shape;
    fs_inp_role role;
    fs_inp_variant variant;
} fs_inp_type;

// A member is a row of the nodes or the elements. A face is its fs_face_key.
typedef struct fs_inp_set {
    const char *name; // as first written, with its instance
    const char *key;  // as compared
    fs_inp_kind kind;
    int32_t number;               // from 1
    bool has_faces;               // a surface has either faces or nodes
    bool has_repeats;             // in the deck
    FS_GROWING(fs_index) members; // each once, in the deck's order
    FS_GROWING(int64_t) gaps;     // ids of a node set that lie between those of the deck's nodes
} fs_inp_set;

// Rows of nodes or of elements, in the deck's order.
typedef struct {
    fs_index count;
    int64_t *ids; // in the mesh
    fs_location *places;
    fs_id_map map;
    int64_t stride; // between the offsets of scopes
} fs_inp_table;

// Starts zeroed but for the pools and the error of its text, and the warnings.
typedef struct {
    fs_inp_text text;
    fs_warnings *warnings;

    FS_GROWING(fs_inp_scope *) scopes; // the instances, and last the rest
    fs_inp_names instances;
    FS_GROWING(fs_inp_placed) cards;

    fs_inp_table tables[2]; // of nodes and of elements
    fs_vector3 *positions;
    const fs_inp_type **types;
    int nodes_per_element; // the most that any has, and the stride of `element_nodes`
    fs_index *element_nodes;

    fs_inp_names set_names[FS_INP_SET_KINDS];
    FS_GROWING(fs_inp_set *) sets;
    int32_t *holders[FS_INP_SET_KINDS]; // for each possible member, the last set that took it
    const fs_inp_set *last_filled[FS_INP_SET_KINDS];
    int64_t spent;
} fs_inp_assembly;

static inline const fs_element_type *fs_inp_solid_type(const fs_inp_assembly *assembly,
                                                       fs_index element)
{
    return fs_solid_type(assembly->types[element]->shape);
}

static inline fs_index *fs_inp_element_nodes(const fs_inp_assembly *assembly, fs_index element)
{
    return assembly->element_nodes + (size_t)element * (size_t)assembly->nodes_per_element;
}

// Gives a face's nodes in the order of the side that it returns.
const fs_element_side *fs_inp_face_nodes(const fs_inp_assembly *assembly, fs_index face,
                                         fs_index nodes[FS_MAX_FACE_NODES]);

fs_status fs_inp_assemble(fs_inp_assembly *assembly, const fs_file *file);

// Its steps.
fs_status fs_inp_outline(fs_inp_assembly *assembly,
                         const fs_file *file); // the cards, in their scopes
fs_status fs_inp_read_nodes(fs_inp_assembly *assembly);
fs_status fs_inp_read_elements(fs_inp_assembly *assembly);
fs_status fs_inp_read_sets(fs_inp_assembly *assembly);

// Faces and lines that have a section are shells and beams.
fs_status fs_inp_refuse_structures(fs_inp_assembly *assembly);

// Queues the nodes and elements, and with `with_groups` the sets too.
fs_status fs_inp_queue_mesh(fs_inp_assembly *assembly, bool with_groups, fs_builder *builder);

// Sets, instances and steps multiply a deck's lines. Counts entries against a limit.
fs_status fs_inp_spend(fs_inp_assembly *assembly, size_t entries, fs_location where);

// What a field or a parameter names: one row, or a set's.
typedef struct {
    const fs_inp_set *set; // or NULL
    size_t count;
    fs_index single;
} fs_inp_members;

static inline fs_index fs_inp_member(const fs_inp_members *members, size_t i)
{
    return members->set ? members->set->members.items[i] : members->single;
}

// "SET" or "7" within the scope, or "INSTANCE.SET" or "INSTANCE.7".
fs_status fs_inp_find_members(fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, const char *word, fs_location where,
                              fs_inp_members *members);
fs_status fs_inp_take_members(fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, fs_inp_rows *rows, fs_inp_members *members);

// The row of "7" or "INSTANCE.7", or -1.
fs_index fs_inp_find_labelled(const fs_inp_assembly *assembly, const fs_inp_scope *scope,
                              fs_inp_kind kind, const char *word);

// What a parameter names, which the card must have.
fs_status fs_inp_named_members(fs_inp_assembly *assembly, const fs_inp_placed *placed,
                               const char *parameter, fs_inp_kind kind, fs_inp_members *members);

// Enters what the card defines under its NAME, which must be new in its scope.
fs_status fs_inp_define(fs_inp_assembly *assembly, const fs_inp_placed *placed, fs_inp_names *names,
                        void *named);

// Looks a name up as fs_inp_find_members does. NULL if it is unknown.
void *fs_inp_find_scoped(const fs_inp_assembly *assembly, const fs_inp_scope *scope,
                         const fs_inp_names *names, const char *word);
fs_inp_word fs_inp_scoped_name(const fs_inp_scope *scope, const char *word);

// The face of a solid that a label such as "S2" names by its last character.
fs_status fs_inp_face_of(const fs_inp_assembly *assembly, fs_index element, const char *label,
                         fs_location where, fs_index *face);
