# Copy to .github/workflows/ in the repository that holds the archive, in data/.
name: Monitor the sources

on:
  schedule:
    - cron: "17 */6 * * *"  # Off the hour, when GitHub is least likely to delay or drop a run.
  workflow_dispatch:
    inputs:
      mode:
        description: Which sources to check
        type: choice
        options: [both, initial-only, updates-only]
        default: both
      acquire:
        description: Also acquire what is new or changed, for all sources that are due
        type: boolean
        default: false

permissions:
  contents: write
  issues: write

# One run at a time, of either workflow: both commit to the archive.
concurrency:
  group: researchbot-archive
  cancel-in-progress: false

jobs:
  monitor:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # The branch as it is now. By default, a run that had to wait gets the commit it was
          # triggered on, without what the run before it pushed.
          ref: ${{ github.ref }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.RESEARCHBOT_SOURCE }}
        run: pip install "${SOURCE:?set the repository variable RESEARCHBOT_SOURCE}"
      - name: Monitor
        # Inputs reach the shell as variables, never as part of its text.
        env:
          MODE: ${{ inputs.mode || 'both' }}
          # Set the repository variable RESEARCHBOT_ACQUIRE to true for scheduled runs to acquire.
          ACQUIRE: ${{ inputs.acquire || (github.event_name == 'schedule' && vars.RESEARCHBOT_ACQUIRE) }}
          GH_TOKEN: ${{ github.token }}
          # For alerts as well as issues, keep Apprise URLs in a repository secret of this name.
          RESEARCHBOT_NOTIFY: ${{ secrets.RESEARCHBOT_NOTIFY }}
          RESEARCHBOT_TSA: ${{ secrets.RESEARCHBOT_TSA }}
        run: |
          command=(monitor "--mode=$MODE")
          [ "$ACQUIRE" != true ] || command=(run)
          # Stop in time to commit, before the runner's six hours are up.
          timeout --preserve-status --signal=INT 330m researchbot "${command[@]}"
      - name: Commit state and evidence together
        if: always()
        run: |
          [ -d data ] || exit 0
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add data
          git diff --cached --quiet && exit 0
          git commit --quiet --message 'Update the archive from the monitor'
          git push --quiet || { git pull --quiet --rebase && git push --quiet; }
      - name: Summarize
        if: always()
        run: |
          { echo; researchbot status 2>&1 || true; } | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
