// One lane's share of a row of a sparse or dense matrix times a vector. The generator defines the
// names in capitals for each product. Blocks lie column by column.

Row PRODUCT(int row, int lane) {
    Row sum;
    EACH(i) sum[i] = 0.0;

#if DIFFERENCED > 0
    float own[DIFFERENCED];
    for (int j = 0; j < DIFFERENCED; j++) {
        own[j] = X(row * BLOCK_WIDTH + j);
        if (lane == 0)
            EACH(i) sum[i] += ROW_SUMS((row * DIFFERENCED + j) * WIDTH + i) * own[j];
    }
#endif

    int begin = ROW_START(row), end = ROW_START(row + 1);
    for (int k = begin + lane; k < end; k += LANES) {
        int node = COLUMN(k, begin);
#if SCALAR_BLOCKS
        float value = VALUES(k);
        EACH(i) sum[i] += value * X(node * WIDTH + i);
#else
        for (int j = 0; j < BLOCK_WIDTH; j++) {
            precise float x = X(node * BLOCK_WIDTH + j);
#if DIFFERENCED > 0
            x -= j < DIFFERENCED ? own[min(j, DIFFERENCED - 1)] : 0.0;
#endif
            EACH(i) sum[i] += VALUES((k * BLOCK_WIDTH + j) * WIDTH + i) * x;
        }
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
