// OpenSSL on all host cores, hashing many 32-byte messages. Each core takes one contiguous share.
// Both ways are timed: a context that is reused, and the low-level calls, which skip the providers.
#include "common/peer.hpp"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <stdexcept>

using namespace peer;

namespace {

constexpr size_t MESSAGE = 32;
constexpr size_t SAMPLES = 1000;

using Hash = bool (*)(const EVP_MD *, const uint8_t *messages, uint8_t *digests, size_t count);

bool with_context(const EVP_MD *kind, const uint8_t *messages, uint8_t *digests, size_t count) {
    const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const auto size = static_cast<size_t>(EVP_MD_get_size(kind));
    bool done = context && EVP_DigestInit_ex2(context.get(), kind, nullptr);

    for (size_t i = 0; done && i < count; i++) {
        done = EVP_DigestInit_ex2(context.get(), nullptr, nullptr) &&
               EVP_DigestUpdate(context.get(), messages + i * MESSAGE, MESSAGE) &&
               EVP_DigestFinal_ex(context.get(), digests + i * size, nullptr);
    }
    return done;
}

template <class State, auto start, auto update, auto finish>
bool low_level(const EVP_MD *kind, const uint8_t *messages, uint8_t *digests, size_t count) {
    const auto size = static_cast<size_t>(EVP_MD_get_size(kind));
    State state;
    bool done = true;

    for (size_t i = 0; done && i < count; i++) {
        done = start(&state) && update(&state, messages + i * MESSAGE, MESSAGE) &&
               finish(digests + i * size, &state);
    }
    return done;
}

struct Way {
    const char *case_name;
    const char *name;
    Hash hash;
};

std::unique_ptr<uint64_t[]> random_words(size_t count) {
    std::unique_ptr<uint64_t[]> words(new uint64_t[count]);

    share_out(count, [&](unsigned, size_t first, size_t end) {
        for (size_t i = first; i < end; i++)
            words[i] = mix(i);
    });
    return words;
}

double measure(const Way &way, size_t count) {
    const std::shared_ptr<EVP_MD> kind(EVP_MD_fetch(nullptr, way.case_name, nullptr), EVP_MD_free);
    if (!kind) throw std::runtime_error("OpenSSL does not offer this digest");

    const auto size = static_cast<size_t>(EVP_MD_get_size(kind.get()));
    const auto in = random_words(count * MESSAGE / 8), out = random_words(count * size / 8 + 1);
    const auto *messages = reinterpret_cast<const uint8_t *>(in.get());
    auto *digests = reinterpret_cast<uint8_t *>(out.get());
    const auto hash_all = [&] {
        std::atomic<bool> failed = false;
        share_out(count, [&](unsigned, size_t first, size_t end) {
            if (!way.hash(kind.get(), messages + first * MESSAGE, digests + first * size,
                          end - first))
                failed = true;
        });
        if (failed) throw std::runtime_error("OpenSSL failed");
    };

    hash_all();
    for (size_t sample = 0; sample <= SAMPLES; sample++) {
        const size_t i = (count - 1) * sample / SAMPLES;
        uint8_t expected[EVP_MAX_MD_SIZE];
        if (!EVP_Digest(messages + i * MESSAGE, MESSAGE, expected, nullptr, kind.get(), nullptr) ||
            std::memcmp(expected, digests + i * size, size) != 0)
            throw std::runtime_error("the result is wrong");
    }
    return median_seconds(hash_all);
}

const Way ways[] = {
    {"md5", "EVP", with_context},
    {"md5", "low-level", low_level<MD5_CTX, MD5_Init, MD5_Update, MD5_Final>},
    {"sha1", "EVP", with_context},
    {"sha1", "low-level", low_level<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>},
    {"sha256", "EVP", with_context},
    {"sha256", "low-level", low_level<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final>},
    {"sha512", "EVP", with_context},
    {"sha512", "low-level", low_level<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final>},
};

} // namespace

int main(int argc, char **argv) {
    return guard([&] {
        const std::string host = std::to_string(cores()) + " host cores";
        int status = 0;

        for (const Request &request : parse(argc, argv).requests) {
            for (const Way &way : ways) {
                if (request.name == way.case_name &&
                    !report({"OpenSSL", host, way.name, request},
                            [&] { return measure(way, request.elements); }))
                    status = 1;
            }
        }
        return status;
    });
}
