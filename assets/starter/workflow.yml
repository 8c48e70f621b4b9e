# Set the repository variable ROADTEST_GIT_URL to the address that you clone roadtest from.
name: Scenarios
on: [push, pull_request]

jobs:
  roadtest:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: roadtest-${{ github.run_id }}
          restore-keys: roadtest-
      - name: Build roadtest
        env:
          ROADTEST_GIT_URL: ${{ vars.ROADTEST_GIT_URL }}
        run: |
          git clone --depth 1 "${ROADTEST_GIT_URL:?Set this repository variable}" "$RUNNER_TEMP/roadtest"
          make -C "$RUNNER_TEMP/roadtest" build
          echo "$RUNNER_TEMP/roadtest/build" >> "$GITHUB_PATH"
      - run: roadtest run scenarios --junit results/junit.xml --html results/report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: roadtest
          path: results
