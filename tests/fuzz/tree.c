#include "fuzz/tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "ops/directory.h"
#include "store/prune.h"

/* Any change to a file shows in this time, even one of its mode or its attributes. */
static int64_t stamp_of_outside(void)
{
	static const char *const paths[] = {OUTSIDE, OUTSIDE "/file", OUTSIDE "/directory"};
	int64_t sum = 0;

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		struct stat status;

		if (lstat(paths[i], &status) < 0)
			abort();
		sum += status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
	}
	return sum;
}

static int64_t first_stamp;

static void make_outside(void)
{
	mkdir(OUTSIDE, 0700);
	mkdir(OUTSIDE "/directory", 0500);
	mknod(OUTSIDE "/file", S_IFREG | 0100, 0);
	first_stamp = stamp_of_outside();
	usleep(50000); /* The clock of those stamps is coarse. */
}

static int make_parent(struct arena *arena, int top, const char *path)
{
	const text_list names = text_split(arena, beneath_parent(arena, path), "/");
	int parent = beneath_open(top, "", O_PATH);

	LIST_EACH(name, names) {
		mkdirat(parent, *name, 0700);
		fd_replace(&parent, beneath_open(parent, *name, O_PATH | O_DIRECTORY));
	}
	return parent;
}

static void make_file(int parent, const char *name, mode_t mode, const char *contents)
{
	AUTO_CLOSE int file = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	fd_write_all(file, contents, strlen(contents));
}

static void make_entry(struct arena *arena, int top, char kind, const char *path,
		       const char *contents)
{
	AUTO_CLOSE int parent = make_parent(arena, top, path);
	const char *name = beneath_name(path);

	if (kind == 'd' || kind == 't')
		mkdirat(parent, name, kind == 't' ? S_ISVTX | 0700 : 0700);
	else if (kind == 'p')
		mkfifoat(parent, name, 0600);
	else if (kind == 'l' && symlinkat(contents, parent, name) == 0)
		return;
	else if (kind == 'c' && S_ISDIR(beneath_type(parent, name))) /* It is closed. */
		fchmodat(parent, name, 0, 0);
	else
		make_file(parent, name, kind == 'x' ? 0700 : kind == 'c' ? 0 : 0600, contents);
}

int tree_make(const struct input *input, const char *path)
{
	struct error err;

	if (!first_stamp)
		make_outside();
	if (directory_make(path, &err) < 0)
		abort();

	const int top = fd_open_exact(path, O_RDONLY | O_DIRECTORY);

	for (char *const *word = input_words(input); word[0] && word[1]; word += 2)
		if (**word)
			make_entry(input->arena, top, **word, *word + 1, word[1]);
	return top;
}

void trees_remove(void)
{
	struct error err;

	if (prune_tree(TREES, &(text_list){0}, &err) < 0 || stamp_of_outside() != first_stamp)
		abort();
}
