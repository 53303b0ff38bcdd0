#include "sparse/gl/dispatch.h"

#include "shaders/shaders.h"

#include <stdio.h>
#include <string.h>

struct fs_program {
    struct fs_program *older;
    unsigned char form[sizeof(fs_shader_form)];
    GLuint name;
    GLint integers, factors; // the uniforms' locations
};

void fs_dispatch_begin(fs_dispatch *dispatch, void (*generate)(const fs_shader_form *, fs_source *))
{
    memset(dispatch, 0, sizeof *dispatch);
    dispatch->form.generate = generate;
}

void fs_dispatch_add(fs_dispatch *dispatch, const char *name, int number, fs_access access,
                     fs_array *array)
{
    const int place = dispatch->form.operand_count++;
    dispatch->form.operands[place].name = name;
    dispatch->form.operands[place].number = number;
    dispatch->form.operands[place].access = access;
    dispatch->arrays[place] = array;
}

// The body of an accessor: `before`, the segment's number, and the index between `open` and
// `close`.
static void print_segment_choice(fs_source *source, int segment_count, const char *before,
                                 const char *name, const char *open, const char *close)
{
    for (int s = segment_count - 1; s > 0; s--)
        fs_source_print(source, "    if (i >= %d * SEGMENT) %s%s_%d%si - %d * SEGMENT%s; else\n", s,
                        before, name, s, open, s, close);
    fs_source_print(source, "    %s%s_0%si%s;\n}\n", before, name, open, close);
}

static void print_accessors(const fs_shader_form *form, fs_source *source)
{
    int textures = 0, blocks = 0;
    for (int o = 0; o < form->operand_count; o++) {
        const int segments = form->operands[o].segment_count, number = form->operands[o].number;
        const bool indices = form->operands[o].access == FS_READS_INDICES;
        char name[32];
        snprintf(name, sizeof name, number == FS_NONE ? "%s" : "%s%d", form->operands[o].name,
                 number);
        if (form->operands[o].access != FS_WRITES_FLOATS) {
            for (int s = 0; s < segments; s++)
                fs_source_print(source, "layout(binding = %d) uniform %ssamplerBuffer %s_%d;\n",
                                textures++, indices ? "i" : "", name, s);
            fs_source_print(source, "%s read_%s(int i) {\n", indices ? "int" : "float", name);
            print_segment_choice(source, segments, "return texelFetch(", name, ", ", ").x");
            continue;
        }
        for (int s = 0; s < segments; s++, blocks++)
            fs_source_print(
                source,
                "layout(std430, binding = %d) restrict buffer Block%d { float %s_%d[]; };\n",
                blocks, blocks, name, s);
        fs_source_print(source, "float read_%s(int i) {\n", name);
        print_segment_choice(source, segments, "return ", name, "[", "]");
        fs_source_print(source, "void write_%s(int i, float value) {\n", name);
        print_segment_choice(source, segments, "", name, "[", "] = value");
    }
}

static fs_status find_program(fs_dispatcher *dispatcher, const fs_shader_form *form,
                              const struct fs_program **found, fs_error *error)
{
    for (*found = dispatcher->newest_program; *found; *found = (*found)->older)
        if (memcmp((*found)->form, (const unsigned char *)form, sizeof *form) == 0)
            return FS_OK;

    FS_SCRATCH(scratch);
    fs_source *source = FS_NEW(&scratch, fs_source, 1);
    FS_CHECK_MEMORY(&scratch, error);
    fs_source_print(source,
                    "#version 450\n#define GROUP_SIZE %d\n#define INTEGER_COUNT %d\n"
                    "#define FACTOR_COUNT %d\n#define SEGMENT %zu\n",
                    FS_GROUP_SIZE, FS_INTEGER_COUNT, FS_FACTOR_COUNT,
                    dispatcher->storage.segment_length);
    fs_source_include(source, "shaders/common.glsl", fs_shader_common);
    print_accessors(form, source);
    form->generate(form, source);
    GLuint name = 0;
    FS_TRY(fs_source_compile(source, &name, error));

    struct fs_program *program = FS_NEW(&dispatcher->pool, struct fs_program, 1);
    if (!program)
        return FS_OUT_OF_MEMORY(error);
    *program = (struct fs_program){dispatcher->newest_program, .name = name,
                                   .integers = glGetUniformLocation(name, "integers"),
                                   .factors = glGetUniformLocation(name, "factors")};
    memcpy(program->form, form, sizeof *form);
    *found = dispatcher->newest_program = program;
    return FS_OK;
}

static void bind_operands(const fs_gl_storage *storage, const fs_dispatch *dispatch)
{
    GLuint textures = 0, blocks = 0;
    for (int o = 0; o < dispatch->form.operand_count; o++) {
        fs_array *array = dispatch->arrays[o];
        const struct fs_mirror *mirror = array->mirror;
        if (dispatch->form.operands[o].access != FS_WRITES_FLOATS) {
            glBindTextures(textures, mirror->segment_count, mirror->textures);
            textures += mirror->segment_count;
            continue;
        }
        for (int s = 0; s < mirror->segment_count; s++)
            glBindBufferRange(GL_SHADER_STORAGE_BUFFER, blocks++, mirror->buffer,
                              fs_gl_segment_offset(storage, s),
                              fs_gl_segment_size(storage, array, s));
        array->residence = FS_ON_DEVICE;
    }
}

fs_status fs_dispatch_run(fs_dispatcher *dispatcher, fs_dispatch *dispatch, fs_error *error)
{
    fs_shader_form *form = &dispatch->form;
    for (int o = 0; o < form->operand_count; o++) {
        FS_TRY(fs_gl_upload(&dispatcher->storage, dispatch->arrays[o],
                            form->operands[o].access == FS_READS_INDICES, error));
        form->operands[o].segment_count = dispatch->arrays[o]->mirror->segment_count;
    }
    const struct fs_program *program = NULL;
    FS_TRY(find_program(dispatcher, form, &program, error));
    glUseProgram(program->name);
    glUniform1iv(program->integers, FS_INTEGER_COUNT, dispatch->integers);
    if (dispatch->factors)
        glUniform1fv(program->factors, FS_FACTOR_COUNT, dispatch->factors);
    bind_operands(&dispatcher->storage, dispatch);

    const fs_index lines =
        (dispatch->group_count + dispatcher->groups_per_axis - 1) / dispatcher->groups_per_axis;
    glDispatchCompute((dispatch->group_count + lines - 1) / lines, lines, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                    GL_BUFFER_UPDATE_BARRIER_BIT);
    return FS_OK;
}
