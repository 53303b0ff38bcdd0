#include "app/petsc/ranks.h"

#include "base/platform.h"
#include "base/printable.h"

// How long a rank that PETSc has failed waits for the others: the first rank, and the last.
static const double SHORTEST_WAIT = 5, LONGEST_WAIT = 15;

// Above every fingerprint of a caller's, and every count that is summed.
static const int64_t FIRST_CHECKPOINT = INT64_C(1) << 48;
enum { AT_SETTLING = FS_AT_END_OF_CALL + 1 };

static fs_cluster *cluster;
static MPI_Comm channel;  // apart from PETSc's, in which others may be stuck
static fs_status failure; // that all ranks know of
static fs_error failure_message, petsc_message;

// Each is the largest over the ranks.
enum { GRAVITY, FINGERPRINT, NEGATED_FINGERPRINT, PEAK_BYTES, NEWS_SIZE };

// The lowest status is the gravest, and then the lowest rank. Success is 0.
static int64_t gravity_of(fs_status status, int rank)
{
    return status == FS_OK ? 0
                           : (int64_t)(FS_LIMIT_EXCEEDED + 1 - status) * cluster->rank.count - rank;
}

static void await_others(MPI_Request *request, fs_status own, const fs_error *error)
{
    const fs_rank rank = cluster->rank;
    const double deadline =
        fs_seconds() + SHORTEST_WAIT + (LONGEST_WAIT - SHORTEST_WAIT) * rank.number / rank.count;
    for (int all_came = 0; !all_came; MPI_Test(request, &all_came, MPI_STATUS_IGNORE))
        if (fs_seconds() > deadline) {
            fprintf(stderr, "%s\nThis happened on rank %d of %d.\n",
                    fs_printable_lines(error->message).text, rank.number, rank.count);
            MPI_Abort(MPI_COMM_WORLD, (int)own);
        }
}

static void share_failure(int64_t gravity, const fs_error *own)
{
    const int count = cluster->rank.count, level = (int)((gravity + count - 1) / count),
              rank = (int)((int64_t)level * count - gravity);
    failure = (fs_status)(FS_LIMIT_EXCEEDED + 1 - level);
    if (rank == cluster->rank.number)
        failure_message = *own;
    MPI_Bcast(failure_message.message, FS_MESSAGE_SIZE, MPI_CHAR, rank, channel);
    if (rank > 0)
        fs_error_append(&failure_message, "\nThis happened on rank %d of %d.", rank, count);
}

static fs_status exchange(fs_status own, int64_t fingerprint, bool others_may_hang, fs_error *error)
{
    if (failure == FS_OK) {
        const bool settles = fingerprint == FIRST_CHECKPOINT + AT_SETTLING;
        int64_t news[NEWS_SIZE] = {gravity_of(own, cluster->rank.number), fingerprint, -fingerprint,
                                   settles ? (int64_t)fs_peak_memory() : 0};
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, news, NEWS_SIZE, MPI_INT64_T, MPI_MAX, channel, &request);
        if (others_may_hang)
            await_others(&request, own, error);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        cluster->peak_bytes = FS_MAX(cluster->peak_bytes, (size_t)news[PEAK_BYTES]);
        // A job that only exceeds a limit has come to its end, as all others must have.
        const bool in_step = news[FINGERPRINT] == -news[NEGATED_FINGERPRINT];
        if (news[GRAVITY] > (in_step ? 0 : gravity_of(FS_LIMIT_EXCEEDED, 0)))
            share_failure(news[GRAVITY], error);
        else if (!in_step)
            failure =
                FS_FAIL(&failure_message, FS_MACHINE_FAILED,
                        "fesolve: the ranks do not have the same model\nGive them all the same "
                        "input files, and machines of one kind.");
    }
    if (failure != FS_OK)
        *error = failure_message;
    return failure;
}

static fs_status agree(fs_status own, uint32_t fingerprint, fs_error *error)
{
    return exchange(own, fingerprint, false, error);
}

fs_status fs_ranks_meet(fs_checkpoint checkpoint, fs_status own, fs_error *error)
{
    return exchange(own, FIRST_CHECKPOINT + checkpoint, false, error);
}

static fs_status settle(fs_status own, fs_error *error)
{
    // Callers may have added to a message that all ranks know.
    const fs_status status = failure != FS_OK && own == failure
                                 ? own
                                 : exchange(own, FIRST_CHECKPOINT + AT_SETTLING, false, error);
    failure = FS_OK;
    return status;
}

// After a failure the values stay as they are, and the next agreement tells of it.
static void sum(void *context, double *values, size_t count)
{
    (void)context;
    fs_error later = {""};
    if (exchange(FS_OK, (int64_t)(UINT32_MAX + count), false, &later) == FS_OK)
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, channel);
}

static PetscErrorCode keep_message(MPI_Comm communicator, int line, const char *function,
                                   const char *file, PetscErrorCode code, PetscErrorType type,
                                   const char *message, void *context)
{
    (void)communicator, (void)line, (void)file, (void)context;
    if (type == PETSC_ERROR_INITIAL)
        fs_error_set(&petsc_message, (fs_location){"fesolve"}, "PETSc's %s failed: %s", function,
                     message ? message : "");
    return code;
}

fs_status fs_ranks_conclude(PetscErrorCode code, fs_error *error)
{
    fs_status status = FS_OK;
    if (code == PETSC_ERR_MEM)
        status = FS_FAIL(error, FS_MACHINE_FAILED,
                         "out of memory\nUse more machines, with fewer ranks on each.");
    else if (code != 0)
        status = FS_FAIL(error,
                         code == PETSC_ERR_SYS || code == PETSC_ERR_MPI || code == PETSC_ERR_LIB ||
                                 code == PETSC_ERR_GPU || code == PETSC_ERR_GPU_RESOURCE
                             ? FS_MACHINE_FAILED
                             : FS_BAD_INPUT,
                         "%s\nCheck PETSc's options: after --, in PETSC_OPTIONS and in .petscrc.",
                         petsc_message.message);
    return exchange(status, FIRST_CHECKPOINT + FS_AT_END_OF_CALL, code != 0, error);
}

static PetscErrorCode start_petsc(int argument_count, char *arguments[])
{
    PetscCall(PetscPushErrorHandler(keep_message, NULL));
    PetscCall(PetscOptionsSetValue(NULL, "-no_signal_handler", NULL));
    return PetscInitialize(&argument_count, &arguments, NULL, NULL);
}

fs_status fs_ranks_begin(int argument_count, char *arguments[], fs_cluster *ranks, fs_error *error)
{
    static char name[64];
    int threading, on_machine;
    MPI_Comm machine;
    cluster = ranks;
    *cluster = (fs_cluster){.name = name, .agree = agree, .settle = settle, .distribution = {sum}};
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_dup(MPI_COMM_WORLD, &channel);
    MPI_Comm_rank(channel, &cluster->rank.number);
    MPI_Comm_size(channel, &cluster->rank.count);
    MPI_Comm_split_type(channel, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &on_machine);
    MPI_Comm_free(&machine);
    uint64_t memory = fs_memory_limit_among(on_machine);
    MPI_Allreduce(MPI_IN_PLACE, &memory, 1, MPI_UINT64_T, MPI_MIN, channel);
    cluster->memory_limit = memory;
    snprintf(name, sizeof name, "PETSc %d.%d with %d rank%s", PETSC_VERSION_MAJOR,
             PETSC_VERSION_MINOR, cluster->rank.count, cluster->rank.count == 1 ? "" : "s");
    return settle(fs_ranks_conclude(start_petsc(argument_count, arguments), error), error);
}

// mpiexec ends all ranks as soon as one fails, so none leaves before the leader has written.
fs_status fs_ranks_end(fs_status status)
{
    int leaders = (int)status;
    MPI_Bcast(&leaders, 1, MPI_INT, 0, channel);
    if (PetscInitializeCalled)
        PetscFinalize();
    MPI_Finalize();
    return (fs_status)leaders;
}
