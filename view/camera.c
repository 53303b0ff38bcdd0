#include "view/camera.h"

static const float LEAST_ZOOM = 5, GREATEST_ZOOM = 1e7F;

void fs_camera_look_from(fs_camera *camera, fs_vector3 eye)
{
    const double level = hypot(eye.x, eye.y);
    camera->azimuth = level > 0 ? (float)atan2(eye.x, -eye.y) : 0;
    camera->elevation = (float)atan2(eye.z, level);
}

void fs_camera_rotation(const fs_camera *camera, mat4 rotation)
{
    glm_rotate_make(rotation, camera->elevation - GLM_PI_2f, GLM_XUP);
    glm_rotate(rotation, -camera->azimuth, GLM_ZUP);
}

void fs_camera_projection(const fs_camera *camera, mat4 projection)
{
    mat4 rotation;
    fs_camera_rotation(camera, rotation);
    glm_translate_make(projection, (vec3){(float)camera->centre.x, (float)camera->centre.y, 0});
    glm_scale(projection, (vec3){camera->zoom, -camera->zoom, 1});
    glm_mat4_mul(projection, rotation, projection);
    glm_translate(projection, (vec3){-camera->target[0], -camera->target[1], -camera->target[2]});
}

void fs_camera_pivot_on(fs_camera *camera, vec3 point)
{
    mat4 projection;
    vec3 pixel;
    fs_camera_projection(camera, projection);
    glm_mat4_mulv3(projection, point, 1, pixel);
    glm_vec3_copy(point, camera->target);
    camera->centre = (fs_spot){pixel[0], pixel[1]};
}

void fs_camera_zoom(fs_camera *camera, fs_spot spot, float factor)
{
    const float zoom = glm_clamp(camera->zoom * factor, LEAST_ZOOM, GREATEST_ZOOM);
    const double growth = zoom / camera->zoom;
    camera->centre = (fs_spot){spot.x + growth * (camera->centre.x - spot.x),
                               spot.y + growth * (camera->centre.y - spot.y)};
    camera->zoom = zoom;
}
