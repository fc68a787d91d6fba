// SPDX-License-Identifier: GPL-2.0
/* Appended to an HTML report. Operates it like a user, and replaces it with "name: value" lines. */
(() => {
	const lines = [];
	const selectAll = selector => [...document.querySelectorAll(selector)];
	const recordValue = (name, value) => lines.push(`${name}: ${value}`);
	const recordTexts = (name, selector) =>
		recordValue(
			name,
			selectAll(selector)
				.map(e => e.textContent)
				.join(" | "),
		);
	const getRowText = row => [...row.children].map(cell => cell.textContent).join(" ");

	function openTab(tab) {
		location.hash = tab;
		window.onhashchange();
	}

	function applyFilter(query) {
		const input = selectAll("main input")[0];

		input.value = query;
		input.dispatchEvent(new Event("input"));
		recordValue(`filter ${query}`, selectAll("main .count")[0].textContent);
	}

	function openFirstRow(name) {
		selectAll("main tbody tr")[0].click();
		recordTexts(name, "dialog[open] h2, dialog[open] figcaption, dialog[open] > .warning");
		recordValue(
			`${name} entries`,
			selectAll("dialog[open] tbody tr").map(getRowText).join(" | "),
		);
		selectAll("dialog")[0].close();
	}

	function readVerdict() {
		recordTexts("findings", ".finding h2");
		recordTexts("lanes", ".graph > g:not([class]) .strong");
		recordTexts("fault sources", ".node.at-fault .strong");
		recordTexts("arrows", ".edge text");
		recordValue(
			"rings",
			selectAll("figure svg")
				.map(ring => ring.getAttribute("aria-label"))
				.join(" | "),
		);
		recordValue("live slots", selectAll(".slot.live").length);
	}

	function readTable() {
		recordValue("rows", selectAll("main tbody tr").length);
		recordValue("first row", getRowText(selectAll("main tbody tr")[0]));
		openFirstRow("opened");
		selectAll("main button.more")[0].click();
		recordValue("more rows", selectAll("main tbody tr").length);
		["host=node1 pid=1000", "rnr_timer", "sends!=0/15", "nothing-has-this", ""].forEach(
			applyFilter,
		);
		for (let click = 0; click < 2; click++)
			selectAll("main th button")
				.find(button => button.textContent === "lqpn")
				.click();
		recordValue("sorted", getRowText(selectAll("main tbody tr")[0]));
		applyFilter("host=node1 lqpn=2516");
		openFirstRow("row only");
	}

	/* Draws a wait cycle of @size processes, each on a separate host. */
	function readCycle(size) {
		const makeEndpoint = n => ({ hostname: `h${n % size}`, pid: 1, comm: "rank", lqpn: 17 });
		const cycle = Array.from({ length: size }, (_, n) => ({
			cause: "c",
			waiting: makeEndpoint(n),
			at_fault: makeEndpoint(n + 1),
		}));

		replaceContent(
			selectAll("main")[0],
			drawGraph({ affected: cycle.slice(0, 1), cycle, consequences: [] }),
		);
		recordValue(
			`cycle of ${size}`,
			`${selectAll(".node").length} nodes, ${selectAll(".edge").length} arrows. ` +
				(selectAll("main p")[0]?.textContent ?? ""),
		);
	}

	try {
		recordTexts("opens at", "nav [aria-current]");
		recordTexts("warnings", "main > .error");
		openTab("verdict");
		readVerdict();
		for (const tab of selectAll("nav a").map(link => link.hash)) openTab(tab);
		openTab("qp");
		readTable();
		[3, 50].forEach(readCycle);
	} catch (error) {
		recordValue("error", error.stack);
	}
	recordValue(
		"injected elements",
		selectAll("img, iframe, link[href^=http]").length + !!window.intruded,
	);
	recordValue("requests", performance.getEntriesByType("resource").length);
	document.documentElement.textContent = `\n${lines.join("\n")}\n`;
})();
