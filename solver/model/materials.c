// One material for each element.
#include "mesh/label.h"
#include "solver/material/response.h"
#include "solver/model/building.h"

enum { NO_MATERIAL = FS_MAX_MATERIALS };

// The strain energy is positive only if E > 0 and -1 < nu < 1/2.
static fs_status check_constants(const fs_material_entry *given, const fs_material *material,
                                 fs_error *error)
{
    const fs_entry *entry = &given->entry;
    if (material->law && material->law->kind != FS_HOOKE && given->orthotropy &&
        !given->orthotropy->only_conducts)
        return FS_REJECT(error, entry->where,
                         "material \"%s\" is anisotropic, and has a law for isotropic materials "
                         "too\nGive it one Young's modulus and one Poisson's ratio.",
                         entry->name);
    if (material->young <= 0 && (!given->orthotropy || given->orthotropy->only_conducts))
        return FS_REJECT(error, entry->where,
                         "material \"%s\" has young = %g\nYoung's modulus must be above 0.",
                         entry->name, material->young);
    if (material->poisson <= -1 || material->poisson >= 0.5)
        return FS_REJECT(error, entry->where,
                         "material \"%s\" has poisson = %g\nPoisson's ratio must lie above -1 and "
                         "below 0.5. For rubber, use 0.49 to 0.499.",
                         entry->name, material->poisson);
    if (material->density < 0)
        return FS_REJECT(error, entry->where,
                         "material \"%s\" has density = %g\nA density cannot be negative.",
                         entry->name, material->density);
    return FS_OK;
}

static fs_status reject_overlap(const fs_mesh *mesh, fs_index element, const fs_entry *first,
                                const fs_entry *second, fs_error *error)
{
    const bool one_takes_all = first->region.place_count == 0 || second->region.place_count == 0;
    return FS_REJECT(error, second->where,
                     "%s has two materials: \"%s\" (%s:%ld) and \"%s\"\n"
                     "Give each material its own part of the mesh%s.",
                     fs_element_label(mesh, element).text, first->name, first->where.file,
                     first->where.line, second->name,
                     one_takes_all ? "; one without `on` takes every element" : "");
}

static fs_status orient(fs_pool *pool, const fs_material_entry *entry, fs_material *material,
                        fs_error *error)
{
    const fs_orthotropy *constants = entry->orthotropy;
    if (!constants)
        return FS_OK;
    FS_TRY(fs_check_orthotropy(constants, entry->entry.name, entry->entry.where, error));
    fs_material_room *room = FS_NEW(pool, fs_material_room, 1);
    FS_CHECK_MEMORY(pool, error);
    fs_vector3 axes[3];
    fs_material_axes(constants, (fs_vector3){0}, axes);
    if (!constants->only_conducts) {
        fs_turn_anisotropy(constants, axes, &room->anisotropy);
        material->anisotropy = &room->anisotropy;
    }
    if (constants->conductivity.values[0] > 0) {
        room->conductivities = fs_turn_tensor(&constants->conductivity, axes);
        material->conductivities = &room->conductivities;
    }
    material->cylindrical = constants->is_cylindrical ? constants : NULL;
    return FS_OK;
}

static fs_status make_material(fs_pool *pool, const fs_material_entry *given, fs_material *material,
                               fs_error *error)
{
    *material = (fs_material){.name = given->entry.name,
                              .young = given->young,
                              .poisson = given->poisson,
                              .density = given->density,
                              .yield_strength = given->yield_strength,
                              .expansion = given->expansion,
                              .conductivity = given->conductivity,
                              .has_pointwise_pressure = given->has_pointwise_pressure,
                              .reference_temperature = given->reference_temperature,
                              .has_green_strain = given->has_green_strain};
    if (!given->law)
        return FS_OK;
    FS_TRY(fs_prepare_law(pool, given->law, material->name, given->entry.where, &material->law,
                          error));
    fs_set_constants_at_rest(material);
    return FS_OK;
}

static fs_status assign(const fs_description *description, int index, fs_model *model,
                        fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_material_entry *material = &description->materials[index];
    fs_selection selection;
    fs_material *made = &model->materials[index];
    FS_TRY(make_material(&model->pool, material, made, error));
    if (!description->needs_no_stiffness || made->young != 0)
        FS_TRY(check_constants(material, made, error));
    FS_TRY(fs_select_entry(&scratch, model, model->selections, "material", &material->entry,
                           FS_SELECT_ELEMENTS, &selection, warnings, error));
    for (fs_index i = 0; i < selection.element_count; i++) {
        uint16_t *assigned = &model->element_materials[selection.elements[i]];
        if (*assigned != NO_MATERIAL)
            return reject_overlap(model->mesh, selection.elements[i],
                                  &description->materials[*assigned].entry, &material->entry,
                                  error);
        *assigned = (uint16_t)index;
    }
    const double volume = fs_latest_selection(model->selections)->volume;
    model->volume += volume;
    model->element_mass += material->density * volume;
    return orient(&model->pool, material, &model->materials[index], error);
}

static fs_status check_every_element_has_one(const fs_model *model, fs_location where,
                                             fs_error *error)
{
    fs_index missing = 0, example = 0;
    for (fs_index element = 0; element < model->mesh->element_count; element++)
        if (model->element_materials[element] == NO_MATERIAL && missing++ == 0)
            example = element;
    if (missing == 0)
        return FS_OK;
    return FS_REJECT(error, where,
                     "no material is given for %s, such as %s\n"
                     "Add a material for them, or widen the `on` of another.",
                     fs_count_label(missing, "element").text,
                     fs_element_label(model->mesh, example).text);
}

fs_status fs_assign_materials(const fs_description *description, fs_model *model,
                              fs_warnings *warnings, fs_error *error)
{
    model->material_count = description->material_count;
    model->materials = FS_NEW(&model->pool, fs_material, model->material_count);
    model->element_materials = FS_NEW(&model->pool, uint16_t, model->mesh->element_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (fs_index element = 0; element < model->mesh->element_count; element++)
        model->element_materials[element] = NO_MATERIAL;

    bool mass_is_known = true;
    for (int index = 0; index < model->material_count; index++) {
        FS_TRY(assign(description, index, model, warnings, error));
        mass_is_known &= description->materials[index].has_density;
    }
    if (!mass_is_known)
        model->element_mass = 0;
    return check_every_element_has_one(model, description->materials[0].entry.where, error);
}
