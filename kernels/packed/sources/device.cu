// The only file that needs nvcc: the kernels, and the host code that launches them.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

__global__ void subtract_packed(unsigned *words, unsigned amount) {
    words[threadIdx.x] = __vsub4(words[threadIdx.x], amount * 0x01010101u);
}

__global__ void subtract_y(int2 *pairs) {
    int2 pair = pairs[threadIdx.x];
    pairs[threadIdx.x].x = pair.x - pair.y;
}

static void require(cudaError_t status, const char *step) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
    exit(2);
}

static void *copy_in(const void *host, size_t bytes) {
    void *device;
    require(cudaMalloc(&device, bytes), "allocation");
    require(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice), "copy in");
    return device;
}

static void copy_out(void *host, void *device, size_t bytes) {
    require(cudaGetLastError(), "launch");       // a launch that was refused
    require(cudaDeviceSynchronize(), "kernel");  // a kernel that failed while it ran
    require(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "copy out");
    require(cudaFree(device), "free");
}

extern "C" void device_bytes(uint8_t *data, size_t count, uint8_t amount) {
    assert(count % 4 == 0);
    void *words = copy_in(data, count);
    subtract_packed<<<1, count / 4>>>((unsigned *)words, amount);
    copy_out(data, words, count);
}

extern "C" void device_pairs(int2 *pairs, size_t count) {
    void *copy = copy_in(pairs, count * sizeof(int2));
    subtract_y<<<1, count>>>((int2 *)copy);
    copy_out(pairs, copy, count * sizeof(int2));
}
