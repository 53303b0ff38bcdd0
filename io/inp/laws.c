// The options of a material that yields or is hyperelastic.
#include "io/inp/materials.h"

static fs_status choose_law(fs_inp_reader *reader, const fs_inp_card *card, fs_law_kind kind)
{
    FS_TRY(fs_inp_require_material(reader, card));
    fs_inp_material *material = reader->material;
    if (material->law_card)
        return FS_REJECT(reader->error, card->where,
                         "material \"%s\" has %s already\nRemove either that or this %s.",
                         material->entry.entry.name, material->law_card->text, card->text);
    material->law_card = card;
    material->law.kind = kind;
    return FS_OK;
}

// Each line has a stress, a plastic strain and a temperature, and each temperature has a curve.
static fs_status read_curves(fs_inp_reader *reader, const fs_inp_card *card,
                             fs_hardening_curves *hardening)
{
    FS_GROWING(double) stresses = {0}, strains = {0}, temperatures = {0};
    FS_GROWING(fs_polyline) curves = {0};
    fs_inp_rows rows;
    FS_TRY(fs_inp_require_material(reader, card));
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    do {
        double stress, strain = 0, temperature = 0;
        FS_TRY(fs_inp_take_real(&rows, "a stress", &stress));
        FS_TRY(fs_inp_take_optional(&rows, "a plastic strain", &strain));
        FS_TRY(fs_inp_take_optional(&rows, "a temperature", &temperature));
        FS_TRY(fs_inp_end_row(&rows));
        const double last = curves.count > 0 ? temperatures.items[curves.count - 1] : -INFINITY;
        if (temperature < last)
            return FS_REJECT(reader->error, rows.where,
                             "in %s, the temperature %g follows %g\nList the curves by rising "
                             "temperature.",
                             card->text, temperature, last);
        if (stresses.count == FS_MAX_CURVE_POINTS)
            return FS_REJECT(reader->error, rows.where, "%s has more than %d lines\nGive fewer.",
                             card->text, FS_MAX_CURVE_POINTS);
        if (curves.count == 0 || temperature > last) {
            FS_APPEND(reader->kept, reader->error, temperatures, temperature);
            FS_APPEND(reader->kept, reader->error, curves, (fs_polyline){0});
        }
        curves.items[curves.count - 1].count++;
        FS_APPEND(reader->kept, reader->error, stresses, stress);
        FS_APPEND(reader->kept, reader->error, strains, strain);
    } while (fs_inp_next_row(&rows));
    for (size_t t = 0, first = 0; t < curves.count; first += (size_t)curves.items[t++].count) {
        curves.items[t].abscissae = strains.items + first;
        curves.items[t].values = stresses.items + first;
    }
    *hardening = (fs_hardening_curves){(int)curves.count, temperatures.items, curves.items};
    return FS_OK;
}

fs_status fs_inp_read_plastic(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    const char *hardening = fs_inp_option(card, "HARDENING");
    if (fs_inp_is(hardening, "COMBINED") && reader->is_for_abaqus)
        return FS_REJECT(reader->error, card->where,
                         "Abaqus' combined hardening is not supported\nUse HARDENING=ISOTROPIC or "
                         "KINEMATIC.");
    FS_TRY(choose_law(reader, card, FS_VON_MISES_PLASTICITY));
    fs_nonlinear_law *law = &reader->material->law;
    return read_curves(reader, card,
                       !hardening || fs_inp_is(hardening, "ISOTROPIC") ? &law->isotropic
                                                                       : &law->kinematic);
}

fs_status fs_inp_read_cyclic_hardening(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    FS_TRY(fs_inp_require_material(reader, card));
    fs_nonlinear_law *law = &reader->material->law;
    if (law->kinematic.count == 0)
        return FS_REJECT(reader->error, card->where,
                         "%s has no kinematic curve to go with\nPut it after *PLASTIC, "
                         "HARDENING=COMBINED.",
                         card->text);
    return read_curves(reader, card, &law->isotropic);
}

// Gives the law a set of constants for each temperature, all 0.
static fs_status add_constants(fs_inp_reader *reader, const fs_inp_constants *table,
                               fs_law_constants **sets)
{
    fs_nonlinear_law *law = &reader->material->law;
    law->constants = *sets = FS_NEW(reader->kept, fs_law_constants, table->count);
    law->constant_count = table->count;
    law->constant_temperatures = table->temperatures;
    FS_CHECK_MEMORY(reader->kept, reader->error);
    return FS_OK;
}

fs_status fs_inp_read_deformation_plasticity(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_constants table;
    fs_law_constants *sets;
    FS_TRY(choose_law(reader, placed->card, FS_RAMBERG_OSGOOD));
    FS_TRY(fs_inp_read_constants(reader, placed->card, 5, 5, &table));
    FS_TRY(add_constants(reader, &table, &sets));
    for (int t = 0; t < table.count; t++) {
        const double *v = table.values + (size_t)t * table.width;
        sets[t] = (fs_law_constants){.yield = v[2], .exponent = v[3], .offset = v[4]};
    }
    return fs_inp_take_isotropic(reader, &table);
}

typedef struct {
    const char *names; // of the parameter that chooses it
    fs_law_kind kind;
    int order;       // 0 if N gives it
    bool is_reduced; // a polynomial of the first invariant alone
} energy_form;

static fs_status find_form(const fs_inp_card *card, energy_form *form, fs_error *error)
{
    static const energy_form FORMS[] = {
        {"POLYNOMIAL", FS_POLYNOMIAL},        {"REDUCEDPOLYNOMIAL", FS_POLYNOMIAL, 0, true},
        {"NEOHOOKE", FS_POLYNOMIAL, 1, true}, {"YEOH", FS_POLYNOMIAL, 3, true},
        {"MOONEY-RIVLIN", FS_POLYNOMIAL, 1},  {"OGDEN", FS_OGDEN},
        {"ARRUDA-BOYCE", FS_ARRUDA_BOYCE, 1}};
    *form = fs_inp_is(card->keyword, "HYPERFOAM") ? (energy_form){"", FS_HYPERFOAM} : FORMS[0];
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++)
        if (fs_inp_option(card, FORMS[i].names))
            *form = FORMS[i];
    double order = 1;
    FS_TRY(fs_inp_real_option(card, "N", &order, error));
    if (order != 1 && order != 2 && order != 3)
        return FS_REJECT(error, card->where, "%s with N=%g is not supported\nUse N=1, 2 or 3.",
                         card->text, order);
    form->order = form->order ? form->order : (int)order;
    return FS_OK;
}

// The places of a data line's constants, in its order: those of shear, then those of the volume.
static int list_places(const energy_form *form, fs_law_constants *set, double *places[])
{
    int count = 0;
    for (int n = 1; n <= form->order; n++) {
        if (form->kind == FS_POLYNOMIAL) {
            for (int j = 0; j <= (form->is_reduced ? 0 : n); j++)
                places[count++] = &set->c[n - j][j];
        } else {
            places[count++] = &set->mu[n - 1];
            places[count++] =
                form->kind == FS_ARRUDA_BOYCE ? &set->locking_stretch : &set->alpha[n - 1];
        }
    }
    for (int n = 0; n < form->order; n++)
        places[count++] = form->kind == FS_HYPERFOAM ? &set->poisson[n] : &set->d[n];
    return count;
}

// A D of 0 stands for an incompressible material. CalculiX puts (0.1 / shear modulus)^i in the
// place of Di, which is a Poisson's ratio of 0.475. For Abaqus, the bulk modulus is merely so high
// that it hardly matters.
static void fill_compressibility(const fs_inp_reader *reader, const fs_inp_card *card, int order,
                                 fs_law_constants *set)
{
    const double shear = 2 * (set->c[1][0] + set->c[0][1]) + set->mu[0] + set->mu[1] + set->mu[2];
    const double share = reader->is_for_abaqus ? 2e-4 : 0.1;
    if (!(shear > 0))
        return;
    if (set->d[0] == 0)
        fs_warn(reader->warnings, card->where,
                "material \"%s\" has D1 = 0, and is solved with a Poisson's ratio of %s\nTo choose "
                "another, give D1 = 2 / bulk modulus.",
                reader->material->entry.entry.name,
                reader->is_for_abaqus ? "0.49995" : "0.475, as in CalculiX");
    for (int n = 0; n < (reader->is_for_abaqus ? 1 : order); n++)
        if (set->d[n] == 0)
            set->d[n] = pow(share / shear, n + 1);
}

// *HYPERELASTIC and *HYPERFOAM.
fs_status fs_inp_read_hyperelastic(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    energy_form form;
    fs_inp_constants table;
    fs_law_constants *sets, unused;
    double *places[FS_INP_MOST_CONSTANTS];
    FS_TRY(find_form(card, &form, reader->error));
    FS_TRY(choose_law(reader, card, form.kind));
    const int width = list_places(&form, &unused, places);
    FS_TRY(fs_inp_read_constants(reader, card, width, width - form.order, &table));
    FS_TRY(add_constants(reader, &table, &sets));
    for (int t = 0; t < table.count; t++) {
        list_places(&form, &sets[t], places);
        for (int i = 0; i < width; i++)
            *places[i] = table.values[t * width + i];
        if (form.kind != FS_HYPERFOAM)
            fill_compressibility(reader, card, form.order, &sets[t]);
    }
    return FS_OK;
}

fs_status fs_inp_complete_law(fs_inp_reader *reader, const fs_inp_material *material,
                              fs_material_entry *section)
{
    const fs_nonlinear_law *law = &material->law;
    const fs_entry *entry = &material->entry.entry;
    if (!reader->deforms)
        return FS_OK;
    if (material->has_elasticity == fs_is_hyperelastic(law))
        return material->has_elasticity
                   ? FS_REJECT(reader->error, entry->where,
                               "material \"%s\" has both *ELASTIC and %s\nRemove one of them.",
                               entry->name, material->law_card->text)
                   : FS_REJECT(reader->error, entry->where,
                               "material \"%s\" has no *ELASTIC\nGive it one.", entry->name);
    section->has_green_strain = true;
    if (law->kind == FS_HOOKE && !fs_depends_on_temperature(law))
        return FS_OK;
    section->law = FS_NEW(reader->kept, fs_nonlinear_law, 1);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    *section->law = *law;
    return FS_OK;
}

void fs_inp_find_rest_temperatures(fs_inp_reader *reader)
{
    const fs_inp_assembly *mesh = &reader->mesh;
    for (size_t i = 0; i < reader->sections.count && reader->initial_at_nodes; i++) {
        fs_material_entry *section = &reader->sections.items[i];
        if (!fs_depends_on_temperature(section->law))
            continue;
        const fs_id_lists *ids = section->entry.region.places->ids;
        double lowest = INFINITY, highest = -INFINITY;
        for (size_t k = 0; k < ids->element_count; k++) {
            const fs_index element =
                fs_id_map_find(&mesh->tables[FS_INP_ELEMENTS].map, ids->elements[k]);
            const fs_inp_type *type = mesh->types[element];
            for (int a = 0; type->role == FS_INP_SOLID && a < type->node_count; a++) {
                const double initial =
                    reader->initial_at_nodes[fs_inp_element_nodes(mesh, element)[a]];
                lowest = fmin(lowest, initial);
                highest = fmax(highest, initial);
            }
        }
        section->reference_temperature = lowest / 2 + highest / 2;
        reader->varies_at_rest |= lowest != highest;
    }
}
