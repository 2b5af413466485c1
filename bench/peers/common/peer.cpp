#include "peer.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <sched.h>
#include <stdexcept>

namespace peer {
namespace {

constexpr double WARMING_SECONDS = 0.02;
constexpr double USUAL_SECONDS = 0.1;
constexpr double MOST_SECONDS = 1;
constexpr size_t FEWEST_RUNS = 3;
constexpr size_t MOST_RUNS = 101;
constexpr size_t MOST_ELEMENTS = size_t{1} << 48;

double now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(time).count();
}

size_t parse_count(const std::string &text) {
    const bool digits = text.find_first_not_of("0123456789") == std::string::npos;

    if (text.empty() || text.size() > 10 || !digits || std::stoull(text) - 1 >= INT32_MAX)
        throw std::invalid_argument("\"" + text + "\" is not a count from 1 to 2^31 - 1");
    return std::stoull(text);
}

std::vector<size_t> parse_shape(const std::string &text) {
    std::vector<size_t> shape;

    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
        end = text.find('x', start);
        shape.push_back(parse_count(text.substr(start, end - start)));
    }
    return shape;
}

Request parse_request(std::string text) {
    const std::string host = "host:";
    Request request;

    request.from_host = text.rfind(host, 0) == 0;
    if (request.from_host) text.erase(0, host.size());

    const size_t equals = text.find('=');
    request.name = text.substr(0, equals);
    if (equals == std::string::npos) request.shape = {request.elements};
    else request.shape = parse_shape(text.substr(equals + 1));

    request.elements = 1;
    for (const size_t length : request.shape) {
        if (length > MOST_ELEMENTS / request.elements)
            throw std::invalid_argument("\"" + text + "\" is too large");
        request.elements *= length;
    }
    if (request.shape.size() > 1) {
        request.columns = request.shape.back();
        request.rows = request.elements / request.columns;
        return request;
    }
    request.rows = static_cast<size_t>(std::sqrt(request.elements));
    while (request.elements % request.rows)
        request.rows--;
    request.columns = request.elements / request.rows;
    return request;
}

void print_text(const char *key, const std::string &text) {
    std::printf("\"%s\": \"", key);
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') std::putchar('\\');
        std::putchar(static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
    }
    std::printf("\", ");
}

void open_record(const Record &record) {
    std::printf("{");
    print_text("peer", record.peer);
    print_text("case", record.request.name);
    print_text("place", record.request.from_host ? "host" : "device");
    print_text("way", record.way);
    print_text("device", record.device);
}

void close_record(const Record &record) {
    for (size_t i = 0; i < record.request.shape.size(); i++)
        std::printf("%s%zu", i ? ", " : "\"shape\": [", record.request.shape[i]);
    std::printf("], \"elements\": %zu}\n", record.request.elements);
    std::fflush(stdout);
}

} // namespace

Command parse(int argc, char **argv) {
    const char *usage = "usage: [--device NAME] [host:]CASE[=SHAPE]...";
    Command command;

    for (int i = 1; i < argc; i++) {
        const std::string word = argv[i];
        if (word == "--device" && i + 1 < argc) command.device = argv[++i];
        else if (word[0] != '-') command.requests.push_back(parse_request(word));
        else throw std::invalid_argument(usage);
    }
    if (command.requests.empty()) throw std::invalid_argument(usage);
    return command;
}

double median_seconds(const std::function<void()> &run) {
    const double warm = now() + WARMING_SECONDS;
    std::vector<double> times;
    double spent = 0;

    while (times.size() < MOST_RUNS &&
           spent < (times.size() < FEWEST_RUNS ? MOST_SECONDS : USUAL_SECONDS)) {
        const double start = now();
        run();
        const double end = now();
        if (end < warm) continue;
        times.push_back(end - start);
        spent += times.back();
    }
    std::sort(times.begin(), times.end());
    return times[(times.size() - 1) / 2];
}

bool report(const Record &record, const std::function<double()> &measure) {
    std::string error;
    double seconds = 0;

    open_record(record);
    close_record(record);
    try {
        seconds = measure();
    } catch (const std::exception &failure) {
        error = failure.what();
    }
    open_record(record);
    if (seconds > 0) std::printf("\"seconds\": %.9f, ", seconds);
    else print_text("error", error);
    close_record(record);
    return seconds > 0;
}

int guard(const std::function<int()> &run) {
    try {
        return run();
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 2;
    }
}

unsigned cores() {
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed)) return 1;
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

} // namespace peer
