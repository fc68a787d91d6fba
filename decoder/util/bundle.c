// SPDX-License-Identifier: GPL-2.0
#include "bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "alloc.h"

/* Level 1: on dumps, level 5 saves only 3% more and takes twice the time. */
static constexpr char GZIP_MODE[] = "wb1";
static constexpr size_t BLOCK_SIZE = 64 << 10;

static int record_error(struct qd_bundle *bundle)
{
	bundle->error = bundle->error ?: -errno ?: -EIO;
	return bundle->error;
}

static la_ssize_t compress_data(struct archive *, void *context, const void *data, size_t len)
{
	struct qd_bundle *bundle = context;

	if (bundle->error || gzfwrite(data, 1, len, bundle->gzip) != len)
		return record_error(bundle);
	return (la_ssize_t)len;
}

int qd_bundle_open(struct qd_bundle *bundle, int output_fd, const char *directory)
{
	int memfd = memfd_create("bundle", MFD_CLOEXEC);

	fcntl(memfd, F_SETFL, O_APPEND);
	*bundle = (struct qd_bundle){
		.tar = qd_check_allocation(archive_write_new()),
		.gzip = qd_check_allocation(gzdopen(memfd, GZIP_MODE)),
		.directory = directory,
		.memfd = memfd,
		.output_fd = output_fd,
	};
	gzbuffer(bundle->gzip, BLOCK_SIZE);
	archive_write_set_format_pax_restricted(bundle->tar);
	archive_write_set_bytes_per_block(bundle->tar, 0);
	return archive_write_open(bundle->tar, bundle, nullptr, compress_data, nullptr) ?
		       record_error(bundle) :
		       0;
}

static struct archive_entry *create_entry(const struct qd_bundle *bundle, const char *name,
					  size_t size)
{
	struct archive_entry *entry = qd_check_allocation(archive_entry_new());
	char *path = qd_asprintf("%s/%s", bundle->directory, name);

	archive_entry_set_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | 0600);
	archive_entry_set_size(entry, (la_int64_t)size);
	archive_entry_set_mtime(entry, time(nullptr), 0);
	free(path);
	return entry;
}

/* NFS reports ENOSPC and EDQUOT only at close(). Closing a duplicate of @fd is enough. */
static bool check_deferred_errors(int fd)
{
	int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	return duplicate < 0 || !close(duplicate);
}

/* Ends the gzip stream, and writes it out. */
static int flush_stream(struct qd_bundle *bundle)
{
	u8 block[BLOCK_SIZE];
	off_t offset = bundle->committed_size;
	ssize_t len;

	if (bundle->error || gzflush(bundle->gzip, Z_FINISH))
		return record_error(bundle);
	while ((len = pread(bundle->memfd, block, sizeof(block), offset)) > 0) {
		len = write(bundle->output_fd, block, len);
		if (len < 0)
			break;
		offset += len;
	}
	if (len < 0 || !check_deferred_errors(bundle->output_fd))
		return record_error(bundle);
	bundle->committed_size = offset;
	return 0;
}

int qd_bundle_add(struct qd_bundle *bundle, const char *name, struct qd_blob contents)
{
	struct archive_entry *entry = create_entry(bundle, name, contents.len);

	if (bundle->error || archive_write_header(bundle->tar, entry) < ARCHIVE_WARN ||
	    archive_write_data(bundle->tar, contents.data, contents.len) != contents.len ||
	    archive_write_finish_entry(bundle->tar))
		record_error(bundle);
	archive_entry_free(entry);
	return flush_stream(bundle);
}

int qd_bundle_close(struct qd_bundle *bundle)
{
	if (archive_write_free(bundle->tar))
		record_error(bundle);
	flush_stream(bundle);
	gzclose(bundle->gzip);
	return bundle->error;
}

int qd_bundle_rewind(const struct qd_bundle *bundle)
{
	lseek(bundle->memfd, 0, SEEK_SET);
	return bundle->memfd;
}
