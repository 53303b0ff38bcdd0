// What a back end implements: running one pass of fused statements.
#pragma once

#include "sparse/core/backend.h"
#include "sparse/core/expression.h"

enum {
    FS_PASS_STATEMENTS = 8,
    FS_PASS_VECTORS = 10,
    FS_PASS_MATRICES = 4,
    FS_PASS_PRODUCTS = 4,
    FS_PASS_SCALARS = 8,
    FS_NONE = -1,
};

// The form of a pass names operands by their place in it, so equal forms can share one program.
typedef struct {
    int8_t vector;   // or FS_NONE, if the term takes a product
    int8_t product;  // through a matrix that mixes rows
    int8_t diagonal; // a block-diagonal matrix before the vector
    int8_t numerator, denominator, weights;
} fs_term_form;

// An inner product has a scalar as its target and the vectors of its two terms as its operands.
typedef struct {
    bool is_inner_product;
    bool is_norm;                         // the root of an inner product
    int8_t target, remainder, term_count; // the remainder may be FS_NONE
    fs_term_form terms[FS_MAX_TERMS];
} fs_statement_form;

typedef struct {
    int8_t width;
    int8_t statement_count, vector_count, matrix_count, product_count, scalar_count;
    struct {
        int8_t matrix, vector;
    } products[FS_PASS_PRODUCTS];
    bool written[FS_PASS_VECTORS];
    fs_statement_form statements[FS_PASS_STATEMENTS];
} fs_pass_form;

// No product reads what the pass writes, and no term reads a scalar that it writes. So each row can
// form its products and then run the statements in order, whatever the other rows do.
typedef struct {
    fs_pass_form form;
    fs_index rows;
    int columns;
    void *vectors[FS_PASS_VECTORS], *matrices[FS_PASS_MATRICES], *scalars[FS_PASS_SCALARS];
    float factors[FS_PASS_STATEMENTS][FS_MAX_TERMS];
} fs_pass;

typedef struct {
    void (*show)(void *context, const char *text);
    void *context;
} fs_shader_listener;

// A back end's own state starts with this.
struct fs_device {
    fs_status (*run)(fs_device *device, const fs_pass *pass, fs_error *error);
    fs_status (*download)(fs_device *device, fs_array *array, fs_error *error);
    void (*close)(fs_device *device);

    // These are NULL on a device that works on the host's memory, at once.
    bool (*can_run)(const fs_device *device, const fs_pass *pass);
    fs_status (*submit)(fs_device *device, bool wait, fs_error *error);
    void (*drop)(fs_device *device, const fs_pool *pool); // all, if the pool is NULL
    size_t (*bytes_held)(const fs_device *device);
    size_t (*bytes_free)(fs_device *device); // SIZE_MAX if the driver does not say
    void (*leave_thread)(fs_device *device);
    char name[256];
    double speed_up; // of a GPU over a desktop processor, as estimated from its description

    fs_pass queued;
    long pass_count;
    fs_status status;
    fs_error error;
    fs_shader_listener shader_listener;
    fs_listener listener;
    fs_backend backend; // a GPU is its own
    struct fs_operand *newest_operand;
    // For the products of a statement that does not fit one pass.
    fs_vector *temporaries[FS_MAX_TERMS];
    fs_pool temporary_pools[FS_MAX_TERMS];
};

// Tells the device's listener.
void fs_device_progress(const fs_device *device, fs_stage stage, int iterations, double error);

// Flushes, and has the device start on all that it has been given.
void fs_device_submit(fs_device *device, bool wait);

// Returns the failure, and keeps it.
fs_status fs_device_status(const fs_device *device, fs_error *error);

// Keeps the first failure. Statements that were queued before it still run.
void fs_device_fail(fs_device *device, fs_status status, const fs_error *error);

// Whether the condition holds and the device has not failed.
bool fs_device_require(fs_device *device, bool condition, const char *otherwise);

// The same for the condition that no other device owns the array.
bool fs_device_may_use(fs_device *device, const fs_array *array);

// Those that the constructors of sparse/algebra.h made. The device must have forgotten them.
void fs_free_operands(fs_device *device);
