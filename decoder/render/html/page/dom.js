// SPDX-License-Identifier: GPL-2.0
/* DOM and formatting helpers. No markup is parsed, so strings from a dump cannot inject HTML. */

/* Escapes control and bidirectional characters, which could hide or reorder adjacent text. */
function escapeControlCharacters(value) {
	return String(value).replace(/\p{C}/gu, c => `\\u{${c.codePointAt(0).toString(16)}}`);
}

function populateElement(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (name.startsWith("on")) element[name] = value;
		else if (value != null && value !== false) element.setAttribute(name, value);
	}
	for (const child of children.flat(Infinity))
		if (child != null && child !== false)
			element.append(child instanceof Node ? child : escapeControlCharacters(child));
	return element;
}

function html(tag, attributes = {}, ...children) {
	return populateElement(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
	return populateElement(
		document.createElementNS("http://www.w3.org/2000/svg", tag),
		attributes,
		children,
	);
}

function replaceContent(element, ...children) {
	element.replaceChildren();
	return populateElement(element, {}, children);
}

/* Creates a <details> element that calls draw() for its content when it is first opened. */
function createLazyDetails(attributes, summary, draw) {
	const details = html("details", attributes, html("summary", {}, summary));
	const drawIfOpen = () =>
		details.open && details.children.length === 1 && populateElement(details, {}, [draw()]);

	details.ontoggle = drawIfOpen;
	drawIfOpen();
	return details;
}

const formatNumber = n => n.toLocaleString("en");
const formatCount = (n, noun) => `${formatNumber(n)} ${noun}${n === 1 ? "" : "s"}`;
const formatValue = value => (Array.isArray(value) ? value.join("|") : String(value ?? ""));
const formatHostname = name => name ?? "unknown-host";
const formatProcess = ({ pid, comm }) =>
	pid ? `${comm ?? "process"}[${pid}]` : comm ? `[${comm}]` : "";
const formatOwner = owner =>
	Number.isInteger(owner.rank)
		? `rank ${owner.rank} (${formatProcess(owner)})`
		: formatProcess(owner);
const formatTime = ns =>
	ns ? new Date(ns / 1e6).toISOString().replace("T", " ").slice(0, -1) : "";
