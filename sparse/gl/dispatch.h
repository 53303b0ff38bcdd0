// Running one compute shader over some arrays. Each shader is generated once and kept.
#pragma once

#include "sparse/core/device.h"
#include "sparse/gl/source.h"
#include "sparse/gl/storage.h"

enum {
    FS_GROUP_SIZE = 128,
    FS_MAX_OPERANDS = FS_PASS_VECTORS + FS_PASS_SCALARS + 4 * FS_PASS_MATRICES + 1,
    FS_INTEGER_COUNT = 3 + FS_PASS_MATRICES,
    FS_FACTOR_COUNT = FS_PASS_STATEMENTS * FS_MAX_TERMS,
};

// Arrays that a shader only reads are textures; those that it writes are storage blocks. Quads
// are four floats, which a GPU moves faster together.
typedef enum {
    FS_READS_FLOATS,
    FS_READS_INDICES,
    FS_READS_QUADS,
    FS_WRITES_FLOATS,
    FS_WRITES_QUADS
} fs_access;

// All that a shader's text depends on. It starts as zero bytes and is compared as bytes.
typedef struct fs_shader_form fs_shader_form;
struct fs_shader_form {
    void (*generate)(const fs_shader_form *form, fs_source *source);
    int operand_count;
    // The shader reaches an array through read_NAME(i) and write_NAME(i, value); a number other
    // than FS_NONE follows the name.
    struct {
        const char *name;
        int number, segment_count;
        fs_access access;
    } operands[FS_MAX_OPERANDS];

    fs_pass_form pass;
    bool streams;     // there are no matrices, so quads take the place of rows
    bool shared_rows; // several invocations form the products of one row
    struct {
        fs_matrix_kind kind;
        int width, differenced;
        bool scalar_blocks, has_long_rows;
    } matrices[FS_PASS_MATRICES];

    int element_nodes;
    const char *kernel;
};

typedef struct {
    fs_shader_form form;
    fs_array *arrays[FS_MAX_OPERANDS];
    GLint integers[FS_INTEGER_COUNT];
    float factors[FS_FACTOR_COUNT];
    fs_index group_count;
} fs_dispatch;

typedef struct {
    fs_gl_storage storage;
    int groups_per_axis;
    unsigned launches;
    fs_pool pool;
    struct fs_program *newest_program;
    const fs_shader_listener *listener;
    fs_pool waiting_pool;
    int waiting_count;
    struct fs_waiting *first_waiting, *last_waiting;
} fs_dispatcher;

void fs_dispatch_begin(fs_dispatch *dispatch,
                       void (*generate)(const fs_shader_form *, fs_source *));
void fs_dispatch_add(fs_dispatch *dispatch, const char *name, int number, fs_access access,
                     fs_array *array);
// A dispatch with a new shader, and all after it, wait until the dispatcher is told to catch up. So
// the shaders of a whole solver compile side by side, and while its arrays are sent.
fs_status fs_dispatch_run(fs_dispatcher *dispatcher, fs_dispatch *dispatch, fs_error *error);
fs_status fs_dispatcher_catch_up(fs_dispatcher *dispatcher, fs_error *error);
void fs_dispatcher_drop_waiting(fs_dispatcher *dispatcher);
