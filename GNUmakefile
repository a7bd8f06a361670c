# make            build/fortify
# make static     build/fortify-static; CJSON_SOURCE=DIR names a copy of cJSON's source
# make aarch64    build/aarch64/fortify-static, cross-built on Debian
# make install    with PREFIX and DESTDIR; `make uninstall` undoes every kind of install
# make install-bwrap  the same, and a link that stands in for bubblewrap
# make fsu        build/fsu, which runs FORTIFY_PATH; `make install-fsu` installs it setuid
# make check      all tests; TESTS='terminal/*' picks some
# make check-apps the tests with large applications, which make check leaves out; as root
# make check-agents  the tests with the real coding agents, which it installs; as root
# make stress     the stress tests at full size, as root
# make check-vm   the tests that need no desktop, in an emulated Debian 12 with its kernel and systemd
# make check-newer  the end-to-end tests in a Debian 13, with the newest git and OpenSSL; as root
# make check-packages  builds, installs and runs a clone, a tarball, the .debs and the aarch64 binary
# make lint       formatting, static analysis, shell scripts, Python, layering
# make lint-examples  the GitHub and GitLab examples; gets their linters with micromamba
# WERROR=1 turns warnings into errors.

BUILD := build
# The last release, with which the suite "compatibility" compares this build.
RELEASED_COMMIT := ffc32d6551478b664f40847099b6cafb42387065
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
CJSON_SOURCE ?= $(BUILD)/cjson
TESTS ?=
FUZZ_SECONDS ?= 1
# How far the static analyser follows one function. Its own default, 225000, takes three times as long.
ANALYZER_NODES ?= 40000
AGENT_PACKAGES ?= @anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai @github/copilot
PREFIX ?= /usr/local
FORTIFY_PATH ?= $(PREFIX)/bin/fortify
INSTALLED = $(DESTDIR)$(PREFIX)
# When cross-building: what runs the target's programs. The filter is made by one of them.
EMULATOR ?=
PICK = $(if $(TESTS),--filter '$(TESTS)')

SELDOM_USED := libevent_extra libevent_core xcb xau yaml-0.1 expat fuse3
LIBRARIES := libacl libcap libcjson libseccomp $(SELDOM_USED)
# As shared libraries, these would slow every launch, whatever its options. So would three more.
SELDOM_USED_LIBS ?= -Wl,-Bstatic $(call libraries,--static $(SELDOM_USED) libacl libcap libseccomp) -Wl,-Bdynamic
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wwrite-strings -Wno-unused-parameter $(if $(WERROR),-Werror)
HARDENING := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 -fstack-protector-strong \
	-fstack-clash-protection -fPIE
# With clang, so that the unit tests and the fuzzer share their objects.
SANITIZERS := -O1 -g -DARENA_BLOCK_SIZE=1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
PREPROCESS := -std=gnu11 -D_GNU_SOURCE -Isrc -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))) $(CPPFLAGS)
# Nothing unwinds the stack at run time, and a debugger finds those tables among the symbols.
SMALLER := -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables
COMPILE = $(CC) $(PREPROCESS) $(WARNINGS) $(HARDENING) $(SMALLER) $(CFLAGS)
LINK_FLAGS = -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed$(if $(WERROR), -Xlinker --fatal-warnings) $(LDFLAGS)
LINK = $(CC) $(CFLAGS) $(LINK_FLAGS)
FSU_PATH = -DFORTIFY_PATH='"$(FORTIFY_PATH)"'
libraries = $(shell $(PKG_CONFIG) --libs $(1))

GENERATOR_SOURCES := $(addprefix src/seccomp/,generate.c compile.c calls.c fold.c names.c helpers.c seals.c)
SOURCES := $(filter-out %/generate.c src/fsu/% src/static/%,$(sort $(shell find src -name '*.c'))) \
	$(BUILD)/filter_variants.c $(BUILD)/builtin_profiles.c
UNIT_SOURCES := $(wildcard tests/unit/*.c tests/unit/*/*.c) $(filter-out src/cli/%,$(SOURCES))
# What the tests and tools borrow: the part that needs no library.
BASE_SOURCES := $(filter-out src/base/json%,$(wildcard src/base/*.c))
HARNESS_SOURCES := $(wildcard tests/harness/*.c) $(BASE_SOURCES)
PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/programs/%,$(wildcard tests/programs/*.c))
C_FILES = $(shell find src tests scripts examples -name '*.[ch]')
SHELL_FILES = .ci/run $(shell grep -rlE '^.!/.*sh$$' scripts tests examples nix)
PYTHON_FILES = $(shell find examples scripts tests -name '*.py')

# As they lie beneath PREFIX/share.
SHARED_FILES := man/man1/fortify.1 man/man5/fortify-profile.5 bash-completion/completions/fortify \
	zsh/site-functions/_fortify fish/vendor_completions.d/fortify.fish

# These go to PREFIX/share/doc/fortify: the pages side by side, and the rest in their folders.
PAGES := $(wildcard *.md docs/*.md)
NOTES := $(shell find src profiles -name README.md) $(wildcard tests/*.md)
EXAMPLES := $(shell find examples -type f ! -name '*.pyc')

objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))

.PHONY: all static aarch64 fsu install install-bwrap install-fsu uninstall test-programs check \
	check-unit check-e2e check-landlock check-fuzz check-vm check-newer check-apps check-agents stress check-packages lint lint-examples format clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/fortify $(addprefix $(BUILD)/share/,$(SHARED_FILES))
static: $(BUILD)/fortify-static

$(BUILD)/fortify: $(call objects,plain,$(SOURCES))
	$(LINK) -Wl,--gc-sections -pie -o $@ $^ $(SELDOM_USED_LIBS) $(call libraries,$(filter-out $(SELDOM_USED),$(LIBRARIES)))

# fortify uses neither libfuse's threads, so that its channel is always NULL, nor its character
# devices. These functions would bring in the rest of that library, and dlopen() with it.
replaced = -Wl,--wrap=$(1),--defsym=__wrap_$(1)=$(2)
LESS_FUSE := $(call replaced,fuse_chan_get,abort) $(call replaced,fuse_chan_put,free) \
	$(call replaced,cuse_lowlevel_init,abort)
# The linker's own file is cached in smaller pieces than a copy, and so starts 3% slower.
$(BUILD)/fortify-static: $(call objects,plain,$(SOURCES) src/static/without_nss.c) $(BUILD)/cJSON.o
	$(LINK) -Wl,--gc-sections,-z,pack-relative-relocs -Wl,-T,src/static/discard.ld $(LESS_FUSE) \
		-static-pie -o $@.linked $^ $(call libraries,--static $(filter-out libcjson,$(LIBRARIES)))
	install $@.linked $@

# Always built anew, since the path is compiled in.
fsu:
	@mkdir -p $(BUILD)
	$(COMPILE) $(FSU_PATH) $(LINK_FLAGS) -pie -o $(BUILD)/fsu src/fsu/fsu.c

$(BUILD)/share/man/%: $(BUILD)/fortify $(wildcard man/*)
	@mkdir -p $(@D)
	$(EMULATOR) $< manual <man/$(@F).in >$@

$(BUILD)/share/%: $(BUILD)/fortify
	@mkdir -p $(@D)
	$(EMULATOR) $< completions $(firstword $(subst -, ,$(subst /, ,$*))) >$@

install: all
	install -D -m 755 $(BUILD)/fortify '$(INSTALLED)/bin/fortify'
	for file in $(SHARED_FILES); do install -D -m 644 $(BUILD)/share/$$file '$(INSTALLED)'/share/$$file || exit; done
	rm -rf '$(INSTALLED)/share/doc/fortify'
	install -D -m 644 -t '$(INSTALLED)/share/doc/fortify' $(PAGES) docs/screenshot.png
	cd '$(INSTALLED)/share/doc/fortify' && sed -i -E 's,\]\((\.\.|docs)/,](,g' $(notdir $(PAGES))
	for file in $(NOTES) $(EXAMPLES); do install -D -m 644 $$file '$(INSTALLED)'/share/doc/fortify/$$file || exit; done
	cd '$(INSTALLED)/share/doc/fortify' && sed -i 's,\.\./docs/,../,g' $(NOTES)
	install -D -m 644 packaging/apparmor '$(INSTALLED)/share/fortify/apparmor'

install-bwrap: install
	ln -sT fortify '$(INSTALLED)/bin/bwrap' || [ "$$(readlink '$(INSTALLED)/bin/bwrap')" = fortify ]

install-fsu:
	install -D -m 4755 $(BUILD)/fsu '$(INSTALLED)/bin/fsu'
	install -D -m 644 man/fsu.8 '$(INSTALLED)/share/man/man8/fsu.8'

uninstall:
	[ "$$(readlink '$(INSTALLED)/bin/bwrap')" != fortify ] || rm '$(INSTALLED)/bin/bwrap'
	for file in bin/fortify bin/fsu $(addprefix share/,$(SHARED_FILES) fortify/apparmor man/man8/fsu.8); do \
		rm -f '$(INSTALLED)'/$$file || exit; done
	rm -rf '$(INSTALLED)/share/doc/fortify'
	[ ! -d '$(INSTALLED)/share/fortify' ] || rmdir --ignore-fail-on-non-empty '$(INSTALLED)/share/fortify'

$(BUILD)/arm64:
	scripts/fetch-debian $@ $(CODENAME) arm64 $$(scripts/install-packages --list libraries)

aarch64: $(BUILD)/arm64 $(CJSON_SOURCE)/cJSON.c
	PKG_CONFIG_SYSROOT_DIR='$(abspath $<)' PKG_CONFIG_LIBDIR='$</usr/lib/aarch64-linux-gnu/pkgconfig:$</usr/share/pkgconfig' \
		$(MAKE) BUILD=$(BUILD)/aarch64 CC='aarch64-linux-gnu-gcc --sysroot=$(abspath $<)' \
		EMULATOR=qemu-aarch64 CJSON_SOURCE=$(CJSON_SOURCE) static

# These run once, or wait for files and other programs, so their size counts for more than their speed.
$(foreach folder,tool cli repo feature ops run policy probe plan store bwrap proxy/x11,$(BUILD)/plain/src/$(folder)/%.o): \
	COMPILE += $(if $(filter -O2,$(CFLAGS)),-Os)
$(BUILD)/plain/%.o: %.c GNUmakefile | $(BUILD)/version.h
	@mkdir -p $(@D)
	$(COMPILE) -Itests -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c GNUmakefile | $(BUILD)/version.h
	@mkdir -p $(@D)
	clang $(PREPROCESS) $(SANITIZERS) $(FSU_PATH) -Itests -MMD -MP -c -o $@ $<

# Two fortifys speak to each other only if they have the same digest. A version is not enough: a tree
# without git, or with edits, has that of the last release or commit.
SOURCE_DIGEST = $(shell find src -name '*.[ch]' | LC_ALL=C sort | xargs cat | sha256sum | cut -c1-32)
$(BUILD)/version.h: FORCE
	@mkdir -p $(@D)
	@lines=$$(printf '#define FORTIFY_%s "%s"\n' VERSION "$$(scripts/version)" SOURCE_DIGEST $(SOURCE_DIGEST)); \
		[ "$$lines" = "$$(cat $@ 2>&1)" ] || echo "$$lines" >$@

$(BUILD)/filter-generate: $(call objects,plain,$(GENERATOR_SOURCES) $(BASE_SOURCES))
	$(LINK) $(if $(EMULATOR),-static) -o $@ $^ $(call libraries,libseccomp)

$(BUILD)/filter_variants.c: $(BUILD)/filter-generate
	$(EMULATOR) $< >$@

$(BUILD)/builtin_profiles.c: $(wildcard profiles/*.json) scripts/embed-profiles
	@mkdir -p $(@D)
	scripts/embed-profiles $(filter %.json,$^) >$@

# Debian has no static cJSON, so it is built from the distribution's source package.
$(BUILD)/cjson/cJSON.c:
	scripts/fetch-source cjson $(@D)

$(BUILD)/cJSON.o: $(CJSON_SOURCE)/cJSON.c
	$(CC) $(HARDENING) -ffunction-sections $(CFLAGS) -c -o $@ $<

$(BUILD)/bench: $(call objects,plain,scripts/bench.c $(BASE_SOURCES))
	$(LINK) -o $@ $^

$(BUILD)/tests/unit: $(call objects,plain,$(UNIT_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(call libraries,$(LIBRARIES) criterion)

# The sanitizers make system calls that the helpers' filters refuse.
$(BUILD)/tests/unit-sanitized: $(call objects,sanitized,$(filter-out tests/unit/seccomp/roles.c,$(UNIT_SOURCES)))
	@mkdir -p $(@D)
	clang $(SANITIZERS) -o $@ $^ $(call libraries,$(LIBRARIES) criterion)

$(BUILD)/tests/fuzz: $(call objects,sanitized,$(wildcard tests/fuzz/*.c) $(filter-out src/cli/%,$(SOURCES)))
	@mkdir -p $(@D)
	clang $(SANITIZERS) -fsanitize=fuzzer $(call replaced,parser_run,parse_in_place) -o $@ $^ $(call libraries,$(LIBRARIES))

$(patsubst %,$(BUILD)/scenarios_%.c,e2e apps agents): $(BUILD)/scenarios_%.c: scripts/find-scenarios \
		tests/scenarios $(wildcard tests/scenarios/* tests/e2e/*.c tests/apps/*.c tests/agents/*.c)
	@mkdir -p $(@D)
	scripts/find-scenarios $* >$@

$(BUILD)/tests/e2e: $(call objects,plain,$(wildcard tests/e2e/*.c))
$(BUILD)/tests/apps: $(call objects,plain,$(wildcard tests/apps/*.c))
$(BUILD)/tests/agents: $(call objects,plain,$(wildcard tests/agents/*.c))
$(addprefix $(BUILD)/tests/,e2e apps agents): $(BUILD)/tests/%: $(BUILD)/plain/$(BUILD)/scenarios_%.o $(call objects,plain,$(HARNESS_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(call libraries,criterion)

$(PROGRAMS): $(BUILD)/programs/%: $(BUILD)/plain/tests/programs/%.o
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(call libraries,libseccomp)

# Debian 12's sway has no security contexts, its portal asks less of a sandbox, and its
# AppArmor knows no user namespaces.
$(BUILD)/debian13:
	scripts/fetch-debian $@ trixie "$$(dpkg --print-architecture)" sway xdg-desktop-portal xdg-dbus-proxy apparmor

# Later versions of sway have security contexts, and a test needs one without.
CODENAME := $(shell sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null)
OLDER := $(if $(filter bookworm,$(CODENAME)),,$(BUILD)/debian12)
$(BUILD)/debian12:
	scripts/fetch-debian $@ bookworm "$$(dpkg --print-architecture)" sway

# From 23.2, Xwayland takes its size and its buffers in other ways than Debian 12's.
$(BUILD)/debian13-xwayland:
	scripts/fetch-debian $@ trixie "$$(dpkg --print-architecture)" xwayland

# Debian 12 has no glycin. This is a root for its image viewer, with the caches that dpkg would make.
$(BUILD)/debian13-glycin:
	scripts/fetch-debian $@ trixie "$$(dpkg --print-architecture)" loupe dash coreutils fonts-dejavu-core
	glib-compile-schemas $@/usr/share/glib-2.0/schemas 2>/dev/null
	update-mime-database $@/usr/share/mime 2>/dev/null

$(BUILD)/debian13-image:
	scripts/make-debian-image $@ postgresql

# Debian's git has no reftables, and OpenSSL 4 makes other certificates than Debian's.
# Without micromamba this makes nothing, and so is tried again next time.
NEWEST := git=2.56 openssl=4
CONDA := $(BUILD)/conda/bin
$(CONDA):
	scripts/fetch-conda $(@D) $(NEWEST)

# In a tree that lacks the commit this makes nothing, and so is tried again next time.
RELEASED := $(BUILD)/released/$(RELEASED_COMMIT)
$(RELEASED):
	MAKE='$(MAKE)' scripts/build-released $(RELEASED_COMMIT) $(@D)

test-programs: all static $(OLDER) $(BUILD)/debian13 $(CONDA) $(RELEASED) $(PROGRAMS) $(addprefix $(BUILD)/tests/,unit unit-sanitized fuzz e2e apps agents)

check: check-unit check-e2e $(if $(TESTS),,check-landlock check-fuzz)

check-fuzz: all $(BUILD)/tests/fuzz
	scripts/fuzz $(FUZZ_SECONDS)

check-unit: $(BUILD)/tests/unit $(BUILD)/tests/unit-sanitized
	$(BUILD)/tests/unit $(PICK)
	$(BUILD)/tests/unit-sanitized $(PICK)

# These tests mostly wait, so more of them run at once than there are processors.
check-e2e: all static $(OLDER) $(BUILD)/debian13 $(CONDA) $(RELEASED) $(BUILD)/tests/e2e $(PROGRAMS)
	FORTIFY_SOURCE_DIR='$(CURDIR)' $(BUILD)/tests/e2e --jobs 4 $(PICK)

check-landlock: all static $(BUILD)/tests/e2e $(PROGRAMS)
	FORTIFY_SOURCE_DIR='$(CURDIR)' FORTIFY_TEST_LANDLOCK=1 $(BUILD)/tests/e2e --jobs 4 \
		--filter "@($$(grep -v '^#' tests/also-under-landlock | paste -sd '|'))"

# Those that Debian lacks, or has only in old versions. Remove the directory to get newer ones.
$(BUILD)/package-managers:
	scripts/fetch-package-managers $@

check-apps: all static $(BUILD)/debian13 $(BUILD)/debian13-xwayland $(BUILD)/debian13-glycin $(BUILD)/debian13-image $(BUILD)/tests/apps $(PROGRAMS)
	scripts/install-packages test apps
	$(MAKE) $(BUILD)/package-managers
	FORTIFY_SOURCE_DIR='$(CURDIR)' $(BUILD)/tests/apps --jobs 2 $(PICK)

# The newest of each; remove the directory to get newer ones. Two have a script that puts their binary in place.
$(BUILD)/agents:
	npm install --global --prefix '$(abspath $@).new' --allow-scripts=@anthropic-ai/claude-code,opencode-ai $(AGENT_PACKAGES)
	mv $@.new $@

check-agents: all static $(BUILD)/tests/agents $(PROGRAMS)
	scripts/install-packages test agents
	$(MAKE) $(BUILD)/agents
	FORTIFY_SOURCE_DIR='$(CURDIR)' $(BUILD)/tests/agents --jobs 2 $(PICK)

stress: export STRESS = 1
stress: TESTS = @(stress/*|watching/dash*|host_changes/random*|stage/random*|stage_git/random*|guarded_git/random*|serve/random*)
stress: check-e2e

$(BUILD)/vm/disk: tests/vm/build-image
	$< $(@D)

check-vm: $(BUILD)/vm/disk $(BUILD)/fortify static $(BUILD)/tests/e2e $(PROGRAMS)
	scripts/check-vm $(BUILD) '$(TESTS)'

# Remove $(BUILD)/newer to get newer packages.
check-newer: $(BUILD)/cjson/cJSON.c $(BUILD)/debian12 $(BUILD)/debian13 $(CONDA) $(RELEASED)
	tests/newer/build-root $(BUILD)/newer/root $(NEWEST)
	scripts/check-newer $(BUILD) check-e2e TESTS='$(TESTS)' WERROR='$(WERROR)'

check-packages: aarch64
	scripts/check-packages $(BUILD)

lint: $(BUILD)/version.h
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources $(SHELL_FILES)
	flake8 --max-line-length 100 $(PYTHON_FILES)
	mypy --strict --cache-dir $(BUILD)/mypy $(filter-out tests/%,$(PYTHON_FILES))
	mypy --strict --cache-dir $(BUILD)/mypy --disable-error-code import $(filter tests/%,$(PYTHON_FILES))
	scripts/check-layers
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- $(PREPROCESS) $(FSU_PATH) -Itests \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

# Debian has neither.
$(BUILD)/linters/bin/actionlint:
	micromamba create -q -y -p '$(abspath $(BUILD))/linters' -c conda-forge actionlint check-jsonschema

lint-examples: $(BUILD)/linters/bin/actionlint
	scripts/lint-examples $(<D)

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/plain $(BUILD)/sanitized -name '*.d' 2>/dev/null)
