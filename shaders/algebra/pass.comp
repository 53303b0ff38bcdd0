// One pass of fused statements. LANES invocations share a row of a column: together they form its
// products, and the first runs the statements. A pass that STREAMS has no matrices; its rows are
// quads, and each invocation takes several. The generator defines WIDTH, SHARED_ROWS, STREAMS and the
// accessors before this text, and the products and run_row after it.

#define row_count integers[0]
#define MATRIX_COLUMNS(m) integers[3 + (m)]
#if SHARED_ROWS
#define LANES integers[2]
#else
#define LANES 1
#endif

#if STREAMS
#define GROUP_ROWS (GROUP_SIZE * QUADS * integers[2])
#define QUADS (WIDTH / 4)
#define OWN_ROWS for (int end = min((group_index() + 1) * GROUP_ROWS, row_count); row < end; \
                      row += GROUP_SIZE * QUADS)
#define QUAD(q) (row + (q) * GROUP_SIZE)
#define LIVE(c) (4 * QUAD(c / 4) + c % 4 < integers[3])
#define FETCH(v, read) for (int q = 0; q < QUADS; q++) { \
    vec4 quad = read(min(QUAD(q), row_count - 1)); \
    for (int c = 0; c < 4; c++) v[4 * q + c] = quad[c]; }
#define STORE(v, write) for (int q = 0; q < QUADS; q++) if (QUAD(q) < row_count) \
    write(QUAD(q), vec4(v[4 * q], v[4 * q + 1], v[4 * q + 2], v[4 * q + 3]))
#else
#define GROUP_ROWS (PLACES / LANES)
#define OWN_ROWS if (exists && lane == 0)
#define LIVE(c) true
#define FETCH(v, read) EACH(c) v[c] = read(IN_COLUMN(row * WIDTH + c))
#define STORE(v, write) EACH(c) write(IN_COLUMN(row * WIDTH + c), v[c])
#endif

#define GROUP_COUNT ((row_count + GROUP_ROWS - 1) / GROUP_ROWS)
#define LEAVE(part, term, is_norm) { \
    float total = reduce_group(term, GROUP_SIZE / 2, COLUMNS, is_norm); \
    if (exists && PLACE == 0) \
        write_group_sums(IN_COLUMN(part * GROUP_COUNT + group_index()), total); }
#define LEAVE_SUM(part, sum) LEAVE(part, sum, false)
#define LEAVE_NORM(part, squares) LEAVE(part, norm_of(squares), true)

#define Row float[WIDTH]
#define EACH(c) for (int c = 0; c < WIDTH; c++)

// The rounded sum, and exactly what the rounding took off (Knuth).
vec2 two_sum(float a, float b) {
    precise float sum = a + b;
    precise float from_b = sum - a;
    precise float rest = (a - (sum - from_b)) + (b - from_b);
    return vec2(sum, rest);
}

// Two parts of 12 bits, whose products are exact. GLSL does not promise that fma rounds only once.
vec2 halves(float x) {
    float high = uintBitsToFloat(floatBitsToUint(x) & 0xFFFFF000u);
    precise float low = x - high;
    return vec2(high, low);
}

// sum + a b, where the sum's second part gathers all rounding errors of its first (Dekker).
vec2 add_product(vec2 sum, float a, float b) {
    vec2 p = halves(a), q = halves(b);
    precise float product = a * b;
    vec2 next = two_sum(sum.x, product);
    precise float rest = p.x * q.x - product + p.x * q.y + p.y * q.x + p.y * q.y + next.y + sum.y;
    return vec2(next.x, rest);
}

#if SHARED_ROWS
shared float exchange[GROUP_SIZE * WIDTH];
#endif

float ratio(float numerator, float denominator) {
    return denominator == 0.0 ? 0.0 : numerator / denominator;
}

// The sum over the lanes of a row, whose number is a power of two.
Row sum_lanes(Row part) {
#if SHARED_ROWS
    int own = int(gl_LocalInvocationIndex);
    for (int reach = LANES * COLUMNS / 2; reach >= COLUMNS; reach /= 2) {
        barrier();
        EACH(c) exchange[c * GROUP_SIZE + own] = part[c];
        barrier();
        EACH(c) part[c] += exchange[c * GROUP_SIZE + (own ^ reach)];
    }
#endif
    return part;
}

void run_row(int row, int lane, bool exists);

void main() {
    int row = group_index() * GROUP_ROWS + PLACE / LANES;
    run_row(row, PLACE % LANES, row < row_count);
}
