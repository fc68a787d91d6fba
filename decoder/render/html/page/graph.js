// SPDX-License-Identifier: GPL-2.0
/* The wait graph of one finding: a lane for each host, and edges directed towards the cause. */

const GRAPH = {
	nodeWidth: 176,
	nodeHeight: 46,
	columnWidth: 330,
	rowHeight: 60,
	leftMargin: 130,
	padding: 9,
	maxNodes: 10,
	maxColumns: 6,
};

const getWaitTarget = wait => wait.at_fault ?? wait.waits_for;
const getLaneName = endpoint => endpoint.hostname ?? endpoint.address ?? "unknown";
const getNodeKey = endpoint =>
	JSON.stringify([
		getLaneName(endpoint),
		endpoint.pid ?? endpoint.comm,
		endpoint.port && [endpoint.device, endpoint.port],
	]);
const truncateText = (text, max) => (text.length > max ? text.slice(0, max - 1) + "\u2026" : text);

function getNodeName(endpoint) {
	if (endpoint.port) return `${endpoint.device} port ${endpoint.port}`;
	return formatOwner(endpoint) || (endpoint.hostname ? "unknown process" : "not captured");
}

function addNode(graph, endpoint, column) {
	const key = getNodeKey(endpoint);

	if (!graph.nodes.has(key)) graph.nodes.set(key, { endpoint, column, qpns: new Set() });
	if (endpoint.lqpn != null) graph.nodes.get(key).qpns.add(endpoint.lqpn);
	return graph.nodes.get(key);
}

/* A secondary error between the two ends of the cause would look like a cycle, so it is omitted. */
function canAddEdge(graph, keys, role, maxNodes) {
	const [from, to] = keys.map(key => graph.nodes.get(key));
	const newNodeCount = new Set(keys.filter(key => !graph.nodes.has(key))).size;

	if (role !== "affected" && !to) return false;
	if (!newNodeCount) return role !== "consequences" || from.column > to.column;
	return graph.nodes.size + newNodeCount <= maxNodes && to?.column !== GRAPH.maxColumns - 1;
}

/* Waits between the same two nodes are merged into one edge. */
function addWait(graph, wait, role, maxNodes) {
	const target = getWaitTarget(wait),
		keys = [getNodeKey(wait.waiting), getNodeKey(target)],
		key = keys.join();

	if (!canAddEdge(graph, keys, role, maxNodes)) {
		graph.omittedCount++;
		return;
	}
	const to = addNode(graph, target, 0),
		from = addNode(graph, wait.waiting, to.column + 1);

	to.isAtFault ||= role === "affected" && wait.at_fault != null;
	from.isWaiting = true;
	if (!graph.edges.has(key)) graph.edges.set(key, { from, to, wait, count: 0 });
	graph.edges.get(key).count++;
}

function buildGraph(finding) {
	const graph = { nodes: new Map(), edges: new Map(), omittedCount: 0 },
		seen = new Set();
	const add = (waitList, role, maxNodes = GRAPH.maxNodes) =>
		waitList.forEach(wait => {
			const key = JSON.stringify([wait.cause, wait.waiting, getWaitTarget(wait)]);

			if (!seen.has(key)) addWait(graph, wait, role, maxNodes);
			seen.add(key);
		});

	add(finding.affected.slice(0, 1), "affected");
	add(finding.cycle.slice(1).reverse(), "cycle");
	add(
		finding.affected.slice(1),
		"affected",
		GRAPH.maxNodes / (finding.consequences.length ? 2 : 1),
	);
	add(finding.consequences, "consequences");
	return graph;
}

/* Sets x and y of each node, and returns the lanes. The cause is at the bottom right. */
function layOutNodes(nodes) {
	const last = Math.max(...nodes.map(node => node.column)),
		lanes = [];
	let y = 0;

	nodes.sort((a, b) => b.column - a.column);
	for (const name of new Set(nodes.map(node => getLaneName(node.endpoint)))) {
		const rows = Array(last + 1).fill(0);

		for (const node of nodes.filter(node => getLaneName(node.endpoint) === name)) {
			node.x = GRAPH.leftMargin + (last - node.column) * GRAPH.columnWidth;
			node.y = y + GRAPH.padding + rows[node.column]++ * GRAPH.rowHeight;
		}
		lanes.push({
			name,
			y,
			height:
				(Math.max(...rows) - 1) * GRAPH.rowHeight + GRAPH.nodeHeight + 2 * GRAPH.padding,
		});
		y += lanes.at(-1).height + 6;
	}
	return lanes;
}

function drawNode({ endpoint, x, y, qpns, isAtFault, isWaiting }) {
	const qps =
		qpns.size > 1 ? formatCount(qpns.size, "QP") : qpns.size ? `QP ${[...qpns][0]}` : "";
	const subtitle = `${endpoint.port ? "" : (endpoint.device ?? "")} ${qps}`.trim();
	const kind = isAtFault ? "at-fault" : endpoint.hostname || endpoint.pid ? "" : "absent";

	return svg(
		"g",
		{ class: `node ${kind}`, transform: `translate(${x} ${y})` },
		svg("title", {}, `${getNodeName(endpoint)} on ${getLaneName(endpoint)}`),
		svg("rect", { width: GRAPH.nodeWidth, height: GRAPH.nodeHeight, rx: 6 }),
		svg("text", { x: 10, y: 19, class: "strong" }, truncateText(getNodeName(endpoint), 21)),
		svg("text", { x: 10, y: 36, class: "dim" }, subtitle.length > 15 ? qps : subtitle),
		svg(
			"text",
			{ x: GRAPH.nodeWidth - 8, y: 36, class: "role dim", "text-anchor": "end" },
			isAtFault ? "at fault" : isWaiting ? "waits" : "",
		),
	);
}

/*
 * An edge that does not point right closes a cycle, and is routed to the right of or below the
 * nodes.
 */
function routeEdge({ from, to }, bottom) {
	const middle = GRAPH.nodeHeight / 2,
		x1 = from.x + GRAPH.nodeWidth,
		y1 = from.y + middle;

	if (from.x < to.x) {
		const x2 = to.x - 8,
			y2 = to.y + middle,
			bend = (x1 + x2) / 2;

		return {
			d: `M${x1},${y1}C${bend},${y1} ${bend},${y2} ${x2},${y2}`,
			tip: [to.x, y2, 0],
			label: { x: bend, y: y1 === y2 ? y1 - 7 : (y1 + y2) / 2 + 4, "text-anchor": "middle" },
		};
	}
	if (from.x === to.x)
		return {
			d: `M${x1},${y1 - 11}C${x1 + 44},${y1 - 20} ${x1 + 44},${to.y + middle + 14} ${x1 + 8},${to.y + middle + 11}`,
			tip: [x1, to.y + middle + 11, 180],
			label: { x: x1 + 42, y: (from.y + to.y) / 2 + middle + 4 },
		};
	return {
		d: `M${x1},${y1}h16V${bottom}H${to.x - 22}V${to.y + middle}h14`,
		tip: [to.x, to.y + middle, 0],
		label: { x: (x1 + to.x) / 2, y: bottom + 4, "text-anchor": "middle" },
	};
}

function drawEdge(edge, bottom) {
	const {
		d,
		tip: [x, y, angle],
		label,
	} = routeEdge(edge, bottom);

	return svg(
		"g",
		{ class: `edge ${edge.wait.confidence}` },
		svg("path", { d }),
		svg("polygon", {
			points: "0,0 -9,-4.5 -9,4.5",
			transform: `translate(${x} ${y}) rotate(${angle})`,
		}),
		svg("text", label, edge.wait.cause, edge.count > 1 && ` \u00d7${edge.count}`),
	);
}

function drawGraph(finding) {
	const graph = buildGraph(finding),
		nodes = [...graph.nodes.values()],
		edges = [...graph.edges.values()];
	const lanes = layOutNodes(nodes),
		bottom = lanes.at(-1).y + lanes.at(-1).height;
	const width =
		Math.max(...nodes.map(node => node.x)) +
		GRAPH.nodeWidth +
		(edges.some(edge => edge.from.x === edge.to.x) ? 230 : 30);
	const height = bottom + (edges.some(edge => edge.from.x > edge.to.x) ? 24 : 0);

	return [
		html(
			"div",
			{ class: "scroll" },
			svg(
				"svg",
				{
					class: "graph",
					width: "100%",
					height,
					style: `min-width: ${width}px`,
					role: "img",
					"aria-label": "Wait graph",
				},
				lanes.map(({ name, y, height }) =>
					svg(
						"g",
						{},
						svg("title", {}, name),
						svg("rect", { class: "lane", y, width: "100%", height, rx: 6 }),
						svg("text", { x: 12, y: y + 26, class: "dim" }, "host"),
						svg("text", { x: 12, y: y + 43, class: "strong" }, truncateText(name, 13)),
					),
				),
				edges.map(edge => drawEdge(edge, bottom + 12)),
				nodes.map(drawNode),
			),
		),
		graph.omittedCount > 0 &&
			html(
				"p",
				{ class: "dim" },
				`The graph omits ${formatCount(graph.omittedCount, "wait")}. All are listed below.`,
			),
	];
}
