# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The real mlx5 drivers on a modelled adapter. A suite that uses it has these settings:
#
#   # modules: mlx5_model
#   # guest: -a 'memmap=16M$0x40000000'

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

# The model's parameters, which tests/modules/mlx5_model/main.c lists.
model=/sys/module/mlx5_model/parameters

# Brings up mlx5_0, whose port has LID 1.
# shellcheck disable=SC2120
setup_mlx5() { # [PARAMETER=VALUE...]
	# The default profile fills a cache with thousands of memory keys.
	modprobe mlx5_core prof_sel=0
	modprobe -a mlx5_ib ib_uverbs
	load_module mlx5_model "$@"
	wait_until test -e /sys/class/infiniband/mlx5_0/device/infiniband_verbs
}

teardown_mlx5() {
	rmmod mlx5_model
}

# The counter excludes DESTROY_MKEY, which the driver's key cache issues from a timer.
expect_no_firmware_commands() { # COMMAND...
	local initial_count

	initial_count=$(<"$model/commands")
	"$@"
	expect_eq $(($(<"$model/commands") - initial_count)) 0 "firmware commands during $*"
}

# Sets a parameter until the case ends.
override_model_parameter() { # PARAMETER VALUE
	defer set_model_parameter "$1" "$(<"$model/$1")"
	set_model_parameter "$@"
}

set_model_parameter() { # PARAMETER VALUE
	echo "$2" >"$model/$1"
}
