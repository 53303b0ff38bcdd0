// One block of a block-diagonal matrix times a row. The generator defines PRODUCT and VALUES.

Row PRODUCT(int row, Row x) {
    Row sum;
    EACH(i) {
        sum[i] = 0.0;
        EACH(j) sum[i] += VALUES((row * WIDTH + j) * WIDTH + i) * x[j];
    }
    return sum;
}

#undef PRODUCT
#undef VALUES
