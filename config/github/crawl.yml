# Copy to .github/workflows/ in the repository that holds the archive, in data/.
name: Crawl a site

on:
  workflow_dispatch:
    inputs:
      url:
        description: Start URL. Dispatch it again to resume or refresh.
        required: true
      scope:
        description: How far to go
        type: choice
        options: [as before, path, host, domain]
        default: as before
      max_pages_per_run:
        description: Pause after this many pages
        default: "1000"
      force_restart:
        description: Start the frontier afresh. No evidence is deleted.
        type: boolean
        default: false

permissions:
  contents: write

# One run at a time, of either workflow: both commit to the archive.
concurrency:
  group: researchbot-archive
  cancel-in-progress: false

jobs:
  crawl:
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
      - name: Crawl
        # Inputs reach the shell as variables, never as part of its text.
        env:
          URL: ${{ inputs.url }}
          SCOPE: ${{ inputs.scope }}
          PAGES: ${{ inputs.max_pages_per_run }}
          RESTART: ${{ inputs.force_restart }}
          RESEARCHBOT_TSA: ${{ secrets.RESEARCHBOT_TSA }}
        run: |
          options=("--max-pages-per-run=$PAGES")
          [ "$SCOPE" = 'as before' ] || options+=("--scope=$SCOPE")
          [ "$RESTART" != true ] || options+=(--force-restart)
          # Pause in time to commit, before the runner's six hours are up.
          timeout --preserve-status --signal=INT 330m researchbot crawl "${options[@]}" -- "$URL"
      - name: Commit state and evidence together
        if: always()
        run: |
          [ -d data ] || exit 0
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add data
          git diff --cached --quiet && exit 0
          git commit --quiet --message 'Update the archive from a crawl'
          git push --quiet || { git pull --quiet --rebase && git push --quiet; }
      - name: Summarize
        if: always()
        run: |
          { echo; researchbot status 2>&1 || true; } | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
