# Short names for the usual CMake commands. Each installs the packages that it lacks.

BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
PYTEST_FLAGS ?=
MAPS ?= $(ROADTEST_MAP_PATH)
PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# A tree that plain CMake made keeps its generator.
GENERATOR = $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja)

VENV = $(abspath $(BUILD))/venv

.PHONY: build demo test test-cpp lint-python lint-page compare deb clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/CMakeCache.txt || cmake -S . -B $(BUILD) $(GENERATOR) -DROADTEST_TESTS=OFF $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target roadtest

demo: build
	@$(BUILD)/roadtest run scenarios

test: $(VENV)/ready
	@scripts/install-packages browser
	@$(MAKE) --no-print-directory test-cpp WITH_PYTHON="-DROADTEST_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python"
	@PYTHONPATH=$(abspath $(BUILD))/python $(VENV)/bin/pytest $(PYTEST_FLAGS)

test-cpp:
	@scripts/install-packages build test package
	@cmake -S . -B $(BUILD) $(GENERATOR) -DROADTEST_TESTS=ON $(WITH_PYTHON) $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 900 $(CTEST_FLAGS)

lint-python: $(VENV)/ready
	@$(VENV)/bin/ruff format --check
	@$(VENV)/bin/ruff check
	@$(VENV)/bin/mypy python/roadtest $$(git ls-files '*.py' ':!:python' ':!:tests')

lint-page:
	@command -v npx >/dev/null || scripts/install-packages npm
	@cd report/page && npx --yes @biomejs/biome@2.2.4 ci .

$(VENV)/ready: python/requirements-dev.txt
	@scripts/install-packages python
	@echo "Installing into $(VENV): the Python packages of $<"
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

# MAPS is the folder of CARLA's .xodr files.
compare: $(VENV)/ready
	@scripts/install-packages build test peers
	@cmake -S . -B $(BUILD) $(GENERATOR) -DROADTEST_TESTS=ON $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target roadtest map_bench print_queries
	@$(VENV)/bin/python bench/peers/compare.py $(BUILD) "$(MAPS)"

deb: build
	@scripts/install-packages package
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD) build-wheel
