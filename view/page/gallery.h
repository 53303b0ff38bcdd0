// The pictures of a job, which are drawn while its results are in memory, and its convergence.
#pragma once

#include "base/progress.h"
#include "solver/model/description.h"
#include "solver/results/frame/table.h"
#include "solver/results/results.h"
#include "view/studio.h"

enum {
    FS_MOST_PICTURES = 60,
    FS_MOST_CLOSE_UPS = 12,
    FS_MOST_CURVES = 12,
    FS_MOST_CURVE_POINTS = 512
};

typedef struct {
    const char *result, *subject;
    fs_file png;
    bool is_main;     // of its result
    int hot_spot;     // of a close-up: its number in the result, from 1
    double von_mises; // there
} fs_picture;

typedef struct {
    const char *first;
    int count;
    const char *subject; // such as "modes"
} fs_solved_cases;

// One solve. A long one keeps every second point each time that it has filled the room.
typedef struct {
    fs_solved_cases cases;
    int count, stride;
    struct {
        int iterations;
        double error;
    } points[FS_MOST_CURVE_POINTS];
} fs_curve;

// Starts zeroed but for the first five; release its pool when done.
typedef struct {
    fs_studio *studio;
    const char *title;
    bool wants_picture, wants_page;
    fs_warnings *warnings;

    fs_pool pool;
    fs_skin skin;
    bool names_steps, has_failed, is_full;

    // The lowest mode that is not rigid; or else the result with the highest stress; or else the
    // first. Without bytes if there is none.
    fs_file lead;
    double lead_rank;

    int picture_count, curve_count, last_iteration;
    fs_picture pictures[FS_MOST_PICTURES];
    fs_curve *curves;
    fs_solved_cases solving;
    bool has_more_curves;
    fs_progress watcher; // whose listener goes on hearing
    const fs_progress *progress;
} fs_gallery;

// None of these fails: a job keeps its results, with a warning on why it has no pictures.

// Starts OpenGL in the background, and listens to the solver.
void fs_gallery_open(fs_gallery *gallery, const fs_mesh *mesh, bool names_steps,
                     fs_progress *progress);

// Forgets all since fs_gallery_open, which may then be called again.
void fs_gallery_discard(fs_gallery *gallery, fs_progress *progress);

// Says which load cases the iterations from now on belong to. Those of none are not plotted.
void fs_gallery_begin_solve(fs_gallery *gallery, fs_solved_cases cases);

void fs_gallery_add_conditions(fs_gallery *gallery, const char *name,
                               const fs_description *description, const fs_step *step);
void fs_gallery_add_result(fs_gallery *gallery, const char *result, const fs_row *values,
                           const fs_grid *grid);

// Close-ups of a result's hot spots, the highest regular one first. The study's results share the
// room for them; where they are too many for that, the highest stresses keep it.
void fs_gallery_add_hot_spots(fs_gallery *gallery, const char *result, const fs_grid *grid,
                              const fs_results *results, int result_count);

// The grid's label is the mode's frequency or factor. The units may be NULL.
void fs_gallery_add_mode(fs_gallery *gallery, const char *result, int number, const fs_units *units,
                         const fs_grid *grid);
