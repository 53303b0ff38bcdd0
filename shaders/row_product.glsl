// One lane's share of a row of a sparse or dense matrix times a vector. The generator defines the
// names in capitals for each product. Blocks lie column by column.

Row PRODUCT(int row, int lane) {
    Row sum;
    EACH(i) sum[i] = 0.0;

#if DIFFERENCED > 0
    for (int j = lane; j < DIFFERENCED; j += LANES)
        EACH(i) sum[i] += ROW_SUMS((row * DIFFERENCED + j) * WIDTH + i) * X(row * BLOCK_WIDTH + j);
#endif

    // Lanes take the columns of the row's blocks in turn, and so read neighbouring memory.
    int begin = ROW_START(row), end = ROW_START(row + 1);
    for (int slice = begin * BLOCK_WIDTH + lane; slice < end * BLOCK_WIDTH; slice += LANES) {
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

#undef PRODUCT
#undef BLOCK_WIDTH
#undef SCALAR_BLOCKS
#undef DIFFERENCED
#undef ROW_START
#undef COLUMN
#undef VALUES
#undef ROW_SUMS
#undef X
