#include "sparse/gl/dispatch.h"

#include "shaders/shaders.h"

#include <stdio.h>
#include <string.h>

enum { LAUNCHES_PER_FLUSH = 8 };

struct fs_program {
    struct fs_program *older;
    unsigned char form[sizeof(fs_shader_form)];
    GLuint name;
    fs_source source;
    bool ready;
    GLint integers, factors; // the uniforms' locations
};

struct fs_waiting {
    struct fs_waiting *next;
    struct fs_program *program;
    fs_dispatch dispatch;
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
                              struct fs_program **found, fs_error *error)
{
    for (*found = dispatcher->newest_program; *found; *found = (*found)->older)
        if (memcmp((*found)->form, (const unsigned char *)form, sizeof *form) == 0)
            return FS_OK;

    struct fs_program *program = FS_NEW(&dispatcher->pool, struct fs_program, 1);
    if (!program)
        return FS_OUT_OF_MEMORY(error);
    fs_source *source = &program->source;
    fs_source_print(source,
                    "#version 450\n#define GROUP_SIZE %d\n#define INTEGER_COUNT %d\n"
                    "#define FACTOR_COUNT %d\n#define SEGMENT %zu\n",
                    FS_GROUP_SIZE, FS_INTEGER_COUNT, FS_FACTOR_COUNT,
                    dispatcher->storage.segment_length);
    fs_source_include(source, "shaders/common.glsl", fs_shader_common);
    print_accessors(form, source);
    form->generate(form, source);
    program->name = fs_source_start_compiling(source);
    program->older = dispatcher->newest_program;
    memcpy(program->form, form, sizeof *form);
    *found = dispatcher->newest_program = program;
    return FS_OK;
}

static void bind_operands(const fs_gl_storage *storage, const fs_dispatch *dispatch)
{
    GLuint textures[FS_MAX_OPERANDS * FS_MAX_SEGMENTS], blocks = 0;
    GLsizei texture_count = 0;
    for (int o = 0; o < dispatch->form.operand_count; o++) {
        const struct fs_mirror *mirror = dispatch->arrays[o]->mirror;
        for (int s = 0; s < mirror->segment_count; s++)
            if (dispatch->form.operands[o].access == FS_WRITES_FLOATS)
                glBindBufferRange(GL_SHADER_STORAGE_BUFFER, blocks++, mirror->buffer,
                                  fs_gl_segment_offset(storage, mirror, s),
                                  fs_gl_segment_size(storage, mirror, s));
            else
                textures[texture_count++] = mirror->textures[s];
    }
    glBindTextures(0, texture_count, textures);
}

static fs_status launch(fs_dispatcher *dispatcher, struct fs_program *program,
                        const fs_dispatch *dispatch, fs_error *error)
{
    if (!program->ready) {
        FS_TRY(fs_source_finish_compiling(&program->source, program->name, error));
        program->integers = glGetUniformLocation(program->name, "integers");
        program->factors = glGetUniformLocation(program->name, "factors");
        program->ready = true;
    }
    glUseProgram(program->name);
    glUniform1iv(program->integers, FS_INTEGER_COUNT, dispatch->integers);
    glUniform1fv(program->factors, FS_FACTOR_COUNT, dispatch->factors);
    bind_operands(&dispatcher->storage, dispatch);

    const fs_index lines =
        (dispatch->group_count + dispatcher->groups_per_axis - 1) / dispatcher->groups_per_axis;
    glDispatchCompute((dispatch->group_count + lines - 1) / lines, lines, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                    GL_BUFFER_UPDATE_BARRIER_BIT);
    // Drivers hold commands back until asked for a result; the GPU should work while we queue more.
    if (++dispatcher->launches % LAUNCHES_PER_FLUSH == 0)
        glFlush();
    return FS_OK;
}

fs_status fs_dispatcher_catch_up(fs_dispatcher *dispatcher, fs_error *error)
{
    for (; dispatcher->first_waiting; dispatcher->first_waiting = dispatcher->first_waiting->next)
        FS_TRY(launch(dispatcher, dispatcher->first_waiting->program,
                      &dispatcher->first_waiting->dispatch, error));
    return FS_OK;
}

fs_status fs_dispatch_run(fs_dispatcher *dispatcher, fs_dispatch *dispatch, fs_error *error)
{
    fs_shader_form *form = &dispatch->form;
    for (int o = 0; o < form->operand_count; o++) {
        fs_array *array = dispatch->arrays[o];
        if (array->mirror && array->residence == FS_ON_HOST) // waiting work may need the old values
            FS_TRY(fs_dispatcher_catch_up(dispatcher, error));
        FS_TRY(fs_gl_upload(&dispatcher->storage, array,
                            form->operands[o].access == FS_READS_INDICES, error));
        form->operands[o].segment_count = array->mirror->segment_count;
        if (form->operands[o].access == FS_WRITES_FLOATS)
            array->residence = FS_ON_DEVICE;
    }
    struct fs_program *program = NULL;
    FS_TRY(find_program(dispatcher, form, &program, error));
    if (program->ready && !dispatcher->first_waiting)
        return launch(dispatcher, program, dispatch, error);

    struct fs_waiting *waiting = FS_NEW(&dispatcher->storage.pool, struct fs_waiting, 1);
    FS_CHECK_MEMORY(&dispatcher->storage.pool, error);
    waiting->program = program;
    waiting->dispatch = *dispatch;
    *(dispatcher->first_waiting ? &dispatcher->last_waiting->next : &dispatcher->first_waiting) =
        waiting;
    dispatcher->last_waiting = waiting;
    return FS_OK;
}
