# Copy to .github/workflows/ in a private repository that has informe.toml at its root, and a clone of
# informe in vendor/informe. The job fails on any status but 0: an inconclusive audit needs a person too.
name: Monthly audit

on:
  schedule:
    - cron: "0 6 5 * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: audit

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: sudo apt-get update && sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
      - run: pip install './vendor/informe[sql]'
      - name: Audit each model, even if another fails
        env:
          INFORME_CLAVE_BD: ${{ secrets.INFORME_CLAVE_BD }}
        run: >
          mkdir -p informes && printf '%s\n' consumo nominas tarjetas | xargs -I MODEL
          informe generar --config informe.toml --titulo MODEL --consulta "select * from MODEL"
          --historial historial/MODEL -o "informes/MODEL-{fecha}.pdf"
      - name: Say who needs attention
        if: ${{ !cancelled() }}
        run: |
          informe cartera historial -o informes/cartera.html -o informes/cartera.json
          jq --exit-status '.needing_attention == 0' informes/cartera.json # an overdue chain counts too
      - name: Keep the reports, whatever their verdict
        if: ${{ !cancelled() }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git add historial informes
          git diff --cached --quiet || git commit -m "Add the monthly audit"
          git push
