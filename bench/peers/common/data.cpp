#include "data.hpp"

#include "peer.hpp"

#include <cmath>
#include <cstring>

namespace peer {
namespace {

float signed_f32(uint64_t random) {
    return static_cast<float>(random & 0xFFFFFF) * 0x1p-23F - 1;
}

// That number cut short, or zero where it would be subnormal.
uint64_t signed_f16(uint64_t random) {
    const uint64_t wide = bits_of(signed_f32(random)), size = wide & 0x7FFFFFFF;

    if (size < bits_of(0x1p-14F)) return 0;
    return (wide >> 16 & 0x8000) | (size - bits_of(0x1p-15F)) >> 13;
}

uint64_t word(const Input &input, size_t index) {
    const size_t element = input.data == Data::signed_f64 ? index / 2 : index;
    const uint64_t random =
        mix(mix(element) + static_cast<uint64_t>(input.data) + (input.variant << 8));

    switch (input.data) {
    case Data::whole: return bits_of(static_cast<float>(static_cast<int>(random % 15) - 7));
    case Data::uniform: return bits_of(static_cast<float>(random >> 40) * 0x1p-24F);
    case Data::equal: return 0x5A5A5A5A;
    case Data::signed_f16: return signed_f16(random) | signed_f16(random >> 32) << 16;
    case Data::signed_f32:
    case Data::dominant: return bits_of(signed_f32(random));
    case Data::signed_f64:
        return bits_of(static_cast<double>(static_cast<int64_t>(random)) * 0x1p-63) >>
               index % 2 * 32;
    default: return random;
    }
}

} // namespace

void generate(const Input &input, void *memory) {
    share_out((input.bytes + 3) / 4, [=](unsigned, size_t first, size_t end) {
        for (size_t i = first; i < end; i++) {
            const auto value = static_cast<uint32_t>(word(input, i));
            std::memcpy(static_cast<char *>(memory) + 4 * i, &value, sizeof value);
        }
    });
    for (size_t i = 0; input.data == Data::dominant && i < input.variant; i++)
        static_cast<float *>(memory)[i * input.variant + i] +=
            3 * std::sqrt(static_cast<float>(input.variant));
}

} // namespace peer
