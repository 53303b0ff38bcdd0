// *MATERIAL with its options, and *SOLID SECTION. Each section becomes a material of the model.
#include "io/inp/materials.h"

#include "solver/model/doubts.h"

fs_status fs_inp_read_material(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_entry *entry;
    reader->material = FS_NEW(reader->scratch, fs_inp_material, 1);
    FS_TRY(fs_inp_define(&reader->mesh, placed, &reader->materials, reader->material));
    FS_TRY(fs_inp_entry_of(reader, placed, "NAME", &entry));
    reader->material->entry.entry = *entry;
    return FS_OK;
}

// The first letter of its TYPE: isotropic, orthotropic, anisotropic or engineering constants.
static char symmetry_of(const fs_inp_card *card)
{
    const char *type = fs_inp_option(card, "TYPE");
    return (char)(type ? *type : 'I');
}

// A deck counts 11 22 33 12 13 23, and we count 11 22 33 12 23 13.
static const int COMPONENTS[FS_STRESS_COMPONENTS] = {0, 1, 2, 3, 5, 4};

// The upper triangle comes column by column. An orthotropic one has only the diagonal for shear.
static bool take_stiffness(const double values[], bool is_orthotropic, fs_orthotropy *constants)
{
    double stiffness[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS] = {{0}};
    for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
        for (int i = is_orthotropic && j >= 3 ? j : 0; i <= j; i++)
            stiffness[COMPONENTS[i]][COMPONENTS[j]] = stiffness[COMPONENTS[j]][COMPONENTS[i]] =
                *values++;
    return fs_take_stiffness(stiffness, constants);
}

fs_status fs_inp_take_isotropic(fs_inp_reader *reader, const fs_inp_constants *table)
{
    fs_inp_material *material = reader->material;
    const double young = table->values[0], poisson = table->values[1],
                 shear = young / (2 * (1 + poisson));
    material->has_elasticity = true;
    material->entry.young = young;
    material->entry.poisson = poisson;
    material->constants.young = (fs_vector3){young, young, young};
    material->constants.poisson = (fs_vector3){poisson, poisson, poisson};
    material->constants.shear = (fs_vector3){shear, shear, shear};
    FS_TRY(fs_inp_curve_of(reader, table, 0, &material->law.young));
    return fs_inp_curve_of(reader, table, 1, &material->law.poisson);
}

fs_status fs_inp_read_elastic(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    const fs_inp_card *card = placed->card;
    const char symmetry = symmetry_of(card);
    const int width = symmetry == 'I' ? 2 : symmetry == 'A' ? FS_INP_MOST_CONSTANTS : 9;
    fs_inp_constants table;
    FS_TRY(fs_inp_read_constants(reader, card, width, symmetry == 'I' ? 1 : width, &table));
    if (symmetry == 'I')
        return fs_inp_take_isotropic(reader, &table);
    FS_TRY(fs_inp_require_level(reader, card, &table));
    const double *v = table.values;
    fs_inp_material *material = reader->material;
    fs_orthotropy *constants = &material->constants;
    material->has_elasticity = material->is_anisotropic = true;
    if (symmetry == 'E') {
        constants->young = (fs_vector3){v[0], v[1], v[2]};
        constants->poisson = (fs_vector3){v[3], v[4], v[5]};
        constants->shear = (fs_vector3){v[6], v[7], v[8]};
    } else if (!take_stiffness(v, symmetry == 'O', constants)) {
        return FS_REJECT(
            reader->error, card->where,
            "the stiffness of material \"%s\" is not positive definite: it would deform "
            "without resistance\nCheck the order of its constants, which starts with "
            "D1111, D1122, D2222, D1133.",
            material->entry.entry.name);
    }
    material->entry.young = fmax(constants->young.x, fmax(constants->young.y, constants->young.z));
    return FS_OK;
}

fs_status fs_inp_read_density(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_constants table;
    FS_TRY(fs_inp_read_constants(reader, placed->card, 1, 1, &table));
    FS_TRY(fs_inp_require_level(reader, placed->card, &table));
    reader->material->entry.density = table.values[0];
    reader->material->entry.has_density = true;
    return FS_OK;
}

// A symmetric tensor of one, three or six constants, of which the diagonal comes first.
static fs_status read_tensor(fs_inp_reader *reader, const fs_inp_card *card,
                             fs_inp_constants *table, fs_stress *tensor)
{
    const char symmetry = symmetry_of(card);
    const int count = symmetry == 'I' ? 1 : symmetry == 'O' ? 3 : FS_STRESS_COMPONENTS;
    FS_TRY(fs_inp_read_constants(reader, card, count, count, table));
    *tensor = (fs_stress){0};
    for (int i = 0; i < FS_MAX(count, 3); i++)
        tensor->values[COMPONENTS[i]] = table->values[i % count];
    return FS_OK;
}

// With a constant coefficient, ZERO cancels between the actual and the initial temperature.
fs_status fs_inp_read_expansion(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_constants table;
    fs_stress tensor;
    FS_TRY(read_tensor(reader, placed->card, &table, &tensor));
    if (table.width > 1)
        FS_TRY(fs_inp_require_level(reader, placed->card, &table));
    const double *v = tensor.values;
    fs_inp_material *material = reader->material;
    material->entry.expansion = v[0];
    material->constants.expansion = (fs_vector3){v[0], v[1], v[2]};
    material->constants.shear_expansion = (fs_vector3){2 * v[3], 2 * v[4], 2 * v[5]};
    material->is_anisotropic |= symmetry_of(placed->card) != 'I';
    FS_TRY(
        fs_inp_real_option(placed->card, "ZERO", &material->law.expansion_origin, reader->error));
    reader->has_expansion_origin |= material->law.expansion_origin != 0;
    return fs_inp_curve_of(reader, &table, 0, &material->law.expansion);
}

fs_status fs_inp_read_conductivity(fs_inp_reader *reader, const fs_inp_placed *placed)
{
    fs_inp_constants table;
    fs_stress tensor;
    if (!reader->conducts)
        return FS_OK;
    FS_TRY(read_tensor(reader, placed->card, &table, &tensor));
    FS_TRY(fs_inp_require_level(reader, placed->card, &table));
    const double *k = tensor.values;
    if (symmetry_of(placed->card) == 'A' && reader->is_for_abaqus) // 11 12 22 13 23 33
        tensor = (fs_stress){{k[0], k[2], k[4], k[1], k[5], k[3]}};
    reader->material->entry.conductivity = fmax(k[0], fmax(k[1], k[2]));
    if (symmetry_of(placed->card) != 'I')
        reader->material->constants.conductivity = tensor;
    return FS_OK;
}

static bool conducts_by_direction(const fs_orthotropy *constants)
{
    const double *k = constants->conductivity.values;
    return k[0] != 0 || k[1] != 0 || k[2] != 0;
}

// Without an orientation, the axes are the global ones. Those of an isotropic material only turn
// what is printed.
static fs_status orient(fs_inp_reader *reader, const fs_inp_placed *placed,
                        const fs_inp_material *material, fs_material_entry *section,
                        fs_section_axes *printed)
{
    const fs_inp_system *system;
    FS_TRY(fs_inp_find_orientation(reader, placed, &system));
    fs_orthotropy *constants = FS_NEW(reader->kept, fs_orthotropy, 1);
    if (system)
        *printed = (fs_section_axes){
            fs_format(reader->kept, "%s", fs_inp_option(placed->card, "ORIENTATION")), constants};
    FS_CHECK_MEMORY(reader->kept, reader->error);
    const fs_inp_frame *frame = system ? &system->frame : &FS_INP_GLOBAL;
    *constants = material->constants;
    constants->only_conducts = !material->is_anisotropic || !material->has_elasticity;
    constants->is_cylindrical = system && system->is_cylindrical;
    if (constants->is_cylindrical)
        constants->rotation = system->rotation;
    constants->axes[0] = constants->is_cylindrical ? frame->origin : frame->axes[0];
    constants->axes[1] =
        constants->is_cylindrical ? fs_add(frame->origin, frame->axes[2]) : frame->axes[1];
    if (!constants->only_conducts || conducts_by_direction(constants))
        section->orthotropy = constants;
    return FS_OK;
}

// Abaqus also gives its plain C3D8 one pressure.
static bool has_own_pressure(const fs_inp_reader *reader, const fs_inp_type *type)
{
    return type->variant == FS_INP_HYBRID || type->variant == FS_INP_MODIFIED ||
           (reader->is_for_abaqus && type->shape == FS_SOLID_SHAPE(FS_HEX8));
}

// A 4-node tetrahedron has one pressure as it is, and locks all the same.
static fs_status question_type(fs_inp_reader *reader, const fs_material_entry *section,
                               fs_index element)
{
    static const double NEARLY_INCOMPRESSIBLE = 0.45;
    if (reader->mesh.types[element]->variant == FS_INP_MODIFIED)
        fs_warn(reader->warnings, (fs_location){reader->input->path},
                "modified tetrahedra are solved with the shape functions of C3D10");
    else if (section->poisson > NEARLY_INCOMPRESSIBLE)
        return fs_raise_doubt(
            reader->warnings,
            (fs_doubt){"plain_elements", FS_ALL_RESULTS, FS_OF_MECHANICS,
                       reader->mesh.positions[fs_inp_element_nodes(&reader->mesh, element)[0]],
                       "Use C3D10H or hexahedra."},
            reader->error, "the C3D4H of material \"%s\" are too stiff at a Poisson's ratio of %g",
            section->entry.name, section->poisson);
    return FS_OK;
}

fs_status fs_inp_find_last_sections(fs_inp_reader *reader)
{
    fs_inp_assembly *mesh = &reader->mesh;
    reader->last_sections =
        FS_NEW(reader->scratch, const fs_inp_placed *, mesh->tables[FS_INP_ELEMENTS].count);
    FS_CHECK_MEMORY(reader->scratch, reader->error);
    for (size_t card = 0; card < mesh->cards.count; card++) {
        const fs_inp_placed *placed = &mesh->cards.items[card];
        fs_inp_members elements = {0};
        if (fs_inp_is(placed->card->keyword, "SOLIDSECTION"))
            FS_TRY(fs_inp_named_members(mesh, placed, "ELSET", FS_INP_ELEMENTS, &elements));
        for (size_t i = 0; i < elements.count; i++)
            reader->last_sections[fs_inp_member(&elements, i)] = placed;
    }
    return FS_OK;
}

// Gives the section the solids that no later one takes, and what their types ask for.
static fs_status take_elements(fs_inp_reader *reader, const fs_inp_members *elements,
                               const fs_inp_placed *placed, fs_material_entry *section)
{
    FS_SCRATCH(scratch);
    FS_GROWING(fs_index) own = {0};
    const fs_inp_placed *later = NULL;
    fs_index questionable = -1;
    section->has_pointwise_pressure = true;
    for (size_t i = 0; i < elements->count; i++) {
        const fs_index element = fs_inp_member(elements, i);
        const fs_inp_type *type = reader->mesh.types[element];
        if (type->role != FS_INP_SOLID)
            continue;
        if (reader->last_sections[element] != placed) {
            later = reader->last_sections[element];
            continue;
        }
        reader->has_property[element] = true;
        FS_APPEND(&scratch, reader->error, own, element);
        section->has_pointwise_pressure &= !has_own_pressure(reader, type);
        if (type->variant == FS_INP_MODIFIED ||
            (type->variant == FS_INP_HYBRID && type->shape == FS_TETRAHEDRON_4))
            questionable = element;
        if (type->variant == FS_INP_LINEAR_TEMPERATURE)
            FS_APPEND(reader->kept, reader->error, reader->with_linear_temperature,
                      reader->mesh.tables[FS_INP_ELEMENTS].ids[element]);
    }
    if (later)
        fs_warn(reader->warnings, placed->card->where,
                "elements of set \"%s\" get another section at line %ld, and the last one holds",
                elements->set->name, later->card->where.line);
    if (own.count > 0)
        FS_TRY(fs_inp_region_of(reader, FS_INP_ELEMENTS, own.items, own.count, placed->card->where,
                                &section->entry.region));
    return questionable < 0 ? FS_OK : question_type(reader, section, questionable);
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
    if (reader->sections.count == FS_MAX_MATERIALS)
        return FS_REJECT(reader->error, where, "there are more than %d sections\nUnite some.",
                         FS_MAX_MATERIALS);
    fs_material_entry section = material->entry;
    section.has_expansion = true;
    FS_TRY(fs_inp_complete_law(reader, material, &section));
    fs_section_axes printed = {0};
    FS_TRY(orient(reader, placed, material, &section, &printed));
    FS_TRY(take_elements(reader, &elements, placed, &section));
    if (section.entry.region.place_count == 0)
        return FS_OK;
    FS_APPEND(reader->kept, reader->error, reader->sections, section);
    FS_APPEND(reader->kept, reader->error, reader->section_axes, printed);
    return FS_OK;
}
