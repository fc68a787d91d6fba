#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs a fresh clone, with make and as Debian packages, and diagnoses a hang with it in a guest.
# seconds: 90
# timeout: 900
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 3

kernel=$QD_CACHE/kernels/6.12
release=$(ls "$kernel/lib/modules")
version=$(<"$QD_TOP/VERSION")

run_in_guest() { # FUNCTION
	"$QD_TOP/scripts/guest" --share "$PWD" --timeout 600 \
		bash "$QD_TOP/tests/lib/installed.sh" "$1"
}

test_make_install() {
	make -s -C clone KDIR="$kernel/build" >make.log
	make -s -C clone KDIR="$kernel/build" install DESTDIR="$PWD/root" >>make.log
	run_in_guest check_make_install
}

# DKMS compiles on the host, which takes seconds where a guest would take minutes.
test_debian_packages() {
	make -s -C clone deb >deb.log 2>&1 || fail "$(<deb.log)"
	cp clone/build/deb/rdma-qdump{,-dkms}_"$version"_*.deb .
	dpkg-deb -x rdma-qdump-dkms_*.deb unpacked
	mkdir dkms
	PATH=$PATH:/usr/sbin dkms build "rdma-qdump/$version" -k "$release" -j 1 \
		--kernelsourcedir "$kernel/build" --sourcetree "$PWD/unpacked/usr/src" \
		--dkmstree "$PWD/dkms" >dkms.log 2>&1 ||
		fail "$(cat dkms.log dkms/*/*/build/make.log)"
	run_in_guest check_debian_packages
}

list_completions() { # WORD...
	COMP_WORDS=(rdma-qdump "$@") COMP_CWORD=$#
	_rdma_qdump rdma-qdump "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

test_completion() {
	PATH=$PWD/root/usr/local/bin:$PATH
	# shellcheck source=packaging/completion.bash
	. root/usr/local/share/bash-completion/completions/rdma-qdump
	expect_eq "$(list_completions wh)" why
	expect_eq "$(list_completions --json show s)" srq
	expect_eq "$(list_completions capture --fi)" --firmware
}

git -c safe.directory='*' clone -q "file://$QD_TOP" clone
run_tests
