/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The numbers in a dump and their names. The numbers are part of the format. Where verbs has one
 * it is the same, so that the module stores what it reads.
 */
#ifndef QD_NAMES_H
#define QD_NAMES_H

/* clang-format off */
#define QD_QP_TYPES(N) \
	N(QD_QPT_SMI,			0, "SMI") \
	N(QD_QPT_GSI,			1, "GSI") \
	N(QD_QPT_RC,			2, "RC") \
	N(QD_QPT_UC,			3, "UC") \
	N(QD_QPT_UD,			4, "UD") \
	N(QD_QPT_RAW_IPV6,		5, "RAW_IPV6") \
	N(QD_QPT_RAW_ETHERTYPE,		6, "RAW_ETHERTYPE") \
	N(QD_QPT_RAW_PACKET,		8, "RAW_PACKET") \
	N(QD_QPT_XRC_INI,		9, "XRC_INI") \
	N(QD_QPT_XRC_TGT,		10, "XRC_TGT") \
	N(QD_QPT_DRIVER,		0xff, "DRIVER") \
	N(QD_QPT_UMR,			0x100, "UMR")

#define QD_QP_STATES(N) \
	N(QD_QPS_RESET,			0, "RESET") \
	N(QD_QPS_INIT,			1, "INIT") \
	N(QD_QPS_RTR,			2, "RTR") \
	N(QD_QPS_RTS,			3, "RTS") \
	N(QD_QPS_SQD,			4, "SQD") \
	N(QD_QPS_SQE,			5, "SQE") \
	N(QD_QPS_ERR,			6, "ERR")

#define QD_MIG_STATES(N) \
	N(QD_MIG_MIGRATED,		0, "MIGRATED") \
	N(QD_MIG_REARM,			1, "REARM") \
	N(QD_MIG_ARMED,			2, "ARMED")

/* What holds a QP's send side back. */
#define QD_WAITS(N) \
	N(QD_WAIT_RNR,			0x01, "RNR_TIMER") \
	N(QD_WAIT_FENCE,		0x02, "FENCE") \
	N(QD_WAIT_RD_ATOMIC,		0x04, "RD_ATOMIC") \
	N(QD_WAIT_WINDOW,		0x08, "ACK_WINDOW") \
	N(QD_WAIT_RETRY,		0x10, "RETRY") \
	N(QD_WAIT_LINK,			0x20, "LINK")

/* Why an iWARP QP ended its connection: the layer, type and code of RFC 5040's Terminate. */
#define QD_TERMINATES(N) \
	N(QD_TERM_LOCAL,		0x00ff, "LOCAL_ERROR") \
	N(QD_TERM_READ_KEY,		0x0100, "READ_INVALID_KEY") \
	N(QD_TERM_READ_BOUNDS,		0x0101, "READ_OUT_OF_BOUNDS") \
	N(QD_TERM_READ_ACCESS,		0x0102, "READ_ACCESS_DENIED") \
	N(QD_TERM_READ_PD,		0x0103, "READ_WRONG_PD") \
	N(QD_TERM_STREAM,		0x0207, "STREAM_ERROR") \
	N(QD_TERM_PLACEMENT,		0x1000, "PLACEMENT_FAILED") \
	N(QD_TERM_WRITE_KEY,		0x1100, "WRITE_INVALID_KEY") \
	N(QD_TERM_WRITE_BOUNDS,		0x1101, "WRITE_OUT_OF_BOUNDS") \
	N(QD_TERM_WRITE_PD,		0x1102, "WRITE_WRONG_PD") \
	N(QD_TERM_NO_BUFFER,		0x1202, "NO_RECEIVE_BUFFER") \
	N(QD_TERM_TOO_LONG,		0x1205, "MESSAGE_TOO_LONG") \
	N(QD_TERM_CRC,			0x2002, "BAD_CRC")

#define QD_WR_OPCODES(N) \
	N(QD_WR_RDMA_WRITE,		0, "RDMA_WRITE") \
	N(QD_WR_RDMA_WRITE_WITH_IMM,	1, "RDMA_WRITE_WITH_IMM") \
	N(QD_WR_SEND,			2, "SEND") \
	N(QD_WR_SEND_WITH_IMM,		3, "SEND_WITH_IMM") \
	N(QD_WR_RDMA_READ,		4, "RDMA_READ") \
	N(QD_WR_CMP_AND_SWP,		5, "ATOMIC_CMP_AND_SWP") \
	N(QD_WR_FETCH_AND_ADD,		6, "ATOMIC_FETCH_AND_ADD") \
	N(QD_WR_LOCAL_INV,		7, "LOCAL_INV") \
	N(QD_WR_BIND_MW,		8, "BIND_MW") \
	N(QD_WR_SEND_WITH_INV,		9, "SEND_WITH_INV") \
	N(QD_WR_TSO,			10, "TSO") \
	N(QD_WR_RDMA_READ_WITH_INV,	11, "RDMA_READ_WITH_INV") \
	N(QD_WR_MASKED_CMP_AND_SWP,	12, "MASKED_ATOMIC_CMP_AND_SWP") \
	N(QD_WR_MASKED_FETCH_AND_ADD,	13, "MASKED_ATOMIC_FETCH_AND_ADD") \
	N(QD_WR_FLUSH,			14, "FLUSH") \
	N(QD_WR_ATOMIC_WRITE,		15, "ATOMIC_WRITE") \
	N(QD_WR_REG_MR,			0x20, "REG_MR") \
	N(QD_WR_REG_MR_INTEGRITY,	0x21, "REG_MR_INTEGRITY") \
	N(QD_WR_RECV,			0x80, "RECV") \
	N(QD_WR_NOP,			0x81, "NOP") \
	N(QD_WR_UMR,			0x82, "UMR")

#define QD_SEND_FLAGS(N) \
	N(QD_SEND_FENCE,		0x01, "FENCE") \
	N(QD_SEND_SIGNALED,		0x02, "SIGNALED") \
	N(QD_SEND_SOLICITED,		0x04, "SOLICITED") \
	N(QD_SEND_INLINE,		0x08, "INLINE") \
	N(QD_SEND_IP_CSUM,		0x10, "IP_CSUM")

/* POSTED is not started, PROCESSING partly sent, PENDING sent and not acknowledged. */
#define QD_WQE_STATES(N) \
	N(QD_WQE_POSTED,		0, "POSTED") \
	N(QD_WQE_PROCESSING,		1, "PROCESSING") \
	N(QD_WQE_PENDING,		2, "PENDING") \
	N(QD_WQE_DONE,			3, "DONE") \
	N(QD_WQE_ERROR,			4, "ERROR")

#define QD_WC_STATUSES(N) \
	N(QD_WC_SUCCESS,		0, "SUCCESS") \
	N(QD_WC_LOC_LEN_ERR,		1, "LOC_LEN_ERR") \
	N(QD_WC_LOC_QP_OP_ERR,		2, "LOC_QP_OP_ERR") \
	N(QD_WC_LOC_EEC_OP_ERR,		3, "LOC_EEC_OP_ERR") \
	N(QD_WC_LOC_PROT_ERR,		4, "LOC_PROT_ERR") \
	N(QD_WC_WR_FLUSH_ERR,		5, "WR_FLUSH_ERR") \
	N(QD_WC_MW_BIND_ERR,		6, "MW_BIND_ERR") \
	N(QD_WC_BAD_RESP_ERR,		7, "BAD_RESP_ERR") \
	N(QD_WC_LOC_ACCESS_ERR,		8, "LOC_ACCESS_ERR") \
	N(QD_WC_REM_INV_REQ_ERR,	9, "REM_INV_REQ_ERR") \
	N(QD_WC_REM_ACCESS_ERR,		10, "REM_ACCESS_ERR") \
	N(QD_WC_REM_OP_ERR,		11, "REM_OP_ERR") \
	N(QD_WC_RETRY_EXC_ERR,		12, "RETRY_EXC_ERR") \
	N(QD_WC_RNR_RETRY_EXC_ERR,	13, "RNR_RETRY_EXC_ERR") \
	N(QD_WC_LOC_RDD_VIOL_ERR,	14, "LOC_RDD_VIOL_ERR") \
	N(QD_WC_REM_INV_RD_REQ_ERR,	15, "REM_INV_RD_REQ_ERR") \
	N(QD_WC_REM_ABORT_ERR,		16, "REM_ABORT_ERR") \
	N(QD_WC_INV_EECN_ERR,		17, "INV_EECN_ERR") \
	N(QD_WC_INV_EEC_STATE_ERR,	18, "INV_EEC_STATE_ERR") \
	N(QD_WC_FATAL_ERR,		19, "FATAL_ERR") \
	N(QD_WC_RESP_TIMEOUT_ERR,	20, "RESP_TIMEOUT_ERR") \
	N(QD_WC_GENERAL_ERR,		21, "GENERAL_ERR")

/* Up to ATOMIC_WRITE as libibverbs has them. The kernel's own differ from release to release. */
#define QD_WC_OPCODES(N) \
	N(QD_WC_SEND,			0, "SEND") \
	N(QD_WC_RDMA_WRITE,		1, "RDMA_WRITE") \
	N(QD_WC_RDMA_READ,		2, "RDMA_READ") \
	N(QD_WC_COMP_SWAP,		3, "COMP_SWAP") \
	N(QD_WC_FETCH_ADD,		4, "FETCH_ADD") \
	N(QD_WC_BIND_MW,		5, "BIND_MW") \
	N(QD_WC_LOCAL_INV,		6, "LOCAL_INV") \
	N(QD_WC_TSO,			7, "TSO") \
	N(QD_WC_FLUSH,			8, "FLUSH") \
	N(QD_WC_ATOMIC_WRITE,		9, "ATOMIC_WRITE") \
	N(QD_WC_REG_MR,			0x20, "REG_MR") \
	N(QD_WC_RECV,			0x80, "RECV") \
	N(QD_WC_RECV_RDMA_WITH_IMM,	0x81, "RECV_RDMA_WITH_IMM")

#define QD_WC_FLAGS(N) \
	N(QD_WC_GRH,			0x01, "GRH") \
	N(QD_WC_WITH_IMM,		0x02, "WITH_IMM") \
	N(QD_WC_WITH_INV,		0x04, "WITH_INV") \
	N(QD_WC_IP_CSUM_OK,		0x08, "IP_CSUM_OK") \
	N(QD_WC_WITH_SMAC,		0x10, "WITH_SMAC") \
	N(QD_WC_WITH_VLAN,		0x20, "WITH_VLAN") \
	N(QD_WC_WITH_NETWORK_HDR_TYPE,	0x40, "WITH_NETWORK_HDR_TYPE")

#define QD_ACCESS_FLAGS(N) \
	N(QD_ACCESS_LOCAL_WRITE,	0x001, "LOCAL_WRITE") \
	N(QD_ACCESS_REMOTE_WRITE,	0x002, "REMOTE_WRITE") \
	N(QD_ACCESS_REMOTE_READ,	0x004, "REMOTE_READ") \
	N(QD_ACCESS_REMOTE_ATOMIC,	0x008, "REMOTE_ATOMIC") \
	N(QD_ACCESS_MW_BIND,		0x010, "MW_BIND") \
	N(QD_ACCESS_ZERO_BASED,		0x020, "ZERO_BASED") \
	N(QD_ACCESS_ON_DEMAND,		0x040, "ON_DEMAND") \
	N(QD_ACCESS_HUGETLB,		0x080, "HUGETLB") \
	N(QD_ACCESS_FLUSH_GLOBAL,	0x100, "FLUSH_GLOBAL") \
	N(QD_ACCESS_FLUSH_PERSISTENT,	0x200, "FLUSH_PERSISTENT") \
	N(QD_ACCESS_RELAXED_ORDERING,	0x100000, "RELAXED_ORDERING")

#define QD_ASYNC_EVENTS(N) \
	N(QD_EVENT_CQ_ERR,		0, "CQ_ERR") \
	N(QD_EVENT_QP_FATAL,		1, "QP_FATAL") \
	N(QD_EVENT_QP_REQ_ERR,		2, "QP_REQ_ERR") \
	N(QD_EVENT_QP_ACCESS_ERR,	3, "QP_ACCESS_ERR") \
	N(QD_EVENT_COMM_EST,		4, "COMM_EST") \
	N(QD_EVENT_SQ_DRAINED,		5, "SQ_DRAINED") \
	N(QD_EVENT_PATH_MIG,		6, "PATH_MIG") \
	N(QD_EVENT_PATH_MIG_ERR,	7, "PATH_MIG_ERR") \
	N(QD_EVENT_DEVICE_FATAL,	8, "DEVICE_FATAL") \
	N(QD_EVENT_PORT_ACTIVE,		9, "PORT_ACTIVE") \
	N(QD_EVENT_PORT_ERR,		10, "PORT_ERR") \
	N(QD_EVENT_LID_CHANGE,		11, "LID_CHANGE") \
	N(QD_EVENT_PKEY_CHANGE,		12, "PKEY_CHANGE") \
	N(QD_EVENT_SM_CHANGE,		13, "SM_CHANGE") \
	N(QD_EVENT_SRQ_ERR,		14, "SRQ_ERR") \
	N(QD_EVENT_SRQ_LIMIT_REACHED,	15, "SRQ_LIMIT_REACHED") \
	N(QD_EVENT_QP_LAST_WQE_REACHED,	16, "QP_LAST_WQE_REACHED") \
	N(QD_EVENT_CLIENT_REREGISTER,	17, "CLIENT_REREGISTER") \
	N(QD_EVENT_GID_CHANGE,		18, "GID_CHANGE") \
	N(QD_EVENT_WQ_FATAL,		19, "WQ_FATAL") \
	N(QD_EVENT_DEVICE_SPEED_CHANGE,	20, "DEVICE_SPEED_CHANGE")

#define QD_ARMINGS(N) \
	N(QD_ARMED_NO,			0, "NO") \
	N(QD_ARMED_SOLICITED,		1, "SOLICITED") \
	N(QD_ARMED_NEXT,		2, "NEXT")

#define QD_POLL_CONTEXTS(N) \
	N(QD_POLL_SOFTIRQ,		0, "SOFTIRQ") \
	N(QD_POLL_WORKQUEUE,		1, "WORKQUEUE") \
	N(QD_POLL_UNBOUND_WORKQUEUE,	2, "UNBOUND_WORKQUEUE") \
	N(QD_POLL_DIRECT,		3, "DIRECT")

#define QD_SRQ_TYPES(N) \
	N(QD_SRQT_BASIC,		0, "BASIC") \
	N(QD_SRQT_XRC,			1, "XRC") \
	N(QD_SRQT_TM,			2, "TM")

#define QD_MR_TYPES(N) \
	N(QD_MRT_MEM_REG,		0, "MEM_REG") \
	N(QD_MRT_SG_GAPS,		1, "SG_GAPS") \
	N(QD_MRT_DM,			2, "DM") \
	N(QD_MRT_USER,			3, "USER") \
	N(QD_MRT_DMA,			4, "DMA") \
	N(QD_MRT_INTEGRITY,		5, "INTEGRITY")

#define QD_MR_STATES(N) \
	N(QD_MR_INVALID,		0, "INVALID") \
	N(QD_MR_FREE,			1, "FREE") \
	N(QD_MR_VALID,			2, "VALID")

#define QD_CM_STATES(N) \
	N(QD_CM_IDLE,			0, "IDLE") \
	N(QD_CM_ADDR_QUERY,		1, "ADDR_QUERY") \
	N(QD_CM_ADDR_RESOLVED,		2, "ADDR_RESOLVED") \
	N(QD_CM_ROUTE_QUERY,		3, "ROUTE_QUERY") \
	N(QD_CM_ROUTE_RESOLVED,		4, "ROUTE_RESOLVED") \
	N(QD_CM_CONNECT,		5, "CONNECT") \
	N(QD_CM_DISCONNECT,		6, "DISCONNECT") \
	N(QD_CM_ADDR_BOUND,		7, "ADDR_BOUND") \
	N(QD_CM_LISTEN,			8, "LISTEN") \
	N(QD_CM_DEVICE_REMOVAL,		9, "DEVICE_REMOVAL") \
	N(QD_CM_DESTROYING,		10, "DESTROYING") \
	N(QD_CM_ADDRINFO_QUERY,		11, "ADDRINFO_QUERY") \
	N(QD_CM_ADDRINFO_RESOLVED,	12, "ADDRINFO_RESOLVED")

/* How far the wire protocol under a CM id has come. */
#define QD_HANDSHAKES(N) \
	N(QD_HS_IDLE,			0, "IDLE") \
	N(QD_HS_LISTEN,			1, "LISTEN") \
	N(QD_HS_REQ_SENT,		2, "REQ_SENT") \
	N(QD_HS_REQ_RCVD,		3, "REQ_RCVD") \
	N(QD_HS_MRA_REQ_SENT,		4, "MRA_REQ_SENT") \
	N(QD_HS_MRA_REQ_RCVD,		5, "MRA_REQ_RCVD") \
	N(QD_HS_REP_SENT,		6, "REP_SENT") \
	N(QD_HS_REP_RCVD,		7, "REP_RCVD") \
	N(QD_HS_MRA_REP_SENT,		8, "MRA_REP_SENT") \
	N(QD_HS_MRA_REP_RCVD,		9, "MRA_REP_RCVD") \
	N(QD_HS_ESTABLISHED,		10, "ESTABLISHED") \
	N(QD_HS_DREQ_SENT,		11, "DREQ_SENT") \
	N(QD_HS_DREQ_RCVD,		12, "DREQ_RCVD") \
	N(QD_HS_TIMEWAIT,		13, "TIMEWAIT") \
	N(QD_HS_SIDR_REQ_SENT,		14, "SIDR_REQ_SENT") \
	N(QD_HS_SIDR_REQ_RCVD,		15, "SIDR_REQ_RCVD")

#define QD_PORT_SPACES(N) \
	N(QD_PS_IPOIB,			0x002, "IPoIB") \
	N(QD_PS_TCP,			0x106, "TCP") \
	N(QD_PS_UDP,			0x111, "UDP") \
	N(QD_PS_IB,			0x13f, "IB")

#define QD_PORT_STATES(N) \
	N(QD_PORT_NOP,			0, "NOP") \
	N(QD_PORT_DOWN,			1, "DOWN") \
	N(QD_PORT_INIT,			2, "INIT") \
	N(QD_PORT_ARMED,		3, "ARMED") \
	N(QD_PORT_ACTIVE,		4, "ACTIVE") \
	N(QD_PORT_ACTIVE_DEFER,		5, "ACTIVE_DEFER")

#define QD_PROTOCOLS(N) \
	N(QD_PROTOCOL_OTHER,		0, "other") \
	N(QD_PROTOCOL_IB,		1, "InfiniBand") \
	N(QD_PROTOCOL_ROCE,		2, "RoCE") \
	N(QD_PROTOCOL_IWARP,		3, "iWARP")

#define QD_GID_TYPES(N) \
	N(QD_GID_IB,			0, "IB") \
	N(QD_GID_ROCE_V1,		1, "RoCEv1") \
	N(QD_GID_ROCE_V2,		2, "RoCEv2")

#define QD_TASK_STATES(N) \
	N(QD_TASK_RUNNING,		0, "running") \
	N(QD_TASK_SLEEPING,		1, "sleeping") \
	N(QD_TASK_BLOCKED,		2, "uninterruptible") \
	N(QD_TASK_STOPPED,		3, "stopped") \
	N(QD_TASK_TRACED,		4, "traced") \
	N(QD_TASK_FROZEN,		5, "frozen") \
	N(QD_TASK_EXITING,		6, "exiting")

#define QD_PERF_COUNTERS(N) \
	N(QD_COUNT_TIME,		0, "task_clock_ns") \
	N(QD_COUNT_SWITCHES,		1, "context_switches") \
	N(QD_COUNT_USER_CYCLES,		2, "user_cycles") \
	N(QD_COUNT_USER_INSTRUCTIONS,	3, "user_instructions") \
	N(QD_COUNT_USER_REFERENCES,	4, "user_cache_references") \
	N(QD_COUNT_USER_MISSES,		5, "user_cache_misses") \
	N(QD_COUNT_KERNEL_CYCLES,	6, "kernel_cycles") \
	N(QD_COUNT_KERNEL_INSTRUCTIONS,	7, "kernel_instructions") \
	N(QD_COUNT_KERNEL_REFERENCES,	8, "kernel_cache_references") \
	N(QD_COUNT_KERNEL_MISSES,	9, "kernel_cache_misses")

#define QD_COUNT_STATUSES(N) \
	N(QD_COUNTED,			0, "counted") \
	N(QD_NOT_SUPPORTED,		1, "not-supported") \
	N(QD_NOT_PERMITTED,		2, "not-permitted") \
	N(QD_NOT_COUNTED,		3, "not-counted")

#define QD_RING_KINDS(N) \
	N(QD_RING_SQ,			0, "sq") \
	N(QD_RING_RQ,			1, "rq") \
	N(QD_RING_CQ,			2, "cq") \
	N(QD_RING_SRQ,			3, "srq")

/* Where a value comes from. A cached one may be out of date. */
#define QD_SOURCES(N) \
	N(QD_SOURCE_READ,		0, "read") \
	N(QD_SOURCE_DERIVED,		1, "derived") \
	N(QD_SOURCE_CACHED,		2, "cached") \
	N(QD_SOURCE_ADAPTER,		3, "adapter")

/* What a ring's live entries are. AT_MOST: not known to be complete, though some may be. */
#define QD_WINDOWS(N) \
	N(QD_WINDOW_EXACT,		0, "exact") \
	N(QD_WINDOW_AT_MOST,		1, "at-most") \
	N(QD_WINDOW_UNKNOWN,		2, "unknown")

/* Why something is not shown. */
#define QD_REASONS(N) \
	N(QD_AVAILABLE,			0, "no") \
	N(QD_NO_READER,			1, "no-reader-for-driver") \
	N(QD_NO_LAYOUT,			2, "driver-layout-unknown") \
	N(QD_IN_DESTROY,		3, "in-create-or-destroy") \
	N(QD_UNGUARDED,			4, "destroy-probe-missing") \
	N(QD_REPLACED,			5, "replaced-while-read") \
	N(QD_UNREADABLE,		6, "memory-unreadable") \
	N(QD_DEVICE_MEMORY,		7, "in-device-memory") \
	N(QD_USES_SRQ,			8, "uses-srq") \
	N(QD_NO_RING,			9, "has-no-ring") \
	N(QD_LOST,			10, "lost-from-dump") \
	N(QD_NO_MODULE,			11, "captured-without-module")

/* How an adapter answered the decoder's questions. UNFINISHED: there was no time for them all. */
#define QD_QUERIES(N) \
	N(QD_QUERY_ANSWERED,		0, "answered") \
	N(QD_QUERY_UNFINISHED,		1, "unfinished") \
	N(QD_QUERY_REFUSED,		2, "refused") \
	N(QD_QUERY_SILENT,		3, "silent")

#define QD_CM_EVENTS(N) \
	N(QD_CME_ADDR_RESOLVED,		0, "ADDR_RESOLVED") \
	N(QD_CME_ADDR_ERROR,		1, "ADDR_ERROR") \
	N(QD_CME_ROUTE_RESOLVED,	2, "ROUTE_RESOLVED") \
	N(QD_CME_ROUTE_ERROR,		3, "ROUTE_ERROR") \
	N(QD_CME_CONNECT_REQUEST,	4, "CONNECT_REQUEST") \
	N(QD_CME_CONNECT_RESPONSE,	5, "CONNECT_RESPONSE") \
	N(QD_CME_CONNECT_ERROR,		6, "CONNECT_ERROR") \
	N(QD_CME_UNREACHABLE,		7, "UNREACHABLE") \
	N(QD_CME_REJECTED,		8, "REJECTED") \
	N(QD_CME_ESTABLISHED,		9, "ESTABLISHED") \
	N(QD_CME_DISCONNECTED,		10, "DISCONNECTED") \
	N(QD_CME_DEVICE_REMOVAL,	11, "DEVICE_REMOVAL") \
	N(QD_CME_MULTICAST_JOIN,	12, "MULTICAST_JOIN") \
	N(QD_CME_MULTICAST_ERROR,	13, "MULTICAST_ERROR") \
	N(QD_CME_ADDR_CHANGE,		14, "ADDR_CHANGE") \
	N(QD_CME_TIMEWAIT_EXIT,		15, "TIMEWAIT_EXIT") \
	N(QD_CME_ADDRINFO_RESOLVED,	16, "ADDRINFO_RESOLVED") \
	N(QD_CME_ADDRINFO_ERROR,	17, "ADDRINFO_ERROR") \
	N(QD_CME_USER,			18, "USER") \
	N(QD_CME_INTERNAL,		19, "INTERNAL")

#define QD_EVENT_KINDS(N) \
	N(QD_KIND_MODIFY,		0, "modify") \
	N(QD_KIND_DESTROY,		1, "destroy") \
	N(QD_KIND_ASYNC,		2, "async") \
	N(QD_KIND_CM,			3, "cm") \
	N(QD_KIND_REMOVAL,		4, "device-removal")

#define QD_EVENT_SOURCES(N) \
	N(QD_FROM_MODIFY,		0x01, "modify") \
	N(QD_FROM_DESTROY,		0x02, "destroy") \
	N(QD_FROM_USER_ASYNC,		0x04, "user-async") \
	N(QD_FROM_KERNEL_ASYNC,		0x08, "kernel-async") \
	N(QD_FROM_DEVICE,		0x10, "device") \
	N(QD_FROM_CM,			0x20, "cm")

/* Why some events are not recorded. */
#define QD_BLINDNESSES(N) \
	N(QD_HISTORY_OFF,		0, "history-off") \
	N(QD_KPROBES_OFF,		1, "kprobes-off") \
	N(QD_PROBE_REFUSED,		2, "probe-refused")

#define QD_ENUMERATOR(constant, value, text) constant = (value),

enum qd_qp_type { QD_QP_TYPES(QD_ENUMERATOR) };
enum qd_qp_state { QD_QP_STATES(QD_ENUMERATOR) };
enum qd_mig_state { QD_MIG_STATES(QD_ENUMERATOR) };
enum qd_wait { QD_WAITS(QD_ENUMERATOR) };
enum qd_terminate { QD_TERMINATES(QD_ENUMERATOR) };
enum qd_wr_opcode { QD_WR_OPCODES(QD_ENUMERATOR) };
enum qd_send_flag { QD_SEND_FLAGS(QD_ENUMERATOR) };
enum qd_wqe_state { QD_WQE_STATES(QD_ENUMERATOR) };
enum qd_wc_status { QD_WC_STATUSES(QD_ENUMERATOR) };
enum qd_wc_opcode { QD_WC_OPCODES(QD_ENUMERATOR) };
enum qd_wc_flag { QD_WC_FLAGS(QD_ENUMERATOR) };
enum qd_access_flag { QD_ACCESS_FLAGS(QD_ENUMERATOR) };
enum qd_async_event { QD_ASYNC_EVENTS(QD_ENUMERATOR) };
enum qd_arming { QD_ARMINGS(QD_ENUMERATOR) };
enum qd_poll_context { QD_POLL_CONTEXTS(QD_ENUMERATOR) };
enum qd_srq_type { QD_SRQ_TYPES(QD_ENUMERATOR) };
enum qd_mr_type { QD_MR_TYPES(QD_ENUMERATOR) };
enum qd_mr_state { QD_MR_STATES(QD_ENUMERATOR) };
enum qd_cm_state { QD_CM_STATES(QD_ENUMERATOR) };
enum qd_handshake { QD_HANDSHAKES(QD_ENUMERATOR) };
enum qd_port_space { QD_PORT_SPACES(QD_ENUMERATOR) };
enum qd_port_state { QD_PORT_STATES(QD_ENUMERATOR) };
enum qd_protocol { QD_PROTOCOLS(QD_ENUMERATOR) };
enum qd_gid_type { QD_GID_TYPES(QD_ENUMERATOR) };
enum qd_task_state { QD_TASK_STATES(QD_ENUMERATOR) };
enum qd_counter { QD_PERF_COUNTERS(QD_ENUMERATOR) };
enum qd_count_status { QD_COUNT_STATUSES(QD_ENUMERATOR) };
enum qd_ring_kind { QD_RING_KINDS(QD_ENUMERATOR) };
enum qd_source { QD_SOURCES(QD_ENUMERATOR) };
enum qd_window { QD_WINDOWS(QD_ENUMERATOR) };
enum qd_reason { QD_REASONS(QD_ENUMERATOR) };
enum qd_cm_event { QD_CM_EVENTS(QD_ENUMERATOR) };
enum qd_event_kind { QD_EVENT_KINDS(QD_ENUMERATOR) };
enum qd_event_origin { QD_EVENT_SOURCES(QD_ENUMERATOR) };
enum qd_blindness { QD_BLINDNESSES(QD_ENUMERATOR) };
enum qd_query { QD_QUERIES(QD_ENUMERATOR) };
/* clang-format on */

#endif
