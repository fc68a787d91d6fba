# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
UNIT_DIR ?= $(PREFIX)/lib/systemd/system
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := libarchive zlib libmnl libdw libelf hwloc libibverbs nettle
DECODER_SOURCES := $(sort $(shell find $(wildcard decoder) -name '*.c'))
SHARED_SOURCES := $(sort $(shell find module/shared -name '*.c'))
SOURCES := $(DECODER_SOURCES) $(SHARED_SOURCES)

QD_CFLAGS := -std=gnu23 -fno-strict-aliasing -Wall -Wextra -D_GNU_SOURCE \
	-DQD_VERSION=\"$(file <VERSION)\" \
	-Imodule -Idecoder $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
# The kernel compiles module/shared too, so it must stay in the kernel's dialect.
SHARED_CFLAGS := -std=gnu11
QD_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lm

KERNEL_RELEASE = $(shell cut -sd '"' -f 2 $(KDIR)/include/generated/utsrelease.h)

MAKEFLAGS += --no-builtin-rules --no-print-directory

# make V=1 prints the commands.
Q = $(if $(V),,@)
print_step = @printf '  %-7s %s\n' $(1) $@; mkdir -p $(@D)

define create_archive
$(call print_step,AR)
$(Q)rm -f $@ && $(AR) qcs --thin $@ $(filter %.o,$^)
endef

# clang 22 is accepted too: it builds the sanitized tests.
compiler_is_supported = $(shell echo __GNUC__ __clang_major__ | $(CC) -E -P - | \
	awk '$$1 >= 16 || $$2 + 0 >= 22')
compiler_error = The decoder needs GCC 16 or later, but CC ($(CC)) is \
	$(or $(shell $(CC) --version 2>/dev/null | head -n 1),not installed). \
	See Documentation/install.md. 'make module' and 'make install-dkms' do not need it

# Expanded in recipes, and evaluated only once. So "sudo make install", which compiles nothing,
# works without GCC 16 in root's PATH.
check_compiler = $(eval check_compiler :=)$(if $(compiler_is_supported),,$(error $(compiler_error)))

all: module decoder
decoder: rdma-qdump
module: rdma_qdump.ko

rdma-qdump: $(DECODER_SOURCES:%.c=build/obj/%.o) build/obj/libshared.a
	$(call print_step,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(QD_LIBS)

# An archive, so that the decoder links only the part of module/shared that it calls.
build/obj/libshared.a: $(SHARED_SOURCES:%.c=build/obj/%.o) build/sources
	$(create_archive)

build/obj/module/%.o: QD_CFLAGS += $(SHARED_CFLAGS)

build/obj/%.o: %.c Makefile VERSION | check-libraries
	$(check_compiler)
	$(call print_step,CC)
	$(Q)$(CC) $(QD_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Rewritten when a source file is added or removed, which rebuilds the archives and relinks.
build/sources: FORCE
	@mkdir -p $(@D); echo $(SOURCES) | cmp -s - $@ || echo $(SOURCES) >$@

check-compiler:
	@:$(check_compiler)

check-libraries:
	@$(PKG_CONFIG) --print-errors --short-errors --exists $(LIBRARIES) || { \
		echo "The libraries above are missing. On Debian, run: scripts/setup packages build" >&2; \
		exit 1; }

rdma_qdump.ko: FORCE | check-headers
	+$(Q)scripts/build-module $(KDIR) build/kernel-$(KERNEL_RELEASE)
	$(Q)cp -p build/kernel-$(KERNEL_RELEASE)/$@ $@

check-headers:
	@test -f $(KDIR)/Module.symvers || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install them (on Debian: apt install linux-headers-$$(uname -r)), or set"; \
		echo "KDIR to their directory. 'make decoder' and 'make demo' do not need them."; \
		exit 1; } >&2
	@grep -qw ib_register_client $(KDIR)/Module.symvers || { \
		echo "The kernel in $(KDIR) was built without RDMA (CONFIG_INFINIBAND)."; \
		exit 1; } >&2

install: install-decoder install-module

install-decoder: rdma-qdump
	install -D -m 755 -t $(DESTDIR)$(PREFIX)/bin rdma-qdump scripts/rdma-qdump-cluster
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man8 Documentation/rdma-qdump.8
	install -D -m 644 packaging/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/rdma-qdump
	install -d $(DESTDIR)$(UNIT_DIR)
	sed 's|@BINDIR@|$(PREFIX)/bin|' packaging/rdma-qdump-watch.service \
		>$(DESTDIR)$(UNIT_DIR)/rdma-qdump-watch.service
	chmod 644 $(DESTDIR)$(UNIT_DIR)/rdma-qdump-watch.service

# modprobe looks only under /lib/modules, whatever PREFIX is. With DESTDIR, depmod is left to
# the package's installation scripts.
install-module: rdma_qdump.ko install-autoload
	install -D -m 644 -t $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/updates rdma_qdump.ko
	$(if $(DESTDIR),,depmod $(KERNEL_RELEASE))

# The module's source, for DKMS to build for each kernel.
install-dkms: SOURCE_DIR = $(DESTDIR)/usr/src/rdma-qdump-$(file <VERSION)
install-dkms: install-autoload
	install -D -m 755 -t $(SOURCE_DIR)/scripts scripts/probe
	cp -r Kbuild VERSION module $(SOURCE_DIR)
	sed 's/#MODULE_VERSION#/$(file <VERSION)/' packaging/dkms.conf >$(SOURCE_DIR)/dkms.conf

install-autoload:
	install -D -m 644 packaging/modules-load.conf \
		$(DESTDIR)$(PREFIX)/lib/modules-load.d/rdma-qdump.conf

# Builds in a copy of the tracked files, because dpkg-buildpackage runs "make clean" first.
deb: check-compiler
	rm -rf build/deb && mkdir -p build/deb/source
	git ls-files -z | xargs -0 cp -P --parents -t build/deb/source
	cd build/deb/source && dpkg-buildpackage --build=binary --no-sign

deps:
	@scripts/setup packages

demo: check-compiler
	@scripts/demo

lint:
	@scripts/lint

test: check-compiler
	@scripts/setup
	@tests/run --lint

bench: check-compiler
	@tests/bench/run

test-full: check-compiler
	@scripts/setup
	@scripts/debug-kernel
	@tests/run --lint --full

test-debug: check-compiler
	@scripts/setup
	@scripts/debug-kernel
	@tests/run --kernel debug-6.12 selftests/

clean:
	rm -rf build rdma-qdump rdma_qdump.ko

.PHONY: all decoder module check-compiler check-libraries check-headers install install-decoder \
	install-module install-dkms install-autoload deb deps demo lint test test-full test-debug \
	bench clean FORCE
.DELETE_ON_ERROR:

-include $(SOURCES:%.c=build/obj/%.d)
