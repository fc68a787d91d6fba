// SPDX-License-Identifier: GPL-2.0
/* Builds the tabs and their tables from the JSON that page_data.c writes. */

const data = JSON.parse(document.getElementById("data").textContent);
const devices = data.hosts.flatMap(host =>
	host.devices.map(device => ({
		...device,
		host,
		hostname: host.hostname,
		boot_id: host.boot_id,
		device: device.name,
	})),
);

/* Indices into the row that write_object_row() writes for an object. */
const STATUS = 0,
	STATUS_DETAIL = 1,
	PEER = 2,
	FIELDS = 3;
/* Indexed by enum qd_queue_status. */
const STATUS_CLASSES = [null, "dim", null, "warning", "error", "error"];
const LEADING_COLUMNS = ["type", "state"],
	REDUNDANT_COLUMNS = ["rqpn", "waits_for"];
const RING_KINDS = { qp: ["sq", "rq"], cq: ["cq"], srq: ["srq"], mr: [], cm_id: [] };
const RING_COLUMNS = { sq: "sends", rq: "receives", cq: "unpolled", srq: "posted" };

/*
 * SMI and GSI QPNs repeat on each port, and hostnames across boots, so port and boot_id must match
 * too.
 */
function findDetails(scope, type, id, port) {
	return data.in_full.find(
		item =>
			item.type === type &&
			item.object[data.columns[type][0]] === id &&
			item.hostname === scope.hostname &&
			item.device === scope.device &&
			item.boot_id === (scope.boot_id ?? item.boot_id) &&
			(port == null || item.object.port === port),
	)?.object;
}

const zip = (names, values) => Object.fromEntries(names.map((name, i) => [name, values[i]]));

function parseRow(type, values) {
	const names = data.columns[type],
		object = zip(names, values.slice(FIELDS));

	RING_KINDS[type].forEach((kind, i) => {
		const ring = zip(data.columns.ring, values[FIELDS + names.length + i]);

		Object.assign(object, type === "qp" ? { [kind]: ring } : ring);
	});
	return object;
}

function createOccupancyColumn(kind, valueIndex) {
	const [reason, window, size, outstandingIndex] = [
		"unavailable",
		"window",
		"size",
		"outstanding",
	].map(name => data.columns.ring.indexOf(name));

	return [
		RING_COLUMNS[kind],
		({ values: { [valueIndex]: ring } }) =>
			ring[reason] === "has-no-ring"
				? ""
				: ring[reason] === "uses-srq"
					? "SRQ"
					: `${formatOutstanding({ outstanding: ring[outstandingIndex], window: ring[window] })}/${ring[size] ?? "?"}`,
	];
}

/* Hides the default values, false and "read", in tables. */
const hideDefault = value => (value === false || value === "read" ? null : value);

function buildObjectTable(type) {
	const names = data.columns[type];
	const fields = names.map((name, i) => [name, row => hideDefault(row.values[FIELDS + i])]);
	const rows = devices.flatMap(scope => scope[type].map(values => ({ scope, values })));

	return {
		rows: rows.sort((a, b) => b.values[STATUS] - a.values[STATUS]),
		columns: [
			["host", row => formatHostname(row.scope.hostname)],
			["device", row => row.scope.device],
			...fields.slice(0, 3),
			...fields.filter(([name]) => LEADING_COLUMNS.includes(name)),
			...RING_KINDS[type].map((kind, i) =>
				createOccupancyColumn(kind, FIELDS + names.length + i),
			),
			["peer", row => row.values[PEER]],
			["now", row => row.values[STATUS_DETAIL]],
			...fields
				.slice(3)
				.filter(([name]) => ![...LEADING_COLUMNS, ...REDUNDANT_COLUMNS].includes(name)),
		],
		getRowClass: row => STATUS_CLASSES[row.values[STATUS]],
		openRow: ({ scope, values }) =>
			openObject(scope, type, values[FIELDS], parseRow(type, values)),
	};
}

function buildDeviceTable() {
	const formatPort = port => `${port.port} ${port.state ?? "?"} ${port.netdev ?? ""}`.trim();

	return {
		rows: devices,
		columns: [
			["host", row => formatHostname(row.hostname)],
			["device", row => row.name],
			["driver", row => row.driver],
			["qps", row => row.qp.length],
			["ports", row => row.ports.map(formatPort).join(", ")],
			["unavailable", row => row.unavailable],
			["unregistering", row => hideDefault(row.unregistering)],
			["kernel", row => row.host.kernel],
			["sampled", row => formatTime(row.host.time_ns)],
			["node_guid", row => row.node_guid],
			["gids", row => row.gids.map(({ gid }) => gid).join(" ")],
		],
		getRowClass: row => (row.host.damaged || row.unregistering ? "error" : null),
	};
}

function buildEventTable() {
	const rows = data.hosts.flatMap(host =>
		host.events.map(([time, notable, device, pid, comm, text]) => ({
			host: formatHostname(host.hostname),
			time,
			notable,
			device,
			owner: formatOwner({ pid, comm }),
			text,
		})),
	);

	return {
		rows: rows.sort((a, b) => b.time - a.time),
		columns: [
			["utc", row => formatTime(row.time)],
			...["host", "device", "owner"].map(key => [key, row => row[key]]),
			["event", row => row.text],
		],
		getRowClass: row => (row.notable ? "error" : null),
	};
}

const sumBy = (items, count) => items.reduce((total, item) => total + count(item), 0);
const drawCard = (...children) => html("div", { class: "card" }, children);

function createObjectTab(name, type) {
	return {
		name,
		title: `${TYPE_LABELS[type]}s`,
		count: sumBy(devices, device => device[type].length),
		draw: () => drawCard(drawTable(buildObjectTable(type))),
	};
}

function drawEvents() {
	const missing = sumBy(data.hosts, host => host.events_missing);

	return drawCard(
		missing > 0 &&
			html(
				"p",
				{ class: "warning" },
				`Lost or omitted: ${formatCount(missing, "older event")}.`,
			),
		drawTable(buildEventTable()),
	);
}

const tabs = [
	{
		name: "verdict",
		title: "Verdict",
		count: data.verdict.findings.length,
		draw: () => drawVerdict(data.verdict),
	},
	...["qp", "cq", "srq", "mr"].map(type => createObjectTab(type, type)),
	createObjectTab("cm", "cm_id"),
	{
		name: "device",
		title: "Devices",
		count: devices.length,
		draw: () => drawCard(drawTable(buildDeviceTable())),
	},
	{
		name: "events",
		title: "Events",
		count: sumBy(data.hosts, host => host.events.length),
		draw: drawEvents,
	},
].filter(tab => tab.count || tab.name === "verdict");

function showTab() {
	const requestedName = location.hash.slice(1) || data.view;
	const activeTab = tabs.find(tab => tab.name === requestedName) ?? tabs[0];
	const damaged = data.hosts
		.filter(host => host.damaged)
		.map(host => formatHostname(host.hostname));

	activeTab.element ??= html("div", {}, activeTab.draw());
	replaceContent(
		document.querySelector("nav"),
		tabs.map(tab =>
			html(
				"a",
				{ href: `#${tab.name}`, "aria-current": tab === activeTab && "page" },
				tab.title,
				html("span", { class: "dim" }, formatNumber(tab.count)),
			),
		),
	);
	replaceContent(
		document.querySelector("main"),
		damaged.length > 0 &&
			html(
				"p",
				{ class: "error" },
				`Damaged or cut short, so objects may be missing: ${damaged.join(", ")}.`,
			),
		activeTab.element,
		data.hosts.some(host => host.keys_masked) &&
			html("p", { class: "dim" }, "Memory keys are masked: they are aliases."),
	);
}

const latestSampleTime = data.hosts.reduce((time, host) => Math.max(time, host.time_ns), 0);

document.title = escapeControlCharacters(
	`${data.verdict.findings[0]?.cause ?? "no finding"} - rdma-qdump`,
);
replaceContent(
	document.querySelector("footer"),
	formatCount(data.hosts.length, "host"),
	latestSampleTime > 0 && `, last sampled ${formatTime(latestSampleTime).slice(0, -4)} UTC`,
	`. Generated by rdma-qdump ${data.version}. `,
	"On a ring, C is the consumer, P the producer, and N the next to be sent.",
);
window.onhashchange = showTab;
showTab();
