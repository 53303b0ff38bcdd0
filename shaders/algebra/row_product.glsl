// A row of a sparse or dense matrix times a vector. The generator defines the names in capitals for
// each product. Blocks lie column by column.

Row PART(int row, int lane, int lanes) {
    Row sum;
    EACH(i) sum[i] = 0.0;

#if DIFFERENCED > 0
    for (int j = lane; j < DIFFERENCED; j += lanes)
        EACH(i) sum[i] += ROW_SUMS((row * DIFFERENCED + j) * WIDTH + i) * X(row * BLOCK_WIDTH + j);
#endif

    // Lanes take the columns of the row's blocks in turn, and so read neighbouring memory.
    int begin = ROW_START(row), end = ROW_START(row + 1);
    for (int slice = begin * BLOCK_WIDTH + lane; slice < end * BLOCK_WIDTH; slice += lanes) {
        int k = int(uint(slice) / uint(BLOCK_WIDTH)), j = slice - k * BLOCK_WIDTH;
        int node = COLUMN(k, begin);
#if SCALAR_BLOCKS
        float value = VALUES(k);
        EACH(i) sum[i] += value * X(node * WIDTH + i);
#else
        precise float x = X(node * BLOCK_WIDTH + j);
#if DIFFERENCED > 0
        x -= j < DIFFERENCED ? X(row * BLOCK_WIDTH + j) : 0.0;
#endif
        EACH(i) sum[i] += VALUES(slice * WIDTH + i) * x;
#endif
    }
    return sum;
}

// All invocations of the group call this together. The first lane of each row gets its product.
Row PRODUCT(int row, int lane, bool exists) {
    Row sum;
    EACH(i) sum[i] = 0.0;
#if LONG_ROW > 0
    bool is_long = exists && ROW_START(row + 1) - ROW_START(row) > LONG_ROW;
    exists = exists && !is_long;
#endif
    if (exists)
        sum = PART(row, lane, LANES);
    sum = sum_lanes(sum);

#if LONG_ROW > 0
    // A reference point's row is a thousand times the usual length: the whole group takes it.
    if (sum_group(is_long ? 1.0 : 0.0, 1) > 0.0) {
        int first = group_index() * GROUP_ROWS;
        for (int other = first; other < min(first + GROUP_ROWS, row_count); other++) {
            if (ROW_START(other + 1) - ROW_START(other) <= LONG_ROW)
                continue;
            Row part = PART(other, PLACE, PLACES);
            EACH(i) {
                float total = sum_group(part[i], COLUMNS);
                sum[i] = other == row ? total : sum[i];
            }
        }
    }
#endif
    return sum;
}

#undef PART
#undef LONG_ROW
#undef PRODUCT
#undef BLOCK_WIDTH
#undef SCALAR_BLOCKS
#undef DIFFERENCED
#undef ROW_START
#undef COLUMN
#undef VALUES
#undef ROW_SUMS
#undef X
