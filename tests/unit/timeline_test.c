// SPDX-License-Identifier: GPL-2.0
/* A timeline has the events of its own device, whatever names that and other devices have had. */
#include <kselftest_harness.h>

#include "analysis/timeline.h"

constexpr u32 IFINDEX = 7;

static const char DEVICE_NAME[] = "dev0";

/* An @ifindex of 0 is omitted, as in an older dump. */
static struct qd_event make_event(u64 seq, enum qd_event_kind kind, const char *device, u32 ifindex)
{
	struct qd_event event = {};

	qd_set(&event, seq, seq);
	qd_set(&event, kind, kind);
	qd_set(&event, notable, true);
	qd_set(&event, device, device);
	if (ifindex)
		qd_set(&event, ifindex, ifindex);
	return event;
}

/* Returns a mask of the sequence numbers in the timeline of a finding on the device. */
static u64 get_timeline_mask(struct qd_event *events, size_t event_count)
{
	struct qd_sample sample = {};
	struct qd_host host = { .newest = &sample };
	struct qd_dev dev = { .sample = &sample };
	struct qd_wait_edge edge = { .waiting = { .host = &host, .dev = &dev } };
	struct qd_finding finding = { .edge = &edge };
	struct qd_timeline_entry entry;
	u64 mask = 0;

	qd_set(&dev.info, name, DEVICE_NAME);
	qd_set(&dev.info, ifindex, IFINDEX);
	for (size_t i = 0; i < event_count; i++)
		qd_append(&sample.tables[QD_REC_EVENT], &events[i]);
	qd_add_timeline(&finding);
	qd_for_each(entry, &finding.timeline)
		mask |= BIT(entry.event->seq);
	free(finding.timeline.items);
	free(sample.tables[QD_REC_EVENT].items);
	return mask;
}

TEST(name_of_a_removed_device)
{
	struct qd_event events[] = {
		make_event(1, QD_KIND_ASYNC, "old_name", IFINDEX),
		make_event(2, QD_KIND_ASYNC, DEVICE_NAME, IFINDEX - 1),
		make_event(3, QD_KIND_REMOVAL, DEVICE_NAME, IFINDEX - 1),
		make_event(4, QD_KIND_ASYNC, DEVICE_NAME, IFINDEX),
	};

	EXPECT_EQ(BIT(1) | BIT(4), get_timeline_mask(events, ARRAY_SIZE(events)));
}

TEST(dump_without_ifindex)
{
	struct qd_event events[] = {
		make_event(1, QD_KIND_ASYNC, DEVICE_NAME, 0),
		make_event(2, QD_KIND_REMOVAL, DEVICE_NAME, 0),
		make_event(3, QD_KIND_ASYNC, "other", 0),
		make_event(4, QD_KIND_ASYNC, DEVICE_NAME, 0),
	};

	EXPECT_EQ(BIT(4), get_timeline_mask(events, ARRAY_SIZE(events)));
}

TEST_HARNESS_MAIN
