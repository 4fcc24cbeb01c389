# Copy to .github/workflows/ in a private repository that has audit.sh, informe.toml and datos/ at its
# root, and a clone of informe in vendor/informe.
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
      - run: pip install ./vendor/informe
      - name: Audit last month
        run: |
          status=0
          ./audit.sh "datos/$(date -d '1 month ago' +%Y-%m).csv" informes || status=$?
          if [ "$status" = 4 ]; then echo "::warning::A criterion is inconclusive"; status=0; fi
          exit "$status"
      - name: Keep the report, whatever its verdict
        if: ${{ !cancelled() && hashFiles('informes/*') != '' }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git add informes
          git diff --cached --quiet || git commit -m "Add the monthly audit"
          git push
