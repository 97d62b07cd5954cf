// Numba's calling convention: the result goes through the first argument, and 0 means success.
extern "C" __device__ int subtract_four_in_c(unsigned *result, unsigned x, unsigned y) {
    *result = __vsub4(x, y);  // CUDA's own subtraction of four bytes at once
    return 0;
}
