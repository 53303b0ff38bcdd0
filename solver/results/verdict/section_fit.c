#include "solver/results/verdict/section_fit.h"

#include "base/numeric/symmetric.h"
#include "mesh/element/tetrahedron.h"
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
        for (int side = 0; side < 4 && count < MOST_ELEMENTS && fs_length(own->offset) < radius;
             side++) {
            const fs_index next = mesh->neighbours[own->element][side];
            if (next >= 0 && !is_listed(cells, count, next) && fs_is_cut(mesh, plane, next))
                cells[count++] = (cell){next};
        }
    }
    return count;
}

// As if the element's edges were straight.
static fs_mesh_point locate_in(const fs_mesh *mesh, fs_index element, fs_vector3 position)
{
    const fs_element_map map =
        fs_element_map_at(mesh, element, (double[4]){0.25, 0.25, 0.25, 0.25});
    const fs_vector3 offset = fs_subtract(position, fs_element_centre(mesh, element));
    fs_mesh_point at = {element};
    for (int a = 0; a < 4; a++)
        at.point[a] = 0.25 + fs_dot(map.gradients[a], offset);
    return at;
}

bool fs_fit_section(const fs_model *model, const fs_results *results, const double errors[],
                    const fs_plane *plane, fs_index element, double radius, fs_section_fit *fit)
{
    const fs_mesh *mesh = model->mesh;
    cell cells[MOST_ELEMENTS];
    const int count =
        fs_is_cut(mesh, plane, element) ? list_cells(mesh, plane, element, radius, cells) : 0;
    double area = 0;
    fs_vector3 centre = {0}, inertia[3] = {{0}}, inverse[3], null_space[3];
    for (int i = 0; i < count; i++) {
        cells[i].area *=
            model->element_materials[cells[i].element] == model->element_materials[element];
        area += cells[i].area;
        centre = fs_add_scaled(centre, cells[i].area, cells[i].offset);
    }
    if (!(area > 0))
        return false;
    centre = fs_scale(1 / area, centre);
    for (int i = 0; i < count; i++) {
        const fs_vector3 lever = fs_subtract(cells[i].offset, centre);
        fs_add_dyad(inertia, cells[i].area / area, lever, lever);
    }
    fs_pseudo_inverse(inertia, 1e-6 * (inertia[0].x + inertia[1].y + inertia[2].z), inverse,
                      null_space);

    *fit = (fs_section_fit){fs_add(plane->point, centre)};
    for (const cell *own = cells; own < cells + count; own++) {
        const fs_mesh_point at = locate_in(mesh, own->element, fs_add(plane->point, own->offset));
        const fs_stress stress = fs_stress_at(model, results, &at);
        const fs_vector3 weights = fs_rows_times(inverse, fs_subtract(own->offset, centre));
        const double share = own->area / area;
        fs_stress_accumulate(&fit->membrane, share, &stress);
        for (int axis = 0; axis < 3; axis++)
            fs_stress_accumulate(&fit->slopes[axis], share * fs_component(weights, axis), &stress);
        for (int a = 0; a < 4; a++)
            fit->error +=
                share / 4 * errors[fs_element_points(mesh, &results->points, own->element)[a]];
    }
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
