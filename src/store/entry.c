/* The registry's writing side: a launcher's own record, name, socket and log. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/socket.h"
#include "store/registry.h"
#include "store/registry_files.h"
#include "store/store.h"
#include "version.h"

static void add_raw_texts(cJSON *object, const char *key, const text_list *texts)
{
	cJSON *array = cJSON_AddArrayToObject(object, key);

	LIST_EACH(text, *texts)
		cJSON_AddItemToArray(array, cJSON_CreateStringReference(*text));
}

/* The last whole line counts. */
int entry_revise(const struct entry *entry, const struct listing *listing)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *object = cJSON_CreateObject();

	json_add_amount(object, "version", REGISTRY_VERSION);
	json_add_text(object, "source", FORTIFY_SOURCE_DIGEST);
	json_add_text(object, "id", listing->id);
	json_add_text(object, "name", listing->name);
	json_add_text(object, "log",
		      entry->log >= 0 ? registry_path(&arena, entry->id, ".log") : NULL);
	json_add_amount(object, "uid", listing->uid);
	json_add_amount(object, "started", listing->started);
	add_raw_texts(object, "shares", &listing->shares);
	add_raw_texts(object, "command", &listing->command);

	const char *line = json_line(&arena, object);

	return fd_write_all(entry->record, line, strlen(line));
}

static int take_name(struct entry *entry, const char *name, struct error *err)
{
	const struct file_name link = registry_file_name(name, ".name");

	if (!registry_is_dead(entry->directory, link.text)) {
		error_set(err, EEXIST, "--name %s: a running sandbox has that name", name);
		error_remedy(err, "choose another, add --join, or end that one: fortify kill %s",
			     name);
		return error_classify(err, ERROR_NAME_TAKEN);
	}
	unlinkat(entry->directory, link.text, 0);
	if (linkat(entry->directory, entry->id, entry->directory, link.text, 0) < 0)
		return error_errno(err, "--name %s: cannot record the name", name);
	entry->name = name;
	return 0;
}

static int make_files(struct entry *entry, const struct listing *listing, bool has_log,
		      struct error *err)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC;
	AUTO_ARENA struct arena arena = {0};

	entry->record = openat(entry->directory, entry->id, flags, STORE_FILE_MODE);
	if (entry->record < 0 ||
	    fcntl(entry->record, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0 ||
	    (entry->listener = socket_listen(registry_socket(&arena, entry->id),
					     SOCK_SEQPACKET | SOCK_NONBLOCK)) < 0)
		return error_errno(err, "cannot list the sandbox in %s",
				   registry_path(&arena, "", ""));
	if (has_log &&
	    (entry->log = openat(entry->directory, registry_file_name(entry->id, ".log").text,
				 flags, STORE_FILE_MODE)) < 0)
		return error_errno(err, "cannot make %s", registry_path(&arena, entry->id, ".log"));
	if (listing->name)
		TRY(take_name(entry, listing->name, err));
	if (entry_revise(entry, listing) < 0)
		return error_errno(err, "cannot write %s", registry_path(&arena, entry->id, ""));
	return 0;
}

/* The directory's lock keeps a sweep from a record that is not locked yet, and a name to one taker.
 */
int entry_create(struct entry *entry, int store, const struct listing *listing, bool has_log,
		 int patience_ms, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	*entry = (struct entry){.id = listing->id,
				.directory = registry_open(store),
				.record = -1,
				.listener = -1,
				.log = -1};
	if (entry->directory < 0 &&
	    (mkdirat(store, REGISTRY_DIRECTORY, 0700) == 0 || errno == EEXIST))
		entry->directory = registry_open(store);
	if (entry->directory < 0 ||
	    fd_lock(entry->directory, listing->name ? LOCK_EX : LOCK_SH, patience_ms) < 0)
		return error_errno(err, "cannot open %s", registry_path(&arena, "", ""));

	int result = make_files(entry, listing, has_log, err);

	flock(entry->directory, LOCK_UN);
	return result;
}

/* A reader finds a log at every moment. */
int entry_begin_log_part(struct entry *entry)
{
	const struct file_name log = registry_file_name(entry->id, ".log");
	const struct file_name older = registry_file_name(entry->id, ".older");
	const struct file_name next = registry_file_name(entry->id, ".next");
	AUTO_CLOSE int part = openat(
		entry->directory, next.text,
		O_WRONLY | O_APPEND | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, STORE_FILE_MODE);

	unlinkat(entry->directory, older.text, 0);
	if (part < 0 ||
	    (linkat(entry->directory, log.text, entry->directory, older.text, 0) < 0 &&
	     errno != ENOENT) ||
	    renameat(entry->directory, next.text, entry->directory, log.text) < 0)
		return -1;
	fd_replace(&entry->log, fd_take(&part));
	return 0;
}

static void remove_log_part(const struct entry *entry, const char *suffix, bool keeps)
{
	AUTO_ARENA struct arena arena = {0};
	const struct file_name part = registry_file_name(entry->id, suffix);
	const char *kept = arena_format(&arena, "../failed%s%s%s", entry->name ? "-" : "",
					entry->name ? entry->name : "", suffix);

	if (!keeps)
		unlinkat(entry->directory, part.text, 0);
	else if (renameat(entry->directory, part.text, entry->directory, kept) < 0)
		unlinkat(entry->directory, kept, 0);
}

static bool remove_file(int directory, const char *name)
{
	return unlinkat(directory, name, 0) == 0 || errno == ENOENT;
}

bool entry_remove(struct entry *entry, bool keeps_log)
{
	bool is_clean = true;

	if (!entry->id)
		return true;
	if (entry->log >= 0) {
		remove_log_part(entry, ".log", keeps_log);
		remove_log_part(entry, ".older", keeps_log);
	}
	if (entry->name)
		is_clean = remove_file(entry->directory,
				       registry_file_name(entry->name, ".name").text);
	is_clean &= remove_file(entry->directory, registry_file_name(entry->id, ".socket").text);
	is_clean &= remove_file(entry->directory, entry->id);
	fd_close(&entry->log);
	fd_close(&entry->listener);
	fd_close(&entry->record);
	fd_close(&entry->directory);
	entry->id = NULL;
	return is_clean;
}
