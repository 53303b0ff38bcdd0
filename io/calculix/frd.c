#include "io/calculix/frd.h"

#include "base/printable.h"
#include "io/calculix/contact.h"
#include "mesh/measure.h"
#include "mesh/write/text.h"

#include <string.h>
#include <time.h>

enum {
    KEY_WIDTH = 3,
    TYPE_WIDTH = 5,
    REAL_WIDTH = 12,
    REAL_DIGITS = 6,
    NODES_IN_LINE = 10,
    TEXT_WIDTH = 66,
    VALUE_COLUMN = 18
};

typedef struct {
    const fs_deck_requests *deck;
    const fs_model *model;
    const fs_index *listed; // the nodes or elements of the rows
    int component_count;
    const double *values;
    const fs_index *splits; // for each node, 1 + its place among the split ones, or 0
} frd_rows;

static char *put_key(char *text, int key)
{
    return fs_put_integer_column(text, key, KEY_WIDTH);
}

static char *put_node(const void *context, fs_index row, char *text)
{
    const frd_rows *rows = context;
    const fs_index node = rows->listed[row];
    const fs_index split = node - fs_model_node_count(rows->model);
    const int64_t id =
        split < 0 ? rows->model->mesh->node_ids[node] : rows->deck->split_nodes[split].copy;
    text = fs_put_integer_column(put_key(text, -1), id, FS_CCX_ID_WIDTH);
    for (int i = 0; i < rows->component_count; i++)
        text = fs_put_real_column(text, rows->values[(size_t)node * rows->component_count + i],
                                  REAL_WIDTH, REAL_DIGITS);
    return text + 1;
}

// An element as the file has it: its code, and which of our nodes stands at each place.
typedef struct {
    int code, node_count;
    uint8_t nodes[FS_MAX_NODES_PER_ELEMENT];
} frd_element;

// By our count of nodes. The file has no pyramids, so those are hexahedra whose top is a point.
static const frd_element ELEMENTS[FS_MAX_NODES_PER_ELEMENT + 1] = {
    [4] = {3, 4, {0, 1, 2, 3}},
    [10] = {6, 10, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
    [8] = {1, 8, {0, 1, 2, 3, 4, 5, 6, 7}},
    [20] = {4, 20, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15}},
    [6] = {2, 6, {0, 1, 2, 3, 4, 5}},
    [15] = {5, 15, {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 9, 10, 11}},
    [5] = {1, 8, {0, 1, 2, 3, 4, 4, 4, 4}},
    [13] = {4, 20, {0, 1, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 4, 4, 4, 4}},
};

// That of the node, or of its copy if the element lies on the copy's side of a bolt's cut.
static int64_t id_in_element(const frd_rows *rows, fs_index element, fs_index node)
{
    const fs_mesh *mesh = rows->model->mesh;
    if (!rows->splits[node])
        return mesh->node_ids[node];
    const fs_split_node *split = &rows->deck->split_nodes[rows->splits[node] - 1];
    const fs_bolt *bolt = &rows->model->bolts[split->bolt];
    const bool is_ahead =
        fs_dot(fs_subtract(fs_element_centre(mesh, element), bolt->point), bolt->axis) > 0;
    return is_ahead == split->copy_is_ahead ? split->copy : split->node;
}

static char *put_element(const void *context, fs_index row, char *text)
{
    const frd_rows *rows = context;
    const fs_mesh *mesh = rows->model->mesh;
    const fs_index element = rows->listed[row], *nodes = fs_element_nodes(mesh, element);
    const frd_element *written = &ELEMENTS[fs_element_type_of(mesh, element)->node_count];
    text = fs_put_integer_column(put_key(text, -1), mesh->element_ids[element], FS_CCX_ID_WIDTH);
    text = fs_put_integer_column(text, written->code, TYPE_WIDTH);
    text = fs_put_integer_column(text, 0, TYPE_WIDTH);
    text = fs_put_integer_column(text, rows->model->element_materials[element] + 1, TYPE_WIDTH);
    for (int a = 0; a < written->node_count; a++) {
        if (a % NODES_IN_LINE == 0) {
            *text = '\n';
            text = put_key(text + 1, -2);
        }
        text = fs_put_integer_column(text, id_in_element(rows, element, nodes[written->nodes[a]]),
                                     FS_CCX_ID_WIDTH);
    }
    return text + 1;
}

static fs_status write_node_rows(fs_frd *frd, const frd_rows *rows, fs_index count, fs_error *error)
{
    FS_TRY(fs_write_rows(&frd->output, count, 1 + rows->component_count, put_node, rows, error));
    return fs_write_text(&frd->output, error, " -3\n");
}

fs_status fs_ccx_order_by_id(fs_pool *pool, const fs_id_map *map, fs_index count, fs_index **order,
                             fs_error *error)
{
    const int bits = 64 - __builtin_clzll((uint64_t)map->largest | 1);
    return fs_order_by_keys(pool, (const uint64_t *)map->ids, count, bits, order, error);
}

// The text is cut to its columns, but not within a character.
static fs_status write_user_line(fs_output *output, const char *text, fs_error *error)
{
    fs_text line = fs_printable(text);
    size_t length = FS_MIN(strlen(line.text), (size_t)TEXT_WIDTH);
    while ((line.text[length] & 0xC0) == 0x80)
        length--;
    line.text[length] = '\0';
    return fs_write_text(output, error, "    1U%-*s\n", TEXT_WIDTH, line.text);
}

static fs_status write_user_value(fs_output *output, const char *key, const char *value,
                                  fs_error *error)
{
    return fs_write_text(output, error, "    1U%-*s%-*s\n", VALUE_COLUMN, key,
                         TEXT_WIDTH - VALUE_COLUMN, value);
}

// PrePoMax reads its units and the model's hash from the heading, and shows the date.
static fs_status write_heading(fs_output *output, const fs_deck_requests *deck,
                               const fs_model *model, fs_error *error)
{
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    const struct tm now = *localtime(&(time_t){time(NULL)});
    char date[TEXT_WIDTH], clock[TEXT_WIDTH];
    snprintf(date, sizeof date, "%02d.%s.%d", now.tm_mday, MONTHS[now.tm_mon], 1900 + now.tm_year);
    strftime(clock, sizeof clock, "%H:%M:%S", &now);
    const char *const values[][2] = {{"USER", ""},       {"DATE", date},
                                     {"TIME", clock},    {"HOST", ""},
                                     {"PGM", "fesolve"}, {"VERSION", "Version " FESOLVE_VERSION},
                                     {"DIR", ""},        {"DBN", ""}};
    FS_TRY(fs_write_text(output, error, "    1C\n"));
    for (size_t i = 0; i < deck->heading_count; i++)
        FS_TRY(write_user_line(output, deck->heading[i], error));
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        FS_TRY(write_user_value(output, values[i][0], values[i][1], error));
    for (int i = 0; i < model->material_count; i++)
        FS_TRY(fs_write_text(output, error, "    1UMAT%5d%-58s\n", i + 1,
                             fs_printable(model->materials[i].name).text));
    return FS_OK;
}

static fs_status write_nodes(fs_frd *frd, const fs_deck_requests *deck, const fs_model *model,
                             fs_index splits[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index first_copy = fs_model_node_count(model),
                   copies = (fs_index)deck->split_node_count;
    fs_index *order;
    frd->node_count = mesh->node_count + copies;
    frd->nodes = FS_NEW(&frd->pool, fs_index, frd->node_count);
    fs_vector3 *positions = FS_NEW(&scratch, fs_vector3, first_copy + copies);
    FS_CHECK_MEMORY(&frd->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_ccx_order_by_id(&scratch, &mesh->node_map, mesh->node_count, &order, error));
    memcpy(frd->nodes, order, (size_t)mesh->node_count * sizeof *order);
    memcpy(positions, mesh->positions, (size_t)mesh->node_count * sizeof *positions);
    for (fs_index i = 0; i < copies; i++) {
        const fs_index node = fs_id_map_find(&mesh->node_map, deck->split_nodes[i].node);
        frd->nodes[mesh->node_count + i] = first_copy + i;
        positions[first_copy + i] = positions[node];
        splits[node] = i + 1;
    }
    FS_TRY(fs_write_text(&frd->output, error, "    2C%30d%38d\n", frd->node_count, 1));
    return write_node_rows(frd, &(frd_rows){deck, model, frd->nodes, 3, &positions->x},
                           frd->node_count, error);
}

fs_status fs_frd_begin(fs_frd *frd, const fs_deck_requests *deck, const fs_model *model,
                       fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    fs_output *output = &frd->output;
    fs_index *elements, *splits = FS_NEW(&scratch, fs_index, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_ccx_order_by_id(&scratch, &mesh->element_map, mesh->element_count, &elements, error));
    FS_TRY(write_heading(output, deck, model, error));
    FS_TRY(write_nodes(frd, deck, model, splits, error));
    FS_TRY(fs_write_text(output, error, "    3C%30d%38d\n", mesh->element_count, 1));
    FS_TRY(fs_write_rows(output, mesh->element_count, 2 + mesh->nodes_per_element, put_element,
                         &(frd_rows){deck, model, elements, .splits = splits}, error));
    return fs_write_text(output, error, " -3\n");
}

// A frame's value is its time, its frequency or its buckling factor, which is 0 before the modes.
static fs_status write_frame_lines(fs_frd *frd, const fs_ccx_frame *frame, fs_index node_count,
                                   fs_error *error)
{
    const bool is_modal = frame->analysis == FS_MODAL, buckles = frame->analysis == FS_BUCKLING;
    const double value = frame->mode ? frame->mode->value : buckles ? 0 : frame->time;
    char number[FS_NUMBER_WIDTH] = {0};
    FS_TRY(fs_write_text(&frd->output, error, "    1PSTEP%26d%12d%12d%10s\n", ++frd->block_count,
                         frame->increment, frame->stage->step, ""));
    if (is_modal && frame->mode) {
        fs_put_real_column(number, pow(2 * M_PI * value, 2), REAL_WIDTH + 1, REAL_DIGITS + 1);
        FS_TRY(fs_write_text(&frd->output, error,
                             "    1PGM%28s%34s\n    1PGK%28s%34s\n    1PHID%27d%34s\n"
                             "    1PSUBC%26d%34s\n    1PMODE%26d%34s\n",
                             "1.000000E+00", "", number, "", -1, "", 0, "", frame->mode->number,
                             ""));
    }
    if (value >= 1 && value < 1e8)
        snprintf(number, sizeof number, "%#*.10g", REAL_WIDTH, value);
    else
        *fs_put_real_column(number, value, REAL_WIDTH, REAL_DIGITS) = '\0';
    return fs_write_text(&frd->output, error, "  100CL%5d%s%12d%22d%5d%-10s%2d\n",
                         (100 + frd->frame_count) % 100000, number, node_count,
                         is_modal  ? 2
                         : buckles ? 4
                                   : 0,
                         frd->frame_count % 100000, is_modal ? "MODAL" : "", 1);
}

typedef struct {
    const char *suffix;
    int kind, row, column; // its place in the vector or tensor
} component;

static fs_status write_components(fs_output *output, const fs_ccx_naming *names, fs_error *error)
{
    static const component SCALAR[] = {{"", 1, 0, 0}},
                           VECTOR[] = {{"1", 2, 1, 0}, {"2", 2, 2, 0}, {"3", 2, 3, 0}},
                           TENSOR[] = {{"XX", 4, 1, 1}, {"YY", 4, 2, 2}, {"ZZ", 4, 3, 3},
                                       {"XY", 4, 1, 2}, {"YZ", 4, 2, 3}, {"ZX", 4, 3, 1}};
    const int count = names->component_count;
    FS_TRY(fs_write_text(output, error, " -4  %-8s%5d    1\n", names->block, count + (count == 3)));
    for (int i = 0; i < count; i++) {
        const component line = (count == 1 ? SCALAR : count == 3 ? VECTOR : TENSOR)[i];
        FS_TRY(fs_write_text(output, error, " -5  %s%-*s    1%5d%5d%5d\n", names->component_prefix,
                             8 - (int)strlen(names->component_prefix), line.suffix, line.kind,
                             line.row, line.column));
    }
    return count == 3 ? fs_write_text(output, error, " -5  ALL         1    2    0    0    1ALL\n")
                      : FS_OK;
}

static fs_status write_block(fs_frd *frd, const fs_ccx_frame *frame, fs_ccx_variable variable,
                             const fs_output_request *request, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = frame->model->mesh;
    fs_index count = request->set ? 0 : frd->node_count;
    fs_index *nodes = request->set ? FS_NEW(&scratch, fs_index, request->id_count + 1) : frd->nodes;
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; request->set && i < request->id_count; i++) {
        nodes[count] = fs_id_map_find(&mesh->node_map, request->ids[i]);
        count += nodes[count] >= 0;
    }
    const fs_ccx_naming *names = &FS_CCX_NAMES[variable];
    double *values;
    FS_TRY(fs_ccx_nodal_values(&scratch, frame, variable, request->is_global, &values, error));
    FS_TRY(write_frame_lines(frd, frame, count, error));
    FS_TRY(write_components(&frd->output, names, error));
    return write_node_rows(
        frd, &(frd_rows){frame->deck, frame->model, nodes, names->component_count, values}, count,
        error);
}

static fs_status write_contact_block(fs_frd *frd, const fs_ccx_frame *frame, const char *components,
                                     int component_count, const double values[], fs_error *error)
{
    FS_TRY(write_frame_lines(frd, frame, frd->node_count, error));
    FS_TRY(fs_write_text(&frd->output, error, "%s", components));
    return write_node_rows(
        frd, &(frd_rows){frame->deck, frame->model, frd->nodes, component_count, values},
        frd->node_count, error);
}

// Motion and stress share a block, which poses as a tensor.
static fs_status write_contact_blocks(fs_frd *frd, const fs_ccx_frame *frame, fs_error *error)
{
    static const char CONTACT[] = " -4  CONTACT     6    1\n"
                                  " -5  COPEN       1    4    1    1\n"
                                  " -5  CSLIP1      1    4    2    2\n"
                                  " -5  CSLIP2      1    4    3    3\n"
                                  " -5  CPRESS      1    4    1    2\n"
                                  " -5  CSHEAR1     1    4    2    3\n"
                                  " -5  CSHEAR2     1    4    3    1\n";
    static const char ENERGY[] = " -4  CELS        1    1\n"
                                 " -5  CELS        1    1    0    0\n";
    FS_SCRATCH(scratch);
    bool wants[FS_CCX_NO_CONTACT_VARIABLE + 1] = {0};
    for (int i = 0; i < frame->stage->request_count; i++) {
        const fs_output_request *request = &frame->stage->requests[i];
        for (int k = 0; k < request->variable_count && request->card == FS_CONTACT_FILE; k++)
            wants[fs_ccx_find_contact_variable(request, request->variables[k])] = true;
    }
    const bool wants_values = wants[FS_CCX_CONTACT_MOTION] || wants[FS_CCX_CONTACT_STRESS];
    if (!wants_values && !wants[FS_CCX_CONTACT_ENERGY])
        return FS_OK;
    fs_ccx_contact_values found;
    FS_TRY(fs_ccx_find_contact_values(&scratch, frame, &found, error));
    if (wants_values)
        FS_TRY(write_contact_block(frd, frame, CONTACT, FS_CCX_CONTACT_COMPONENTS,
                                   (const double *)found.values, error));
    return wants[FS_CCX_CONTACT_ENERGY]
               ? write_contact_block(frd, frame, ENERGY, 1, found.energies, error)
               : FS_OK;
}

fs_status fs_frd_add_frame(fs_frd *frd, const fs_ccx_frame *frame, fs_error *error)
{
    const fs_step_requests *step = frame->stage;
    const fs_output_request *latest[FS_CCX_VARIABLE_COUNT + 1] = {0};
    for (int i = 0; i < step->request_count; i++) {
        const fs_output_request *request = &step->requests[i];
        for (int k = 0; k < request->variable_count; k++)
            if (request->card == FS_NODE_FILE || request->card == FS_ELEMENT_FILE)
                latest[fs_ccx_find_variable(request->card, request->variables[k])] = request;
    }
    frd->frame_count++;
    for (fs_ccx_variable variable = 0; variable < FS_CCX_VARIABLE_COUNT; variable++)
        if (latest[variable] && fs_ccx_frame_has(frame, variable))
            FS_TRY(write_block(frd, frame, variable, latest[variable], error));
    return fs_ccx_frame_has_contact(frame) ? write_contact_blocks(frd, frame, error) : FS_OK;
}

fs_status fs_frd_end(fs_frd *frd, fs_error *error)
{
    return fs_write_text(&frd->output, error, " 9999\n");
}
