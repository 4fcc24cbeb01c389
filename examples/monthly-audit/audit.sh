#!/usr/bin/env bash
# Audits one month against the latest earlier report in the archive.
#   audit.sh PREDICTIONS ARCHIVE
# Exits as informe does: 0, 3 if a criterion is not met, 4 if one is inconclusive, 2 on bad input.
set -euo pipefail
shopt -s nullglob

month=$(basename "${1%.*}") # the files are named 2026-01.csv, so they sort by date
previous=()
mkdir -p "$2"
for report in "$2"/*.json; do
  if [[ $(basename "$report" .json) < $month ]]; then previous=(--informe-anterior "$report"); fi
done

exec informe generar "$1" --config "$(dirname "$0")/informe.toml" ${previous[@]+"${previous[@]}"} \
  -o "$2/$month.json" -o "$2/$month-emitido-{fecha}.pdf"
