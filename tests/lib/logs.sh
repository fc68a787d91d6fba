# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Each mangle_* filter alters a log as a mail client, terminal or logger might.

mangle_nothing() { cat; }
mangle_quoted() { sed 's/^/> > /'; }
mangle_indented() { sed 's/^/\t  /'; }
mangle_syslog() { sed 's/^/Dec 12 10:20:30 host-00 app[12345678]: /'; }
mangle_numeric_prefix() { sed 's/^/20260102 /'; }
mangle_mpi_prefix() { sed 's/^/[1,13]<stderr>:/'; }
mangle_crlf() { sed 's/$/\r/'; }
mangle_cr() { tr '\n' '\r'; }
mangle_double_spaced() { sed G; }
mangle_one_line() { tr '\n' ' '; }
mangle_upper_case() { tr '[:lower:]' '[:upper:]'; }
mangle_no_break_spaces() { sed 's/ /\xc2\xa0/g'; }
mangle_colours() { sed 's/^/\x1b[32m/; s/$/\x1b[0m/; s/error/\x1b[01;31m&\x1b[K/'; }
mangle_utf16() { iconv -t UTF-16; }
mangle_json_string() { sed 's/$/\\n/' | tr -d '\n' | sed 's/.*/{"log":"&"}/'; }
mangle_gzip() { gzip; }
mangle_lines_between() { sed 'a step 12 of 40 took 31 ms'; }
mangle_text_appended() { sed '/[0-9a-f]\{8\}/s/$/epoch 3 done/'; }
mangle_text_prepended() { sed 's/^[0-9a-f]\{8\}/loss 0.25&/'; }
mangle_wrapped_at_72() { fold -s -w 72; }
mangle_wrapped_at_30_and_quoted() { fold -s -w 30 | mangle_quoted; }
mangle_wrapped_and_double_spaced() { mangle_syslog | fold -s -w 60 | sed G | mangle_crlf; }
mangle_wrapped_and_prefixed() { fold -s -w 72 | sed 's/^/ | /'; }

# Prints one line for each record, without its file name and line number.
list_records() {
	rdma-qdump explain --json "$@" | jq -c '.records[] | del(.file, .line)'
}

expect_same_when_mangled() { # FILE
	local manglings mangling

	mapfile -t manglings < <(compgen -A function mangle_)
	for mangling in "${manglings[@]}"; do
		# shellcheck disable=SC2094
		"$mangling" <"$1" >"$mangling"
	done
	expect_status 0 rdma-qdump explain --json "${manglings[@]}"
	expect_eq "$(jq -r '.records as $all |
		def records_in($file): [$all[] | select(.file == $file) | del(.file, .line)];
		$ARGS.positional[] | select(records_in(.) != records_in("mangle_nothing"))' \
		--args "${manglings[@]}" <<<"$output")" '' 'manglings that change the result'
}
