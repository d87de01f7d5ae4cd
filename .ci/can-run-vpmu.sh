# Sourced by the steps that use the virtual PMU.

export PMCTOP_SHARED=${PMCTOP_SHARED:-$PWD/../shared}

# Fails if this machine cannot run the virtual PMU with these options, and ends the step if it is broken.
can_run_vpmu() {
    local status=0
    "$PMCTOP_SHARED/vpmu/vpmu" "$@" -- true || status=$?
    case $status in
    0) ;;
    77) echo "This machine cannot run 'vpmu $*', so the tests that need it are skipped."; return 1 ;;
    *) echo "'vpmu $*' failed with status $status."; exit 1 ;;
    esac
}
