// The peer "plain GAMG": one solve by PETSc's CG and GAMG with the rigid-body modes, at their
// defaults but for a tolerance of 1e-6. It takes cases whose supports hold nodes at zero.
#include "app/petsc/krylov.h"
#include "app/petsc/levels.h"
#include "base/platform.h"
#include "io/case/case.h"
#include "solver/analysis/elastic_operator.h"

#include <petscksp.h>

// All of it lives until the process ends.
static fs_cluster cluster;
static fs_case input;
static fs_mesh mesh;
static fs_model model;
static fs_step step;
static fs_warnings warnings;
static fs_progress progress;
static fs_solver solver = {.progress = &progress, .cluster = &cluster};
static fs_petsc_levels levels;

static fs_status assemble(const fs_operator *own, fs_solver_choice choice, fs_progress *phases,
                          fs_error *error)
{
    (void)choice, (void)phases;
    return fs_petsc_levels_create(own, false, &levels, error);
}

static PetscErrorCode solve(void)
{
    Vec load, solution;
    KSP krylov;
    PC preconditioner;
    PetscScalar work;
    PetscInt iterations;
    double *forces = &step.load_case.forces->x;
    fs_constrain_vector((fs_constraints){step.constrained_count, step.constrained}, forces);
    PetscCall(MatCreateVecs(levels.matrix, &solution, &load));
    PetscCall(fs_take_own_entries(&levels.nodes, forces, load));

    const double began = fs_seconds();
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &krylov));
    PetscCall(KSPSetOperators(krylov, levels.matrix, levels.matrix));
    PetscCall(KSPSetType(krylov, KSPCG));
    PetscCall(KSPGetPC(krylov, &preconditioner));
    PetscCall(PCSetType(preconditioner, PCGAMG));
    PetscCall(KSPSetTolerances(krylov, 1e-6, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetErrorIfNotConverged(krylov, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(krylov));
    PetscCall(KSPSolve(krylov, load, solution));
    const double seconds = fs_seconds() - began;

    PetscCall(VecDot(load, solution, &work));
    PetscCall(KSPGetIterationNumber(krylov, &iterations));
    return PetscPrintf(PETSC_COMM_WORLD,
                       "{\"seconds\": %.6f, \"work\": %.12e, \"iterations\": %" PetscInt_FMT "}\n",
                       seconds, work * solver.matrix.scale, iterations);
}

static fs_status measure(const char *path, fs_error *error)
{
    fs_krylov_begin(&cluster);
    cluster.set_up = assemble;
    FS_TRY(fs_case_read(path, &input, &warnings, error));
    FS_TRY(fs_mesh_read(input.mesh_path, input.mesh_named_at, &mesh, &warnings, error));
    FS_TRY(fs_mesh_prepare(&mesh, 2, &warnings, error));
    FS_TRY(fs_build_model(&input.study.cases[0].description, &mesh, &model, &warnings, error));
    FS_TRY(fs_build_supports(&input.study.cases[0].description, &model, &step, &warnings, error));
    FS_TRY(fs_apply_loads(&input.study.cases[0].description, &step, &warnings, error));
    FS_TRY(fs_device_open(FS_BACKEND_CPU, &solver.device, error));
    FS_TRY(fs_set_up_elasticity(&solver, &step, error));
    return fs_ranks_conclude(solve(), error);
}

int main(int count, char *arguments[])
{
    fs_error error = {"usage: mpiexec -n N bench_gamg CASE.cfg"};
    fs_status status = fs_ranks_begin(1, arguments, &cluster, &error);
    if (status == FS_OK)
        status =
            fs_settle(&cluster, count == 2 ? measure(arguments[1], &error) : FS_BAD_INPUT, &error);
    if (status != FS_OK && fs_leads(&cluster))
        fprintf(stderr, "%s\n", error.message);
    return (int)fs_ranks_end(status);
}
