#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The baseline: prints rxe's QPs and CQs with their pending entries as JSON, using drgn."""
import json
import sys

import drgn
from drgn.helpers.linux.xarray import xa_for_each

prog = drgn.Program()
prog.set_kernel()
prog.load_debug_info([sys.argv[1]])


def find_symbol(name, module):
    with open("/proc/kallsyms") as symbols:
        return next(int(s.split()[0], 16) for s in symbols if s.endswith(f" {name}\t[{module}]\n"))


def list_objects(device, kind, outer, member):
    for _, entry in xa_for_each(device.res[prog[kind]].xa.address_of_()):
        res = drgn.cast("struct rdma_restrack_entry *", entry)
        yield drgn.container_of(res, outer, member + ".res")


def list_entries(queue, kind):
    buf, mask, shift = queue.buf.read_(), int(queue.index_mask), int(queue.log2_elem_size)
    first = int(buf.consumer_index)
    for i in range((int(buf.producer_index) - first) & mask):
        yield drgn.Object(prog, kind, address=buf.data.address_ + (((first + i) & mask) << shift))


def describe_wr(wr_id, dma):
    sges = (dma.sge[i] for i in range(int(dma.num_sge)))
    return {"wr_id": hex(wr_id), "length": int(dma.length),
            "sges": [[hex(s.addr), int(s.length), hex(s.lkey)] for s in sges]}


def describe_qp(q):
    return {"lqpn": int(q.ibqp.qp_num), "rqpn": int(q.attr.dest_qp_num),
            "state": int(q.attr.qp_state), "psn": int(q.req.psn),
            "sq": [describe_wr(w.wr.wr_id, w.dma)
                   for w in list_entries(q.sq.queue, "struct rxe_send_wqe")],
            "rq": [describe_wr(w.wr_id, w.dma)
                   for w in list_entries(q.rq.queue, "struct rxe_recv_wqe")]}


def describe_cq(c):
    return {"cqn": int(c.ibcq.res.id), "entries": [
        [hex(e.wr_id), int(e.status)] for e in list_entries(c.queue, "struct ib_uverbs_wc")]}


devices = drgn.Object(prog, "struct xarray", address=find_symbol("devices", "ib_core"))
for _, pointer in xa_for_each(devices.address_of_()):
    dev = drgn.cast("struct ib_device *", pointer)
    print(json.dumps({
        "qps": [describe_qp(q)
                for q in list_objects(dev, "RDMA_RESTRACK_QP", "struct rxe_qp", "ibqp")],
        "cqs": [describe_cq(c)
                for c in list_objects(dev, "RDMA_RESTRACK_CQ", "struct rxe_cq", "ibcq")]}))
