// SPDX-License-Identifier: GPL-2.0
#include "redactor.h"

#include <dlfcn.h>

#include "drivers/driver.h"
#include "model/memory_key.h"
#include "util/memstream.h"

/* A device name that udev derives from the PCI address, such as rocep59s0f1. */
#define UDEV_NAME "(ib|roce|iw|opa|rdma)(P[0-9]{1,5})?(p[0-9]{1,3})?s[0-9]{1,3}(f[0-9]{1,3})?"
#define PCI_ADDRESS "[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]"

/* Matches those two forms and each driver's default names. Other names may contain a MAC or GUID. */
static void compile_public_device_regex(regex_t *regex)
{
	const struct qd_decoder_driver *driver;
	struct qd_memstream pattern;
	FILE *out = qd_memstream_open(&pattern);

	fputs("^(" UDEV_NAME "|" PCI_ADDRESS, out);
	qd_for_each_driver(driver)
		fprintf(out, "|(%s)[0-9]{1,3}", driver->device_prefix);
	fputs(")$", out);
	qd_memstream_close(&pattern);
	/* The pattern is valid, so regcomp() can only fail to allocate. */
	if (regcomp(regex, pattern.text, REG_EXTENDED | REG_NOSUB))
		qd_check_allocation(nullptr);
	free(pattern.text);
}

int qd_redactor_init(struct qd_redactor *redactor)
{
	*redactor = (struct qd_redactor){};
	compile_public_device_regex(&redactor->public_device_regex);
	arc4random_buf(&redactor->run_id, sizeof(redactor->run_id));
	redactor->run_id |= 1;
	return qd_anonymizer_init(&redactor->anonymizer);
}

void qd_redactor_finalize(struct qd_redactor *redactor)
{
	qd_address_map_finalize(&redactor->addresses);
	qd_alias_table_finalize(&redactor->aliases);
	redactor->finalized = true;
}

void qd_redactor_free(struct qd_redactor *redactor)
{
	qd_address_map_free(&redactor->addresses);
	qd_alias_table_free(&redactor->aliases);
	regfree(&redactor->public_device_regex);
}

const char *qd_redact_host(struct qd_redactor *redactor, const char *name)
{
	return qd_get_alias(&redactor->aliases, QD_PRIVATE_HOST, "host", name);
}

const char *qd_redact_name(struct qd_redactor *redactor, const char *prefix, const char *name)
{
	return qd_get_alias(&redactor->aliases, QD_PRIVATE_NAME, prefix, name);
}

const char *qd_redact_device(struct qd_redactor *redactor, const char *name)
{
	if (!regexec(&redactor->public_device_regex, name, 0, nullptr, 0))
		return name;
	return qd_get_alias(&redactor->aliases, QD_PRIVATE_DEVICE, "device", name);
}

/* Symbols exported by the libraries of this program, such as libc and libibverbs, are public. */
static const char *redact_function(struct qd_redactor *redactor, const char *name)
{
	if (!strcmp(name, "?") || !strcmp(name, "main") || dlsym(RTLD_DEFAULT, name))
		return name;
	return qd_get_alias(&redactor->aliases, QD_PRIVATE_STACK, "function", name);
}

/* Bit N of @public_frames is set if frame N is in a public communication library. */
static const char *redact_stack(struct qd_redactor *redactor, const char *stack, u64 public_frames)
{
	char *copy = qd_asprintf("%s", stack);
	struct qd_memstream stream;
	FILE *out = qd_memstream_open(&stream);

	for (char *remaining = copy; remaining; public_frames >>= 1) {
		const char *name = strsep(&remaining, QD_STACK_SEPARATOR);

		fputs(public_frames & 1 ? name : redact_function(redactor, name), out);
		fputs(remaining ? QD_STACK_SEPARATOR : "", out);
	}
	qd_memstream_close(&stream);
	stack = qd_arena_copy(&redactor->aliases.arena, stream.text, stream.len + 1);
	free(stream.text);
	free(copy);
	return stack;
}

/* For a kernel user, comm is the name of its module, which is preserved. */
static bool is_module_name(const struct qd_schema *schema, const struct qd_field *field,
			   const union qd_record *record)
{
	if (qd_is_object_type(schema->type))
		return record->object.kernel && field->offset == offsetof(struct qd_object, comm);
	return schema->type == QD_REC_EVENT && record->event.kernel &&
	       field->offset == offsetof(struct qd_event, comm);
}

static const char *redact_string(struct qd_redactor *redactor, const struct qd_field *field,
				 const void *record, const char *string)
{
	switch (field->value_type->privacy) {
	case QD_PRIVATE_HOST:
		return qd_redact_host(redactor, string);
	case QD_PRIVATE_DEVICE:
		return qd_redact_device(redactor, string);
	case QD_PRIVATE_STACK: /* only a thread has a stack */
		return redact_stack(redactor, string,
				    ((const struct qd_thread *)record)->public_frames);
	default:
		return qd_redact_name(redactor, field->name, string);
	}
}

/* An rkey finds its MR by its fingerprint, since either dump may be masked. The result is not 0. */
static u32 get_rkey_search_key(u32 rkey)
{
	return rkey | ~QD_KEY_FINGERPRINT_MASK;
}

/* Returns the record's first memory key, which is the one that its address is used with. */
static u32 get_memory_key(const struct qd_schema *schema, const void *record)
{
	const struct qd_field *field;

	if (schema->type == QD_REC_WQE)
		return get_rkey_search_key(((const struct qd_wqe *)record)->rkey);
	qd_for_each_field(field, schema)
		if (field->value_type->privacy == QD_PRIVATE_KEY)
			return qd_field_get(field, record);
	return 0;
}

static u64 redact_integer(struct qd_redactor *redactor, const struct qd_value_type *type, u64 value,
			  u32 key)
{
	const struct qd_anonymizer *anonymizer = &redactor->anonymizer;

	switch (type->privacy) {
	case QD_PRIVATE_ADDRESS:
		return qd_address_map_translate(&redactor->addresses, value, key);
	case QD_PRIVATE_KEY:
		return qd_anonymize_key(anonymizer, value);
	case QD_PRIVATE_QKEY:
		return qd_anonymize_qkey(anonymizer, value);
	case QD_PRIVATE_GUID:
		return (type->kind == QD_VALUE_MAC ? qd_anonymize_mac :
						     qd_anonymize_guid)(anonymizer, value);
	default:
		return qd_anonymize_id(anonymizer, value);
	}
}

/* Returns false if @field cannot be redacted and must be dropped. */
static bool redact_field(struct qd_redactor *redactor, const struct qd_field *field, void *record,
			 u32 key)
{
	void *value = (u8 *)record + field->offset;

	if (field->value_type->kind == QD_VALUE_BLOB)
		return false;
	if (field->value_type->kind == QD_VALUE_STRING)
		*(qd_str *)value = redact_string(redactor, field, record, *(qd_str *)value);
	else if (!redactor->finalized && field->value_type->privacy == QD_PRIVATE_ADDRESS)
		qd_address_map_add(&redactor->addresses, qd_field_get(field, record));
	else if (!redactor->finalized)
		return true;
	else if (!qd_is_integer_type(field->value_type))
		qd_anonymize_gid(&redactor->anonymizer, value); /* an endpoint starts with a GID */
	else
		return qd_field_set(field, record,
				    redact_integer(redactor, field->value_type,
						   qd_field_get(field, record), key));
	return true;
}

void qd_redact_record(struct qd_redactor *redactor, const struct qd_schema *schema, void *record,
		      struct qd_drop_stats *dropped)
{
	const struct qd_mr *mr = schema->type == QD_REC_MR ? record : nullptr;
	u32 key = get_memory_key(schema, record);
	const struct qd_field *field;

	if (mr && qd_has(mr, iova) && !redactor->finalized)
		qd_address_map_add_mr(&redactor->addresses, mr->iova, mr->mrlen, mr->lkey,
				      get_rkey_search_key(mr->rkey));
	if (mr && qd_has(mr, user_address) && !redactor->finalized)
		qd_address_map_add_mr(&redactor->addresses, mr->user_address, mr->mrlen, 0, 0);
	qd_for_each_field(field, schema) {
		if (field->value_type->privacy == QD_PUBLIC ||
		    !qd_is_field_present(record, field->index) ||
		    is_module_name(schema, field, record) ||
		    redact_field(redactor, field, record, key))
			continue;
		qd_mark_field_absent(record, field->index);
		qd_mark_field_present(dropped->fields[schema->type], field->index);
	}
}
