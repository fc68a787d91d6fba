// SPDX-License-Identifier: GPL-2.0
/* The PCI function, on a separate root bus. Its BAR is RAM that memmap= reserved. */
#include <linux/irq.h>
#include <linux/moduleparam.h>
#include <linux/pci.h>

#include "model.h"

#define BAR_ADDRESS SZ_1G
#define BUS_NUMBER 0x80
#define CONNECTX_5 0x1017
#define MSIX_CAPABILITY 0x40
#define MSIX_TABLE 0x8000
#define MSIX_PENDING 0x9000
#define MSIX_VECTORS 8

void __iomem *bar;

static struct pci_bus *bus;
static struct pci_dev *function;
static struct pci_sysdata sysdata = { .domain = 0x10, .node = NUMA_NO_NODE };
module_param_named(numa_node, sysdata.node, int, 0444);

static u32 config[PCI_CFG_SPACE_EXP_SIZE / 4] = {
	[PCI_VENDOR_ID / 4] = CONNECTX_5 << 16 | PCI_VENDOR_ID_MELLANOX,
	[PCI_COMMAND / 4] = PCI_STATUS_CAP_LIST << 16,
	[PCI_CLASS_REVISION / 4] = 0x0207 << 16, /* InfiniBand controller */
	[PCI_BASE_ADDRESS_0 / 4] = BAR_ADDRESS,
	[PCI_CAPABILITY_LIST / 4] = MSIX_CAPABILITY,
	[MSIX_CAPABILITY / 4] = (MSIX_VECTORS - 1) << 16 | PCI_CAP_ID_MSIX,
	[(MSIX_CAPABILITY + PCI_MSIX_TABLE) / 4] = MSIX_TABLE,
	[(MSIX_CAPABILITY + PCI_MSIX_PBA) / 4] = MSIX_PENDING,
};

static int config_read(struct pci_bus *unused, unsigned int devfn, int where, int size, u32 *value)
{
	if (devfn)
		return PCIBIOS_DEVICE_NOT_FOUND;
	*value = 0;
	memcpy(value, (u8 *)config + where, size);
	return PCIBIOS_SUCCESSFUL;
}

static int config_write(struct pci_bus *unused, unsigned int devfn, int where, int size, u32 value)
{
	if (where == PCI_BASE_ADDRESS_0)
		config[where / 4] = round_down(value, BAR_SIZE);
	else if (where == PCI_COMMAND || where == MSIX_CAPABILITY + PCI_MSIX_FLAGS)
		memcpy((u8 *)config + where, &value, size);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops config_ops = { .read = config_read, .write = config_write };

static bool bar_is_ram(void)
{
	return region_intersects(BAR_ADDRESS, BAR_SIZE, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
	       REGION_DISJOINT;
}

int function_create(void)
{
	if (bar_is_ram()) {
		pr_err(KBUILD_MODNAME ": boot with memmap=16M$0x40000000\n");
		return -EBUSY;
	}
	bar = ioremap(BAR_ADDRESS, BAR_SIZE);
	if (!bar)
		return -ENOMEM;
	memset_io(bar, 0, FIRST_UAR * PAGE_SIZE);
	bus = pci_scan_bus(BUS_NUMBER, &config_ops, &sysdata);
	if (!bus) {
		iounmap(bar);
		return -ENODEV;
	}
	function = pci_get_slot(bus, 0);
	insert_resource(&iomem_resource, &function->resource[0]);
	return 0;
}

void function_enable_binding(void)
{
	pci_bus_add_devices(bus);
}

void function_remove(void)
{
	pci_lock_rescan_remove();
	pci_stop_root_bus(bus);
	pci_remove_root_bus(bus);
	pci_unlock_rescan_remove();
}

void function_release(void)
{
	pci_dev_put(function);
	iounmap(bar);
}

void function_raise_interrupt(u32 vector)
{
	int irq = pci_irq_vector(function, vector);
	struct irq_data *data = irq > 0 ? irq_get_irq_data(irq) : NULL;
	unsigned long flags;

	if (!data)
		return;
	local_irq_save(flags);
	data->chip->irq_retrigger(data);
	local_irq_restore(flags);
}
