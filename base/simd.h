// Hot loops are plain C, compiled once for each instruction set and picked when the program loads.
#pragma once

// OpenMP's outlined regions are not cloned: put this on the functions that they call.
#if defined(__x86_64__) && __GNUC__ >= 12
#define FS_SIMD_CLONES __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define FS_SIMD_CLONES __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define FS_SIMD_CLONES
#endif

// For a function whose callers pass constant sizes, so that each gets its own unrolled copy.
#define FS_SPECIALISED static inline __attribute__((always_inline))

// With a sanitizer's checks, the unrolled kernels take minutes to compile.
#ifdef FESOLVE_SANITIZED
#define FS_UNROLL
#else
#define FS_UNROLL _Pragma("GCC unroll 40")
#endif
