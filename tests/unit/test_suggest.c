#include "base/suggest.h"
#include "tests/unit/support/testing.h"

#include <string.h>

static const char *const NAMES[] = {"young", "poisson", "density", "on", "fixed"};

static const char *suggestion(const char *given, const char *const names[], int count)
{
    test_error.message[0] = '\0';
    fs_error_suggest(&test_error, given, "Keys", names, count);
    return test_error.message;
}

static void slips_find_their_name(void **state)
{
    (void)state;
    assert_non_null(strstr(suggestion("yung", NAMES, 5), "mean \"young\""));
    assert_non_null(strstr(suggestion("Fixd", NAMES, 5), "mean \"fixed\""));
    assert_non_null(strstr(suggestion("DENSITY", NAMES, 5), "mean \"density\""));
    assert_non_null(strstr(suggestion("no", NAMES, 5), "mean \"on\""));
    assert_non_null(strstr(suggestion("poisson_ratio", NAMES, 5), "mean \"poisson\""));
}

static void a_far_name_gets_only_the_list(void **state)
{
    (void)state;
    assert_string_equal(suggestion("colour", NAMES, 2), "\nKeys: \"young\", \"poisson\".");
    assert_string_equal(suggestion("colour", NAMES, 0), "\nKeys: none.");
}

static void a_long_list_is_cut_short(void **state)
{
    (void)state;
    const char *names[1000];
    for (int i = 0; i < 1000; i++)
        names[i] = "surface";
    assert_non_null(strstr(suggestion("x", names, 1000), " more."));
    assert_true(strlen(test_error.message) < 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_find_their_name),
        cmocka_unit_test(a_far_name_gets_only_the_list),
        cmocka_unit_test(a_long_list_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
