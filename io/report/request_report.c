#include "io/report/request_report.h"

static void add_tensor(cJSON *parent, const char *key, const fs_stress *tensor)
{
    fs_json_add(parent, key, cJSON_CreateDoubleArray(tensor->values, FS_STRESS_COMPONENTS));
}

static void add_values(cJSON *place, const fs_model *model, const fs_results *results,
                       const fs_probe_result *values)
{
    if (results->heat) {
        fs_json_number(place, "temperature", values->temperature);
        fs_json_vector(place, "heat_flux", values->heat_flux);
    }
    if (results->has_only_heat)
        return;
    fs_json_vector(place, "displacement", values->displacement);
    add_tensor(place, "stress", &values->stress);
    fs_json_number(place, "von_mises", values->von_mises);
    add_tensor(place, "strain", &values->strain);
    if (!isnan(values->safety_factor))
        fs_json_number(place, "safety_factor", values->safety_factor);
    if (model->requests.cylinder.is_given) {
        fs_json_vector(place, "cylindrical_displacement", values->cylindrical_displacement);
        add_tensor(place, "cylindrical_stress", &values->cylindrical_stress);
    }
}

static void add_probe(cJSON *probes, const fs_model *model, const fs_results *results,
                      const fs_probe *probe, const fs_probe_result *values)
{
    cJSON *item = fs_json_add(probes, probe->name, cJSON_CreateObject());
    add_values(item, model, results, values);
    if (probe->found.distance > 0)
        fs_json_number(item, "snap_distance", probe->found.distance);
}

static void add_section(cJSON *sections, const fs_section *section, const fs_section_result *result)
{
    cJSON *item = fs_json_add(sections, section->name, cJSON_CreateObject());
    fs_json_number(item, "area", section->area);
    fs_json_vector(item, "centroid", section->centroid);
    fs_json_vector(item, "normal", section->normal);
    fs_json_vector(item, "force", result->force);
    fs_json_vector(item, "moment", result->moment);
    fs_json_number(item, "normal_force", result->normal_force);
    fs_json_number(item, "shear_force", result->shear_force);
    fs_json_number(item, "torque", result->torque);
    fs_json_number(item, "bending_moment", result->bending_moment);
}

static void add_stress_part(cJSON *parent, const char *key, const fs_stress *stress)
{
    cJSON *part = fs_json_add(parent, key, cJSON_CreateObject());
    const fs_stress_invariants invariants = fs_stress_invariants_of(stress);
    add_tensor(part, "stress", stress);
    fs_json_number(part, "von_mises", invariants.von_mises);
    fs_json_number(part, "tresca", fs_tresca(invariants));
}

static void add_linearised(cJSON *item, const fs_path *path, const fs_path_result *result)
{
    add_stress_part(item, "membrane", &result->membrane);
    add_stress_part(item, "bending", &result->bending);
    for (int side = 0; side < 2; side++) {
        cJSON *end = fs_json_add(item, side == 0 ? "from" : "to", cJSON_CreateObject());
        fs_json_vector(end, "position", fs_path_position(path, side));
        add_stress_part(end, "membrane_plus_bending", &result->ends[side].membrane_plus_bending);
        add_stress_part(end, "peak", &result->ends[side].peak);
        add_stress_part(end, "total", &result->ends[side].total);
    }
}

static void add_path(cJSON *paths, const fs_model *model, const fs_results *results,
                     const fs_path *path, const fs_path_result *result)
{
    cJSON *item = fs_json_add(paths, path->name, cJSON_CreateObject());
    fs_json_number(item, "length", fs_path_length(path));
    if (!results->has_only_heat)
        add_linearised(item, path, result);
    cJSON *points = fs_json_add(item, "points", cJSON_CreateArray());
    for (int i = 0; i < path->point_count; i++) {
        cJSON *point = fs_json_add(points, NULL, cJSON_CreateObject());
        fs_json_number(point, "distance", path->points[i].share * fs_path_length(path));
        fs_json_vector(point, "position", fs_path_position(path, path->points[i].share));
        add_values(point, model, results, &result->points[i]);
    }
}

// NULL for an empty list, which is left out.
static cJSON *open_list(cJSON *result, const char *key, int count)
{
    return count > 0 ? fs_json_add(result, key, cJSON_CreateObject()) : NULL;
}

void fs_report_requests(cJSON *result, const fs_model *model, const fs_results *results)
{
    const fs_requests *requests = &model->requests;
    if (fs_has_yield_strength(model) && !results->has_only_heat)
        fs_json_peak(result, "min_safety_factor", "min_safety_factor_at", model->mesh,
                     results->min_safety_factor);
    cJSON *probes = open_list(result, "probes", model->probe_count);
    for (int i = 0; i < model->probe_count; i++)
        add_probe(probes, model, results, &model->probes[i], &results->probes[i]);
    cJSON *sections =
        open_list(result, "sections", results->sections ? requests->section_count : 0);
    for (int i = 0; results->sections && i < requests->section_count; i++)
        add_section(sections, &requests->sections[i], &results->sections[i]);
    cJSON *paths = open_list(result, "paths", requests->path_count);
    for (int i = 0; i < requests->path_count; i++)
        add_path(paths, model, results, &requests->paths[i], &results->paths[i]);
}
