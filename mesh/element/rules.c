#include "mesh/element/rules.h"

#include "base/lists.h"

// Gauss-Legendre from -1 to 1, with 1 to 3 points. Each function here returns the point's weight.
static double line_point(int count, int q, double *x)
{
    *x = count == 1 ? 0 : count == 2 ? (2 * q - 1) / sqrt(3) : (q - 1) * sqrt(0.6);
    return count < 3 ? 1.0 / count : q == 1 ? 8.0 / 18 : 5.0 / 18;
}

// Gauss-Jacobi from 0 to 1 for the weight 3 (1 - z)^2, with 2 or 3 points.
static double pyramid_axis_point(int count, int q, double *z)
{
    static const double POINTS[3] = {0.07299402407314973, 0.34700376603835188, 0.70500220988849838};
    static const double WEIGHTS[3] = {0.47140908319465984, 0.43873880777959807,
                                      0.08985210902574209};
    *z = count == 2 ? 1.0 / 3 + (2 * q - 1) * sqrt(10) / 15 : POINTS[q];
    return count == 2 ? 0.5 - (2 * q - 1) * sqrt(10) / 16 : WEIGHTS[q];
}

// With 1, 3 or 7 points, of degree 1, 2 and 5; the last is Radon's rule.
static double triangle_point(int count, int q, fs_vector3 *at)
{
    const double root = q < 3 ? sqrt(15) : -sqrt(15);
    const double c = count == 3 ? 1.0 / 6 : q < count - 1 ? (6 + root) / 21 : 1.0 / 3;
    at->x = q % 3 == 1 ? 1 - 2 * c : c;
    at->y = q % 3 == 2 ? 1 - 2 * c : c;
    return count < 7 ? 1.0 / count : q < 6 ? (155 + root) / 1200 : 9.0 / 40;
}

// With 4 points, of degree 2; or of degree 5, with two points for each corner and one for each
// edge.
static double tetrahedron_point(int count, int q, fs_vector3 *at)
{
    static const double COORDINATES[3] = {0.31088591926330061, 0.092735250310891226,
                                          0.045503704125649649};
    static const double WEIGHTS[3] = {0.11268792571801585, 0.073493043116361950,
                                      0.042546020777081466};
    const int orbit = FS_MIN(q / 4, 2);
    const double c = count == 4 ? (5 - sqrt(5)) / 20 : COORDINATES[orbit];
    double point[4] = {c, c, c, c};
    if (orbit < 2) {
        point[q % 4] = 1 - 3 * c;
    } else {
        const int *ends = fs_type(FS_TET4)->edges[q - 8];
        point[ends[0]] = point[ends[1]] = 0.5 - c;
    }
    *at = (fs_vector3){point[1], point[2], point[3]};
    return count == 4 ? 0.25 : WEIGHTS[orbit];
}

int fs_make_rule(fs_rule_recipe recipe, fs_quadrature_point points[FS_MAX_RULE_POINTS])
{
    const int in_simplex = FS_MAX(1, recipe.tetrahedron + recipe.triangle);
    int count = in_simplex;
    for (int axis = 0; axis < 3; axis++)
        count *= FS_MAX(1, recipe.lines[axis]);
    for (int q = 0; q < count; q++) {
        fs_vector3 at = {0};
        double weight = recipe.tetrahedron ? tetrahedron_point(in_simplex, q, &at)
                        : recipe.triangle  ? triangle_point(in_simplex, q % in_simplex, &at)
                                           : 1;
        for (int axis = 0, rest = q / in_simplex; axis < 3; axis++) {
            const int along = recipe.lines[axis];
            if (along == 0)
                continue;
            double x;
            weight *= recipe.is_collapsed && axis == 2 ? pyramid_axis_point(along, rest % along, &x)
                                                       : line_point(along, rest % along, &x);
            at = fs_add_scaled(at, x, fs_axis(axis));
            rest /= along;
        }
        const double width = recipe.is_collapsed ? 1 - at.z : 1;
        points[q].weight = weight;
        points[q].coordinates = (fs_vector3){width * at.x, width * at.y, at.z};
    }
    return count;
}
