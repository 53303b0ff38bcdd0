// What every shader starts with. The generator adds an accessor for each array.

layout(local_size_x = GROUP_SIZE) in;

uniform int integers[INTEGER_COUNT];
uniform float factors[FACTOR_COUNT];

// Groups past the limit of one axis continue on the next.
int group_index() {
    return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
}

// Neighbouring invocations take the columns of a vector. PLACE counts those of one column.
#define COLUMN_BITS integers[1]
#define COLUMNS (1 << COLUMN_BITS)
#define COLUMN_HERE (int(gl_LocalInvocationIndex) & (COLUMNS - 1))
#define IN_COLUMN(i) (((i) << COLUMN_BITS) + COLUMN_HERE)
#define PLACE (int(gl_LocalInvocationIndex) >> COLUMN_BITS)
#define PLACES (GROUP_SIZE >> COLUMN_BITS)

// No shader uses double, which some GPUs only emulate. A norm sums its squares at three scales
// instead, one of which neither overflows nor underflows.
const vec3 NORM_SCALES = vec3(1.2089258196146292e24, 1.0, 8.271806125530277e-25); // 2^80, 2^-80

vec3 scaled_squares(float x) {
    precise vec3 scaled = NORM_SCALES * x;
    return scaled * scaled;
}

float norm_of(vec3 squares) {
    precise float norm = squares.x < 1e38   ? sqrt(squares.x) * NORM_SCALES.z
                         : squares.y < 1e38 ? sqrt(squares.y)
                                            : sqrt(squares.z) * NORM_SCALES.x;
    return norm;
}

shared float group_terms[GROUP_SIZE];

// The sum of two terms, or the norm of two norms.
float join(float a, float b, bool are_norms) {
    return are_norms && a + b > 0.0 ? (a + b) * length(vec2(a, b) / (a + b)) : a + b;
}

// Joins the terms of invocations that lie from `far` down to `near` apart, as a tree in a fixed
// order. The first of them gets the result.
float reduce_group(float term, int far, int near, bool are_norms) {
    int own = int(gl_LocalInvocationIndex);
    barrier();
    group_terms[own] = term;
    for (int reach = far; reach >= near; reach /= 2) {
        barrier();
        if ((own & (2 * far - 1)) < reach)
            group_terms[own] = join(group_terms[own], group_terms[own + reach], are_norms);
    }
    barrier();
    return group_terms[own];
}

// The sum over a work group's invocations that lie `step` apart, for all of them.
float sum_group(float term, int step) {
    reduce_group(term, GROUP_SIZE / 2, step, false);
    return group_terms[int(gl_LocalInvocationIndex) & (step - 1)];
}
