# shellcheck shell=bash
# Where apt cannot serve, gets the compiler and the libraries from environment.yml.

# shellcheck source=tools/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# Set by enter_conda.
conda_prefix=
conda_options=()

# The quickest one. After 'conda init' they are shell functions, and only these variables say where they are.
find_conda() {
  local program
  for program in micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}"; do
    if type -P "$program"; then return; fi
  done
  return 1
}

# conda_prefix_of BUILD: the environment that the folder was built with, if any.
conda_prefix_of() {
  if [[ -f $1/conda-prefix ]]; then cat "$1/conda-prefix"; fi
}

# A cluster has sudo too, and would ask for a password only to refuse it.
can_be_root() {
  [[ $(id -u) != 0 ]] || return 0
  command -v sudo >/dev/null || return 1
  sudo -n true 2>/dev/null || [[ -t 2 && " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]
}

# choose_packages BUILD: prints apt, conda, or system for whatever is installed.
choose_packages() {
  local folder=$1 reason=
  if [[ -n ${HATVIZ_PACKAGES-} ]]; then
    [[ $HATVIZ_PACKAGES =~ ^(apt|conda|system)$ ]] && echo "$HATVIZ_PACKAGES" && return
    say "HATVIZ_PACKAGES is '$HATVIZ_PACKAGES', and must be apt, conda or system"
    return 1
  fi
  if [[ -n $(conda_prefix_of "$folder") ]]; then echo conda && return; fi
  if ! has_apt || is_old_release; then
    # A build that has worked with the system's libraries stays with them.
    [[ -x $folder/hatviz ]] || reason="this system has no apt, or too old a release"
  elif [[ -n $(missing_packages run) ]] && find_conda >/dev/null && ! can_be_root; then
    reason="installing the missing packages needs root"
  fi
  if [[ -z $reason ]] || ! find_conda >/dev/null; then echo apt && return; fi
  say "$reason, so building with conda-forge's packages"
  echo conda
}

create_conda_environment() (
  local conda
  if ! conda=$(find_conda); then
    say "micromamba, mamba or conda is needed, and none is on the PATH"
    return 1
  fi
  mkdir -p "${conda_prefix%/*}" && exec 9>"$conda_prefix.lock" || return 1
  flock 9
  [[ ! -f $conda_prefix/complete ]] || return 0
  say "creating $conda_prefix with $conda: about 0.5 GB to download, and 2.5 GB on disk"
  rm -rf "$conda_prefix"
  cp "$root/environment.yml" "$conda_prefix.yml" # some of them write beside the file
  export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true # not every version takes --yes here
  # Some versions take the usual 'nodefaults' for a channel, which a mirror does not have.
  export CONDA_DEFAULT_CHANNELS=conda-forge CONDA_CHANNEL_PRIORITY=strict
  export PIP_USER=false PYTHONNOUSERSITE=1
  if ! "$conda" env create --prefix "$conda_prefix" --file "$conda_prefix.yml" >&2 </dev/null 9>&-; then
    say "the environment could not be created. If the disk is full, set HATVIZ_CONDA_HOME to a folder on another"
    return 1
  fi
  : >"$conda_prefix/complete"
)

# The environment is outside the checkout, and is never changed, since an installed hatviz loads libraries from it.
# Another list of packages therefore gets another folder.
enter_conda() {
  local sum
  sum=$(sed 's/ *#.*//; /^$/d' "$root/environment.yml" | cksum)
  conda_prefix=${HATVIZ_CONDA_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/hatviz}/conda-${sum%% *}
  [[ $conda_prefix == /* ]] || conda_prefix=$PWD/$conda_prefix
  [[ -f $conda_prefix/complete ]] || create_conda_environment || return 1

  export PATH=$conda_prefix/bin:$PATH
  export XDG_DATA_DIRS=${XDG_DATA_DIRS:-/usr/local/share:/usr/share}:$conda_prefix/share # for OpenCV's cascades
  # Another environment may be active, or a cluster's modules loaded.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH CMAKE_PREFIX_PATH PKG_CONFIG_PATH PYTHONHOME PYTHONPATH
  # shellcheck disable=SC2034
  conda_options=(-DCMAKE_C_COMPILER="$conda_prefix/bin/gcc" -DCMAKE_CXX_COMPILER="$conda_prefix/bin/g++"
    -DCMAKE_PREFIX_PATH="$conda_prefix" -DCMAKE_IGNORE_PREFIX_PATH='/;/usr;/usr/local'
    -DCMAKE_EXE_LINKER_FLAGS='-Wl,--allow-shlib-undefined') # its libraries run with a newer libstdc++ than the compiler's
}
