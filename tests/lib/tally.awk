# SPDX-License-Identifier: GPL-2.0
# Reads a suite's KTAP, and prints: passed, failed, seconds, and a description of other errors.
# Skipped, missing and unplanned results count as failed. The plan must precede the results,
# because a plan that is printed last is derived from them.

/^1\.\.[0-9]+/ {
	plans++
	planned = substr($1, 4) + 0
	results_before_plan = passed + failed + skipped
}

/^(not )?ok [0-9]/ {
	if (toupper($0) ~ /# *(SKIP|TODO|XFAIL)/)
		skipped++
	else if ($1 == "ok")
		passed++
	else
		failed++
}

function add_problem(count, text) {
	failed += count
	problems = problems (problems ? ", " : "") text
}

END {
	reported = passed + failed + skipped
	if (skipped)
		add_problem(skipped, skipped " skipped")
	if (plans != 1 || !planned)
		add_problem(1, "no plan")
	else if (results_before_plan)
		add_problem(1, "plan printed after the results")
	else if (reported < planned)
		add_problem(planned - reported, planned - reported " missing")
	else if (reported > planned)
		add_problem(reported - planned, reported - planned " unplanned")
	if (status > 1 || (status && !failed))
		add_problem(!failed, status == 124 ? "timed out" : "exit status " status)
	print passed + 0, failed + 0, seconds, problems
}
