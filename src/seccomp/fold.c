/*
 * libseccomp compares with each allowed number in turn, some 450 instructions, and the kernel's JIT
 * spends a tenth of a launch on those. Neighbouring numbers mostly share their answer, so this file
 * asks libseccomp's program for every answer and writes them down again as a search over ranges.
 */
#include <errno.h>
#include <stdlib.h>

#include "seccomp/filter.h"

/* From FIRST up to the next range, every call number has this answer. */
struct range {
	uint32_t first;
	uint32_t answer;
};

typedef LIST(struct range) range_list;
typedef LIST(uint32_t) answer_list;

int filter_evaluate(const filter_program *program, const struct seccomp_data *call, size_t readable,
		    uint32_t *answer)
{
	uint32_t value = 0;

	for (size_t at = 0; at < program->count; at++) {
		const struct sock_filter *step = &program->items[at];

		switch (step->code) {
		case BPF_LD | BPF_W | BPF_ABS:
			if (step->k >= readable)
				return -EINVAL;
			value = ((const uint32_t *)call)[step->k / sizeof(value)];
			break;
		case BPF_ALU | BPF_AND | BPF_K:
			value &= step->k;
			break;
		case BPF_JMP | BPF_JA:
			at += step->k;
			break;
		case BPF_JMP | BPF_JEQ | BPF_K:
			at += value == step->k ? step->jt : step->jf;
			break;
		case BPF_JMP | BPF_JGT | BPF_K:
			at += value > step->k ? step->jt : step->jf;
			break;
		case BPF_JMP | BPF_JGE | BPF_K:
			at += value >= step->k ? step->jt : step->jf;
			break;
		case BPF_JMP | BPF_JSET | BPF_K:
			at += value & step->k ? step->jt : step->jf;
			break;
		case BPF_RET | BPF_K:
			*answer = step->k;
			return 0;
		default:
			return -EINVAL;
		}
	}
	return -EINVAL;
}

static int answer_for(const filter_program *program, uint32_t abi, uint32_t number,
		      uint32_t *answer)
{
	struct seccomp_data call = {.nr = (int)number, .arch = abi};

	return filter_evaluate(program, &call, offsetof(struct seccomp_data, instruction_pointer),
			       answer);
}

static int compare_numbers(const void *left, const void *right)
{
	return (*(const uint32_t *)left > *(const uint32_t *)right) -
	       (*(const uint32_t *)left < *(const uint32_t *)right);
}

/* The program only compares with constants, so its answer can change only at or just after one. */
static int find_ranges(struct arena *arena, const filter_program *program, uint32_t abi,
		       range_list *ranges)
{
	LIST(uint32_t) edges = {0};

	LIST_ADD(arena, edges, 0);
	LIST_EACH(step, *program) {
		if (BPF_CLASS(step->code) == BPF_ALU || step->code == (BPF_JMP | BPF_JSET | BPF_K))
			return -EINVAL;
		LIST_ADD(arena, edges, step->k);
		LIST_ADD(arena, edges, step->k + 1);
	}
	qsort(edges.items, edges.count, sizeof(*edges.items), compare_numbers);
	LIST_EACH(edge, edges) {
		struct range range = {.first = *edge};

		TRY(answer_for(program, abi, *edge, &range.answer));
		if (ranges->count == 0 || ranges->items[ranges->count - 1].answer != range.answer)
			LIST_ADD(arena, *ranges, range);
	}
	return 0;
}

/* One comparison between each two ranges, in preorder, and then one return for each answer. */
struct search {
	struct arena *arena;
	range_list ranges;
	answer_list answers;
	filter_program code;
};

static size_t place_of_return(struct search *search, uint32_t answer)
{
	size_t index = 0;

	while (index < search->answers.count && search->answers.items[index] != answer)
		index++;
	if (index == search->answers.count)
		LIST_ADD(search->arena, search->answers, answer);
	return search->ranges.count - 1 + index;
}

/* Returns the place of the code that decides among the ranges from LOW up to HIGH. */
/* NOLINTNEXTLINE(misc-no-recursion): eight levels at most. */
static size_t emit_search(struct search *search, size_t low, size_t high)
{
	size_t middle = low + (high - low) / 2;
	size_t place = search->code.count;

	if (high - low <= 1)
		return place_of_return(search, search->ranges.items[low].answer);
	LIST_ADD(search->arena, search->code, (struct sock_filter){0});

	size_t below = emit_search(search, low, middle);
	size_t above = emit_search(search, middle, high);

	search->code.items[place] = (struct sock_filter)BPF_JUMP(
		BPF_JMP | BPF_JGE | BPF_K, search->ranges.items[middle].first, above - place - 1,
		below - place - 1);
	return place;
}

static void emit(struct arena *arena, filter_program *program, uint16_t code, uint32_t constant)
{
	LIST_ADD(arena, *program, (struct sock_filter)BPF_STMT(code, constant));
}

static int fold_abi(struct arena *arena, const filter_program *program, uint32_t abi,
		    filter_program *folded)
{
	struct search search = {.arena = arena};

	TRY(find_ranges(arena, program, abi, &search.ranges));
	if (search.ranges.count == 0)
		return -EINVAL;
	emit_search(&search, 0, search.ranges.count);
	LIST_EACH(answer, search.answers)
		emit(arena, &search.code, BPF_RET | BPF_K, *answer);
	if (search.code.count >= UINT8_MAX)
		return -E2BIG; /* A jump would not reach. */

	LIST_ADD(arena, *folded,
		 (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, abi, 0,
					      search.code.count + 1));
	emit(arena, folded, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
	LIST_EACH(step, search.code)
		LIST_ADD(arena, *folded, *step);
	return 0;
}

int filter_fold(struct arena *arena, const filter_program *program, const uint32_t *abis,
		filter_program *folded)
{
	uint32_t foreign = 0;

	TRY(answer_for(program, 0, 0, &foreign));
	emit(arena, folded, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch));
	for (; *abis; abis++)
		TRY(fold_abi(arena, program, *abis, folded));
	emit(arena, folded, BPF_RET | BPF_K, foreign);
	return 0;
}
