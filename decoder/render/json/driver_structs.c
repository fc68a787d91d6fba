// SPDX-License-Identifier: GPL-2.0
#include "driver_structs.h"

#include "shared/format/members.h"

static void write_value(struct qd_json_writer *json, const struct qd_member *member)
{
	if (member->kind == QD_MEMBER_WITHHELD)
		qd_json_write_null(json, member->name);
	else if (qd_get_member_symbol(member))
		qd_json_write_string(json, member->name, qd_get_member_symbol(member));
	else
		qd_json_write_integer(json, member->name, qd_get_member_value_type(member),
				      member->value);
}

static void write_members(struct qd_json_writer *json, const struct qd_members *members)
{
	struct qd_member member = {};
	unsigned int open_object_count = 0;

	while (qd_member_next(members, &member)) {
		for (; open_object_count > member.depth; open_object_count--)
			qd_json_end_object(json);
		if (!member.depth)
			qd_json_write_string(json, "struct", member.name);
		if (member.kind == QD_MEMBER_STRUCT) {
			qd_json_begin_object(json, member.depth ? member.name : "members");
			open_object_count++;
		} else {
			write_value(json, &member);
		}
	}
	for (; open_object_count; open_object_count--)
		qd_json_end_object(json);
}

void qd_json_write_driver_struct(struct qd_json_writer *json, const struct qd_dev *dev,
				 const struct qd_object *object)
{
	enum qd_record_type type = qd_get_record_type(object);
	struct qd_members members;

	if (qd_members_unpack(&members, &dev->info, type, object)) {
		qd_json_begin_object(json, "driver");
		write_members(json, &members);
		qd_json_end_object(json);
	} else if (type <= QD_REC_MR) {
		qd_json_write_null(json, "driver");
	}
}
