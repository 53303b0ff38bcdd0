#include "io/report/request_summary.h"

#include "base/printable.h"
#include "io/report/rows.h"
#include "solver/results/heat/results.h"

static void print_probe_place(FILE *out, const char *title, const fs_probe *probe)
{
    fs_print_row(out, title, "\"%s\" at %s", fs_printable(probe->name).text,
                 fs_position_label(probe->position).text);
    if (probe->found.distance > 0)
        fprintf(out, ", moved by %.2g onto the mesh", probe->found.distance);
    fputc('\n', out);
}

// Rounding noise would only distract, so it shows as 0.
static double above_noise(double value, double scale)
{
    return fabs(value) <= 1e-6 * scale ? 0 : value;
}

static void print_section_place(FILE *out, const char *title, const fs_model *model,
                                const fs_section *section)
{
    const fs_vector3 centroid = section->centroid;
    const double size = sqrt(section->area);
    const fs_vector3 shown = {above_noise(centroid.x, size), above_noise(centroid.y, size),
                              above_noise(centroid.z, size)};
    fs_print_row(out, title, "\"%s\": area %g%s, centroid %s\n", fs_printable(section->name).text,
                 section->area, fs_unit_label(fs_units_of(model).length, "^2").text,
                 fs_position_label(shown).text);
}

static void print_path_place(FILE *out, const char *title, const fs_path *path)
{
    fs_print_row(out, title, "\"%s\" from %s to %s\n", fs_printable(path->name).text,
                 fs_position_label(path->from).text, fs_position_label(path->to).text);
}

void fs_print_request_places(FILE *out, const fs_model *model)
{
    for (int i = 0; i < model->probe_count; i++)
        print_probe_place(out, "probe", &model->probes[i]);
    for (int i = 0; i < model->requests.section_count; i++)
        print_section_place(out, "section", model, &model->requests.sections[i]);
    for (int i = 0; i < model->requests.path_count; i++)
        print_path_place(out, "path", &model->requests.paths[i]);
}

static void print_probe(FILE *out, const fs_model *model, const fs_probe_result *probe)
{
    const fs_units units = fs_units_of(model);
    const fs_label stress_unit = fs_unit_label(units.stress, "");
    fs_print_row(out, "", "displacement (%.5g, %.5g, %.5g)%s, von Mises %.5g%s\n",
                 probe->displacement.x, probe->displacement.y, probe->displacement.z,
                 fs_unit_label(units.length, "").text, probe->von_mises, stress_unit.text);
    const double *stress = probe->cylindrical_stress.values;
    if (model->requests.cylinder.is_given)
        fs_print_row(out, "", "stress: radial %.5g, tangential %.5g, axial %.5g%s\n", stress[0],
                     stress[1], stress[2], stress_unit.text);
}

void fs_print_probes(FILE *out, const fs_model *model, const fs_results *results)
{
    for (int i = 0; i < model->probe_count; i++) {
        const fs_probe_result *probe = &results->probes[i];
        print_probe_place(out, "Probe", &model->probes[i]);
        if (!results->has_only_heat)
            print_probe(out, model, probe);
        if (results->heat)
            fs_print_row(out, "", "temperature %.*g, heat flux %.5g%s\n",
                         fs_temperature_digits(results->heat), probe->temperature,
                         fs_length(probe->heat_flux),
                         fs_unit_label(fs_units_of(model).heat_flux, "").text);
    }
}

static void print_section(FILE *out, const fs_units *units, double size,
                          const fs_section_result *section)
{
    const double force = fs_length(section->force) + fs_length(section->moment) / size;
    const fs_label force_unit = fs_unit_label(units->force, "");
    fs_print_row(out, "", "force: normal %g, shear %g%s\n",
                 above_noise(section->normal_force, force),
                 above_noise(section->shear_force, force), force_unit.text);
    fs_print_row(out, "", "moment: torque %g, bending %g%s%s\n",
                 above_noise(section->torque, force * size),
                 above_noise(section->bending_moment, force * size), force_unit.text,
                 fs_unit_label(units->length, "").text);
}

static void print_path(FILE *out, const fs_units *units, const fs_path_result *path)
{
    const fs_path_end *ends = path->ends;
    enum { COLUMNS = 5 };
    const fs_stress *const columns[COLUMNS] = {&path->membrane, &ends[0].membrane_plus_bending,
                                               &ends[1].membrane_plus_bending, &ends[0].peak,
                                               &ends[1].peak};
    fs_print_row(out, "", "%13s%26s%26s\n", "membrane", "with bending: from, to", "peak: from, to");
    for (int is_tresca = 0; is_tresca < 2; is_tresca++) {
        fs_print_row(out, is_tresca ? "  Tresca" : "  von Mises", "%s", "");
        for (int i = 0; i < COLUMNS; i++) {
            const fs_stress_invariants invariants = fs_stress_invariants_of(columns[i]);
            fprintf(out, "%13.5g", is_tresca ? fs_tresca(invariants) : invariants.von_mises);
        }
        fprintf(out, "%s\n", fs_unit_label(units->stress, "").text);
    }
}

void fs_print_requests(FILE *out, const fs_model *model, const fs_results *results)
{
    const fs_units units = fs_units_of(model);
    const fs_peak safety = results->min_safety_factor;
    if (fs_has_yield_strength(model))
        fs_print_row(out, "Least safety factor", "%.4g, %s\n", safety.value,
                     fs_node_label(model->mesh, safety.node).text);
    fs_print_probes(out, model, results);
    for (int i = 0; i < model->requests.section_count; i++) {
        const fs_section *section = &model->requests.sections[i];
        print_section_place(out, "Section", model, section);
        print_section(out, &units, sqrt(section->area), &results->sections[i]);
    }
    for (int i = 0; i < model->requests.path_count; i++) {
        print_path_place(out, "Path", &model->requests.paths[i]);
        print_path(out, &units, &results->paths[i]);
    }
}
