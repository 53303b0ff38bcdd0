#include "io/report/feature_report.h"

#include "io/report/rows.h"

fs_label fs_face_at_label(const fs_smooth_face *face)
{
    fs_label label = {"covered by another body"};
    if (face->has_point)
        snprintf(label.text, sizeof label.text, "face_at = (%.15g, %.15g, %.15g);", face->point.x,
                 face->point.y, face->point.z);
    return label;
}

fs_label fs_face_shape_label(const fs_smooth_face *face)
{
    fs_label label;
    snprintf(label.text, sizeof label.text, "%s", face->is_flat ? "flat, oblique" : "curved");
    for (int axis = 0; face->is_flat && axis < 3; axis++) {
        const double component = fs_component(face->normal, axis);
        if (fabs(component) > 1 - 1e-8)
            snprintf(label.text, sizeof label.text, "flat, facing %c%c", component > 0 ? '+' : '-',
                     'x' + axis);
    }
    return label;
}

static const char *size_name(int dimension)
{
    return dimension == 3 ? "volume" : "area";
}

// What is only rounding beside the extent's size shows as 0.
static fs_label corner_label(const fs_extent *extent, fs_vector3 corner)
{
    const double noise = 1e-9 * fs_length(fs_subtract(extent->upper, extent->lower));
    return fs_position_label((fs_vector3){fabs(corner.x) < noise ? 0 : corner.x,
                                          fabs(corner.y) < noise ? 0 : corner.y,
                                          fabs(corner.z) < noise ? 0 : corner.z});
}

void fs_print_extent(FILE *out, int dimension, const fs_extent *extent)
{
    fprintf(out, "%s %g, from %s to %s", size_name(dimension), extent->size,
            corner_label(extent, extent->lower).text, corner_label(extent, extent->upper).text);
}

void fs_print_smooth_faces(FILE *out, const fs_features *features)
{
    fs_print_row(out, "Faces", "%s", fs_count_label(features->face_count, "face").text);
    if (features->listed_count < features->face_count)
        fprintf(out, ", of which the largest %d follow", features->listed_count);
    fputc('\n', out);
    for (int i = 0; i < features->listed_count; i++) {
        const fs_smooth_face *face = &features->faces[i];
        fprintf(out, "    %-38s %s, ", fs_face_at_label(face).text, fs_face_shape_label(face).text);
        fs_print_extent(out, 2, &face->extent);
        fputc('\n', out);
    }
}

void fs_report_bounds(cJSON *parent, fs_vector3 lower, fs_vector3 upper)
{
    cJSON *bounds = fs_json_add(parent, "bounds", cJSON_CreateArray());
    fs_json_vector(bounds, NULL, lower);
    fs_json_vector(bounds, NULL, upper);
}

void fs_report_extent(cJSON *parent, int dimension, const fs_extent *extent)
{
    fs_json_number(parent, size_name(dimension), extent->size);
    fs_report_bounds(parent, extent->lower, extent->upper);
}

void fs_report_smooth_faces(cJSON *report, const fs_features *features)
{
    fs_json_number(report, "face_count", features->face_count);
    cJSON *list = fs_json_add(report, "faces", cJSON_CreateArray());
    for (int i = 0; i < features->listed_count; i++) {
        const fs_smooth_face *face = &features->faces[i];
        cJSON *item = fs_json_add(list, NULL, cJSON_CreateObject());
        fs_report_extent(item, 2, &face->extent);
        if (face->has_point)
            fs_json_vector(item, "face_at", face->point);
        if (face->is_flat)
            fs_json_vector(item, "normal", face->normal);
    }
}
