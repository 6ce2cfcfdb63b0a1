# Shared by the scripts in this folder; source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
preset=
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

build_packages=(
    ccache cmake g++ mold ninja-build pkgconf
    fonts-dejavu-core libgl-dev qt6-base-dev qt6-qpa-plugins qt6-serialport-dev qt6-svg-dev libqcustomplot-dev
    libboost-dev libcli11-dev libcsv-dev libfast-float-dev libfmt-dev libhwy-dev librapidcheck-dev libsimdjson-dev
    libhdf5-dev libmosquitto-dev libnetcdf-dev librdkafka-dev libsqlite3-dev libtbb-dev tzdata zlib1g-dev
    libasio-dev libcereal-dev libhowardhinnant-date-dev libudunits2-dev libxxhash-dev libzstd-dev
    libarchive-dev libboost-context-dev libbz2-dev liblzma-dev libqscintilla2-qt6-dev libsndfile1-dev
    libeigen3-dev libnanoflann-dev libcivetweb-dev libsystemd-dev prometheus-cpp-dev
)

# The programs that tests talk to, and that write and read files for them.
peer_packages=(
    desktop-file-utils kcat mosquitto mosquitto-clients netcdf-bin octave-dev openssl python3 python3-netcdf4
    python3-numpy socat bzip2 python3-openpyxl python3-xlsxwriter sox xz-utils zip zstd prometheus systemd
)

# install_missing PACKAGE...
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not a Debian system, so these are assumed to be installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}"
            return 1
        }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# Configures with the preset that the variable `preset` names, or else release, and sets `folder`.
# CMAKE_ARGS in the environment adds options.
configure() {
    install_missing "${build_packages[@]}"
    local options
    read -ra options <<<"${CMAKE_ARGS:-}"
    folder=$root/build${preset:+-$preset}
    cmake -S "$root" --preset "${preset:-release}" "${options[@]}" | { grep '^-- Tidemark:' || true; }
}

# build TARGET...
build() {
    configure
    cmake --build "$folder" --target "$@" --parallel "$jobs"
}
