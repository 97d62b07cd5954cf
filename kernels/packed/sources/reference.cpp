// The right answers, from plain loops on the CPU. Nothing here knows about CUDA.
#include <cstddef>
#include <cstdint>

struct alignas(8) Pair { int32_t x, y; };  // laid out like CUDA's int2

extern "C" void reference_bytes(uint8_t *data, size_t count, uint8_t amount) {
    for (size_t i = 0; i < count; i++) data[i] -= amount;
}

extern "C" void reference_pairs(Pair *pairs, size_t count) {
    // Unsigned, because C++ leaves a signed overflow undefined.
    for (size_t i = 0; i < count; i++) pairs[i].x = uint32_t(pairs[i].x) - uint32_t(pairs[i].y);
}
