#include "solver/analysis/mirrored_materials.h"

#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/analysis/modes/preloads.h"
#include "solver/material/reflection.h"
#include "solver/model/doubts.h"
#include "solver/model/references.h"

// Carbon fibres reach this at 0.3 degrees to the plane, which is more than rounding explains.
static const double NOTABLE_ASYMMETRY = 0.05;

typedef enum { STIFFNESS, EXPANSION, CONDUCTIVITY, PROPERTY_COUNT } material_property;
static const char *const PROPERTY_NAMES[] = {"stiffness", "thermal expansion", "conductivity"};

typedef struct {
    const fs_study_description *study;
    int load_case;
    const fs_model *model;
    bool uses[PROPERTY_COUNT];
    fs_warnings *warnings;
    fs_error *error;
} inquiry;

static bool has_property(const fs_material *material, material_property property)
{
    return property == CONDUCTIVITY ? material->conductivities != NULL
                                    : material->anisotropy != NULL;
}

static double asymmetry_of(const fs_material *material, material_property property,
                           fs_vector3 normal)
{
    if (property == STIFFNESS)
        return fs_stiffness_asymmetry(material, normal);
    const fs_stress tensor =
        property == EXPANSION ? fs_thermal_strain(material) : *material->conductivities;
    return fs_tensor_asymmetry(&tensor, normal);
}

// Cylindrical axes are not defined on their line, so this is the corner farthest from it.
static fs_vector3 point_on(const fs_mesh *mesh, fs_face face, const fs_material *material)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const int count = fs_face_corners(mesh, face, nodes);
    fs_vector3 point = mesh->positions[nodes[0]];
    double farthest = 0;
    for (int a = 0; material->cylindrical && a < count; a++) {
        const fs_vector3 *line = material->cylindrical->axes, corner = mesh->positions[nodes[a]];
        const double distance =
            fs_length(fs_cross(fs_subtract(corner, line[0]), fs_subtract(line[1], line[0])));
        point = distance > farthest ? corner : point;
        farthest = fmax(farthest, distance);
    }
    return point;
}

// The first material on the faces whose property is not symmetric about them, or NULL.
static const fs_material *find_unsymmetric(const fs_model *model, const fs_selection *cut,
                                           material_property property, fs_vector3 *position)
{
    const fs_mesh *mesh = model->mesh;
    for (const fs_face *face = cut->faces; face < cut->faces + cut->face_count; face++) {
        const fs_material *material = &model->materials[model->element_materials[face->element]];
        if (!has_property(material, property))
            continue;
        fs_material_room room;
        *position = point_on(mesh, *face, material);
        const fs_vector3 normal = fs_unit(fs_face_normal(mesh, *face, fs_face_centre(mesh, *face)));
        if (asymmetry_of(fs_material_at(material, *position, &room), property, normal) >
            NOTABLE_ASYMMETRY)
            return material;
    }
    return NULL;
}

static bool rests_on(const fs_study_description *study, int result, int load_case)
{
    bool found = result == load_case;
    if (result >= study->case_count) {
        const fs_combination_entry *combination = &study->combinations[result - study->case_count];
        for (int i = 0; i < combination->term_count; i++)
            found |= combination->terms[i].load_case == load_case;
    }
    int preloads[FS_MAX_LOAD_CASES];
    for (int k = fs_list_preloads(study, result, preloads); k-- > 0;)
        found |= preloads[k] == load_case;
    return found;
}

static fs_status doubt_material(const inquiry *job, const fs_entry *support, bool is_common,
                                const fs_selection *cut, material_property property, bool *is_found)
{
    fs_doubt doubt = {
        "unsymmetric_material", FS_ALL_RESULTS,
        property == CONDUCTIVITY ? FS_OF_EVERYTHING : FS_OF_MECHANICS,
        .remedy = "Model the whole part. If the material's axes really are mirrored at this plane, "
                  "as in a herringbone, use kind = \"sliding\"."};
    const fs_material *material = find_unsymmetric(job->model, cut, property, &doubt.position);
    *is_found = material != NULL;
    const bool concerns_all =
        is_common && (property == STIFFNESS || fs_study_is_thermal(job->study));
    for (int result = 0; material && result < fs_result_count(job->study); result++) {
        if (!rests_on(job->study, result, job->load_case))
            continue;
        doubt.result = concerns_all ? FS_ALL_RESULTS : result;
        FS_TRY(fs_raise_doubt(job->warnings, doubt, job->error,
                              "the %s of material \"%s\" is not symmetric about the plane of "
                              "symmetry \"%s\", so the whole part does not respond "
                              "symmetrically",
                              PROPERTY_NAMES[property], material->name, support->name));
    }
    return FS_OK;
}

static fs_status question_support(const inquiry *job, const fs_entry *support, bool is_common)
{
    FS_SCRATCH(scratch);
    fs_selection cut;
    FS_TRY(fs_select(&scratch, job->model->mesh, &support->region, FS_SELECT_NODES_EDGES_FACES,
                     &cut, job->warnings, job->error));
    fs_keep_outer_faces(job->model->mesh, &cut);
    bool is_found = false;
    for (material_property property = STIFFNESS; property < PROPERTY_COUNT; property++)
        if (job->uses[property] && !(property == EXPANSION && is_found))
            FS_TRY(doubt_material(job, support, is_common, &cut, property, &is_found));
    return FS_OK;
}

static bool has_anisotropy(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (model->materials[i].anisotropy || model->materials[i].conductivities)
            return true;
    return false;
}

fs_status fs_question_mirrored_materials(const fs_study_description *study, int load_case,
                                         int common_count, const fs_step *step,
                                         fs_warnings *warnings, fs_error *error)
{
    if (!has_anisotropy(step->model))
        return FS_OK;
    const fs_load_case_entry *entry = &study->cases[load_case];
    const bool deforms = entry->analysis.kind != FS_HEAT, has_heat = fs_case_has_heat(entry),
               expands = deforms && (has_heat || step->load_case.temperature_rises);
    const inquiry job = {study,    load_case, step->model, {deforms, expands, has_heat},
                         warnings, error};
    for (int i = 0; i < entry->description.support_count; i++) {
        const fs_support_entry *support = &entry->description.supports[i];
        if (support->kind == FS_SUPPORT_SYMMETRY &&
            fs_named_reference(step->model, &support->entry) < 0)
            FS_TRY(question_support(&job, &support->entry, i < common_count));
    }
    return FS_OK;
}
