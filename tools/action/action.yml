name: ACTS review
description: >-
  Review a pull request's ACTS tests: annotate new findings, say what the change means for agents,
  and fail if a test got weaker.

inputs:
  path:
    description: The corpus's folder. By default, the one in the settings, or else the only one.
    default: ""
  working-directory:
    description: The project's folder within the repository. `path` starts there.
    default: .
  fail-on:
    description: The verdicts that fail the job, separated by commas. Empty for none.
    default: weaker
  check-format:
    description: Whether a file that `acts-tool fmt` would change fails the job.
    default: "false"
  comment:
    description: Whether to keep a comment up to date, if the token may write one.
    default: "true"
  token:
    description: The token with which to fetch the commits and write the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # With -I, Python imports nothing from the pull request's files in the current folder.
    - name: Install acts-tool
      shell: bash
      run: |
        python3 -I -m venv "$RUNNER_TEMP/acts-tool"
        "$RUNNER_TEMP/acts-tool/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH/../.."

    - name: Review the pull request
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CHECK_FORMAT: ${{ inputs.check-format }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/acts-tool/bin/python" -I "$GITHUB_ACTION_PATH/review.py"
