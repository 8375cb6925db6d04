#!/bin/sh
# Make .venv with a Python that the requirements have wheels for, or say in one line why not.
# The argument, if any, is the only Python to try. A .venv that exists is checked, never changed.
set -u

# Such as "3.11 Darwin arm64 14.5" or "3.11 Linux x86_64 2.36". The last is macOS's or glibc's.
FACTS='import ensurepip, platform as p
print(".".join(p.python_version_tuple()[:2]), p.system(), p.machine(), p.mac_ver()[0] or p.libc_ver()[1])'

# Succeeds if this Python will do. If only its computer won't, $platform_fault says why.
works() {
  facts=$("$1" -c "$FACTS" 2>/dev/null) || return
  set -- $facts
  case "$2 $3 ${4:-}" in
    "Darwin x86_64 "*)
      platform_fault="TensorFlow has no build for Intel Macs. On Apple silicon, use an arm64 Python." ;;
    "Darwin arm64 1"[0-3].*)
      platform_fault="It needs macOS 14 or newer, and this is macOS $4." ;;
    "Darwin arm64 "* | "Linux x86_64 2."[3-9][0-9] | "Linux aarch64 2."[3-9][0-9] | \
      "Linux x86_64 2.2"[89] | "Linux aarch64 2.2"[89])
      good_platform=yes
      case $1 in 3.1[1-4]) return 0 ;; esac ;;
    *)
      platform_fault="It needs macOS, or Linux with glibc 2.28 or newer on x86-64 or 64-bit Arm. See README.md." ;;
  esac
  return 1
}

fail() {
  echo "$1" >&2
  exit 1
}

if [ -e .venv ]; then
  works .venv/bin/python ||
    fail "The Python in .venv is missing or unsupported. Delete the folder .venv and try again."
  # Its commands hold the path at which it was made.
  made_at=$(sed -n 's|^command = .* -m venv[^/]*||p' .venv/pyvenv.cfg)
  [ "${made_at:-.venv}" -ef .venv ] ||
    fail "This .venv was made as $made_at and has moved. Delete the folder .venv and try again."
  exit 0
fi

# 3.11 comes first, since Alibi installs on no other.
[ $# != 0 ] || set -- python3.11 python3.14 python3.13 python3.12 python3 python
platform_fault= good_platform=
for python in "$@"; do
  if works "$python"; then
    "$python" -m venv .venv && exit 0
    rm -rf .venv
    exit 1
  fi
done
[ -n "$good_platform" ] || [ -z "$platform_fault" ] ||
  fail "CEILS Studio can't be installed here. $platform_fault"
fail "CEILS Studio needs Python 3.11 to 3.14, with its venv module. Install one, or name it with PYTHON=..."
