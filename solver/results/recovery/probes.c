// The values at probes and at the points of paths.
#include "solver/model/material_motion.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/cylindrical.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"

fs_stress fs_recovered_stress_at(const fs_model *model, const fs_results *results,
                                 const fs_mesh_point *at)
{
    fs_stress stress;
    fs_interpolate(model->mesh, at, fs_element_points(model->mesh, &results->points, at->element),
                   FS_STRESS_COMPONENTS, (const double *)results->stresses, stress.values);
    return stress;
}

typedef struct {
    const fs_model *model;
    const fs_results *results;
    bool *corners;   // of the elements that hold a probe
    double *strains; // at the points of those elements
    const fs_step *step;
} probing;

typedef void probe_visitor(const probing *p, const fs_mesh_point *at, fs_vector3 position,
                           fs_probe_result *values);

static void visit_probes(const probing *p, probe_visitor *visit)
{
    const fs_model *model = p->model;
    for (int i = 0; i < model->probe_count; i++)
        visit(p, &model->probes[i].found, model->probes[i].position, &p->results->probes[i]);
    for (int i = 0; i < model->requests.path_count; i++) {
        const fs_path *path = &model->requests.paths[i];
        for (int k = 0; k < path->point_count; k++)
            visit(p, &path->points[k].found, fs_path_position(path, path->points[k].share),
                  &p->results->paths[i].points[k]);
    }
}

static void mark_corners(const probing *p, const fs_mesh_point *at, fs_vector3 position,
                         fs_probe_result *values)
{
    (void)position, (void)values;
    const fs_mesh *mesh = p->model->mesh;
    for (int a = 0; a < fs_element_type_of(mesh, at->element)->corner_count; a++)
        p->corners[fs_element_nodes(mesh, at->element)[a]] = true;
}

// Of the element's points, the one that counts most there. It gives the material and its
// temperature.
static fs_index leading_point(const probing *p, const fs_mesh_point *at)
{
    const fs_mesh *mesh = p->model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    int leading = 0;
    for (int a = 1; a < type->node_count; a++)
        leading = basis.values[a] > basis.values[leading] ? a : leading;
    return fs_element_points(mesh, &p->results->points, at->element)[leading];
}

static void read_stress(const probing *p, const fs_mesh_point *at, fs_probe_result *values)
{
    const fs_model *model = p->model;
    const fs_results *results = p->results;
    const fs_index point = leading_point(p, at);
    double plastic_strain = 0;
    values->stress = fs_recovered_stress_at(model, results, at);
    if (results->plastic_strains) {
        fs_interpolate(model->mesh, at,
                       fs_element_points(model->mesh, &results->points, at->element), 1,
                       results->plastic_strains, &plastic_strain);
        plastic_strain = fmax(plastic_strain, 0);
        fs_limit_stress(&values->stress, fs_strength_at(model, results, point, plastic_strain));
    }
    values->plastic_strain = results->plastic_strains ? plastic_strain : NAN;
    values->von_mises = fs_stress_invariants_of(&values->stress).von_mises;
    values->safety_factor =
        fs_safety_factor(model, results, point, values->von_mises, plastic_strain);
}

static void read_mechanics(const probing *p, const fs_mesh_point *at, fs_vector3 position,
                           fs_probe_result *values)
{
    const fs_model *model = p->model;
    const fs_mesh *mesh = model->mesh;
    fs_interpolate(mesh, at, fs_element_nodes(mesh, at->element), 3,
                   (const double *)p->results->equilibrium->displacements,
                   (double *)&values->displacement);
    fs_interpolate(mesh, at, fs_element_points(mesh, &p->results->points, at->element),
                   FS_STRESS_COMPONENTS, p->strains, values->strain.values);
    read_stress(p, at, values);
    if (model->requests.cylinder.is_given) {
        const fs_cylindrical_frame frame =
            fs_cylindrical_frame_at(mesh, &model->requests.cylinder,
                                    fs_loaded_position(p->step, position, values->displacement));
        values->cylindrical_displacement = fs_cylindrical_vector(&frame, values->displacement);
        values->cylindrical_stress = fs_cylindrical_stress(&frame, &values->stress);
    }
}

static void read_heat(const probing *p, const fs_mesh_point *at, fs_vector3 position,
                      fs_probe_result *values)
{
    (void)position;
    const fs_mesh *mesh = p->model->mesh;
    const fs_heat_results *heat = p->results->heat;
    fs_interpolate(mesh, at, fs_element_nodes(mesh, at->element), 1, heat->solve.temperatures,
                   &values->temperature);
    fs_interpolate(mesh, at, fs_element_points(mesh, &p->results->points, at->element), 3,
                   (const double *)heat->fluxes, (double *)&values->heat_flux);
}

static fs_status make_room(fs_pool *pool, const fs_model *model, fs_results *results,
                           fs_error *error)
{
    const fs_requests *requests = &model->requests;
    results->probes = FS_NEW(pool, fs_probe_result, model->probe_count);
    results->paths = FS_NEW(pool, fs_path_result, requests->path_count);
    for (int i = 0; results->paths && i < requests->path_count; i++)
        results->paths[i].points = FS_NEW(pool, fs_probe_result, requests->paths[i].point_count);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_evaluate_probes(fs_pool *pool, const fs_step *step, fs_results *results,
                             fs_error *error)
{
    FS_TRY(make_room(pool, step->model, results, error));
    if (step->model->probe_count == 0 && step->model->requests.path_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    const probing p = {step->model, results,
                       FS_NEW(&scratch, bool, step->model->mesh->corner_count),
                       FS_NEW(&scratch, fs_strain, results->points.count), step};
    FS_CHECK_MEMORY(&scratch, error);
    visit_probes(&p, mark_corners);
    FS_TRY(fs_average_at_points(fs_strain_field(step, results->equilibrium->displacements),
                                &results->points, p.corners, p.strains, error));
    visit_probes(&p, read_mechanics);
    return FS_OK;
}

fs_status fs_add_heat_results(fs_pool *pool, const fs_model *model, const fs_heat_results *heat,
                              fs_results *results, fs_error *error)
{
    results->heat = heat;
    if (results->has_only_heat)
        FS_TRY(make_room(pool, model, results, error));
    visit_probes(&(probing){model, results}, read_heat);
    return FS_OK;
}
