// Adds up what the work groups of a pass left of an inner product.

#define first integers[0]
#define count integers[1]
#define column integers[2]

void main() {
    float sum = 0.0;
    for (int i = int(gl_LocalInvocationIndex); i < count; i += GROUP_SIZE)
        sum += read_group_sums(first + i);
    sum = sum_group(sum);
    if (gl_LocalInvocationIndex == 0u)
        write_scalar(column, sum);
}
