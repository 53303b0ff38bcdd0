#include "solver/results/frame/envelope.h"

#include "solver/model/quantity.h"
#include "solver/results/recovery/steps.h"

#include <string.h>

static fs_index count_of(const fs_result_frame *frame, const fs_field *field)
{
    const fs_mesh *mesh = frame->model->mesh;
    return field->location == FS_ON_POINTS  ? frame->points->count
           : field->location == FS_ON_NODES ? mesh->node_count
                                            : mesh->element_count;
}

static bool is_governed_by(const fs_result_frame *frame, int field, const char *governor)
{
    return frame->governors[field] && strcmp(frame->governors[field], governor) == 0;
}

// The values of the envelope's field of this name, which is made if it is not there yet.
static double *kept_values(fs_pool *pool, fs_result_frame *envelope, fs_field like)
{
    const fs_field *found = fs_frame_field(envelope, like.name);
    if (found)
        return (double *)found->values;
    double *values =
        FS_NEW(pool, double, (size_t)like.component_count *(size_t)count_of(envelope, &like));
    like.name = fs_format(pool, "%s", like.name);
    like.unit = like.unit ? fs_format(pool, "%s", like.unit) : NULL;
    like.values = values;
    if (!fs_pool_failed(pool))
        envelope->fields[envelope->field_count++] = like;
    return values;
}

// A governor is a scalar, or a vector that counts by its length.
static double size_at(const double values[], int component_count, fs_index place)
{
    return component_count == 1 ? values[place]
                                : fs_safe_length(((const fs_vector3 *)values)[place]);
}

static fs_status widen(fs_pool *pool, fs_result_frame *envelope, const fs_result_frame *result,
                       const fs_field *governor, fs_error *error)
{
    double *kept[FS_MAX_FIELDS] = {0};
    for (int f = 0; f < result->field_count; f++)
        if (is_governed_by(result, f, governor->name))
            kept[f] = kept_values(pool, envelope, result->fields[f]);
    fs_label name;
    snprintf(name.text, sizeof name.text, "%s_case", governor->name);
    double *cases = kept_values(pool, envelope, (fs_field){name.text, governor->location, 1});
    FS_CHECK_MEMORY(pool, error);
    const double *rivals = kept[governor - result->fields];
    const fs_index count = count_of(result, governor);
#pragma omp parallel for
    for (fs_index place = 0; place < count; place++) {
        if (!fs_is_worse(1, size_at(governor->values, governor->component_count, place),
                         result->index, size_at(rivals, governor->component_count, place),
                         (int)cases[place] - 1))
            continue;
        cases[place] = result->index + 1;
        for (int f = 0; f < result->field_count; f++) {
            const size_t width = kept[f] ? (size_t)result->fields[f].component_count : 0;
            for (size_t i = width * (size_t)place; i < width * (size_t)(place + 1); i++)
                kept[f][i] = result->fields[f].values[i];
        }
    }
    return FS_OK;
}

// A field that the envelope does not have yet is all 0, and one that it has is positive or NAN.
static void keep_least(const fs_result_frame *result, const fs_field *field, double kept[])
{
    for (fs_index place = 0, count = count_of(result, field); place < count; place++)
        kept[place] =
            kept[place] == 0 ? field->values[place] : fmin(kept[place], field->values[place]);
}

fs_status fs_widen_envelope(fs_pool *pool, fs_result_frame *envelope, const fs_result_frame *result,
                            fs_error *error)
{
    // All before the numbers of the cases, since a viewer starts with the first scalar.
    for (int f = 0; f < result->field_count; f++)
        if (result->governors[f])
            kept_values(pool, envelope, result->fields[f]);
    FS_CHECK_MEMORY(pool, error);
    for (int f = 0; f < result->field_count; f++)
        if (is_governed_by(result, f, FS_LEAST_OF_ALL))
            keep_least(result, &result->fields[f], kept_values(pool, envelope, result->fields[f]));
        else if (is_governed_by(result, f, result->fields[f].name))
            FS_TRY(widen(pool, envelope, result, &result->fields[f], error));
    return FS_OK;
}
