// SPDX-License-Identifier: GPL-2.0
/*
 * Filterable, sortable tables. A table is { rows, columns, getRowClass, openRow }, and a column is
 * [name, getValue(row)]. DOM elements are created for PAGE_ROWS rows at a time.
 */

const PAGE_ROWS = 100;

/*
 * "word" matches a substring of the row; "column=value" and "column!=value" compare a whole cell.
 */
function compileFilterTerm(table, term) {
	const [, name, negated, expected] = term.match(/^(\w+)(!?)=(.*)$/) ?? [];
	const column = table.columns.find(([title]) => title === name);

	if (column)
		return i => (formatValue(column[1](table.rows[i])).toLowerCase() === expected) === !negated;
	table.texts ??= table.rows.map(row =>
		table.columns
			.map(([, getValue]) => formatValue(getValue(row)))
			.join(" ")
			.toLowerCase(),
	);
	return i => table.texts[i].includes(term);
}

function filterRows(table, query) {
	const tests = query
		.toLowerCase()
		.split(/\s+/)
		.filter(Boolean)
		.map(term => compileFilterTerm(table, term));

	return table.rows.filter((_, i) => tests.every(test => test(i)));
}

function sortRows(rows, getValue, direction) {
	const getSortKey = value =>
		Number.isNaN(parseFloat(value)) ? Infinity : Number(value) || parseFloat(value);
	const keyed = rows.map(row => ({ row, text: formatValue(getValue(row)) }));

	keyed.forEach(item => (item.key = getSortKey(item.text.replace("\u2264", ""))));
	keyed.sort((a, b) => direction * (a.key - b.key || (a.text > b.text) - (a.text < b.text)));
	return keyed.map(item => item.row);
}

function drawRow(table, columns, row) {
	const open = table.openRow && (() => table.openRow(row));

	return html(
		"tr",
		{
			class: [table.getRowClass?.(row), open && "clickable"].filter(Boolean).join(" "),
			tabindex: open && 0,
			onclick: open,
			onkeyup: event => event.key === "Enter" && open?.(),
		},
		columns.map(([, getValue]) => html("td", {}, formatValue(getValue(row)))),
	);
}

function drawTable(table) {
	const columns = table.columns.filter(([, getValue]) =>
		table.rows.some(row => formatValue(getValue(row))),
	);
	const head = html("tr"),
		body = html("tbody"),
		count = html("span", { class: "dim count", role: "status" });
	const input = html("input", {
		type: "search",
		"aria-label": "Filter",
		oninput: () => updateRows(),
		placeholder: "Filter: words, column=value or column!=value",
	});
	const more = html("button", { class: "more", onclick: () => showMore() }, "Show more");
	let rows, sortColumn, direction;

	function showMore() {
		const shownCount = body.children.length;

		populateElement(
			body,
			{},
			rows.slice(shownCount, shownCount + PAGE_ROWS).map(row => drawRow(table, columns, row)),
		);
		more.hidden = body.children.length === rows.length;
	}

	function sortBy(column) {
		direction = sortColumn === column ? -direction : 1;
		sortColumn = column;
		updateRows();
	}

	function updateRows() {
		const order = direction > 0 ? "ascending" : "descending";

		rows = filterRows(table, input.value);
		if (sortColumn) rows = sortRows(rows, sortColumn[1], direction);
		replaceContent(count, `${formatNumber(rows.length)} of ${formatNumber(table.rows.length)}`);
		replaceContent(
			head,
			columns.map(column =>
				html(
					"th",
					{ "aria-sort": column === sortColumn && order },
					html("button", { class: "link", onclick: () => sortBy(column) }, column[0]),
				),
			),
		);
		replaceContent(body);
		showMore();
	}

	updateRows();
	return html(
		"div",
		{},
		html("div", { class: "filter" }, input, count),
		html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), body)),
		more,
	);
}
