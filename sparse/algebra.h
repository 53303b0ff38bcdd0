// Linear algebra on any GPU that has OpenGL 4.5, or on the CPU.
//
// Values are given and read as doubles, and kept and computed in float. Statements queue up, and
// neighbours fuse into one pass over the rows. Nothing is waited for, and no value moves between
// host and GPU, until the other side needs it.
//
// A failure stays with the device: from then on statements do nothing, constructors return NULL,
// and reads return the failure. So one check at the end serves a whole program. One thread at a
// time may use a device.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fs_device fs_device;
typedef struct fs_scalar fs_scalar;
typedef struct fs_vector fs_vector;
typedef struct fs_matrix fs_matrix;

// ---- Devices

// AUTO takes a discrete GPU if there is one, else the CPU. GL takes any OpenGL, in software too.
// The environment variable FESOLVE_DEVICE names the device, by its number or a part of its name.
typedef enum { FS_BACKEND_AUTO, FS_BACKEND_GL, FS_BACKEND_CPU } fs_backend_choice;

fs_status fs_device_open(fs_backend_choice choice, fs_device **device, fs_error *error);

// A device that starts its GPU in the background, and only once a solver wants it: under AUTO, one
// of at least this many unknowns. The CPU then takes over if the GPU fails. Statements of your own
// run on the CPU.
fs_status fs_device_open_for_solvers(fs_backend_choice choice, fs_device **device, fs_error *error);
enum { FS_FEWEST_UNKNOWNS_FOR_GPU = 300000 };

// Frees all that was made on it. NULL is fine.
void fs_device_close(fs_device *device);

const char *fs_device_name(const fs_device *device);

// Of the device's own memory.
size_t fs_device_bytes(const fs_device *device);

// Waits for all statements. Returns the failure, if there is one, and clears it.
fs_status fs_device_finish(fs_device *device, fs_error *error);

// A thread calls this after its last use of the device, before another thread takes over.
void fs_device_leave_thread(fs_device *device);

// Hands each shader that is generated from now on to `show`, as GLSL.
void fs_device_show_shaders(fs_device *device, void (*show)(void *context, const char *text),
                            void *context);

// ---- Operands. They copy the caller's arrays.

// Compressed sparse rows, counting from 0. A row's entries may be in any order; repeats add up.
typedef struct {
    int32_t rows, columns;
    const int32_t *row_start; // rows + 1 of them
    const int32_t *column_indices;
    const double *values;
} fs_csr;

fs_scalar *fs_scalar_new(fs_device *device, double value);
fs_vector *fs_vector_new(fs_device *device, int32_t length, const double *values); // NULL: zeros
fs_matrix *fs_dense_new(fs_device *device, int32_t rows, int32_t columns, const double *by_rows);
fs_matrix *fs_sparse_new(fs_device *device, const fs_csr *matrix);

// Belongs to the matrix. A dense one shares its values; a sparse one is a copy, made once.
fs_matrix *fs_transposed(fs_device *device, fs_matrix *matrix);

// From now on the CPU multiplies this share of the matrix, by rows, while the GPU does the rest
// and holds only that. A measured share is the fastest whose rest fits the GPU, and 0 where sharing
// does not pay. Returns the share.
double fs_share_rows(fs_device *device, fs_matrix *matrix, double cpu_share);
#define FS_MEASURED_SHARE (-1.0)

// Takes what one of the four constructors returned. NULL is fine.
void fs_free(fs_device *device, void *operand);

void fs_scalar_write(fs_device *device, fs_scalar *scalar, double value);
void fs_vector_write(fs_device *device, fs_vector *vector, const double *values);
fs_status fs_scalar_read(fs_device *device, fs_scalar *scalar, double *value, fs_error *error);
fs_status fs_vector_read(fs_device *device, fs_vector *vector, double *values, fs_error *error);

// ---- Statements

// factor * numerator / denominator * weights .* (matrix * vector). All but the factor and the
// vector may be NULL. A denominator of zero makes the term zero.
typedef struct {
    double factor;
    fs_vector *vector;
    fs_matrix *matrix;
    fs_scalar *numerator, *denominator;
    fs_vector *weights;
} fs_term;

// c x
static inline fs_term fs_times(double c, fs_vector *x)
{
    const fs_term term = {c, x, NULL, NULL, NULL, NULL};
    return term;
}

// c A x
static inline fs_term fs_product(double c, fs_matrix *a, fs_vector *x)
{
    const fs_term term = {c, x, a, NULL, NULL, NULL};
    return term;
}

// The term times p / q, which need not leave the device.
static inline fs_term fs_ratio(fs_scalar *p, fs_scalar *q, fs_term term)
{
    term.numerator = p;
    term.denominator = q;
    return term;
}

// The term times the weights, entry by entry.
static inline fs_term fs_weighted(fs_vector *weights, fs_term term)
{
    term.weights = weights;
    return term;
}

enum { FS_MAX_TERMS = 4 };

// target = the sum of the terms, up to the first without a vector. The target may occur in them.
void fs_assign(fs_device *device, fs_vector *target, const fs_term terms[FS_MAX_TERMS]);
#ifdef __cplusplus // which refuses further terms by itself
#define FS_CHECK_TERM_COUNT(...) (void)0
#else
#define FS_CHECK_TERM_COUNT(...)                                                                   \
    _Static_assert(sizeof((fs_term[]){__VA_ARGS__}) <= sizeof(fs_term[FS_MAX_TERMS]),              \
                   "a statement has at most four terms")
#endif
#define FS_ASSIGN(device, target, ...)                                                             \
    do {                                                                                           \
        FS_CHECK_TERM_COUNT(__VA_ARGS__);                                                          \
        const fs_term fs_terms_[FS_MAX_TERMS] = {__VA_ARGS__};                                     \
        fs_assign(device, target, fs_terms_);                                                      \
    } while (0)

void fs_inner_product(fs_device *device, fs_scalar *target, fs_vector *x, fs_vector *y);

// Euclid's, right over the whole range of float.
void fs_vector_norm(fs_device *device, fs_scalar *target, fs_vector *x);

// Sends the queued statements on their way; later ones will not fuse with them.
void fs_flush(fs_device *device);

// ---- Linear systems

typedef struct fs_linear_solver fs_linear_solver;

// AUTO iterates, and factors on the CPU where that is predicted to be faster or iteration stalls.
typedef enum { FS_SOLVER_AUTO, FS_SOLVER_ITERATIVE, FS_SOLVER_DIRECT } fs_solver_choice;

// Naming a method or a preconditioner rules out all others, and factors.
typedef enum { FS_METHOD_AUTO, FS_METHOD_CG, FS_METHOD_BICGSTAB } fs_method_choice;
typedef enum {
    FS_PRECONDITIONER_AUTO,
    FS_PRECONDITIONER_JACOBI,
    FS_PRECONDITIONER_MULTIGRID
} fs_preconditioner_choice;

#define FS_TIGHTEST_TOLERANCE 1e-14
#define FS_LOOSEST_TOLERANCE 1e-2

// Zero is the default of each.
typedef struct {
    double tolerance; // of the error, relative to the solution's largest entry; 1e-6
    fs_solver_choice solver;
    fs_method_choice method;
    fs_preconditioner_choice preconditioner;
    int block_size; // unknowns of a node, at most 8; found from the pattern
    // For multigrid, up to 8 vectors that the matrix nearly annihilates, one after another.
    // Without them it takes a constant for each unknown of a block.
    int near_null_count;
    const double *near_null_space;
    double cpu_share; // as for fs_share_rows
} fs_solver_options;

// Copies a square matrix in double, of any scale, and prepares to solve with it. FS_NO_ANSWER if it
// is singular, or no permitted method converges. The options may be NULL.
fs_status fs_linear_solver_new(fs_device *device, const fs_csr *matrix,
                               const fs_solver_options *options, fs_linear_solver **solver,
                               fs_error *error);

// Solves A x = b to the tolerance. After a failure x is as it was. It may be b.
fs_status fs_linear_solve(fs_linear_solver *solver, const double *b, double *x, fs_error *error);

// The texts last as long as the solver.
typedef struct {
    int iterations;
    double error;                        // estimated, relative to the solution's largest entry
    const char *method, *preconditioner; // that gave the answer
    const char *backend, *device;        // "gl" or "cpu", and its name
    size_t gpu_bytes;
    double cpu_share;
    int block_size;
} fs_solve_report;

// Of the latest solve.
fs_solve_report fs_linear_solver_report(const fs_linear_solver *solver);

// Before its device is closed. NULL is fine.
void fs_linear_solver_free(fs_linear_solver *solver);

// Hears from a device's solvers. Either function may be NULL.
typedef enum { FS_ASSEMBLING, FS_SETTING_UP, FS_SOLVING } fs_stage;
typedef struct {
    // As a stage begins, with 0 iterations, and after each iteration.
    void (*progress)(void *context, fs_stage stage, int iterations, double error);
    void (*warning)(void *context, const char *text);
    void *context;
} fs_listener;
void fs_device_listen(fs_device *device, fs_listener listener);

// Starts the GPU now if a solver with so many nodes of `width` unknowns will want it. Returns how
// many threads are best for preparing that solver's matrix meanwhile.
int fs_device_expect(fs_device *device, fs_solver_choice solver, int32_t node_count, int width);

// ---- Elements: a matrix that is never assembled, but kept as sets of small matrices

enum {
    FS_BATCH = 16, // elements that a kernel takes at once, one to a lane
    FS_SLOT = 4,   // room for a node's unknowns
    FS_MAX_NODES_IN_ELEMENT = 27,
};

// Which nodes each element of a set has; `nodes` lists them element after element, and is borrowed.
// Element p is lane p % FS_BATCH of batch p / FS_BATCH. A vector has `width` entries for each node
// in turn.
typedef struct fs_layout fs_layout;
fs_status fs_layout_new(int32_t element_count, int nodes_per_element, const int32_t *nodes,
                        int32_t node_count, int width, fs_layout **layout, fs_error *error);
void fs_layout_free(fs_layout *layout); // NULL is fine

// results[a][lane] = the sum over the element's nodes b of block(a, b) * values[b][lane]. A lane's
// number k is data[k * FS_BATCH + lane]. Results start unset; past the width, values are arbitrary
// and results ignored. Several threads call a kernel at once.
typedef void fs_double_kernel(const double *data, int data_count,
                              double values[][FS_BATCH][FS_SLOT],
                              double results[][FS_BATCH][FS_SLOT]);
typedef void fs_float_kernel(const float *data, int data_count, float values[][FS_BATCH][FS_SLOT],
                             float results[][FS_BATCH][FS_SLOT]);
typedef void fs_lanes_kernel(const float *data, int data_count, float lanes[][FS_SLOT][FS_BATCH]);

// A set of elements with the same number of nodes and the same kernels.
typedef struct {
    fs_layout *layout;
    // Batch b's data begin at data[data_start[b] * FS_BATCH], and end where the next one's begin.
    // The last batch has data for all its lanes too.
    const int32_t *data_start;
    const double *data;
    fs_double_kernel *in_double;
    // The same arithmetic for a solver:
    fs_float_kernel *in_float;
    const char *glsl;          // for one element: from values[] and DATA(k) to results[]
    fs_lanes_kernel *in_lanes; // in place. If given, FS_COLUMNS loads are solved at once
} fs_elements;

// y = A x in double, on the host, for the sum of one or more sets whose layouts have the same
// node_count and width. A NULL x is zero. A layout serves one set of one product at a time.
void fs_elements_multiply(int set_count, const fs_elements sets[], const double *x, double *y);

// Other names for the same, in which an element is a piece.
typedef fs_layout fs_piece_layout;
typedef fs_elements fs_pieces;
#define FS_MAX_PIECE_NODES FS_MAX_NODES_IN_ELEMENT
#define fs_piece_layout_new fs_layout_new
#define fs_piece_layout_free fs_layout_free
static inline void fs_pieces_multiply(const fs_pieces *pieces, const double *x, double *y)
{
    fs_elements_multiply(1, pieces, x, y);
}

// ---- Operators: elements under constraints

// Each entry of `csr` is a block of `size` x `size` values, row by row. Columns ascend. Absent if
// `size` is 0.
typedef struct {
    fs_csr csr;
    int size;
} fs_blocks;

// What multigrid and factors are made of: scale * P'T'A T P, for an interpolation P from a coarse
// level of your own. A coarse direction is held where the matrix is zero, and P must take the
// others to free directions. Without a level, P = I.
typedef struct {
    fs_blocks matrix;        // both triangles, and every diagonal block
    fs_blocks interpolation; // P; blocks of size 1 serve all of a node's unknowns
    int near_null_count;     // as in fs_solver_options, for this matrix and zero where it is held
    const double *near_null_space;
    void (*release)(void *memory); // if set, it is called when they are no longer needed
    void *memory;
    // Optional: an interpolation to this level from a second one of your own, in full blocks, and
    // the same vectors on that level. It takes the place of the first step of aggregation.
    fs_blocks second_interpolation;
    const double *second_near_null_space;
    // Optional: a number for each of the matrix's nodes. Aggregates keep to one number, as they
    // should where bodies can slide on each other.
    const int32_t *bodies;
} fs_assembly;

// A = elements / scale + added, for unknowns u = T v + g with T = (I + L) F. F projects each held
// node onto its free directions, and the links L make held directions follow free ones. T'A T must
// be symmetric, and positive definite in the free directions. Zero is the default of each member.
typedef struct {
    fs_elements pieces; // the elements, if they are all one set; else see `sets`
    double scale;       // a power of two that brings their entries near 1; 1
    fs_blocks added, links;
    int32_t held_count;
    const int32_t *held_nodes; // ascending
    const double *projectors;  // their blocks of F; all directions are held

    // Sets the elements' diagonal blocks, node after node. They start as zeros.
    fs_status (*find_diagonal)(void *context, double *blocks, fs_error *error);
    // Fills an empty assembly. Unless `may_coarsen`, it must have no interpolation.
    fs_status (*assemble)(void *context, bool may_coarsen, fs_assembly *assembly, fs_error *error);
    int32_t coarse_node_count; // about, to predict the work; there is no coarse level
    void *context;
    // A few equations C v = 0 that are too long for links, each a row over all unknowns. They are
    // independent, and name only free directions. T'A T need then be definite only where they hold,
    // but the diagonal and the assembly must be so without them: add a weak stiffness there. Each
    // costs a vector of memory, and solves start from g alone.
    fs_csr conditions;
    // In the place of `pieces`: sets to be summed, each with a layout of its own on the same nodes.
    int set_count;
    const fs_elements *sets;
} fs_operator;

// Borrows all that the operator points to. The set-up follows at the first solve. Free the solver
// after a failure too.
fs_status fs_operator_solver_new(fs_device *device, const fs_operator *matrix,
                                 fs_solver_choice choice, fs_linear_solver **solver,
                                 fs_error *error);

// Tells an operator's solver that the values have changed, as between the steps of Newton's method.
// data[s] takes the place of set s's data; where it or `data` is NULL, those have changed in place,
// as the values of `added` may have. All else must be as it was. It calls find_diagonal, and the
// next solve calls assemble. Multigrid keeps its aggregates, patterns and device memory.
fs_status fs_operator_solver_refresh(fs_linear_solver *solver, const double *const data[],
                                     fs_error *error);

// One rough solve of T'A T x = r, for a solver of your own.
typedef struct {
    double *vector; // r, which becomes x; its held directions count for nothing
    double target;  // of x's error in the energy norm, relative
    // Call it after each iteration, with that error as you estimate it.
    void (*report)(void *listener, double error);
    void *listener;
} fs_rough_solve;

// An operator whose elements are divided among processes. Each has its own elements, and all else
// whole: the added matrix, constraints, loads and solutions. All make the same calls.
typedef struct {
    void (*sum)(void *context, double *values, size_t count); // over the processes, in place
    fs_status (*solve)(void *context, const fs_rough_solve *task, fs_error *error);
    // Makes the solves exact from now on. FS_NO_ANSWER if the matrix is not positive definite.
    fs_status (*factor)(void *context, fs_error *error);
    void *context;
} fs_distribution;

// Like fs_operator_solver_new. It refines the rough solves, and estimates the error that is left.
// AUTO asks for the factor after a stall; ITERATIVE needs none.
fs_status fs_distributed_solver_new(fs_device *device, const fs_operator *own,
                                    fs_solver_choice choice, const fs_distribution *distribution,
                                    fs_linear_solver **solver, fs_error *error);

enum { FS_COLUMNS = 8 };

typedef struct {
    const double *load; // f
    double *solution;   // given g, or any guess that meets the constraints; it becomes u
    double *product;    // becomes A u, so that A u - f are the reactions; may be NULL, or `load`
    double aim;         // if not 0, an error to go on towards while that helps
    double error;       // set: estimated; rounding may leave up to 5 times the tolerance
} fs_load;

// Solves T'A u = T'f with an operator's solver. The tolerance is relative, and holds for the
// largest entry and for the energy norm. Solutions and products need arrays of their own.
fs_status fs_solve_loads(fs_linear_solver *solver, double tolerance, int count, fs_load loads[],
                         fs_error *error);

typedef struct {
    double target;          // of the error, relative, in the energy norm
    bool may_be_indefinite; // if A proves so, the cause is FS_NOT_DEFINITE, and no other method is
                            // tried
    // 0 at first. Each solve leaves here what it has seen of the preconditioned matrix, so that the
    // next, with a similar one, does not stop before it has met the slow modes.
    double smallest_eigenvalue;
} fs_correction_request;

// One rough solve for Newton's method: the vector is a residual r, and becomes T v with T'A T v =
// T'r.
fs_status fs_find_correction(fs_linear_solver *solver, fs_correction_request *rough, double *vector,
                             fs_error *error);

// Replaces forces by what the constraints leave of them to act on the free directions: T'f, less
// the nearest combination of the conditions' rows.
fs_status fs_reduce_forces(fs_linear_solver *solver, double *forces, fs_error *error);

// M x = mu (A + C) x under an operator's constraints, for symmetric M and C.
typedef struct {
    void (*multiply)(void *context, const double *x, double *mx, double *cx);
    void *context;
    bool has_correction; // C, else cx is left alone; the search is fastest if it is small beside A
    // Not 0 if M may be indefinite: values this many times smaller than the most negative one then
    // count as none.
    double range;
    int count;
    // If not 0, the search gives up early and finds none, where the last value appears to be this
    // many times smaller than the most negative one, and the first several times. Shift C then.
    double early_range;
    const double *guess; // a vector that meets the constraints, to start from; or NULL
} fs_eigenproblem;

// The largest mu, descending, each to the relative tolerance, and vectors with x'(A + C) x = 1.
// Fewer are found if no more are positive; `found` may be NULL.
fs_status fs_find_eigenpairs(fs_linear_solver *solver, const fs_eigenproblem *problem,
                             double tolerance, double values[], double *const vectors[], int *found,
                             fs_error *error);

// How many vectors' worth of memory that takes, yours included.
int fs_eigen_vectors_needed(int count);

// Is A + C positive definite under an operator's constraints, for a symmetric C?
typedef struct {
    void (*multiply)(void *context, const double *x, double *cx);
    void *context;
    double most_stiffening; // if not 0, the test gives up where `stiffening` is larger
    // Zeros, or what an earlier test left that found a similar matrix definite, which saves steps.
    // For an indefinite matrix it becomes an x with x'(A + C) x <= 0.
    double *vector;
    // C is not symmetric. A + C then counts as definite if its eigenvalues, scaled by A's diagonal,
    // have positive real parts. The vector must be zeros, and is only room.
    bool is_unsymmetric;

    // Set. A matrix can stay unproven if it is all but singular.
    enum { FS_UNPROVEN, FS_DEFINITE, FS_INDEFINITE, FS_TOO_STIFF } outcome;
    double stiffening; // the largest x'(A + C) x / x'A x that was met; steps grow as its root
} fs_definiteness_test;

// If C is small beside A, it costs about as much as one solve.
fs_status fs_test_definiteness(fs_linear_solver *solver, fs_definiteness_test *test,
                               fs_error *error);

// Why the latest of these calls failed, for callers that word their own messages.
typedef enum {
    FS_OTHER_CAUSE,
    FS_OUT_OF_RANGE,     // of double
    FS_STALLED,          // every permitted method did
    FS_LOST_IN_ROUNDING, // double cannot hold the solution to the tolerance
    FS_LOOSE_UNKNOWN,    // nothing but rounding holds it
    FS_NOT_DEFINITE,     // A is not
    FS_UNSTABLE,         // A + C is not
    FS_FACTOR_TOO_LARGE, // for the memory
} fs_cause;
typedef struct {
    fs_cause cause;
    double error;   // that was reached; infinite if unknown
    size_t unknown; // the loose one
    int load;       // the first that the failure concerns
} fs_failure;
fs_failure fs_linear_solver_failure(const fs_linear_solver *solver);

#ifdef __cplusplus
}
#endif
