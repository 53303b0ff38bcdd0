#include "solver/results/recovery/nodal_average.h"

#include "base/simd.h"
#include "solver/results/recovery/corner_ranges.h"
#include "solver/results/recovery/steps.h"

static fs_element_sample sample_stress(const fs_step *step, const void *displacements,
                                       fs_index element, fs_element_room *room)
{
    fs_element_stress_of(step, displacements, element, &room->tensor);
    return (fs_element_sample){(const double *)room->tensor.at_nodes, room->tensor.reliability};
}

static fs_element_sample sample_strain(const fs_step *step, const void *displacements,
                                       fs_index element, fs_element_room *room)
{
    fs_element_strain_of(step, displacements, element, &room->tensor);
    return (fs_element_sample){(const double *)room->tensor.at_nodes, room->tensor.reliability};
}

static fs_element_sample sample_flux(const fs_step *step, const void *temperatures,
                                     fs_index element, fs_element_room *room)
{
    fs_element_flux_of(step->model, temperatures, element, &room->vector);
    return (fs_element_sample){(const double *)room->vector.at_nodes, room->vector.reliability};
}

fs_element_field fs_stress_field(const fs_step *step, const fs_vector3 displacements[])
{
    return (fs_element_field){step, displacements, FS_STRESS_COMPONENTS, sample_stress};
}

fs_element_field fs_strain_field(const fs_step *step, const fs_vector3 displacements[])
{
    return (fs_element_field){step, displacements, FS_STRESS_COMPONENTS, sample_strain};
}

fs_element_field fs_flux_field(const fs_step *step, const double temperatures[])
{
    return (fs_element_field){step, temperatures, 3, sample_flux};
}

typedef struct {
    fs_element_field field;
    const fs_stress_points *points;
    double *values, *weights;
} averaging;

FS_SPECIALISED void add_multiple(int width, double *restrict sum, double factor,
                                 const double *restrict values)
{
    for (int i = 0; i < width; i++)
        sum[i] += factor * values[i];
}

FS_SPECIALISED void add_sample(const averaging *sums, fs_index element, fs_corner_range owned,
                               fs_element_sample sample, int width)
{
    const fs_mesh *mesh = sums->field.step->model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element),
                   *points = fs_element_points(mesh, sums->points, element);
    for (int a = 0, count = fs_element_node_count(mesh, element); a < count; a++) {
        if (!fs_owns_corner(owned, fs_node_corner(mesh, nodes[a])))
            continue;
        add_multiple(width, sums->values + (size_t)width * (size_t)points[a], sample.reliability,
                     sample.at_nodes + (size_t)width * (size_t)a);
        sums->weights[points[a]] += sample.reliability;
    }
}

static void add_element(const void *context, fs_index element, fs_corner_range owned)
{
    const averaging *sums = context;
    const fs_element_field *field = &sums->field;
    if (fs_is_removed(field->step, element))
        return;
    fs_element_room room;
    const fs_element_sample sample = field->sample(field->step, field->solution, element, &room);
    if (field->store &&
        fs_owns_corner(owned, fs_element_nodes(field->step->model->mesh, element)[0]))
        fs_keep_stress(field->store, element, &room.tensor);
    if (field->width == FS_STRESS_COMPONENTS)
        add_sample(sums, element, owned, sample, FS_STRESS_COMPONENTS);
    else
        add_sample(sums, element, owned, sample, field->width);
}

// A mid-edge point with no sound element of its own, as on a sliver in the surface, leans on the
// ends of its edge for the weight that it lacks.
static void lean_on_edge_ends(const averaging *sums, fs_index point)
{
    const fs_mesh *mesh = sums->field.step->model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, fs_point_node(mesh, sums->points, point));
    const size_t width = (size_t)sums->field.width;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *points = fs_element_points(mesh, sums->points, around->items[k]);
        const fs_element_type *type = fs_element_type_of(mesh, around->items[k]);
        const int edge = fs_place_in_element(mesh, points, point) - type->corner_count;
        if (edge < 0)
            continue;
        double *own = sums->values + width * (size_t)point;
        const double *first = sums->values + width * (size_t)points[type->edges[edge][0]],
                     *second = sums->values + width * (size_t)points[type->edges[edge][1]];
        for (size_t i = 0; i < width; i++)
            own[i] += (1 - sums->weights[point]) * ((first[i] + second[i]) / 2 - own[i]);
        return;
    }
}

fs_status fs_average_at_points(fs_element_field field, const fs_stress_points *points,
                               const bool corners[], double values[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = field.step->model->mesh;
    double *weights = FS_NEW(&scratch, double, points->count);
    FS_CHECK_MEMORY(&scratch, error);
    const averaging sums = {field, points, values, weights};
    FS_TRY(fs_visit_by_corners(mesh, corners, add_element, &sums, error));
#pragma omp parallel
    {
#pragma omp for
        for (fs_index point = 0; point < points->count; point++) {
            const double weight = weights[point];
            double *own = values + (size_t)field.width * (size_t)point;
            for (int i = 0; i < (weight > 0 ? field.width : 0); i++)
                own[i] /= weight;
        }
#pragma omp for
        for (fs_index point = 0; point < points->count; point++)
            if (weights[point] > 0 && weights[point] < 1 &&
                fs_point_node(mesh, points, point) >= mesh->corner_count)
                lean_on_edge_ends(&sums, point);
    }
    return FS_OK;
}

// From the first node's value, so that an offset such as 293.15 K costs no digits.
void fs_interpolate(const fs_mesh *mesh, const fs_mesh_point *at, const fs_index places[],
                    int width, const double values[], double result[])
{
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    for (int i = 0; i < width; i++) {
        const double first = values[(size_t)width * (size_t)places[0] + i];
        double change = 0;
        for (int a = 1; a < type->node_count; a++)
            change += basis.values[a] * (values[(size_t)width * (size_t)places[a] + i] - first);
        result[i] = first + change;
    }
}
