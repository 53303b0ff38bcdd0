#include "solver/fem/memory_need.h"

#include "base/platform.h"
#include "solver/model/doubts.h"
#include "sparse/algebra.h"

#include <cblas.h>
#include <lapack.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

// OpenBLAS's buffer of 128 MB, and a thread's stack.
static const size_t BYTES_PER_THREAD = (size_t)137 << 20;
// For the unused end of the arena's last region, in the same unit.
enum { SPARE = 2 };

static fs_status check_room(int threads, int buffers, fs_error *error)
{
    if (fs_can_reserve(buffers * BYTES_PER_THREAD))
        return FS_OK;
    return FS_FAIL(
        error, FS_MACHINE_FAILED,
        "fesolve: with OMP_NUM_THREADS=%d it needs %.3g GB of virtual memory before any "
        "job, and a limit forbids that\nRaise `ulimit -v` or `ulimit -d`, or use fewer threads.",
        threads, 1e-9 * (double)((threads + 2 + SPARE) * BYTES_PER_THREAD));
}

fs_status fs_check_room_to_load(char *environment[], fs_error *error)
{
    static const char KEY[] = "OMP_NUM_THREADS=";
    long asked = 0;
    for (char **entry = environment; *entry; entry++)
        if (strncmp(*entry, KEY, strlen(KEY)) == 0)
            asked = strtol(*entry + strlen(KEY), NULL, 10);
    const int processors = fs_processor_count(),
              threads = asked > 0 && asked < processors ? (int)asked : processors;
    return check_room(threads, threads, error);
}

fs_status fs_reserve_library_memory(fs_error *error)
{
    static bool reserved;
    if (reserved)
        return FS_OK;
    const int threads = omp_get_max_threads(),
              added = FS_MAX(threads - openblas_get_num_threads(), 0);
    FS_TRY(check_room(threads, added + 1 + SPARE, error));
    if (added > 0) {
        openblas_set_num_threads(threads);
        omp_set_num_threads(threads); // which that call caps
    }
    double entry = 1;
    lapack_int order = 1, failure;
    LAPACK_dpotrf("U", &order, &entry, &order, &failure);
    fs_set_aside_reserved_memory(SPARE * BYTES_PER_THREAD);
    reserved = true;
    return FS_OK;
}

// Fitted to the peaks of compact and thin-walled parts.
static const double BYTES_PER_NODE = 850, BYTES_PER_CORNER = 4000;
// Linear elements other than tetrahedra keep few of their corners on the coarse level.
static const double BYTES_PER_COARSENED_CORNER = 900;
// Beside the eigensolver's vectors: its solves of several columns, the mass and stress stiffness.
static const double BYTES_PER_NODE_FOR_MODES = 700;
// The test of stability of a result that a limit judges: the stress stiffness, and a few vectors.
static const double BYTES_PER_NODE_FOR_STABILITY = 300;
// Heat has a third of the unknowns, on the same mesh.
static const double SHARE_FOR_HEAT = 0.55;

// A block's vectors take about this much of the host's memory, and a third as much of a GPU's. On
// larger meshes they would crowd many a GPU that has room for single columns.
static const double BLOCK_BYTES_PER_NODE = 3500;
enum { MOST_NODES_FOR_BLOCKS = 1500000 };

int fs_columns_for(const fs_mesh *mesh)
{
    return mesh->node_count <= MOST_NODES_FOR_BLOCKS &&
                   BLOCK_BYTES_PER_NODE * mesh->node_count <= (double)fs_memory_limit() / 3
               ? FS_COLUMNS
               : 1;
}

// On a cluster: what each rank holds whole, and what is divided among them. Links and springs go
// through products of matrices, which take more of both.
static const double WHOLE_BYTES_PER_NODE = 600, DIVIDED_BYTES_PER_UNKNOWN = 1070;
static const double WHOLE_FACTOR_FOR_MPC = 1.5, DIVIDED_FACTOR_FOR_MPC = 2;

static fs_status check_ranks(const fs_mesh *mesh, double whole_nodes, double divided_unknowns,
                             const fs_cluster *cluster, fs_error *error)
{
    const double whole = WHOLE_BYTES_PER_NODE * whole_nodes,
                 needed =
                     whole + DIVIDED_BYTES_PER_UNKNOWN * divided_unknowns / cluster->rank.count,
                 limit = (double)FS_MIN(cluster->memory_limit, fs_memory_limit());
    if (needed <= limit)
        return FS_OK;
    return FS_FAIL(
        error, FS_MACHINE_FAILED,
        "%s: each rank needs %.3g GB of memory, %.3g GB of it for the whole mesh, and has %.3g GB\n"
        "Use more machines with fewer ranks on each, or raise a limit such as `ulimit -v`.",
        mesh->path, 1e-9 * needed, 1e-9 * whole, 1e-9 * limit);
}

fs_status fs_check_memory_for_mpc(const fs_step *step, const fs_cluster *cluster, fs_error *error)
{
    const double nodes = step->model->mesh->node_count;
    if (!step->mpc.values && !step->springs.values)
        return FS_OK;
    return check_ranks(step->model->mesh, WHOLE_FACTOR_FOR_MPC * nodes,
                       DIVIDED_FACTOR_FOR_MPC * 3 * nodes, cluster, error);
}

// The factor of a compact part, the largest kind, takes less than this times unknowns^(4/3).
static const double FACTOR_BYTES = 400;

bool fs_has_room_for_factor(const fs_cluster *cluster, const fs_mesh *mesh, int unknowns_per_node)
{
    const double nodes = mesh->node_count;
    return WHOLE_BYTES_PER_NODE * nodes +
               FACTOR_BYTES * pow(unknowns_per_node * nodes, 4.0 / 3) / cluster->rank.count <=
           (double)cluster->memory_limit;
}

static bool tests_stability(const fs_study_description *study)
{
    for (int i = 0; i < study->limit_count; i++)
        for (int quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++)
            if (FS_OF_STATICS >> quantity & 1 && study->limits[i].bounds[quantity] != 0)
                return true;
    return false;
}

typedef struct {
    double nodes, corners, bytes_per_corner;
} mesh_size;

// By Euler's formula, a quadratic mesh has about 2.5 nodes for each corner, and for each element
// one less than half its sides.
static mesh_size expect_size(const fs_mesh *mesh, int order)
{
    double of_elements = 0, quadratic = 0, others = 0;
    for (fs_index e = 0; e < mesh->element_count; e++) {
        const fs_element_type *type = fs_element_type_of(mesh, e);
        of_elements += 0.5 * type->side_count - 1;
        quadratic += fs_is_quadratic(type);
        others += !fs_is_tetrahedron(type);
    }
    const double count = FS_MAX(mesh->element_count, 1), as_read = quadratic / count,
                 wanted = order == FS_ORDER_AS_READ ? as_read : order - 1,
                 corners =
                     FS_MAX(mesh->node_count - as_read * of_elements, 0) / (1 + 1.5 * as_read),
                 coarsened = (1 - wanted) * others / count;
    return (mesh_size){corners + wanted * (1.5 * corners + of_elements), corners,
                       (1 - coarsened) * BYTES_PER_CORNER + coarsened * BYTES_PER_COARSENED_CORNER};
}

fs_status fs_check_memory_need(const fs_mesh *mesh, int order, const fs_study_description *study,
                               const fs_cluster *cluster, fs_error *error)
{
    const int mode_count = fs_most_modes(study);
    const bool is_thermal = fs_study_is_thermal(study);
    const mesh_size size = expect_size(mesh, order);
    const double nodes = size.nodes;

    const double for_stability = tests_stability(study) ? BYTES_PER_NODE_FOR_STABILITY : 0;
    if (cluster)
        return check_ranks(mesh, (1 + for_stability / WHOLE_BYTES_PER_NODE) * nodes,
                           (is_thermal ? 1 : 3) * nodes, cluster, error);

    const double for_modes =
        mode_count == 0 ? for_stability
                        : BYTES_PER_NODE_FOR_MODES +
                              (double)sizeof(fs_vector3) * fs_eigen_vectors_needed(mode_count);
    const double needed =
                     (is_thermal ? SHARE_FOR_HEAT : 1) *
                     ((BYTES_PER_NODE + for_modes) * nodes + size.bytes_per_corner * size.corners),
                 limit = (double)fs_memory_limit();
    if (needed <= limit)
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED,
                   "%s: about %.0f unknowns need %.3g GB of memory, and there are %.3g GB\n"
                   "Use a coarser mesh or a larger machine, or raise a limit such as `ulimit -v`.",
                   mesh->path, (is_thermal ? 1 : 3) * nodes, 1e-9 * needed, 1e-9 * limit);
}
