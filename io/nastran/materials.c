// PSOLID, and the materials that it names: MAT1, MAT9 and MAT11.
#include "io/nastran/reader.h"
#include "solver/material/orthotropy.h"

typedef struct {
    int64_t id;
    const fs_frame *frame; // of an anisotropic one
} used_material;

// What a PSOLID's IN and ISOP say.
typedef struct {
    bool has_two_points, is_full;
} integration;

typedef struct {
    fs_bdf *deck;
    FS_GROWING(used_material) used;
    FS_GROWING(fs_material_entry) entries;
} material_list;

// Solids take E and NU. G only stands in for one of them, by E = 2 G (1 + NU).
static void take_isotropic(fs_bdf *deck, fs_card *card, fs_material_entry *material)
{
    const double young = fs_card_real(card, "E", NAN), shear = fs_card_real(card, "G", NAN),
                 poisson = fs_card_real(card, "NU", NAN);
    if (!!isnan(young) + !!isnan(shear) + !!isnan(poisson) > 1)
        fs_card_fail(card, "needs two of E, G and NU\nFill in E and NU.");
    material->young = isnan(young) ? 2 * shear * (1 + poisson) : young;
    material->poisson = isnan(poisson) ? young / (2 * shear) - 1 : poisson;
    if (shear > 0 && fabs(1 - young / (2 * shear * (1 + poisson))) > 0.01)
        fs_warn(deck->warnings, card->where,
                "G does not fit E and NU; as in Nastran, solids take only those two");
    material->density = fs_card_real(card, "RHO", 0);
    material->expansion = fs_card_real(card, "A", 0);
}

static void take_orthotropic(fs_card *card, fs_material_entry *material)
{
    fs_orthotropy *constants = material->orthotropy;
    constants->young = fs_card_vector(card, "a modulus E");
    constants->poisson = fs_card_vector(card, "a ratio NU");
    constants->shear = fs_card_vector(card, "a modulus G");
    material->density = fs_card_real(card, "RHO", 0);
    constants->expansion = fs_card_vector(card, "an expansion A");
}

// The upper triangle of the stiffness, row by row, in our order of the stresses.
static void take_anisotropic(fs_card *card, fs_material_entry *material)
{
    fs_orthotropy *constants = material->orthotropy;
    double stiffness[6][6] = {{0}};
    for (int i = 0; i < 6; i++)
        for (int j = i; j < 6; j++)
            stiffness[i][j] = fs_card_real(card, "a constant G", 0);
    if (!fs_take_stiffness(stiffness, constants))
        fs_card_fail(card, "is not positive definite: it would deform without resistance\n"
                           "Check that its 21 constants follow each other row by row.");
    material->density = fs_card_real(card, "RHO", 0);
    constants->expansion = fs_card_vector(card, "an expansion A");
    constants->shear_expansion = fs_card_vector(card, "an expansion A");
}

static void take_axes(const fs_frame *frame, fs_orthotropy *constants)
{
    constants->is_cylindrical = frame->kind == FS_CYLINDRICAL;
    constants->axes[0] = constants->is_cylindrical ? frame->origin : frame->axes[0];
    constants->axes[1] =
        constants->is_cylindrical ? fs_add(frame->origin, frame->axes[2]) : frame->axes[1];
}

static fs_status read_material(fs_bdf *deck, fs_card *card, const used_material *used,
                               fs_material_entry *material)
{
    *material = (fs_material_entry){
        {card->where, fs_format(deck->pool, "%s %" PRId64, card->name.text, used->id)},
        .has_density = true,
        .has_expansion = true,
        .has_pointwise_pressure = true,
        .orthotropy = used->frame ? FS_NEW(deck->pool, fs_orthotropy, 1) : NULL};
    FS_CHECK_MEMORY(deck->pool, deck->error);
    if (!used->frame) {
        take_isotropic(deck, card, material);
    } else {
        (fs_is_word(&card->name, "MAT9") ? take_anisotropic : take_orthotropic)(card, material);
        const fs_vector3 young = material->orthotropy->young;
        material->young = fmax(young.x, fmax(young.y, young.z));
        take_axes(used->frame, material->orthotropy);
    }
    material->density *= deck->mass_factor;
    material->reference_temperature = fs_card_real(card, "TREF", 0);
    fs_card_skip(card, used->frame ? 1 : 5); // damping, and limits for Nastran's margins of safety
    return fs_card_close(card);
}

// Whether the next field, which may be blank or any of `known`, is among `wanted`.
static bool take_option(fs_card *property, const char *name, const char *known, const char *wanted)
{
    const fs_card_word word = fs_card_text(property);
    if (*word.text && !fs_is_among(word.text, known))
        fs_card_fail(property, "has %s as its %s\nLeave it blank, or use one of %s.", word.text,
                     name, known);
    return *word.text && fs_is_among(word.text, wanted);
}

// Opens the material's card.
static fs_status read_property(fs_bdf *deck, fs_card *property, used_material *used,
                               integration *rule, fs_card *card)
{
    *used = (used_material){fs_card_id(property, "MID")};
    FS_TRY(fs_bdf_open_only(deck, FS_MATERIALS, used->id, property, "material", card));
    if (!fs_is_among(card->name.text, "MAT1 MAT9 MAT11"))
        fs_card_fail(property,
                     "names a %s, which is no material for solids\nUse MAT1, MAT9 or MAT11.",
                     card->name.text);
    const int64_t system = fs_card_integer(property, "CORDM", 0);
    if (!fs_is_word(&card->name, "MAT1")) {
        used->frame = fs_bdf_find_frame(deck, property, FS_MAX(system, 0));
        if (system < 0 || used->frame->kind == FS_SPHERICAL)
            fs_card_fail(property,
                         "gives its material spherical axes or those of each element, which is "
                         "not supported\nGive a rectangular or cylindrical system as CORDM.");
    }
    rule->has_two_points = take_option(property, "IN", "0 1 2 3 BUBBLE TWO THREE", "2 TWO");
    fs_card_skip(property, 1); // where stress is printed
    rule->is_full = take_option(property, "ISOP", "0 1 REDUCED FULL", "1 FULL");
    const fs_card_word function = fs_card_text(property);
    if (*function.text && !fs_is_word(&function, "SMECH"))
        fs_card_fail(property, "describes a fluid, which is not supported\nBlank its FCTN.");
    return fs_card_close(property);
}

// Nastran keeps a linear CHEXA from locking in bending unless it is told to integrate it fully.
static fs_status choose_hexahedra(const fs_bdf *deck, const fs_group *group, integration rule)
{
    fs_mesh *mesh = &deck->input->mesh;
    for (fs_index i = 0; i < group->count && (rule.is_full || rule.has_two_points); i++) {
        const fs_type_id given = fs_element_type_of(mesh, group->members[i])->id,
                         chosen = given == FS_HEX8_INCOMPATIBLE && rule.is_full ? FS_HEX8
                                  : given == FS_HEX20 && rule.has_two_points    ? FS_HEX20_REDUCED
                                                                                : given;
        if (chosen == given)
            continue;
        if (!mesh->element_types) {
            mesh->element_types = FS_NEW(&mesh->pool, uint8_t, mesh->element_count);
            FS_CHECK_MEMORY(&mesh->pool, deck->error);
            memset(mesh->element_types, (int)given, (size_t)mesh->element_count);
        }
        mesh->element_types[group->members[i]] = (uint8_t)chosen;
    }
    return FS_OK;
}

// Properties with one material share its entry, so that the stress stays smooth between them.
static fs_status find_material(material_list *list, const fs_group *group, size_t *index)
{
    fs_bdf *deck = list->deck;
    const fs_index element = group->members[0];
    fs_card user, property, card;
    fs_card_open(&user, fs_card_table_line(&deck->source.bulk.cells, element), deck->error);
    FS_TRY(fs_bdf_open_only(deck, FS_PROPERTIES, deck->mesh->material_numbers[element], &user,
                            "PSOLID", &property));
    used_material used;
    integration rule;
    FS_TRY(read_property(deck, &property, &used, &rule, &card));
    FS_TRY(choose_hexahedra(deck, group, rule));
    bool is_turned = false;
    for (*index = 0; *index < list->used.count; ++*index) {
        const used_material *other = &list->used.items[*index];
        if (other->id == used.id && other->frame == used.frame)
            return FS_OK;
        is_turned |= other->id == used.id;
    }
    if (list->used.count == FS_MAX_MATERIALS)
        return FS_REJECT(deck->error, card.where, "there are more than %d materials\nUnite some.",
                         FS_MAX_MATERIALS);
    fs_material_entry material;
    FS_TRY(read_material(deck, &card, &used, &material));
    if (is_turned && used.frame)
        material.entry.name =
            fs_format(deck->pool, "%s in system %" PRId64, material.entry.name, used.frame->id);
    FS_APPEND(deck->scratch, deck->error, list->used, used);
    FS_APPEND(deck->pool, deck->error, list->entries, material);
    return FS_OK;
}

static fs_status give_elements(material_list *list, const size_t materials[])
{
    const fs_bdf *deck = list->deck;
    const fs_mesh *mesh = deck->mesh;
    const size_t count = list->used.count;
    int64_t *ids = FS_NEW(deck->pool, int64_t, mesh->element_count);
    int64_t **ends = FS_NEW(deck->scratch, int64_t *, count);
    fs_id_lists *lists = FS_NEW(deck->pool, fs_id_lists, count);
    fs_place *places = FS_NEW(deck->pool, fs_place, count);
    FS_CHECK_MEMORY(deck->pool, deck->error);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    for (int g = 0; g < mesh->group_count; g++)
        lists[materials[g]].element_count += (size_t)mesh->groups[g].count;
    for (size_t i = 0; i < count; ids += lists[i++].element_count) {
        fs_entry *entry = &list->entries.items[i].entry;
        lists[i].elements = ends[i] = ids;
        places[i] = (fs_place){entry->where, .ids = &lists[i]};
        entry->region = (fs_region){1, &places[i]};
    }
    for (int g = 0; g < mesh->group_count; g++)
        for (fs_index i = 0; i < mesh->groups[g].count; i++)
            *ends[materials[g]]++ = mesh->element_ids[mesh->groups[g].members[i]];
    return FS_OK;
}

// The mesh has a group for each property.
fs_status fs_bdf_read_materials(fs_bdf *deck, fs_description *description)
{
    const fs_mesh *mesh = deck->mesh;
    material_list list = {deck};
    size_t *materials = FS_NEW(deck->scratch, size_t, mesh->group_count);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    for (int g = 0; g < mesh->group_count; g++)
        FS_TRY(find_material(&list, &mesh->groups[g], &materials[g]));
    FS_CHECK_MEMORY(deck->pool, deck->error);
    description->material_count = (int)list.entries.count;
    description->materials = list.entries.items;
    return list.entries.count > 1 ? give_elements(&list, materials) : FS_OK;
}
