// Which fields a result has. A new one is an entry in one of the two lists here.
#include "solver/results/contact/results.h"
#include "solver/results/frame/frame.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/cylindrical.h"
#include "solver/results/recovery/steps.h"

#include <string.h>

typedef struct {
    fs_field field; // but for its unit
    fs_measure measure;
    const char *governor; // as in the frame's `governors`

    // The rest is for a field that the results do not keep. It is recovered from the elements, or
    // follows from the others point by point.
    fs_status (*recover)(const fs_step *, const fs_results *, double values[], fs_error *);
    void (*evaluate)(const fs_result_frame *frame, fs_index point, double values[]);
    bool (*applies)(const fs_model *model); // NULL: the case must ask for it by name
    fs_column peak;                         // of a scalar, if the reports give its largest value
} field_kind;

// The stress intensity: the largest principal stress less the smallest.
static void tresca(const fs_result_frame *frame, fs_index point, double values[])
{
    *values = fs_tresca(fs_stress_invariants_of(&frame->results->stresses[point]));
}

static bool has_axis(const fs_model *model)
{
    return model->requests.cylinder.is_given;
}

static fs_cylindrical_frame axes_at(const fs_result_frame *frame, fs_index point)
{
    const fs_mesh *mesh = frame->model->mesh;
    return fs_cylindrical_frame_at(
        mesh, &frame->model->requests.cylinder,
        fs_loaded_shape(frame->step)->mesh->positions[fs_point_node(mesh, frame->points, point)]);
}

static void cylindrical_displacement(const fs_result_frame *frame, fs_index node, double values[])
{
    const fs_cylindrical_frame axes = axes_at(frame, node);
    const fs_vector3 turned =
        fs_cylindrical_vector(&axes, frame->results->equilibrium->displacements[node]);
    memcpy(values, &turned, sizeof turned);
}

static void cylindrical_stress(const fs_result_frame *frame, fs_index point, double values[])
{
    const fs_cylindrical_frame axes = axes_at(frame, point);
    const fs_stress turned = fs_cylindrical_stress(&axes, &frame->results->stresses[point]);
    memcpy(values, &turned, sizeof turned);
}

static const field_kind DERIVED[] = {
    {{"strain", FS_ON_POINTS, 6, NULL, FS_TENSOR_COMPONENTS}, .recover = fs_recover_strains},
    {{"tresca", FS_ON_POINTS, 1},
     FS_AS_STRESS,
     .governor = "tresca",
     .evaluate = tresca,
     .peak = {"max_tresca", "Peak Tresca stress", FS_AS_STRESS, .severity = 1}},
    {{"cylindrical_displacement", FS_ON_NODES, 3, NULL, FS_CYLINDRICAL_AXES},
     FS_AS_LENGTH,
     .evaluate = cylindrical_displacement,
     .applies = has_axis},
    {{"cylindrical_stress", FS_ON_POINTS, 6, NULL, FS_CYLINDRICAL_COMPONENTS},
     FS_AS_STRESS,
     .evaluate = cylindrical_stress,
     .applies = has_axis},
};
enum { DERIVED_COUNT = sizeof DERIVED / sizeof *DERIVED };

static const char *unit_of(fs_pool *pool, const fs_units *units, const field_kind *kind)
{
    const fs_label unit = fs_unit_of(units, kind->measure);
    return *unit.text ? fs_format(pool, "%s", unit.text) : NULL;
}

static void add_field(fs_pool *pool, fs_result_frame *frame, const field_kind *kind,
                      const double values[])
{
    frame->governors[frame->field_count] = kind->governor;
    fs_field *field = &frame->fields[frame->field_count++];
    *field = kind->field;
    field->values = values;
    field->unit = unit_of(pool, frame->model->units, kind);
}

// Those that the results lack have no values.
static int list_recovered(const fs_results *results, field_kind listed[FS_MAX_FIELDS])
{
    const fs_heat_results *heat = results->heat ? results->heat : &(fs_heat_results){0};
    const fs_contact_results *contact =
        results->contact ? results->contact : &(fs_contact_results){0};
    const field_kind kinds[] = {
        {{"displacement", FS_ON_NODES, 3, (const double *)results->equilibrium->displacements,
          FS_AXES},
         FS_AS_LENGTH,
         "displacement"},
        {{"stress", FS_ON_POINTS, 6, (const double *)results->stresses, FS_TENSOR_COMPONENTS},
         FS_AS_STRESS,
         "von_mises"},
        {{"von_mises", FS_ON_POINTS, 1, results->von_mises}, FS_AS_STRESS, "von_mises"},
        {{"principal_stress", FS_ON_POINTS, 3, (const double *)results->principal_stresses,
          FS_PRINCIPAL_RANKS},
         FS_AS_STRESS},
        {{"mesh_error", FS_ON_CELLS, 1, results->element_errors}},
        // After yield, the highest stress need not come with the least safety.
        {{"safety_factor", FS_ON_POINTS, 1, results->safety_factors},
         .governor = results->plastic_strains ? FS_LEAST_OF_ALL : "von_mises"},
        {{"plastic_strain", FS_ON_POINTS, 1, results->plastic_strains},
         .governor = "plastic_strain"},
        {{"contact_pressure", FS_ON_NODES, 1, contact->pressures},
         FS_AS_STRESS,
         "contact_pressure"},
        {{"contact_gap", FS_ON_NODES, 1, contact->gaps}, FS_AS_LENGTH},
        {{"contact_slip", FS_ON_NODES, 1, contact->slips}, FS_AS_LENGTH},
        {{"contact_status", FS_ON_NODES, 1, contact->statuses}, .governor = "contact_pressure"},
        {{"temperature", FS_ON_NODES, 1, heat->solve.temperatures, .has_offset = true}},
        {{"heat_flux", FS_ON_POINTS, 3, (const double *)heat->fluxes, FS_AXES}, FS_AS_HEAT_FLUX},
    };
    memcpy(listed, kinds, sizeof kinds);
    return sizeof kinds / sizeof *kinds;
}

static fs_status add_derived_field(fs_pool *pool, fs_result_frame *frame, const field_kind *kind,
                                   fs_error *error)
{
    const fs_mesh *mesh = frame->model->mesh;
    const size_t width = (size_t)kind->field.component_count;
    const fs_index count =
        kind->field.location == FS_ON_NODES ? mesh->node_count : frame->points->count;
    double *values = FS_NEW(pool, double, width *(size_t)count);
    FS_CHECK_MEMORY(pool, error);
    if (kind->recover) {
        FS_TRY(kind->recover(frame->step, frame->results, values, error));
    } else {
#pragma omp parallel for
        for (fs_index point = 0; point < count; point++)
            kind->evaluate(frame, point, values + width * (size_t)point);
    }
    add_field(pool, frame, kind, values);
    if (kind->peak.key) {
        fs_peak peak = {.value = -INFINITY};
        for (fs_index point = 0; point < count; point++)
            fs_consider_peak(mesh, &peak, values[point], fs_point_node(mesh, frame->points, point));
        fs_put_peak(frame->values, kind->peak, mesh, peak.value, peak.node);
    }
    return FS_OK;
}

fs_status fs_add_result_fields(fs_pool *pool, fs_result_frame *frame, fs_error *error)
{
    field_kind recovered[FS_MAX_FIELDS];
    for (int i = 0, count = list_recovered(frame->results, recovered); i < count; i++)
        if (recovered[i].field.values)
            add_field(pool, frame, &recovered[i], recovered[i].field.values);
    for (int i = 0; !frame->results->has_only_heat && i < DERIVED_COUNT; i++)
        if (DERIVED[i].applies ? DERIVED[i].applies(frame->model)
                               : fs_asks_for_field(&frame->model->requests, DERIVED[i].field.name))
            FS_TRY(add_derived_field(pool, frame, &DERIVED[i], error));
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

int fs_list_optional_fields(const char *names[FS_MAX_FIELDS])
{
    int count = 0;
    for (int i = 0; i < DERIVED_COUNT; i++)
        if (!DERIVED[i].applies)
            names[count++] = DERIVED[i].field.name;
    return count;
}

bool fs_asks_for_field(const fs_requests *requests, const char *name)
{
    const char *names[FS_MAX_FIELDS];
    for (int i = fs_list_optional_fields(names); i-- > 0;)
        if (strcmp(names[i], name) == 0)
            return requests->optional_fields >> i & 1;
    return false;
}

void fs_describe_result_field(fs_pool *pool, const fs_units *units, fs_field *field)
{
    field_kind recovered[FS_MAX_FIELDS];
    const int count = list_recovered(&(fs_results){.equilibrium = &(fs_state){0}}, recovered);
    for (int i = 0; i < count + DERIVED_COUNT; i++) {
        const field_kind *kind = i < count ? &recovered[i] : &DERIVED[i - count];
        if (strcmp(kind->field.name, field->name) != 0 ||
            kind->field.component_count != field->component_count)
            continue;
        field->component_names = kind->field.component_names;
        field->has_offset = kind->field.has_offset;
        field->unit = unit_of(pool, units, kind);
    }
}

// A shape has no unit.
void fs_add_mode_fields(fs_result_frame *frame)
{
    frame->fields[frame->field_count++] =
        (fs_field){"displacement", FS_ON_NODES, 3, (const double *)frame->mode->shape, FS_AXES};
}

const fs_field *fs_frame_field(const fs_result_frame *frame, const char *name)
{
    for (int i = 0; i < frame->field_count; i++)
        if (strcmp(frame->fields[i].name, name) == 0)
            return &frame->fields[i];
    return NULL;
}
