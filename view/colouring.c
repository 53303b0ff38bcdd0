#include "view/colouring.h"

#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

const fs_colour FS_COLOUR_MAP[FS_COLOUR_STOPS] = {
    {62, 65, 171, 255},  {38, 98, 177, 255},  {2, 127, 173, 255},
    {0, 153, 163, 255},  {27, 177, 148, 255}, {81, 198, 124, 255},
    {139, 214, 88, 255}, {201, 224, 36, 255}, {255, 230, 51, 255}};

fs_colour fs_map_colour(double share)
{
    const double place = fmin(fmax(share, 0), 1) * (FS_COLOUR_STOPS - 1);
    const int stop = FS_MIN((int)place, FS_COLOUR_STOPS - 2);
    return fs_mixed_colour(FS_COLOUR_MAP[stop], FS_COLOUR_MAP[stop + 1], place - stop);
}

const fs_field *fs_find_field(const fs_grid *grid, const char *name)
{
    for (int i = 0; grid && i < grid->field_count; i++)
        if (strcmp(grid->fields[i].name, name) == 0)
            return &grid->fields[i];
    return NULL;
}

fs_colouring fs_first_colouring_of(const fs_field *field)
{
    const bool is_vector =
        field && field->component_count == 3 && strcmp(field->name, "principal_stress") != 0;
    return (fs_colouring){field, is_vector ? FS_MAGNITUDE : 0};
}

fs_colouring fs_default_colouring(const fs_scene *scene)
{
    const fs_field *field =
        fs_find_field(scene->grid, scene->is_mode ? "displacement" : "von_mises");
    if (!field && scene->grid && scene->grid->field_count > 0)
        field = scene->grid->fields;
    return fs_first_colouring_of(field);
}

// Empty for a scalar and for a magnitude.
static fs_text component_name(fs_colouring colouring)
{
    fs_text name = {""};
    const fs_field *field = colouring.field;
    if (field->component_count == 1 || colouring.component == FS_MAGNITUDE)
        return name;
    if (field->component_names)
        snprintf(name.text, sizeof name.text, "%s", field->component_names[colouring.component]);
    else
        snprintf(name.text, sizeof name.text, "%d", colouring.component + 1);
    return name;
}

static fs_text joined(fs_colouring colouring, const char *separator)
{
    const fs_text component = component_name(colouring);
    fs_text text;
    snprintf(text.text, sizeof text.text, "%.200s%s%.200s", colouring.field->name,
             *component.text ? separator : "", component.text);
    return text;
}

fs_text fs_colouring_name(fs_colouring colouring)
{
    fs_text name = joined(colouring, ".");
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return name;
}

fs_text fs_colouring_title(fs_colouring colouring)
{
    if (strcmp(colouring.field->name, "von_mises") == 0)
        return (fs_text){"von Mises stress"};
    if (strcmp(colouring.field->name, "von_mises_case") == 0)
        return (fs_text){"Result that governs the von Mises stress"};
    if (strcmp(colouring.field->name, "plastic_strain_case") == 0)
        return (fs_text){"Result that governs the plastic strain"};
    if (strcmp(colouring.field->name, "displacement_case") == 0)
        return (fs_text){"Result that governs the displacement"};
    if (strcmp(colouring.field->name, "contact_pressure_case") == 0)
        return (fs_text){"Result that governs the contact pressure"};
    if (strcmp(colouring.field->name, "contact_status") == 0)
        return (fs_text){"Contact status: 1 open, 2 slipping, 3 sticking"};
    fs_text title = joined(colouring, ", ");
    for (char *letter = title.text; (letter = strchr(letter, '_'));)
        *letter = ' ';
    title.text[0] = (char)toupper((unsigned char)title.text[0]);
    return title;
}

fs_status fs_find_colouring(const fs_scene *scene, const char *name, fs_colouring *colouring,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    enum { MOST_LISTED = 128 };
    const char *names[MOST_LISTED];
    int count = 0;
    for (int i = 0; scene->grid && i < scene->grid->field_count; i++)
        for (*colouring = fs_first_colouring_of(&scene->grid->fields[i]);
             colouring->component < colouring->field->component_count; colouring->component++) {
            if (strcasecmp(name, fs_colouring_name(*colouring).text) == 0)
                return FS_OK;
            if (count < MOST_LISTED)
                names[count++] = fs_format(&scratch, "%s", fs_colouring_name(*colouring).text);
        }
    FS_CHECK_MEMORY(&scratch, error);
    fs_error_set(error, (fs_location){scene->title}, "there is no field \"%s\"", name);
    if (count > 0)
        fs_error_suggest(error, name, "Fields", names, count);
    else
        fs_error_append(error, "\nOnly results have fields: solve the case, and view its .vtu or "
                               ".json file.");
    return FS_BAD_INPUT;
}

fs_index fs_field_row(const fs_scene *scene, const fs_field *field, fs_index element, int node)
{
    if (field->location == FS_ON_CELLS)
        return element;
    const fs_grid *grid = scene->grid;
    const fs_index point = grid->cell_points[(size_t)element * grid->points_per_cell + node];
    return field->location == FS_ON_NODES ? fs_grid_node(grid, point) : point;
}

double fs_colouring_value(fs_colouring colouring, fs_index row)
{
    const double *v = colouring.field->values + (size_t)row * colouring.field->component_count;
    return colouring.component == FS_MAGNITUDE ? fs_length((fs_vector3){v[0], v[1], v[2]})
                                               : v[colouring.component];
}

bool fs_is_safety_factor(fs_colouring colouring)
{
    return colouring.field && strcmp(colouring.field->name, "safety_factor") == 0;
}

const fs_field *fs_contact_status_for(const fs_scene *scene, fs_colouring colouring)
{
    const fs_field *status = fs_find_field(scene->grid, "contact_status");
    return status && colouring.field && colouring.field->location == status->location &&
                   strncmp(colouring.field->name, "contact_", strlen("contact_")) == 0
               ? status
               : NULL;
}

bool fs_is_numbering(fs_colouring colouring)
{
    const char *ending = colouring.field ? strrchr(colouring.field->name, '_') : NULL;
    return ending && (strcmp(ending, "_case") == 0 || strcmp(ending, "_status") == 0);
}

void fs_value_shares(fs_colouring colouring, int count, const double shapes[], double shares[])
{
    const bool takes_nearest = fs_is_numbering(colouring);
    int nearest = 0;
    for (int a = 0; a < count; a++)
        nearest = shapes[a] > shapes[nearest] ? a : nearest;
    for (int a = 0; a < count; a++)
        shares[a] = takes_nearest ? a == nearest : shapes[a];
}

void fs_find_extremes(const fs_scene *scene, fs_colouring colouring, fs_field_extreme extremes[2])
{
    const fs_grid *grid = scene->grid;
    const fs_field_location location = colouring.field->location;
    const fs_index count = location == FS_ON_CELLS   ? grid->cell_count
                           : location == FS_ON_NODES ? grid->node_count
                                                     : grid->point_count;
    const fs_field *status = fs_contact_status_for(scene, colouring);
    double values[2] = {NAN, NAN};
    fs_index rows[2] = {0, 0};
    for (fs_index row = 0; row < count; row++) {
        const double value =
            status && status->values[row] == 0 ? NAN : fs_colouring_value(colouring, row);
        if (isfinite(value) && !(value >= values[0]))
            values[0] = value, rows[0] = row;
        if (isfinite(value) && !(value <= values[1]))
            values[1] = value, rows[1] = row;
    }
    for (int i = 0; i < 2; i++)
        extremes[i] = location == FS_ON_CELLS
                          ? (fs_field_extreme){values[i], -1, rows[i]}
                          : (fs_field_extreme){values[i], fs_grid_node(grid, rows[i]), -1};
}
