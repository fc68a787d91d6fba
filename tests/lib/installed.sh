# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest side of tests/install/packages.sh: hides the checkout, installs, and diagnoses a hang.
. "$QD_TOP/tests/lib/guest.sh"

modules=/lib/modules/$(uname -r)

# Contains only rdma_qdump's dependency, which keeps depmod fast.
make_modules_writable() {
	mkdir /run/modules
	cp "$(modinfo -n ib_core)" "$modules"/modules.{order,builtin,builtin.modinfo} /run/modules
	mount --bind /run/modules "$modules"
}

hide_checkout() {
	cp -r "$QD_SHARED"/{root,dkms,*.deb} "$(command -v many_qps)" /var/tmp 2>/dev/null || true
	cd /var/tmp || exit
	mount -t tmpfs none "$QD_TOP"
	PATH=/usr/local/bin:/usr/sbin:/usr/bin
}

# Loads the module by the name in modules-load.d, as a boot would.
check_installed_product() { # PREFIX
	modprobe "$(grep -v '^#' "$1/lib/modules-load.d/rdma-qdump.conf")"
	./many_qps -s 2
	expect_eq "$(command -v rdma-qdump)" "$1/bin/rdma-qdump"
	expect_match "$(<"$tree/rxe0/busy")" ' sq=1/'
	expect_status 0 rdma-qdump capture -o hang.tar.gz
	expect_status 1 rdma-qdump why hang.tar.gz
	expect_match "$output" no-receive-posted
	expect_match "$(gzip -dcf "$1"/share/man/man8/rdma-qdump.8*)" '^\.TH'
}

check_make_install() {
	cp -r root/usr/local /usr
	cp -r "root$modules/updates" "$modules"
	depmod
	check_installed_product /usr/local
}

check_debian_packages() {
	dpkg --path-include='*' --no-triggers -i ./*.deb
	cp -r dkms/rdma-qdump/*/"$(uname -r)" /var/lib/dkms/rdma-qdump/[0-9]*/
	dkms install "rdma-qdump/$(dpkg-query -Wf '${Version}' rdma-qdump-dkms)"
	check_installed_product /usr
}

setup_rxe
make_modules_writable
hide_checkout
"$1"
