/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a dump's header and end, and of devices, ports and processes. */
#ifndef QD_SHARED_FORMAT_RECORDS_HOST_H
#define QD_SHARED_FORMAT_RECORDS_HOST_H

/* clang-format off */
#define QD_HEADER_FIELDS(X, T) \
	X(T, 1, format,		u32,	dec,		0) \
	X(T, 2, hostname,	qd_str,	hostname,	0) \
	X(T, 3, boot_id,	qd_str,	name,		0) \
	X(T, 4, kernel,		qd_str,	text,		0) \
	X(T, 5, machine,	qd_str,	text,		0) \
	X(T, 6, version,	qd_str,	text,		0) /* of the writer */ \
	X(T, 7, time_ns,	u64,	dec,		0) /* since 1970 */ \
	X(T, 8, uptime_ns,	u64,	dec,		0) \
	X(T, 9, page_size,	u32,	dec,		0) \
	X(T, 10, one_device,	bool,	flag,		0) /* the host may have others */ \
	X(T, 11, partial,	bool,	flag,		0) /* only some objects */ \
	X(T, 80, keys_masked,	bool,	flag,	QD_FIELD_OMIT_ZERO) /* memory keys are aliases */ \
	X(T, 81, key_mask_id,	u32,	hex,	QD_FIELD_DUMP_ONLY) /* equal for equal aliases */ \
	X(T, 82, redaction_id,	u64,	hex,	QD_FIELD_DUMP_ONLY) /* of one run of redact */ \
	X(T, 12, supplement,	bool,	flag,	QD_FIELD_DUMP_ONLY) /* extends the previous dump */

#define QD_END_FIELDS(X, T) \
	X(T, 1, frames,		u32,	dec,		0) /* before this one */ \
	X(T, 2, devices,	u32,	dec,		0) \
	X(T, 3, objects,	u32,	dec,		0) \
	X(T, 4, uptime_ns,	u64,	dec,		0)

#define QD_DEVICE_FIELDS(X, T) \
	X(T, 1, name,		qd_str,	device,		0) \
	X(T, 2, driver,		qd_str,	text,		0) \
	X(T, 3, ifindex,	u32,	dec,		0) \
	X(T, 4, node_guid,	u64,	guid,		0) \
	X(T, 5, fw_ver,		u64,	hex,		QD_FIELD_OMIT_ZERO) \
	X(T, 6, parent,		qd_str,	device,		0) /* bus address */ \
	X(T, 7, numa_node,	u32,	dec,		0) \
	X(T, 8, unregistering,	bool,	flag,		0) \
	X(T, 9, references,	u32,	dec,		0) /* unregistration waits for these */ \
	X(T, 10, unavailable,	u8,	reason,	QD_FIELD_OMIT_ZERO) /* of the driver's fields */ \
	X(T, 55, netns,		u32,	dec,		0) /* inode number */ \
	X(T, 24, query,		u8,	query,		0) /* absent if not queried */ \
	/* The member lists of the driver's structs: see members.h. */ \
	X(T, 32, qp_members,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY) \
	X(T, 33, cq_members,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY) \
	X(T, 34, srq_members,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY) \
	X(T, 35, mr_members,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY)

#define QD_PORT_FIELDS(X, T) \
	X(T, 1, port,		u32,	dec,		0) \
	X(T, 2, protocol,	u8,	protocol,	0) \
	X(T, 3, state,		u8,	port_state,	0) \
	X(T, 4, state_source,	u8,	source,		QD_FIELD_OMIT_ZERO) \
	X(T, 5, lid,		u32,	dec,		0) \
	X(T, 6, lmc,		u8,	dec,		0) \
	X(T, 55, subnet_prefix,	struct qd_gid, gid,	0) /* the lower half is 0 */ \
	X(T, 56, sm_lid,	u32,	dec,		0) \
	X(T, 7, netdev,		qd_str,	name,		0) \
	X(T, 8, netdev_up,	bool,	flag,		0) \
	X(T, 9, carrier,	bool,	flag,		0) \
	X(T, 57, bonded,	bool,	flag,		QD_FIELD_OMIT_ZERO) /* of netdev */ \
	X(T, 58, bond,		qd_str,	name,		0) \
	X(T, 59, bond_up,	bool,	flag,		0) \
	X(T, 60, bond_carrier,	bool,	flag,		0) \
	X(T, 10, netdev_mtu,	u32,	dec,		0) \
	X(T, 11, active_mtu,	u16,	dec,		0)

#define QD_PORT_GID_FIELDS(X, T) \
	X(T, 1, port,		u32,	dec,		0) \
	X(T, 2, gid_index,	u32,	dec,		0) \
	X(T, 3, gid,		struct qd_gid, gid,	0) \
	X(T, 4, type,		u8,	gid_type,	0)

/* A process that owns objects. One dump may describe it more than once. */
#define QD_OWNER_FIELDS(X, T) \
	X(T, 1, pid,		u32,	dec,		0) \
	X(T, 2, comm,		qd_str,	name,		0) \
	X(T, 3, cgroup,		qd_str,	name,		QD_FIELD_BRIEF) \
	X(T, 4, task_state,	u8,	task_state,	QD_FIELD_BRIEF) \
	X(T, 87, rank,		u32,	dec,		0) /* rank and job: by the decoder */ \
	X(T, 88, job,		qd_str,	name,		0) \
	X(T, 85, reader_pid,	u32,	dec,		0) /* absent in the initial namespace */ \
	X(T, 86, container_pid,	u32,	dec,		0) /* in its own pid namespace */ \
	X(T, 5, threads,	u32,	dec,		0) \
	X(T, 6, start_ns,	u64,	dec,		0) /* since boot; detects pid reuse */ \
	X(T, 16, vm_pin_bytes,	u64,	dec,		0) \
	X(T, 17, memlock_bytes,	u64,	dec,		0) /* RLIMIT_MEMLOCK, if finite */ \
	X(T, 18, memlock_unlimited, bool, flag,		0) \
	X(T, 19, memlock_exempt, bool,	flag,		0) /* by CAP_IPC_LOCK */ \
	X(T, 7, switches,	u64,	dec,		0) /* count of context switches */
/* clang-format on */

#endif
