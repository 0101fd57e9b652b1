name: tillproof
description: Scans and proves a pull request that touches checkout code, and comments the verdict.
branding:
  icon: shopping-cart
  color: green

inputs:
  path:
    description: The shop's folder, which is scanned.
    default: .
  shop-file:
    description: The shop file. By default, the tillproof.toml in the folder or the only one below it.
  variant:
    description: A variant of the shop file.
  arguments:
    description: More flags for `tillproof prove`, such as `--jobs 2 --strict`.
  prove:
    description: With false, the shop is only scanned and none of its code is run.
    default: "true"
  paths:
    description: More files that count as checkout code, one .gitignore pattern a line. `!` excepts.
  always:
    description: Check every pull request, whatever it touches.
    default: "false"
  baseline:
    description: A file of scan findings to hide, from `tillproof scan --write-baseline`.
  exclude:
    description: Paths in the folder that the scan skips, one .gitignore pattern a line.
  min-severity:
    description: Hide scan findings milder than note, warning or error.
    default: note
  fail-on:
    description: What fails the step. Any of bugs, errors, warnings and inconclusive, or never.
    default: bugs errors inconclusive
  comment:
    description: Keep a comment on the pull request.
    default: "true"
  sarif:
    description: Upload the scan to code scanning.
    default: "true"
  key:
    description: Names the comment and the SARIF category. By default, the path, shop file, variant and matrix.
  allow-untrusted:
    description: Prove under pull_request_target too, where a stranger's code can take your secrets.
    default: "false"
  python-version:
    description: The Python that runs tillproof, and is `{python}` in the shop file. 3.11 or later.
    default: "3.11"
  token:
    description: Lists the changed files, comments and uploads.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail, inconclusive, or skipped when no checkout code is touched.
    value: ${{ steps.report.outputs.verdict || steps.retract.outputs.verdict }}
  bugs:
    description: How many distinct new bugs the proof found.
    value: ${{ steps.report.outputs.bugs }}
  findings:
    description: How many errors and warnings the scan found.
    value: ${{ steps.report.outputs.findings }}
  reports:
    description: The folder that holds every report.
    value: ${{ steps.report.outputs.reports }}
  summary:
    description: The file with the comment's Markdown.
    value: ${{ steps.report.outputs.summary }}
  sarif:
    description: The scan's SARIF file.
    value: ${{ steps.report.outputs.sarif }}
  json:
    description: The proof's JSON file, if there was a proof.
    value: ${{ steps.report.outputs.json }}
  html:
    description: The proof's HTML file, if there was a proof.
    value: ${{ steps.report.outputs.html }}
  junit:
    description: The proof's JUnit file, if there was a proof.
    value: ${{ steps.report.outputs.junit }}

# Inputs reach the commands only as variables, and -I keeps the repository off Python's path.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false # The job's own Python stays first on PATH.

    - id: install
      name: Install tillproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        VERSION: ${{ steps.python.outputs.python-version }}
      run: |
        venv="$RUNNER_TEMP/tillproof-python-$VERSION"
        "$PYTHON" -I -m venv "$venv"
        cd "$GITHUB_ACTION_PATH"
        "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint requirements-dev.txt ".[browser,mongo,mysql,postgres]"
        echo "python=$venv/bin/python" >> "$GITHUB_OUTPUT"

    - id: plan
      name: Scan, and see what has changed
      shell: bash
      env:
        TILLPROOF_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SHOP_FILE: ${{ inputs.shop-file }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ALWAYS: ${{ inputs.always }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_MIN_SEVERITY: ${{ inputs.min-severity }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ALLOW_UNTRUSTED: ${{ inputs.allow-untrusted }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: exec "$TILLPROOF_PYTHON" -I -m tillproof.github plan

    - id: prove
      name: Prove
      if: steps.plan.outputs.prove == 'true'
      shell: bash
      env:
        TILLPROOF_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_STATE: ${{ steps.plan.outputs.state }}
      run: exec "$TILLPROOF_PYTHON" -I -m tillproof.github prove

    - id: report
      name: Report
      if: always() && steps.plan.outputs.state != ''
      shell: bash
      env:
        TILLPROOF_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_STATE: ${{ steps.plan.outputs.state }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SHOP_FILE: ${{ inputs.shop-file }}
        INPUT_VARIANT: ${{ inputs.variant }}
        MATRIX: ${{ toJSON(matrix) }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: exec "$TILLPROOF_PYTHON" -I -m tillproof.github report

    # This one runs from the action's source, since the install may be what failed.
    - id: retract
      name: Withdraw an earlier verdict
      if: always() && steps.report.outputs.verdict == ''
      shell: bash
      env:
        TILLPROOF_PYTHON: ${{ steps.python.outputs.python-path || 'python3' }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SHOP_FILE: ${{ inputs.shop-file }}
        INPUT_VARIANT: ${{ inputs.variant }}
        MATRIX: ${{ toJSON(matrix) }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: cd "$GITHUB_ACTION_PATH/src" && exec "$TILLPROOF_PYTHON" -E -S -m tillproof.github retract
