// One pass of fused statements. LANES invocations share a row: together they form its products,
// and the first runs the statements. The generator defines WIDTH, LANES and the accessors before
// this text, and the products and run_row after it.

#define row_count integers[0]
#define column integers[1]
#define MATRIX_COLUMNS(m) integers[2 + (m)]
#define GROUP_COUNT ((row_count + GROUP_SIZE / LANES - 1) / (GROUP_SIZE / LANES))

#define Row float[WIDTH]
#define EACH(c) for (int c = 0; c < WIDTH; c++)

// A float that keeps 24 bits of a double, and one that keeps the next 24. The mask stops a compiler
// from taking the round trip through float for exact.
#define SPLIT(sum, high, low) { \
    high = uintBitsToFloat(floatBitsToUint(float(sum)) & ~1u); \
    low = float(sum - double(high)); }

shared float exchange[GROUP_SIZE * WIDTH];

float ratio(float numerator, float denominator) {
    return denominator == 0.0 ? 0.0 : numerator / denominator;
}

// The first lane of each row gets the sum over its lanes.
Row sum_lanes(Row part) {
#if LANES > 1
    int own = int(gl_LocalInvocationIndex);
    barrier();
    EACH(c) exchange[c * GROUP_SIZE + own] = part[c];
    barrier();
    if (own % LANES == 0)
        for (int lane = 1; lane < LANES; lane++)
            EACH(c) part[c] += exchange[c * GROUP_SIZE + own + lane];
#endif
    return part;
}

void run_row(int row, int lane, bool exists);

void main() {
    int own = int(gl_LocalInvocationIndex);
    int row = group_index() * (GROUP_SIZE / LANES) + own / LANES;
    run_row(row, own % LANES, row < row_count);
}
