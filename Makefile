# Short names for the usual CMake commands. Each installs the packages that it lacks.

BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# A tree that plain CMake made keeps its generator.
GENERATOR = $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja)

.PHONY: build demo test deb clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/CMakeCache.txt || cmake -S . -B $(BUILD) $(GENERATOR) -DROADTEST_TESTS=OFF $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target roadtest

demo: build
	@$(BUILD)/roadtest run scenarios

test:
	@scripts/install-packages build test package
	@cmake -S . -B $(BUILD) $(GENERATOR) -DROADTEST_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 900 $(CTEST_FLAGS)

deb: build
	@scripts/install-packages package
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD)
