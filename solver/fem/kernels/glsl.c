// A kernel as the text of a shader.
#include "solver/fem/kernels/kernels.h"

#include <string.h>

// The build embeds these files.
extern const char fs_shader_factors[], fs_shader_hexahedron_forces[], fs_shader_hexahedron_shape[],
    fs_shader_isoparametric[], fs_shader_kernel_layout[], fs_shader_tangent[],
    fs_shader_tetrahedron_flows[], fs_shader_tetrahedron_forces[];

// After a failure, which marks the pool, the text is empty.
__attribute__((format(printf, 2, 3))) static const char *compose(fs_pool *pool, const char *format,
                                                                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = fs_format_list(pool, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

// GLSL has no #include of its own. Files that serve C alone are left out.
static const char *expand_includes(fs_pool *pool, const char *text)
{
    static const char *const FILES[][2] = {
        {"#include \"shaders/elements/tangent.glsl", fs_shader_tangent},
        {"#include \"shaders/elements/hexahedron_shape.glsl", fs_shader_hexahedron_shape}};
    for (const char *at; (at = strstr(text, "#include"));) {
        const char *included = "";
        for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
            if (strncmp(at, FILES[i][0], strlen(FILES[i][0])) == 0)
                included = FILES[i][1];
        text = compose(pool, "%.*s%s%s", (int)(at - text), text, included, strchr(at, '\n'));
    }
    return text;
}

// Compilers are slow with a large array of constants that a variable indexes. So each point has a
// branch of its own, which sets its weight and slopes.
static const char *look_up_point(fs_pool *pool, const fs_kernel_shape *shape)
{
    const char *text =
        "#define LOOK_UP_POINT(q) float weight = 0.0, slopes[3 * NODES]; switch (q) {";
    for (int q = 0; q < shape->points; q++) {
        const char *row = "";
        for (int a = 0; a < shape->nodes; a++) {
            const fs_vector3 slope = shape->gauss[q].basis.slopes[a];
            row = compose(pool, "%s slopes[%d] = %.8e; slopes[%d] = %.8e; slopes[%d] = %.8e;", row,
                          3 * a, slope.x, 3 * a + 1, slope.y, 3 * a + 2, slope.z);
        }
        text = compose(pool, "%s \\\ncase %d: weight = %.8e;%s break;", text, q, shape->weights[q],
                       row);
    }
    return compose(pool,
                   "%s }\n#define WEIGHT(q) weight\n#define SLOPE(q, a, k) slopes[3 * (a) + (k)]\n"
                   "#define ROLLED(count) min(count, data_count * (count))\n"
                   "#define IS_CUBE 0\n",
                   text);
}

static const char *body_of(fs_pool *pool, const fs_kernel_shape *shape)
{
    if (shape->kind == FS_TETRAHEDRON_KERNEL)
        return shape->width == 1 ? fs_shader_tetrahedron_flows : fs_shader_tetrahedron_forces;
    if (shape->kind == FS_ASSUMED_STRAIN_KERNEL)
        return fs_shader_hexahedron_forces;
    return compose(pool, "%s%s", look_up_point(pool, shape), fs_shader_isoparametric);
}

const char *fs_kernel_in_glsl(fs_pool *pool, const fs_kernel_shape *shape, int forms)
{
    const char *body = body_of(pool, shape);
    if (forms & (FS_STABILISED | FS_FACTORED))
        body = compose(pool,
                       "for (int k = 0; k < 3 * NODES; k++)\n    results[k] = 0.0;\n"
                       "if (!HAS(FS_FACTORED)) {\n%s}\n"
                       "if (HAS(FS_STABILISED | FS_FACTORED)) {\n%s}\n",
                       body, fs_shader_factors);
    return expand_includes(
        pool, compose(pool,
                      "#define NODES %d\n#define POINTS %d\n#define PRESSURES %d\n"
                      "#define HOURGLASS_MODES %d\n#define FORMS %d\n%s"
                      "int form = data_count == %d ? 0 : FORMS == FS_CURVED || data_count == %d "
                      "? FS_CURVED : int(DATA(data_count - 1));\n%s",
                      shape->nodes, shape->points, shape->pressures, shape->hourglass_modes, forms,
                      fs_shader_kernel_layout, shape->affine_count, shape->curved_count, body));
}
