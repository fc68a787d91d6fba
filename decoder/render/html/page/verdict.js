// SPDX-License-Identifier: GPL-2.0
/* The findings, each with its wait graph and the rings of both endpoints. */

const EXPANDED_FINDINGS = 3;

function drawSection(title, ...children) {
	return [html("h3", {}, title), children];
}

function formatEndpoint(endpoint) {
	const where = [
		endpoint.device,
		endpoint.port ? `port ${endpoint.port}` : endpoint.lqpn != null && `QP ${endpoint.lqpn}`,
	];

	return [
		endpoint.hostname
			? `${formatOwner(endpoint) || "host"} on ${endpoint.hostname}`
			: getLaneName(endpoint),
		where.filter(Boolean).join(" "),
	]
		.filter(Boolean)
		.join(", ");
}

function drawEndpointRings(role, endpoint) {
	const qp = findDetails(endpoint, "qp", endpoint.lqpn);
	const drawQueue = (type, id) => {
		const object = findDetails(endpoint, type, id);

		return object && drawRing(type, object, `${TYPE_LABELS[type]} ${id}`);
	};

	return html(
		"div",
		{},
		drawSection(
			role,
			html(
				"p",
				{},
				qp
					? html(
							"button",
							{
								class: "link",
								onclick: () => openObject(endpoint, "qp", endpoint.lqpn),
							},
							formatEndpoint(endpoint),
						)
					: formatEndpoint(endpoint),
				qp?.state && html("span", { class: "dim" }, ` in ${qp.state}`),
			),
			qp &&
				html(
					"div",
					{ class: "rings" },
					getRings("qp", qp).map(([kind, ring]) => drawRing(kind, ring)),
					drawQueue("srq", qp.srqn),
					[...new Set([qp.send_cqn, qp.recv_cqn])].map(cqn => drawQueue("cq", cqn)),
				),
		),
	);
}

function formatWorkRequest(request) {
	return [
		request.opcode ?? "work request",
		request.length != null && `of ${formatCount(request.length, "byte")}`,
		request.handler ? `(for ${request.handler})` : request.wr_id && `(wr_id ${request.wr_id})`,
	]
		.filter(Boolean)
		.join(" ");
}

function drawThread(thread) {
	const drawStack = (name, functions) =>
		functions && html("div", { class: "dim" }, `${name}: ${functions.join(" < ")}`);

	return html(
		"pre",
		{},
		`${formatOwner(thread)} on ${formatHostname(thread.hostname)}, thread ${thread.tid}`,
		thread.count > 1 && ` and ${thread.count - 1} more`,
		`: ${thread.state ?? "state unknown"}`,
		thread.call && ` in ${thread.call}`,
		drawStack("user", thread.user_stack),
		drawStack("kernel", thread.kernel_stack),
	);
}

function drawWaits(finding) {
	return drawTable({
		rows: [...finding.affected, ...finding.consequences],
		columns: [
			["waiting", wait => formatEndpoint(wait.waiting)],
			["waits_for", wait => formatEndpoint(getWaitTarget(wait))],
			["cause", wait => wait.cause],
			["confidence", wait => wait.confidence],
			["depth", wait => wait.depth],
		],
	});
}

function drawTimeline(finding) {
	return html(
		"pre",
		{},
		!finding.timeline_whole && html("div", { class: "dim" }, "Events may be missing."),
		finding.timeline.map(event =>
			html(
				"div",
				{},
				`${formatTime(event.time_ns)}  ${formatHostname(event.hostname)}  ${event.text}`,
			),
		),
	);
}

function drawFindingBody(finding) {
	const waitCount = finding.affected.length + finding.consequences.length,
		more = { class: "more" };
	const isOwnFault = JSON.stringify(finding.waiting) === JSON.stringify(getWaitTarget(finding));
	const stallDuration = finding.still_ms
		? `, for at least ${(finding.still_ms / 1000).toFixed(1)} s`
		: "";

	return [
		drawGraph(finding),
		html(
			"div",
			{ class: "columns" },
			html(
				"div",
				{},
				drawSection(
					"Evidence",
					html(
						"ul",
						{},
						finding.evidence.map(line => html("li", {}, line)),
					),
				),
			),
			html(
				"div",
				{},
				drawSection(
					"What to do",
					html("p", {}, finding.advice),
					finding.command && html("pre", {}, finding.command),
				),
				finding.work_request &&
					drawSection("Request", html("p", {}, formatWorkRequest(finding.work_request))),
			),
		),
		html(
			"div",
			{ class: "columns" },
			drawEndpointRings(
				(isOwnFault ? "Waiting and at fault" : "Waiting") + stallDuration,
				finding.waiting,
			),
			!isOwnFault &&
				drawEndpointRings(
					finding.at_fault ? "At fault" : "Waits for",
					getWaitTarget(finding),
				),
		),
		waitCount > 1 &&
			createLazyDetails(more, `All ${formatNumber(waitCount)} waits`, () =>
				drawWaits(finding),
			),
		finding.timeline.length > 0 &&
			createLazyDetails(more, "Timeline (UTC)", () => drawTimeline(finding)),
		finding.threads.length > 0 &&
			createLazyDetails(more, "Threads", () => finding.threads.map(drawThread)),
	];
}

function drawFinding(finding, index) {
	return createLazyDetails(
		{ class: `card finding ${finding.confidence}`, open: index < EXPANDED_FINDINGS },
		[
			html("span", { class: "badge" }, finding.cause),
			html(
				"span",
				{ class: "dim" },
				finding.confidence,
				finding.count > 1 && `, ${formatNumber(finding.count)} times`,
				finding.cycle.length > 0 && ", in a cycle of waits",
			),
			html("h2", {}, finding.summary),
		],
		() => drawFindingBody(finding),
	);
}

function drawVerdict(verdict) {
	const qpCounts = Object.entries(verdict.qps).filter(([, count]) => count);

	return [
		html(
			"p",
			{},
			html("b", {}, verdict.summary),
			" ",
			qpCounts.length > 0 &&
				html(
					"span",
					{ class: "dim" },
					`QPs: ${qpCounts.map(([name, count]) => `${formatNumber(count)} ${name}`).join(", ")}.`,
				),
		),
		verdict.findings.map(drawFinding),
		verdict.notes.length > 0 &&
			html(
				"div",
				{ class: "card" },
				html("h2", {}, "Notes"),
				verdict.notes.map(note => [
					html("p", {}, note.text),
					note.command && html("pre", {}, note.command),
				]),
			),
		verdict.threads.length > 0 &&
			html(
				"div",
				{ class: "card" },
				html("h2", {}, "Threads"),
				verdict.threads.map(drawThread),
			),
	];
}
