#include "sparse/core/strategy.h"

#include "base/platform.h"
#include "sparse/direct/direct.h"

#include <math.h>

// Seconds on a nominal desktop processor; only their ratios matter.
static const double ITERATION_PER_UNKNOWN = 2e-8, ITERATION = 1e-4, GPU_ITERATION = 1e-3;
static const double MULTIGRID_SETUP = 5e-3, MULTIGRID_SETUP_PER_NODE = 1e-6;
static const double ORDERING_PER_NODE = 1e-5, FACTOR_PER_OPERATION = 2e-11, FACTOR_PER_ENTRY = 2e-8;
static const double SOLVE_PER_ENTRY = 1e-9;
static const double USUAL_ITERATIONS = 16;

// Quadratic elements and grids have 4 to 8 nodes for each coarse one, which make every separator
// between three and four times as large. Where a level keeps more nodes, the factors are smaller.
static const double WHOLE_OPERATIONS_PER_CORNER_OPERATION = 45, WHOLE_ENTRIES_PER_CORNER_ENTRY = 14;
static const double USUAL_COARSENING = 4;

static fs_factor_cost whole_factor_cost(const fs_strategy *strategy)
{
    const double coarsening = (double)strategy->size.node_count / strategy->size.corner_count,
                 power = fmin(log(coarsening) / log(USUAL_COARSENING), 1);
    return (fs_factor_cost){
        pow(WHOLE_OPERATIONS_PER_CORNER_OPERATION, power) * strategy->corner_cost.operations,
        pow(WHOLE_ENTRIES_PER_CORNER_ENTRY, power) * strategy->corner_cost.entries};
}

static double iteration_cost(const fs_strategy *strategy)
{
    const double on_cpu = ITERATION + ITERATION_PER_UNKNOWN * strategy->size.unknowns_per_node *
                                          strategy->size.node_count;
    // A GPU that was demanded for a small job is no reason to leave it.
    return strategy->on_gpu && strategy->gpu_speed_up > 1
               ? FS_MIN(GPU_ITERATION + on_cpu / strategy->gpu_speed_up, on_cpu)
               : on_cpu;
}

static double factoring_cost(fs_factor_cost factor)
{
    if (fs_factor_bytes(factor) > (double)fs_memory_limit())
        return INFINITY;
    return FACTOR_PER_OPERATION * factor.operations + FACTOR_PER_ENTRY * factor.entries;
}

fs_method fs_first_method(const fs_strategy *strategy)
{
    // Without an ordering, only a dense factor's cost is known to be enough.
    const double nodes = strategy->size.node_count,
                 order = strategy->size.unknowns_per_node * nodes;
    const double dense =
        ORDERING_PER_NODE * nodes +
        factoring_cost((fs_factor_cost){order * order * order / 3, order * order / 2});
    const double iterative = MULTIGRID_SETUP + MULTIGRID_SETUP_PER_NODE * nodes +
                             USUAL_ITERATIONS * iteration_cost(strategy);
    return strategy->may_factor_whole && dense < iterative ? FS_WHOLE_FACTOR : FS_AGGREGATION;
}

double fs_remaining_iterations(int iterations, double error, double tolerance)
{
    // Early estimates are rough: expect at most a few times what has been spent.
    const double most = 4.0 * iterations;
    return error < 1 ? FS_MIN(iterations * log(tolerance / error) / log(error), most) : most;
}

bool fs_worth_ordering(const fs_strategy *strategy, double remaining_iterations)
{
    return remaining_iterations * iteration_cost(strategy) >
           8 * ORDERING_PER_NODE * strategy->size.corner_count;
}

fs_method fs_next_method(const fs_strategy *strategy, fs_method current,
                         double remaining_iterations)
{
    const bool stalled = isinf(remaining_iterations),
               linear = strategy->size.corner_count == strategy->size.node_count;
    fs_method best = stalled ? FS_NO_METHOD : current;
    if (stalled && current == FS_AGGREGATION && strategy->may_try_jacobi)
        return FS_JACOBI;
    if (!strategy->knows_corner_cost || current == FS_WHOLE_FACTOR)
        return best;
    double least = remaining_iterations * iteration_cost(strategy);

    // Exact corners typically halve the iterations; what stalls may need a few hundred.
    const fs_factor_cost corners = strategy->corner_cost;
    const double exact = factoring_cost(corners) +
                         FS_MIN(USUAL_ITERATIONS + remaining_iterations / 2, 500) *
                             (iteration_cost(strategy) + SOLVE_PER_ENTRY * corners.entries);
    if (current == FS_AGGREGATION && !linear && exact < least) {
        best = FS_EXACT_CORNERS;
        least = exact;
    }

    if (strategy->may_factor_whole && ORDERING_PER_NODE * strategy->size.node_count +
                                              factoring_cost(whole_factor_cost(strategy)) <
                                          least)
        best = FS_WHOLE_FACTOR;
    return best;
}
