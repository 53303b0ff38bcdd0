#include "io/calculix/dat.h"

#include "base/printable.h"
#include "io/calculix/contact.h"
#include "io/calculix/frd.h"
#include "io/calculix/section.h"
#include "mesh/write/text.h"
#include "solver/results/recovery/steps.h"

#include <string.h>

enum { POINT_WIDTH = 4, REAL_WIDTH = 14, REAL_DIGITS = 7, TABLE_WIDTH = 16 };

fs_ccx_number fs_ccx_fraction(double value, int digits)
{
    fs_ccx_number result = {0}, tenfold = {0};
    fs_put_real_column(tenfold.text, 10 * value, digits + 6, digits);
    result.text[0] = tenfold.text[0];
    memcpy(result.text + 1, "0.", 2);
    result.text[3] = tenfold.text[1];
    memcpy(result.text + 4, tenfold.text + 3, (size_t)digits + 3);
    return result;
}

static fs_ccx_number as_fraction(double value)
{
    return fs_ccx_fraction(value, REAL_DIGITS);
}

// One variable of one request.
typedef struct {
    const fs_ccx_frame *frame;
    const fs_output_request *request;
    fs_ccx_variable variable;
    double *nodal_values; // NULL in a table of elements
} listing;

// Returns the count of lines. A node that nothing uses has zeros, and what is no solid element no
// line.
static int values_of(const listing *table, int64_t id, fs_stress values[FS_MAX_RULE_POINTS])
{
    const fs_ccx_frame *frame = table->frame;
    if (!table->nodal_values) {
        const fs_index element = fs_id_map_find(&frame->model->mesh->element_map, id);
        return element < 0 ? 0
                           : fs_ccx_element_values(frame, table->variable,
                                                   table->request->is_global, element, values);
    }
    const fs_index node = fs_ccx_find_node(frame, id);
    const size_t size = (size_t)FS_CCX_NAMES[table->variable].component_count;
    values[0] = (fs_stress){0};
    if (node >= 0)
        memcpy(values[0].values, table->nodal_values + size * node, size * sizeof(double));
    return 1;
}

static char *put_components(char *text, const fs_stress *value, int count)
{
    static const int XZ_BEFORE_YZ[FS_STRESS_COMPONENTS] = {0, 1, 2, 3, 5, 4};
    for (int i = 0; i < count; i++)
        text = fs_put_real_column(text, value->values[XZ_BEFORE_YZ[i]], REAL_WIDTH, REAL_DIGITS);
    return text;
}

// Marks a line that is not in global axes.
static char *put_axes(char *text, const listing *table, int64_t id)
{
    const fs_ccx_frame *frame = table->frame;
    const int size = FS_CCX_NAMES[table->variable].component_count;
    if (table->nodal_values)
        return size == 3 && fs_ccx_node_axes(frame, id)
                   ? text + snprintf(text, FS_NUMBER_WIDTH, " L")
                   : text;
    const fs_index element = fs_id_map_find(&frame->model->mesh->element_map, id);
    const char *name = frame->deck->section_axes[frame->model->element_materials[element]].name;
    return size > 1 && name ? text + snprintf(text, FS_NUMBER_WIDTH, " %-20.20s", name) : text;
}

static char *put_member(const void *context, fs_index row, char *text)
{
    const listing *table = context;
    const fs_ccx_naming *names = &FS_CCX_NAMES[table->variable];
    const int64_t id = table->request->ids[row];
    fs_stress values[FS_MAX_RULE_POINTS];
    for (int line = 0, count = values_of(table, id, values); line < count; line++) {
        text = fs_put_integer_column(text, id, FS_CCX_ID_WIDTH);
        if (names->place == FS_AT_GAUSS_POINTS)
            text = fs_put_integer_column(text, line + 1, POINT_WIDTH);
        text = put_components(text, &values[line], names->component_count);
        if (!table->request->is_global)
            text = put_axes(text, table, id);
        *text++ = '\n';
    }
    return text;
}

static fs_status write_title(fs_output *output, const listing *table, const char *title,
                             fs_error *error)
{
    return fs_write_text(output, error, "\n %s%s and time %s\n\n", title,
                         fs_printable(table->request->set).text,
                         as_fraction(table->frame->time).text);
}

static fs_status find_nodal_values(fs_pool *pool, listing *table, bool is_global, fs_error *error)
{
    if (table->request->card != FS_NODE_PRINT)
        return FS_OK;
    return fs_ccx_nodal_values(pool, table->frame, table->variable, is_global, &table->nodal_values,
                               error);
}

static fs_status write_members(fs_output *output, listing table, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_ccx_naming *names = &FS_CCX_NAMES[table.variable];
    FS_TRY(find_nodal_values(&scratch, &table, table.request->is_global, error));
    FS_TRY(write_title(output, &table, names->title, error));
    const int most_lines = table.nodal_values ? 1 : fs_most_gauss_points(table.frame->model->mesh);
    return fs_write_rows(output, (fs_index)table.request->id_count,
                         most_lines * (2 + names->component_count), put_member, &table, error);
}

// A total is in global axes.
static fs_status write_total(fs_output *output, listing table, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_ccx_naming *names = &FS_CCX_NAMES[table.variable];
    const fs_index count = (fs_index)table.request->id_count, chunk_count = fs_chunk_count(count);
    fs_stress *chunks = FS_NEW(&scratch, fs_stress, chunk_count), total = {0};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(find_nodal_values(&scratch, &table, true, error));
#pragma omp parallel for if (chunk_count > 1)
    for (fs_index chunk = 0; chunk < chunk_count; chunk++) {
        for (fs_index i = chunk * FS_SUM_CHUNK; i < FS_MIN(count, (chunk + 1) * FS_SUM_CHUNK);
             i++) {
            fs_stress values[FS_MAX_RULE_POINTS];
            if (values_of(&table, table.request->ids[i], values) > 0)
                fs_stress_accumulate(&chunks[chunk], 1, &values[0]);
        }
    }
    for (fs_index chunk = 0; chunk < chunk_count; chunk++)
        fs_stress_accumulate(&total, 1, &chunks[chunk]);
    char line[3 * FS_NUMBER_WIDTH] = {0};
    put_components(line, &total, names->component_count);
    FS_TRY(write_title(output, &table, names->total_title, error));
    return fs_write_text(output, error, "      %s\n", line);
}

static fs_status write_request(fs_output *output, const fs_ccx_frame *frame,
                               const fs_output_request *request, fs_error *error)
{
    for (int i = 0; i < request->variable_count; i++) {
        const listing table = {frame, request,
                               fs_ccx_find_variable(request->card, request->variables[i])};
        if (!fs_ccx_frame_has(frame, table.variable))
            continue;
        const fs_totals totals =
            FS_CCX_NAMES[table.variable].total_title ? request->totals : FS_NO_TOTALS;
        if (totals != FS_ONLY_TOTALS)
            FS_TRY(write_members(output, table, error));
        if (totals != FS_NO_TOTALS)
            FS_TRY(write_total(output, table, error));
    }
    return FS_OK;
}

typedef struct {
    const fs_mesh *mesh;
    fs_ccx_contact_values found;
    fs_ccx_contact_variable variable;
    fs_index count, *nodes; // the closed ones, by ascending id
} contact_listing;

static char *put_closed_node(const void *context, fs_index row, char *text)
{
    const contact_listing *table = context;
    const fs_index node = table->nodes[row];
    const bool is_energy = table->variable == FS_CCX_CONTACT_ENERGY;
    const double *values =
        is_energy ? &table->found.energies[node]
                  : table->found.values[node] + (table->variable == FS_CCX_CONTACT_STRESS ? 3 : 0);
    text = fs_put_integer_column(text, table->mesh->node_ids[node], FS_CCX_ID_WIDTH);
    for (int i = 0; i < (is_energy ? 1 : 3); i++)
        text = fs_put_real_column(text, values[i], REAL_WIDTH, REAL_DIGITS);
    return text + 1;
}

static fs_status write_contact_table(fs_output *output, const contact_listing *table,
                                     fs_totals totals, const char *time, fs_error *error)
{
    static const char *const TITLES[] = {
        "relative contact displacement (slave node,normal,tang1,tang2) for ",
        "contact stress (slave node,press,tang1,tang2) for ",
        "contact print energy (slave node,energy) for"};
    if (table->variable == FS_CCX_CONTACT_COUNT)
        return fs_write_text(output, error,
                             "\n total number of contact elements for time %s\n\n%17d\n", time,
                             table->count);
    totals = table->variable == FS_CCX_CONTACT_ENERGY ? totals : FS_NO_TOTALS;
    if (totals != FS_ONLY_TOTALS) {
        FS_TRY(fs_write_text(output, error, "\n %sall contact elements and time%s\n\n",
                             TITLES[table->variable], time));
        FS_TRY(fs_write_rows(output, table->count, 4, put_closed_node, table, error));
    }
    if (totals == FS_NO_TOTALS)
        return FS_OK;
    char total[FS_NUMBER_WIDTH] = {0};
    *fs_put_real_column(total, table->found.total_energy, REAL_WIDTH, REAL_DIGITS) = '\0';
    return fs_write_text(output, error, "\n total contact spring energy for time %s\n\n      %s\n",
                         time, total);
}

static fs_status write_contact_request(fs_output *output, const fs_ccx_frame *frame,
                                       const fs_output_request *request, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = frame->model->mesh;
    const fs_ccx_number time = as_fraction(frame->time);
    contact_listing table = {mesh};
    FS_TRY(fs_ccx_find_contact_values(&scratch, frame, &table.found, error));
    FS_TRY(fs_ccx_order_by_id(&scratch, &mesh->node_map, mesh->node_count, &table.nodes, error));
    for (fs_index i = 0; i < mesh->node_count; i++)
        if (table.found.is_closed[table.nodes[i]])
            table.nodes[table.count++] = table.nodes[i];
    for (int i = 0; i < request->variable_count; i++) {
        table.variable = fs_ccx_find_contact_variable(request, request->variables[i]);
        if (table.variable < FS_CCX_PAIR_FORCE)
            FS_TRY(write_contact_table(output, &table, request->totals, time.text, error));
    }
    return FS_OK;
}

static fs_status write_pair_forces(fs_output *output, const fs_ccx_frame *frame,
                                   const fs_output_request *request, fs_error *error)
{
    for (int i = 0; i < request->variable_count; i++) {
        const fs_ccx_contact_variable variable =
            fs_ccx_find_contact_variable(request, request->variables[i]);
        if (variable < FS_CCX_PAIR_FORCE || variable == FS_CCX_NO_CONTACT_VARIABLE)
            continue;
        const fs_ccx_surface_sums sums = fs_ccx_sum_over_slave(frame, request, variable);
        FS_TRY(fs_write_text(output, error,
                             "\n\n statistics for slave set %s, master set %s and time %s\n",
                             fs_printable(request->set).text, fs_printable(request->master).text,
                             as_fraction(frame->time).text));
        FS_TRY(fs_dat_add_sums(output, &sums, true, error));
    }
    return FS_OK;
}

fs_status fs_dat_add_frame(fs_output *output, const fs_ccx_frame *frame, fs_error *error)
{
    const fs_step_requests *step = frame->stage;
    bool needs_heading = frame->mode != NULL;
    for (int i = 0; i < step->request_count; i++) {
        const fs_output_request *request = &step->requests[i];
        if (request->card == FS_CONTACT_PRINT && fs_ccx_frame_has_contact(frame))
            FS_TRY(write_contact_request(output, frame, request, error));
        if (request->card != FS_NODE_PRINT && request->card != FS_ELEMENT_PRINT)
            continue;
        if (needs_heading)
            FS_TRY(fs_write_text(output, error, "\n%20sE I G E N V A L U E    N U M B E R %5d\n\n",
                                 "", frame->mode->number));
        needs_heading = false;
        FS_TRY(write_request(output, frame, request, error));
    }
    for (int i = 0; i < step->request_count; i++)
        if (step->requests[i].card == FS_SECTION_PRINT)
            FS_TRY(fs_dat_add_section(output, frame, &step->requests[i],
                                      as_fraction(frame->time).text, error));
    for (int i = 0; i < step->request_count && fs_ccx_frame_has_contact(frame); i++)
        if (step->requests[i].master)
            FS_TRY(write_pair_forces(output, frame, &step->requests[i], error));
    return FS_OK;
}

static fs_status write_table_row(fs_output *output, const double values[], int count,
                                 fs_error *error)
{
    for (int i = 0; i < count; i++)
        FS_TRY(fs_write_text(output, error, "%*s", TABLE_WIDTH, as_fraction(values[i]).text));
    return fs_write_text(output, error, "\n");
}

static fs_status write_mode_row(fs_output *output, const fs_mode *mode, const double values[],
                                int count, fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "%7d", mode->number));
    return write_table_row(output, values, count, error);
}

static fs_status write_directions(fs_output *output, const char *title, fs_error *error)
{
    return fs_write_text(output, error,
                         "\n     %s\n\nMODE NO.   X-COMPONENT     Y-COMPONENT     Z-COMPONENT     "
                         "X-ROTATION      Y-ROTATION      Z-ROTATION\n\n",
                         title);
}

static fs_status write_masses(fs_output *output, const fs_modes *modes, fs_error *error)
{
    FS_TRY(write_directions(output, "P A R T I C I P A T I O N   F A C T O R S", error));
    for (int i = 0; i < modes->count; i++)
        FS_TRY(write_mode_row(output, &modes->items[i], modes->items[i].participation,
                              FS_MODE_DIRECTIONS, error));
    FS_TRY(write_directions(output, "E F F E C T I V E   M O D A L   M A S S", error));
    double masses[FS_MODE_DIRECTIONS], sums[FS_MODE_DIRECTIONS] = {0};
    for (int i = 0; i < modes->count; i++) {
        for (int k = 0; k < FS_MODE_DIRECTIONS; k++) {
            masses[k] = pow(modes->items[i].participation[k], 2);
            sums[k] += masses[k];
        }
        FS_TRY(write_mode_row(output, &modes->items[i], masses, FS_MODE_DIRECTIONS, error));
    }
    FS_TRY(fs_write_text(output, error, "TOTAL  "));
    FS_TRY(write_table_row(output, sums, FS_MODE_DIRECTIONS, error));
    FS_TRY(write_directions(output, "T O T A L   E F F E C T I V E   M A S S", error));
    FS_TRY(fs_write_text(output, error, "%7s", ""));
    FS_TRY(write_table_row(output, modes->total_mass, FS_MODE_DIRECTIONS, error));
    return fs_write_text(output, error, "\n");
}

fs_status fs_dat_add_mode_tables(fs_output *output, fs_analysis_kind analysis,
                                 const fs_modes *modes, fs_error *error)
{
    if (analysis == FS_BUCKLING) {
        FS_TRY(fs_write_text(output, error,
                             "\n     B U C K L I N G   F A C T O R   O U T P U T\n\n"
                             " MODE NO       BUCKLING\n                FACTOR\n\n"));
        for (int i = 0; i < modes->count; i++)
            FS_TRY(write_mode_row(output, &modes->items[i], &modes->items[i].value, 1, error));
        return FS_OK;
    }
    FS_TRY(fs_write_text(
        output, error,
        "\n     E I G E N V A L U E   O U T P U T\n\n"
        " MODE NO    EIGENVALUE                       FREQUENCY   \n"
        "                                     REAL PART            IMAGINARY PART\n"
        "                           (RAD/TIME)      (CYCLES/TIME     (RAD/TIME)\n\n"));
    for (int i = 0; i < modes->count; i++) {
        const double cycles = modes->items[i].value, radians = 2 * M_PI * cycles;
        FS_TRY(write_mode_row(output, &modes->items[i],
                              (double[]){radians * radians, radians, cycles, 0}, 4, error));
    }
    return write_masses(output, modes, error);
}
