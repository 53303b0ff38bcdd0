// A study that is described in memory runs through the library, with no file and no command line.
#include "solver/analysis/run/study_tables.h"
#include "tests/unit/support/devices.h"
#include "tests/unit/support/meshes.h"

#include <stdio.h>
#include <unistd.h>

// A steel bar of 10 x 1 x 1 without lateral contraction, clamped at x = 0.
static const double LENGTH = 10, YOUNG = 200e3, DENSITY = 8e-9, CONDUCTIVITY = 50;
static const double FORCE = 100, HOT = 120, COLD = 20;

enum { PULL, MODES, HEAT, CASE_COUNT, PUSH = CASE_COUNT, RESULT_COUNT };

// What the sink has seen. It reads each frame's fields only when it is awaited, as one that writes
// in the background would.
typedef struct {
    const fs_mesh *mesh;
    const fs_result_frame *pending;
    int frame_count, overlaps;
    double displacement_miss, temperature_miss; // the largest, against theory
    double frequency, envelope_stress, envelope_case;
} record;

static double largest_miss(const fs_mesh *mesh, const fs_field *field, double at_root,
                           double at_tip)
{
    double miss = 0;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const double exact = at_root + (at_tip - at_root) * mesh->positions[node].x / LENGTH;
        miss = fmax(miss, fabs(field->values[field->component_count * node] - exact));
    }
    return miss;
}

static fs_status take(void *context, int count, const fs_result_frame frames[])
{
    record *seen = context;
    seen->overlaps += seen->pending != NULL;
    seen->frame_count += count;
    seen->pending = frames;
    return FS_OK;
}

static fs_status await(void *context)
{
    record *seen = context;
    const fs_result_frame *frame = seen->pending;
    seen->pending = NULL;
    if (!frame)
        return FS_OK;
    if (frame->kind == FS_FRAME_OF_MODE) {
        seen->frequency = fs_number_in(frame->values, "frequency");
    } else if (frame->kind == FS_FRAME_OF_ENVELOPE) {
        seen->envelope_stress = fs_frame_field(frame, "stress")->values[0];
        seen->envelope_case = fs_frame_field(frame, "von_mises_case")->values[0];
    } else if (frame->index == HEAT) {
        seen->temperature_miss =
            largest_miss(seen->mesh, fs_frame_field(frame, "temperature"), HOT, COLD);
    } else {
        const double stretch = (frame->index == PUSH ? -2 : 1) * FORCE * LENGTH / YOUNG;
        seen->displacement_miss =
            fmax(seen->displacement_miss,
                 largest_miss(seen->mesh, fs_frame_field(frame, "displacement"), 0, stretch));
    }
    return FS_OK;
}

// Counts the bytes that reach standard output and standard error meanwhile.
static fs_status run_watching_streams(fs_study_run *run, const fs_sink *sink, long *printed)
{
    FILE *trap = tmpfile();
    assert_non_null(trap);
    fflush(NULL);
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    dup2(fileno(trap), STDOUT_FILENO);
    dup2(fileno(trap), STDERR_FILENO);
    const fs_status status = fs_run_study(run, sink);
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    close(out);
    close(err);
    *printed = lseek(fileno(trap), 0, SEEK_END);
    fclose(trap);
    return status;
}

static void check_against_theory(const fs_study_run *run, const record *seen)
{
    const double stretch = FORCE * LENGTH / YOUNG;
    assert_near(seen->displacement_miss, 0, 1e-5 * stretch);
    assert_near(fs_number_in(run->solutions[PULL].values, "strain_energy"), FORCE * stretch / 2,
                1e-5);
    assert_near(fs_study_extreme(run, "max_von_mises"), 2 * FORCE, 0.01);
    assert_near(seen->envelope_stress, -2 * FORCE, 0.01);
    assert_near(seen->envelope_case, PUSH + 1, 0);

    // Euler and Bernoulli's cantilever, with I = 1/12.
    const double frequency = pow(1.8751 / LENGTH, 2) * sqrt(YOUNG / 12 / DENSITY) / (2 * M_PI);
    assert_near(seen->frequency, frequency, 0.01 * frequency);

    const fs_table *flows = fs_find_cell(run->solutions[HEAT].values, "heat_flows");
    assert_near(seen->temperature_miss, 0, 1e-3);
    assert_string_equal(flows->rows->name, "hot");
    assert_near(fs_number_in(flows->rows, ""), CONDUCTIVITY * (HOT - COLD) / LENGTH, 0.01);
}

static void statics_modes_and_heat_run_without_a_word(void **state)
{
    fs_mesh mesh = {0};
    make_box(&mesh, (box_shape){{8, 1, 1}, {LENGTH, 1, 1}}, 2);
    const fs_region root = {1, &(fs_place){.group = "xmin"}},
                    tip = {1, &(fs_place){.group = "xmax"}};
    fs_material_entry steel = {{.name = "steel"},
                               .young = YOUNG,
                               .density = DENSITY,
                               .has_density = true,
                               .conductivity = CONDUCTIVITY};
    fs_support_entry clamp = {
        {.name = "clamp", .region = root}, 3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    fs_load_entry pull = {{.name = "pull", .region = tip}, FS_LOAD_FORCE, {FORCE, 0, 0}};
    fs_thermal_entry ends[] = {{{.name = "hot", .region = root}, FS_THERMAL_TEMPERATURE, {HOT}},
                               {{.name = "cold", .region = tip}, FS_THERMAL_TEMPERATURE, {COLD}}};
    const fs_description part = {.path = "bar",
                                 .solver_tolerance = 1e-6,
                                 .material_count = 1,
                                 .materials = &steel,
                                 .support_count = 1,
                                 .supports = &clamp};
    fs_load_case_entry cases[CASE_COUNT] = {
        {.name = "pull", .description = part},
        {.name = "modes", .description = part, .analysis = {FS_MODAL, 1}},
        {.name = "heat", .description = part, .analysis = {FS_HEAT}}};
    cases[PULL].description.load_count = 1;
    cases[PULL].description.loads = &pull;
    cases[HEAT].description.thermal_count = 2;
    cases[HEAT].description.thermal = ends;
    fs_combination_entry push = {.name = "push", 1, &(fs_factored_case){PULL, -2}};
    fs_envelope_entry worst = {"worst", (bool[RESULT_COUNT]){[PULL] = true, [PUSH] = true}};
    const fs_study_description study = {true, CASE_COUNT, 1, 1, 0, cases, &push, &worst};

    fs_progress progress = {0};
    fs_warnings warnings = {0};
    fs_study_run run = {&part,     &study,    &mesh,       *state,
                        &progress, &warnings, &test_error, FS_SOLVER_ITERATIVE};
    record seen = {&mesh, .temperature_miss = NAN};
    long printed;
    assert_ok(run_watching_streams(&run, &(fs_sink){&seen, take, await}, &printed));
    assert_int_equal(printed, 0);
    check_against_theory(&run, &seen);

    // The sink holds one frame at a time, and no field outlasts it.
    assert_int_equal(seen.frame_count, RESULT_COUNT + 1);
    assert_int_equal(seen.overlaps, 0);
    assert_null(seen.pending);
    assert_null(run.solutions[PULL].results.stresses);
    assert_null(run.solutions[PUSH].equilibrium.displacements);

    fs_release_study_run(&run);
    fs_pool_release(&warnings.pool);
    fs_pool_release(&mesh.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_BOTH_DEVICES(statics_modes_and_heat_run_without_a_word)};
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
