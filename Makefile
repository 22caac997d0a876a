# Each target sets up what it needs in .venv, from a wheel of this checkout.
PYTHON ?= python3
SEED ?= 0
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/pip --quiet --disable-pip-version-check
SOURCES := $(shell find cmake cpp python src -type f -not -name '*.pyc') CMakeLists.txt pyproject.toml
BENCHMARKS := machine ekf_or_paper filter_speed regressor regressor_faults forecast_accuracy forecast_ahead \
  forecast_effects forecast_speed fleet clean soak \
  soft_sensor elm_paper elm_accuracy elm_tables elm_speed elm_dask calls startup footprint ablation
export PATH := $(BIN):$(PATH)

MAKEFLAGS += --no-print-directory
.PHONY: demo quick test test-lowest lint docs bench train clean
.PRECIOUS: .venv/with-%

demo: .venv/with-examples
	mkdir -p demo
	cd demo && for name in fleet shop house_prices co2_forecast; do \
	  echo; $(BIN)/python ../examples/$$name.py || exit 1; done
	@echo; echo "The plots are in demo/."

test: .venv/with-test
	$(BIN)/cmake --fresh -S tests/cpp -B build/tests -DCMAKE_BUILD_TYPE=Release --log-level=WARNING \
	  -DCMAKE_PREFIX_PATH="$$($(BIN)/python -c 'import surefoot; print(surefoot.cmake_prefix())')"
	$(BIN)/cmake --build build/tests --parallel 2
	$(BIN)/ctest --test-dir build/tests --output-on-failure --parallel 2
	SUREFOOT_MAX_ISA=baseline $(BIN)/pytest -q -n 2 -k "equations or saved_files"
	SUREFOOT_MAX_ISA=avx2 $(BIN)/pytest -q tests/python/elm/test_elm_equations.py
	$(BIN)/pytest -q -n 2

# Each ">=" of the dependencies becomes "==". The other packages take versions that fit those,
# but the newest pyarrow needs NumPy 2 without saying so.
test-lowest: .venv/installed
	$(PYTHON) -m venv --clear build/lowest
	$(PIP) --python build/lowest install "$$(ls build/dist/*.whl)[test]" $$($(BIN)/python -c 'import tomllib; \
	  print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"])' | sed 's/>=/==/g') 'pyarrow<24'
	build/lowest/bin/pytest -q -n 2

# Recompiles only what changed, and runs the unit tests and the Python tests named by TESTS.
quick: .venv/quick-tools
	rm -f .venv/installed
	$(PIP) install --no-build-isolation --no-deps --editable . -Cbuild-dir=build/quick \
	  -Ccmake.define.SUREFOOT_TESTS=ON -Ccmake.define.SUREFOOT_WERROR=ON
	build/quick/tests/cpp/surefoot_unit_tests
	$(if $(TESTS),$(BIN)/pytest -q $(TESTS))

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	find benchmarks cpp examples tests -name '*.[chi]pp' -o -name '*.[ch]' | xargs $(BIN)/clang-format --dry-run --Werror

docs: .venv/with-dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict
	@echo "The manual starts at site/index.html."

bench: .venv/with-bench
	@test -d "$(DATA)" || { echo "Name the data folder (docs/benchmarks.md): make bench DATA=path"; exit 1; }
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py "$(DATA)" || exit 1; done
	$(BIN)/python benchmarks/fleet_night.py "$(DATA)" nights growth

# Makes the pretrained network's weights again, in about seven minutes on two cores.
train: .venv/with-train
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m training.train \
	  cpp/src/forecast/ahead/weights.cpp --seed $(SEED)

clean:
	rm -rf .venv build demo site

.venv/bin/pip:
	$(PYTHON) -m venv .venv

# The wheel is built from the source distribution, which shows that this holds every file.
.venv/installed: $(SOURCES) | .venv/bin/pip
	@echo "Compiling surefoot, which takes a few minutes."
	rm -rf build/dist
	$(PIP) install build
	$(BIN)/python -m build --outdir build/dist > .venv/build.log 2>&1 || { cat .venv/build.log; exit 1; }
	$(PIP) install --force-reinstall --no-deps build/dist/*.whl
	touch $@

.venv/quick-tools: | .venv/bin/pip
	$(PIP) install ninja $$($(BIN)/python -c 'import tomllib; \
	  print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])')
	$(PIP) install --no-build-isolation --editable '.[dev]' -Cbuild-dir=build/quick
	touch $@

.venv/with-%: .venv/installed
	$(PIP) install "$$(ls build/dist/*.whl)[$*]"
	touch $@
