#include "tool/learn/learn.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/bus/bus.h"
#include "policy/profile.h"
#include "policy/remedy.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "tool/learn/lesson.h"

enum {
	/* "dev" shares much, so it must save this many entries. */
	WORTH_OF_DEV = 3,
	/* A program that takes itself for a second instance is gone sooner. */
	GIVING_UP_MS = 5000,
	MOST_SAID_OMISSIONS = 30,
};

#define AUTO_LESSON __attribute__((cleanup(lesson_free)))

static void lesson_free(struct lesson *lesson)
{
	usage_free(&lesson->usage);
	policy_free(&lesson->dev);
	arena_free(&lesson->arena);
}

static int check_options(struct arena *arena, const struct policy *policy, struct error *err)
{
	POLICY_EACH_WITH(setting, policy, learning == LEARNING_REFUSED) {
		error_set(err, EINVAL, "%s: fortify learn cannot run with that",
			  policy_describe(arena, setting));
		return error_remedy(err, "learn without it, and add it afterwards");
	}
	if (policy->command.count > 0)
		return 0;
	error_set(err, EINVAL, "learn: no command is given");
	return error_remedy(err, "write fortify learn -o FILE -- COMMAND");
}

/* A new user has none. If this fails, so will writing the file. */
static void make_profiles_directory(struct arena *arena, const char *path)
{
	mkdir(path_parent(arena, path_parent(arena, path)), S_IRWXU);
	mkdir(path_parent(arena, path), S_IRWXU);
	mkdir(path, S_IRWXU);
}

static int look_around(struct lesson *lesson, const char *file, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	struct arena *arena = &lesson->arena;

	TRY(probe_facts(&(struct policy){0}, &facts, err));
	if (!facts.caller.directory)
		return error_set(err, ENOENT, "the working directory has been deleted");

	const struct host_path found = resolve_typed(&facts, file);

	if (text_equal(file, "-") || (!found.error && !S_ISREG(found.mode)))
		return error_set(err, EINVAL, "-o %s: the profile needs a regular file", file);
	if (!found.error && access(found.path, W_OK) < 0)
		return error_errno(err, "cannot write %s", file);
	lesson->file = arena_text(arena, found.path);
	lesson->places = places_around(arena, path_clean(arena, facts.home.path),
				       arena_text(arena, facts.caller.directory));
	moved_find(arena, &lesson->places);
	if (fnmatch("*/fortify/profiles", path_parent(arena, lesson->file), 0) == 0)
		make_profiles_directory(arena, path_parent(arena, lesson->file));
	TRY(profile_load_named(&lesson->dev, "dev", err));
	changes_prepare(lesson);
	return 0;
}

/* The launch gives standard input and output away, and leaves signals blocked. */
static int run_trial(struct lesson *lesson, const struct run_request *request,
		     struct run_outcome *outcome, struct error *err)
{
	AUTO_CLOSE int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	AUTO_CLOSE int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	AUTO_CLOSE int namespace = -1;
	struct run_request trial = *request;

	usage_free(&lesson->usage);
	trial.mount_namespace = lesson->keeps_work ? &namespace : NULL;

	const int result = run_policy(&trial, outcome, err);

	if (namespace >= 0)
		keep_work(lesson, namespace, request);
	TRY(result);
	lesson->has_failed = WIFEXITED(outcome->wait_status) &&
			     WEXITSTATUS(outcome->wait_status) != 0 && !outcome->interrupted;
	return dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0
		       ? error_errno(err, "cannot keep standard input and output")
		       : 0;
}

/* No bus policy lets a program own every name, and GTK's give up without theirs. */
static const char *find_wanted_name(struct lesson *lesson, const struct run_outcome *outcome)
{
	if (!lesson->has_failed || outcome->wall_ms > GIVING_UP_MS)
		return NULL;
	POLICY_EACH_WITH(setting, lesson->trial, is_used_up)
		return NULL;
	LIST_EACH(refusal, lesson->usage.refusals)
		if (remedy_option(&refusal->remedy) == &option_table[OPTION_DBUS_OWN])
			return arena_text(&lesson->arena, remedy_value(&refusal->remedy));
	return NULL;
}

static int watch_command(struct lesson *lesson, const struct run_request *request,
			 struct run_outcome *outcome, struct error *err)
{
	sigset_t mask;

	sigprocmask(SIG_SETMASK, NULL, &mask);
	TRY(run_trial(lesson, request, outcome, err));

	const char *name = find_wanted_name(lesson, outcome);

	if (!name)
		return 0;
	request->notify(
		request->listener, RUN_ASKED,
		arena_format(&lesson->arena,
			     "it gave up without the bus name %s; starting it again with that",
			     name));
	draft_add(lesson, "dbus-own", name);
	TRY(policy_add(lesson->trial, OPTION_DBUS_OWN, name, NULL, err));
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return run_trial(lesson, request, outcome, err);
}

/* No call shows which it has read, so the profile passes those that the run had. */
static void keep_variables(struct lesson *lesson, const struct policy *policy)
{
	OPTION_EACH_WITH(id, names_variable) {
		POLICY_EACH(setting, &lesson->dev, id) {
			const char *pattern = arena_format(&lesson->arena, "%s=*", setting->text);
			bool is_wanted = false;

			for (char **variable = environ; *variable; variable++)
				is_wanted |= fnmatch(pattern, *variable, 0) == 0;
			POLICY_EACH(present, policy, id)
				is_wanted &= !text_equal(present->text, setting->text);
			if (is_wanted &&
			    fnmatch("@(CI|EDITOR|VISUAL|PAGER)", setting->text, FNM_EXTMATCH) != 0)
				draft_add_setting(lesson, setting);
		}
	}
}

static int learn_paths(struct lesson *lesson, struct error *err)
{
	AUTO_BASELINE struct baseline baseline = {0};

	TRY(baseline_make(lesson, &baseline, err));
	paths_learn(lesson, &baseline);
	keep_variables(lesson, &baseline.policy);
	return 0;
}

static bool has_entry(const struct lesson *lesson, const char *key, const char *json)
{
	LIST_EACH(entry, lesson->entries)
		if (text_equal(entry->key, key) && text_equal(entry->json, json))
			return true;
	return false;
}

/* Learns the paths on top of "dev" too, and keeps that if it is much shorter. */
static int learn_paths_briefly(struct lesson *lesson, struct error *err)
{
	const size_t before = lesson->entries.count;

	TRY(learn_paths(lesson, err));
	if (!has_entry(lesson, "extends", "\"ci\""))
		return 0;

	const entry_list plain = lesson->entries;

	lesson->entries = (entry_list){0};
	draft_add(lesson, "extends", "dev");
	for (size_t i = 0; i < before; i++)
		LIST_ADD(&lesson->arena, lesson->entries, plain.items[i]);
	if (learn_paths(lesson, err) < 0 || lesson->entries.count + WORTH_OF_DEV > plain.count)
		lesson->entries = plain;
	return 0;
}

/* Unless the user has chosen a display or a home already. */
static bool suits_app(const struct policy *policy)
{
	static const enum option_id chosen[] = {OPTION_WAYLAND, OPTION_X11, OPTION_HOME};

	for (size_t i = 0; i < COUNT_OF(chosen); i++)
		if (policy_service(policy, chosen[i]) || policy->turned_off[chosen[i]])
			return false;
	return true;
}

/* "app" gives those only while no other program has them. */
static void drop_own_names(struct lesson *lesson, const struct facts *facts)
{
	size_t kept = 0;

	LIST_EACH(entry, lesson->entries)
		if (!text_equal(entry->key, "dbus-own") ||
		    !bus_patterns_have(
			    &bus_facts(facts)->own_names,
			    text_trim(&lesson->arena, entry->json, strlen(entry->json), "\"")))
			lesson->entries.items[kept++] = *entry;
	lesson->entries.count = kept;
}

static int learn_window(struct lesson *lesson, struct baseline *baseline, struct error *err)
{
	lesson->starts_app = suits_app(&baseline->policy);
	if (lesson->starts_app) {
		draft_add(lesson, "extends", "app");
		TRY(baseline_make(lesson, baseline, err));
		drop_own_names(lesson, &baseline->facts);
	}
	if (policy_get(&baseline->policy, OPTION_SHARE_ARGS))
		given_drop_documents(lesson);
	return 0;
}

static int learn_all(struct lesson *lesson, struct error *err)
{
	AUTO_BASELINE struct baseline baseline = {0};

	TRY(baseline_make(lesson, &baseline, err));
	if (services_had_window(lesson))
		TRY(learn_window(lesson, &baseline, err));
	services_learn(lesson, &baseline);
	TRY(learn_paths_briefly(lesson, err));
	return baseline_make(lesson, &baseline, err);
}

/* No list knows every file that some program runs. */
static void warn_of_exposed(struct lesson *lesson, const struct run_request *request)
{
	struct arena *arena = &lesson->arena;

	if (lesson->exposed.count > 0)
		request->notify(
			request->listener, RUN_WARNING,
			arena_format(
				arena,
				"the profile lets the command change your %s, and programs outside the sandbox obey any settings there; for a copy of its own that starts empty, move that from \"rw\" to \"persist\"",
				text_join(arena, &lesson->exposed, ", ")));
}

static void tell_result(struct lesson *lesson, const struct run_request *request, const char *file)
{
	struct arena *arena = &lesson->arena;
	text_list lines = {0};

	for (size_t i = 0; i < lesson->omissions.count && i < MOST_SAID_OMISSIONS; i++)
		LIST_ADD(arena, lines,
			 arena_format(arena, "left out %s", lesson->omissions.items[i]));
	if (lesson->omissions.count > MOST_SAID_OMISSIONS)
		LIST_ADD(arena, lines,
			 arena_format(arena, "left out %zu more",
				      lesson->omissions.count - MOST_SAID_OMISSIONS));
	if (lesson->usage.count == USAGE_MOST_RECORDS)
		LIST_ADD(arena, lines, "left out all that it used after its first 1,000,000 paths");
	if (lesson->has_failed && lesson->retries.count > 0)
		LIST_ADD(
			arena, lines,
			arena_format(
				arena,
				"the command failed, and had lacked %s; the profile has that now, so learn again",
				text_join(arena, &lesson->retries, " ")));
	else if (lesson->has_failed)
		LIST_ADD(
			arena, lines,
			"the command failed, so the profile may lack what it would have used next");
	LIST_ADD(arena, lines,
		 arena_format(arena, "wrote %s; read it, then run fortify exec -c %s", file,
			      text_quote(arena, file)));
	LIST_EACH(line, lines)
		request->notify(request->listener, RUN_HINT, *line);
}

int learn_profile(const char *file, struct policy *policy, struct run_request request,
		  struct run_outcome *outcome, struct error *err)
{
	AUTO_LESSON struct lesson lesson = {.trial = policy};
	AUTO_POLICY struct policy earlier = {0};
	const char *text = NULL;
	struct error doubt;

	TRY(check_options(&lesson.arena, policy, err));
	TRY(look_around(&lesson, file, err));
	TRY(draft_load(&lesson, &earlier, err));
	given_keep(&lesson, policy);
	TRY(trial_prepare(&lesson, &earlier, err));
	if (places_is_mixed(&lesson.places, lesson.places.directory))
		request.notify(
			request.listener, RUN_HINT,
			arena_format(
				&lesson.arena,
				"%s holds unrelated things, so it is not shared whole, and the command writes only to a copy",
				lesson.places.directory));
	request.usage = &lesson.usage;
	TRY(watch_command(&lesson, &request, outcome, err));

	/* What a long run has shown is worth keeping, even if it needs an edit. */
	const int result = learn_all(&lesson, &doubt);

	TRY(draft_compose(&lesson, &text, err));
	TRY(draft_save(&lesson, text, err));
	warn_of_exposed(&lesson, &request);
	tell_result(&lesson, &request, file);
	if (result < 0)
		request.notify(request.listener, RUN_WARNING,
			       arena_format(&lesson.arena,
					    "the profile is not whole, and needs an edit: %s",
					    doubt.text));
	return 0;
}
