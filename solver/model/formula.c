#include "solver/model/formula.h"

#include "mesh/label.h"

#include <ctype.h>
#include <muParserDLL.h>
#include <stdio.h>
#include <string.h>

enum { SMALLEST_THREADED = 4096 };

// Of muparser's error codes, which its C header does not name.
enum {
    UNKNOWN_TOKEN = 1,
    UNEXPECTED_END = 2,
    UNEXPECTED_COMMA = 3,
    UNEXPECTED_ARGUMENT = 4,
    MISSING_BRACKET = 11,
    TOO_MANY_ARGUMENTS = 14,
    TOO_FEW_ARGUMENTS = 15,
};

// Unlike fmin and fmax, these do not hide an undefined value.
static double smaller(double a, double b)
{
    return a < b || isnan(a) ? a : b;
}

static double larger(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

// Every function takes a fixed number of arguments, so that a decimal comma cannot pass for a
// separator.
static muParserHandle_t create_parser(const char *text, fs_vector3 *position)
{
    static const struct {
        const char *name;
        muFun1_t function;
    } UNARY[] = {{"sqrt", sqrt}, {"abs", fabs},  {"exp", exp},   {"ln", log},    {"log", log},
                 {"sin", sin},   {"cos", cos},   {"tan", tan},   {"asin", asin}, {"acos", acos},
                 {"atan", atan}, {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"log10", log10}};
    muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
    mupClearFun(parser);
    mupClearConst(parser);
    for (size_t i = 0; i < sizeof UNARY / sizeof *UNARY; i++)
        mupDefineFun1(parser, UNARY[i].name, UNARY[i].function, true);
    mupDefineFun2(parser, "atan2", atan2, true);
    mupDefineFun2(parser, "min", smaller, true);
    mupDefineFun2(parser, "max", larger, true);
    mupDefineConst(parser, "pi", M_PI);
    mupDefineVar(parser, "x", &position->x);
    mupDefineVar(parser, "y", &position->y);
    mupDefineVar(parser, "z", &position->z);
    mupSetExpr(parser, text);
    return parser;
}

static fs_formula_fault fault_at(ptrdiff_t offset, const char *what)
{
    fs_formula_fault fault = {(int)offset};
    snprintf(fault.what, sizeof fault.what, "%s", what);
    return fault;
}

// muparser would take a comma outside brackets for a list of results, and "=" for an assignment.
static fs_formula_fault check_characters(const char *text)
{
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ',' && depth <= 0)
            return fault_at(at - text, "a comma cannot stand here; decimals take a point");
        if (*at == '=' && at[1] != '=' && (at == text || !strchr("<>!=", at[-1])))
            return fault_at(at - text, "\"=\" cannot stand here; \"==\" compares");
        if (!isalnum((unsigned char)*at) && !strchr(" \t_.,+-*/^()<>=!&|?:", *at))
            return fault_at(at - text, "this character has no meaning");
    }
    return fault_at(-1, "");
}

static const char *explain(int code)
{
    switch (code) {
    case UNKNOWN_TOKEN:
        return "this is no known name, number or operator";
    case UNEXPECTED_END:
        return "it ends too early";
    case MISSING_BRACKET:
        return "a bracket is not closed";
    case UNEXPECTED_COMMA:
    case UNEXPECTED_ARGUMENT:
    case TOO_MANY_ARGUMENTS:
        return "there is a comma too many; decimals take a point";
    case TOO_FEW_ARGUMENTS:
        return "the function needs another argument";
    default:
        return "an operator or a value is missing or misplaced";
    }
}

fs_formula_fault fs_check_formula(const char *text)
{
    fs_formula_fault fault = check_characters(text);
    if (fault.offset >= 0)
        return fault;
    fs_vector3 position = {0};
    muParserHandle_t parser = create_parser(text, &position);
    mupEval(parser);
    if (mupError(parser)) {
        const int offset = mupGetErrorPos(parser);
        fault = fault_at(FS_MIN(FS_MAX(offset, 0), (int)strlen(text)),
                         explain(mupGetErrorCode(parser)));
    }
    mupRelease(parser);
    return fault;
}

fs_evaluator fs_open_evaluator(const char *text, fs_vector3 *position)
{
    return (fs_evaluator){text ? create_parser(text, position) : NULL};
}

double fs_evaluate(fs_evaluator evaluator)
{
    return mupEval(evaluator.parser);
}

void fs_close_evaluator(fs_evaluator evaluator)
{
    if (evaluator.parser)
        mupRelease(evaluator.parser);
}

fs_status fs_reject_undefined(const fs_formula *formula, fs_vector3 position, fs_error *error)
{
    return FS_REJECT(error, formula->where,
                     "the formula \"%s\" has no finite value at %s\n"
                     "Look for a division by 0, or a root or logarithm of a negative number.",
                     formula->text, fs_position_label(position).text);
}

fs_status fs_evaluate_formula(const fs_formula *formula, size_t count, const fs_vector3 positions[],
                              double values[], fs_error *error)
{
    size_t first_undefined = count;
#pragma omp parallel if (count > SMALLEST_THREADED) reduction(min : first_undefined)
    {
        fs_vector3 position = {0};
        const fs_evaluator evaluator = fs_open_evaluator(formula->text, &position);
#pragma omp for
        for (size_t i = 0; i < count; i++) {
            position = positions[i];
            values[i] = formula->text ? fs_evaluate(evaluator) : formula->value;
            if (!isfinite(values[i]))
                first_undefined = FS_MIN(first_undefined, i);
        }
        fs_close_evaluator(evaluator);
    }
    return first_undefined == count
               ? FS_OK
               : fs_reject_undefined(formula, positions[first_undefined], error);
}
