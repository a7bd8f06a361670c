/* The caller's own ssh configuration: the files of --ssh-agent, and the names of its hosts. */
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/ssh/config.h"
#include "feature/ssh/ssh.h"
#include "probe/probe.h"
#include "probe/resolve.h"

enum {
	LARGEST_FILE = 16 << 20,
	MOST_FILES = 1000,
};

struct reader {
	struct facts *facts;
	struct arena *arena;
	const char *directory; /* ~/.ssh */
	bool wants_keys;
};

/* A configuration file, from the line that is to be read next. */
struct open_file {
	const char *path; /* Until it is read. */
	text_list hosts;  /* The patterns of the Host line that is in force. */
	ssh_line_list lines;
	size_t next;
};

typedef LIST(struct open_file) file_stack;

/* A private key can stand where a wildcard or a link leads. */
static bool is_private_key(const char *bytes, size_t size)
{
	static const char *const marks[] = {"PRIVATE KEY-----", "PRIVATE KEY ----",
					    "PuTTY-User-Key-File"};

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (memmem(bytes, size, marks[i], strlen(marks[i])))
			return true;
	return false;
}

/* Returns its text, unless it has been added before or cannot be. */
static const char *add_file(struct reader *reader, const char *path)
{
	struct ssh_facts *ssh = ssh_facts_to_fill(reader->facts);
	struct extra copy = {.inside = path_clean(reader->arena, path)};
	struct stat status;

	LIST_EACH(known, ssh->files)
		if (text_equal(known->inside, copy.inside))
			return NULL;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	if (ssh->files.count == MOST_FILES || status.st_size > LARGEST_FILE) {
		ssh->excess = copy.inside;
		return NULL;
	}
	copy.bytes = fd_read_file(reader->arena, path, LARGEST_FILE, &copy.size);
	if (!copy.bytes || is_private_key(copy.bytes, copy.size))
		return NULL;
	LIST_ADD(reader->arena, ssh->files, copy);
	return copy.bytes;
}

/* Other tokens than %d depend on the connection, so they stand for anything. */
static text_list find(struct reader *reader, const char *value, const char *suffix)
{
	const char *in_home = text_after(value, "%d/");
	char *pattern = (char *)arena_format(reader->arena, "%s%s%s", in_home ? "~/" : "",
					     in_home ? in_home : value, suffix);

	for (char *token = pattern; (token = strchr(token, '%')) && token[1];)
		token[0] = token[1] = '*';
	return ssh_config_matches(reader->arena,
				  path_absolute(reader->arena, pattern, reader->directory,
						reader->facts->caller.home));
}

static void add_files(struct reader *reader, const char *value, const char *suffix)
{
	const text_list paths = reader->wants_keys ? find(reader, value, suffix) : (text_list){0};

	LIST_EACH(path, paths)
		add_file(reader, *path);
}

static void take_setting(struct reader *reader, struct ssh_setting setting)
{
	const char *keyword = setting.keyword;

	if (text_equal(keyword, "userknownhostsfile") || text_equal(keyword, "certificatefile")) {
		add_files(reader, setting.value, "");
	} else if (text_equal(keyword, "identityfile")) {
		const char *extension = strrchr(setting.value, '.');

		add_files(reader, setting.value, text_equal(extension, ".pub") ? "" : ".pub");
		add_files(reader, setting.value, "-cert.pub");
	} else {
		LIST_ADD(reader->arena, ssh_facts_to_fill(reader->facts)->settings, setting);
	}
}

/* The first goes on top. */
static void push_includes(struct reader *reader, const text_list *line, text_list hosts,
			  file_stack *stack)
{
	for (size_t i = line->count; i-- > 1;) {
		const text_list paths = find(reader, line->items[i], "");

		for (size_t j = paths.count; j-- > 0;)
			LIST_ADD(reader->arena, *stack,
				 (struct open_file){.path = paths.items[j], .hosts = hosts});
	}
}

static void take_line(struct reader *reader, const text_list *line, file_stack *stack)
{
	text_list *hosts = &stack->items[stack->count - 1].hosts;
	const char *keyword = line->items[0];

	if (text_equal(keyword, "host"))
		*hosts = (text_list){.items = line->items + 1, .count = line->count - 1};
	else if (text_equal(keyword, "match"))
		*hosts = (text_list){0};
	else if (text_equal(keyword, "include"))
		push_includes(reader, line, *hosts, stack);
	else
		for (size_t i = 1; i < line->count; i++)
			take_setting(reader, (struct ssh_setting){.hosts = *hosts,
								  .keyword = keyword,
								  .value = line->items[i]});
}

static void read_configuration(struct reader *reader)
{
	file_stack stack = {0};

	LIST_ADD(reader->arena, stack,
		 (struct open_file){.path = path_join(reader->arena, reader->directory, "config"),
				    .hosts = text_split(reader->arena, "*", " ")});
	while (stack.count > 0) {
		struct open_file *file = &stack.items[stack.count - 1];
		const char *text = file->path ? add_file(reader, file->path) : NULL;

		file->path = NULL;
		if (text)
			file->lines = ssh_config_parse(reader->arena, text);
		if (file->next < file->lines.count)
			take_line(reader, &file->lines.items[file->next++], &stack);
		else
			stack.count--;
	}
}

void probe_ssh_agent(const struct policy *policy, struct facts *facts)
{
	static const char *const usual[] = {"known_hosts", "known_hosts2", "allowed_signers",
					    "*.pub"};
	const char *socket = facts_nonempty_variable(facts, "SSH_AUTH_SOCK");
	struct reader reader = {.facts = facts,
				.arena = &facts->arena,
				.directory = path_join(&facts->arena, facts->caller.home, ".ssh"),
				.wants_keys = policy_get(policy, OPTION_SSH_AGENT)};

	read_configuration(&reader);
	if (!reader.wants_keys)
		return;
	for (size_t i = 0; i < COUNT_OF(usual); i++)
		add_files(&reader, usual[i], "");
	ssh_facts_to_fill(facts)->directory = resolve_typed(facts, "~/.ssh");
	if (socket)
		ssh_facts_to_fill(facts)->agent = probe_socket(facts, socket);
}
