#!/usr/bin/env bash
# Install calib outside the checkout, from a wheel and from a git URL, and run the demo and each analysis.
# With `lowest`, take the oldest libraries that pyproject.toml allows, and run only the demo and `bid`.
# Usage: scripts/check_install.sh PYTHON [lowest]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CALIB_HOME="$scratch/home"

uv build -q --wheel --out-dir dist "$root"
uv venv -q --python "$1" env
if [ "${2:-}" = lowest ]; then
  uv pip install -q --python env --resolution lowest-direct -r "$root/pyproject.toml"
  uv pip install -q --python env --no-deps dist/*.whl
else
  uv pip install -q --compile-bytecode --python env dist/*.whl
fi
for file in "$root"/templates/fonts/*; do cmp "$file" env/lib/*/site-packages/calib/templates/fonts/"${file##*/}"; done
calib() { echo "calib $*" >&2; "$scratch/env/bin/calib" "$@" >/dev/null; }

calib demo day
test "$(head -c 4 day/output/session-report.pdf)" = %PDF
for example in ratings instrument priors item-bank; do calib demo "$example" --example "$example"; done
calib bid instrument/responses.csv --experts instrument/experts.csv --draws draws.nc --out reports
if [ "${2:-}" = lowest ]; then
  echo "Installed and run on the lowest versions"
  exit
fi
# The tests meet only the PyMC of one Python, and later Pythons get a later one.
if env/bin/python -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
  calib bid instrument/responses.csv --reverse "Often guesses" --sampler nuts
fi
calib new fresh --trainee Ana --questionnaire
calib agree ratings/heights.csv --tolerance 2 --out reports
calib plan day --out reports
calib priors priors/answers.csv --estimate -0.009 --se 0.039 --benefit below --out reports
calib irt item-bank/responses.csv --classes 1-2 --out reports
calib cat item-bank/bank.json --responses item-bank/responses.csv --out reports
calib simulate bid --replicates 20 --out reports
calib simulate cat --datasets 2 --out reports
calib seal day --out day.zip
calib key --out trainer.pub
calib verify day.zip --signer trainer.pub
calib register list

uv pip install -q --python env --reinstall-package calib-audit "git+file://$root"
calib demo from-git --no-pdf
echo "Installed and run on $("$scratch/env/bin/python" --version)"
