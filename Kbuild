# SPDX-License-Identifier: GPL-2.0

qd-sources := $(shell find $(src)/module -name '*.c')

obj-m := rdma_qdump.o
rdma_qdump-y := $(patsubst $(src)/%.c,%.o,$(sort $(qd-sources)))

ccflags-y := -I$(src)/module -include $(obj)/probes.h -DQD_VERSION=\"$(shell cat $(src)/VERSION)\"

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(src)/scripts/probe $< $(abspath $(objtree))/Module.symvers \
		  $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
		  -include $(srctree)/include/linux/compiler_types.h > $@

targets += probes.h
$(obj)/probes.h: $(src)/module/compat/probes $(src)/scripts/probe $(objtree)/Module.symvers FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(rdma_qdump-y)): $(obj)/probes.h
