// SPDX-License-Identifier: GPL-2.0
#include "keys.h"

#include "evidence.h"
#include "format.h"
#include "model/memory_key.h"

/* One access through a memory key. */
struct key_use {
	const struct qd_qp_endpoint *endpoint; /* the QP whose device and PD must have the MR */
	bool remote;
	bool by_fingerprint; /* @key is from another capture than the MRs, and one is masked */
	u32 key;
	u32 access;
	bool has_address;
	u64 address;
	u32 length;
};

/* The errors are in the order of the checks. */
enum key_error {
	KEY_VALID,
	KEY_NO_MR,
	KEY_WRONG_PD,
	KEY_MR_INVALID,
	KEY_OUT_OF_BOUNDS,
	KEY_ACCESS_DENIED
};

static bool contains_range(const struct qd_mr *mr, const struct key_use *use)
{
	return use->address >= mr->iova && use->length <= mr->mrlen &&
	       use->address - mr->iova <= mr->mrlen - use->length;
}

static enum key_error check_mr(const struct qd_mr *mr, const struct key_use *use)
{
	const struct qd_qp *qp = use->endpoint->qp;

	if (qd_has(mr, pdn) && qd_has(qp, pdn) && mr->pdn != qp->pdn)
		return KEY_WRONG_PD;
	if (qd_has(mr, state) && mr->state != QD_MR_VALID)
		return KEY_MR_INVALID;
	if (use->has_address && qd_has(mr, iova) && qd_has(mr, mrlen) && !contains_range(mr, use))
		return KEY_OUT_OF_BOUNDS;
	return qd_has(mr, access) && use->access & ~mr->access ? KEY_ACCESS_DENIED : KEY_VALID;
}

static u64 get_distance(const struct qd_mr *mr, const struct key_use *use)
{
	if (use->address < mr->iova)
		return mr->iova - use->address;
	return use->address - mr->iova - min_t(u64, use->address - mr->iova, mr->mrlen);
}

/*
 * Many MRs may share a fingerprint. Returns the nearest that passes the most checks, so that a
 * valid key never looks wrong. One in another PD and at another address is unrelated.
 */
static const struct qd_mr *find_mr_by_fingerprint(const struct key_use *use)
{
	qd_mr_keys candidates = qd_find_rkeys_by_fingerprint(use->endpoint->device->dev, use->key);
	enum key_error best_error = KEY_NO_MR;
	const struct qd_mr *best_mr = nullptr;
	struct qd_mr_key candidate;

	qd_for_each(candidate, &candidates) {
		enum key_error error = check_mr(candidate.mr, use);

		if (!error)
			return candidate.mr;
		if (error < best_error ||
		    (error == KEY_WRONG_PD && !contains_range(candidate.mr, use)) ||
		    (error == best_error &&
		     get_distance(candidate.mr, use) >= get_distance(best_mr, use)))
			continue;
		best_error = error;
		best_mr = candidate.mr;
	}
	return best_mr;
}

static const struct qd_mr *find_mr(const struct key_use *use)
{
	if (use->by_fingerprint)
		return find_mr_by_fingerprint(use);
	return (use->remote ? qd_find_mr_by_rkey : qd_find_mr_by_lkey)(use->endpoint->device->dev,
								       use->key);
}

/* A missing MR proves nothing for a kernel QP, whose keys may belong to untracked MRs. */
static enum key_error check_key(const struct key_use *use)
{
	const struct qd_mr *mr = find_mr(use);
	const struct qd_qp *qp = use->endpoint->qp;

	if (!use->length)
		return KEY_VALID;
	if (!mr)
		return qd_is_sample_complete(use->endpoint->device->dev->sample) && !qp->kernel ?
			       KEY_NO_MR :
			       KEY_VALID;
	return check_mr(mr, use);
}

static struct key_use make_lkey_use(const struct qd_qp_endpoint *endpoint,
				    const struct qd_entry *work, const struct qd_sge *sge)
{
	bool is_written = endpoint->responder_error || qd_needs_response(&work->wqe);

	return (struct key_use){
		.endpoint = endpoint,
		.key = sge->lkey,
		.access = is_written ? QD_ACCESS_LOCAL_WRITE : 0,
		.has_address = qd_has(sge, addr),
		.address = sge->addr,
		.length = sge->length,
	};
}

static enum key_error check_lkeys(const struct qd_qp_endpoint *endpoint, struct key_use *use)
{
	struct qd_entry work;

	qd_decode_entry_ref(endpoint->work, &work);
	for (u32 i = 0; i < work.sge_count; i++) {
		enum key_error error;

		*use = make_lkey_use(endpoint, &work, &work.sge[i]);
		error = qd_has(&work.sge[i], lkey) ? check_key(use) : KEY_VALID;
		if (error)
			return error;
	}
	return KEY_VALID;
}

/* check_key() also returns KEY_VALID if the dump lacks the fields to check. */
static bool is_key_verified(const struct key_use *use)
{
	const struct qd_mr *mr = find_mr(use);

	return mr && use->has_address && qd_has(mr, iova) && qd_has(mr, mrlen) &&
	       (!use->access || qd_has(mr, access)) && !check_key(use);
}

const struct qd_mr *qd_find_verified_mr(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_mr *first_mr = nullptr;
	struct qd_entry work;

	if (!qd_decode_entry_ref(endpoint->work, &work) || work.sge_count < work.wqe.num_sge)
		return nullptr;
	for (u32 i = 0; i < work.sge_count; i++) {
		struct key_use use = make_lkey_use(endpoint, &work, &work.sge[i]);

		if (!qd_has(&work.sge[i], lkey) || !is_key_verified(&use))
			return nullptr;
		first_mr = first_mr ?: find_mr(&use);
	}
	return first_mr;
}

static const struct qd_header *get_header(const struct qd_qp_endpoint *endpoint)
{
	return &endpoint->device->dev->sample->header;
}

static enum key_error check_rkey(const struct qd_qp_endpoint *endpoint, struct key_use *use)
{
	struct qd_entry work;
	const struct qd_wqe *wqe = &work.wqe;

	if (!endpoint->peer || !qd_decode_entry_ref(endpoint->work, &work) || !qd_has(wqe, rkey))
		return KEY_VALID;
	*use = (struct key_use){
		.endpoint = endpoint->peer,
		.remote = true,
		.by_fingerprint =
			!qd_are_keys_comparable(get_header(endpoint), get_header(endpoint->peer)),
		.key = wqe->rkey,
		.access = qd_get_remote_access(wqe),
		.has_address = qd_has(wqe, remote_addr),
		.address = wqe->remote_addr,
		.length = wqe->length,
	};
	return check_key(use);
}

/* After any other @status, a missing MR may have been deregistered during cleanup. */
static bool may_be_lkey_error(u8 status)
{
	return status == QD_WC_LOC_PROT_ERR || status == QD_WC_LOC_QP_OP_ERR ||
	       status == QD_WC_LOC_ACCESS_ERR || status == QD_WC_GENERAL_ERR;
}

bool qd_is_lkey_proven_bad(const struct qd_qp_endpoint *endpoint)
{
	struct key_use use;

	return may_be_lkey_error(endpoint->status) && check_lkeys(endpoint, &use);
}

bool qd_has_bad_lkey(const struct qd_qp_endpoint *endpoint)
{
	if (endpoint->status == QD_WC_LOC_PROT_ERR)
		return !qd_find_verified_mr(endpoint);
	return qd_is_lkey_proven_bad(endpoint);
}

/* Registering memory again gives it new keys, so a stale key often has a valid successor. */
static void add_matching_mr_evidence(struct qd_finding *finding, const struct key_use *use)
{
	const struct qd_mr *mr;

	if (!use->has_address)
		return;
	qd_for_each(mr, &use->endpoint->device->dev->tables[QD_REC_MR]) {
		if (!qd_is(mr, pdn, use->endpoint->qp->pdn) || !qd_has(mr, iova) ||
		    !contains_range(mr, use) || use->access & ~mr->access)
			continue;
		qd_add_evidence(finding, "MR %u there would allow this access, with %s 0x%x.",
				mr->mrn, use->remote ? "rkey" : "lkey",
				use->remote ? mr->rkey : mr->lkey);
		return;
	}
}

static void add_masking_evidence(struct qd_finding *finding, const struct key_use *use)
{
	if (use->by_fingerprint)
		qd_add_evidence(
			finding,
			"Memory keys are masked, so the two hosts' keys are compared in bits 8 to 15 only. \"capture --keys\" keeps them whole.");
	else if (get_header(use->endpoint)->keys_masked)
		qd_add_evidence(
			finding,
			"Memory keys are masked: these are aliases, not the program's values.");
}

static void add_key_evidence(struct qd_finding *finding, enum key_error error,
			     const struct key_use *use)
{
	const char *host = qd_get_host_name(use->endpoint->device->host),
		   *kind = use->remote ? "rkey" : "lkey";
	const struct qd_mr *mr = find_mr(use);

	if (error == KEY_NO_MR && use->by_fingerprint)
		qd_add_evidence(
			finding,
			"No MR in the PD of QP %u on %s has rkey 0x%x: it is wrong, or was deregistered.",
			use->endpoint->qp->lqpn, host, use->key);
	else if (error == KEY_NO_MR)
		qd_add_evidence(finding,
				"No MR on %s has %s 0x%x: it is wrong, or was deregistered.", host,
				kind, use->key);
	else if (error == KEY_WRONG_PD)
		qd_add_evidence(finding,
				"The %s 0x%x belongs to MR %u in PD %u, but QP %u is in PD %u.",
				kind, use->key, mr->mrn, mr->pdn, use->endpoint->qp->lqpn,
				use->endpoint->qp->pdn);
	else if (error == KEY_MR_INVALID)
		qd_add_evidence(finding, "The %s 0x%x belongs to MR %u on %s, which is %s.", kind,
				use->key, mr->mrn, host, QD_NAME(mr_state, mr->state));
	else if (error == KEY_OUT_OF_BOUNDS)
		qd_add_evidence(
			finding,
			"The %u bytes at 0x%llx are not within MR %u on %s (%s 0x%x), which has %llu bytes at 0x%llx.",
			use->length, (unsigned long long)use->address, mr->mrn, host, kind,
			use->key, (unsigned long long)mr->mrlen, (unsigned long long)mr->iova);
	else
		qd_add_evidence(finding, "MR %u on %s (%s 0x%x) was registered without %s.",
				mr->mrn, host, kind, use->key, QD_NAME(access, use->access));
	add_matching_mr_evidence(finding, use);
	add_masking_evidence(finding, use);
}

/* The responder refused a key whose fingerprint fits, so it may differ in the masked bits. */
static void add_stale_tag_evidence(struct qd_finding *finding, const struct key_use *use)
{
	const struct qd_mr *mr = find_mr(use);

	if (!mr)
		return;
	qd_add_evidence(
		finding,
		"MR %u on %s would allow this access with its current rkey. The request's may be stale, and differ from it only in its tag.",
		mr->mrn, qd_get_host_name(use->endpoint->device->host));
	add_masking_evidence(finding, use);
}

bool qd_add_rkey_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint)
{
	struct key_use use = {};
	enum key_error error = check_rkey(endpoint, &use);

	if (error)
		add_key_evidence(finding, error, &use);
	else if (use.by_fingerprint && endpoint->status == QD_WC_REM_ACCESS_ERR)
		add_stale_tag_evidence(finding, &use);
	return error;
}

bool qd_add_lkey_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint)
{
	struct key_use use;
	enum key_error error = check_lkeys(endpoint, &use);

	if (error)
		add_key_evidence(finding, error, &use);
	return error;
}
