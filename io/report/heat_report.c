#include "io/report/heat_report.h"

#include "base/printable.h"
#include "io/report/accuracy_notes.h"
#include "io/report/request_summary.h"
#include "io/report/rows.h"

void fs_add_heat_fields(const fs_model *model, const fs_results *results, fs_field fields[],
                        int *count)
{
    if (!results->heat)
        return;
    fields[(*count)++] =
        (fs_field){"temperature", FS_ON_NODES, 1, results->heat->temperatures, .has_offset = true};
    fields[(*count)++] = (fs_field){"heat_flux", FS_ON_POINTS,
                                    3,           (const double *)results->heat->fluxes,
                                    FS_AXES,     fs_units_of(model).heat_flux};
}

static void print_balance(FILE *out, const char *unit, const fs_heat_results *heat)
{
    static const char *const titles[] = {[FS_THERMAL_TEMPERATURE] = "  temperature",
                                         [FS_THERMAL_FLUX] = "  flux",
                                         [FS_THERMAL_FILM] = "  film",
                                         [FS_THERMAL_SOURCE] = "  source",
                                         [FS_THERMAL_NODAL_FLOW] = "  at nodes"};
    double sum = 0, largest = 0;
    for (int i = 0; i < heat->flow_count; i++) {
        sum += heat->flows[i].value;
        largest = fmax(largest, fabs(heat->flows[i].value));
    }
    fs_label title;
    snprintf(title.text, sizeof title.text, "Heat flow%s%s", unit ? " in " : "", unit ? unit : "");
    fs_print_row(out, title.text, "%13s\n", "into the part");
    for (const fs_heat_flow *flow = heat->flows; flow < heat->flows + heat->flow_count; flow++)
        fs_print_row(out, titles[flow->kind], "%13.6g   \"%s\"\n",
                     fabs(flow->value) <= 1e-7 * largest ? 0 : flow->value,
                     fs_printable(flow->name).text);
    fs_print_row(out, "  out of balance", "%13.1g\n", sum);
}

void fs_print_heat(FILE *out, const fs_model *model, const fs_results *results)
{
    const fs_heat_results *heat = results->heat;
    if (!heat)
        return;
    const fs_units units = fs_units_of(model);
    const int digits = fs_temperature_digits(heat);
    print_balance(out, units.power, heat);
    fputc('\n', out);
    fs_print_row(out, "Highest temperature", "%.*g, %s\n", digits, heat->max_temperature.value,
                 fs_node_label(model->mesh, heat->max_temperature.node).text);
    fs_print_row(out, "Lowest temperature", "%.*g, %s\n", digits, heat->min_temperature.value,
                 fs_node_label(model->mesh, heat->min_temperature.node).text);
    fs_print_row(out, "Peak heat flux", "%g%s, %s\n", heat->max_flux.value,
                 fs_unit_label(units.heat_flux, "").text,
                 fs_node_label(model->mesh, heat->max_flux.node).text);
    if (!results->has_only_heat)
        fputc('\n', out);
}

void fs_print_heat_case(FILE *out, const fs_model *model, const fs_results *results)
{
    fs_print_heat(out, model, results);
    fs_print_probes(out, model, results);
    fputc('\n', out);
    fs_print_wrapped(out, "Accuracy",
                     fs_solver_error_note(model, results->equilibrium->solver_error).text);
}

void fs_report_heat(cJSON *result, const fs_model *model, const fs_results *results)
{
    const fs_heat_results *heat = results->heat;
    if (!heat)
        return;
    if (!results->has_only_heat) {
        fs_json_number(result, "heat_iterations", heat->solve.iterations);
        fs_json_number(result, "heat_solver_error", heat->solve.solver_error);
    }
    fs_json_peak(result, "max_temperature", "max_temperature_at", model->mesh,
                 heat->max_temperature);
    fs_json_peak(result, "min_temperature", "min_temperature_at", model->mesh,
                 heat->min_temperature);
    fs_json_peak(result, "max_heat_flux", "max_heat_flux_at", model->mesh, heat->max_flux);
    cJSON *flows = fs_json_add(result, "heat_flows", cJSON_CreateObject());
    for (int i = 0; i < heat->flow_count; i++)
        fs_json_number(flows, heat->flows[i].name, heat->flows[i].value);
}
