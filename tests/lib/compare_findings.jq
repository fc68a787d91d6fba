# SPDX-License-Identifier: GPL-2.0
# Compares the output of "why --json" with $scenarios, the lines that tests/tools/stage.c printed.
# Prints a line for each scenario: its name, followed by the mismatch if there is one.

def matches($expected): . as $actual | $expected | to_entries | all($actual[.key] == .value);

def matches_any($endpoints): . as $actual | any($endpoints[]; . as $expected | $actual | matches($expected));

# Matches by process, because some scenarios have more QPs than they report.
def involves($scenario):
	[$scenario.parties[] | if .pid then del(.lqpn) else . end] as $endpoints |
	any(.waiting, .at_fault; matches_any($endpoints));

# For path-down, the fault is a port, which has a host but no process.
def get_fault_sources: if .cause == "path-down" then [.at_fault[] | { hostname }] else .at_fault end;

def has_expected_endpoints($scenario):
	(.waiting | matches_any($scenario.waiting)) and (.at_fault | matches_any($scenario | get_fault_sources));

def format_edges:
	map("\(.cause): \(.waiting | [.hostname, .pid, .lqpn]) waits for \(.at_fault | [.hostname, .pid, .lqpn])") |
	join("; ");

[.findings[] | { cause } + (., .affected[]? | { waiting, at_fault })] as $edges |
$scenarios[] | . as $scenario |
($edges | map(select(involves($scenario))) | unique) as $found |
if .cause == null and $found == [] then
	.scenario
elif all($found[]; .cause == $scenario.cause) and any($found[]; has_expected_endpoints($scenario)) then
	.scenario
else
	"\(.scenario) expected \(.cause) at \(.at_fault), got [\($found | format_edges)]"
end
