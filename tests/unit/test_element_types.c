// The reference elements, against what defines them.
#include "mesh/element/type.h"
#include "tests/unit/support/testing.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_EACH_TYPE(type)                                                                        \
    for (const fs_element_type *type = fs_element_types;                                           \
         (type) < fs_element_types + FS_ELEMENT_TYPE_COUNT; (type)++)
// NOLINTEND(bugprone-macro-parentheses)

static double monomial(fs_vector3 x, const int powers[3])
{
    return pow(x.x, powers[0]) * pow(x.y, powers[1]) * pow(x.z, powers[2]);
}

// Steps through the powers up to a degree. They start as zeros.
static bool next_powers(const fs_element_type *type, int degree, int powers[3])
{
    for (int axis = 0; axis < (type->side_count > 0 ? 3 : 2); axis++) {
        powers[axis]++;
        if (powers[0] + powers[1] + powers[2] <= degree)
            return true;
        powers[axis] = 0;
    }
    return false;
}

static double factorial(int n)
{
    return tgamma(n + 1);
}

static double over_line(int power)
{
    return power % 2 ? 0 : 2.0 / (power + 1);
}

static double exact_integral(const fs_element_type *type, const int p[3])
{
    const double triangle = factorial(p[0]) * factorial(p[1]) / factorial(p[0] + p[1] + 2),
                 square = over_line(p[0]) * over_line(p[1]);
    // Along the axis of a tetrahedron or a pyramid, the section shrinks as 1 - z.
    const double taper =
        factorial(p[2]) * factorial(p[0] + p[1] + 2) / factorial(p[0] + p[1] + p[2] + 3);
    switch (type->linear) {
    case FS_TRI3:
        return triangle;
    case FS_QUAD4:
        return square;
    case FS_TET4:
        return triangle * taper;
    case FS_PYRAMID5:
        return square * taper;
    case FS_WEDGE6:
        return triangle * over_line(p[2]);
    default:
        return square * over_line(p[2]);
    }
}

static void assert_exact_to(const fs_element_type *type, fs_quadrature rule, int degree)
{
    int powers[3] = {0};
    do {
        double sum = 0;
        for (int q = 0; q < rule.count; q++)
            sum += rule.points[q].weight * monomial(rule.points[q].coordinates, powers);
        assert_near(sum * type->measure, exact_integral(type, powers), 1e-14);
    } while (next_powers(type, degree, powers));
}

static void rules_integrate_polynomials(void **state)
{
    (void)state;
    FOR_EACH_TYPE (type) {
        assert_exact_to(type, type->precise, 5);
        assert_exact_to(type, type->gauss, type->gauss.count > 2 ? 2 : 1);
    }
}

static void each_function_is_one_at_its_node_alone(void **state)
{
    (void)state;
    FOR_EACH_TYPE (type)
        for (int a = 0; a < type->node_count; a++) {
            fs_basis basis;
            type->evaluate(type, type->coordinates[a], &basis);
            for (int b = 0; b < type->node_count; b++)
                assert_near(basis.values[b], a == b, 1e-15);
        }
}

static void functions_reproduce_polynomials_of_their_order(void **state)
{
    (void)state;
    FOR_EACH_TYPE (type)
        for (int q = 0; q < type->precise.count; q++) {
            const fs_quadrature_point *at = &type->precise.points[q];
            fs_basis basis;
            fs_basis_at(type, at->point, &basis);
            int powers[3] = {0};
            do {
                double sum = 0;
                for (int a = 0; a < type->node_count; a++)
                    sum += basis.values[a] * monomial(type->coordinates[a], powers);
                assert_near(sum, monomial(at->coordinates, powers), 1e-14);
            } while (next_powers(type, 1 + fs_is_quadratic(type), powers));
        }
}

static void slopes_are_the_derivatives(void **state)
{
    (void)state;
    const double step = 1e-6;
    FOR_EACH_TYPE (type)
        for (int k = 0; k < 3 * type->precise.count; k++) {
            const fs_quadrature_point *at = &type->precise.points[k / 3];
            fs_basis ahead, behind;
            type->evaluate(type, fs_add_scaled(at->coordinates, step, fs_axis(k % 3)), &ahead);
            type->evaluate(type, fs_add_scaled(at->coordinates, -step, fs_axis(k % 3)), &behind);
            for (int a = 0; a < type->node_count; a++)
                assert_near(fs_component(at->basis.slopes[a], k % 3),
                            (ahead.values[a] - behind.values[a]) / (2 * step), 1e-8);
        }
}

// So elements of any two types that share a face conform.
static void on_a_side_the_functions_are_those_of_its_type(void **state)
{
    (void)state;
    FOR_EACH_TYPE (type)
        for (const fs_element_side *side = type->sides; side < type->sides + type->side_count;
             side++)
            for (int q = 0; q < side->type->precise.count; q++) {
                const fs_quadrature_point *at = &side->type->precise.points[q];
                double point[FS_MAX_CORNERS] = {0}, expected[FS_MAX_NODES_PER_ELEMENT] = {0};
                for (int a = 0; a < side->corner_count; a++)
                    point[side->nodes[a]] = at->point[a];
                for (int a = 0; a < side->node_count; a++)
                    expected[side->nodes[a]] = at->basis.values[a];
                fs_basis basis;
                fs_basis_at(type, point, &basis);
                for (int a = 0; a < type->node_count; a++)
                    assert_near(basis.values[a], expected[a], 1e-14);
            }
}

static void extrapolation_keeps_a_linear_field(void **state)
{
    (void)state;
    FOR_EACH_TYPE (type) {
        const bool has_points = type->gauss.count >= type->corner_count;
        const fs_vector3 slope = {2.0 * has_points, -3.0 * has_points, type->gauss.count > 1};
        for (int a = 0; a < type->node_count; a++) {
            double value = 0;
            for (int q = 0; q < type->gauss.count; q++)
                value += type->extrapolation[a][q] *
                         (1 + fs_dot(slope, type->gauss.points[q].coordinates));
            assert_near(value, 1 + fs_dot(slope, type->coordinates[a]), 1e-11);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_integrate_polynomials),
        cmocka_unit_test(each_function_is_one_at_its_node_alone),
        cmocka_unit_test(functions_reproduce_polynomials_of_their_order),
        cmocka_unit_test(slopes_are_the_derivatives),
        cmocka_unit_test(on_a_side_the_functions_are_those_of_its_type),
        cmocka_unit_test(extrapolation_keeps_a_linear_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
