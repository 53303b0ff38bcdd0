// *MATERIAL with its options, and *SOLID SECTION. Each section becomes a material of the model.
#include "base/numeric/symmetric.h"
#include "io/inp/reader.h"
#include "solver/material/orthotropy.h"
#include "solver/model/doubts.h"

enum { MOST_CONSTANTS = 9, FIELDS_IN_LINE = 8 };

typedef struct fs_inp_material {
    fs_material_entry entry;
    fs_orthotropy constants; // without axes
    bool is_orthotropic, has_elasticity;
} fs_inp_material;

fs_status fs_inp_read_material(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_entry *entry;
    reader->material = FS_NEW(reader->scratch, fs_inp_material, 1);
    FS_TRY(fs_inp_define(&reader->mesh, placed, &reader->materials, reader->material));
    FS_TRY(fs_inp_entry_of(reader, placed, "NAME", &entry));
    reader->material->entry.entry = *entry;
    return FS_OK;
}

// "7,85e-9" would be a density of 7 at a temperature of 85e-9.
static bool has_decimal_comma(const char *field, const fs_inp_rows *after)
{
    field += strspn(field, " \t+-");
    const char *end = field + strspn(field, "0123456789");
    return end > field && end + 1 == after->at && fs_is_digit(*after->at);
}

// The constants, and then the temperature at which they hold.
static fs_status read_sample(fs_inp_rows *rows, int count, double values[], bool *is_doubtful)
{
    for (int i = 0; i < count; i++) {
        if (i == FIELDS_IN_LINE) {
            FS_TRY(fs_inp_end_row(rows));
            fs_inp_next_row(rows);
        }
        const char *field = rows->at;
        values[i] = 0;
        FS_TRY(i == 1 && count == 2 ? fs_inp_take_optional(rows, "Poisson's ratio", &values[i])
                                    : fs_inp_take_real(rows, "a material constant", &values[i]));
        *is_doubtful = has_decimal_comma(field, rows);
    }
    values[count] = 0;
    FS_TRY(fs_inp_take_optional(rows, "a temperature", &values[count]));
    return fs_inp_end_row(rows);
}

// A deck without temperatures is at 0 degrees; otherwise the table must be level, if it `matters`.
static fs_status read_table(fs_inp_reader *reader, const fs_inp_card *card, int count, bool matters,
                            double values[MOST_CONSTANTS + 1])
{
    if (!reader->material)
        return FS_REJECT(reader->error, card->where,
                         "%s belongs to no material\nPut it right after a *MATERIAL.", card->text);
    fs_inp_rows rows;
    bool is_doubtful = false;
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    FS_TRY(read_sample(&rows, count, values, &is_doubtful));
    if (is_doubtful && values[count] != 0 && !fs_inp_next_row(&(fs_inp_rows[]){rows}[0]))
        return FS_REJECT(reader->error, rows.where,
                         "the last comma could be a decimal one, or stand before a temperature\n"
                         "Write the constants with decimal points.");
    while (fs_inp_next_row(&rows)) {
        double next[MOST_CONSTANTS + 1];
        FS_TRY(read_sample(&rows, count, next, &is_doubtful));
        for (int i = 0; i < count; i++)
            if (next[i] != values[i] && (matters || next[count] <= values[count]))
                return FS_REJECT(reader->error, rows.where,
                                 "%s depends on the temperature, which is not supported\n"
                                 "Give one line, for the working temperature.",
                                 card->text);
        const double share = values[count] < 0 && next[count] > values[count]
                                 ? fmin(values[count] / (values[count] - next[count]), 1)
                                 : 0;
        for (int i = 0; i <= count; i++)
            values[i] += share * (next[i] - values[i]);
    }
    return FS_OK;
}

// From D1111, D1122, D2222, D1133, D2233, D3333, D1212, D1313 and D2323.
static void invert_stiffness(const double d[], fs_orthotropy *constants)
{
    const fs_vector3 rows[3] = {{d[0], d[1], d[3]}, {d[1], d[2], d[4]}, {d[3], d[4], d[5]}};
    fs_vector3 compliance[3], null_space[3];
    fs_pseudo_inverse(rows, 0, compliance, null_space);
    const fs_vector3 young = {1 / compliance[0].x, 1 / compliance[1].y, 1 / compliance[2].z};
    constants->young = young;
    constants->poisson = (fs_vector3){-compliance[0].y * young.x, -compliance[0].z * young.x,
                                      -compliance[1].z * young.y};
    constants->shear = (fs_vector3){d[6], d[7], d[8]};
}

static bool is_isotropic(const fs_inp_card *card)
{
    const char *type = fs_inp_option(card, "TYPE");
    return !type || *type == 'I';
}

fs_status fs_inp_read_elastic(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    double v[MOST_CONSTANTS + 1];
    FS_TRY(read_table(reader, card, is_isotropic(card) ? 2 : 9, reader->has_temperatures, v));
    fs_inp_material *material = reader->material;
    fs_orthotropy *constants = &material->constants;
    material->has_elasticity = true;
    material->is_orthotropic |= !is_isotropic(card);
    if (is_isotropic(card)) {
        const double shear = v[0] / (2 * (1 + v[1]));
        material->entry.poisson = v[1];
        constants->young = (fs_vector3){v[0], v[0], v[0]};
        constants->poisson = (fs_vector3){v[1], v[1], v[1]};
        constants->shear = (fs_vector3){shear, shear, shear};
    } else if (*fs_inp_option(card, "TYPE") == 'O') {
        invert_stiffness(v, constants);
    } else {
        constants->young = (fs_vector3){v[0], v[1], v[2]};
        constants->poisson = (fs_vector3){v[3], v[4], v[5]};
        constants->shear = (fs_vector3){v[6], v[7], v[8]};
    }
    material->entry.young = fmax(constants->young.x, fmax(constants->young.y, constants->young.z));
    return FS_OK;
}

fs_status fs_inp_read_density(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    double values[MOST_CONSTANTS + 1];
    FS_TRY(read_table(reader, placed->card, 1, reader->has_temperatures, values));
    reader->material->entry.density = values[0];
    reader->material->entry.has_density = true;
    return FS_OK;
}

// With a constant coefficient, ZERO cancels between the actual and the initial temperature.
fs_status fs_inp_read_expansion(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const int count = is_isotropic(placed->card) ? 1 : 3;
    double values[MOST_CONSTANTS + 1];
    FS_TRY(read_table(reader, placed->card, count, reader->has_temperatures, values));
    fs_inp_material *material = reader->material;
    material->entry.expansion = values[0];
    material->constants.expansion = (fs_vector3){values[0], values[1 % count], values[2 % count]};
    material->is_orthotropic |= count > 1;
    double origin = 0;
    FS_TRY(fs_inp_real_option(placed->card, "ZERO", &origin, reader->error));
    reader->has_expansion_origin |= origin != 0;
    return FS_OK;
}

fs_status fs_inp_read_conductivity(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    double values[MOST_CONSTANTS + 1];
    if (!reader->conducts)
        return FS_OK;
    if (!is_isotropic(placed->card))
        return FS_REJECT(reader->error, placed->card->where,
                         "%s that depends on the direction is not supported\nGive one value.",
                         placed->card->text);
    FS_TRY(read_table(reader, placed->card, 1, true, values));
    reader->material->entry.conductivity = values[0];
    return FS_OK;
}

// Without an orientation, the axes are the global ones.
static fs_status orient(fs_inp_reader *reader, const fs_inp_placed *placed,
                        const fs_inp_material *material, fs_material_entry *section)
{
    const fs_inp_system *system;
    FS_TRY(fs_inp_find_orientation(reader, placed, &system));
    if (!material->is_orthotropic || !material->has_elasticity)
        return FS_OK;
    if (system && system->is_cylindrical)
        return FS_REJECT(reader->error, placed->card->where,
                         "a cylindrical *ORIENTATION of an orthotropic material is not supported\n"
                         "Divide the part into sections with rectangular ones.");
    section->orthotropy = FS_NEW(reader->kept, fs_orthotropy, 1);
    if (system)
        section->orientation =
            fs_format(reader->kept, "%s", fs_inp_option(placed->card, "ORIENTATION"));
    FS_CHECK_MEMORY(reader->kept, reader->error);
    *section->orthotropy = material->constants;
    memcpy(section->orthotropy->axes, system ? system->frame.axes : FS_INP_GLOBAL.axes,
           sizeof section->orthotropy->axes);
    return FS_OK;
}

// Hybrid and modified elements are chosen because the plain ones lock in such a material.
static fs_status question_modified(fs_inp_reader *reader, const fs_material_entry *section,
                                   fs_index element)
{
    static const double NEARLY_INCOMPRESSIBLE = 0.45;
    const int node_count = reader->mesh.types[element]->node_count;
    if (section->poisson <= NEARLY_INCOMPRESSIBLE) {
        fs_warn(reader->warnings, (fs_location){reader->input->path},
                "hybrid and modified elements are solved as plain C3D%d", node_count);
        return FS_OK;
    }
    return fs_raise_doubt(
        reader->warnings,
        (fs_doubt){"plain_elements", FS_ALL_RESULTS, FS_OF_MECHANICS,
                   reader->mesh.positions[fs_inp_element_nodes(&reader->mesh, element)[0]],
                   "Use 10-node elements, and refine the mesh until the answer settles."},
        reader->error,
        "the hybrid or modified elements of material \"%s\" are solved as plain C3D%d, which are "
        "too stiff at a Poisson's ratio of %g",
        section->entry.name, node_count, section->poisson);
}

fs_status fs_inp_read_section(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_location where = placed->card->where;
    const fs_inp_parameter *name;
    fs_inp_members elements;
    FS_TRY(fs_inp_require(placed->card, "MATERIAL", &name, reader->error));
    FS_TRY(fs_inp_named_members(&reader->mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
    const fs_inp_material *material =
        fs_inp_find_scoped(&reader->mesh, placed->scope, &reader->materials, name->word);
    if (!material)
        return fs_inp_reject_name(&reader->materials, "material", name->word, where, reader->error);
    if (!material->has_elasticity && reader->deforms)
        return FS_REJECT(reader->error, material->entry.entry.where,
                         "material \"%s\" has no *ELASTIC\nGive it one.", name->value);
    if (reader->sections.count == FS_MAX_MATERIALS)
        return FS_REJECT(reader->error, where, "there are more than %d sections\nUnite some.",
                         FS_MAX_MATERIALS);
    fs_material_entry section = material->entry;
    section.has_expansion = true;
    FS_TRY(orient(reader, placed, material, &section));
    FS_TRY(fs_inp_region_of_set(reader, elements.set, where, &section.entry.region));
    size_t solid_count = 0;
    fs_index modified = -1;
    for (size_t i = 0; i < elements.count; i++) {
        const fs_index element = fs_inp_member(&elements, i);
        const bool is_solid = reader->mesh.types[element]->role == FS_INP_SOLID;
        if (is_solid && reader->has_property[element])
            return FS_REJECT(reader->error, where,
                             "set \"%s\" has elements with a section already\nGive each one only.",
                             elements.set->name);
        reader->has_property[element] |= is_solid;
        solid_count += is_solid;
        const fs_inp_variant variant = reader->mesh.types[element]->variant;
        modified = variant == FS_INP_MODIFIED || variant == FS_INP_HYBRID ? element : modified;
        if (variant == FS_INP_LINEAR_TEMPERATURE)
            FS_APPEND(reader->kept, reader->error, reader->with_linear_temperature,
                      reader->mesh.tables[FS_INP_ELEMENTS].ids[element]);
    }
    if (modified >= 0)
        FS_TRY(question_modified(reader, &section, modified));
    if (solid_count > 0)
        FS_APPEND(reader->kept, reader->error, reader->sections, section);
    return FS_OK;
}
