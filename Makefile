# The front door: installs environment.yml into .deps/, then drives CMake. Packagers use CMake directly.
DEPS := $(CURDIR)/.deps
BUILD ?= build
TYPE ?= Release
SANITIZE ?=
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
export PATH := $(DEPS)/bin:$(PATH)

.PHONY: all run test package clean

all: $(BUILD)/build.ninja
	@$(DEPS)/bin/cmake --build $(BUILD)

run: all
	$(BUILD)/bin/candela render builtin:showcase -o candela.png
	@echo "Wrote candela.png"

test: $(BUILD)/build.ninja
	@$(DEPS)/bin/cmake --build $(BUILD) --target all tests
	@$(DEPS)/bin/python tests/run.py $(BUILD)

package: all
	@$(DEPS)/bin/cmake --build $(BUILD) --target archive

clean:
	rm -rf $(BUILD) candela.png

$(BUILD)/build.ninja: | $(DEPS)/environment.yml
	$(DEPS)/bin/cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=$(TYPE) -DCMAKE_PREFIX_PATH=$(DEPS) \
		-DCMAKE_C_COMPILER=$(DEPS)/bin/gcc -DCMAKE_CXX_COMPILER=$(DEPS)/bin/g++ \
		-DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCANDELA_SANITIZE=$(SANITIZE)

# The copy records what is installed, so that only a change of content installs again.
$(DEPS)/environment.yml: environment.yml
	@cmp -s $< $@ || { \
		test -n "$(CONDA)" || { echo "Candela needs micromamba, mamba or conda to install its dependencies. See" \
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2; exit 1; }; \
		echo "Installing dependencies into .deps/"; \
		rm -rf $(DEPS) && "$(CONDA)" env create --yes --quiet --prefix $(DEPS) --file $<; }
	@cp $< $@
