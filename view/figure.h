// A scene as it is shown: what colours it, how it is deformed and cut, and from where it is seen.
#pragma once

#include "view/camera.h"
#include "view/colouring.h"
#include "view/patch.h"

typedef struct {
    bool is_on;
    int axis;
    double position; // in the undeformed part
    double side;     // 1 takes away what lies beyond it, -1 what lies before
} fs_cutting_plane;

// The surroundings of one node, shown in place of the whole part.
typedef struct {
    double radius;       // 0 for the whole part
    fs_field_extreme at; // marked in place of the extremes
    const char *name;
} fs_focus;

// Starts zeroed; release its pool when done.
typedef struct {
    const fs_scene *scene;
    fs_camera camera;
    fs_focus focus;
    double magnification;                         // of the displacement
    bool shows_edges, shows_marks, shows_outline; // the last is of the undeformed part

    // Call fs_figure_update after changing these.
    fs_colouring colouring;
    fs_cutting_plane cut;
    bool has_own_range;
    double range[2]; // the values at the ends of the colour map

    fs_field_extreme extremes[2];
    const fs_field *displacement; // or NULL
    double largest_displacement;
    bool has_reciprocals;
    fs_pool pool;
    fs_index patch_count;
    fs_patch *patches;
    fs_face *patch_faces; // side -1 for those of a cut, and element -1 for those of a glyph
    bool is_uploaded;     // the renderer holds these patches
    double swing;         // the share of the magnification in this frame of an animation
} fs_figure;

// Takes up a scene with the usual field and magnification, and leaves camera and cut as they are.
void fs_figure_show(fs_figure *figure, const fs_scene *scene);

// So that the largest displacement is easy to see, but never shrunk. A large one is true to scale.
double fs_usual_magnification(const fs_figure *figure);

// Through the middle of the part, open towards the camera.
fs_cutting_plane fs_middle_cut(const fs_figure *figure, int axis);

fs_status fs_figure_update(fs_figure *figure, fs_error *error);

// What is interpolated for a value: its place from 0 to 1 along the colour map. For a safety factor
// it is the reciprocal, which is as smooth as the stress.
double fs_figure_shade(const fs_figure *figure, double value);

// Patches and camera work in units of the mesh's radius, about its centre.
fs_vector3 fs_figure_coordinates(const fs_figure *figure, fs_vector3 position);

// What a patch's motions are multiplied by. They are in units of the largest displacement.
float fs_figure_amplitude(const fs_figure *figure);

// Where an extreme is drawn. False if it is cut away.
bool fs_figure_place(const fs_figure *figure, fs_field_extreme extreme, vec3 place);

// Where the deformed nodes of a patch go.
void fs_transform_patch(const fs_patch *patch, float amplitude, mat4 transform, vec3 nodes[6]);

// Makes the part, or its focus, fill the box.
void fs_figure_fit(fs_figure *figure, fs_box stage);

typedef struct {
    fs_face face;
    fs_vector3 position; // in the undeformed part
    double value;        // NAN where there is none
    vec3 place, motion;  // as in a patch
    float depth;
} fs_reading;

// What is seen of the part at a pixel. False if nothing is.
bool fs_figure_read(const fs_figure *figure, fs_spot spot, fs_reading *reading);
