// A parallel projection that turns about a target, with z upright.
#pragma once

#include "base/vector3.h"
#include "view/canvas.h"

#define CGLM_ALL_UNALIGNED
#include <cglm/cglm.h>

typedef struct {
    float azimuth, elevation; // of the eye, in radians; at 0 it looks along +y
    vec3 target;
    fs_spot centre; // where the target is on the canvas
    float zoom;     // pixels to a unit
} fs_camera;

static const fs_vector3 FS_USUAL_EYE = {1, -1.3, 0.9};

void fs_camera_look_from(fs_camera *camera, fs_vector3 eye);

// To x rightwards, y upwards and z towards the eye.
void fs_camera_rotation(const fs_camera *camera, mat4 rotation);

// To pixels from the top left, and the distance from the target towards the eye.
void fs_camera_projection(const fs_camera *camera, mat4 projection);

// Makes a point the target, without moving the picture.
void fs_camera_pivot_on(fs_camera *camera, vec3 point);

// What is at the spot stays there.
void fs_camera_zoom(fs_camera *camera, fs_spot spot, float factor);
