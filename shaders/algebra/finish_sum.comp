// Adds up what the work groups of a pass left of an inner product. Each group takes a column.

#define first integers[0]
#define count integers[2]
#define is_norm (integers[3] != 0)

void main() {
    // Kahan's compensated sum.
    precise vec3 sum = vec3(0.0), excess = vec3(0.0);
    for (int i = int(gl_LocalInvocationIndex); i < count; i += GROUP_SIZE) {
        float part = read_group_sums((first + i) * COLUMNS + min(group_index(), COLUMNS - 1));
        precise vec3 term = (is_norm ? scaled_squares(part) : vec3(part)) - excess;
        precise vec3 next = sum + term;
        excess = (next - sum) - term;
        sum = next;
    }
    float total = reduce_group(is_norm ? norm_of(sum) : sum.x, GROUP_SIZE / 2, 1, is_norm);
    if (gl_LocalInvocationIndex == 0u && group_index() < COLUMNS)
        write_scalar(group_index(), total);
}
