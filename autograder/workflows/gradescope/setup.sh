#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image that submissions are graded in.
set -euo pipefail
umask 022

source_folder="$(cd "$(dirname "$0")" && pwd)"
[ -f "$source_folder/requirements.txt" ] || source_folder="$source_folder/source"
# Outside the source folder, because students' code must be able to read Python.
prefix="${AUTOGRADER_PREFIX:-/opt/autograder}"
version=@PYTHON@

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends ca-certificates libgomp1 libseccomp2 python3-pip python3-venv

# The solution ran on this version of Python. The base image may have an older one.
if [ "$(python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')" = "$version" ]; then
    python3 -m venv "$prefix/venv"
else
    python3 -m pip install --target "$prefix/uv" uv
    UV_PYTHON_INSTALL_DIR="$prefix/python" \
        "$prefix/uv/bin/uv" venv --seed --managed-python --python "$version" "$prefix/venv"
fi

python="$prefix/venv/bin/python"
"$python" -m pip install --no-cache-dir --requirement "$source_folder/requirements.txt"
"$python" -m pip install --no-cache-dir --no-deps "$source_folder"/autograder-*.whl

# A broken installation fails the build, and not the first submission. This also lists the fonts, once.
MPLCONFIGDIR="$prefix/cache/autograder/matplotlib" \
    "$python" -I -c 'import autograder.workflows.gradescope.run, matplotlib.font_manager'
