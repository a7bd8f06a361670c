#include "probe/accounts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

enum {
	LARGEST_FILE = 64 << 20
};

struct account accounts_parse(char *line)
{
	struct account account = {0};

	for (size_t i = 0; i < ACCOUNT_FIELDS; i++)
		account.fields[i] = strsep(&line, ":");
	return account;
}

struct account accounts_find(struct arena *arena, const char *file, size_t field, const char *value)
{
	AUTO_ARENA struct arena scratch = {0};
	char *rest = fd_read_file(&scratch, file, LARGEST_FILE, NULL);

	for (char *line; (line = strsep(&rest, "\r\n"));) {
		struct account account = accounts_parse(line);
		if (!text_equal(account.fields[field], value) || account.fields[0][0] == '#')
			continue;
		for (size_t i = 0; i < ACCOUNT_FIELDS && account.fields[i]; i++)
			account.fields[i] = arena_text(arena, account.fields[i]);
		return account;
	}
	return (struct account){0};
}

/* An image's links mean something only inside. */
char *accounts_read(struct arena *arena, const char *root, const char *name)
{
	const char *path = path_join(arena, path_join(arena, root, "etc"), name);

	if (text_equal(root, "/"))
		return fd_read_file(arena, path, LARGEST_FILE, NULL);

	AUTO_CLOSE int place = fd_open_exact(path, O_PATH);
	struct stat status;

	return fstat(place, &status) == 0 && S_ISREG(status.st_mode)
		       ? fd_read_file(arena, fd_link(place).path, LARGEST_FILE, NULL)
		       : NULL;
}

name_list accounts_list(struct arena *arena, const char *root, const char *name)
{
	char *rest = accounts_read(arena, root, name);
	name_list names = {0};

	for (char *line; (line = strsep(&rest, "\r\n"));) {
		const char *owner = strsep(&line, ":");
		const char *digits = strsep(&line, ":") ? strsep(&line, ":") : NULL;
		int64_t id = 0;

		/* A sign brings in the accounts of NIS. */
		if (line && !strchr("#+-", *owner) && text_to_number(digits, UINT32_MAX, &id))
			LIST_ADD(arena, names,
				 (struct named_id){.name = owner, .id = (id_t)id, .rest = line});
	}
	return names;
}
