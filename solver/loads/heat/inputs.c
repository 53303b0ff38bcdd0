// Heat becomes consistent nodal flows: q_a is the integral of N_a times the flux or the source.
#include "mesh/element/map.h"
#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/joints/tied_faces.h"
#include "solver/loads/heat/building.h"
#include "solver/loads/heat/targets.h"
#include "solver/loads/point_values.h"

// A source is integrated over this many elements at a time, side by side, and added up in order.
enum { ELEMENTS_AT_ONCE = 16384, SMALLEST_THREADED = 1024 };

typedef struct {
    fs_thermal_model *model;
    const fs_thermal_entry *thermal;
    int flow;
    fs_warnings *warnings;
    FS_GROWING(fs_film_face) films;
} input_job;

static void add_inflow(const input_job *job, fs_index node, double value)
{
    job->model->inflows[node] += value;
    job->model->flows[job->flow].value += value;
}

static fs_status apply_nodal_flow(const input_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    double *values = NULL;
    FS_TRY(fs_select_thermal_nodes(&scratch, job->model, job->thermal, &selection, &values,
                                   job->warnings, error));
    for (fs_index i = 0; i < selection.node_count; i++)
        add_inflow(job, selection.nodes[i], values[i]);
    return FS_OK;
}

// A film needs surroundings, so it leaves out the faces inside the part.
static fs_status select_faces(fs_pool *pool, const input_job *job, fs_thermal_targets *targets,
                              fs_error *error)
{
    const fs_entry *entry = &job->thermal->entry;
    const bool is_film = job->thermal->kind == FS_THERMAL_FILM;
    FS_TRY(
        fs_select_thermal_targets(pool, job->model, job->thermal, targets, job->warnings, error));
    fs_selection *selection = &targets->selection;
    const fs_index selected = selection->face_count;
    if (is_film && !targets->values)
        fs_keep_exposed_faces(&job->model->part, &entry->region, selection);
    if (selection->face_count == 0)
        return FS_REJECT(error, entry->where,
                         "the %s of thermal entry \"%s\" has no face to act on: it selects only "
                         "%s\nSelect a surface of the part.",
                         is_film ? "film" : "flux", entry->name,
                         selected > 0 ? "faces inside the part" : "points or lines");
    if (selection->face_count < selected)
        fs_warn(job->warnings, entry->where,
                "%d of the %d faces of thermal entry \"%s\" lie inside the part and take no film",
                selected - selection->face_count, selected, entry->name);
    return FS_OK;
}

static void add_flux(const input_job *job, const fs_face_points *points, const double fluxes[])
{
    for (fs_index i = 0; i < points->selection->face_count; i++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(job->model->part.mesh, points->selection->faces[i], nodes);
        const fs_quadrature rule =
            fs_face_quadrature(job->model->part.mesh, points->selection->faces[i]);
        for (int q = 0; q < rule.count; q++) {
            const size_t k = points->stride * i + q;
            const double flow = fluxes[k] * fs_length(points->areas[k]);
            for (int a = 0; a < count; a++)
                add_inflow(job, nodes[a], rule.points[q].basis.values[a] * flow);
        }
    }
}

// Beyond this Biot number of an element, the drop across the film is lost in rounding, and with it
// the heat that the film passes.
static const double GREATEST_BIOT_NUMBER = 1e9;

static fs_status check_film(const input_job *job, fs_face face, double coefficient,
                            const fs_face_points *points, size_t point, fs_error *error)
{
    const double size = sqrt((double)points->stride * fs_length(points->areas[point]));
    if (coefficient >= 0 &&
        coefficient * size <=
            GREATEST_BIOT_NUMBER *
                job->model->part.materials[job->model->part.element_materials[face.element]]
                    .conductivity)
        return FS_OK;
    return FS_REJECT(
        error, job->thermal->entry.where,
        "thermal entry \"%s\" has a film coefficient of %g at %s\n%s", job->thermal->entry.name,
        coefficient, fs_position_label(points->positions[point]).text,
        coefficient < 0 ? "It cannot be negative: heat flows from hot to cold."
                        : "That holds the face at the ambient. Give a `temperature` instead.");
}

static void add_to_film(const fs_element_type *type, const double shapes[], double conductance,
                        double ambient, fs_film_face *film)
{
    const int count = type->node_count;
    for (int a = 0; a < count; a++) {
        film->inflows[a] += conductance * shapes[a] * (ambient - film->ambient);
        for (int b = 0; b < count; b++)
            film->conductances[a][b] += conductance * (shapes[a] * shapes[b]);
    }
}

typedef struct {
    const fs_selection *selection;
    fs_film_face *films;
    double *least; // of the coefficient, on each face
} rough_films;

static void add_film_sample(void *context, const fs_sample *sample)
{
    const rough_films *rough = context;
    fs_film_face *film = &rough->films[sample->cell];
    if (sample->is_first)
        *film = (fs_film_face){film->face, film->flow, film->ambient};
    fs_basis basis;
    sample->type->evaluate(sample->type, sample->coordinates, &basis);
    const double area = sample->size * fs_exposed_share(rough->selection, film->face);
    add_to_film(sample->type, basis.values, area * sample->values[0], sample->values[1], film);
    rough->least[sample->cell] = fmin(rough->least[sample->cell], sample->values[0]);
}

static fs_status add_film(fs_pool *pool, input_job *job, const fs_face_points *points,
                          const fs_thermal_targets *targets, fs_error *error)
{
    const fs_mesh *mesh = job->model->part.mesh;
    const fs_cells faces = {mesh, points->selection->face_count, points->selection->faces};
    const fs_formula formulas[2] = {job->thermal->value, job->thermal->ambient};
    double *coefficients = NULL, *ambients = NULL;
    FS_TRY(fs_thermal_values(pool, &formulas[0], targets->values, points->stride, points->count,
                             points->positions, &coefficients, error));
    FS_TRY(fs_thermal_values(pool, &formulas[1], targets->ambients, points->stride, points->count,
                             points->positions, &ambients, error));
    for (fs_index i = 0; i < faces.count; i++) {
        const size_t first = points->stride * (size_t)i;
        fs_film_face film = {faces.faces[i], job->flow, ambients[first]};
        const fs_element_type *type = fs_cell_type(&faces, i);
        for (int q = 0; q < type->precise.count; q++) {
            const size_t k = first + q;
            FS_TRY(check_film(job, film.face, coefficients[k], points, k, error));
            add_to_film(type, type->precise.points[q].basis.values,
                        coefficients[k] * fs_length(points->areas[k]), ambients[k], &film);
        }
        FS_APPEND(&job->model->step.pool, error, job->films, film);
    }
    rough_films rough = {points->selection, job->films.items + job->films.count - faces.count,
                         FS_NEW(pool, double, faces.count)};
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_sample_rough_cells(faces, 2, formulas, add_film_sample, &rough, error));
    for (fs_index i = 0; i < faces.count; i++)
        FS_TRY(check_film(job, faces.faces[i], rough.least[i], points, points->stride * (size_t)i,
                          error));
    return FS_OK;
}

static fs_status apply_to_faces(input_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->model->part.mesh;
    fs_thermal_targets targets;
    fs_face_points points;
    FS_TRY(select_faces(&scratch, job, &targets, error));
    FS_TRY(fs_find_face_points(&scratch, mesh, &targets.selection, &points, error));
    if (job->thermal->kind == FS_THERMAL_FILM)
        return add_film(&scratch, job, &points, &targets, error);
    double *fluxes = FS_NEW(&scratch, double, points.count);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t k = 0; targets.values && k < points.count; k++)
        fluxes[k] = targets.values[k / points.stride];
    if (!targets.values)
        FS_TRY(fs_evaluate_on_faces(mesh, &job->thermal->value, &points, fluxes, error));
    add_flux(job, &points, fluxes);
    return FS_OK;
}

typedef double element_flows[FS_MAX_NODES_PER_ELEMENT];

static void add_source_sample(void *context, const fs_sample *sample)
{
    double *flows = ((element_flows *)context)[sample->cell];
    fs_basis basis;
    sample->type->evaluate(sample->type, sample->coordinates, &basis);
    for (int a = 0; a < sample->type->node_count; a++)
        flows[a] =
            (sample->is_first ? 0 : flows[a]) + sample->size * sample->values[0] * basis.values[a];
}

static void integrate_source(const fs_mesh *mesh, fs_index element, const double values[],
                             double flows[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    double volume = 0;
    for (int q = 0; q < type->precise.count; q++) {
        const fs_quadrature_point *at = &type->precise.points[q];
        if (q == 0 || mesh->curved[element])
            volume = fs_element_map_from(mesh, element, &at->basis).volume;
        for (int a = 0; a < type->node_count; a++)
            flows[a] += at->weight * volume * values[q] * at->basis.values[a];
    }
}

static fs_status integrate_formula(const fs_mesh *mesh, const fs_formula *source,
                                   const fs_index elements[], fs_index count, element_flows flows[],
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    size_t *first = FS_NEW(&scratch, size_t, count + 1); // of each element's points
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < count; i++)
        first[i + 1] = first[i] + (size_t)fs_element_type_of(mesh, elements[i])->precise.count;
    fs_vector3 *positions = FS_NEW(&scratch, fs_vector3, first[count]);
    double *values = FS_NEW(&scratch, double, first[count]);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for if (count > SMALLEST_THREADED)
    for (fs_index i = 0; i < count; i++) {
        const fs_quadrature rule = fs_element_type_of(mesh, elements[i])->precise;
        for (int q = 0; q < rule.count; q++)
            positions[first[i] + q] =
                fs_element_position(mesh, elements[i], rule.points[q].basis.values);
    }
    FS_TRY(fs_evaluate_formula(source, first[count], positions, values, error));
#pragma omp parallel for if (count > SMALLEST_THREADED)
    for (fs_index i = 0; i < count; i++)
        integrate_source(mesh, elements[i], values + first[i], flows[i]);
    const fs_cells cells = {mesh, count, .elements = elements};
    return fs_sample_rough_cells(cells, 1, source, add_source_sample, flows, error);
}

static fs_status add_source(const input_job *job, const fs_index elements[], const double listed[],
                            fs_index count, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->model->part.mesh;
    const fs_formula *source = &job->thermal->value;
    element_flows *flows = FS_NEW(&scratch, element_flows, count);
    FS_CHECK_MEMORY(&scratch, error);
    if (source->text) {
        FS_TRY(integrate_formula(mesh, source, elements, count, flows, error));
    } else {
#pragma omp parallel for if (count > SMALLEST_THREADED)
        for (fs_index i = 0; i < count; i++)
            fs_element_node_shares(mesh, elements[i], flows[i]);
    }
    double total = 0;
    for (fs_index i = 0; i < count; i++) {
        const double factor = listed ? listed[i] : source->text ? 1 : source->value;
        for (int a = 0; a < fs_element_type_of(mesh, elements[i])->node_count; a++) {
            job->model->inflows[fs_element_nodes(mesh, elements[i])[a]] += factor * flows[i][a];
            total += factor * flows[i][a];
        }
    }
    job->model->flows[job->flow].value += total;
    return FS_OK;
}

static fs_status apply_source(const input_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_thermal_targets targets;
    FS_TRY(fs_select_thermal_targets(&scratch, job->model, job->thermal, &targets, job->warnings,
                                     error));
    const fs_index count = targets.selection.element_count;
    for (fs_index first = 0; first < count; first += ELEMENTS_AT_ONCE)
        FS_TRY(add_source(job, targets.selection.elements + first,
                          targets.values ? targets.values + first : NULL,
                          FS_MIN(ELEMENTS_AT_ONCE, count - first), error));
    return FS_OK;
}

fs_status fs_apply_heat_inputs(fs_thermal_model *model, fs_warnings *warnings, fs_error *error)
{
    input_job job = {model, .warnings = warnings};
    for (int i = 0; i < model->description->thermal_count; i++) {
        job.thermal = &model->description->thermal[i];
        job.flow = model->flow_of_entries[i];
        if (job.thermal->kind == FS_THERMAL_SOURCE)
            FS_TRY(apply_source(&job, error));
        else if (job.thermal->kind == FS_THERMAL_NODAL_FLOW)
            FS_TRY(apply_nodal_flow(&job, error));
        else if (job.thermal->kind != FS_THERMAL_TEMPERATURE)
            FS_TRY(apply_to_faces(&job, error));
    }
    model->film_count = (fs_index)job.films.count;
    model->films = job.films.items;
    return FS_OK;
}
