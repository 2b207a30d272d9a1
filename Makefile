# `make deps GOAL...` installs what the goals need, and then starts make again to find it.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
$(GOALS): deps
	@:
deps:
	@tools/packaging/deps $(GOALS)
	@$(if $(GOALS),$(MAKE) --no-print-directory $(GOALS))
else

VERSION := 0.1.0

PREFIX ?= /usr/local
BUILD := build
CFLAGS ?= -O2 -g -flto=auto
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
HARDENING ?= -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
	-fstack-clash-protection -fPIE
# Plain ar may lack the plugin that reads the objects of gcc's -flto.
ifeq ($(origin AR)$(findstring clang,$(CC)),default)
AR := gcc-ar
endif

# Any program may use the common libraries. The linker drops those that a program does not call.
COMMON_LIBRARIES := yajl libpcre2-8 zlib libisal
libraries_benchid := sqlite3
libraries_kerntop := iberty sqlite3
libraries_ncu2tsv := iberty
libraries_mdtable := libutf8proc
libraries_pmc2tsv := yaml-0.1 iberty
libraries_tplot := libutf8proc
libraries_tracetop := sqlite3
libraries_names := iberty
libraries_symbol := iberty

# The libraries that are not installed, or that WITHOUT names. The code sees macros such as
# WITHOUT_SQLITE3. A program that needs one of VITAL_LIBRARIES is disabled.
MISSING := $(sort $(WITHOUT) $(shell tools/packaging/libraries missing $(CC) $(CPPFLAGS)))
VITAL_LIBRARIES := libutf8proc yaml-0.1
lacks = $(filter $(MISSING),$(filter $(VITAL_LIBRARIES),$(libraries_$(notdir $(1)))))
enabled = $(foreach name,$(1),$(if $(call lacks,$(name)),,$(name)))
PACKAGES := $(filter-out $(MISSING),$(COMMON_LIBRARIES) $(VITAL_LIBRARIES) sqlite3)
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES))) \
	$(addprefix -DWITHOUT_,$(shell echo $(MISSING) | tr a-z.- A-Z__))

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wundef

# Fused multiply-adds would change last digits from one machine to the next.
SOURCE_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -ffp-contract=off -Ilib \
	-I$(BUILD)/generated -DBENCHPIPE_VERSION='"$(VERSION)"' $(WARNINGS) $(PACKAGE_FLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) -pthread -pie -Wl,-z,relro,-z,now,--as-needed $(LDFLAGS)

# The linker's flags for a program. A library with no pkg-config file is linked by its name.
link_flags = $(foreach name,$(filter-out $(MISSING),$(COMMON_LIBRARIES) $(libraries_$(1))), \
	$(shell pkg-config --silence-errors --libs $(name) || echo -l$(name))) -lm $(LDLIBS)

# $(call step,NAME) starts a command. It prints a short line, or the whole command with V=1.
step = @mkdir -p $(@D)$(newline)$(if $(filter 1,$(V)),,@$(if $(silent),,printf '  %-5s %s\n' $(1) $@;))
silent := $(findstring s,$(firstword -$(MAKEFLAGS)))
define newline


endef

# A program is tools/NAME.c, the sources in tools/NAME/, or the script tools/NAME/main.sh.
sources_of = $(wildcard tools/$(1).c tools/$(1)/*.c)
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
COMPILED := $(sort $(foreach path,$(wildcard tools/*.c tools/*/*.c), \
	$(basename $(word 2,$(subst /, ,$(path))))))
SCRIPTS := $(patsubst tools/%/main.sh,%,$(wildcard tools/*/main.sh))
PROGRAMS := $(COMPILED) $(SCRIPTS)
ENABLED := $(call enabled,$(PROGRAMS))
DISABLED := $(filter-out $(ENABLED),$(PROGRAMS))
LIBRARY := $(BUILD)/libbenchpipe.a
LIBRARY_SOURCES := $(filter-out $(if $(filter libutf8proc,$(MISSING)),lib/core/text.c), \
	$(wildcard lib/*/*.c))
TEST_PROGRAMS := $(call enabled, \
	$(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c tests/support/*.c)))

C_SOURCES := $(wildcard lib/*/*.c tools/*.c tools/*/*.c tests/*/*.c)
C_HEADERS := $(wildcard lib/*/*.h tools/*/*.h tests/*/*.h)
SHELL_SOURCES := $(wildcard .ci/* tools/*/main.sh tools/packaging/* tests/*.bats tests/*.bash \
	tests/bench/run tests/bench/*.bash tests/data/*.sh tests/fuzz/run tests/aarch64/run \
	tests/cluster/* completions/generate)
COMPLETIONS := $(ENABLED:%=$(BUILD)/completions/bash/%)

.PHONY: all demo test test-programs binaries sanitize lint format bench fuzzers fuzz fuzz-briefly \
	portable aarch64 cluster install uninstall dist deb clean FORCE
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(addprefix $(BUILD)/bin/,$(PROGRAMS)) $(COMPLETIONS)
	@$(if $(silent),:,tools/packaging/libraries explain $(MISSING))

# This file changes when the flags do, and everything that is compiled depends on it.
$(BUILD)/flags: export FLAGS = $(COMPILE) $(LINK) $(LDLIBS)
$(BUILD)/flags: FORCE
	@tools/packaging/libraries require $(MISSING)
	@mkdir -p $(@D)
	@echo "$$FLAGS" | cmp -s - $@ || echo "$$FLAGS" >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	$(call step,CC) $(COMPILE) $(FILE_FLAGS) -MMD -MP -c -o $@ $<

$(call objects_of,$(call sources_of,pmc2tsv)): $(BUILD)/generated/built_in.inc
$(BUILD)/generated/built_in.inc: tools/pmc2tsv/built_in.yaml
	$(call step,GEN) od -A n -v -t u1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# The folders are prerequisites so that a file that is removed leaves the archive too.
$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES)) $(wildcard lib/*/.)
	$(call step,AR) rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

$(addprefix $(BUILD)/bin/,$(call enabled,$(COMPILED))): $(BUILD)/bin/%: \
		$$(call objects_of,$$(call sources_of,$$*)) $(LIBRARY)
	$(call step,LINK) $(LINK) -o $@ $^ $(call link_flags,$*)

# A disabled program is a script that says what it lacks.
$(addprefix $(BUILD)/bin/,$(DISABLED)): $(BUILD)/bin/%: $(BUILD)/flags
	$(call step,GEN) tools/packaging/libraries stand-in $* $(call lacks,$*) >$@ && chmod +x $@

# A script becomes one file: each `source FILE` or `@include FILE` line is replaced by that file.
$(addprefix $(BUILD)/bin/,$(SCRIPTS)): $(BUILD)/bin/%: \
		$$(wildcard tools/$$*/*.sh tools/$$*/*.css tools/$$*/*.js) Makefile
	$(call step,GEN) awk 'function add(name,  path) { path = "tools/$*/" name; \
		while ((getline <path) > 0) if (/^(source|@include) /) add($$2); \
		else { sub(/@VERSION@/, "$(VERSION)"); print } } BEGIN { add("main.sh") }' >$@
	@chmod +x $@

# The generator also writes the files for zsh and fish.
$(COMPLETIONS): $(BUILD)/completions/bash/%: $(BUILD)/bin/% completions/generate
	$(call step,GEN) completions/generate $< $(BUILD)/completions

$(TEST_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	$(call step,LINK) $(LINK) -o $@ $^ $(call link_flags,$(@F))

-include $(patsubst %.c,$(BUILD)/obj/%.d,$(C_SOURCES))

demo: all
	@tools/packaging/demo $(BUILD)

binaries: $(addprefix $(BUILD)/bin/,$(PROGRAMS)) $(TEST_PROGRAMS)
test-programs: all binaries

# The tests of one file must run in turn. A bats that has no option for that runs all in turn.
BATS = bats $(if $(findstring within-files,$(shell bats --help)), \
	--jobs $(JOBS) --no-parallelize-within-files)
test: test-programs
	BUILD=$(abspath $(BUILD)) $(BATS) $(or $(TESTS),tests)

# benchreport's tests are slow, and the programs that it calls have tests of their own.
# TESTS=tests runs them too.
SANITIZED_TESTS := $(filter-out tests/benchreport%,$(wildcard tests/*.bats))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitize:
	SANITIZED=1 $(MAKE) -j$(JOBS) BUILD=$(BUILD)/sanitize HARDENING=-fPIE \
		CFLAGS='-O1 -g $(SANITIZERS)' test TESTS='$(or $(TESTS),$(SANITIZED_TESTS))'

# Each fuzzer is a file in tests/fuzz, with the tool that it is named after if there is one.
# The product's own calls to allocate, free and exit go to the sandbox instead.
FUZZERS := $(filter-out sandbox%,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 300
fuzzers:
	$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/fuzz CC=clang HARDENING=-fPIE SANDBOXED=1 \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)

SANDBOX := $(call objects_of,$(wildcard tests/fuzz/sandbox*.c))
WRAPPED := regex_compile regex_compile_at regex_free iconv_open iconv_close sqlite3_open_v2 \
	sqlite3_close
ifdef SANDBOXED
FILE_FLAGS = -Dmain=tool_main -Dexit=sandbox_exit -D_exit=sandbox_exit \
	-Dcalloc=sandbox_calloc -Drealloc=sandbox_realloc -Dfree=sandbox_free -Wno-missing-prototypes
$(BUILD)/obj/lib/%.o: FILE_FLAGS += -include tests/fuzz/statics.h
$(BUILD)/obj/tools/%.o: FILE_FLAGS += -include tests/fuzz/statics.h
$(SANDBOX): FILE_FLAGS = -fno-sanitize=fuzzer-no-link
endif

$(FUZZERS:%=$(BUILD)/fuzzers/%): $(BUILD)/fuzzers/%: $(SANDBOX) \
		$$(call objects_of,tests/fuzz/$$*.c $$(call sources_of,$$(firstword $$(subst -, ,$$*)))) \
		$(LIBRARY)
	$(call step,LINK) $(LINK) -fsanitize=fuzzer -o $@ $^ $(WRAPPED:%=-Wl,--wrap=%) -lsqlite3 \
		$(call link_flags,$(firstword $(subst -, ,$*)))

EACH_FUZZER = echo $(FUZZERS) | xargs -n 1 -P $(JOBS) tests/fuzz/run $(BUILD)
fuzz: all fuzzers
	$(EACH_FUZZER) -max_total_time=$(FUZZ_SECONDS)

fuzz-briefly: all fuzzers
	$(EACH_FUZZER) -runs=3000

# The tests of the code that splits bytes, reads numbers and inflates gzip.
# TESTS=tests runs all the tests.
PORTABLE_TESTS := $(patsubst %,tests/%.bats,faults json2tsv tables tavg trace2csv tracetop unit units)
portable:
	PORTABLE=1 $(MAKE) -j$(JOBS) BUILD=$(BUILD)/portable CC=clang WITHOUT=libisal CFLAGS='-O2 -Werror' \
		CPPFLAGS='-U__SSE2__ -funsigned-char' test TESTS='$(or $(TESTS),$(PORTABLE_TESTS))'

aarch64:
	+tests/aarch64/run $(BUILD)/aarch64 $(TESTS)

cluster: $(BUILD)/bin/tavg
	tests/cluster/run $(BUILD)

lint:
	@clang-format --dry-run --Werror $(C_SOURCES) $(C_HEADERS)
	@shellcheck --external-sources --check-sourced --source-path=SCRIPTDIR $(SHELL_SOURCES)
	@mandoc -T lint -W warning man/*
	$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O2 -Werror' test-programs
	$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O0 -Werror' HARDENING=-fPIE test-programs
	@$(MAKE) -s -j$(JOBS) -k $(patsubst %.c,$(BUILD)/tidy/%.passed,$(C_SOURCES))

$(BUILD)/tidy/%.passed: %.c $(BUILD)/obj/%.o .clang-tidy
	$(call step,TIDY) clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2>$@.log || { cat $@.log; false; }
	@touch $@

format:
	@clang-format -i $(C_SOURCES) $(C_HEADERS)

bench: test-programs
	@tests/bench/run $(BUILD) $(BENCHMARKS)

BIN = "$(DESTDIR)$(PREFIX)/bin"
DATA = "$(DESTDIR)$(PREFIX)/share"
install: all
	install -D -t $(BIN) $(addprefix $(BUILD)/bin/,$(PROGRAMS))
	install -D -m 644 -t $(DATA)/doc/benchpipe README.md
	install -D -m 644 -t $(DATA)/man/man1 man/*.1
	install -D -m 644 -t $(DATA)/man/man7 man/*.7
	install -D -m 644 -t $(DATA)/bash-completion/completions $(BUILD)/completions/bash/*
	install -D -m 644 -t $(DATA)/zsh/site-functions $(BUILD)/completions/zsh/*
	install -D -m 644 -t $(DATA)/fish/vendor_completions.d $(BUILD)/completions/fish/*
	umask 022 && mkdir -p $(DATA)/doc/benchpipe/examples
	umask 022 && cp -R tests/data/. $(DATA)/doc/benchpipe/examples

uninstall:
	rm -f $(foreach name,$(PROGRAMS),$(BIN)/$(name) $(DATA)/man/man1/$(name).1 \
		$(DATA)/bash-completion/completions/$(name) $(DATA)/zsh/site-functions/_$(name) \
		$(DATA)/fish/vendor_completions.d/$(name).fish)
	rm -f $(addprefix $(DATA)/man/man7/,$(notdir $(wildcard man/*.7)))
	rm -rf $(DATA)/doc/benchpipe

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=benchpipe-$(VERSION)/ -o $(BUILD)/benchpipe-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/root PREFIX=/usr
	tools/packaging/deb $(BUILD)/deb $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

endif
