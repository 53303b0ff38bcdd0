// Makes a C function of a kernel's body. The includer names KERNEL and BODY, and sets WIDTH, NODES,
// POINTS and FORMS. With `real` a single number, the compiler vectorises the loop over the lanes.

FS_SIMD_CLONES static void KERNEL(const fs_kernel_shape *restrict shape,
                                  const number *restrict data, int data_count, int form,
                                  number lanes[restrict][FS_SLOT][FS_BATCH])
{
    for (size_t lane = 0; lane < FS_BATCH; lane += LANES_IN_REAL) {
        real values[WIDTH * FS_MAX_NODES_PER_ELEMENT], results[WIDTH * FS_MAX_NODES_PER_ELEMENT];
        UNROLL_NODES
        for (int a = 0; a < NODES; a++) {
            FS_UNROLL
            for (int i = 0; i < WIDTH; i++)
                values[WIDTH * a + i] = *(real *)&lanes[a][i][lane];
        }
#include BODY
        UNROLL_NODES
        for (int a = 0; a < NODES; a++) {
            FS_UNROLL
            for (int i = 0; i < WIDTH; i++)
                *(real *)&lanes[a][i][lane] = results[WIDTH * a + i];
        }
    }
    (void)shape, (void)data_count;
}

#undef KERNEL
#undef NODES
