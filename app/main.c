#include "app/calculix_command.h"
#include "solver/fem/memory_need.h"

#include <stdlib.h>

static void check_room_to_load(int count, char *arguments[], char *environment[])
{
    (void)count, (void)arguments;
    fs_error error;
    if (fs_check_room_to_load(environment, &error) == FS_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    _Exit(FS_MACHINE_FAILED);
}

FS_CALL_BEFORE_LIBRARIES(check_room_to_load);

int main(int count, char *arguments[])
{
    // By default OpenMP's threads spin for milliseconds at each of a job's thousands of barriers,
    // which makes jobs that share their cores a hundred times slower. It reads this only as it
    // loads.
    fs_restart_with_default(arguments, "GOMP_SPINCOUNT", "3000");
    fs_signals_prepare();
    fs_session session = {.out = stdout, .err = stderr};
    // Nothing is released and no library's exit handler runs: the system reclaims memory and the
    // GPU faster, and a driver that is still starting cannot hold us up.
    _Exit((int)(fs_is_called_as_calculix(arguments[0]) ? fs_run_as_calculix : fs_session_run)(
        &session, count, arguments));
}
