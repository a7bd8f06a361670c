/* Taking an inventory. Its cost is that of the calls to stat(), so several threads make them. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/sort.h"
#include "base/text.h"
#include "store/inventory.h"

enum {
	MOST_WORKERS = 4,
	JOBS_WORTH_THREADS = 16,
	OPEN_TO_OWNER = S_IRUSR | S_IXUSR,
};

/* Tools make these, and can make them again. */
static const char *const bulk_names[] = {
	"node_modules", "bower_components", ".pnpm-store", ".venv",	    ".tox",
	".nox",		"__pycache__",	    ".mypy_cache", ".pytest_cache", ".ruff_cache"};

struct job {
	const char *path;
	bool is_bulk;
	bool is_in_git; /* There, a file that is changed in place matters even in bulk. */
};

typedef LIST(struct job) job_list;

struct worker {
	struct walk *walk;
	struct arena arena;
	LIST(struct inventory_directory *) found;
	job_list next;
	bool has_news;
	int64_t newest; /* Of the files' stamps. */
	pthread_t thread;
};

struct walk {
	const struct inventory_request *request;
	int64_t start;
	uid_t uid;
	pthread_mutex_t lock; /* For the rest. */
	pthread_cond_t news;
	struct arena arena;
	job_list jobs;
	size_t busy;
	struct worker workers[MOST_WORKERS];
	size_t worker_count;
	bool has_hired;
};

/* The clock by which the kernel stamps files. */
static int64_t coarse_now(void)
{
	return clock_read(CLOCK_REALTIME_COARSE);
}

/* Until when another change could get the same STAMP. Some file systems keep whole seconds. */
static int64_t end_of_tick(int64_t stamp)
{
	return stamp % CLOCK_SECOND ? stamp : stamp + CLOCK_SECOND;
}

bool inventory_is_bulk_name(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(bulk_names); i++)
		if (strcmp(name, bulk_names[i]) == 0)
			return true;
	return false;
}

static bool is_dot_git(const char *name)
{
	return *name == '.' && strcasecmp(name, ".git") == 0;
}

static struct inventory_directory *make_record(struct worker *worker, const struct job *job,
					       const struct stat *status, const text_list *names)
{
	const size_t start =
		sizeof(struct inventory_directory) + names->count * sizeof(struct inventory_entry);
	size_t size = start + strlen(job->path) + 1;

	LIST_EACH(name, *names)
		size += strlen(*name) + 1;
	size += -size % alignof(struct inventory_directory);

	struct inventory_directory *record = arena_alloc(&worker->arena, size);
	char *text = stpcpy((char *)record + start, job->path) + 1;

	record->self = inventory_describe(status);
	record->self.name = (uint32_t)start;
	record->device = status->st_dev;
	record->size = (uint32_t)size;
	record->count = (uint32_t)names->count;
	record->is_settled = end_of_tick(record->self.stamp) < worker->walk->start;
	record->is_bulk = job->is_bulk;
	for (size_t i = 0; i < names->count; i++) {
		record->entries[i].name = (uint32_t)(text - (char *)&record->entries[i]);
		text = stpcpy(text, names->items[i]) + 1;
	}
	worker->has_news = true;
	return record;
}

/* OLD, which may be NULL, passes on what is known of the file. Returns -1 if stat() fails. */
static int look_at(struct worker *worker, int directory, struct inventory_entry *entry,
		   const struct inventory_entry *old)
{
	const uint32_t name = entry->name;
	struct stat status;

	if (fstatat(directory, inventory_name(entry), &status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	*entry = S_ISDIR(status.st_mode) ? (struct inventory_entry){.mode = S_IFDIR}
					 : inventory_describe(&status);
	if (old && inventory_is_same_file(old, entry))
		*entry = *old;
	entry->name = name;
	if (end_of_tick(entry->stamp) > worker->newest)
		worker->newest = end_of_tick(entry->stamp);
	return 0;
}

static bool has_name(const struct inventory_directory *record, const char *name)
{
	INVENTORY_EACH(entry, record)
		if (strcasecmp(inventory_name(entry), name) == 0)
			return true;
	return false;
}

static struct inventory_directory *read_anew(struct worker *worker, const struct job *job,
					     int directory, const struct stat *status,
					     const struct inventory_directory *known)
{
	AUTO_ARENA struct arena arena = {0};
	text_list names = fd_list_directory(&arena, directory, ".", "");
	int error = errno;

	text_sort(&names);

	struct inventory_directory *record = make_record(worker, job, status, &names);
	uint32_t count = 0;

	for (size_t i = 0; i < names.count; i++) {
		struct inventory_entry *entry = &record->entries[count];

		entry->name = (uint32_t)(inventory_name(&record->entries[i]) - (char *)entry);
		if (look_at(worker, directory, entry,
			    inventory_find_entry(known, names.items[i])) == 0)
			count++;
		else if (errno != ENOENT)
			error = errno;
	}
	record->count = count;
	record->error = error;
	record->is_git = has_name(record, "HEAD") &&
			 (has_name(record, "commondir") ||
			  (has_name(record, "objects") && has_name(record, "refs")));
	return record;
}

static bool has_same_names(const struct inventory_directory *known, const struct stat *status)
{
	const struct inventory_entry now = inventory_describe(status);

	return known && known->is_settled && !known->error && !known->was_opened &&
	       known->device == status->st_dev && inventory_is_same_file(&known->self, &now);
}

static bool has_same_files(int directory, const struct inventory_directory *known)
{
	INVENTORY_EACH(entry, known) {
		struct stat status;

		if (S_ISDIR(entry->mode))
			continue;
		if (fstatat(directory, inventory_name(entry), &status, AT_SYMLINK_NOFOLLOW) < 0)
			return false;

		const struct inventory_entry now = inventory_describe(&status);

		if (!inventory_is_same_file(entry, &now))
			return false;
	}
	return true;
}

/* Nothing can have changed beneath one that has been shut all along. */
static bool should_open(const struct walk *walk, const struct stat *status,
			const struct inventory_directory *known)
{
	const bool has_stayed_shut = known && !(status->st_mode & S_IXUSR) &&
				     known->self.stamp == inventory_describe(status).stamp;

	return walk->request->is_after_run && walk->uid != 0 && status->st_uid == walk->uid &&
	       (status->st_mode & OPEN_TO_OWNER) != OPEN_TO_OWNER && !has_stayed_shut;
}

static bool may_trust(const struct walk *walk, const struct job *job,
		      const struct inventory_directory *known)
{
	if (!walk->request->is_after_run || !job->is_bulk || job->is_in_git || !known ||
	    known->is_git)
		return false;
	INVENTORY_EACH(entry, known)
		if (is_dot_git(inventory_name(entry)))
			return false;
	return true;
}

/* Returns NULL if it has gone. */
static struct inventory_directory *visit(struct worker *worker, const struct job *job)
{
	const struct walk *walk = worker->walk;
	const int top = walk->request->top;
	struct inventory_directory *known = inventory_find(walk->request->known, job->path);
	struct inventory_directory *record;
	struct stat status = {.st_mode = S_IFDIR};

	if (may_trust(walk, job, known) &&
	    fstatat(top, job->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    has_same_names(known, &status))
		return known;

	AUTO_CLOSE int directory = inventory_open(top, job->path, O_PATH | O_DIRECTORY);

	if (directory < 0 || fstat(directory, &status) < 0) {
		const int error = errno;

		if (error == ENOENT || error == ENOTDIR || error == ELOOP)
			return NULL;
		record = make_record(worker, job, &status, &(text_list){0});
		record->error = error;
		return record;
	}

	const bool is_opened =
		should_open(walk, &status, known) &&
		chmod(fd_link(directory).path, (status.st_mode & ALLPERMS) | OPEN_TO_OWNER) == 0 &&
		fstat(directory, &status) == 0;

	if (has_same_names(known, &status) && has_same_files(directory, known))
		return known;
	record = read_anew(worker, job, directory, &status, known);
	record->was_opened = is_opened;
	record->self.marks = known ? known->self.marks : 0;
	return record;
}

static void do_job(struct worker *worker, const struct job *job)
{
	const struct inventory_request *request = worker->walk->request;
	struct inventory_directory *record = visit(worker, job);

	if (!record)
		return;
	LIST_ADD(&worker->arena, worker->found, record);
	INVENTORY_EACH(entry, record) {
		if (!S_ISDIR(entry->mode))
			continue;

		const char *name = inventory_name(entry);
		const char *path = inventory_path(&worker->arena, record, entry);

		if (request->may_enter(request->context, record, path))
			LIST_ADD(&worker->arena, worker->next,
				 (struct job){.path = path,
					      .is_bulk = job->is_bulk ||
							 inventory_is_bulk_name(name) ||
							 inventory_is_private_copy(path),
					      .is_in_git = job->is_in_git || record->is_git ||
							   is_dot_git(name)});
	}
}

static void *work(void *self);

/* If no thread can be had, the first does it all. None may take a signal. */
static void hire(struct walk *walk)
{
	cpu_set_t usable;
	const size_t wanted = sched_getaffinity(0, sizeof(usable), &usable) == 0
				      ? (size_t)CPU_COUNT(&usable)
				      : MOST_WORKERS;

	walk->has_hired = true;
	while (walk->worker_count < wanted && walk->worker_count < MOST_WORKERS) {
		struct worker *worker = &walk->workers[walk->worker_count];

		if (!signals_start_thread(&worker->thread, work, worker))
			break;
		walk->worker_count++;
	}
}

static void *work(void *self)
{
	struct worker *worker = self;
	struct walk *walk = worker->walk;

	pthread_mutex_lock(&walk->lock);
	while (walk->jobs.count > 0 || walk->busy > 0) {
		if (walk->jobs.count == 0) {
			pthread_cond_wait(&walk->news, &walk->lock);
			continue;
		}

		const struct job job = walk->jobs.items[--walk->jobs.count];

		if (!walk->has_hired && walk->jobs.count + worker->found.count > JOBS_WORTH_THREADS)
			hire(walk);
		walk->busy++;
		pthread_mutex_unlock(&walk->lock);
		do_job(worker, &job);
		pthread_mutex_lock(&walk->lock);
		walk->busy--;
		while (worker->next.count > 0)
			LIST_ADD(&walk->arena, walk->jobs,
				 worker->next.items[--worker->next.count]);
		pthread_cond_broadcast(&walk->news);
	}
	pthread_mutex_unlock(&walk->lock);
	return NULL;
}

static int compare_records(const void *left, const void *right)
{
	return path_compare(inventory_name(&(*(struct inventory_directory *const *)left)->self),
			    inventory_name(&(*(struct inventory_directory *const *)right)->self));
}

/* A stamp far ahead is from another machine's clock, for which there is no waiting. */
static void await_next_tick(int64_t newest)
{
	while (coarse_now() <= newest && newest - coarse_now() <= CLOCK_SECOND)
		poll(NULL, 0, 1);
}

struct inventory inventory_take(struct arena *arena, const struct inventory_request *request)
{
	struct inventory inventory = {.attached = request->known->attached,
				      .is_unsaved = request->known->is_unsaved};
	struct walk walk = {.request = request,
			    .start = coarse_now(),
			    .uid = geteuid(),
			    .lock = PTHREAD_MUTEX_INITIALIZER,
			    .news = PTHREAD_COND_INITIALIZER,
			    .worker_count = 1};

	for (size_t i = 0; i < MOST_WORKERS; i++)
		walk.workers[i].walk = &walk;
	LIST_ADD(&walk.arena, walk.jobs, (struct job){.path = request->scope});
	work(walk.workers);
	for (size_t i = 0; i < walk.worker_count; i++) {
		struct worker *worker = &walk.workers[i];

		if (i > 0)
			pthread_join(worker->thread, NULL);
		LIST_EACH(record, worker->found)
			LIST_ADD(arena, inventory.directories, *record);
		inventory.is_unsaved |= worker->has_news;
		await_next_tick(worker->newest);
		arena_adopt(arena, &worker->arena);
	}
	inventory.is_unsaved |= inventory.directories.count != request->known->directories.count;
	LIST_SORT(inventory.directories, compare_records);
	arena_free(&walk.arena);
	return inventory;
}
