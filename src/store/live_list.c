#include "store/live_list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fd.h"

#define NAME "roster-1"

enum {
	/* The words follow the ID of the boot that they are from. */
	HEADER_SIZE = 36,
	LARGEST_LIST = 1 << 22,
	TAKEN = 1, /* As is any word but 0. */
	LOCK_PATIENCE_MS = 200,
};

struct words {
	const uint32_t *items;
	size_t count;
};

/* Returns false if it is new, or from an earlier boot. */
static bool read_words(struct arena *arena, int file, const char *boot, struct words *words)
{
	size_t size = 0;
	const char *bytes = fd_read_all(arena, file, LARGEST_LIST, &size);

	if (!bytes || size < HEADER_SIZE || (*boot && memcmp(bytes, boot, HEADER_SIZE) != 0))
		return false;
	*words = (struct words){.items = (const uint32_t *)(bytes + HEADER_SIZE),
				.count = (size - HEADER_SIZE) / sizeof(uint32_t)};
	return true;
}

/* One that is started anew has one dead word, for what a power cut may have left unrecorded. */
static int open_list(struct arena *arena, struct store *store, struct words *words)
{
	struct {
		char boot[HEADER_SIZE];
		uint32_t word;
	} start = {.boot = "", .word = TAKEN};
	AUTO_CLOSE int boot = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (read(boot, start.boot, HEADER_SIZE) != HEADER_SIZE)
		start.boot[0] = '\0';

	const int file = store->list = openat(
		store->directory, NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, STORE_FILE_MODE);

	if (file < 0 || read_words(arena, file, start.boot, words))
		return file;
	/* Two who start it anew at once could lose a word, which is better than to wait for ever.
	 */
	fd_lock(file, LOCK_EX, LOCK_PATIENCE_MS);

	bool is_ready =
		lseek(file, 0, SEEK_SET) == 0 &&
		(read_words(arena, file, start.boot, words) ||
		 (ftruncate(file, 0) == 0 &&
		  pwrite(file, &start, sizeof(start), 0) == sizeof(start) &&
		  lseek(file, 0, SEEK_SET) == 0 && read_words(arena, file, start.boot, words)));

	return flock(file, LOCK_UN) == 0 && is_ready ? 0 : -1;
}

static off_t offset_of(size_t index)
{
	return HEADER_SIZE + (off_t)(index * sizeof(uint32_t));
}

/* A lock of this kind is not inherited, so no helper keeps a dead launcher's. */
static int lock_word(int file, off_t offset, short type)
{
	return fcntl(file, F_SETLK,
		     &(struct flock){.l_type = type,
				     .l_whence = SEEK_SET,
				     .l_start = offset,
				     .l_len = sizeof(uint32_t)});
}

/* Locks the word, if it still holds what it did. */
static bool claim(int file, off_t offset, uint32_t expected)
{
	uint32_t word = 0;

	if (lock_word(file, offset, F_WRLCK) < 0)
		return false;
	if (pread(file, &word, sizeof(word), offset) >= 0 && word == expected)
		return true;
	lock_word(file, offset, F_UNLCK);
	errno = EAGAIN;
	return false;
}

static int set_word(int file, off_t offset, uint32_t word)
{
	return pwrite(file, &word, sizeof(word), offset) == sizeof(word) ? 0 : -1;
}

int live_list_join(struct store *store, off_t *place, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct words words = {0};
	int result = open_list(&arena, store, &words);
	size_t index = 0;

	for (; result >= 0; index++) {
		if (index < words.count && words.items[index])
			continue;
		if (claim(store->list, offset_of(index), 0))
			break;
		result = errno == EAGAIN ? 0 : -1;
	}
	*place = offset_of(index);
	if (result < 0 || set_word(store->list, *place, TAKEN) < 0)
		return error_errno(err, "cannot write %s/" NAME, store_path(&arena));
	return 0;
}

void live_list_leave(const struct store *store, off_t place, bool is_clean)
{
	if (is_clean)
		set_word(store->list, place, 0);
	lock_word(store->list, place, F_UNLCK);
}

bool live_list_bury(struct store *store, bool (*sweep)(const struct store *store))
{
	AUTO_ARENA struct arena arena = {0};
	struct words words = {0};
	bool is_unusable = open_list(&arena, store, &words) < 0;
	LIST(off_t) dead = {0};

	for (size_t i = 0; i < words.count; i++)
		if (words.items[i] && claim(store->list, offset_of(i), words.items[i]))
			LIST_ADD(&arena, dead, offset_of(i));
	if ((dead.count == 0 && !is_unusable) || !sweep(store))
		return false;
	LIST_EACH(offset, dead)
		set_word(store->list, *offset, 0);
	return dead.count > 0;
}
