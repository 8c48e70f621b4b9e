#!/bin/bash
# Runs one libFuzzer target, starting from files that this project writes.
# Usage: fuzz.sh BUILD opendrive|openscenario|rpc|scenario|recording|trace [LIBFUZZER_OPTION...]
set -euo pipefail
here=$(realpath "$(dirname "$0")") build=$(realpath "$1") format=$2
shift 2

corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
if [[ $format == scenario ]]; then
  find "$here/../../scenarios" -type f -exec cp {} "$corpus" \;
elif [[ $format == openscenario ]]; then
  cp "$here"/../../examples/openscenario/*.xosc "$here"/openscenario/*.xosc "$corpus"
elif [[ $format == rpc ]]; then
  "$build/tests/parsers/write_requests" "$corpus"
else
  "$build/tests/parsers/write_seeds" "$format" "$corpus"
fi

# An input that fails is saved in the build tree.
"$build/tests/parsers/${format/recording/trace}_fuzzer" "$corpus" -artifact_prefix="$build/" -max_len=30000 \
  -timeout=60 -close_fd_mask=2 "$@"
