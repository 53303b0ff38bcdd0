// A kernel as the text of a shader.
#include "solver/fem/kernels/kernels.h"

#include <string.h>

#define FOR_EACH_FILE(DO)                                                                          \
    DO(cube_amplitudes)                                                                            \
    DO(cube_results) DO(cube_slopes) DO(cube_sums) DO(factors) DO(hexahedron_forces)               \
        DO(hexahedron_shape) DO(isoparametric) DO(kernel_layout) DO(tangent) DO(tetrahedron_flows) \
            DO(tetrahedron_forces)

// The build embeds them.
#define DECLARE(name) extern const char fs_shader_##name[];
FOR_EACH_FILE(DECLARE)

#define LIST(name) {"#include \"shaders/elements/" #name ".glsl\"", fs_shader_##name},
static const struct {
    const char *line, *text;
} FILES[] = {FOR_EACH_FILE(LIST)};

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

// GLSL has no #include of its own.
static const char *expand_includes(fs_pool *pool, const char *text)
{
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
            const char *at = strstr(text, FILES[i].line);
            if (!at)
                continue;
            text = compose(pool, "%.*s%s%s", (int)(at - text), text, FILES[i].text,
                           at + strlen(FILES[i].line));
            has_more = true;
        }
    }
    return text;
}

static const char *rule_tables(fs_pool *pool, const fs_kernel_shape *shape)
{
    const char *weights = "", *slopes = "";
    for (int q = 0; q < shape->points; q++) {
        weights = compose(pool, "%s%s%.8e", weights, q > 0 ? ", " : "", shape->weights[q]);
        const char *row = "";
        for (int a = 0; a < shape->nodes && shape->kind == FS_ANY_SHAPE_KERNEL; a++) {
            const fs_vector3 slope = shape->gauss[q].basis.slopes[a];
            row = compose(pool, "%s%.8e, %.8e, %.8e,\n", row, slope.x, slope.y, slope.z);
        }
        slopes = compose(pool, "%s%s", slopes, row);
    }
    return compose(pool,
                   "const float weights[] = float[](%s), slopes[] = float[](%s0.0);\n"
                   "#define WEIGHT(q) weights[q]\n"
                   "#define SLOPE(q, a, k) slopes[((q) * NODES + (a)) * 3 + (k)]\n"
                   "#define IS_CUBE %d\n#define SIDE %d\n",
                   weights, slopes, shape->kind == FS_CUBE_KERNEL,
                   (int)lround(cbrt(shape->points)));
}

static const char *body_of(fs_pool *pool, const fs_kernel_shape *shape)
{
    if (shape->kind == FS_TETRAHEDRON_KERNEL)
        return shape->width == 1 ? fs_shader_tetrahedron_flows : fs_shader_tetrahedron_forces;
    if (shape->kind == FS_ASSUMED_STRAIN_KERNEL)
        return fs_shader_hexahedron_forces;
    return compose(pool, "%s%s", rule_tables(pool, shape), fs_shader_isoparametric);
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
