// The whole program on a small job, with each allocation failing in turn.
#include "app/session.h"
#include "tests/unit/support/testing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MESH[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                           "$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 1\n$EndNodes\n"
                           "$Elements\n2\n1 4 2 1 1 1 2 3 4\n2 4 2 2 2 2 3 4 5\n$EndElements\n";
static const char CASE[] = "mesh = \"job.msh\"; large_displacement = false;\n"
                           "materials = ({ on = \"1\"; young = 1; poisson = 0.3; },\n"
                           "             { on = \"2\"; young = 2; poisson = 0.3; });\n"
                           "supports = ({ on = { z = 0; }; });\n"
                           "loads = ({ on = { x = 0; }; pressure = 1; });\n"
                           "probes = ({ name = \"top\"; at = (0, 0, 1); });\n";
static const char STUDY[] =
    "mesh = \"job.msh\"; large_displacement = false;\n"
    "materials = ({ on = \"1\"; young = 1e3; poisson = 0.3; yield_strength = 1e6; },\n"
    "             { on = \"2\"; young = 2e3; poisson = 0.3; });\n"
    "supports = ({ on = { z = 0; }; });\n"
    "load_cases = ({ name = \"a\"; loads = ({ on = { x = 0; }; pressure = 1; }); },\n"
    "              { name = \"b\"; supports = ({ on = { z = 0; }; move = (1e-3, 0, 0); }); });\n"
    "combinations = ({ name = \"c\"; factors = { a = 2; b = 1; }; });\n"
    "envelopes = ({ name = \"d\"; });\n"
    "limits = ({ on = \"1\"; min_safety_factor = 1; });\n";

static char folder[] = "/tmp/fesolve-test-XXXXXX";

static void write_file(const char *path, const char *text)
{
    remove(path);
    fs_output file = fs_output_create(path);
    fs_output_write(&file, text, strlen(text));
    assert_ok(fs_output_close(&file, path, &test_error));
}

static int enter_folder(void **state)
{
    (void)state;
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    write_file("job.msh", MESH);
    write_file("job.cfg", CASE);
    assert_ok(fs_folder_create("study", &test_error));
    write_file("study/job.msh", MESH);
    write_file("study/job.cfg", STUDY);
    return 0;
}

// This fails if a job has left a draft or its lock behind.
static int remove_folder(void **state)
{
    (void)state;
    const char *const files[] = {"job.msh",       "job.cfg",       "job.json",
                                 "job.vtu",       "job.post.msh",  "job.post.res",
                                 "study/job.msh", "study/job.cfg", "study"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        remove(files[i]);
    return rmdir(folder);
}

// Says whether the failure came to pass, which it does not once `allowed` is all that a run needs.
static bool run_with_allocations(long allowed, const char *command_line, fs_status *status)
{
    FS_SCRATCH(scratch);
    char *arguments[16], *printed;
    int count = 0;
    for (char *word = strtok(fs_format(&scratch, "%s", command_line), " "); word;
         word = strtok(NULL, " "))
        arguments[count++] = word;
    size_t size;
    FILE *stream = open_memstream(&printed, &size);
    fs_session session = {.out = stream, .err = stream};

    fs_fail_allocation_after(allowed);
    *status = fs_session_run(&session, count, arguments);
    fs_session_release(&session);
    const bool has_failed = !fs_fail_allocation_after(-1);
    fclose(stream);
    if (*status != FS_OK && (*status != FS_MACHINE_FAILED || !strstr(printed, "memory")))
        fail_msg("allocation %ld gives status %d:\n%s", allowed, *status, printed);
    free(printed);
    return has_failed;
}

static bool report_says_solved(void)
{
    FS_SCRATCH(scratch);
    fs_file report;
    return fs_file_read(&scratch, "job.json", (fs_location){0}, &report, &test_error) == FS_OK &&
           strstr(report.bytes, "\"results\"");
}

// Results and a report that vouches for them appear together, and only on success.
static void fail_each_allocation(const char *command_line, bool solves)
{
    fs_status status;
    bool has_failed = true;
    for (long allowed = 0; has_failed; allowed++) {
        assert_in_range(allowed, 0, 10000);
        remove("job.json");
        remove("job.vtu");
        has_failed = run_with_allocations(allowed, command_line, &status);
        assert_int_equal(fs_file_exists("job.vtu"), solves && status == FS_OK);
        assert_int_equal(report_says_solved(), solves && status == FS_OK);
    }
    assert_int_equal(status, FS_OK);
}

static void iterating_survives_a_lack_of_memory(void **state)
{
    (void)state;
    fail_each_allocation("fesolve job.cfg --threads 1 --solver iterative --format vtu,gid", true);
}

static void the_default_solver_survives_a_lack_of_memory(void **state)
{
    (void)state;
    fail_each_allocation("fesolve job.cfg --threads 1", true);
}

static void a_study_survives_a_lack_of_memory(void **state)
{
    (void)state;
    const char *const files[] = {"job.a.vtu", "job.b.vtu", "job.c.vtu", "job.d.vtu", "job.pvd"};
    fs_status status;
    bool has_failed = true;
    for (long allowed = 0; has_failed; allowed++) {
        assert_in_range(allowed, 0, 10000);
        remove("job.json");
        has_failed = run_with_allocations(
            allowed, "fesolve study/job.cfg -o . --threads 1 --format vtu,gid", &status);
        assert_int_equal(report_says_solved(), status == FS_OK);
        for (size_t i = 0; i < sizeof files / sizeof *files; i++)
            assert_int_equal(remove(files[i]) == 0, status == FS_OK);
    }
    assert_int_equal(status, FS_OK);
}

static void heat_survives_a_lack_of_memory(void **state)
{
    (void)state;
    write_file("job.cfg",
               "mesh = \"job.msh\"; supports = { on = { z = 0; }; };\n"
               "materials = { young = 1; poisson = 0; expansion = 1; conductivity = 1; };\n"
               "thermal = ({ on = { z = 0; }; temperature = 1; }, { source = \"x\"; },\n"
               "           { on = { x = 0; }; film = 1; ambient = 0; });\n"
               "large_displacement = false;\n"
               "loads = { temperature = \"thermal\"; reference_temperature = 0; };\n");
    fail_each_allocation("fesolve job.cfg --threads 1 --solver iterative", true);
    write_file("job.cfg", CASE);
}

// For jobs in which each iteration repeats the allocations of the one before.
static void fail_every_seventh_allocation(void)
{
    fs_status status;
    for (long allowed = 0;
         run_with_allocations(allowed, "fesolve job.cfg --threads 1 --format gid", &status);
         allowed += 7)
        assert_in_range(allowed, 0, 10000);
    assert_int_equal(status, FS_OK);
    write_file("job.cfg", CASE);
}

static void modes_survive_a_lack_of_memory(void **state)
{
    (void)state;
    write_file("job.cfg",
               "mesh = \"job.msh\"; order = 1; analysis = \"modal\"; modes = 1;\n"
               "materials = { young = 1; poisson = 0; density = 1; };\n"
               "load_cases = ({ name = \"free\"; },\n"
               "  { name = \"held\"; supports = { on = { z = 0; }; };\n"
               "    loads = ({ on = { x = 0; }; pressure = 1e-3; },\n"
               "             { spin = 0.01; axis = (0, 0, 1); }); },\n"
               "  { analysis = \"buckling\"; preload = \"held\"; supports = { on = { z = 0; }; };\n"
               "    loads = { on = { x = 0; }; pressure = 1; }; });\n");
    fail_every_seventh_allocation();
}

static void yielding_survives_a_lack_of_memory(void **state)
{
    (void)state;
    write_file("job.cfg",
               "mesh = \"job.msh\"; supports = { on = { z = 0; }; }; reference_temperature = 0;\n"
               "materials = { young = ((1e3, 0), (9e2, 9)); poisson = 0.3; expansion = 1e-5;\n"
               "              plastic = ((1, 0), (101, 1)); };\n"
               "load_cases = ({ name = \"a\"; loads = ({ on = { x = 0; }; pressure = 0.5; },\n"
               "                                      { temperature = 1; }); },\n"
               "              { after = \"a\"; });\n");
    fail_every_seventh_allocation();
}

static void refinement_survives_a_lack_of_memory(void **state)
{
    (void)state;
    FS_SCRATCH(scratch);
    const char *cache = fs_format(&scratch, "%s/cache", folder);
    setenv("XDG_CACHE_HOME", cache, true);
    write_file("job.cfg", "mesh = \"job.msh\"; refine = true; max_dofs = 250;\n"
                          "materials = { young = 1; poisson = 0.3; };\n"
                          "supports = { on = { z = 0; }; };\n"
                          "loads = { on = { near = (0.5, 0.5, 1); }; force = (1e-4, 0, 0); };\n"
                          "probes = { name = \"inside\"; at = (0.2, 0.2, 0.2); };\n");
    const char *command_line = "fesolve job.cfg --threads 1";
    fs_status status;
    for (int is_cached = 0; is_cached < 2; is_cached++) {
        // The passes repeat their allocations.
        for (long allowed = 0; run_with_allocations(allowed, command_line, &status);
             allowed += is_cached ? 13 : 5) {
            assert_in_range(allowed, 0, 10000);
            if (!is_cached)
                fs_remove_tree(cache);
        }
        assert_int_equal(status, FS_OK);
    }
    fs_remove_tree(cache);
    write_file("job.cfg", CASE);
}

static void inspecting_survives_a_lack_of_memory(void **state)
{
    (void)state;
    fail_each_allocation("fesolve check job.cfg --threads 1 --json", false);
    fail_each_allocation("fesolve info job.msh --threads 1", false);
}

static void a_sweep_survives_a_lack_of_memory(void **state)
{
    (void)state;
    write_file("table.csv", "name;materials.0.poisson\na;0,25\nb;\n");
    fail_each_allocation(
        "fesolve job.cfg --threads 1 --format none --set order=1 --sweep table.csv", false);
    const char *const files[] = {"table.csv", "job.sweep.csv", "job.a.json", "job.b.json"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_int_equal(remove(files[i]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iterating_survives_a_lack_of_memory),
        cmocka_unit_test(the_default_solver_survives_a_lack_of_memory),
        cmocka_unit_test(a_study_survives_a_lack_of_memory),
        cmocka_unit_test(a_sweep_survives_a_lack_of_memory),
        cmocka_unit_test(heat_survives_a_lack_of_memory),
        cmocka_unit_test(modes_survive_a_lack_of_memory),
        cmocka_unit_test(yielding_survives_a_lack_of_memory),
        cmocka_unit_test(refinement_survives_a_lack_of_memory),
        cmocka_unit_test(inspecting_survives_a_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
