// SPDX-License-Identifier: GPL-2.0
#include "text_formats.h"

#include "util/public_libraries.h"

#define DEVICE "/sys/class/infiniband/([^/]+)/"
#define PORT DEVICE "ports/[0-9]+/"
#define PUBLIC_TEXT "[-+~#A-Za-z0-9_:.,()/ ]*" /* from the kernel or the distribution */
#define NUMBER "[0-9]+"
#define HEX "0x[0-9a-f]{1,8}"

/* clang-format off */
static const struct qd_line_pattern versions[] = {
	{ "",	"(rdma-qdump|kernel|distribution|rdma-core|/proc/sys/kernel/tainted): " PUBLIC_TEXT },
	{ "x",	"library: (/.*/)" QD_MAIN_LIBRARIES QD_LIBRARY_SUFFIX "( \\(deleted\\))?" },
	{ "",	"libraries: incomplete" },
	{ "",	"/sys/module/[a-z0-9_]+/(src)?version: " PUBLIC_TEXT },
	{ "d",	DEVICE "(device/driver(/module/(src)?version)?|fw_ver|hca_type|hw_rev|board_id): "
		PUBLIC_TEXT },
	{},
};

static const struct qd_line_pattern ports[] = {
	{ "d-u", DEVICE "(node|sys_image)_guid: ([0-9a-f:]{19})" },
	{ "d",	DEVICE "node_type: " PUBLIC_TEXT },
	{ "d",	PORT "(link_layer|state|phys_state|rate|lid|lid_mask_count|sm_lid|cap_mask): " PUBLIC_TEXT },
	{},
};

static const struct qd_line_pattern gids[] = {
	{ "dg",	PORT "gids/" NUMBER ": ([0-9a-f:]{39})" },
	{ "dn",	PORT "gid_attrs/ndevs/" NUMBER ": (.+)" },
	{ "d",	PORT "gid_attrs/types/" NUMBER ": (IB/)?RoCE v[12]" },
	{},
};

static const struct qd_line_pattern counters[] = {
	{ "d",	DEVICE "(ports/[0-9]+/)?(hw_)?counters/[A-Za-z0-9_]+: (" NUMBER "|N/A \\(no PMA\\))" },
	{},
};

static const struct qd_line_pattern pci[] = {
	{ "dd",	DEVICE "device: (.+)" },
	{ "d",	DEVICE "device/(vendor|device|revision|numa_node|local_cpulist|"
		"(current|max)_link_(speed|width)|aer_dev_[a-z]+): " PUBLIC_TEXT },
	{},
};

#define ATTRIBUTES "( ((cpu|node|[a-z]+_cpu|[a-z]+_node)set|[a-z_]*(index|size|count|depth|kind)|" \
	"(cache|pci|bridge)_[a-z_]+|local_memory|nbobjs|length|flags|value|version|dont_merge|" \
	"forced_efficiency)=\"[][0-9a-fx,.: -]*\"| ([a-z_]*type|indexing)=\"[A-Za-z0-9]+\")*"

static const struct qd_line_pattern topology[] = {
	{ "",	"<\\?xml version=\"1.0\" encoding=\"UTF-8\"\\?>" },
	{ "",	"<!DOCTYPE topology SYSTEM \"hwloc2?.dtd\">" },
	{ "",	" *</?(topology|object|page_type|cpukind|memattr|memattr_value|distances2)"
		ATTRIBUTES "/?>" },
	{ "",	" *<(support|memattr|distances2)" ATTRIBUTES " name=\"[A-Za-z_.]+\"" ATTRIBUTES "/?>" },
	{ "",	" *<(indexes|u64values)" ATTRIBUTES ">[0-9 ]*</(indexes|u64values)>" },
	{ "",	" *<info name=\"(CPU(Vendor|Model|FamilyNumber|ModelNumber|Stepping)|PCI(Vendor|Device)|"
		"Architecture|Backend|hwlocVersion)\" value=\"[^\"]*\"/>" },
	{},
};

#define TIMESTAMP "\\[ *[0-9]+\\.[0-9]+\\] "
#define ADAPTER TIMESTAMP "[a-z0-9_]+ ([0-9a-f]{4}:[0-9a-f:.]{7})"
#define CALLER "[a-z0-9_]+:" NUMBER ":\\(pid " NUMBER "\\): "
#define COMMAND "[A-Z0-9_]+\\(" HEX "\\)"

/* Kernel messages may contain anything, including hex dumps with keys. Only these are safe. */
static const struct qd_line_pattern kernel_log[] = {
	{ "d",	TIMESTAMP "infiniband ([^ :]+): set (active|down)" },
	{ "dn",	TIMESTAMP "infiniband ([^ :]+): added (.+)" },
	{ "c",	TIMESTAMP "INFO: task (.+):" NUMBER " blocked for more than " NUMBER " seconds\\." },
	{ "dn",	ADAPTER " ([^ :]+): Link (up|down)" },
	{ "d",	ADAPTER ": firmware version: [0-9.]+" },
	{ "d",	ADAPTER ": " CALLER "(cmd\\[" NUMBER "\\]: )?" COMMAND " (timeout\\. Will cause a leak "
		"of a command resource|No done completion|canceled on out of queue timeout\\.)" },
	{ "d",	ADAPTER ": " CALLER COMMAND " op_mod\\(" HEX "\\) failed, status [a-z ]+\\(" HEX "\\), "
		"syndrome \\(" HEX "\\)(, err\\(-" NUMBER "\\))?" },
	{ "d",	ADAPTER ": " CALLER "(device's health compromised - reached miss count|"
		"Fatal error " NUMBER " detected|synd " HEX ": [A-Za-z ]+|ext_synd " HEX ")" },
	{},
};

/* Deletes sizes, which redaction changes, and failure reasons, which may contain a path. */
static const struct qd_line_pattern manifest[] = {
	{ "",	"(rdma-qdump [0-9.]+, capture of [0-9.]+ s\\. Read it with: rdma-qdump why BUNDLE)?" },
	{ "--x", "(collected|partial|timed-out|failed|skipped) +(sample[0-9][-a-z]*\\.qdump|"
		"netlink\\.qdump|[a-z]+\\.txt|why\\.json|topology\\.xml|kernel\\.log|rings|"
		"further samples|firmware/)( .*)?" },
	{},
};

const struct qd_text_format qd_text_formats[] = {
	{ .name = "versions.txt",	.patterns = versions },
	{ .name = "ports.txt",		.patterns = ports },
	{ .name = "gids.txt",		.patterns = gids },
	{ .name = "counters.txt",	.patterns = counters },
	{ .name = "pci.txt",		.patterns = pci },
	{ .name = "topology.xml",	.patterns = topology, .droppable_marker = "<info " },
	{ .name = "kernel.log",		.patterns = kernel_log },
	{ .name = "manifest.txt",	.patterns = manifest },
	{},
};

/* clang-format on */

const struct qd_text_format *qd_find_text_format(const char *name)
{
	const struct qd_text_format *format = qd_text_formats;

	while (format->name && strcmp(format->name, name) != 0)
		format++;
	return format->name ? format : nullptr;
}
