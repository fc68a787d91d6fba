// SPDX-License-Identifier: GPL-2.0
/* The resource dump register, through which the driver serves netlink's raw QP query. */
#include "model.h"

enum segment_type {
	SEGMENT_QUERY_QP = 0x4010, /* chosen by firmware, and listed in the menu segment */
	SEGMENT_ERROR = 0xfffc,
	SEGMENT_COMMAND = 0xfffa,
	SEGMENT_TERMINATE = 0xfffb,
	SEGMENT_INFO = 0xfffe,
	SEGMENT_MENU = 0xffff,
};

#define SEGMENT_SIZE(kind) MLX5_ST_SZ_BYTES(resource_dump_##kind##_segment)
#define QUERY_QP_SIZE MLX5_BYTE_OFF(create_qp_in, pas)

static void *add_segment(void **end, enum segment_type type, size_t size)
{
	void *segment = memset(*end, 0, size);

	MLX5_SET(resource_dump_segment_header, segment, segment_type, type);
	MLX5_SET(resource_dump_segment_header, segment, length_dw, size / 4);
	*end += size;
	return segment;
}

static void add_menu(void **end)
{
	void *menu = add_segment(end, SEGMENT_MENU,
				 SEGMENT_SIZE(menu) + MLX5_ST_SZ_BYTES(resource_dump_menu_record));
	void *record = menu + SEGMENT_SIZE(menu);

	MLX5_SET(resource_dump_menu_segment, menu, num_of_records, 1);
	MLX5_SET(resource_dump_menu_record, record, segment_type, SEGMENT_QUERY_QP);
	strscpy(MLX5_ADDR_OF(resource_dump_menu_record, record, segment_name), "PRM_QUERY_QP", 16);
}

static void add_qp(void **end, u32 qpn)
{
	struct command query = { .id = qpn };
	void *segment;

	if (!xa_load(&qps, qpn)) {
		add_segment(end, SEGMENT_ERROR, SEGMENT_SIZE(error));
		return;
	}
	segment = add_segment(end, SEGMENT_QUERY_QP, SEGMENT_SIZE(resource) + QUERY_QP_SIZE);
	MLX5_SET(resource_dump_resource_segment, segment, index1, qpn);
	query.out = segment + SEGMENT_SIZE(resource);
	qp_query(&query);
}

void write_resource_dump(void *reg)
{
	void *start = phys_to_virt(MLX5_GET64(resource_dump, reg, address)), *end = start,
	     *command_segment;
	u32 type = MLX5_GET(resource_dump, reg, segment_type);
	u32 index = MLX5_GET(resource_dump, reg, index1);

	add_segment(&end, SEGMENT_INFO, SEGMENT_SIZE(info));
	command_segment = add_segment(&end, SEGMENT_COMMAND, SEGMENT_SIZE(command));
	MLX5_SET(resource_dump_command_segment, command_segment, segment_called, type);
	MLX5_SET(resource_dump_command_segment, command_segment, index1, index);
	MLX5_SET(resource_dump_command_segment, command_segment, num_of_obj1, 1);
	if (type == SEGMENT_MENU)
		add_menu(&end);
	else
		add_qp(&end, index);
	add_segment(&end, SEGMENT_TERMINATE, SEGMENT_SIZE(terminate));
	MLX5_SET(resource_dump, reg, size, end - start);
}
