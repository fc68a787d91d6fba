# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The iterations of a storage job for tests/lib/workload.sh.

# shellcheck source=tests/lib/workload.sh
. "$QD_TOP/tests/lib/workload.sh"

# In "balanced", fio pauses for 15 s between two bursts, as a job does between checkpoints.
# shellcheck disable=SC2034
fio_rhythms=(streaming idle balanced)

# The block sizes cover both inline data and RDMA reads and writes. fio takes seconds to load, so it
# reports the iteration itself, right before its first request.
run_fio() { # FILE OPTION...
	fio --name=load --filename="$1" --size=4M --fallocate=none --rw=randrw --bsrange=4k-64k \
		--ioengine=libaio --iodepth=8 --direct=1 --minimal \
		--exec_prerun="mv $control_directory/status.new $control_directory/status" "${@:2}"
}

run_fio_iterations() { # FILE
	local rhythm iteration=0

	while rhythm=$(<"$control_directory/request") && [[ $rhythm != shutdown ]]; do
		iteration=$((iteration + 1))
		echo "$rhythm $iteration" >"$control_directory/status.new"
		case $rhythm in
		streaming) run_fio "$1" --time_based --runtime=3 ;;
		idle) mv "$control_directory"/status{.new,} && sleep_seconds 0.5 ;;
		balanced) run_fio "$1" --number_ios=48 --thinktime=15s --thinktime_blocks=32 ;;
		esac
	done
}
