// Gravity, acceleration and spin.
#include "base/numeric/symmetric.h"
#include "solver/fem/distribution.h"
#include "solver/loads/kinds.h"
#include "solver/loads/masses.h"

// A part's inertia opposes its acceleration. In a spin w it pulls outwards by (w.w) r - (w.r) w,
// and against an angular acceleration a by r x a.
static fs_force_field field_of(const fs_load_entry *load)
{
    if (load->kind != FS_LOAD_SPIN)
        return (fs_force_field){fs_scale(load->kind == FS_LOAD_GRAVITY ? 1 : -1, load->vector)};
    fs_force_field field = {.origin = load->point};
    const double sign = load->pulls_inwards ? -1 : 1;
    for (int i = 0; i < 3; i++)
        field.gradient[i] = fs_add_scaled(fs_cross(load->angular_acceleration, fs_axis(i)),
                                          sign * fs_dot(load->vector, load->vector), fs_axis(i));
    fs_add_dyad(field.gradient, -sign, load->vector, load->vector);
    return field;
}

// The vectors of an element that is listed twice add up.
static fs_status spread_listed(fs_pool *pool, const fs_mesh *mesh, const fs_load_entry *load,
                               fs_force_field *field, fs_error *error)
{
    const fs_id_lists *ids = load->entry.region.places->ids;
    fs_vector3 *sums = FS_NEW(pool, fs_vector3, mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t i = 0; i < ids->element_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, ids->elements[i]);
        if (element >= 0)
            sums[element] = fs_add(sums[element], load->listed_vectors[i]);
    }
    field->in_elements = sums;
    return FS_OK;
}

static fs_status require_mass(const fs_load_job *job, fs_error *error)
{
    const fs_model *model = job->step->model;
    const fs_load_entry *entry = job->entry;
    const char *cause = entry->kind == FS_LOAD_GRAVITY ? "gravity"
                        : entry->kind == FS_LOAD_SPIN  ? "spin"
                                                       : "acceleration";
    bool has_mass = false;
    for (int i = 0; i < model->point_mass_count; i++)
        has_mass |= job->load->body.loaded_masses[i];
    for (fs_index i = 0; i < job->load->selection.element_count; i++) {
        const fs_material_entry *material =
            &job->description->materials[model->element_materials[fs_loaded_element(job->load, i)]];
        if (!entry->is_per_volume)
            FS_TRY(fs_require_density(material, cause, entry->entry.where, error));
        has_mass |= material->density > 0 || entry->is_per_volume;
    }
    if (has_mass)
        return FS_OK;
    return FS_REJECT(error, entry->entry.where,
                     "the %s of load \"%s\" acts only on elements of density 0\n"
                     "Give their material a `density` above 0.",
                     cause, entry->entry.name);
}

fs_status fs_build_body_load(const fs_load_job *job, fs_error *error)
{
    fs_step *step = job->step;
    const fs_model *model = step->model;
    const fs_load_entry *entry = job->entry;
    fs_applied_load *load = job->load;
    bool *loaded_masses;
    FS_TRY(fs_select_for_load(job, FS_SELECT_ELEMENTS, error));
    FS_TRY(fs_question_unread_masses(model, job->warnings, error));
    FS_TRY(fs_find_loaded_masses(load->pool, model, entry, &load->selection, &loaded_masses,
                                 job->warnings, error));
    load->kind = FS_BODY_LOAD;
    load->body = (fs_body_load){field_of(entry), loaded_masses};
    load->body.field.is_per_volume = entry->is_per_volume;
    if (entry->kind == FS_LOAD_SPIN)
        fs_take_spin(job);
    FS_TRY(require_mass(job, error));
    for (int i = 0; i < model->point_mass_count; i++)
        if (loaded_masses[i])
            fs_mark_distribution(&model->point_masses[i].distribution, step->singularities);
    return entry->listed_vectors
               ? spread_listed(load->pool, model->mesh, entry, &load->body.field, error)
               : FS_OK;
}
