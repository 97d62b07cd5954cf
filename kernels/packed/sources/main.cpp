// Usage: hello [COUNT]. Decodes COUNT bytes on the GPU and on the CPU, and compares.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct alignas(8) Pair { int32_t x, y; };

// Promises: the linker will find these in the other two files.
extern "C" void reference_bytes(uint8_t *data, size_t count, uint8_t amount);
extern "C" void reference_pairs(Pair *pairs, size_t count);
extern "C" void device_bytes(uint8_t *data, size_t count, uint8_t amount);
extern "C" void device_pairs(Pair *pairs, size_t count);

int main(int argc, char **argv) {
    const uint8_t message[16] = {82, 111, 118, 118, 121, 42, 97, 121, 124, 118, 110, 56, 10, 10, 10, 10};
    const long count = argc > 1 ? strtol(argv[1], nullptr, 10) : 16;
    if (count < 1 || count > 1000000) {
        fputs("COUNT must be from 1 to 1000000\n", stderr);
        return 2;
    }
    std::vector<uint8_t> bytes;
    std::vector<Pair> pairs;
    for (long i = 0; i < count; i++) {
        bytes.push_back(message[i % 16]);
        pairs.push_back({message[i % 16], 10});
    }
    std::vector<uint8_t> right_bytes = bytes;
    std::vector<Pair> right_pairs = pairs;

    reference_bytes(right_bytes.data(), count, 10);
    reference_pairs(right_pairs.data(), count);
    device_bytes(bytes.data(), count, 10);
    device_pairs(pairs.data(), count);

    long wrong = 0;
    for (long i = 0; i < count; i++)
        wrong += (bytes[i] != right_bytes[i]) + (pairs[i].x != right_pairs[i].x);
    printf("%.*s\n", int(count), (const char *)bytes.data());
    printf("%ld of %ld results differ from the CPU's\n", wrong, 2 * count);
    return wrong != 0;
}
