#!/bin/sh
# Usage: unshare --user --map-root-user --mount sh pod.sh ROOT COMMAND...
# Runs COMMAND with ROOT's run/ and lib/ where a pod has its secrets and its volume.
set -eu
mount --bind "$1/run" /var/run
mount --bind "$1/lib" /var/lib
shift
exec "$@"
