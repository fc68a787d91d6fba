# SPDX-License-Identifier: GPL-2.0
# Builds the test programs and modules. tests/run calls this in the top directory, and sets CACHE.

include Makefile

KSELFTEST := $(CACHE)/sources/6.12/tools/testing/selftests
TEST_LIBRARIES := libibverbs librdmacm jansson
TEST_CFLAGS := -Itests -isystem $(KSELFTEST) -Wno-unused-parameter -Wno-sign-compare \
	-Wno-missing-field-initializers
TEST_CFLAGS += $(addprefix -idirafter $(CACHE)/sources/6.12/drivers/,infiniband/hw/cxgb4 \
	net/ethernet/chelsio/cxgb4)
TEST_LIBS := $(QD_LIBS) $(shell $(PKG_CONFIG) --libs $(TEST_LIBRARIES)) -pthread

# The unit tests and the fuzzers share one instrumented build.
CLANG ?= clang-22
SANITIZE := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=address,undefined,fuzzer-no-link

LIBRARY_SOURCES := $(filter-out %/main.c,$(SOURCES)) $(wildcard tests/lib/*.c)

# A program lists additional libraries in its first comment, as "libs: -lbpf".
extra_libs = $(shell sed -n 's|^[ /*]*libs: *\([^*]*\).*|\1|p' $(patsubst build/%,tests/%.c,$@))
link_program = $(1) -o $@ $(filter %.o %.a,$^) $(TEST_LIBS)

build/obj/tests/%.o build/sanitized/tests/%.o: QD_CFLAGS += $(TEST_CFLAGS)
build/sanitized/module/%.o: QD_CFLAGS += $(SHARED_CFLAGS)
build/obj/tests/%.o: CFLAGS = -O1 -g

build/sanitized/%.o: %.c Makefile tests/Makefile VERSION
	$(call print_step,CLANG)
	$(Q)$(CLANG) $(QD_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

build/%/libqdump.a: $(addprefix build/%/,$(LIBRARY_SOURCES:.c=.o)) build/sources
	$(create_archive)

build/sanitized/libshared.a: $(SHARED_SOURCES:%.c=build/sanitized/%.o) build/sources
	$(create_archive)

build/sanitized/rdma-qdump: $(DECODER_SOURCES:%.c=build/sanitized/%.o) build/sanitized/libshared.a
	$(call print_step,LD)
	$(Q)$(call link_program,$(CLANG) $(SANITIZE))

build/unit/%: build/sanitized/tests/unit/%.o build/sanitized/libqdump.a
	$(call print_step,LD)
	$(Q)$(call link_program,$(CLANG) $(SANITIZE)) $(extra_libs)

build/fuzz/%: build/sanitized/tests/fuzz/%.o build/sanitized/libqdump.a
	$(call print_step,LD)
	$(Q)$(call link_program,$(CLANG) $(SANITIZE) -fsanitize=fuzzer) $(extra_libs)

build/selftests/%: build/obj/tests/selftests/%.o build/obj/libqdump.a
	$(call print_step,LD)
	$(Q)$(call link_program,$(CC)) $(extra_libs)

build/tools/%: build/obj/tests/tools/%.o build/obj/libqdump.a
	$(call print_step,LD)
	$(Q)$(call link_program,$(CC)) $(extra_libs)

tools: $(patsubst tests/%.c,build/%,$(wildcard tests/tools/*.c))

# Guests get the module without its debug information, which is slow to load there.
build/%/rdma_qdump.ko: FORCE
	+$(Q)scripts/build-module $(CACHE)/kernels/$*/build $(@D)/rdma_qdump
	$(Q)strip --strip-debug -o $@ $(@D)/rdma_qdump/$(@F)

# build/KERNEL/modules/NAME, from tests/modules/NAME.
define test_module
build/%/modules/$(1): FORCE
	+$$(Q)scripts/build-test-module $$* $(1)
endef
$(foreach dir,$(wildcard tests/modules/*/),$(eval $(call test_module,$(notdir $(dir:/=)))))

# print-NAME prints a variable, one word on each line. scripts/lint reads the compiler flags so.
print-%:
	@printf '%s\n' $($*)

.PHONY: tools
.SECONDARY:

-include $(shell find build/sanitized build/obj/tests -name '*.d' 2>/dev/null)
