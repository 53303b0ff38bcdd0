#include "sparse/gl/generate.h"

#include "shaders/shaders.h"

static void print_product(const fs_shader_form *form, int p, fs_source *source)
{
    const int8_t m = form->pass.products[p].matrix, v = form->pass.products[p].vector;
    const bool scalar_blocks = form->matrices[m].scalar_blocks;
    fs_source_print(source,
                    "#define PRODUCT product%d\n#define BLOCK_WIDTH %d\n#define SCALAR_BLOCKS %d\n"
                    "#define DIFFERENCED %d\n#define ROW_SUMS read_sums%d\n",
                    p, form->matrices[m].width, scalar_blocks, form->matrices[m].differenced, m);
    fs_source_print(source, "#define PART part%d\n#define LONG_ROW %d\n", p,
                    form->matrices[m].has_long_rows ? FS_LONG_ROW : 0);
    const fs_matrix_kind kind = form->matrices[m].kind;
    const bool is_full = kind == FS_FULL || kind == FS_FULL_TRANSPOSED;
    if (is_full)
        fs_source_print(
            source,
            "#define ROW_START(row) ((row) * MATRIX_COLUMNS(%d))\n#define COLUMN(k, begin) k\n", m);
    else if (kind == FS_DENSE)
        fs_source_print(source,
                        "#define ROW_START(row) ((row) * MATRIX_COLUMNS(%d))\n#define COLUMN(k, "
                        "begin) (k - begin)\n",
                        m);
    else
        fs_source_print(
            source, "#define ROW_START read_start%d\n#define COLUMN(k, begin) read_columns%d(k)\n",
            m, m);
    if (kind == FS_ELEMENTS || is_full)
        fs_source_print(source, "#define VALUES(k) 1.0\n#define X(i) read_values%d(IN_COLUMN(i))\n",
                        m);
    else
        fs_source_print(source,
                        "#define VALUES read_values%d\n#define X(i) read_vector%d(IN_COLUMN(i))\n",
                        m, v);
    fs_source_include(source, "shaders/algebra/row_product.glsl", fs_shader_row_product);
}

// Prints the row that a term scales, as component c.
static void print_operand(const fs_term_form *term, int t, fs_source *source)
{
    if (term->weights != FS_NONE)
        fs_source_print(source, "v%d[c] * ", term->weights);
    if (term->product != FS_NONE)
        fs_source_print(source, "p%d[c]", term->product);
    else if (term->diagonal != FS_NONE)
        fs_source_print(source, "d%d[c]", t);
    else
        fs_source_print(source, "v%d[c]", term->vector);
}

static void print_scalar(int place, fs_source *source)
{
    if (place == FS_NONE)
        fs_source_print(source, "1.0");
    else
        fs_source_print(source, "read_scalar%d(COLUMN_HERE)", place);
}

static void print_sum(const fs_statement_form *statement, fs_source *source)
{
    fs_source_print(source, "                v%d[c] = 0.0", statement->target);
    for (int t = 0; t < statement->term_count; t++) {
        fs_source_print(source, " + f%d * ", t);
        print_operand(&statement->terms[t], t, source);
    }
    fs_source_print(source, ";\n");
}

static void print_sum_in_two(const fs_statement_form *statement, fs_source *source)
{
    fs_source_print(source, "                vec2 sum = vec2(0.0);\n");
    for (int t = 0; t < statement->term_count; t++) {
        fs_source_print(source, "                sum = add_product(sum, f%d, ", t);
        print_operand(&statement->terms[t], t, source);
        fs_source_print(source, ");\n");
    }
    fs_source_print(source,
                    "                sum = two_sum(sum.x, sum.y);\n"
                    "                v%d[c] = sum.x;\n                v%d[c] = sum.y;\n",
                    statement->target, statement->remainder);
}

static void print_assignment(const fs_statement_form *statement, int s, fs_source *source)
{
    fs_source_print(source, "        {\n");
    for (int t = 0; t < statement->term_count; t++) {
        const fs_term_form *term = &statement->terms[t];
        fs_source_print(source, "            float f%d = factors[%d] * ratio(", t,
                        s * FS_MAX_TERMS + t);
        print_scalar(term->numerator, source);
        fs_source_print(source, ", ");
        print_scalar(term->denominator, source);
        fs_source_print(source, ");\n");
        if (term->diagonal != FS_NONE)
            fs_source_print(source, "            Row d%d = diagonal%d(row, v%d);\n", t,
                            term->diagonal, term->vector);
    }
    fs_source_print(source, "            EACH(c) {\n");
    if (statement->remainder == FS_NONE)
        print_sum(statement, source);
    else
        print_sum_in_two(statement, source);
    fs_source_print(source, "            }\n        }\n");
}

static void declare(int vector, bool fetch, bool declared[FS_PASS_VECTORS], fs_source *source)
{
    if (vector == FS_NONE || declared[vector])
        return;
    declared[vector] = true;
    fs_source_print(source, "        Row v%d;\n", vector);
    if (fetch)
        fs_source_print(source, "        FETCH(v%d, read_vector%d);\n", vector, vector);
}

// Each vector is fetched once, if it is read before it is assigned, and stored once.
static void print_statements(const fs_pass_form *pass, fs_source *source)
{
    bool declared[FS_PASS_VECTORS] = {false};
    for (int s = 0; s < pass->statement_count; s++) {
        const fs_statement_form *statement = &pass->statements[s];
        for (int t = 0; t < statement->term_count; t++) {
            declare(statement->terms[t].vector, true, declared, source);
            declare(statement->terms[t].weights, true, declared, source);
        }
        if (statement->is_inner_product) {
            const int8_t x = statement->terms[0].vector, y = statement->terms[1].vector;
            fs_source_print(source, "        EACH(c) if (LIVE(c)) sum%d += ", s);
            if (statement->is_norm)
                fs_source_print(source, "scaled_squares(v%d[c]);\n", x);
            else
                fs_source_print(source, "v%d[c] * v%d[c];\n", x, y);
            continue;
        }
        declare(statement->target, false, declared, source);
        declare(statement->remainder, false, declared, source);
        print_assignment(statement, s, source);
    }
    for (int v = 0; v < pass->vector_count; v++)
        if (pass->written[v])
            fs_source_print(source, "        STORE(v%d, write_vector%d);\n", v, v);
}

static void print_row(const fs_pass_form *pass, fs_source *source)
{
    fs_source_print(source, "void run_row(int row, int lane, bool exists) {\n");
    for (int p = 0; p < pass->product_count; p++)
        fs_source_print(source, "    Row p%d = product%d(row, lane, exists);\n", p, p);
    for (int s = 0; s < pass->statement_count; s++)
        if (pass->statements[s].is_inner_product)
            fs_source_print(source,
                            pass->statements[s].is_norm ? "    vec3 sum%d = vec3(0.0);\n"
                                                        : "    float sum%d = 0.0;\n",
                            s);

    fs_source_print(source, "    OWN_ROWS {\n");
    print_statements(pass, source);
    fs_source_print(source, "    }\n");

    for (int s = 0, part = 0; s < pass->statement_count; s++)
        if (pass->statements[s].is_inner_product)
            fs_source_print(source, "    LEAVE_%s(%d, sum%d);\n",
                            pass->statements[s].is_norm ? "NORM" : "SUM", part++, s);
    fs_source_print(source, "}\n");
}

void fs_generate_pass(const fs_shader_form *form, fs_source *source)
{
    const fs_pass_form *pass = &form->pass;
    fs_source_print(source, "#define WIDTH %d\n#define SHARED_ROWS %d\n#define STREAMS %d\n",
                    pass->width, form->shared_rows, form->streams);
    fs_source_include(source, "shaders/algebra/pass.comp", fs_shader_pass);
    for (int p = 0; p < pass->product_count; p++)
        print_product(form, p, source);
    for (int m = 0; m < pass->matrix_count; m++) {
        if (form->matrices[m].kind != FS_BLOCK_DIAGONAL)
            continue;
        fs_source_print(source, "#define PRODUCT diagonal%d\n#define VALUES read_values%d\n", m, m);
        fs_source_include(source, "shaders/algebra/diagonal_product.glsl",
                          fs_shader_diagonal_product);
    }
    print_row(pass, source);
}

void fs_generate_finish_sum(const fs_shader_form *form, fs_source *source)
{
    (void)form;
    fs_source_include(source, "shaders/algebra/finish_sum.comp", fs_shader_finish_sum);
}

void fs_generate_elements(const fs_shader_form *form, fs_source *source)
{
    fs_source_print(source, "#define WIDTH %d\n#define ELEMENT_NODES %d\n#define BATCH %d\n",
                    form->pass.width, form->element_nodes, FS_BATCH);
    fs_source_include(source, "shaders/algebra/elements.comp", fs_shader_elements);
    fs_source_print(source,
                    "void apply_element(int data_offset, int data_count, Numbers values, out "
                    "Numbers results) {\n");
    fs_source_include(source, "the elements' GLSL", form->kernel);
    fs_source_print(source, "}\n");
}

void fs_generate_full(const fs_shader_form *form, fs_source *source)
{
    fs_source_print(source, "#define TRANSPOSED %d\n",
                    form->matrices[0].kind == FS_FULL_TRANSPOSED);
    fs_source_include(source, "shaders/algebra/full.comp", fs_shader_full);
}
