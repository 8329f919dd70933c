# shellcheck shell=bash
# Brings build/ up to date, and is silent and quick when it already is.

# shellcheck source=tools/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

build=$root/build

# What decides the choice of toolkit and of architecture. When it changes, CMake has to look again.
cuda_surroundings() {
  command -v nvcc nvidia-smi || true
  printf '%s\n' "${CUDA_HOME-}" "${CUDA_PATH-}" "${CUDAHOSTCXX-}" /usr/local/cuda*/bin/nvcc /usr/bin/g++-*
}

# prepare TARGET JOB...
prepare() (
  local target=$1 stamp=$build/configured-for-${*: -1} is_new=false
  shift
  install_missing "$@" || exit 3
  mkdir -p "$build"
  exec 9>"$build/lock"
  flock 9

  if [[ ! -f $build/CMakeCache.txt || ! -f $stamp || $(<"$stamp") != "$(cuda_surroundings)" ]]; then
    is_new=true
    local generator=()
    if [[ ! -f $build/CMakeCache.txt ]]; then generator=(-G Ninja); fi
    if ! cmake -S "$root" -B "$build" "${generator[@]}" >&2; then
      describe_needs "$@"
      exit 3
    fi
    cuda_surroundings >"$stamp"
  fi

  if [[ ! -f $build/build.ninja || $(ninja -C "$build" -n "$target" 2>&1) != *"no work to do"* ]]; then
    cmake --build "$build" --target "$target" --parallel "$(nproc)" >&2 9>&- || exit 3
  fi
  if $is_new && grep -q 'HATVIZ_WITH_CUDA 0' "$build/generated/interop/cuda_config.hpp"; then
    "$build/hatviz" devices | grep 'has an NVIDIA GPU' >&2 || true
  fi
)
