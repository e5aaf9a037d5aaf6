# The front door: installs environment.yml into .deps/, then drives CMake. Packagers use CMake directly.
BUILD ?= build
TYPE ?= Release
SANITIZE ?=
TESTS ?=
DEPS := $(CURDIR)/.deps
# A shell that is set up for one of them may have it only as a function, with its path in a variable.
CONDA ?= $(shell for tool in micromamba mamba conda "$$MAMBA_EXE" "$$CONDA_EXE"; do command -v "$$tool" && break; done)
export PATH := $(DEPS)/bin:$(PATH)

.PHONY: all run test package wheel wheel-tree docs deps clean
.NOTPARALLEL:

all: $(BUILD)/build.ninja
	@.deps/bin/cmake --build $(BUILD)

run: all
ifneq ($(DISPLAY)$(WAYLAND_DISPLAY),)
	$(BUILD)/bin/candela view builtin:showcase
else
	$(BUILD)/bin/candela render builtin:showcase -o candela.png
	@echo "Wrote candela.png"
endif

test: $(BUILD)/build.ninja
	@.deps/bin/cmake --build $(BUILD) --target all tests
	@set -f; .deps/bin/python tests/run.py $(BUILD) $(TESTS)

package: all
	@.deps/bin/cmake --build $(BUILD) --target archive

wheel: .deps/environment.yml
	@.deps/bin/python -m pip wheel --quiet --no-deps --no-index --wheel-dir $(BUILD) .

# For python/backend.py, which pip calls.
wheel-tree: all
	@.deps/bin/cmake --build $(BUILD) --target wheel_tree

deps: .deps/environment.yml

docs: all
	@CANDELA_HOME=$(BUILD) PYTHONPATH=python .deps/bin/python docs/generate.py

clean:
	rm -rf $(BUILD) candela.png

# A configuration that failed leaves no build.ninja, so the next call tries again.
$(BUILD)/build.ninja: | .deps/environment.yml
	.deps/bin/cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=$(TYPE) -DCMAKE_PREFIX_PATH="$(DEPS)" \
		-DCMAKE_C_COMPILER="$(DEPS)/bin/gcc" -DCMAKE_CXX_COMPILER="$(DEPS)/bin/g++" \
		-DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCANDELA_SANITIZE=$(SANITIZE)

# The copy records what is installed, so that only a change of content installs again. The tools share no flag
# for "yes" in all their versions.
.deps/environment.yml: environment.yml
	@cmp -s $< $@ || { \
		test -n "$(CONDA)" || { echo "Candela needs micromamba, mamba or conda to install its dependencies. See" \
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2; exit 1; }; \
		echo "Installing dependencies into .deps/"; \
		rm -rf .deps && CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
			"$(CONDA)" env create --quiet --prefix "$(DEPS)" --file $<; }
	@cp $< $@
