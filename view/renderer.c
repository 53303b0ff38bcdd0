#include "view/renderer.h"

#include "shaders/shaders.h"

#include <GL/glew.h>
#include <string.h>

enum { PATCH_UNIT, COLOUR_MAP_UNIT };
enum { SOFTWARE_TRIANGLES = 100000, HARDWARE_TRIANGLES = 4000000, MOST_DIVISIONS = 8 };
enum { TEXELS_PER_PATCH = sizeof(fs_patch) / sizeof(vec4) };

static GLint integer_limit(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static fs_status check(fs_error *error)
{
    const GLenum code = glGetError();
    if (code == GL_NO_ERROR)
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED,
                   "OpenGL could not draw the picture (error 0x%x)\nTry a smaller one.", code);
}

static void attach_shader(GLuint program, GLenum stage, const char *text)
{
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static fs_status build_program(fs_renderer *renderer, fs_error *error)
{
    const GLuint program = renderer->program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, fs_shader_patch_vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, fs_shader_patch_fragment);
    glLinkProgram(program);
    GLint dependent = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &dependent);
    if (dependent)
        return FS_OK;
    char log[1024] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return FS_FAIL(error, FS_MACHINE_FAILED, "the OpenGL driver refuses the viewer's shaders: %s",
                   log);
}

static void upload_colour_map(void)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + COLOUR_MAP_UNIT);
    glBindTexture(GL_TEXTURE_1D, texture);
    glTexImage1D(GL_TEXTURE_1D, 0, GL_RGBA8, FS_COLOUR_STOPS, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 FS_COLOUR_MAP);
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glActiveTexture(GL_TEXTURE0 + PATCH_UNIT);
}

fs_status fs_renderer_start(fs_renderer *renderer, fs_error *error)
{
    const bool is_software = strstr((const char *)glGetString(GL_RENDERER), "llvmpipe");
    *renderer =
        (fs_renderer){.triangle_budget = is_software ? SOFTWARE_TRIANGLES : HARDWARE_TRIANGLES};
    FS_TRY(build_program(renderer, error));
    upload_colour_map();
    GLuint no_attributes;
    glGenVertexArrays(1, &no_attributes);
    glBindVertexArray(no_attributes);
    glGenBuffers(1, &renderer->patch_buffer);
    glGenBuffers(1, &renderer->line_buffer);
    glGenTextures(1, &renderer->patch_texture);
    glGenFramebuffers(2, renderer->framebuffers);
    glGenRenderbuffers(3, renderer->renderbuffers);
    return check(error);
}

static void attach_buffer(const fs_renderer *renderer, int buffer, GLenum attachment, int samples)
{
    glBindRenderbuffer(GL_RENDERBUFFER, renderer->renderbuffers[buffer]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
                                     attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24
                                                                       : GL_RGBA8,
                                     renderer->width, renderer->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER,
                              renderer->renderbuffers[buffer]);
}

static void resize(fs_renderer *renderer, const fs_canvas *canvas)
{
    const int most = integer_limit(GL_MAX_SAMPLES), samples = FS_MIN(most, 8);
    renderer->width = canvas->width;
    renderer->height = canvas->height;
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[0]);
    attach_buffer(renderer, 0, GL_COLOR_ATTACHMENT0, samples);
    attach_buffer(renderer, 1, GL_DEPTH_ATTACHMENT, samples);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[1]);
    attach_buffer(renderer, 2, GL_COLOR_ATTACHMENT0, 0);
}

// The ends of the lines along sharp sides, in the vertex shader's numbering. Returns their count.
static int list_sharp_lines(const fs_figure *figure, int divisions, GLuint vertices[])
{
    int count = 0;
    for (fs_index side = 0; side < 3 * figure->patch_count; side++)
        if (figure->patches[side / 3].nodes[3 + side % 3].look == FS_SHARP_LINE)
            for (int end = 0; end < 2 * divisions; end++, count++)
                if (vertices)
                    vertices[count] = side * (divisions + 1) + (end + 1) / 2;
    return count;
}

static fs_status upload_sharp_lines(fs_renderer *renderer, const fs_figure *figure, fs_error *error)
{
    FS_SCRATCH(scratch);
    const int count = list_sharp_lines(figure, renderer->divisions, NULL);
    GLuint *vertices = FS_NEW(&scratch, GLuint, count);
    FS_CHECK_MEMORY(&scratch, error);
    renderer->line_vertex_count = list_sharp_lines(figure, renderer->divisions, vertices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, renderer->line_buffer);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices,
                 GL_STATIC_DRAW);
    return FS_OK;
}

static fs_status upload(fs_renderer *renderer, fs_figure *figure, fs_error *error)
{
    const int most = integer_limit(GL_MAX_TEXTURE_BUFFER_SIZE) / TEXELS_PER_PATCH;
    if (figure->patch_count > most)
        return FS_FAIL(error, FS_MACHINE_FAILED,
                       "the part shows %d faces, and this OpenGL driver can draw %d\n"
                       "Open the .vtu file in ParaView instead.",
                       figure->patch_count, most);
    glBindBuffer(GL_TEXTURE_BUFFER, renderer->patch_buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(figure->patch_count * sizeof(fs_patch)),
                 figure->patches, GL_STATIC_DRAW);
    glBindTexture(GL_TEXTURE_BUFFER, renderer->patch_texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, renderer->patch_buffer);
    const double affordable = sqrt((double)renderer->triangle_budget / (figure->patch_count + 1));
    renderer->divisions = (int)fmin(fmax(affordable, 1), MOST_DIVISIONS);
    FS_TRY(upload_sharp_lines(renderer, figure, error));
    figure->is_uploaded = true;
    return FS_OK;
}

// The picture is upside down to OpenGL, whose rows then come back from the top.
static void set_camera(GLuint program, const fs_figure *figure, const fs_canvas *canvas)
{
    const float amplitude = fs_figure_amplitude(figure), depth = 4 + 2 * fabsf(amplitude);
    mat4 rotation, to_pixels, projection;
    fs_camera_rotation(&figure->camera, rotation);
    fs_camera_projection(&figure->camera, to_pixels);
    glm_ortho(0, (float)canvas->width, 0, (float)canvas->height, -depth, depth, projection);
    glm_mat4_mul(projection, to_pixels, projection);
    glUniformMatrix4fv(glGetUniformLocation(program, "rotation"), 1, GL_FALSE, rotation[0]);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, projection[0]);
}

// Dark edges would leave no colour to a part that is only a few pixels wide.
static float side_brightness(const fs_figure *figure)
{
    const fs_mesh *mesh = figure->scene->skin->mesh;
    const fs_vector3 size = fs_subtract(mesh->upper, mesh->lower);
    const double middle = fmax(fmin(size.x, size.y), fmin(fmax(size.x, size.y), size.z));
    const float pixels = (float)(middle / fs_mesh_radius(mesh)) * figure->camera.zoom;
    return glm_lerp(0.85F, 0.22F, glm_smoothstep(2, 20, pixels));
}

static void set_colouring(GLuint program, const fs_figure *figure)
{
    glUniform1i(glGetUniformLocation(program, "colour_map"), COLOUR_MAP_UNIT);
    glUniform1i(glGetUniformLocation(program, "takes_nearest"), fs_is_numbering(figure->colouring));
    glUniform1i(glGetUniformLocation(program, "has_reciprocals"), figure->has_reciprocals);
    glUniform2f(glGetUniformLocation(program, "range"), (float)figure->range[0],
                (float)figure->range[1]);
    glUniform1f(glGetUniformLocation(program, "side_brightness"), side_brightness(figure));
}

static void draw_sides(const fs_renderer *renderer)
{
    glUniform1i(glGetUniformLocation(renderer->program, "draws_sides"), true);
    glDrawElements(GL_LINES, renderer->line_vertex_count, GL_UNSIGNED_INT, NULL);
}

static void draw_patches(const fs_renderer *renderer, const fs_figure *figure,
                         const fs_canvas *canvas)
{
    const GLuint program = renderer->program;
    const int divisions = renderer->divisions;
    const float line_width = fmaxf((float)canvas->height / 900, 1);
    glUseProgram(program);
    set_camera(program, figure, canvas);
    glUniform1i(glGetUniformLocation(program, "patches"), PATCH_UNIT);
    set_colouring(program, figure);
    glUniform1i(glGetUniformLocation(program, "divisions"), divisions);
    glUniform1f(glGetUniformLocation(program, "mesh_lines"), figure->shows_edges);
    glUniform1f(glGetUniformLocation(program, "line_width"), line_width);
    glLineWidth(1.25F * line_width);
    if (figure->shows_outline && figure->displacement) { // behind all else
        glUniform1f(glGetUniformLocation(program, "amplitude"), 0);
        glUniform1i(glGetUniformLocation(program, "draws_outline"), true);
        draw_sides(renderer);
    }
    glUniform1f(glGetUniformLocation(program, "amplitude"), fs_figure_amplitude(figure));
    glUniform1i(glGetUniformLocation(program, "draws_outline"), false);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_POLYGON_OFFSET_FILL); // so that a line lies before the faces that it borders
    glPolygonOffset(line_width, 8);
    glUniform1i(glGetUniformLocation(program, "draws_sides"), false);
    glDrawArrays(GL_TRIANGLES, 0, 3 * divisions * divisions * figure->patch_count);
    draw_sides(renderer);
    glDisable(GL_DEPTH_TEST);
    glUseProgram(0);
}

fs_status fs_render(fs_renderer *renderer, fs_figure *figure, const fs_canvas *canvas,
                    fs_error *error)
{
    const int width = canvas->width, height = canvas->height;
    if (width != renderer->width || height != renderer->height)
        resize(renderer, canvas);
    if (!figure->is_uploaded)
        FS_TRY(upload(renderer, figure, error));
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[0]);
    glViewport(0, 0, width, height);
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_patches(renderer, figure, canvas);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, renderer->framebuffers[1]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->framebuffers[1]);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, canvas->pixels);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return check(error);
}
