// SPDX-License-Identifier: GPL-2.0
/* Draws a ring as a circle of slots, clockwise from slot 0 at the top, and the object dialog. */

const RING = { width: 176, height: 134, radius: 40, maxArcs: 64 };
const RING_LABELS = {
	sq: ["Send queue", "outstanding"],
	rq: ["Receive queue", "posted"],
	cq: ["Completions", "unpolled"],
	srq: ["Shared receives", "posted"],
};
const TYPE_LABELS = { qp: "QP", cq: "CQ", srq: "SRQ", mr: "MR", cm_id: "CM id" };

function getOutstanding(ring) {
	const outstanding = "unpolled" in ring ? ring.unpolled : ring.outstanding;

	return ring.window === "unknown" ? null : outstanding;
}

function formatOutstanding(ring) {
	const outstanding = getOutstanding(ring);

	return outstanding == null
		? "?"
		: (outstanding && ring.window === "at-most" ? "\u2264" : "") + outstanding;
}

function getCirclePoint(turn, radius) {
	const angle = 2 * Math.PI * turn;

	return [RING.width / 2 + radius * Math.sin(angle), RING.height / 2 - radius * Math.cos(angle)];
}

function drawArc(from, to, live) {
	const gap = 0.004,
		r = RING.radius;
	const d = `M${getCirclePoint(from + gap, r)}A${r},${r} 0 ${+(to - from > 0.5)} 1 ${getCirclePoint(to - gap, r)}`;

	return svg("path", { class: live ? "slot live" : "slot", d });
}

/*
 * An arc may cover several slots. If producer equals consumer and entries are outstanding, the
 * ring is full.
 */
function drawSlots(ring) {
	const hasIndices = ring.slots && ring.producer != null && ring.consumer != null;
	const slots = hasIndices ? ring.slots : ring.size || 1,
		count = Math.min(slots, RING.maxArcs);
	const first = hasIndices ? ring.consumer % slots : 0,
		outstanding = getOutstanding(ring);
	const getConsumerOffset = slot => ((slot % slots) + slots - first) % slots;
	const live = !outstanding
		? 0
		: hasIndices
			? getConsumerOffset(ring.producer) || slots
			: outstanding;

	return Array.from({ length: count }, (_, i) => {
		const from = Math.floor((i * slots) / count),
			end = Math.floor(((i + 1) * slots) / count);

		return drawArc(
			i / count,
			(i + 1) / count,
			getConsumerOffset(from) < live || (live && first >= from && first < end),
		);
	});
}

const getIndexNames = ring => ["consumer", "next", "producer"].filter(name => ring[name] != null);

/* Indices whose labels would overlap share one label. */
function drawIndexMarkers(ring) {
	const markers = [];

	for (const name of ring.slots ? getIndexNames(ring) : []) {
		const turn = (ring[name] % ring.slots) / ring.slots;
		const neighbor = markers.find(
			marker => Math.abs(((marker.turn - turn + 1.5) % 1) - 0.5) < 0.045,
		);

		markers.push({ turn, label: neighbor ? "" : name[0].toUpperCase() });
		if (neighbor)
			neighbor.label += (neighbor.turn === turn ? "=" : ",") + name[0].toUpperCase();
	}
	return markers.map(({ turn, label }) => {
		const [x1, y1] = getCirclePoint(turn, RING.radius - 8),
			[x2, y2] = getCirclePoint(turn, RING.radius + 12);
		const [x, y] = getCirclePoint(turn, RING.radius + 20);
		const labelOffset = Math.sin(2 * Math.PI * turn) * 3.3 * (label.length - 1);

		return svg(
			"g",
			{ class: "index" },
			svg("line", { x1, y1, x2, y2 }),
			svg("text", { x: x + labelOffset, y: y + 4, "text-anchor": "middle" }, label),
		);
	});
}

function drawRing(kind, ring, title = RING_LABELS[kind][0]) {
	const centered = { x: RING.width / 2, "text-anchor": "middle" };
	const state = `${formatOutstanding(ring)} of ${ring.size ?? "?"} ${RING_LABELS[kind][1]}`;

	return html(
		"figure",
		{},
		svg(
			"svg",
			{ width: RING.width, height: RING.height, role: "img", "aria-label": state },
			drawSlots(ring),
			drawIndexMarkers(ring),
			svg(
				"text",
				{ ...centered, y: RING.height / 2 + 2, class: "occupancy" },
				formatOutstanding(ring),
			),
			svg(
				"text",
				{ ...centered, y: RING.height / 2 + 17, class: "dim" },
				`of ${ring.size ?? "?"}`,
			),
		),
		html(
			"figcaption",
			{},
			html("b", {}, title),
			html(
				"div",
				{ class: "dim" },
				getIndexNames(ring)
					.map(name => `${name}\u00a0${ring[name]}`)
					.join(", "),
			),
			ring.unavailable && html("div", { class: "warning" }, ring.unavailable),
			ring.changing && html("div", { class: "warning" }, "indices changed during the read"),
		),
	);
}

/* Returns [kind, ring] pairs. A CQ or SRQ object contains the keys of its ring. */
function getRings(type, object) {
	const all =
		type === "qp"
			? [
					["sq", object.sq],
					["rq", object.rq],
				]
			: type in RING_LABELS
				? [[type, object]]
				: [];

	return all.filter(([, ring]) => !["has-no-ring", "uses-srq"].includes(ring.unavailable));
}

function formatSge(sge) {
	return `${sge.addr ?? "?"}+${sge.length} lkey=${sge.lkey}${sge.mrn == null ? "" : ` (MR ${sge.mrn})`}`;
}

function drawEntryTable(ring) {
	const entries = [
		...ring.entries.map(entry => ({ is: "live", ...entry })),
		...ring.history.map(entry => ({ is: "consumed", ...entry })).reverse(),
	];
	const formatCell = (entry, key) =>
		key === "sges" ? entry.sges.map(formatSge).join(", ") : formatValue(entry[key]);
	const keys = Object.keys(entries[0] ?? {}).filter(key =>
		entries.some(entry => formatCell(entry, key)),
	);
	const getRowClass = entry =>
		(entry.status ?? "SUCCESS") !== "SUCCESS" ? "error" : entry.is === "live" ? null : "dim";

	return html(
		"div",
		{ class: "scroll" },
		html(
			"table",
			{},
			html(
				"thead",
				{},
				html(
					"tr",
					{},
					keys.map(key => html("th", {}, key)),
				),
			),
			html(
				"tbody",
				{},
				entries.map(entry =>
					html(
						"tr",
						{ class: getRowClass(entry) },
						keys.map(key => html("td", {}, formatCell(entry, key))),
					),
				),
			),
		),
		ring.entries.length < getOutstanding(ring) &&
			html(
				"p",
				{ class: "dim" },
				`These are the oldest ${ring.entries.length} of ${formatOutstanding(ring)}.`,
			),
	);
}

function drawFieldList(object) {
	const isPrintable = value =>
		value != null && !(value instanceof Object && typeof value[0] !== "string");

	return html(
		"div",
		{ class: "fields" },
		Object.entries(object)
			.filter(([, value]) => isPrintable(value))
			.map(([key, value]) =>
				html("div", {}, html("span", { class: "dim" }, key, " "), formatValue(value)),
			),
	);
}

/* @rowFields, from the object's table row, is used if data.in_full does not contain the object. */
function openObject(scope, type, id, rowFields) {
	const details = findDetails(scope, type, id, rowFields?.port),
		object = details ?? rowFields;
	const dialog = document.querySelector("dialog");
	const drawObjectLink = (kind, key) =>
		findDetails(scope, kind, object[key]) &&
		html(
			"button",
			{ onclick: () => openObject(scope, kind, object[key]) },
			`${key} ${object[key]}`,
		);

	replaceContent(
		dialog,
		html("form", { method: "dialog" }, html("button", {}, "Close")),
		html(
			"h2",
			{},
			`${TYPE_LABELS[type]} ${id} of ${formatOwner(object) || "an unknown owner"} on ` +
				`${formatHostname(scope.hostname)}, ${scope.device ?? "unknown device"}`,
		),
		type === "qp" &&
			html(
				"p",
				{ class: "filter" },
				drawObjectLink("cq", "send_cqn"),
				drawObjectLink("cq", "recv_cqn"),
				drawObjectLink("srq", "srqn"),
			),
		!details &&
			html(
				"p",
				{ class: "warning" },
				"This page has only the table row of this object. " +
					"For its entries and all fields, generate a page with --host, --pid or --qpn.",
			),
		getRings(type, object).map(([kind, ring]) =>
			html(
				"div",
				{ class: "ring-detail more" },
				drawRing(kind, ring),
				details && drawEntryTable(ring),
			),
		),
		html("h3", {}, "Fields"),
		drawFieldList(object),
	);
	if (!dialog.open) dialog.showModal();
}
