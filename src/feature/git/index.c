#include "feature/git/index.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "run/parser.h"

enum {
	HEADER_SIZE = 12,
	MODE_AT = 24,
	ID_AT = 40,
	FLAG_EXTENDED = 0x4000,
	LENGTH_MASK = 0xfff,
	MODE_GITLINK = 0160000,
};

struct reader {
	struct arena *arena;
	const unsigned char *start;
	size_t size; /* Without the checksum. */
	size_t at;
	size_t id_size;
	uint32_t version;
	char path[PATH_MAX]; /* Of the last entry. */
	size_t length;
	LIST(uint64_t)
	places; /* Twice the offset of each entry, and 1 if it has part of the last path. */
	const text_list *wanted;
	struct git_index index;
};

static uint32_t number_at(const struct reader *reader, size_t at, size_t size)
{
	uint32_t number = 0;

	for (size_t i = at; i < at + size && i < reader->size; i++)
		number = number << 8 | reader->start[i];
	return number;
}

static const char *id_at(const struct reader *reader, size_t at)
{
	char *text = arena_alloc(reader->arena, 2 * reader->id_size + 1);

	for (size_t i = 0; i < reader->id_size; i++)
		snprintf(text + 2 * i, 3, "%02x", number_at(reader, at + i, 1));
	return text;
}

/* Git checks a path when it adds it, and believes it afterwards. */
static bool stays_in_work_tree(const char *path)
{
	for (const char *name = path; *name; name += *name == '/') {
		const size_t length = (size_t)(strchrnul(name, '/') - name);

		if (length == 0 ||
		    (*name == '.' && (strncmp(name, "..", length) == 0 ||
				      (length == 4 && !strncasecmp(name, ".git", 4)))))
			return false;
		name += length;
	}
	return true;
}

/* Version 4 says how much to take off the end of the last path. */
static size_t read_kept_length(struct reader *reader)
{
	size_t dropped = 0;

	if (reader->version < 4)
		return 0;
	for (bool goes_on = true; goes_on && dropped <= PATH_MAX;) {
		const uint32_t byte = number_at(reader, reader->at++, 1);

		goes_on = byte & 0x80;
		dropped = (dropped << 7 | (byte & 0x7f)) + goes_on;
	}
	return dropped <= reader->length ? reader->length - dropped : PATH_MAX;
}

static void note_entry(struct reader *reader, size_t start)
{
	const uint32_t type = number_at(reader, start + MODE_AT, 4) & S_IFMT;
	struct arena *arena = reader->arena;

	if (type == MODE_GITLINK)
		LIST_ADD(arena, reader->index.gitlinks, arena_text(arena, reader->path));
	reader->index.is_sparse |= type == S_IFDIR;
	for (size_t i = 0; reader->wanted && type == S_IFREG && i < reader->wanted->count; i++)
		if (*reader->path == *reader->wanted->items[i] &&
		    beneath_rest(reader->path, reader->wanted->items[i]))
			LIST_ADD(arena, reader->index.picked,
				 arena_format(arena, "%s %s", id_at(reader, start + ID_AT),
					      reader->path));
}

static const char *read_entry(struct reader *reader)
{
	const size_t start = reader->at;
	const uint32_t flags = number_at(reader, start + ID_AT + reader->id_size, 2);

	reader->at += ID_AT + reader->id_size + (flags & FLAG_EXTENDED ? 4 : 2);

	const size_t kept = read_kept_length(reader);

	if (reader->at >= reader->size)
		return "it is cut short";

	const char *rest = (const char *)reader->start + reader->at;
	const size_t added = strnlen(rest, reader->size - reader->at);

	reader->length = kept + added;
	if (reader->length >= LENGTH_MASK || reader->length != (flags & LENGTH_MASK))
		return "a path in it is too long, or broken";
	memcpy(reader->path + kept, rest, added);
	reader->path[reader->length] = '\0';
	reader->at += added + 1;
	if (reader->version < 4)
		reader->at += -(reader->at - start) % 8;
	LIST_ADD(reader->arena, reader->places, 2 * start + (kept > 0));
	note_entry(reader, start);
	return stays_in_work_tree(reader->path) ? NULL : "a path in it leaves the work tree";
}

/* Git's threads start reading at these offsets. */
static bool blocks_are_true(const struct reader *reader, size_t at, size_t end)
{
	size_t first = 0;

	for (at += 4; at + 8 <= end; at += 8) {
		if (first >= reader->places.count ||
		    reader->places.items[first] != 2 * (uint64_t)number_at(reader, at, 4))
			return false;
		first += number_at(reader, at + 4, 4);
	}
	return first == reader->places.count;
}

static const char *read_extensions(struct reader *reader)
{
	/* Git looks for this one from the end, and believes where it says that the others start. */
	const size_t last = reader->size - reader->id_size - 12;

	if (last < reader->size && memcmp(reader->start + last, "EOIE", 4) == 0 &&
	    number_at(reader, last + 8, 4) != reader->at)
		return "its extensions are not where it says";
	while (reader->at + 8 <= reader->size) {
		const unsigned char *name = reader->start + reader->at;
		const size_t data = reader->at + 8;

		reader->at = data + number_at(reader, reader->at + 4, 4);
		if (reader->at > reader->size)
			break;
		if (memcmp(name, "IEOT", 4) == 0 && !blocks_are_true(reader, data, reader->at))
			return "its entries are not where it says";
		if (memcmp(name, "link", 4) == 0)
			reader->index.shared =
				arena_format(reader->arena, "sharedindex.%s", id_at(reader, data));
	}
	return reader->at == reader->size ? NULL : "it is cut short";
}

struct git_index index_read(struct arena *arena, struct bytes bytes, bool uses_sha256,
			    const text_list *wanted)
{
	const size_t id_size = uses_sha256 ? 32 : 20;
	struct reader reader = {.arena = arena,
				.start = (const unsigned char *)bytes.start,
				.size = bytes.size - id_size,
				.at = HEADER_SIZE,
				.id_size = id_size,
				.wanted = wanted};
	const char **flaw = &reader.index.flaw;

	if (bytes.size < HEADER_SIZE + id_size || memcmp(bytes.start, "DIRC", 4) != 0)
		return (struct git_index){.flaw = bytes.size ? "it is no index" : NULL};
	reader.version = number_at(&reader, 4, 4);
	if (reader.version < 2 || reader.version > 4)
		*flaw = "its version is unknown";
	for (uint32_t left = number_at(&reader, 8, 4); left > 0 && !*flaw; left--)
		*flaw = read_entry(&reader);
	if (!*flaw)
		*flaw = read_extensions(&reader);
	return reader.index;
}

struct request {
	struct bytes bytes;
	bool uses_sha256;
	const text_list *wanted;
};

static int parse(struct arena *arena, const void *input, void *index, struct error *err)
{
	const struct request *request = input;

	*(struct git_index *)index =
		index_read(arena, request->bytes, request->uses_sha256, request->wanted);
	return 0;
}

static void code_index(struct codec *codec, void *value)
{
	struct git_index *index = value;

	codec_text(codec, &index->shared);
	parser_code_texts(codec, &index->gitlinks);
	parser_code_texts(codec, &index->picked);
}

/* Only the parser touches what is mapped, so only that would die of a file that shrinks. */
static int read_file(struct arena *arena, const char *path, struct request request,
		     struct git_index *index, struct error *err)
{
	static const struct parser parser = {.parse = parse, .layout = code_index};
	AUTO_CLOSE int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size)
		return file < 0 && error_may_pass(errno) ? error_errno(err, "cannot read %s", path)
							 : 0;
	request.bytes.size = (size_t)status.st_size;

	void *mapped = mmap(NULL, request.bytes.size, PROT_READ, MAP_PRIVATE, file, 0);

	if (mapped == MAP_FAILED)
		return error_errno(err, "cannot read %s", path);
	request.bytes.start = mapped;

	const int result = parser_run(arena, &parser, NULL, &request, index, err);

	munmap(mapped, request.bytes.size);
	return result < 0 ? error_context(err, path) : 0;
}

int index_read_confined(struct arena *arena, const char *directory, bool uses_sha256,
			const text_list *wanted, struct git_index *index, struct error *err)
{
	const struct request request = {.uses_sha256 = uses_sha256, .wanted = wanted};
	struct git_index shared = {0};

	*index = (struct git_index){0};
	TRY(read_file(arena, path_join(arena, directory, "index"), request, index, err));
	if (index->shared)
		TRY(read_file(arena, path_join(arena, directory, beneath_name(index->shared)),
			      request, &shared, err));
	LIST_EACH(path, shared.gitlinks)
		LIST_ADD(arena, index->gitlinks, *path);
	LIST_EACH(entry, shared.picked)
		LIST_ADD(arena, index->picked, *entry);
	return 0;
}
