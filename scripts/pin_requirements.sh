#!/usr/bin/env bash
# Rewrite requirements.txt and requirements-dev.txt from pyproject.toml. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
pin() { uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml "$@"; }

pin --extra alibi --output-file requirements.txt
everything=$(pin --extra alibi --extra dask --extra postgres --extra signin --extra dev --constraint requirements.txt)
{ echo "-r requirements.txt"; grep -vxFf requirements.txt <<<"$everything"; } >requirements-dev.txt
