#include "app/petsc/krylov.h"

#include "app/petsc/levels.h"

#include <math.h>
#include <petscksp.h>
#include <string.h>

// An assembled matrix makes each smoothing step dear. With GAMG's own defaults below the corners,
// slender and thin-walled parts take two to five times the iterations.
enum { SMOOTHER_DEGREE = 1, LARGEST_FACTORED = 1000 };
static const PetscReal WEAK_COUPLING = 0.02;

// For one correction: before a factor takes over, and where none can.
enum { MOST_STEPS_BEFORE_FACTOR = 1000, MOST_STEPS = 10000 };

enum { TYPE_SIZE = 64 };

// What the reduction of another method's residual is taken to understate the error by.
static const double RESIDUAL_MARGIN = 100;

// It lasts until the next set-up, since freeing it takes all ranks, and one may be failing alone.
static struct {
    fs_petsc_levels levels;
    KSP krylov;
    Vec residual, correction;
    const fs_operator *own;
    fs_progress *progress;
    fs_solver_choice choice;
    double smallest_eigenvalue; // of the preconditioned matrix, as far as it has shown

    const fs_rough_solve *task;
    double first_norm;
} solver;

static const fs_cluster *cluster;

// With z the preconditioned residual, the squared error in the energy norm is at most r'z over the
// smallest eigenvalue, and that of the solution is x'b.
static PetscErrorCode bound_error(KSP krylov, PetscInt steps, PetscReal norm, double *error)
{
    PetscScalar energy;
    PetscReal largest, smallest;
    PetscCall(VecDot(solver.correction, solver.residual, &energy));
    // The eigenvalue takes steps^2 operations, so later steps find it only before they stop.
    if (steps < 50 || norm <= solver.task->target * sqrt(solver.smallest_eigenvalue * energy)) {
        PetscCall(KSPComputeExtremeSingularValues(krylov, &largest, &smallest));
        solver.smallest_eigenvalue = FS_MIN(solver.smallest_eigenvalue, smallest);
    }
    *error = norm / sqrt(solver.smallest_eigenvalue * energy);
    if (steps == 1 && *error > 1e-8) // one step tells nothing of the eigenvalues
        *error = 1;
    return 0;
}

static PetscErrorCode judge_step(KSP krylov, PetscInt steps, PetscReal norm,
                                 KSPConvergedReason *reason, void *context)
{
    (void)context;
    *reason = !isfinite(norm) ? KSP_DIVERGED_NANORINF
              : norm == 0     ? KSP_CONVERGED_ATOL
                              : KSP_CONVERGED_ITERATING;
    if (steps == 0)
        solver.first_norm = norm;
    if (steps == 0 || *reason != KSP_CONVERGED_ITERATING)
        return 0;
    PetscBool is_cg;
    KSPNormType norm_type;
    double error = RESIDUAL_MARGIN * norm / solver.first_norm;
    PetscCall(PetscObjectTypeCompare((PetscObject)krylov, KSPCG, &is_cg));
    PetscCall(KSPGetNormType(krylov, &norm_type));
    if (is_cg && norm_type == KSP_NORM_NATURAL)
        PetscCall(bound_error(krylov, steps, norm, &error));
    solver.task->report(solver.task->listener, error);
    if (fmin(error, 1) <= solver.task->target)
        *reason = KSP_CONVERGED_RTOL;
    return 0;
}

static PetscErrorCode use_aggregation(PC preconditioner)
{
    PetscCall(PCSetType(preconditioner, PCGAMG));
    PetscCall(PCGAMGSetCoarseEqLim(preconditioner, LARGEST_FACTORED));
    return PCGAMGSetThreshold(preconditioner, (PetscReal[]){WEAK_COUPLING}, 1);
}

// On several ranks its own estimate of the room that it needs often falls short.
static PetscErrorCode give_mumps_room(const char *spare_percent)
{
    PetscBool is_given;
    PetscCall(PetscOptionsHasName(NULL, NULL, spare_percent, &is_given));
    if (!is_given)
        PetscCall(PetscOptionsSetValue(NULL, spare_percent, "100"));
    return PetscOptionsHasName(NULL, NULL, spare_percent, &is_given); // so it counts as used
}

static PetscErrorCode compose_multigrid(PC preconditioner, const fs_petsc_levels *levels)
{
    KSP smoother, estimator, corner_solver;
    PC inner;
    PetscCall(PCMGSetLevels(preconditioner, 2, NULL));
    PetscCall(PCMGSetInterpolation(preconditioner, 1, levels->interpolation));

    PetscCall(PCMGGetSmoother(preconditioner, 1, &smoother));
    PetscCall(KSPSetType(smoother, KSPCHEBYSHEV));
    PetscCall(
        KSPSetTolerances(smoother, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, SMOOTHER_DEGREE));
    PetscCall(KSPChebyshevEstEigSet(smoother, 0, 0.1, 0, 1.1));
    PetscCall(KSPChebyshevEstEigGetKSP(smoother, &estimator));
    PetscCall(KSPSetType(estimator, KSPCG));
    PetscCall(KSPGetPC(smoother, &inner));
    PetscCall(PCSetType(inner, PCPBJACOBI));

    PetscCall(PCMGGetCoarseSolve(preconditioner, &corner_solver));
    PetscCall(KSPSetOperators(corner_solver, levels->corners, levels->corners));
    PetscCall(KSPGetPC(corner_solver, &inner));
    return use_aggregation(inner);
}

// After the options, which may have chosen a smoother that needs the whole matrix.
static PetscErrorCode give_smoother_diagonal(PC preconditioner, const fs_petsc_levels *levels)
{
    KSP smoother;
    PC inner;
    PetscBool inverts_blocks;
    PetscCall(PCMGGetSmoother(preconditioner, 1, &smoother));
    PetscCall(KSPGetPC(smoother, &inner));
    PetscCall(PetscObjectTypeCompare((PetscObject)inner, PCPBJACOBI, &inverts_blocks));
    return inverts_blocks ? KSPSetOperators(smoother, levels->matrix, levels->diagonal) : 0;
}

static PetscErrorCode compose_solver(const char *preconditioner_type)
{
    const fs_petsc_levels *levels = &solver.levels;
    const bool is_multigrid = strcmp(preconditioner_type, PCMG) == 0;
    PC preconditioner;
    PetscBool is_cg;

    PetscCall(MatCreateVecs(levels->matrix, &solver.correction, &solver.residual));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver.krylov));
    PetscCall(KSPSetOperators(solver.krylov, levels->matrix, levels->matrix));
    PetscCall(KSPSetType(solver.krylov, solver.choice == FS_SOLVER_DIRECT ? KSPPREONLY : KSPCG));
    PetscCall(
        KSPSetTolerances(solver.krylov, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT,
                         solver.choice == FS_SOLVER_AUTO ? MOST_STEPS_BEFORE_FACTOR : MOST_STEPS));
    PetscCall(KSPGetPC(solver.krylov, &preconditioner));
    PetscCall(is_multigrid && !levels->corners ? use_aggregation(preconditioner)
                                               : PCSetType(preconditioner, preconditioner_type));
    if (levels->corners)
        PetscCall(compose_multigrid(preconditioner, levels));
    if (solver.choice == FS_SOLVER_DIRECT)
        PetscCall(PCFactorSetMatSolverType(preconditioner, MATSOLVERMUMPS));
    PetscCall(
        give_mumps_room(levels->corners ? "-mg_coarse_mat_mumps_icntl_14" : "-mat_mumps_icntl_14"));
    PetscCall(KSPSetFromOptions(solver.krylov));
    if (levels->corners && levels->diagonal)
        PetscCall(give_smoother_diagonal(preconditioner, levels));

    PetscCall(PetscObjectTypeCompare((PetscObject)solver.krylov, KSPCG, &is_cg));
    if (is_cg) {
        PetscCall(KSPSetNormType(solver.krylov, KSP_NORM_NATURAL));
        PetscCall(KSPSetComputeSingularValues(solver.krylov, PETSC_TRUE));
    }
    PetscCall(KSPSetConvergenceTest(solver.krylov, judge_step, NULL, NULL));
    PetscCall(KSPSetUp(solver.krylov));
    return KSPSetUpOnBlocks(solver.krylov);
}

static PetscErrorCode destroy_solver(void)
{
    PetscCall(KSPDestroy(&solver.krylov));
    PetscCall(VecDestroy(&solver.residual));
    PetscCall(VecDestroy(&solver.correction));
    return fs_petsc_levels_destroy(&solver.levels);
}

// Returns whether the options name one.
static bool find_preconditioner(fs_solver_choice choice, char type[TYPE_SIZE])
{
    PetscBool is_named = PETSC_FALSE;
    snprintf(type, TYPE_SIZE, "%s", choice == FS_SOLVER_DIRECT ? PCCHOLESKY : PCMG);
    PetscOptionsGetString(NULL, NULL, "-pc_type", type, TYPE_SIZE, &is_named);
    return is_named;
}

static fs_solver_choice choose(fs_solver_choice asked, bool has_room_for_factor)
{
    char type[TYPE_SIZE];
    const bool is_named = find_preconditioner(asked, type);
    if (strcmp(type, PCCHOLESKY) == 0 || strcmp(type, PCLU) == 0)
        return FS_SOLVER_DIRECT;
    return !is_named && has_room_for_factor && PetscDefined(HAVE_MUMPS) ? asked
                                                                        : FS_SOLVER_ITERATIVE;
}

static fs_status set_up(const fs_operator *own, fs_solver_choice choice, fs_progress *progress,
                        fs_error *error)
{
    char type[TYPE_SIZE];
    find_preconditioner(choice, type);
    fs_progress_begin(progress, FS_PHASE_ASSEMBLE);
    FS_TRY(fs_ranks_meet(FS_AT_SET_UP, FS_OK, error));
    FS_TRY(fs_ranks_conclude(destroy_solver(), error));
    solver.choice = choice;
    solver.own = own;
    solver.progress = progress;
    solver.smallest_eigenvalue = INFINITY;
    FS_TRY(fs_petsc_levels_create(own, strcmp(type, PCMG) == 0, &solver.levels, error));
    fs_progress_begin(progress, FS_PHASE_SETUP);
    return fs_ranks_conclude(compose_solver(type), error);
}

static PetscErrorCode find_failure(PCFailedReason *failure)
{
    PC preconditioner;
    PetscCall(KSPGetPC(solver.krylov, &preconditioner));
    PetscCall(PCGetFailedReason(preconditioner, failure));
    PetscCheck(*failure != PC_FACTOR_OUTMEMORY, PETSC_COMM_SELF, PETSC_ERR_MEM, "out of memory");
    return 0;
}

static fs_status factor(void *context, fs_error *error)
{
    (void)context;
    PCFailedReason failure = PC_NOERROR;
    if (solver.choice != FS_SOLVER_DIRECT)
        FS_TRY(set_up(solver.own, FS_SOLVER_DIRECT, solver.progress, error));
    FS_TRY(fs_ranks_conclude(find_failure(&failure), error));
    return failure == PC_NOERROR ? FS_OK : FS_FAIL(error, FS_NO_ANSWER, "the factor has no pivot");
}

// Leaves the own entries of the correction, and zeros.
static PetscErrorCode find_correction(const fs_rough_solve *task, size_t size)
{
    KSPConvergedReason reason;
    solver.task = task;
    PetscCall(fs_take_own_entries(&solver.levels.nodes, task->vector, solver.residual));
    PetscCall(KSPSolve(solver.krylov, solver.residual, solver.correction));
    PetscCall(find_failure(&(PCFailedReason){PC_NOERROR}));
    PetscCall(KSPGetConvergedReason(solver.krylov, &reason));
    const bool is_exact = reason == KSP_CONVERGED_ITS ? solver.choice == FS_SOLVER_DIRECT
                                                      : reason > 0 && reason != KSP_CONVERGED_RTOL;
    if (is_exact)
        task->report(task->listener, 0);
    memset(task->vector, 0, size * sizeof *task->vector);
    return fs_give_own_entries(&solver.levels.nodes, solver.correction, task->vector);
}

static fs_status solve(void *context, const fs_rough_solve *task, fs_error *error)
{
    const size_t size = (size_t)solver.levels.nodes.node_count * solver.levels.nodes.width;
    FS_TRY(fs_ranks_meet(FS_AT_SOLVE, FS_OK, error));
    FS_TRY(fs_ranks_conclude(find_correction(task, size), error));
    cluster->distribution.sum(context, task->vector, size);
    return FS_OK;
}

void fs_krylov_begin(fs_cluster *ranks)
{
    ranks->set_up = set_up;
    ranks->choose = choose;
    ranks->distribution.factor = factor;
    ranks->distribution.solve = solve;
    cluster = ranks;
}

void fs_krylov_end(void)
{
    destroy_solver();
}
