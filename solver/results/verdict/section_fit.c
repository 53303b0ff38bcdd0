#include "solver/results/verdict/section_fit.h"

#include "base/numeric/symmetric.h"
#include "mesh/element/map.h"
#include "mesh/locate.h"
#include "mesh/measure.h"
#include "solver/results/recovery/steps.h"

// A larger section is cut short, which bounds the work for each.
enum { MOST_ELEMENTS = 512 };

// What the plane cuts from one element.
typedef struct {
    fs_index element;
    double area;
    fs_vector3 offset; // of its centroid, from the plane's point
} cell;

static bool is_listed(const cell cells[], int count, fs_index element)
{
    while (count > 0 && cells[count - 1].element != element)
        count--;
    return count > 0;
}

static int list_cells(const fs_mesh *mesh, const fs_plane *plane, fs_index first, double radius,
                      cell cells[MOST_ELEMENTS])
{
    int count = 1;
    cells[0] = (cell){first};
    for (cell *own = cells; own < cells + count; own++) {
        const fs_region_measure cut = fs_cut_area(mesh, plane, own->element);
        own->area = cut.size;
        own->offset = fs_scale(cut.size > 0 ? 1 / cut.size : 0, cut.moment);
        for (int side = 0;
             side < FS_MAX_SIDES && count < MOST_ELEMENTS && fs_length(own->offset) < radius;
             side++) {
            const fs_index next = mesh->neighbours[own->element][side];
            if (next >= 0 && !is_listed(cells, count, next) && fs_is_cut(mesh, plane, next))
                cells[count++] = (cell){next};
        }
    }
    return count;
}

// As if the element's map were that at its centre.
static fs_mesh_point locate_in(const fs_mesh *mesh, fs_index element, fs_vector3 position)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_mesh_point at = {element};
    fs_centre_point(type, at.point);
    const fs_element_map map = fs_element_map_at(mesh, element, at.point);
    const fs_vector3 offset = fs_subtract(position, fs_element_centre(mesh, element));
    fs_point_at_coordinates(
        type,
        fs_add(fs_reference_coordinates(type, at.point), fs_rows_times(&map.gradients[1], offset)),
        at.point);
    return at;
}

// Integrals over the section, with x measured from the plane's point.
typedef struct {
    double area, error;
    fs_vector3 first, second[3];  // of x, and of x x'
    fs_stress stress, moments[3]; // of the stress, and of that times x
} integrals;

static void add_sample(integrals *sum, double area, fs_vector3 x, fs_stress stress)
{
    sum->area += area;
    sum->first = fs_add_scaled(sum->first, area, x);
    fs_add_dyad(sum->second, area, x, x);
    fs_stress_accumulate(&sum->stress, area, &stress);
    for (int axis = 0; axis < 3; axis++)
        fs_stress_accumulate(&sum->moments[axis], area * fs_component(x, axis), &stress);
}

// The reference coordinates at which the plane crosses the element's edges.
static int list_crossings(const fs_mesh *mesh, const fs_plane *plane, fs_index element,
                          fs_vector3 crossings[FS_MAX_EDGES])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    int count = 0;
    for (int edge = 0; edge < type->edge_count; edge++) {
        const int a = type->edges[edge][0], b = type->edges[edge][1];
        const double from = fs_height_above(plane, mesh->positions[nodes[a]]),
                     to = fs_height_above(plane, mesh->positions[nodes[b]]);
        if ((from > 0) != (to > 0))
            crossings[count++] =
                fs_add_scaled(type->coordinates[a], from / (from - to),
                              fs_subtract(type->coordinates[b], type->coordinates[a]));
    }
    return count;
}

// A wall has several tetrahedra across it, so their centroids show its bending. Any other element
// may span the wall alone, and is sampled towards each corner of its cut, as by Gauss's rule.
static void add_cell(const fs_model *model, const fs_results *results, const fs_plane *plane,
                     const cell *own, integrals *sum)
{
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, own->element);
    fs_vector3 crossings[FS_MAX_EDGES], centre = {0};
    const int count =
        fs_is_tetrahedron(type) ? 0 : list_crossings(mesh, plane, own->element, crossings);
    if (count == 0) {
        const fs_mesh_point at = locate_in(mesh, own->element, fs_add(plane->point, own->offset));
        add_sample(sum, own->area, own->offset, fs_recovered_stress_at(model, results, &at));
    }
    for (int k = 0; k < count; k++)
        centre = fs_add_scaled(centre, 1.0 / count, crossings[k]);
    for (int k = 0; k < count; k++) {
        fs_mesh_point at = {own->element};
        fs_point_at_coordinates(
            type, fs_add_scaled(centre, 1 / sqrt(3), fs_subtract(crossings[k], centre)), at.point);
        // A curved or warped element puts the sample a little off the plane, which must not be
        // taken for a slope across it.
        const fs_vector3 position = fs_mesh_point_position(mesh, at.element, at.point);
        add_sample(sum, own->area / count,
                   fs_add_scaled(fs_subtract(position, plane->point),
                                 -fs_height_above(plane, position), plane->normal),
                   fs_recovered_stress_at(model, results, &at));
    }
}

static fs_section_fit solve_fit(const fs_plane *plane, integrals sum)
{
    const fs_vector3 centre = fs_scale(1 / sum.area, sum.first);
    fs_section_fit fit = {fs_add(plane->point, centre), .error = sum.error / sum.area};
    fs_stress_accumulate(&fit.membrane, 1 / sum.area, &sum.stress);
    const double before = sum.second[0].x + sum.second[1].y + sum.second[2].z;
    fs_add_dyad(sum.second, -sum.area, centre, centre);
    const double spread = sum.second[0].x + sum.second[1].y + sum.second[2].z;
    fs_vector3 inverse[3], null_space[3];
    fs_pseudo_inverse(sum.second, 1e-6 * spread + 1e-12 * before, inverse, null_space);
    for (int j = 0; j < 3; j++) {
        fs_stress_accumulate(&sum.moments[j], -fs_component(centre, j), &sum.stress);
        for (int axis = 0; axis < 3; axis++)
            fs_stress_accumulate(&fit.slopes[axis], fs_component(inverse[axis], j),
                                 &sum.moments[j]);
    }
    return fit;
}

bool fs_fit_section(const fs_model *model, const fs_results *results, const double errors[],
                    const fs_plane *plane, fs_index element, double radius, fs_section_fit *fit)
{
    const fs_mesh *mesh = model->mesh;
    cell cells[MOST_ELEMENTS];
    const int count =
        fs_is_cut(mesh, plane, element) ? list_cells(mesh, plane, element, radius, cells) : 0;
    integrals sum = {0};
    for (const cell *own = cells; own < cells + count; own++) {
        if (model->element_materials[own->element] != model->element_materials[element])
            continue;
        add_cell(model, results, plane, own, &sum);
        const fs_index *points = fs_element_points(mesh, &results->points, own->element);
        const int corners = fs_element_type_of(mesh, own->element)->corner_count;
        for (int a = 0; a < corners; a++)
            sum.error += own->area / corners * errors[points[a]];
    }
    if (!(sum.area > 0))
        return false;
    *fit = solve_fit(plane, sum);
    return true;
}

fs_stress fs_fitted_stress(const fs_section_fit *fit, fs_vector3 position)
{
    fs_stress stress = fit->membrane;
    for (int axis = 0; axis < 3; axis++)
        fs_stress_accumulate(&stress, fs_component(fs_subtract(position, fit->centroid), axis),
                             &fit->slopes[axis]);
    return stress;
}
