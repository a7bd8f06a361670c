#include "tool/menu/entry.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

/*
 * Only these are copied, each with its translations. Others, such as DBusActivatable, Implements
 * and KDE's X-DBUS-ServiceName, would let the desktop start the application without its Exec.
 */
#define ACTION_KEYS "Name Icon"
#define ENTRY_KEYS                                                                                 \
	ACTION_KEYS " GenericName Comment Keywords Categories StartupWMClass StartupNotify "       \
		    "Terminal TryExec OnlyShowIn NotShowIn InitialPreference X-KDE-Protocols "     \
		    "X-GNOME-FullName X-GNOME-UsesNotifications"

/*
 * xdg-settings wants a browser to have all of these. It adds one that is missing by moving the
 * MimeType line to the end of the file, where it belongs to the last action.
 */
#define BROWSER_TYPES                                                                              \
	"text/html;x-scheme-handler/http;x-scheme-handler/https;x-scheme-handler/about;"           \
	"x-scheme-handler/unknown"

struct rewriter {
	struct arena *arena;
	const struct entry_route *route;
	const key_file *entry;
	text_list lines;
};

static bool is_field_code(const char *word)
{
	return word[0] == '%' && word[1] && word[1] != '%' && !word[2];
}

/* Exec is quoted as for a shell, and then escaped as every value is. */
static const char *quote_with_codes(struct arena *arena, const char *word)
{
	if (*word && !strpbrk(word, " \t\n\r\"'\\><~|&;$*?#()`"))
		return word;

	const char *quoted =
		text_escape(arena, text_escape(arena, word, "\"`$\\", "\\"), "\\", "\\");
	char *value = arena_alloc(arena, 2 * strlen(quoted) + 1);

	for (char *end = value; *quoted; quoted++) {
		static const char controls[] = "\n\t\r";
		const char *control = strchr(controls, *quoted);

		if (control) {
			*end++ = '\\';
			*end++ = "ntr"[control - controls];
		} else {
			*end++ = *quoted;
		}
	}
	return arena_format(arena, "\"%s\"", value);
}

const char *entry_quote(struct arena *arena, const char *word)
{
	return quote_with_codes(arena, text_escape(arena, word, "%", "%"));
}

/* As firefox and firefox-esr are. */
static bool are_alike(const char *left, const char *right)
{
	const char *rest =
		text_after(left, right) ? text_after(left, right) : text_after(right, left);

	return rest && (!*rest || strchr("-_.", *rest));
}

/*
 * If WORDS run the profile's program, how many of them the profile's command stands for. Otherwise
 * 0: `python3 other.py` is not `python3 app.py`.
 */
static size_t count_given(const struct entry_route *route, const text_list *words)
{
	const text_list *command = route->command;
	size_t given = 1;

	if (words->count == 0 || command->count == 0)
		return 0;
	while (given < words->count && given < command->count &&
	       text_equal(words->items[given], command->items[given]))
		given++;
	if (are_alike(path_name(words->items[0]), route->profile))
		return given;
	for (size_t i = given; i < command->count; i++)
		if (command->items[i][0] != '-')
			return 0;
	return are_alike(path_name(words->items[0]), path_name(command->items[0])) ? given : 0;
}

/* The profile's command also stands for all that the main Exec has before its files. */
static size_t count_shared(const text_list *main, const text_list *words)
{
	size_t shared = 0;

	for (; shared < main->count && !is_field_code(main->items[shared]); shared++)
		if (shared == words->count ||
		    !text_equal(main->items[shared], words->items[shared]))
			return 0;
	return shared;
}

/* NULL if GROUP runs another program. */
static const char *rewrite_exec(struct rewriter *rewriter, const char *group)
{
	struct arena *arena = rewriter->arena;
	const text_list main = installed_exec_words(arena, rewriter->entry, ENTRY_GROUP);
	const text_list words = installed_exec_words(arena, rewriter->entry, group);
	size_t first = count_given(rewriter->route, &words);
	text_list exec = {0};

	if (first == 0)
		first = count_shared(&main, &words);
	if (first == 0 && !text_equal(group, ENTRY_GROUP))
		return NULL;
	LIST_ADD(arena, exec, rewriter->route->start);
	/* Without a command, the launcher runs its arguments. */
	for (size_t i = rewriter->route->command->count > 0 ? first : 0; i < words.count; i++)
		LIST_ADD(arena, exec, quote_with_codes(arena, words.items[i]));
	return text_join(arena, &exec, " ");
}

bool entry_is_sibling(struct arena *arena, const struct entry_route *route, const key_file *own,
		      const key_file *other)
{
	const text_list main = installed_exec_words(arena, own, ENTRY_GROUP);
	const text_list words = installed_exec_words(arena, other, ENTRY_GROUP);

	return count_given(route, &main) && count_given(route, &words) &&
	       text_equal(path_name(main.items[0]), path_name(words.items[0]));
}

static void put(struct rewriter *rewriter, const char *key, const char *value)
{
	if (value && *value)
		LIST_ADD(rewriter->arena, rewriter->lines,
			 arena_format(rewriter->arena, "%s=%s\n", key, value));
}

static void copy_keys(struct rewriter *rewriter, const char *group, const char *keys,
		      const char *after_name)
{
	struct arena *arena = rewriter->arena;
	const text_list wanted = text_split(arena, keys, " ");

	LIST_EACH(line, *rewriter->entry) {
		const char *key = arena_copy(arena, line->key, strcspn(line->key, "["));
		const bool is_name = text_equal(key, "Name") || text_equal(key, "X-GNOME-FullName");

		if (text_equal(line->group, group) && text_find(&wanted, key) &&
		    key_file_find(rewriter->entry, group, line->key) == line)
			put(rewriter, line->key,
			    arena_format(arena, "%s%s", text_as_utf8(arena, line->value),
					 is_name ? after_name : ""));
	}
}

static text_list list_of(struct rewriter *rewriter, const char *key)
{
	return text_split(rewriter->arena, key_file_get(rewriter->entry, ENTRY_GROUP, key), ";");
}

static void put_list(struct rewriter *rewriter, const char *key, const text_list *items)
{
	if (items->count > 0)
		put(rewriter, key,
		    arena_format(rewriter->arena, "%s;", text_join(rewriter->arena, items, ";")));
}

static void put_types(struct rewriter *rewriter)
{
	const text_list browsers = text_split(rewriter->arena, BROWSER_TYPES, ";");
	text_list types = list_of(rewriter, "MimeType");

	if (text_find(&types, "x-scheme-handler/http"))
		LIST_EACH(type, browsers)
			text_add_new(rewriter->arena, &types, *type);
	put_list(rewriter, "MimeType", &types);
}

static void put_actions(struct rewriter *rewriter, text_list *remarks)
{
	struct arena *arena = rewriter->arena;
	const text_list actions = list_of(rewriter, "Actions");
	struct rewriter groups = {
		.arena = arena, .route = rewriter->route, .entry = rewriter->entry};
	text_list kept = {0};

	LIST_EACH(action, actions) {
		const char *group = arena_format(arena, "Desktop Action %s", *action);
		const char *exec = rewrite_exec(rewriter, group);

		if (!exec && remarks)
			LIST_ADD(
				arena, *remarks,
				arena_format(
					arena,
					"left out the action %s, which does not run the profile's command",
					*action));
		if (!exec || text_find(&kept, *action))
			continue;
		LIST_ADD(arena, kept, *action);
		LIST_ADD(arena, groups.lines, arena_format(arena, "\n[%s]\n", group));
		copy_keys(&groups, group, ACTION_KEYS, "");
		put(&groups, "Exec", exec);
	}
	put_list(rewriter, "Actions", &kept);
	LIST_ADD(arena, rewriter->lines, text_join(arena, &groups.lines, ""));
}

const char *entry_rewrite(struct arena *arena, const struct entry_route *route,
			  const key_file *entry, enum entry_role role, text_list *remarks)
{
	struct rewriter rewriter = {.arena = arena, .route = route, .entry = entry};

	put(&rewriter, "Type", "Application");
	copy_keys(&rewriter, ENTRY_GROUP, ENTRY_KEYS,
		  role == ENTRY_BESIDE ? arena_format(arena, " (sandbox: %s)", route->profile)
				       : "");
	put(&rewriter, "Exec", rewrite_exec(&rewriter, ENTRY_GROUP));
	put(&rewriter, "NoDisplay",
	    role == ENTRY_HANDLER ? "true" : key_file_get(entry, ENTRY_GROUP, "NoDisplay"));
	if (role != ENTRY_MENU)
		put_types(&rewriter);
	put_actions(&rewriter, remarks);
	return text_join(arena, &rewriter.lines, "");
}
