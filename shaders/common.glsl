// What every shader starts with. The generator adds an accessor for each array.

layout(local_size_x = GROUP_SIZE) in;

uniform int integers[INTEGER_COUNT];
uniform float factors[FACTOR_COUNT];

// Groups past the limit of one axis continue on the next.
int group_index() {
    return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
}

shared float group_terms[GROUP_SIZE];

// The sum over a work group, as a tree in a fixed order.
float sum_group(float term) {
    int own = int(gl_LocalInvocationIndex);
    barrier();
    group_terms[own] = term;
    for (int reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        barrier();
        if (own < reach)
            group_terms[own] += group_terms[own + reach];
    }
    barrier();
    return group_terms[0];
}
