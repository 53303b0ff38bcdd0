// The shape functions of triangles and parallelograms are polynomials in the plane. Those of other
// quadrilaterals are not: they have a branch where the Jacobian J vanishes. With
// r = (J max + J min) / (J max - J min), each further Gauss point divides the error by about r^2.
#include "solver/constraints/mortar/segment_rule.h"

// The symmetric rule of six points on a triangle, exact to degree 4.
static const double SIX_COORDINATES[2] = {0.44594849091596489, 0.091576213509770743};
static const double SIX_WEIGHTS[2] = {0.22338158967801147, 0.10995174365532187};

// Four points each way are exact to degree 6, as two 8-node faces need.
enum { FEWEST_LINE_POINTS = 4 };

// Of 1 / r: a parallelogram but for rounding. And half the logarithm of the accuracy.
static const double NO_TAPER = 1e-11, DIGITS = 10;

// Gauss-Legendre from 0 to 1, by the number of points.
static struct {
    double position, weight;
} line_rules[FS_MOST_LINE_POINTS + 1][FS_MOST_LINE_POINTS];

// Newton's method on Legendre's polynomials.
__attribute__((constructor)) static void find_line_rules(void)
{
    for (int count = FEWEST_LINE_POINTS; count <= FS_MOST_LINE_POINTS; count++)
        for (int q = 0; q < count; q++) {
            double x = cos(acos(-1) * (q + 0.75) / (count + 0.5)), slope = 1;
            for (int step = 0; step < 5; step++) {
                double lower = 1, value = x;
                for (int n = 2; n <= count; n++) {
                    const double next = ((2 * n - 1) * x * value - (n - 1) * lower) / n;
                    lower = value;
                    value = next;
                }
                slope = count * (x * value - lower) / (x * x - 1);
                x -= value / slope;
            }
            line_rules[count][q].position = (1 + x) / 2;
            line_rules[count][q].weight = 1 / ((1 - x * x) * slope * slope);
        }
}

// 1 / r. J is linear in u and v, and its mean is the area.
static double taper_of(const fs_cell_image *cell)
{
    return (fabs(fs_plane_cross(cell->along_u, cell->twist)) +
            fabs(fs_plane_cross(cell->twist, cell->along_v))) /
           fabs(2 * cell->area);
}

// The number of points each way, or 0 for the rule of six.
static int choose_line_points(const fs_overlap *overlap, const fs_segment *segment)
{
    const fs_tie_face *a = overlap->dependent, *b = overlap->master;
    const double taper = FS_MAX(taper_of(segment->cells[0]), taper_of(segment->cells[1]));
    if (taper < NO_TAPER && a->node_count < FS_MAX_FACE_NODES && b->node_count < FS_MAX_FACE_NODES)
        return 0;
    if (taper < NO_TAPER || a->curved || b->curved) // then the cells' own error is larger
        return FEWEST_LINE_POINTS;
    const double needed = 2 + ceil(DIGITS / -log(fmin(taper, 0.5)));
    return (int)fmin(fmax(needed, FEWEST_LINE_POINTS), FS_MOST_LINE_POINTS);
}

int fs_segment_rule(const fs_overlap *overlap, const fs_segment *segment, int last,
                    fs_segment_point points[FS_MAX_SEGMENT_POINTS])
{
    const fs_plane_point origin = segment->vertices[0],
                         first = fs_plane_difference(segment->vertices[last - 1], origin),
                         second = fs_plane_difference(segment->vertices[last], origin);
    const double area = fs_fan_area(segment, last);
    const int each_way = choose_line_points(overlap, segment),
              count = each_way > 0 ? each_way * each_way : 6;
    for (int q = 0; q < count; q++) {
        double s, t, weight;
        if (each_way > 0) { // a square with one side collapsed
            const int i = q / each_way, k = q % each_way;
            s = line_rules[each_way][i].position;
            t = (1 - s) * line_rules[each_way][k].position;
            weight = 2 * (1 - s) * line_rules[each_way][i].weight * line_rules[each_way][k].weight;
        } else {
            const double c = SIX_COORDINATES[q / 3];
            s = q % 3 == 1 ? 1 - 2 * c : c;
            t = q % 3 == 2 ? 1 - 2 * c : c;
            weight = SIX_WEIGHTS[q / 3];
        }
        const fs_plane_point image = {origin.x + s * first.x + t * second.x,
                                      origin.y + s * first.y + t * second.y};
        fs_segment_point *point = &points[q];
        point->area = weight * area;
        point->shares[0] =
            point->area * fs_point_in_face(segment->cells[0], image, point->at.dependent);
        point->shares[1] =
            point->area * fs_point_in_face(segment->cells[1], image, point->at.master);
    }
    return count;
}
