#!/bin/bash
# usage: puffer_build.sh VENV      (VENV already holds requirements/puffer.txt)
# PufferLib 3.0.0 has no wheel, and its setup.py downloads raylib and Box2D from GitHub. This builds
# the PyPI sdist, unmodified, with setup.py's optimisation flags and the raylib the sdist ships.
set -euo pipefail
venv=$(realpath "$1"); py=$venv/bin/python; src=$venv/pufferlib-3.0.0
if [ ! -d "$src" ]; then
    # In a venv without setuptools, pip unpacks the sdist and then stops before running setup.py.
    tmp=$(mktemp -d); python3 -m venv --without-pip "$tmp/empty"
    TMPDIR=$tmp python3 -m pip --python "$tmp/empty/bin/python" download --no-deps --no-build-isolation \
        --no-clean -d "$tmp" pufferlib==3.0.0 >"$tmp/log" 2>&1 || true
    mv "$tmp"/pip-download-*/pufferlib_* "$src"; rm -r "$tmp"
fi
cd "$src"
site=$($py -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
inc=$($py -c 'import sysconfig; print(sysconfig.get_path("include"))')
for env in school pong target; do
    gcc -shared -fPIC -O2 -flto -fwrapv -DNDEBUG -w -DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION -DPLATFORM_DESKTOP \
        -I"$inc" -I"$site/numpy/core/include" -Iraylib-5.5_linux_amd64/include "pufferlib/ocean/$env/binding.c" \
        raylib-5.5_linux_amd64/lib/libraylib.a -lm -o "pufferlib/ocean/$env/binding.so"
done
# Only the trainer's environment has torch, which its advantage kernel is built against.
if [ -d "$site/torch" ]; then
    g++ -shared -fPIC -O3 -std=c++20 -w -I"$inc" -I"$site/torch/include" -I"$site/torch/include/torch/csrc/api/include" \
        pufferlib/extensions/pufferlib.cpp -L"$site/torch/lib" -lc10 -ltorch_cpu -ltorch -o pufferlib/_C.so
fi
echo "$src" >"$site/pufferlib.pth"
