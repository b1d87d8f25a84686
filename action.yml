name: manifest-guard
description: Find and repair values in Kubernetes manifests that hand their consumer the wrong bytes
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Files and folders to check, one to a line
    default: .
  changed-only:
    description: Check only the files that the pull request, push or merge group changed
    default: "true"
  only-new:
    description: Drop the findings that the base already had
    default: "false"
  base:
    description: A branch, tag or commit to compare with, in place of the event's own base
  fix:
    description: Make the safe fixes in the work tree, for a later step to commit
    default: "false"
  fail-on:
    description: The severity that fails the step, which is warning, error or never
    default: warning
  config:
    description: The settings file, in place of the nearest .manifest-guard.yaml
  sarif-file:
    description: Also write a SARIF report to this file
  working-directory:
    description: The folder to run in, to which paths, config and sarif-file are relative
    default: .

outputs:
  errors:
    description: The number of errors that are left
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings that are left
    value: ${{ steps.check.outputs.warnings }}
  fixed:
    description: The number of findings that were repaired
    value: ${{ steps.check.outputs.fixed }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      # An expression in run would be pasted into the script, so each one goes through env.
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CHANGED_ONLY: ${{ inputs.changed-only }}
        INPUT_ONLY_NEW: ${{ inputs.only-new }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FIX: ${{ inputs.fix }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        program=$(bash "$GITHUB_ACTION_PATH/scripts/action-install.sh")
        "$program" github-action
