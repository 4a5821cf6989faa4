# Sourced by the run- scripts: makes .venv if it is missing or outdated, and activates it.
set -eu
cd "$(dirname "$0")"
venv="$PWD/.venv"

# The mpich wheel would hide a site's own MPI, so it is only for a machine that has none.
[ -z "${MPI_HOME:-}" ] || PATH="$MPI_HOME/bin:$PATH"
outside_venv=$(printf %s "$PATH" | tr : '\n' | grep -vxF "$venv/bin" | paste -sd :)
site_mpirun=$(PATH=$outside_venv && mpirun --version >/dev/null 2>&1 && command -v mpirun) || true
extras=dev
[ -n "$site_mpirun${MPI4PY_LIBMPI:-}" ] || extras="$extras,mpich"
[ -e /dev/kfd ] && extras="$extras,rocm"
[ -e /dev/nvidiactl ] && extras="$extras,nvshmem"
extras="${EXTRAS:-$extras}"

case "$extras" in
*mpich*) ;;
*) # mpi4py looks beside that mpirun, and then, for the empty entry, where the system does.
  if [ -n "$site_mpirun" ]; then
    prefix=$(dirname "$(dirname "$(readlink -f "$site_mpirun")")")
    export MPI4PY_LIBMPI="${MPI4PY_LIBMPI:-$prefix/lib64:$prefix/lib:}"
  fi ;;
esac

wanted="$PWD $extras $(cksum <pyproject.toml)"
if [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]; then
  # A system's own python3 is often older than one that was installed beside it.
  python=python3
  is_recent() { "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null; }
  is_recent || python=python3.15
  if ! { is_recent && "$python" -m venv --clear "$venv"; }; then
    echo "Python 3.15 or newer with its venv module is needed, as python3 or python3.15." >&2
    exit 1
  fi
  "$venv/bin/python" -m pip install --quiet --upgrade pip
  "$venv/bin/python" -m pip install --quiet --editable ".[$extras]"
  echo "$wanted" >"$venv/installed"
fi

PATH="$venv/bin:$PATH"
# Open MPI otherwise refuses a container's root user, and more ranks than cores.
export PATH OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
