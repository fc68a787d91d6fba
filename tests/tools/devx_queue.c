// SPDX-License-Identifier: GPL-2.0
/* Starts a daemon that owns one SQ created through DEVX, and prints its pid. */
// libs: -lmlx5
#include <infiniband/mlx5dv.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr uint32_t OPCODE_CREATE_SQ = 0x904;

int main(void)
{
	uint32_t command[80] = { htobe32(OPCODE_CREATE_SQ << 16) }, response[4];

	daemonize();
	CHECK_TRUE(mlx5dv_devx_obj_create(adapter_open(nullptr)->context, command, sizeof(command),
					  response, sizeof(response)));
	printf("%d\n", getpid());
	notify_ready();
	sleep_forever();
}
