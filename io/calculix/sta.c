#include "io/calculix/sta.h"

#include "io/calculix/dat.h"

enum { TIME_DIGITS = 6 };

fs_status fs_sta_begin(fs_output *output, fs_error *error)
{
    return fs_write_text(output, error,
                         "SUMMARY OF JOB INFORMATION\n  STEP      INC     ATT  ITRS     TOT TIME   "
                         "  STEP TIME      INC TIME\n");
}

fs_status fs_sta_add_stage(fs_output *output, const fs_step_requests *stage, int earlier,
                           const fs_load_path *path, fs_error *error)
{
    const fs_increment whole = {1, 1, 1};
    double before = 0;
    for (int i = 0; i < (path ? path->increment_count : 1); i++) {
        const fs_increment *increment = path ? &path->increments[i] : &whole;
        const double passed = increment->load_factor * stage->duration;
        FS_TRY(fs_write_text(
            output, error, "%6d%11d%6d%6d%14s%14s%14s\n", stage->step, earlier + i + 1,
            increment->attempts, increment->newton_iterations,
            fs_ccx_fraction(stage->step_start + stage->start + passed, TIME_DIGITS).text,
            fs_ccx_fraction(stage->start + passed, TIME_DIGITS).text,
            fs_ccx_fraction(passed - before, TIME_DIGITS).text));
        before = passed;
    }
    return FS_OK;
}
