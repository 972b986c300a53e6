# shellcheck shell=bash
# What several of these scripts need.

as_root=()
((EUID == 0)) || as_root=(sudo "--preserve-env=PATH,HOME")

# Installs Debian's packages, unless they are all there.
need_packages() {
    if ! dpkg --status "$@" &>/dev/null; then
        "${as_root[@]}" apt-get update --quiet
        "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "$@"
    fi
}

# Builds target/test-wheel from today's source, and installs it into target/python.
need_wheel() {
    python3 -m venv target/python
    target/python/bin/pip install --quiet --requirement python/tests/requirements.txt
    rm -rf target/test-wheel
    target/python/bin/maturin build --manifest-path python/Cargo.toml --profile dev --out target/test-wheel
    target/python/bin/pip install --quiet --force-reinstall --no-deps target/test-wheel/*.whl
}
