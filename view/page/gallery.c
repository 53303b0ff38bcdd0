#include "view/page/gallery.h"

#include "view/close_up.h"
#include "view/conditions.h"
#include "view/entry_details.h"
#include "view/png_file.h"
#include "view/request.h"

#include <limits.h>

static void add_point(fs_curve *curve, int iterations, double error)
{
    if (curve->count == FS_MOST_CURVE_POINTS) {
        curve->count /= 2;
        curve->stride *= 2;
        for (int i = 1; i < curve->count; i++)
            curve->points[i] = curve->points[2 * i];
    }
    // The latest point always ends the curve, and stays only if it is a stride from the one before.
    const int last = curve->count - 1;
    if (last > 0 &&
        curve->points[last].iterations - curve->points[last - 1].iterations < curve->stride)
        curve->count--;
    curve->points[curve->count].iterations = iterations;
    curve->points[curve->count++].error = error;
}

// A solve begins where the count of iterations falls.
static void hear(void *context, fs_phase phase, int iterations, double error)
{
    fs_gallery *gallery = context;
    if (gallery->watcher.listener)
        gallery->watcher.listener(gallery->watcher.context, phase, iterations, error);
    if (iterations == 0 || !(error > 0) || gallery->solving.count == 0 ||
        gallery->has_more_curves || gallery->progress->increment > 0)
        return;
    if (iterations < gallery->last_iteration) {
        gallery->has_more_curves = gallery->curve_count == FS_MOST_CURVES;
        if (gallery->has_more_curves)
            return;
        gallery->curves[gallery->curve_count++] = (fs_curve){gallery->solving, 1, 1, {{0, 1}}};
    }
    gallery->last_iteration = iterations;
    add_point(&gallery->curves[gallery->curve_count - 1], iterations, error);
}

void fs_gallery_begin_solve(fs_gallery *gallery, fs_solved_cases cases)
{
    gallery->solving = cases;
    gallery->last_iteration = INT_MAX;
}

static bool is_drawing(const fs_gallery *gallery)
{
    return (gallery->wants_picture || gallery->wants_page) && !gallery->has_failed;
}

static void give_up(fs_gallery *gallery, const fs_error *error)
{
    gallery->has_failed = true;
    gallery->lead = (fs_file){0}; // it may not be the one that governs
    fs_warn(gallery->warnings, (fs_location){0}, "no picture could be drawn: %s", error->message);
}

void fs_gallery_open(fs_gallery *gallery, const fs_mesh *mesh, bool names_steps,
                     fs_progress *progress)
{
    if (!is_drawing(gallery))
        return;
    fs_studio_prepare(gallery->studio);
    gallery->names_steps = names_steps;
    gallery->curves = FS_NEW(&gallery->pool, fs_curve, FS_MOST_CURVES);
    fs_error error;
    if (fs_find_skin(&gallery->pool, mesh, &gallery->skin, &error) != FS_OK) {
        give_up(gallery, &error);
        return;
    }
    gallery->watcher = *progress;
    gallery->progress = progress;
    progress->listener = hear;
    progress->context = gallery;
}

void fs_gallery_discard(fs_gallery *gallery, fs_progress *progress)
{
    if (progress->context == gallery) {
        progress->listener = gallery->watcher.listener;
        progress->context = gallery->watcher.context;
    }
    fs_pool_release(&gallery->pool);
    *gallery = (fs_gallery){gallery->studio, gallery->title, gallery->wants_picture,
                            gallery->wants_page, gallery->warnings};
}

static bool has_room(fs_gallery *gallery)
{
    gallery->is_full |= gallery->picture_count == FS_MOST_PICTURES;
    return gallery->wants_page && !gallery->is_full;
}

// Releases the figure, whether or not it could be composed.
static fs_status develop(fs_gallery *gallery, fs_figure *figure, fs_status composed, fs_file *png,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_canvas canvas;
    fs_status status = composed;
    if (status == FS_OK)
        status = fs_canvas_create(&scratch, FS_USUAL_WIDTH, FS_USUAL_HEIGHT, &canvas, error);
    if (status == FS_OK)
        status = fs_studio_draw(gallery->studio, figure, &canvas, error);
    fs_pool_release(&figure->pool);
    FS_TRY(status);
    return fs_encode_png(&gallery->pool, &canvas, png, error);
}

// It goes on the page, if there is room.
static fs_status draw(fs_gallery *gallery, const char *step, const fs_scene *scene,
                      const char *field, bool is_main, fs_file *png, fs_error *error)
{
    const fs_view_request request = {.field = field};
    fs_figure figure = {0};
    FS_TRY(
        develop(gallery, &figure, fs_compose_figure(&request, scene, &figure, error), png, error));
    const fs_picture picture = {fs_format(&gallery->pool, "%s", step),
                                fs_format(&gallery->pool, "%s",
                                          scene->is_mode ? scene->step
                                          : scene->grid  ? fs_colouring_title(figure.colouring).text
                                                         : scene->subject),
                                *png, is_main};
    FS_CHECK_MEMORY(&gallery->pool, error);
    if (has_room(gallery))
        gallery->pictures[gallery->picture_count++] = picture;
    return FS_OK;
}

void fs_gallery_add_conditions(fs_gallery *gallery, const char *name,
                               const fs_description *description, const fs_step *step)
{
    if (!is_drawing(gallery) || !has_room(gallery))
        return;
    fs_scene scene = {&gallery->skin, gallery->title, gallery->names_steps ? name : NULL};
    fs_error error;
    fs_file png;
    if (fs_show_conditions(&scene, description, step, &error) != FS_OK ||
        draw(gallery, name, &scene, NULL, false, &png, &error) != FS_OK)
        give_up(gallery, &error);
    fs_pool_release(&scene.pool);
}

// A result ranks by its stress, below every mode. An envelope, and a result without stress, come
// last.
static double static_rank(const fs_scene *scene)
{
    const fs_field *field = fs_find_field(scene->grid, "von_mises");
    if (!field || fs_find_field(scene->grid, "von_mises_case"))
        return -INFINITY;
    fs_field_extreme extremes[2];
    fs_find_extremes(scene, (fs_colouring){field}, extremes);
    return -1 / extremes[1].value;
}

static bool has_values(const fs_scene *scene, const fs_field *field)
{
    fs_field_extreme extremes[2];
    fs_find_extremes(scene, fs_first_colouring_of(field), extremes);
    return !isnan(extremes[1].value);
}

static fs_status draw_result(fs_gallery *gallery, const char *step, const fs_scene *scene,
                             double rank, fs_error *error)
{
    const bool leads = !gallery->lead.bytes || rank > gallery->lead_rank;
    fs_file png = {0};
    if (has_room(gallery) || (leads && gallery->wants_picture))
        FS_TRY(
            draw(gallery, step, scene, NULL, !scene->is_mode || (leads && rank > 0), &png, error));
    if (leads && png.bytes) {
        gallery->lead = png;
        gallery->lead_rank = rank;
    }
    static const char *const FURTHER[] = {"plastic_strain", "contact_pressure", "contact_gap",
                                          "displacement",   "temperature",      "heat_flux"};
    for (size_t i = 0; i < sizeof FURTHER / sizeof *FURTHER; i++) {
        const fs_field *field = fs_find_field(scene->grid, FURTHER[i]);
        if (field && field != fs_default_colouring(scene).field && has_room(gallery) &&
            has_values(scene, field))
            FS_TRY(draw(gallery, step, scene, FURTHER[i], false, &png, error));
    }
    return FS_OK;
}

static void add_step(fs_gallery *gallery, const char *result, const char *caption,
                     bool has_large_displacement, const fs_grid *grid)
{
    if (!is_drawing(gallery))
        return;
    const fs_scene scene = {&gallery->skin,
                            gallery->title,
                            caption,
                            .length_unit = grid->length_unit,
                            .grid = grid,
                            .is_mode = grid->label_name != NULL,
                            has_large_displacement};
    const double rank = !scene.is_mode    ? static_rank(&scene)
                        : grid->label > 0 ? 1 / grid->label
                                          : 0;
    fs_error error;
    if (draw_result(gallery, result, &scene, rank, &error) != FS_OK)
        give_up(gallery, &error);
}

void fs_gallery_add_result(fs_gallery *gallery, const char *result, const fs_row *values,
                           const fs_grid *grid)
{
    const char *name = gallery->names_steps ? result : NULL;
    const fs_cell *is_large = fs_find_cell(values, "large_displacement");
    const double factor = fs_number_in(values, "load_factor");
    const fs_detail partial = fs_partial_load_caption(name, factor);
    add_step(gallery, result, isnan(factor) ? name : partial.text, is_large && is_large->flag,
             grid);
}

// A free place, or that of the lowest close-up if the stress is higher; or NULL.
static fs_picture *place_for_close_up(fs_gallery *gallery, double von_mises)
{
    fs_picture *lowest = NULL;
    int count = 0;
    for (fs_picture *each = gallery->pictures; each < gallery->pictures + gallery->picture_count;
         each++)
        if (each->hot_spot > 0) {
            count++;
            lowest = !lowest || each->von_mises < lowest->von_mises ? each : lowest;
        }
    if (count < FS_MOST_CLOSE_UPS && has_room(gallery))
        return &gallery->pictures[gallery->picture_count];
    return lowest && lowest->von_mises < von_mises ? lowest : NULL;
}

static fs_status draw_close_up(fs_gallery *gallery, const char *result, const fs_scene *scene,
                               fs_peak peak, int number, fs_error *error)
{
    fs_picture *place = place_for_close_up(gallery, peak.value);
    if (!place)
        return FS_OK;
    fs_picture picture = {fs_format(&gallery->pool, "%s", result),
                          fs_format(&gallery->pool, "Hot spot %d", number), .hot_spot = number,
                          peak.value};
    FS_CHECK_MEMORY(&gallery->pool, error);
    fs_figure figure = {0};
    FS_TRY(
        develop(gallery, &figure,
                fs_compose_close_up(scene, peak.node, peak.value, picture.subject, &figure, error),
                &picture.png, error));
    gallery->picture_count += place == &gallery->pictures[gallery->picture_count];
    *place = picture;
    return FS_OK;
}

void fs_gallery_add_hot_spots(fs_gallery *gallery, const char *result, const fs_grid *grid,
                              const fs_results *results, int result_count)
{
    if (!is_drawing(gallery) || !gallery->wants_page)
        return;
    const fs_scene scene = {&gallery->skin, gallery->title, gallery->names_steps ? result : NULL,
                            .length_unit = grid->length_unit, .grid = grid};
    const fs_hot_spot *spots = results->hot_spots;
    int regular = 0;
    while (regular < results->hot_spot_count && spots[regular].peak.singularity != FS_SMOOTH)
        regular++;
    const int share = FS_MIN(FS_MAX(FS_MOST_CLOSE_UPS / result_count, 1), results->hot_spot_count);
    for (int turn = 0; turn < share && is_drawing(gallery); turn++) {
        const int i = regular == results->hot_spot_count ? turn
                      : turn == 0                        ? regular
                                                         : turn - (turn <= regular);
        fs_error error;
        if (draw_close_up(gallery, result, &scene, spots[i].peak, i + 1, &error) != FS_OK)
            give_up(gallery, &error);
    }
}

void fs_gallery_add_mode(fs_gallery *gallery, const char *result, int number, const fs_units *units,
                         const fs_grid *grid)
{
    add_step(gallery, result,
             fs_mode_caption(gallery->names_steps ? result : NULL, number, grid->label_name,
                             grid->label, units)
                 .text,
             false, grid);
}
