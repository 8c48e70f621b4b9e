#!/bin/bash
# Installs a build in one of two ways, moves the result, and uses it as a newcomer would.
# Usage: check.sh prefix|deb SOURCE BUILD COMPILER
set -euo pipefail
way=$1 source=$2 build=$3 compiler=$4

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [[ $way == deb ]]; then
  command -v dpkg-shlibdeps >/dev/null || exit 77
  cpack --config "$build/CPackConfig.cmake" -B package
  dpkg-deb --field package/roadtest_*.deb Depends | grep liblua
  dpkg-deb --extract package/roadtest_*.deb unpacked
  mv unpacked/usr "moved prefix"
else
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  mv prefix "moved prefix"
fi
prefix="$work/moved prefix"

if grep -rlF "$source" "$prefix/bin" "$prefix/include" "$prefix"/lib*/cmake; then
  echo "The installed files listed above contain the checkout's path." >&2
  exit 1
fi
[[ ! -e $prefix/include/roadtest/search && ! -e $prefix/include/roadtest/cli ]]
[[ -e $prefix/include/roadtest/suites/corl.hpp && -n $(find "$prefix" -name libroadtest_suites.a) ]]

mkdir suite
cd suite
"$prefix/bin/roadtest" init
"$prefix/bin/roadtest" run .
# The request is msgpack for CARLA's `get_map_info`.
"$prefix/bin/roadtest" serve --port 0 -- bash -c 'exec 3<>/dev/tcp/127.0.0.1/$ROADTEST_SERVER_PORT &&
  printf "\x94\x00\x01\xacget_map_info\x91\x91\xc2" >&3 && head -c 30 <&3 | grep -aq Carla/Maps/town'

if [[ $way == prefix ]]; then
  cp -r "$source/examples/library" ../example
  cmake -S ../example -B ../example/build -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
  cmake --build ../example/build
  ../example/build/two_loops | tee loops.txt
  grep -Eq "car is at s = 1(19|20|21) m" loops.txt
  grep -q "walker is at s = 30 m" loops.txt
  ../example/build/scenarios_test

  echo "{map: town, duration: 1 s, expect: [never: time > 0.5]}" >scenarios/bad.yaml
  ../example/build/scenarios_test >failed.txt && exit 1
  grep -F "[  FAILED  ] Scenarios.bad" failed.txt
fi
