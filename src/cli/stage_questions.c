/* fortify stage apply --interactive */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/answer.h"
#include "cli/print.h"
#include "cli/stage_parts.h"

/* Its first letter, or 'q' at the end of the input, or '?'. */
static char read_answer(void)
{
	char *line = NULL;
	size_t capacity = 0;
	const bool has_ended = getline(&line, &capacity, stdin) < 0;
	const char answer = answer_letter(has_ended ? "quit" : line, "yes no diff all quit");

	free(line);
	if (has_ended || !isatty(STDIN_FILENO))
		fputc('\n', stderr);
	return answer;
}

/* Returns 'y', 'n', 'a' or 'q'. */
static char ask(const struct stage_choice *choice, const struct review *review,
		const entry_list *entries)
{
	const struct screen screen = screen_on(stderr);
	struct error err;

	for (;;) {
		LIST_EACH(entry, *entries)
			stage_show_entry(&screen, review, *entry);
		fputs("Apply? [y]es, [n]o, [d]iff, [a]ll the rest, [q]uit: ", stderr);

		const char answer = read_answer();

		if (answer != 'd' && answer != '?')
			return answer;
		if (answer == 'd' && stage_show(choice, review, entries, true, &err) < 0)
			print_error(&err);
	}
}

/* The git directory that the change is in, or else the change itself. */
static const struct change **find_subjects(struct arena *arena, const change_list *all)
{
	const struct change **subjects = arena_alloc(arena, (all->count + 1) * sizeof(void *));

	for (size_t i = 0; i < all->count; i++)
		subjects[i] = i > 0 && i < subjects[i - 1]->end &&
					      (subjects[i - 1]->repository ||
					       risk_git_prefix(subjects[i - 1]->path))
				      ? subjects[i - 1]
				      : &all->items[i];
	return subjects;
}

/* Half of a git directory would be a broken one, so each is one question. */
static void ask_all(struct stage_choice *choice, const struct review *review, bool *chosen)
{
	struct arena *arena = &choice->arena;
	const change_list *all = &choice->changes.all;
	const struct change **subjects = find_subjects(arena, all);
	entry_list *questions = arena_alloc(arena, (all->count + 1) * sizeof(*questions));
	bool *is_accepted = arena_alloc(arena, all->count + 1);
	char answer = 0;

	LIST_EACH(entry, review->entries) {
		entry_list *question =
			&questions[subjects[(*entry)->change - all->items] - all->items];

		LIST_ADD(arena, *question, *entry);
	}
	LIST_EACH(entry, review->entries) {
		const ptrdiff_t subject = subjects[(*entry)->change - all->items] - all->items;

		if (questions[subject].items[0] != *entry)
			continue;
		if (answer != 'a' && answer != 'q')
			answer = ask(choice, review, &questions[subject]);
		is_accepted[subject] = answer == 'y' || answer == 'a';
	}
	for (size_t i = 0; i < all->count; i++)
		if (review->entry_of[i])
			chosen[i] = is_accepted[subjects[review->entry_of[i]->change - all->items] -
						all->items];
}

static bool any_is(const change_list *all, const bool *chosen, size_t from, size_t to, bool value)
{
	for (size_t i = from; i < to; i++)
		if (change_is_listed(&all->items[i]) && chosen[i] == value)
			return true;
	return false;
}

/* A yes must not bring along what has had a no. */
static void keep_declined(struct stage_choice *choice, bool *chosen)
{
	const change_list *all = &choice->changes.all;
	const bool has_declined = any_is(all, chosen, 0, all->count, false);

	for (size_t i = 0; has_declined && i < all->count; i++) {
		const struct change *change = &all->items[i];
		const bool is_directory = S_ISDIR(change->staged.mode);

		if (!change_is_listed(change)) {
			chosen[i] &= change->letter == 'D' &&
				     !any_is(all, chosen, i, change->end, false);
		} else if (change->letter == 'T' && chosen[i] != is_directory &&
			   any_is(all, chosen, i + 1, change->end, is_directory)) {
			print_line(arena_format(
				&choice->arena,
				is_directory
					? "%s stays as it is, so nothing is applied beneath it"
					: "%s stays a directory, since you keep something in it",
				change->path));
			memset(chosen + i, false, is_directory ? change->end - i : 1);
		}
	}
}

void stage_ask(struct stage_choice *choice, bool *chosen)
{
	AUTO_REVIEW struct review review = stage_review(choice, chosen, true);

	ask_all(choice, &review, chosen);
	keep_declined(choice, chosen);
}
