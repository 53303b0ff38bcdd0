// Sums segments of the rows of a dense matrix times x, or of its columns if TRANSPOSED; a later pass
// gathers them. A work group is a tile of `across` quads by `down` rows, moved along one segment.

#define stored_rows integers[0]
#define quads integers[2]
#define across integers[3]
#define span integers[4]
#define segments integers[5]
#define stored_columns integers[6]

void main() {
    int own = int(gl_LocalInvocationIndex), down = GROUP_SIZE / across;
#if TRANSPOSED
    int tiles = (quads + across - 1) / across;
    int segment = group_index() / tiles, quad = group_index() % tiles * across + own % across;
    int end = quad < quads ? min((segment + 1) * span, stored_rows) : 0;
    vec4 sum = vec4(0.0);
    for (int row = segment * span + own / across; row < end; row += down)
        sum += read_values(row * quads + quad) * read_x(row);
    for (int c = 0; c < 4; c++) {
        float total = sum_group(sum[c], across);
        if (own < across && segment < segments && 4 * quad + c < stored_columns)
            write_slots((4 * quad + c) * segments + segment, total);
    }
#else
    int segment = group_index() % segments, row = group_index() / segments * down + own / across;
    int end = row < stored_rows ? min((segment + 1) * span, quads) : 0;
    float sum = 0.0;
    for (int quad = segment * span + own % across; quad < end; quad += across) {
        // What lies behind the end of x need not be a number.
        bvec4 live = lessThan(ivec4(0, 1, 2, 3), ivec4(stored_columns - 4 * quad));
        sum += dot(read_values(row * quads + quad), mix(vec4(0.0), read_x(quad), live));
    }
    sum = reduce_group(sum, across / 2, 1, false);
    if (own % across == 0 && row < stored_rows)
        write_slots(row * segments + segment, sum);
#endif
}
