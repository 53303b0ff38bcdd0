// A deck's way to its models when memory runs out. The system tests cover what decks mean.
#include "io/case/case.h"
#include "solver/analysis/study.h"
#include "tests/unit/support/testing.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char DECK[] =
    "*Part, name=P\n*Node, nset=n\n1\n2, 1\n3, 0, 1\n4, 0, 0, 1\n"
    "*Element, type=C3D4, elset=e\n1, 1, 2, 3, 4\n*Surface, name=s\ne, S3\n"
    "*Orientation, name=o\n1, 1, 0, 0, 1, 0\n*Solid Section, elset=e, material=m\n*End Part\n"
    "*Instance, name=A, part=P\n*End Instance\n*Node, nset=r\n1, 2, 2, 2\n2, 3, 2, 2\n"
    "*Element, type=SPRINGA, elset=k\n1, 1, 2\n*Spring, elset=k\n5.\n"
    "*Element, type=MASS, elset=w\n2, 2\n*Mass, elset=w\n1.\n*Transform, nset=r\n0, 1, 0, 1, 0, 0\n"
    "*Coupling, ref node=1, surface=A.s, orientation=A.o\n*Distributing\n"
    "*Kinematic Coupling, ref node=1\nA.1, 1\n*Equation\n2\nA.2, 1, 1., A.3, 2, 1.\n"
    "*Material, name=m\n*Elastic\n9., 0.\n*Density\n1.\n*Expansion\n1e-5\n"
    "*Amplitude, name=a\n0, 1\n*Initial Conditions, type=TEMPERATURE\nA.n, 20.\n"
    "*Step\n*Static\n*Boundary\nA.4, PINNED\n*Cload, amplitude=a\n1, 1, 1.\n*Dsload\nA.s, P, 1.\n"
    "*Dload\n, GRAV, 1., 1., 0., 0.\n*Temperature\nA.1, 30.\n*Node Print, nset=r\nU\n*End Step\n"
    "*Step\n*Buckle\n1\n*Cload\nA.1, 3, 1.\n*End Step\n";

static fs_status build_deck(const char *path, int *point_count)
{
    fs_warnings warnings = {0};
    fs_case input = {.honours_requests = true};
    fs_model model = {0};

    fs_study study = {0};
    fs_status status = fs_case_read(path, &input, &warnings, &test_error);
    if (status == FS_OK)
        status = fs_mesh_prepare(&input.mesh, input.order, &warnings, &test_error);
    if (status == FS_OK)
        status = fs_mesh_map_ids(&input.mesh, &test_error);
    if (status == FS_OK)
        status = fs_build_study(&input.description, &input.study, &input.mesh, &model, &study,
                                &warnings, &test_error);
    *point_count = model.reference_count;
    fs_study_release(&study);
    fs_pool_release(&model.pool);
    fs_case_release(&input);
    fs_pool_release(&warnings.pool);
    return status;
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    omp_set_num_threads(1);
    char path[] = "/tmp/fesolve-deck-XXXXXX.inp";
    FILE *file = fdopen(mkstemps(path, 4), "w");
    assert_non_null(file);
    fputs(DECK, file);
    assert_int_equal(fclose(file), 0);
    int point_count = 0;
    fs_status status = FS_OK;
    bool has_failed = true;
    for (long count = 0; has_failed && (status == FS_OK || status == FS_MACHINE_FAILED); count++) {
        fs_fail_allocation_after(count);
        status = build_deck(path, &point_count);
        has_failed = !fs_fail_allocation_after(-1);
    }
    remove(path);
    assert_ok(status);
    assert_int_equal(point_count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
