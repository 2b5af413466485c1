# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of these Debian packages that are missing, and says so first.
need() {
    local missing=() package as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have the likes of: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    # Scripts that run side by side take turns.
    flock scripts "${as_root[@]}" apt-get update -qq
    flock scripts "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

building=(build-essential cmake ninja-build opencl-c-headers libxxhash-dev libvkfft-dev libcjson-dev
    libcsv-dev libjpeg-dev libpng-dev ocl-icd-libopencl1 pocl-opencl-icd)

need_for_building() {
    need "${building[@]}"
}

need_for_testing() {
    need "${building[@]}" git file pkg-config libcmocka-dev locales python3-numpy python3-pil python3-pytest \
        python3-png python3-scipy python3-pywt ffmpeg \
        ocl-icd-opencl-dev libclblast-dev libopenmpi-dev openmpi-bin librandom123-dev libssl-dev \
        libegl-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri \
        oclgrind abigail-tools man-db zsh fish
}

# build NAME [CMAKE OPTION...] builds in build/NAME.
build() {
    local folder=build/$1
    shift
    echo "Building in $folder" >&2
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" | grep -v '^\[[0-9]*/[0-9]*\] \|^ninja: no work' || ((PIPESTATUS[0] == 0))
}

# Reads suites' names, and prints the pattern for ctest that matches their runs with --discrete.
discrete_runs() {
    sed 's/.*/^&_discrete$/' | paste -s -d '|'
}

# gpu_shapes NAME prints that pattern for the suites of build/NAME that compile the ops' kernels.
gpu_shapes() {
    echo test_sweeps | cat - "build/$1/data/op-suites" | discrete_runs
}

# run_tests NAME [CTEST OPTION...]
run_tests() {
    (cd "build/$1" && ctest --output-on-failure --no-tests=error --timeout 600 -j "$(nproc)" "${@:2}")
}
