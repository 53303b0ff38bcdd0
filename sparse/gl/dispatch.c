#include "sparse/gl/dispatch.h"

#include "shaders/shaders.h"

#include <stdio.h>
#include <string.h>

enum { LAUNCHES_PER_FLUSH = 8, MOST_WAITING = 1000 };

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

static bool writes(fs_access access)
{
    return access == FS_WRITES_FLOATS || access == FS_WRITES_QUADS;
}

// The body of an accessor: `before`, the segment's number, and the index between `open` and
// `close`.
static void print_segment_choice(fs_source *source, int segment_count, const char *length,
                                 const char *before, const char *name, const char *open,
                                 const char *close)
{
    for (int s = segment_count - 1; s > 0; s--)
        fs_source_print(source, "    if (i >= %d * %s) %s%s_%d%si - %d * %s%s; else\n", s, length,
                        before, name, s, open, s, length, close);
    fs_source_print(source, "    %s%s_0%si%s;\n}\n", before, name, open, close);
}

static void print_accessors(const fs_shader_form *form, fs_source *source)
{
    int textures = 0, blocks = 0;
    for (int o = 0; o < form->operand_count; o++) {
        const int segments = form->operands[o].segment_count, number = form->operands[o].number;
        const fs_access access = form->operands[o].access;
        const bool indices = access == FS_READS_INDICES,
                   quads = access == FS_READS_QUADS || access == FS_WRITES_QUADS;
        const char *type = indices ? "int"
                           : quads ? "vec4"
                                   : "float",
                   *length = quads ? "(SEGMENT / 4)" : "SEGMENT";
        char name[32];
        snprintf(name, sizeof name, number == FS_NONE ? "%s" : "%s%d", form->operands[o].name,
                 number);
        if (!writes(access)) {
            for (int s = 0; s < segments; s++)
                fs_source_print(source, "layout(binding = %d) uniform %ssamplerBuffer %s_%d;\n",
                                textures++, indices ? "i" : "", name, s);
            fs_source_print(source, "%s read_%s(int i) {\n", type, name);
            print_segment_choice(source, segments, length, "return texelFetch(", name, ", ",
                                 quads ? ")" : ").x");
            continue;
        }
        for (int s = 0; s < segments; s++, blocks++)
            fs_source_print(
                source, "layout(std430, binding = %d) restrict buffer Block%d { %s %s_%d[]; };\n",
                blocks, blocks, type, name, s);
        fs_source_print(source, "%s read_%s(int i) {\n", type, name);
        print_segment_choice(source, segments, length, "return ", name, "[", "]");
        fs_source_print(source, "void write_%s(int i, %s value) {\n", name, type);
        print_segment_choice(source, segments, length, "", name, "[", "] = value");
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
    fs_source_include(source, "shaders/algebra/common.glsl", fs_shader_common);
    print_accessors(form, source);
    form->generate(form, source);
    if (dispatcher->listener->show)
        dispatcher->listener->show(dispatcher->listener->context, source->text);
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
            if (writes(dispatch->form.operands[o].access))
                glBindBufferRange(GL_SHADER_STORAGE_BUFFER, blocks++, mirror->buffer,
                                  fs_gl_segment_offset(storage, mirror, s),
                                  fs_gl_segment_size(storage, mirror, s));
            else
                textures[texture_count++] = dispatch->form.operands[o].access == FS_READS_QUADS
                                                ? mirror->quad_textures[s]
                                                : mirror->textures[s];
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

void fs_dispatcher_drop_waiting(fs_dispatcher *dispatcher)
{
    dispatcher->first_waiting = NULL;
    dispatcher->waiting_count = 0;
    fs_pool_release(&dispatcher->waiting_pool);
}

fs_status fs_dispatcher_catch_up(fs_dispatcher *dispatcher, fs_error *error)
{
    fs_status status = FS_OK;
    for (const struct fs_waiting *waiting = dispatcher->first_waiting; waiting && status == FS_OK;
         waiting = waiting->next)
        status = launch(dispatcher, waiting->program, &waiting->dispatch, error);
    fs_dispatcher_drop_waiting(dispatcher);
    return status;
}

fs_status fs_dispatch_run(fs_dispatcher *dispatcher, fs_dispatch *dispatch, fs_error *error)
{
    fs_shader_form *form = &dispatch->form;
    for (int o = 0; o < form->operand_count; o++) {
        fs_array *array = dispatch->arrays[o];
        if (array->mirror && array->residence == FS_ON_HOST) // waiting work may need the old values
            FS_TRY(fs_dispatcher_catch_up(dispatcher, error));
        const fs_access access = form->operands[o].access;
        FS_TRY(fs_gl_upload(&dispatcher->storage, array,
                            access == FS_READS_INDICES ? FS_INDICES
                            : access == FS_READS_QUADS ? FS_QUADS
                                                       : FS_FLOATS,
                            error));
        form->operands[o].segment_count = array->mirror->segment_count;
        if (writes(access))
            array->residence = FS_ON_DEVICE;
    }
    struct fs_program *program = NULL;
    FS_TRY(find_program(dispatcher, form, &program, error));
    if (program->ready && !dispatcher->first_waiting)
        return launch(dispatcher, program, dispatch, error);

    struct fs_waiting *waiting = FS_NEW(&dispatcher->waiting_pool, struct fs_waiting, 1);
    FS_CHECK_MEMORY(&dispatcher->waiting_pool, error);
    waiting->program = program;
    waiting->dispatch = *dispatch;
    *(dispatcher->first_waiting ? &dispatcher->last_waiting->next : &dispatcher->first_waiting) =
        waiting;
    dispatcher->last_waiting = waiting;
    return ++dispatcher->waiting_count == MOST_WAITING ? fs_dispatcher_catch_up(dispatcher, error)
                                                       : FS_OK;
}
