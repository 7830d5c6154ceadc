#!/bin/sh
# Installs repro into .venv, then runs the demo ("run", with any overrides) or the tests ("test").
set -eu
cd "$(dirname "$0")/.."
fail() { echo "$1" >&2; exit 2; }

action=${1:-}
case $action in
    run) package=. ;;
    test) package=".[test]" ;;
    *) fail "Usage: sh scripts/setup.sh run [key=value ...] | test [pytest options]" ;;
esac
shift

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    fail "repro needs Python 3.11 or newer. Install it, or name it: PYTHON=python3.12 sh scripts/setup.sh $action"

if ! .venv/bin/python -c 'import pesq' 2>/dev/null; then
    compiler=${CC:-cc}
    command -v "${compiler%% *}" >/dev/null ||
        fail "No C compiler found ($compiler), and the pesq package needs one.
Install one (Debian or Ubuntu: apt install build-essential python3-dev; macOS: xcode-select --install) and try again."
fi

[ -x .venv/bin/pip ] || "$python" -m venv .venv
echo "Installing into .venv ..."
.venv/bin/pip install --quiet --disable-pip-version-check --editable "$package"

if [ "$action" = run ]; then
    exec .venv/bin/repro run "$@"
fi
exec .venv/bin/pytest --numprocesses auto --maxprocesses 4 "$@"
