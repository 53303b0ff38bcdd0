// Probes, sections and paths.
#include "solver/results/frame/frame.h"
#include "solver/results/frame/tabulation.h"
#include "solver/results/heat/results.h"

#define PROBE_PLACE "\t\"{name}\" at {_position}[, moved by {snap_distance:1.2g} onto the mesh]"
#define SECTION_PLACE "\t\"{name}\": area {area}, centroid {centroid}"
#define PATH_PLACE "\t\"{name}\" from {_from} to {_to}"

static const double NOISE = 1e-6;

static void put_tensor(fs_row *row, fs_column column, const fs_stress *tensor)
{
    fs_put_numbers(row, column, FS_STRESS_COMPONENTS, tensor->values);
}

// At a probe, or at a point of a path.
static void put_values(fs_row *row, const fs_model *model, const fs_results *results,
                       const fs_probe_result *at)
{
    if (!results->has_only_heat) {
        fs_put_vector(row, FS_COLUMN("displacement", "Displacement", FS_AS_LENGTH, .csv = "ux"),
                      at->displacement);
        fs_put_number(row, FS_COLUMN("von_mises", "von Mises", FS_AS_STRESS, .csv = "von_mises"),
                      at->von_mises);
        if (fs_asks_for_field(&model->requests, "tresca"))
            fs_put_number(row, FS_COLUMN("tresca", "Tresca", FS_AS_STRESS, .csv = "tresca"),
                          fs_tresca(fs_stress_invariants_of(&at->stress)));
        put_tensor(row,
                   FS_COLUMN("stress", "Stress xx, yy, zz, xy, yz, xz", FS_AS_STRESS, .csv = "sxx"),
                   &at->stress);
        put_tensor(row, FS_COLUMN("strain", .csv = "exx"), &at->strain);
        if (!isnan(at->plastic_strain))
            fs_put_number(row,
                          FS_COLUMN("plastic_strain", "Plastic strain", .csv = "plastic_strain"),
                          at->plastic_strain);
        if (!isnan(at->safety_factor))
            fs_put_number(row, FS_COLUMN("safety_factor", "Safety factor", .csv = "safety_factor"),
                          at->safety_factor);
    }
    if (!results->has_only_heat && model->requests.cylinder.is_given) {
        fs_put_vector(row, FS_COLUMN("cylindrical_displacement", NULL, FS_AS_LENGTH, .csv = "ur"),
                      at->cylindrical_displacement);
        put_tensor(row, FS_COLUMN("cylindrical_stress", NULL, FS_AS_STRESS, .csv = "srr"),
                   &at->cylindrical_stress);
    }
    if (results->heat) {
        fs_put_number(row,
                      FS_COLUMN("temperature", "Temperature", FS_AS_TEMPERATURE,
                                .csv = "temperature",
                                .digits = fs_temperature_digits(results->heat)),
                      at->temperature);
        fs_put_vector(row, FS_COLUMN("heat_flux", "Heat flux", FS_AS_HEAT_FLUX, .csv = "qx"),
                      at->heat_flux);
    }
}

static void put_probes(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column PLACES = {"_probes", .wording = "probe" PROBE_PLACE};
    static const fs_column VALUES = {
        "probes", "Probes", .csv = "probe",
        .wording =
            "Probe" PROBE_PLACE "[\ndisplacement {displacement:.5g}, von Mises {von_mises:.5g}]"
            "[, Tresca {tresca:.5g}][, plastic strain {plastic_strain:.4g}]"
            "[\nstress: radial {cylindrical_stress#0:1.5g}, "
            "tangential {cylindrical_stress#1:1.5g}, axial {cylindrical_stress#2:.5g}]"
            "[\ntemperature {temperature}, heat flux {_heat_flux:.5g}]"};
    fs_table *probes = fs_put_table(row, FS_CELL_NAMED_ROWS, results ? VALUES : PLACES);
    for (int i = 0; i < model->probe_count; i++) {
        const fs_probe *probe = &model->probes[i];
        fs_row *item = fs_add_row(probes, probe->name);
        fs_put_vector(item, FS_COLUMN("_position", NULL, FS_AS_POSITION, .csv = "x"),
                      probe->position);
        if (results)
            put_values(item, model, results, &results->probes[i]);
        if (results && results->heat)
            fs_put_number(item, FS_COLUMN("_heat_flux", NULL, FS_AS_HEAT_FLUX),
                          fs_length(results->probes[i].heat_flux));
        if (probe->found.distance > 0)
            fs_put_number(item, FS_COLUMN("snap_distance", NULL, FS_AS_LENGTH),
                          probe->found.distance);
    }
}

static void put_section_loads(fs_row *row, double size, const fs_section_result *loads)
{
    const double force = NOISE * (fs_length(loads->force) + fs_length(loads->moment) / size);
    const double moment = force * size;
    fs_put_vector(row, FS_COLUMN("force", NULL, FS_AS_FORCE, .csv = "fx"), loads->force);
    fs_put_vector(row, FS_COLUMN("moment", NULL, FS_AS_MOMENT, .csv = "mx"), loads->moment);
    fs_put_number(row, FS_COLUMN("normal_force", "Normal force", FS_AS_FORCE, .noise = force),
                  loads->normal_force);
    fs_put_number(row, FS_COLUMN("shear_force", "Shear force", FS_AS_FORCE, .noise = force),
                  loads->shear_force);
    fs_put_number(row, FS_COLUMN("bending_moment", "Bending moment", FS_AS_MOMENT, .noise = moment),
                  loads->bending_moment);
    fs_put_number(row, FS_COLUMN("torque", "Torque", FS_AS_MOMENT, .noise = moment), loads->torque);
}

static void put_sections(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column PLACES = {"_sections", .wording = "section" SECTION_PLACE};
    static const fs_column VALUES = {
        "sections", "Sections", .csv = "section",
        .wording = "Section" SECTION_PLACE "\nforce: normal {normal_force:1}, shear {shear_force}\n"
                   "moment: torque {torque:1}, bending {bending_moment}"};
    fs_table *sections = fs_put_table(row, FS_CELL_NAMED_ROWS, results ? VALUES : PLACES);
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section *section = &model->requests.sections[i];
        const double size = sqrt(section->area);
        fs_row *item = fs_add_row(sections, section->name);
        fs_put_number(item, FS_COLUMN("area", "Area", FS_AS_AREA), section->area);
        fs_put_vector(
            item, FS_COLUMN("centroid", NULL, FS_AS_POSITION, .csv = "x", .noise = NOISE * size),
            results ? results->sections[i].centroid : section->centroid);
        fs_put_vector(item, FS_COLUMN("normal"),
                      results ? results->sections[i].normal : section->normal);
        if (results)
            put_section_loads(item, size, &results->sections[i]);
    }
}

// The page shows the von Mises stress of a part that has a title.
static void put_stress_part(fs_row *row, const char *key, const char *title,
                            const fs_stress *stress)
{
    const fs_stress_invariants invariants = fs_stress_invariants_of(stress);
    put_tensor(row, FS_COLUMN(fs_derived_key(row, key, ".stress"), NULL, FS_AS_STRESS), stress);
    fs_put_number(row, FS_COLUMN(fs_derived_key(row, key, ".von_mises"), title, FS_AS_STRESS),
                  invariants.von_mises);
    fs_put_number(row, FS_COLUMN(fs_derived_key(row, key, ".tresca"), NULL, FS_AS_STRESS),
                  fs_tresca(invariants));
}

static void put_linearised(fs_row *row, const fs_path *path, const fs_path_result *result)
{
    put_stress_part(row, "membrane", "Membrane", &result->membrane);
    put_stress_part(row, "bending", "Bending", &result->bending);
    for (int side = 0; side < 2; side++) {
        const char *end = side == 0 ? "from" : "to";
        fs_put_vector(row, FS_COLUMN(fs_derived_key(row, end, ".position"), NULL, FS_AS_POSITION),
                      fs_path_position(path, side));
        put_stress_part(row, fs_derived_key(row, end, ".membrane_plus_bending"),
                        side == 0 ? "Both, at the start" : "Both, at the end",
                        &result->ends[side].membrane_plus_bending);
        put_stress_part(row, fs_derived_key(row, end, ".peak"), NULL, &result->ends[side].peak);
        put_stress_part(row, fs_derived_key(row, end, ".total"), NULL, &result->ends[side].total);
    }
}

static void put_path_points(fs_row *row, const fs_model *model, const fs_results *results,
                            int index)
{
    const fs_path *path = &model->requests.paths[index];
    fs_table *points = fs_put_table(row, FS_CELL_LIST, FS_COLUMN("points", .csv = "point"));
    for (int i = 0; i < path->point_count; i++) {
        fs_row *point = fs_add_row(points, NULL);
        fs_put_number(point, FS_COLUMN("distance", NULL, FS_AS_LENGTH, .csv = "distance"),
                      path->points[i].share * fs_path_length(path));
        fs_put_vector(point, FS_COLUMN("position", NULL, FS_AS_POSITION, .csv = "x"),
                      fs_path_position(path, path->points[i].share));
        put_values(point, model, results, &results->paths[index].points[i]);
    }
}

#define LINEARISED(name, key)                                                                      \
    "\n  " name "\t{membrane." key ":13.5g}{from.membrane_plus_bending." key ":13.5g}"             \
    "{to.membrane_plus_bending." key ":13.5g}{from.peak." key ":13.5g}{to.peak." key ":13.5g}"     \
    "[ {membrane." key ":u}]"

static void put_paths(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column PLACES = {"_paths", .wording = "path" PATH_PLACE};
    static const fs_column VALUES = {
        "paths", "Linearised von Mises stress", .csv = "path",
        .wording =
            "Path" PATH_PLACE
            "[\n     membrane    with bending: from, to            peak: from, to" LINEARISED(
                "von Mises", "von_mises") LINEARISED("Tresca", "tresca") "]"};
    fs_table *paths = fs_put_table(row, FS_CELL_NAMED_ROWS, results ? VALUES : PLACES);
    for (int i = 0; i < model->requests.path_count; i++) {
        const fs_path *path = &model->requests.paths[i];
        fs_row *item = fs_add_row(paths, path->name);
        fs_put_vector(item, FS_COLUMN("_from", NULL, FS_AS_POSITION), path->from);
        fs_put_vector(item, FS_COLUMN("_to", NULL, FS_AS_POSITION), path->to);
        fs_put_number(item, FS_COLUMN("length", "Length", FS_AS_LENGTH), fs_path_length(path));
        if (results && !results->has_only_heat)
            put_linearised(item, path, &results->paths[i]);
        if (results)
            put_path_points(item, model, results, i);
    }
}

void fs_tabulate_requests(fs_row *row, const fs_model *model, const fs_results *results)
{
    if (model->probe_count > 0)
        put_probes(row, model, results);
    if (model->requests.section_count > 0 && (!results || results->sections))
        put_sections(row, model, results);
    if (model->requests.path_count > 0)
        put_paths(row, model, results);
}
