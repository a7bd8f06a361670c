/* The files that an argument is of little use without. Each is chosen by its kind and its place. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/documents/documents.h"
#include "policy/directories.h"
#include "probe/resolve.h"
#include "run/parser.h"

#define MEDIA                                                                                      \
	"*.@(3gp|aac|ac3|aif|aiff|ape|avi|dsf|dts|flac|flv|m2ts|m4a|m4b|m4v|mka|mkv|mov|mp2|mp3|"  \
	"mp4|mpc|mpeg|mpg|oga|ogg|ogv|opus|ts|vob|wav|webm|wma|wmv|wv|y4m)"
#define SUBTITLES "*.@(ass|idx|lrc|smi|srt|ssa|sub|sup|vtt)"
#define PLAYLISTS "*.@(cue|m3u|m3u8|pls|xspf)"
#define PAGES "*.@(htm|html|xhtml)"

enum {
	LARGEST_PLAYLIST = 4 << 20,
	MOST_COMPANIONS = 1000,
};

struct subtitles {
	const char *directory;
	text_list names;
};

struct search {
	struct facts *facts;
	struct arena *arena;
	size_t index; /* Of the argument, in the command. */
	size_t room;
	LIST(struct subtitles) listed;
};

/* A directory, as it was named and as it is. */
struct folder {
	const char *named;
	const char *real;
};

struct playlist {
	const char *extension;
	const char *text;
};

static bool is_kind(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static struct folder folder_at(struct arena *arena, const char *named)
{
	return (struct folder){.named = named, .real = resolve_path(arena, named).path};
}

/* A link beneath the FOLDER may have come in the same archive as the argument. */
static void add(struct search *search, struct folder folder, const char *rest, mode_t type)
{
	const char *path = path_join(search->arena, folder.named, rest);
	const struct host_path host = resolve_path(search->arena, path);

	if (search->room == 0 || (host.mode & S_IFMT) != type || host.error ||
	    !text_equal(path_beneath(host.path, folder.real), rest))
		return;
	LIST_EACH(argument, search->facts->arguments)
		if (text_equal(argument->host.path, host.path))
			return;
	search->room--;
	LIST_ADD(search->arena, search->facts->arguments,
		 (struct argument){
			 .index = search->index, .path = path, .is_companion = true, .host = host});
}

/* The arguments may be a whole directory of songs, which is read only once. */
static text_list list_subtitles(struct search *search, const char *directory)
{
	LIST_EACH(known, search->listed)
		if (text_equal(known->directory, directory))
			return known->names;

	const text_list all = fd_list_directory(search->arena, AT_FDCWD, directory, "");
	struct subtitles found = {.directory = directory};

	LIST_EACH(name, all)
		if (is_kind(SUBTITLES, *name))
			LIST_ADD(search->arena, found.names, *name);
	LIST_ADD(search->arena, search->listed, found);
	return found.names;
}

static void add_subtitles(struct search *search, struct folder folder, const char *stem)
{
	const text_list names = list_subtitles(search, folder.real);
	const char *start = arena_format(search->arena, "%s.", stem);

	LIST_EACH(name, names)
		if (text_after(*name, start))
			add(search, folder, *name, S_IFREG);
}

/* Beneath the home lies everything, so there an entry must be in the FOLDER itself. */
static void add_entry(struct search *search, struct folder folder, const char *path)
{
	const char *rest = path_beneath(path, folder.named);

	if (!rest && (rest = path_beneath(path, folder.real)))
		folder.named = folder.real;
	if (rest && *rest != '.' && !strstr(rest, "/.") && is_kind(MEDIA, rest) &&
	    !(strchr(rest, '/') && path_beneath(search->facts->home.path, folder.real)))
		add(search, folder, rest, S_IFREG);
}

static int parse(struct arena *arena, const void *input, void *result, struct error *err)
{
	const struct playlist *playlist = input;
	text_list *entries = result;

	*entries = playlist_parse(arena, playlist->extension, playlist->text);
	return 0;
}

static void code_entries(struct codec *codec, void *entries)
{
	parser_code_texts(codec, entries);
}

static void add_entries(struct search *search, struct folder folder, const struct argument *list)
{
	static const struct parser parser = {.parse = parse, .layout = code_entries};
	struct arena *arena = search->arena;
	const struct playlist playlist = {
		.extension = strrchr(list->path, '.') + 1,
		.text = resolve_read(arena, &list->host, LARGEST_PLAYLIST, NULL)};
	const struct folder music = folder_at(
		arena,
		path_clean(arena, path_absolute(arena, directories_find(arena, "XDG_MUSIC_DIR"),
						"/", search->facts->caller.home)));
	text_list entries = {0};
	struct error ignored;

	if (!playlist.text || parser_run(arena, &parser, NULL, &playlist, &entries, &ignored) < 0)
		return;
	for (size_t i = 0; i < entries.count && i < MOST_COMPANIONS; i++) {
		const char *entry = entries.items[i];
		const char *path = path_clean(
			arena, *entry == '/' ? entry : path_join(arena, folder.named, entry));

		add_entry(search, folder, path);
		add_entry(search, music, path);
	}
}

void probe_companions(struct facts *facts)
{
	struct arena *arena = &facts->arena;
	struct search search = {.facts = facts, .arena = arena, .room = MOST_COMPANIONS};
	const size_t count = facts->arguments.count;

	for (size_t i = 0; i < count; i++) {
		const struct argument argument = facts->arguments.items[i];
		const char *name = path_name(argument.path);
		const char *dot = strrchr(name, '.');

		if (!S_ISREG(argument.host.mode) || !dot || dot == name ||
		    !is_kind("@(" MEDIA "|" PLAYLISTS "|" PAGES ")", name))
			continue;

		const struct folder folder = folder_at(arena, path_parent(arena, argument.path));
		const char *stem = arena_copy(arena, name, (size_t)(dot - name));

		search.index = argument.index;
		if (is_kind(MEDIA, name))
			add_subtitles(&search, folder, stem);
		else if (is_kind(PLAYLISTS, name))
			add_entries(&search, folder, &argument);
		else
			add(&search, folder, arena_format(arena, "%s_files", stem), S_IFDIR);
	}
}
