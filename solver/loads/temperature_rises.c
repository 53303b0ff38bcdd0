// A thermal strain that varies in a way that the element's own strain cannot would leave stress in
// a free body, so some types smooth it.
#include "solver/loads/temperature_rises.h"

#include "solver/loads/point_values.h"

#include <string.h>

enum { SMALLEST_THREADED = 4096 };

// For each Gauss point, the weight of each node.
typedef double point_weights[FS_MAX_RULE_POINTS][FS_MAX_NODES_PER_ELEMENT];

typedef struct {
    point_weights plain, linear; // the latter between the corners
} type_weights;

typedef struct {
    type_weights *types[FS_SOLID_TYPE_COUNT];
    bool *is_linear; // for each element, or NULL
} interpolation;

// A linear element without incompatible modes takes the mean; a wedge that over each cross-section.
static double smoothed(const fs_element_type *type, const double values[], int point)
{
    if (fs_is_quadratic(type) || type->id == FS_HEX8_INCOMPATIBLE)
        return values[point];
    const fs_quadrature_point *points = type->gauss.points;
    double sum = 0, weight = 0;
    for (int q = 0; q < type->gauss.count; q++)
        if (type->linear != FS_WEDGE6 || points[q].coordinates.z == points[point].coordinates.z) {
            sum += points[q].weight * (values[q] - values[point]);
            weight += points[q].weight;
        }
    return values[point] + sum / weight;
}

// Without `stress_free`, the points stay free of stress at the temperature at which they were.
static void add_to_element(fs_step *step, fs_index element, double amplitude, const double values[],
                           double reference, const double stress_free[])
{
    const fs_element_type *type = fs_element_type_of(step->model->mesh, element);
    const size_t first = fs_most_gauss_points(step->model->mesh) * (size_t)element;
    double *rises = step->load_case.temperature_rises + first,
           *temperatures = step->load_case.temperatures;
    for (int q = 0; q < type->gauss.count; q++) {
        const double rise = amplitude * (smoothed(type, values, q) - reference);
        rises[q] += rise;
        if (temperatures)
            temperatures[first + q] = stress_free ? smoothed(type, stress_free, q) + rises[q]
                                                  : temperatures[first + q] + rise;
    }
}

static void fill_points(double values[], double value)
{
    for (int q = 0; q < FS_MAX_RULE_POINTS; q++)
        values[q] = value;
}

// A 20-node hexahedron takes the trilinear field through its 2 x 2 x 2 points, as in CalculiX.
static void weigh_trilinear(const fs_quadrature_point *at, double weights[])
{
    const fs_element_type *reduced = fs_type(FS_HEX20_REDUCED);
    for (int corner = 0; corner < reduced->corner_count; corner++)
        for (int q = 0; q < reduced->gauss.count; q++)
            for (int a = 0; a < reduced->node_count; a++)
                weights[a] += at->point[corner] * reduced->extrapolation[corner][q] *
                              reduced->gauss.points[q].basis.values[a];
}

static void weigh_type(const fs_element_type *type, type_weights *weights)
{
    for (int q = 0; q < type->gauss.count; q++) {
        const fs_quadrature_point *at = &type->gauss.points[q];
        if (type->id == FS_HEX20)
            weigh_trilinear(at, weights->plain[q]);
        else
            memcpy(weights->plain[q], at->basis.values, sizeof at->basis.values);
        memcpy(weights->linear[q], at->point, sizeof at->point);
    }
}

static fs_status find_interpolation(fs_pool *pool, const fs_mesh *mesh,
                                    const fs_temperature_field *field, interpolation *found,
                                    fs_error *error)
{
    *found = (interpolation){
        .is_linear = field->linear_count > 0 ? FS_NEW(pool, bool, mesh->element_count) : NULL};
    type_weights *weights = FS_NEW(pool, type_weights, mesh->block_count);
    FS_CHECK_MEMORY(pool, error);
    for (int b = 0; b < mesh->block_count; b++) {
        found->types[mesh->blocks[b].type->id] = &weights[b];
        weigh_type(mesh->blocks[b].type, &weights[b]);
    }
    for (size_t i = 0; i < field->linear_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, field->linear[i]);
        if (element >= 0)
            found->is_linear[element] = true;
    }
    return FS_OK;
}

// Differences from the first node keep a uniform temperature exact.
static void interpolate(const interpolation *used, const fs_mesh *mesh, fs_index element,
                        const double temperatures[], double values[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const bool is_linear = used->is_linear && used->is_linear[element];
    for (int q = 0; q < type->gauss.count; q++) {
        const double *weights =
            is_linear ? used->types[type->id]->linear[q] : used->types[type->id]->plain[q];
        values[q] = temperatures[nodes[0]];
        for (int a = 1; a < type->node_count; a++)
            values[q] += weights[a] * (temperatures[nodes[a]] - temperatures[nodes[0]]);
    }
}

static fs_status add_nodal_field(fs_step *step, const fs_applied_load *load,
                                 const double temperatures[], fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const double *references = load->thermal.references;
    interpolation used;
    FS_TRY(find_interpolation(&scratch, model->mesh, load->thermal.listed, &used, error));
#pragma omp parallel for if (load->selection.element_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < load->selection.element_count; i++) {
        const fs_index element = fs_loaded_element(load, i);
        const double reference = references ? references[model->element_materials[element]] : 0;
        if (isnan(reference))
            continue;
        double values[FS_MAX_RULE_POINTS], stress_free[FS_MAX_RULE_POINTS];
        interpolate(&used, model->mesh, element, temperatures, values);
        fill_points(stress_free, reference);
        if (load->thermal.nodal_references)
            interpolate(&used, model->mesh, element, load->thermal.nodal_references, stress_free);
        add_to_element(step, element, load->amplitude, values, reference,
                       references ? stress_free : NULL);
    }
    return FS_OK;
}

static fs_status add_formula(fs_step *step, const fs_applied_load *load, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_formula *formula = &load->thermal.formula;
    const fs_cells cells = {step->model->mesh, load->selection.element_count,
                            .elements = load->selection.elements};
    double uniform[FS_MAX_RULE_POINTS], stress_free[FS_MAX_RULE_POINTS], *values = uniform;
    fill_points(uniform, formula->value);
    fill_points(stress_free, load->thermal.reference);
    const size_t stride = formula->text ? (size_t)fs_most_gauss_points(step->model->mesh) : 0;
    if (formula->text) {
        values = FS_NEW(&scratch, double, stride *(size_t)cells.count);
        FS_CHECK_MEMORY(&scratch, error);
        FS_TRY(fs_evaluate_at_gauss_points(cells, formula, values, error));
    }
#pragma omp parallel for if (cells.count > SMALLEST_THREADED)
    for (fs_index i = 0; i < cells.count; i++)
        add_to_element(step, fs_loaded_element(load, i), load->amplitude,
                       values + stride * (size_t)i, load->thermal.reference,
                       load->thermal.is_absolute ? stress_free : NULL);
    return FS_OK;
}

bool fs_needs_temperatures(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (fs_depends_on_temperature(model->materials[i].law))
            return true;
    return false;
}

static double temperature_at_rest(const fs_model *model, size_t point)
{
    const size_t element = point / (size_t)fs_most_gauss_points(model->mesh);
    return model->materials[model->element_materials[element]].reference_temperature;
}

static fs_status begin_at_rest(fs_pool *pool, const fs_model *model, fs_load_case *loads,
                               fs_error *error)
{
    if (loads->temperature_rises)
        return FS_OK;
    const size_t count = fs_gauss_value_count(model->mesh);
    loads->temperature_rises = FS_NEW(pool, double, count);
    loads->temperatures = fs_needs_temperatures(model) ? FS_NEW(pool, double, count) : NULL;
    FS_CHECK_MEMORY(pool, error);
    for (size_t point = 0; loads->temperatures && point < count; point++)
        loads->temperatures[point] = temperature_at_rest(model, point);
    return FS_OK;
}

// A term that does not heat a point has it free of stress at rest, and another term knows better.
fs_status fs_add_factored_temperatures(fs_pool *pool, double factor, const fs_step *step,
                                       fs_load_case *sum, fs_error *error)
{
    const fs_load_case *term = &step->load_case;
    if (!term->temperature_rises)
        return FS_OK;
    FS_TRY(begin_at_rest(pool, step->model, sum, error));
    const size_t count = fs_gauss_value_count(step->model->mesh);
#pragma omp parallel for if (count > SMALLEST_THREADED)
    for (size_t point = 0; point < count; point++) {
        const double before = sum->temperature_rises[point], rise = term->temperature_rises[point];
        sum->temperature_rises[point] += factor * rise;
        if (!sum->temperatures)
            continue;
        const double at_rest = temperature_at_rest(step->model, point),
                     of_sum = sum->temperatures[point] - before,
                     of_term = term->temperatures[point] - rise;
        sum->temperatures[point] =
            (fabs(of_term - at_rest) > fabs(of_sum - at_rest) ? of_term : of_sum) +
            sum->temperature_rises[point];
    }
    return FS_OK;
}

fs_status fs_add_temperature_rises(fs_step *step, const fs_applied_load *load, fs_error *error)
{
    FS_TRY(begin_at_rest(&step->pool, step->model, &step->load_case, error));
    return load->thermal.nodal_rises ? add_nodal_field(step, load, load->thermal.nodal_rises, error)
                                     : add_formula(step, load, error);
}

fs_status fs_add_solved_rises(fs_step *step, const double temperatures[], fs_error *error)
{
    for (int i = 0; i < step->load_case.load_count; i++) {
        const fs_applied_load *load = &step->load_case.loads[i];
        if (load->kind == FS_THERMAL_LOAD && load->thermal.takes_solved_field)
            FS_TRY(add_nodal_field(step, load, temperatures, error));
    }
    return FS_OK;
}

fs_status fs_replace_solved_rises(fs_step *step, const double temperatures[], fs_error *error)
{
    fs_load_case *loads = &step->load_case;
    FS_RELEASE(&step->pool, loads->temperature_rises);
    FS_RELEASE(&step->pool, loads->temperatures);
    for (int i = 0; i < loads->load_count; i++)
        if (loads->loads[i].kind == FS_THERMAL_LOAD)
            FS_TRY(fs_add_temperature_rises(step, &loads->loads[i], error));
    return fs_add_solved_rises(step, temperatures, error);
}
