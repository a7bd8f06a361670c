/*
 * SQLite's journal is half of its database: without it, a commit is lost or half done. So beside a
 * document that is such a database, the journal's two names lead to the host's directory too.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "feature/documents/server.h"

#define LOG_SUFFIX "-wal"

/* Both are from SQLite's description of its file formats. */
static const char magic[] = "SQLite format 3";
static const struct flock users_of_index = {.l_type = F_WRLCK, .l_start = 128, .l_len = 1};

bool journals_are_kept_by(const char *name)
{
	AUTO_CLOSE int file =
		openat(server.host, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char start[sizeof(magic)];

	return pread(file, start, sizeof(start), 0) == sizeof(start) &&
	       memcmp(start, magic, sizeof(magic)) == 0;
}

text_list journal_names(struct arena *arena, const struct document *document)
{
	return text_split(arena,
			  document->is_database ? arena_format(arena, "%s-journal/%s" LOG_SUFFIX,
							       document->name, document->name)
						: "",
			  "/");
}

/* A reader's SQLite needs a log even where the host has none. That one stays inside. */
bool journal_at(const struct inode *parent, const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *suffix = strrchr(name, '-');
	const struct document *document =
		suffix ? document_at(parent, arena_copy(&arena, name, (size_t)(suffix - name)))
		       : NULL;
	const text_list names = document ? journal_names(&arena, document) : (text_list){0};

	return text_find(&names, name) &&
	       (server.writes || faccessat(server.host, name, F_OK, 0) == 0);
}

/* The name of the index of the log NAME; NULL for the other kind of journal. */
static const char *index_of(struct arena *arena, const char *name)
{
	const char *suffix = strrchr(name, '-');

	return text_equal(suffix, LOG_SUFFIX)
		       ? arena_format(arena, "%.*s-shm", (int)(suffix - name), name)
		       : NULL;
}

int journal_find(const char *name, struct inode **node)
{
	AUTO_CLOSE int fd = open_host(name, &(struct stat){0});

	TRY(fd);
	TRY(inode_hold(fd_take(&fd), node));
	journal_note(*node, name);
	return 0;
}

void journal_note(struct inode *node, const char *name)
{
	if (server.writes && !node->index)
		node->index = index_of(&server.arena, name);
}

/*
 * The users of a log agree through its index, which is shared memory, and FUSE cannot share that.
 * So the command has an index of its own, and while it uses the log, no one can use the host's.
 */
int journal_claim(struct inode *node)
{
	struct flock lock = users_of_index;
	struct stat status;

	if (!node->index || node->open_count > 0)
		return 0;
	TRY(inode_status(node, &status));
	umask(0);

	AUTO_CLOSE int index = or_errno(openat(
		server.host, node->index, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		status.st_mode & DEFFILEMODE));

	TRY(index);
	if (fcntl(index, F_OFD_SETLK, &lock) < 0)
		return -EBUSY;
	node->claim = fd_take(&index);
	return 0;
}

/* SQLite removes the log only while no one else has the database open. */
int journal_remove(const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *index = index_of(&arena, name);

	TRY(or_errno(unlinkat(server.host, name, 0)));
	if (index)
		unlinkat(server.host, index, 0);
	return 0;
}
