# shellcheck shell=bash
# What the scripts share. They talk on standard error, so that the program's output stays its own.
set -euo pipefail

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

fail() {
    echo "$*" >&2
    exit 1
}

# install_packages PURPOSE...: whatever packages.txt lists for these and the machine lacks.
install_packages() {
    local purpose packages package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ! command -v apt-get >/dev/null; then
        echo "Without apt, install the equivalents of scripts/packages.txt yourself." >&2
        return
    fi
    while read -r purpose packages; do
        [[ " $* " == *" $purpose "* ]] || continue
        for package in $packages; do
            [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] ||
                missing+=("$package")
        done
    done <"$root/scripts/packages.txt"
    ((${#missing[@]} > 0)) || return 0

    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists at hand." >&2
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
        fail "That failed. As root, run: apt-get install ${missing[*]}"
}

# build FOLDER TARGET [CMAKE_OPTION...]: silent unless it is the first time or something fails.
# Ninja compiles across libraries, where Make leaves cores idle at the end of each.
build() {
    local folder=$root/$1 target=$2 log
    shift 2
    [[ -d $folder ]] || echo "Building in $folder" >&2
    log=$({
        CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" "$@" &&
            cmake --build "$folder" --target "$target" --parallel "$(nproc)"
    } 2>&1) || fail "$log"$'\n'"The build failed."
}

# Tests run side by side, so their threads should not spin.
run_ctest() {
    OMP_WAIT_POLICY=passive ctest --timeout 300 --parallel "$(nproc)" --test-dir "$1" \
        --output-on-failure
}

# The system's Python is the one that sees the system's packages. The extra worker takes the core
# of one that waits, as for MPI or a window.
run_pytest() {
    /usr/bin/python3 -m pytest --numprocesses "$(($(nproc) + 1))" "$@"
}
