#!/bin/sh
# Writes the guides' pictures, example.pdf and first-page.png again. Needs the test extra, Chromium and pdftoppm.
set -eu
cd "$(dirname "$0")"
python pictures.py
python page_pictures.py
informe generar ../sample_data/fraude_sintetico.csv --real fraude --modelo bosque --modelo logistica \
  --coste-fp 5 --coste-fn 120 --moneda EUR --volumen 250000 --grupo region --fecha fecha \
  --muestra prueba --contexto fraude --titulo 'Detección de fraude en pagos (datos sintéticos)' \
  --firmante Validación --firmante 'Dirección de Riesgos' -o example.pdf
pdftoppm -png -singlefile -r 110 -H 950 example.pdf first-page
