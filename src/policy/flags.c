#include "policy/flags.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/directories.h"
#include "policy/profile.h"

struct use {
	struct setting setting;
	bool turns_off;
};

struct parser {
	char *const *next;
	struct flag *flags;
	bool with_options;
	struct policy *policy;
	/* Kept until the profiles are loaded, to apply on top of them. */
	LIST(struct use) uses;

	/* The argument being read: "--name=attached" or "-lattached". */
	const char *name;
	char letter;
	const char *attached;
};

static void split_argument(struct parser *parser, const char *argument)
{
	if (argument[1] != '-') {
		parser->name = NULL;
		parser->letter = argument[1];
		parser->attached = argument[2] ? argument + 2 : NULL;
		return;
	}

	const char *end = strchrnul(argument, '=');

	parser->name =
		arena_copy(&parser->policy->arena, argument + 2, (size_t)(end - argument) - 2);
	parser->letter = '\0';
	parser->attached = *end ? end + 1 : NULL;
}

static int take_value(struct parser *parser, const char *name, const char *placeholder,
		      const char **value, struct error *err)
{
	if (parser->attached) {
		*value = parser->attached;
		parser->attached = NULL;
		return 0;
	}
	if (!*parser->next || text_equal(*parser->next, "--")) {
		error_set(err, EINVAL, "--%s: a value is missing", name);
		return error_remedy(err, "write --%s %s", name, placeholder);
	}
	*value = *parser->next++;
	return 0;
}

static int refuse_value(const struct parser *parser, const char *name, struct error *err)
{
	if (!parser->attached)
		return 0;
	error_set(err, EINVAL, "--%s takes no value", name);
	return error_remedy(err, "write --%s alone", name);
}

static int read_flag(struct parser *parser, struct flag *flag, struct error *err)
{
	if (flag->placeholder)
		return take_value(parser, flag->name, flag->placeholder, &flag->given, err);
	flag->given = parser->attached ? parser->attached : "";
	if (!flag->optional)
		return refuse_value(parser, flag->name, err);
	if (!parser->attached || text_equal(parser->attached, flag->optional))
		return 0;
	error_set(err, EINVAL, "--%s: unknown value %s", flag->name, parser->attached);
	return error_remedy(err, "write --%s or --%s=%s", flag->name, flag->name, flag->optional);
}

static int read_option(struct parser *parser, const struct option *option, struct error *err)
{
	const char *text = option->bare;
	const char *second = NULL;

	if (option->shape != SHAPE_SWITCH && (!text || parser->attached))
		TRY(take_value(parser, option->name, option->placeholder, &text, err));
	if (option->shape == SHAPE_PAIRS)
		TRY(take_value(parser, option->name, option->placeholder, &second, err));
	TRY(refuse_value(parser, option->name, err));
	LIST_ADD(&parser->policy->arena, parser->uses,
		 (struct use){.setting = {.option = option, .text = text, .second = second}});
	return 0;
}

static int refuse_unknown(const struct parser *parser, const char *argument, struct error *err)
{
	const char *name = parser->name ? parser->name : argument + 1;
	const char *negated = text_after(name, "no-");
	struct text_guess guess = {.typed = negated ? negated : name};

	for (size_t i = 0; parser->with_options && i < OPTION_COUNT; i++)
		if (!negated || option_table[i].shape == SHAPE_SWITCH)
			text_guess_consider(&guess, option_table[i].name);
	for (const struct flag *flag = parser->flags; !negated && flag->name; flag++)
		text_guess_consider(&guess, flag->name);

	error_set(err, EINVAL, "unknown option %s%s", parser->name ? "--" : "-", name);
	if (guess.nearest)
		return error_remedy(err, "did you mean --%s%s?", negated ? "no-" : "",
				    guess.nearest);
	return error_remedy(err, "--help=all lists the options");
}

static int read_argument(struct parser *parser, const char *argument, struct error *err)
{
	split_argument(parser, argument);

	for (struct flag *flag = parser->flags; flag->name; flag++)
		if (parser->name ? text_equal(flag->name, parser->name)
				 : flag->letter == parser->letter &&
					   (flag->placeholder || !parser->attached))
			return read_flag(parser, flag, err);
	if (!parser->with_options)
		return refuse_unknown(parser, argument, err);

	const struct option *option =
		parser->name ? option_find(parser->name) : option_find_letter(parser->letter);

	if (option)
		return read_option(parser, option, err);

	option = parser->name ? option_find(text_after(parser->name, "no-")) : NULL;
	if (!option || (option->shape != SHAPE_SWITCH && !option->bare))
		return refuse_unknown(parser, argument, err);
	LIST_ADD(&parser->policy->arena, parser->uses,
		 (struct use){.setting = {.option = option}, .turns_off = true});
	return refuse_value(parser, parser->name, err);
}

/* Files of one name in two projects are two profiles. */
static const char *name_of_file(struct arena *arena, const char *real_path)
{
	const char *name = path_name(real_path) + strspn(path_name(real_path), ".-");
	const size_t length = strspn(name, TEXT_LETTERS TEXT_DIGITS "-_");

	return *real_path != '/'
		       ? NULL
		       : arena_format(arena, "%.*s_%016" PRIx64, length < 40 ? (int)length : 40,
				      name, text_digest(real_path));
}

/* A download that calls itself firefox must not get the state of the installed one. */
const char *flags_name_of_command(struct arena *arena, const char *command)
{
	const char *last = strrchr(command, '/');
	char real[PATH_MAX];

	if (last &&
	    fnmatch("?(/usr?(/local))/@(bin|games)/+([!/.])*([!/])", command, FNM_EXTMATCH) != 0)
		return name_of_file(
			arena, realpath(command, real) ? real : path_join(arena, "/", command));

	char *name = arena_format(arena, "%.64s", last ? last + 1 : *command ? command : "_");

	for (char *next = name; *next; next++)
		if (!strchr(next == name ? TEXT_LETTERS TEXT_DIGITS : TEXT_LETTERS TEXT_DIGITS "-.",
			    *next))
			*next = '_';
	return name;
}

static int load_descriptor(struct policy *policy, struct setting setting, struct error *err)
{
	if (setting.option->parse(&policy->arena, &setting, err) < 0 ||
	    profile_load_descriptor(policy, (int)setting.number, err) < 0)
		return policy->has_bad_setting ? -err->code : error_context(err, "--config-fd");
	return 0;
}

/* A launch goes by the last of its profiles that persists something, or else by the first. */
static int load_profile(struct policy *policy, const struct setting *setting, const char **name,
			struct error *err)
{
	const bool is_named = option_id(setting->option) == OPTION_PROFILE;
	const size_t persisted = policy_count_persisted(policy);
	const size_t loaded = policy->profiles.count;

	if (option_id(setting->option) == OPTION_CONFIG_FD)
		TRY(load_descriptor(policy, *setting, err));
	else
		TRY((is_named ? profile_load_named : profile_load_file)(policy, setting->text,
									err));
	if (loaded == 0 || policy_count_persisted(policy) > persisted)
		*name = is_named ? setting->text
				 : name_of_file(&policy->arena, policy->profiles.items[loaded]);
	return 0;
}

/* Gives the option ID the value NAME, if there is an option NEEDER that cannot do without. */
static int name_by_default(struct policy *policy, enum option_id id, enum option_id needer,
			   const char *name, struct error *err)
{
	if (!policy_get(policy, needer) || policy_get(policy, id))
		return 0;
	if (name)
		return policy_add(policy, id, name, NULL, err);
	error_set(err, EINVAL, "--%s needs a name, and there is no profile to take it from",
		  option_table[needer].name);
	return error_remedy(err, "add --%s NAME", option_table[id].name);
}

static int settle_names(struct policy *policy, const char *name, bool is_for_projects,
			struct error *err)
{
	policy->has_state_per_checkout |=
		!policy_get(policy, OPTION_STATE) &&
		(is_for_projects || policy_get(policy, OPTION_REPOSITORY));
	TRY(name_by_default(policy, OPTION_STATE, OPTION_PERSIST, name, err));
	TRY(name_by_default(policy, OPTION_STATE, OPTION_PERSIST_FILE, name, err));

	const struct setting *state = policy_get(policy, OPTION_STATE);

	return name_by_default(policy, OPTION_NAME, OPTION_JOIN, state ? state->text : name, err);
}

static int apply_uses(const struct parser *parser, struct error *err)
{
	struct policy *policy = parser->policy;
	const char *name = NULL;

	LIST_EACH(use, parser->uses)
		if (option_id(use->setting.option) == OPTION_PROFILE ||
		    option_id(use->setting.option) == OPTION_CONFIG ||
		    option_id(use->setting.option) == OPTION_CONFIG_FD)
			TRY(load_profile(policy, &use->setting, &name, err));

	/* --no-repository shares less of a project, and is no wish to mix it with the others. */
	const bool is_for_projects = policy_get(policy, OPTION_REPOSITORY);

	LIST_EACH(use, parser->uses) {
		if (use->turns_off)
			policy_turn_off(policy, option_id(use->setting.option));
		else
			TRY(policy_add_setting(policy, use->setting, err));
	}
	if (policy_has_auto_id(policy) && policy->command.count == 0 && *parser->next)
		name = flags_name_of_command(&policy->arena, *parser->next);
	return settle_names(policy, name, is_for_projects, err);
}

static int parse(char *const *arguments, struct flag *flags, bool with_options,
		 struct policy *policy, struct error *err)
{
	struct parser parser = {
		.next = arguments, .flags = flags, .with_options = with_options, .policy = policy};

	while (*parser.next && (*parser.next)[0] == '-' && (*parser.next)[1]) {
		const char *argument = *parser.next++;

		if (text_equal(argument, "--"))
			break;
		TRY(read_argument(&parser, argument, err));
	}
	TRY(apply_uses(&parser, err));
	TRY(directories_expand(policy, err));
	if (*parser.next && **parser.next != '-' && !policy_get(policy, OPTION_APPEND))
		policy->command = (text_list){0};
	for (policy->argument_count = 0; *parser.next; parser.next++) {
		policy->argument_count += policy->command.count > 0;
		LIST_ADD(&policy->arena, policy->command, *parser.next);
	}
	return 0;
}

int flags_parse(char *const *arguments, struct flag *flags, bool with_options,
		struct policy *policy, struct error *err)
{
	return parse(arguments, flags, with_options, policy, err) < 0
		       ? error_classify(err, ERROR_USAGE)
		       : 0;
}

int flags_add_profile(struct policy *policy, const struct cJSON *object, struct error *err)
{
	const cJSON *extended = cJSON_GetObjectItemCaseSensitive(object, "extends");
	const char *name = cJSON_GetStringValue(
		cJSON_IsArray(extended) ? cJSON_GetArrayItem(extended, 0) : extended);
	struct error ignored;

	TRY(profile_load_object(policy, object, "the request's profile", err));
	policy->has_state_per_checkout &= !cJSON_HasObjectItem(object, "state");
	TRY(settle_names(policy,
			 name && profile_check_name(name, &ignored) == 0
				 ? arena_text(&policy->arena, name)
				 : NULL,
			 false, err));
	return directories_expand(policy, err);
}

void flags_salvage_status(char *const *arguments, struct flag *flags, size_t operand_count,
			  struct policy *policy)
{
	struct parser parser = {
		.next = arguments, .flags = flags, .with_options = true, .policy = policy};
	bool may_be_value = false; /* Of an option that is not known. */
	struct error ignored;

	while (*parser.next && !text_equal(*parser.next, "--")) {
		const char *word = *parser.next++;

		if (word[0] == '-' && word[1])
			may_be_value =
				read_argument(&parser, word, &ignored) < 0 && !parser.attached;
		else if (may_be_value)
			may_be_value = false;
		else if (operand_count-- == 0)
			break;
	}
	LIST_EACH(use, parser.uses)
		if (option_id(use->setting.option) == OPTION_STATUS_FD)
			policy_add_setting(policy, use->setting, &ignored);
}
